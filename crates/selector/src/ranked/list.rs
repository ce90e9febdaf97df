//! Gives each candidate its final score, and writes the rows.

use std::fmt::Write;
use std::sync::Arc;

use mwu_grammar::Family;
use mwu_index_core::{Index, Snapshot, SpellingId, TagId, WordId};
use mwu_lists::Decision;
use mwu_runtime::{Result, Stage, Workspace};
use mwu_values::Unit;
use serde::{Deserialize, Serialize};

use super::acronyms::Acronyms;
use super::candidates::{Candidate, Candidates};
use super::learner::{Model, identity_of, key_of};
use super::score;
use super::tag_strength::TagStrength;
use super::terms::General;
use crate::batches::Batches;
use crate::listed::{ELLIPSIS, Listed, Named, Texts};
use crate::row_writer::RowSorter;
use crate::rows::Sorted;
use crate::{Only, RankedOptions, Value, reference};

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
    always
        .into_iter()
        .chain(options.gaps.then_some("fillers"))
        .chain(["forms", "category"].into_iter().filter(|_| !options.by_form))
        .chain(options.terms.then_some("acronym"))
        .collect()
}

/// A candidate on its way to a row. What is `None` has no column.
pub(super) struct Scored {
    pub candidate: Candidate,
    score: f64,
    has_fillers: bool,
    has_forms: bool,
    acronym: Option<String>,
    /// Whether the list without a lexicon has it.
    pub is_in_plain_list: bool,
    decision: Decision,
    /// For an expression, the last cell, which only tells the stage that marks decisions its place in the lexicon.
    place: Option<Option<usize>>,
    /// Its frequency there, and its keyness.
    reference: Option<(u64, f64)>,
}

impl Scored {
    pub fn new(candidate: Candidate, score: f64) -> Self {
        Self {
            candidate,
            score,
            has_fillers: false,
            has_forms: false,
            acronym: None,
            is_in_plain_list: false,
            decision: Decision::Undecided,
            place: None,
            reference: None,
        }
    }

    /// The commonest forms with their counts.
    pub fn forms(&self) -> impl Iterator<Item = (&[WordId], u64)> {
        let Candidate { forms, freq, .. } = &self.candidate;
        forms
            .iter()
            .map(|form| (form.words(), form.count))
            .chain(forms.is_empty().then(|| (self.words(), *freq)))
    }

    /// Such as `gave up (12), give … up (3)`.
    fn write_forms(&self, texts: &Texts, text: &mut String) {
        text.clear();
        let mut unit = Unit::default();
        for (words, count) in self.forms() {
            unit.set(words.iter().map(|&word| texts.word(word)));
            let comma = if text.is_empty() { "" } else { ", " };
            write!(text, "{comma}{unit} ({count})").expect("a string takes anything");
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

impl Named for Scored {
    fn words(&self) -> &[WordId] {
        &self.candidate.ngram.words[..self.candidate.ngram.mask.span()]
    }

    fn other_words(&self) -> impl Iterator<Item = WordId> {
        let fillers = self.candidate.evidence.fillers.iter().take_while(|filler| filler.count > 0);
        fillers
            .flat_map(|filler| filler.words)
            .chain(self.candidate.forms.iter().flat_map(|form| form.words()).copied())
            .chain(self.candidate.heads.into_iter().take(self.words().len()))
    }

    fn spellings(&self) -> &[SpellingId] {
        &self.candidate.evidence.spellings[..self.candidate.ngram.mask.span()]
    }
}

impl Listed for Scored {
    fn tags(&self) -> &[TagId] {
        &self.candidate.tags[..self.candidate.ngram.mask.span()]
    }

    fn rank(&self) -> f64 {
        self.score
    }

    fn cells(&self, texts: &Texts, mut put: impl FnMut(Value)) {
        let (Candidate { freq, category, evidence, split, .. }, mut text) = (&self.candidate, String::new());
        let spelling = Unit::from_words(
            self.words().iter().zip(self.spellings()).map(|(&word, &id)| texts.spelling(word, id)),
        );
        put(Value::Count(*freq));
        put(Value::Number(self.score));
        put(evidence.kind.map_or(Value::Empty, |kind| Value::Text(kind.name())));
        put(Value::Unit(spelling.as_ref()));
        put(Value::Count(evidence.documents));
        for measure in [split.npmi(), split.log_likelihood(), split.t_score(), split.log_dice()] {
            put(if self.candidate.has_parts() { Value::Number(measure) } else { Value::Empty });
        }
        if self.has_fillers {
            self.write_fillers(texts, &mut text);
            put(text_or_empty(&text));
        }
        if self.has_forms {
            self.write_forms(texts, &mut text);
            put(Value::Text(&text));
            put(category.map_or(Value::Empty, |category| Value::Text(category.name())));
        }
        if let Some(acronym) = &self.acronym {
            put(text_or_empty(acronym));
        }
        if let Some((freq, keyness)) = self.reference {
            put(Value::Count(freq));
            put(Value::Number(keyness));
        }
        if let Some(place) = self.place {
            put(place.map_or(Value::Empty, |place| Value::Count(place as u64)));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct List {
    pub(super) candidates: Arc<Candidates>,
    pub(super) acronyms: Option<Acronyms>,
    pub(super) tag_strength: Option<TagStrength>,
    pub(super) model: Option<Model>,
    pub(super) reference: Option<Arc<Snapshot>>,
}

impl List {
    fn apply_model(&self, model: &Model, unit: &mut Scored, texts: &Texts) {
        let plan = &self.candidates.plan;
        let key = key_of(unit, texts, plan);
        let found = model.lexicon.find(&key);
        unit.place = plan.merges.then_some(found.map(|(place, _)| place));
        unit.decision = found.map_or(Decision::Undecided, |(_, decision)| decision);
        unit.score =
            if unit.decision == Decision::Rejected { 0.0 } else { model.score(&unit.candidate, &key, plan) };
    }

    /// Whether a lexicon may add a candidate to the list, as far as that can be told without its text.
    fn lexicon_may_list(&self, candidate: &Candidate) -> bool {
        self.model.as_ref().is_some_and(|model| {
            !candidate.evidence.needs_decision
                || identity_of(candidate, &self.candidates.plan).is_none_or(|hash| model.lexicon.has(hash))
        })
    }

    /// A lexicon may raise a unit into the list, but takes none out of it.
    fn is_listed(&self, unit: &Scored) -> bool {
        let is_raised = !(unit.candidate.evidence.needs_decision || score::is_hopeless(unit.score));
        let plan = &self.candidates.plan;
        let is_wanted_new =
            plan.only != Some(Only::Accepted) && unit.candidate.evidence.documents >= plan.min_documents;
        unit.decision != Decision::Undecided || (is_wanted_new && (unit.is_in_plain_list || is_raised))
    }

    /// Multiplies each score by the logarithm of the unit's keyness. That of a term has it already, word by word.
    fn compare(&self, reference: &Index, units: &mut [&mut Scored], texts: &Texts) -> Result<()> {
        let (plan, snapshot) = (&self.candidates.plan, reference.snapshot());
        // The two corpora are compared by the forms that have no split.
        let is_whole = |&(words, _): &(&[WordId], u64)| !words.contains(&ELLIPSIS);
        let forms = units.iter().flat_map(|unit| unit.forms().filter(is_whole));
        let words =
            forms.map(|(words, _)| (words.iter().map(|&word| texts.word(word)), plan.keep_punctuation));
        let mut counts = reference::count(reference, words)?.into_iter();
        for unit in units {
            let both = unit.forms().filter(is_whole).zip(&mut counts);
            let (freq, count) = both.fold((0, 0), |sums, ((_, here), there)| (sums.0 + here, sums.1 + there));
            let keyness = score::keyness(freq, plan.words(), count, snapshot.size(plan.keep_punctuation));
            unit.reference = Some((count, keyness));
            unit.score *= if plan.terms { 1.0 } else { keyness.log2() };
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
        let mut rows = RowSorter::new(&self.candidates.plan.listing, workspace)?;
        self.for_each(chunk, workspace, |unit, texts| rows.push(unit, texts))?;
        rows.finish()
    }
}

impl List {
    /// Calls `each` with the listed units of one chunk, or where a unit is explained, with all its candidates.
    pub(super) fn for_each(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(&Scored, &Texts) -> Result<()>,
    ) -> Result<()> {
        let plan = &self.candidates.plan;
        let share = workspace.share(Self::REFERENCE);
        let reference = self.reference.clone().map(|snapshot| Index::for_counts(snapshot, share));
        let general = plan.terms.then(|| General::new(&self.candidates, reference.as_ref())).transpose()?;
        let mut write = |units: &mut [Scored], texts: &Texts| {
            for units in units.chunks_mut(workspace.share(Self::QUERIES).div_ceil(reference::QUERY_MEMORY)) {
                for unit in units.iter_mut() {
                    // The tags of Universal Dependencies do not tell that `New York's` only starts a phrase.
                    let last = unit.words().last().and_then(|&word| texts.word(word)).filter(|_| plan.merges);
                    if last.is_some_and(|word| word.ends_with("'s"))
                        && plan.listing.roles.family == Family::English
                    {
                        (unit.is_in_plain_list, unit.candidate.evidence.needs_decision) = (false, true);
                    }
                }
                if let Some(model) = &self.model {
                    units.iter_mut().for_each(|unit| self.apply_model(model, unit, texts));
                }
                let mut units: Vec<_> =
                    units.iter_mut().filter(|unit| plan.explains || self.is_listed(unit)).collect();
                if let Some(general) = &general {
                    let weights =
                        general.weigh(&self.candidates, units.iter().map(|unit| &unit.candidate), texts)?;
                    units.iter_mut().zip(weights).for_each(|(unit, weight)| unit.score *= weight);
                }
                if let Some(reference) = &reference {
                    workspace.check()?;
                    self.compare(reference, &mut units, texts)?;
                    let is_key = |unit: &Scored| unit.reference.is_some_and(|(_, keyness)| keyness > 1.0);
                    units.retain(|unit| plan.terms || is_key(unit) || unit.decision != Decision::Undecided);
                }
                if let Some(acronyms) = &self.acronyms {
                    let found = acronyms.of(units.iter().map(|unit| unit.forms().map(|(words, _)| words)))?;
                    units.iter_mut().zip(found).for_each(|(unit, acronym)| unit.acronym = Some(acronym));
                }
                units.iter().try_for_each(|unit| each(unit, texts))?;
            }
            Ok(())
        };

        let mut batches = Batches::new(&plan.listing.snapshot, workspace.share(Self::BATCHES));
        self.candidates.for_each(chunk, workspace, |mut candidate| {
            let prior = candidate.evidence.prior;
            if let Some(strength) = &self.tag_strength {
                candidate.evidence.prior *= strength.of(&candidate) as f32;
            }
            let score = candidate.factors(plan).score();
            // The model learned from priors without the strength of their tags.
            candidate.evidence.prior = prior;
            let is_in_plain_list =
                candidate.evidence.is_plain() && (plan.terms || !score::is_hopeless(score));
            let unit = Scored {
                has_fillers: plan.gaps,
                has_forms: plan.merges,
                acronym: plan.terms.then(String::new),
                is_in_plain_list,
                ..Scored::new(candidate, score)
            };
            let is_wanted = (plan.explains || is_in_plain_list || self.lexicon_may_list(&unit.candidate))
                && plan.listing.admits(
                    unit.words(),
                    unit.tags(),
                    unit.candidate.evidence.kind,
                    unit.candidate.particle,
                );
            if is_wanted { batches.push(unit, &mut write) } else { Ok(()) }
        })?;
        batches.flush(&mut write)
    }
}
