//! Why one sequence is or is not elected, from on-demand queries alone.
//!
//! A frequent sequence has thousands of longer competitors, and scoring each takes several queries. They are
//! therefore scored in the order of a bound on their scores, until none that is left can be the strongest.

mod row;
mod sequence;
mod survey;

use std::cmp::Reverse;

use mwu_index_core::{Index, Query, TagId};
use mwu_runtime::bytes::Take;
use mwu_runtime::{Error, Merge, Message, Opt, Result, Sorter, message};

pub use self::row::{Explanation, Rival};
use self::sequence::{Pattern, Scorer, Scores, Sequence};
use self::survey::{Extension, Survey};
use crate::measures::{log_combined, mutual_expectation, part_beats_whole};
use crate::{HelasOptions, Method};

/// Far more than rounding and the tolerance for ties, so that a bound hides no tie.
const MARGIN: f64 = 1e-9;
/// The most competitors that are scored at once.
const MAX_BATCH: usize = 128;

/// The election to explain. Whether it keeps punctuation is a property of the query.
#[derive(Clone, Debug)]
pub struct ExplainOptions {
    pub alpha: f64,
    pub window: usize,
    pub min_freq: u64,
    /// Only the commonest taggings.
    pub top: Option<u64>,
}

impl Default for ExplainOptions {
    fn default() -> Self {
        let HelasOptions { alpha, window, min_freq, .. } = HelasOptions::default();
        Self { alpha, window, min_freq, top: None }
    }
}

impl ExplainOptions {
    /// Refuses values that mean nothing.
    pub fn validate(&self) -> Result<()> {
        let Self { alpha, window, min_freq, .. } = *self;
        Method::Helas(HelasOptions { alpha, window, min_freq, gaps: true }).validate()
    }
}

struct Competitor {
    sequence: Sequence,
    log: f64,
    is_part: bool,
    wins: bool,
}

/// One tagging of the query.
struct Case {
    sequence: Sequence,
    freq: u64,
    scores: Scores,
    /// The strongest of those that beat it, or else of all.
    competitor: Option<Competitor>,
}

impl Case {
    /// Why it takes no part in the election.
    fn obstacle(&self, options: &ExplainOptions) -> Option<Message> {
        let words = &self.sequence.words;
        Some(match () {
            () if self.freq == 0 && self.scores.words.count > 0 => "it does not occur with these tags".into(),
            () if self.freq == 0 => "it does not occur".into(),
            () if words.0.len() == 1 => "a single word is no unit".into(),
            () if words.0.len() > options.window => message!("it is longer than {}", Opt::Window),
            () if !words.competes(options.window) => "its mask is not valid in this window".into(),
            () if self.freq < options.min_freq => message!("it is rarer than {}", Opt::MinFreq),
            () => return None,
        })
    }

    fn meet(&mut self, rivals: Vec<Sequence>, is_part: bool, scorer: &mut Scorer) -> Result<()> {
        for (scores, sequence) in scorer.score(&rivals)?.into_iter().zip(rivals) {
            let Some((own, log)) = self.scores.log.zip(scores.log) else { continue };
            let wins = if is_part { part_beats_whole(log, own) } else { !part_beats_whole(own, log) };
            let is_stronger =
                |best: &Competitor| (wins, log, &best.sequence) > (best.wins, best.log, &sequence);
            if self.competitor.as_ref().is_none_or(is_stronger) {
                self.competitor = Some(Competitor { sequence, log, is_part, wins });
            }
        }
        Ok(())
    }

    fn meet_parts(&mut self, window: usize, scorer: &mut Scorer) -> Result<()> {
        let Sequence { words, tags } = &self.sequence;
        let part =
            |at| Sequence { words: words.without(at), tags: tags.as_ref().map(|tags| tags.without(at)) };
        // A part is at least as frequent as its whole, so only its mask can keep it out.
        let parts = words.filled().map(part).filter(|part| part.words.competes(window)).collect();
        self.meet(parts, true, scorer)
    }

    fn meet_wholes(&mut self, extensions: &[Extension], index: &Index, scorer: &mut Scorer) -> Result<()> {
        let ids = extensions.iter().map(|extension| extension.word);
        let spelled = index.snapshot().spell_words(ids, usize::MAX)?.expect("there is no limit");
        let (tagset, Sequence { words, tags }) = (index.tagset()?, &self.sequence);
        let whole = |&Extension { offset, word, tag, .. }: &Extension| Sequence {
            words: words.with(offset.into(), spelled.get(word.0)),
            tags: tags.as_ref().map(|tags| tags.with(offset.into(), tagset.name(tag))),
        };
        self.meet(extensions.iter().map(whole).collect(), false, scorer)
    }

    /// No less than the logarithmic score of a whole whose words occur `count` times. One of the whole's parts
    /// is this case and none is rarer than the whole; its tags are no commoner than this case's.
    fn bound(&self, count: u64, scorer: &Scorer) -> f64 {
        let slots = self.sequence.words.filled().count();
        let parts = self.scores.words.count + slots as u64 * count;
        let words = mutual_expectation(count, parts, slots + 1, scorer.total).ln();
        let tags = self.scores.tags.map_or(0.0, |tags| (tags.count as f64 / scorer.total as f64).ln());
        log_combined(words, tags, scorer.alpha)
    }

    fn verdict(&self, options: &ExplainOptions) -> Explanation {
        let (obstacle, rival) = (self.obstacle(options), self.competitor.as_ref());
        let is_tie = |log: f64| self.scores.log.is_some_and(|own| !part_beats_whole(log, own));
        let reason = match rival {
            None => "it has no competitor",
            Some(Competitor { wins: false, .. }) => "no competitor beats it",
            Some(Competitor { is_part: true, .. }) => "a part of it scores higher",
            Some(whole) if is_tie(whole.log) => "it ties with a sequence of one more word, which wins a tie",
            Some(_) => "a sequence of one more word scores higher",
        };
        let units = |Sequence { words, tags }: &Sequence| {
            (words.unit(), tags.as_ref().map(Pattern::unit).unwrap_or_default())
        };
        let (unit, tags) = units(&self.sequence);
        Explanation {
            unit,
            tags,
            freq: self.freq,
            is_elected: obstacle.is_none() && rival.is_none_or(|rival| !rival.wins),
            score: self.scores.log.map(f64::exp),
            me_words: self.scores.words.log_me.map(f64::exp),
            me_tags: self.scores.tags.and_then(|tags| tags.log_me).map(f64::exp),
            freq_words: self.scores.words.count,
            freq_tags: self.scores.tags.map(|tags| tags.count),
            competitor: rival.map(|rival| {
                let (unit, tags) = units(&rival.sequence);
                Rival { unit, tags, score: rival.log.exp() }
            }),
            reason: obstacle.unwrap_or(reason.into()),
        }
    }
}

fn words_of(query: &Query) -> Result<Pattern> {
    query.require_plain(&"explain".into())?;
    let words = Pattern(query.slots().map(|(word, _)| word.map(String::from)).collect());
    let problem = match (words.0.first(), words.0.last()) {
        _ if query.slots().any(|(word, tag)| word.is_none() && tag.is_some()) => {
            "explain needs a word for each tag; write word/TAG, or _ for a gap"
        }
        (Some(Some(_)), Some(Some(_))) => return Ok(words),
        _ => "a unit starts and ends with a word; leave out the outer gaps",
    };
    Err(Error::usage(problem))
}

/// The taggings that fit the query, the commonest first, each with its place in the survey.
fn fitting(index: &Index, query: &Query, words: &Pattern, survey: &Survey) -> Result<Vec<(usize, Sequence)>> {
    let (tagset, mut found) = (index.tagset()?, Vec::new());
    for (place, (ids, _)) in survey.taggings.iter().enumerate() {
        let mut tags = Pattern(vec![None; words.0.len()]);
        for (offset, &tag) in words.filled().zip(ids).filter(|&(_, &tag)| tag != TagId::NONE) {
            tags.0[offset] = Some(tagset.name(tag).into());
        }
        if query.slots().zip(&tags.0).all(|((_, wanted), tag)| wanted.is_none() || wanted == tag.as_deref()) {
            let tags = index.snapshot().is_tagged().then_some(tags);
            found.push((place, Sequence { words: words.clone(), tags }));
        }
    }
    found.sort_by_key(|&(place, _)| (Reverse(survey.taggings[place].1), &survey.taggings[place].0));
    Ok(found)
}

/// The case of a query that has no match.
fn absent(query: &Query, words: Pattern, scorer: &mut Scorer) -> Result<Case> {
    let is_tagged = query.slots().all(|(word, tag)| word.is_some() == tag.is_some());
    let tags = is_tagged.then(|| Pattern(query.slots().map(|(_, tag)| tag.map(String::from)).collect()));
    let sequence = Sequence { words, tags };
    let scores = Scores { log: None, ..scorer.score(std::slice::from_ref(&sequence))?[0] };
    Ok(Case { sequence, freq: 0, scores, competitor: None })
}

/// Lets each case meet those of its extensions that may be its strongest competitor.
fn meet_extensions(mut merge: Merge, cases: &mut [Case], index: &Index, scorer: &mut Scorer) -> Result<()> {
    let (mut batch, mut owner, mut size) = (Vec::new(), 0, 1);
    while let Some(mut record) = merge.next_record()? {
        index.check_cancelled()?;
        let (rank, _, bound) = (record.take_u32() as usize, record.take_u64(), record.take_f64());
        if rank != owner || batch.len() >= size {
            cases[owner].meet_wholes(&batch, index, scorer)?;
            (owner, size) = (rank, if rank == owner { MAX_BATCH.min(2 * size) } else { 1 });
            batch.clear();
        }
        if cases[rank].competitor.as_ref().is_none_or(|best| bound + MARGIN >= best.log) {
            batch.push(Extension::take(&mut record));
        }
    }
    cases.get_mut(owner).map_or(Ok(()), |case| case.meet_wholes(&batch, index, scorer))
}

/// Calls `each` with a row for each tagging of the query, the commonest first, or with one row if it has no
/// match. The verdicts are those of [`Method::Helas`] with gaps. Returns the number of taggings, whatever
/// `top` is. An error from `each` stops it.
pub fn explain(
    index: &Index,
    query: &Query,
    options: &ExplainOptions,
    mut each: impl FnMut(Explanation) -> Result<()>,
) -> Result<u64> {
    options.validate()?;
    let (words, job) = (words_of(query)?, index.query_job()?);
    let mut scorer = Scorer::new(index, options.alpha, query.keeps_punctuation());
    let mut survey = Survey::take(index, &words, query.keeps_punctuation(), options.window, &job)?;
    let taggings = fitting(index, query, &words, &survey)?;
    let total = taggings.len() as u64;
    if total == 0 {
        return each(absent(query, words, &mut scorer)?.verdict(options)).map(|()| 0);
    }
    let (mut cases, mut ranks) = (Vec::new(), vec![None; survey.taggings.len()]);
    for (place, sequence) in taggings.into_iter().take(options.top.unwrap_or(total) as usize) {
        let scores = scorer.score(std::slice::from_ref(&sequence))?[0];
        let mut case = Case { sequence, freq: survey.taggings[place].1, scores, competitor: None };
        if case.obstacle(options).is_none() {
            case.meet_parts(options.window, &mut scorer)?;
            ranks[place] = Some(cases.len());
        }
        cases.push(case);
    }
    let workspace = job.workspace();
    let mut sorter = Sorter::new(workspace, workspace.share(Survey::SORTER));
    survey.for_each_extension(options.min_freq, |extension, count| {
        match ranks[extension.tagging as usize] {
            Some(rank) => {
                sorter.push(|record| extension.put(rank as u32, cases[rank].bound(count, &scorer), record))
            }
            None => Ok(()),
        }
    })?;
    meet_extensions(sorter.into_merge()?, &mut cases, index, &mut scorer)?;
    cases.iter().try_for_each(|case| each(case.verdict(options)))?;
    Ok(total)
}
