//! Gives each candidate its final score, and writes the rows.

use std::fmt::Write;
use std::sync::Arc;

use mwu_index_core::{Index, Snapshot, SpellingId, TagId, WordId};
use mwu_lists::Decision;
use mwu_runtime::{Result, Stage, Workspace};
use mwu_values::Unit;
use serde::{Deserialize, Serialize};

use super::candidates::{Candidate, Candidates};
use super::learner::{Model, key_of};
use super::score;
use super::tag_strength::TagStrength;
use crate::batches::Batches;
use crate::listed::{Listed, Texts};
use crate::row_writer::RowSorter;
use crate::rows::Sorted;
use crate::{Only, RankedOptions, Value, reference};

/// What a query to a reference takes in its batch, with a word that no other has.
const QUERY_MEMORY: usize = 160;

pub(crate) fn columns(options: &RankedOptions) -> Vec<&'static str> {
    let always = [
        "unit",
        "tags",
        "freq",
        "score",
        "kind",
        "spelling",
        "documents",
        "npmi",
        "log_likelihood",
        "t_score",
        "log_dice",
    ];
    always.into_iter().chain(options.gaps.then_some("fillers")).collect()
}

/// A candidate on its way to a row. What is `None` has no column.
pub(super) struct Scored {
    pub candidate: Candidate,
    score: f64,
    has_fillers: bool,
    /// Whether the list without a lexicon has it.
    is_in_plain_list: bool,
    decision: Decision,
    /// Its frequency there, and its keyness.
    reference: Option<(u64, f64)>,
}

impl Scored {
    pub fn new(candidate: Candidate, score: f64) -> Self {
        Self {
            candidate,
            score,
            has_fillers: false,
            is_in_plain_list: false,
            decision: Decision::Undecided,
            reference: None,
        }
    }

    /// Such as `you (12), tea (3)`.
    fn write_fillers(&self, texts: &Texts, text: &mut String) {
        text.clear();
        for filler in self.candidate.evidence.fillers.iter().filter(|filler| filler.count > 0) {
            text.push_str(if text.is_empty() { "" } else { ", " });
            text.extend(
                filler.words.iter().filter_map(|&word| texts.word(word)).flat_map(|word| [word, " "]),
            );
            write!(text, "({})", filler.count).expect("a string takes anything");
        }
    }
}

fn text_or_empty(text: &str) -> Value<'_> {
    if text.is_empty() { Value::Empty } else { Value::Text(text) }
}

impl Listed for Scored {
    fn words(&self) -> &[WordId] {
        &self.candidate.ngram.words[..self.candidate.ngram.mask.span()]
    }

    fn tags(&self) -> &[TagId] {
        &self.candidate.tags[..self.candidate.ngram.mask.span()]
    }

    fn rank(&self) -> f64 {
        self.score
    }

    fn other_words(&self) -> impl Iterator<Item = WordId> {
        self.candidate.evidence.fillers.iter().flat_map(|filler| filler.words)
    }

    fn spellings(&self) -> &[SpellingId] {
        &self.candidate.evidence.spellings[..self.candidate.ngram.mask.span()]
    }

    fn cells(&self, texts: &Texts, mut put: impl FnMut(Value)) {
        let (Candidate { evidence, split, .. }, mut text) = (&self.candidate, String::new());
        let spelling = Unit::from_words(
            self.words().iter().zip(self.spellings()).map(|(&word, &id)| texts.spelling(word, id)),
        );
        put(Value::Count(split.both));
        put(Value::Number(self.score));
        put(evidence.kind.map_or(Value::Empty, |kind| Value::Text(kind.name())));
        put(Value::Unit(spelling.as_ref()));
        put(Value::Count(evidence.documents));
        for measure in [split.npmi(), split.log_likelihood(), split.t_score(), split.log_dice()] {
            put(Value::Number(measure));
        }
        if self.has_fillers {
            self.write_fillers(texts, &mut text);
            put(text_or_empty(&text));
        }
        if let Some((freq, keyness)) = self.reference {
            put(Value::Count(freq));
            put(Value::Number(keyness));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct List {
    pub(super) candidates: Arc<Candidates>,
    pub(super) tag_strength: Option<TagStrength>,
    pub(super) model: Option<Model>,
    pub(super) reference: Option<Arc<Snapshot>>,
}

impl List {
    fn apply_model(&self, model: &Model, unit: &mut Scored, texts: &Texts) {
        let plan = &self.candidates.plan;
        let key = key_of(unit, texts, plan);
        unit.decision = model.lexicon.find(&key).map_or(Decision::Undecided, |(_, decision)| decision);
        unit.score =
            if unit.decision == Decision::Rejected { 0.0 } else { model.score(&unit.candidate, &key, plan) };
    }

    /// A lexicon may raise a unit into the list, but takes none out of it.
    fn is_listed(&self, unit: &Scored) -> bool {
        let is_raised = !(unit.candidate.evidence.needs_decision || score::is_hopeless(unit.score));
        let is_wanted_new = self.candidates.plan.only != Some(Only::Accepted);
        unit.decision != Decision::Undecided || (is_wanted_new && (unit.is_in_plain_list || is_raised))
    }

    /// Multiplies each score by the logarithm of the unit's keyness.
    fn compare(&self, reference: &Index, units: &mut [&mut Scored], texts: &Texts) -> Result<()> {
        let (plan, snapshot) = (&self.candidates.plan, reference.snapshot());
        let words = units.iter().map(|unit| unit.words().iter().map(|&word| texts.word(word)));
        let counts = reference::count(reference, words.map(|words| (words, plan.keep_punctuation)))?;
        for (unit, count) in units.iter_mut().zip(counts) {
            let keyness = score::keyness(
                unit.candidate.split.both,
                plan.words(),
                count,
                snapshot.size(plan.keep_punctuation),
            );
            (unit.reference, unit.score) = (Some((count, keyness)), unit.score * keyness.log2());
        }
        Ok(())
    }
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { CANDIDATES = Candidates, REFERENCE = 7 / 32, QUERIES = 1 / 32, BATCHES = 1 / 8, ROWS = RowSorter });

impl Stage for List {
    const STEP: &str = "Ranking";
    const UNIT: &str = "ngrams";
    type Report = Sorted;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<Sorted> {
        let plan = &self.candidates.plan;
        let share = workspace.share(Self::REFERENCE);
        let reference = self.reference.clone().map(|snapshot| Index::for_counts(snapshot, share));
        let mut rows = RowSorter::new(&plan.listing, workspace)?;
        let mut write = |units: &mut [Scored], texts: &Texts| {
            for units in units.chunks_mut(workspace.share(Self::QUERIES).div_ceil(QUERY_MEMORY)) {
                if let Some(model) = &self.model {
                    units.iter_mut().for_each(|unit| self.apply_model(model, unit, texts));
                }
                let mut units: Vec<_> = units.iter_mut().filter(|unit| self.is_listed(unit)).collect();
                if let Some(reference) = &reference {
                    workspace.check()?;
                    self.compare(reference, &mut units, texts)?;
                    let is_key = |unit: &Scored| unit.reference.is_some_and(|(_, keyness)| keyness > 1.0);
                    units.retain(|unit| is_key(unit) || unit.decision != Decision::Undecided);
                }
                units.iter().try_for_each(|unit| rows.push(&**unit, texts))?;
            }
            Ok(())
        };
        let mut filter = plan.listing.filter();
        let mut batches = Batches::new(&plan.listing.snapshot, workspace.share(Self::BATCHES));
        self.candidates.for_each(chunk, workspace, |mut candidate| {
            let prior = candidate.evidence.prior;
            if let Some(strength) = &self.tag_strength {
                candidate.evidence.prior *= strength.of(&candidate) as f32;
            }
            let score = candidate.score();
            // The model learned from priors without the strength of their tags.
            candidate.evidence.prior = prior;
            let is_in_plain_list = candidate.evidence.is_plain() && !score::is_hopeless(score);
            let unit = Scored { has_fillers: plan.gaps, is_in_plain_list, ..Scored::new(candidate, score) };
            let is_wanted =
                (self.model.is_some() || is_in_plain_list) && filter.passes(unit.words(), unit.tags());
            if is_wanted { batches.push(unit, &mut write) } else { Ok(()) }
        })?;
        batches.flush(&mut write)?;
        rows.finish()
    }
}
