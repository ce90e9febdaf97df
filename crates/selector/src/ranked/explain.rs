//! Why a unit has its score in the default ranking, or no row. The stages of an extraction themselves give the answer.

use std::sync::Arc;

use mwu_grammar::verbal::Neighbour;
use mwu_grammar::{FunctionWords, Role};
use mwu_index_core::{Index, Query};
use mwu_runtime::{Error, Job, Message, Opt, Result, Spelling, Stage, Workspace, message};
use mwu_values::{RowSink, Unit, Value};
use serde::{Deserialize, Serialize};

use super::list::{List, Scored};
use super::{Inputs, can_merge, prepare};
use crate::listed::{ELLIPSIS, Listed, Named, Texts};
use crate::listing::Listing;
use crate::{ExtractOptions, Method, RankedOptions};

/// One of the numbers whose product is a score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    /// What the corpus shows, such as the NPMI.
    pub measure: f64,
    /// What the formula makes of that.
    pub value: f64,
}

/// What the default ranking makes of one unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankExplanation {
    /// Its citation form, or the query if it is no candidate.
    pub unit: String,
    pub freq: u64,
    /// The number of its row, from 1.
    pub rank: Option<u64>,
    /// A sequence that is no candidate has neither a score nor factors.
    pub score: Option<f64>,
    /// In the order of [`FACTORS`](Self::FACTORS).
    pub factors: Vec<Factor>,
    pub reason: Message,
}

impl RankExplanation {
    /// The name of each factor, and what it measures.
    pub const FACTORS: [(&str, &str); 7] = [
        ("shape", "the weight of its word classes"),
        ("npmi", "the association of its parts, where that is weakest"),
        ("spread", "the stretches of the corpus that hold it, or for a term its occurrences"),
        ("nesting", "the share of its occurrences that go on alike"),
        ("free", "the share that no further noun adjoins"),
        ("varied", "the share in which the noun of a verb varies"),
        ("other", "how much a term's words belong to this corpus, or the weight of unknown tags"),
    ];

    /// The header of its table: for each factor a column of the measure, and one of its value.
    pub fn columns() -> Vec<String> {
        let factors =
            Self::FACTORS.iter().flat_map(|(name, _)| [(*name).to_owned(), format!("{name}_factor")]);
        ["unit", "freq", "listed", "rank", "score"]
            .map(String::from)
            .into_iter()
            .chain(factors)
            .chain(["reason".into()])
            .collect()
    }

    /// Writes it as the row of that table.
    pub fn write(&self, spelling: Spelling, sink: &mut impl RowSink) -> Result<()> {
        let (unit, reason) = (Unit::parse(&self.unit), self.reason.spelled(spelling));
        let head = [
            Value::Unit(unit.as_ref()),
            Value::Count(self.freq),
            Value::Text(if self.rank.is_some() { "yes" } else { "no" }),
            self.rank.map_or(Value::Empty, Value::Count),
            self.score.into(),
        ];
        let factors = (0..Self::FACTORS.len()).map(|at| self.factors.get(at));
        let factors = factors
            .flat_map(|factor| [factor.map(|factor| factor.measure), factor.map(|factor| factor.value)]);
        sink.row(head.into_iter().chain(factors.map(Value::from)).chain([Value::Text(&reason)]))
    }
}

/// Explains the row of `query`, or of the expression that it is a form of. It takes about as long as an extraction.
pub fn explain_rank(index: &Index, query: &Query, own: &RankedOptions) -> Result<RankExplanation> {
    query.require_plain(&"explain".into())?;
    if query.slots().any(|(_, tag)| tag.is_some()) {
        return Err(Error::usage("a row of ranked stands for all taggings; leave the tags out of the query"));
    }
    let words: Vec<Option<String>> = query.slots().map(|(word, _)| word.map(String::from)).collect();
    let classes = index.snapshot().word_classes(None)?;
    let by_form = own.by_form || !can_merge(index.snapshot(), &classes);
    let own = RankedOptions {
        gaps: words.contains(&None),
        by_form,
        reference: None,
        reference_where: Vec::new(),
        ..own.clone()
    };
    let options = ExtractOptions {
        keep_punctuation: query.keeps_punctuation(),
        min_length: (words.len() == 1 && own.terms).then_some(1),
        ..Method::Ranked(own.clone()).into()
    };
    options.validate()?;
    let (job, listing) = (index.job()?, Arc::new(Listing::new(index.snapshot(), &classes, &options)?));
    let inputs = Inputs { listing, lexicon: None, reference: None, explains: true };
    let list = Arc::new(prepare(&job, inputs, &own, &options, &mut Vec::new())?);
    let found = job.run(&Find { list: list.clone(), words: words.clone() }, &list.candidates.sizes())?;
    match found.into_iter().flatten().max_by(Found::compare) {
        Some(found) => ranked(&job, list, found),
        None => {
            let freq = index.count(std::slice::from_ref(query))?[0];
            let unit = Unit::from_words(words.iter().map(Option::as_deref)).to_string();
            let reason = match () {
                () if freq == 0 => "it does not occur as typed".into(),
                () if words.len() == 1 && !own.terms => {
                    message!("a single word is listed only with {}", Opt::Terms)
                }
                () if words.len() > own.window => message!("it is longer than {}", Opt::Window),
                () if freq < own.min_freq => message!("it is rarer than {}", Opt::MinFreq),
                () if own.terms => "its word classes are not those of a noun phrase".into(),
                () => "its word classes are not those of a unit".into(),
            };
            Ok(RankExplanation { unit, freq, rank: None, score: None, factors: Vec::new(), reason })
        }
    }
}

fn ranked(
    job: &Job,
    list: Arc<List>,
    Found { mut explanation, is_listed, .. }: Found,
) -> Result<RankExplanation> {
    if let Some(score) = explanation.score.filter(|_| is_listed) {
        let sizes = list.candidates.sizes();
        let better = job.run(&CountBetter { list, score, unit: explanation.unit.clone() }, &sizes)?;
        explanation.rank = Some(1 + better.iter().sum::<u64>());
    }
    Ok(explanation)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Found {
    /// 2 if the query is its citation, 1 if it is one of its forms, and 0 if it is so but for articles and possessives.
    closeness: u8,
    is_listed: bool,
    explanation: RankExplanation,
}

impl Found {
    fn compare(&self, other: &Self) -> std::cmp::Ordering {
        let key = |found: &Self| (found.closeness, found.explanation.freq, found.explanation.unit.clone());
        key(self).cmp(&key(other))
    }
}

fn citation(unit: &Scored, texts: &Texts) -> Unit {
    Unit::from_words(unit.words().iter().map(|&word| texts.word(word)))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Find {
    list: Arc<List>,
    words: Vec<Option<String>>,
}

mwu_runtime::register!(Find);
mwu_runtime::shares!(Find { LIST = List });

impl Find {
    fn explain(&self, unit: &Scored, texts: &Texts) -> RankExplanation {
        let factors = unit.candidate.factors(&self.list.candidates.plan);
        let other = if factors.score() > 0.0 { unit.rank() / factors.score() } else { 1.0 };
        let measures = [
            factors.shape,
            factors.npmi,
            factors.spread as f64,
            factors.nesting,
            factors.free,
            factors.varied,
        ];
        let all = measures.into_iter().zip(factors.values()).chain([(other, other)]);
        let reason = match () {
            () if unit.is_in_plain_list => "its score is high enough",
            () if unit.candidate.evidence.is_plain() => "its score is below 0.2",
            () if unit.candidate.ngram.mask.is_contiguous() => {
                "it hardly occurs without the rest of a longer unit, or it belongs to passages in English"
            }
            () => "its gap has too few fillers, or it hardly occurs without the rest of a longer unit",
        };
        RankExplanation {
            unit: citation(unit, texts).to_string(),
            freq: unit.candidate.freq,
            rank: None,
            score: Some(unit.rank()),
            factors: all.map(|(measure, value)| Factor { measure, value }).collect(),
            reason: reason.into(),
        }
    }
}

impl Stage for Find {
    const STEP: &str = "Finding the unit";
    const UNIT: &str = "ngrams";
    type Report = Option<Found>;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<Self::Report> {
        let list = self.list.candidates.plan.listing.roles.language.as_deref().and_then(FunctionWords::of);
        let is_kept = |word: &Option<&str>| match (word, &list) {
            (Some(word), Some(list)) => {
                *word != "one's" && !Neighbour::new(Role::Other, list.classes(word)).is_optional
            }
            _ => true,
        };
        let (typed, mut best) = (self.words.iter().map(Option::as_deref), None::<Found>);
        self.list.for_each(chunk, workspace, |unit, texts| {
            let all = || [unit.words()].into_iter().chain(unit.forms().map(|(words, _)| words));
            let spell = |words: &[_]| {
                words
                    .iter()
                    .filter(|&&word| word != ELLIPSIS)
                    .map(|&word| texts.word(word))
                    .collect::<Vec<_>>()
            };
            let is_verbal = unit.candidate.category.is_some();
            let closeness = match all().position(|words| spell(words).into_iter().eq(typed.clone())) {
                Some(at) => 1 + u8::from(at == 0),
                None if is_verbal
                    && all().any(|words| {
                        spell(words).into_iter().filter(is_kept).eq(typed.clone().filter(is_kept))
                    }) =>
                {
                    0
                }
                None => return Ok(()),
            };
            let found =
                Found { closeness, is_listed: unit.is_in_plain_list, explanation: self.explain(unit, texts) };
            best = best.take().into_iter().chain([found]).max_by(Found::compare);
            Ok(())
        })?;
        Ok(best)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CountBetter {
    list: Arc<List>,
    score: f64,
    unit: String,
}

mwu_runtime::register!(CountBetter);
mwu_runtime::shares!(CountBetter { LIST = List });

impl Stage for CountBetter {
    const STEP: &str = "Finding its rank";
    const UNIT: &str = "ngrams";
    type Report = u64;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<u64> {
        let mut better = 0;
        self.list.for_each(chunk, workspace, |unit, texts| {
            let is_better = unit.rank() > self.score
                || (unit.rank() == self.score && citation(unit, texts).to_string() < self.unit);
            better += u64::from(is_better && unit.is_in_plain_list);
            Ok(())
        })?;
        Ok(better)
    }
}
