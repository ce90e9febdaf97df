//! The default method: every unit on one scale, by its shape, association, spread and independence.
//!
//! `candidates` has `observer` gather the `evidence` for each repeated ngram, and finds the counts of its
//! parts. `list` applies the formula of `score`, and what `learner` or `tag_strength` found in the corpus.

mod acronyms;
mod candidates;
mod compounds;
mod evidence;
pub(crate) mod explain;
mod forms;
mod inflections;
mod learner;
mod lexemes;
mod list;
mod observer;
mod regression;
mod score;
mod spread;
mod tag_strength;
mod terms;
mod verbal;

use std::ops::RangeInclusive;
use std::sync::Arc;

use mwu_expression::{Knowledge, Slot};
use mwu_grammar::Family;
use mwu_index_core::{Index, View, WordId};
use mwu_runtime::{Job, Message, Opt, Result, message};
use serde::{Deserialize, Serialize};

use self::acronyms::Acronyms;
use self::candidates::Candidates;
use self::learner::Model;
use self::list::List;
pub(crate) use self::list::columns;
pub(crate) use self::score::keyness;
use self::tag_strength::TagStrength;
use crate::lexicon::Lexicon;
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::{ExtractOptions, Only, RankedOptions};

/// What the ranking works from, beside its options.
pub(crate) struct Inputs<'a> {
    pub listing: Arc<Listing>,
    pub lexicon: Option<Arc<Lexicon>>,
    pub reference: Option<&'a Index>,
    /// Whether the candidates that get no row are wanted too.
    pub explains: bool,
}

/// What all stages agree on.
#[derive(Serialize, Deserialize)]
pub(crate) struct RankedPlan {
    listing: Arc<Listing>,
    /// Whether the forms of an expression are counted together.
    merges: bool,
    /// Whether only noun phrases are listed, and weighed against general text.
    terms: bool,
    window: usize,
    min_freq: u64,
    min_documents: u64,
    /// Whether frames are listed, and whether they are counted, as those of a lexicon must be.
    gaps: bool,
    counts_frames: bool,
    keep_punctuation: bool,
    has_lexicon: bool,
    explains: bool,
    only: Option<Only>,
    /// The numbers of words of the ngrams that are candidates.
    lengths: RangeInclusive<usize>,
}

impl RankedPlan {
    fn words(&self) -> u64 {
        self.listing.snapshot.size(self.keep_punctuation)
    }

    /// Whether the second word after a pair counts, whatever the lengths that are listed.
    fn looks_past_pairs(&self) -> bool {
        self.window > 2 && self.merges
    }

    fn keeps_fragments(&self) -> bool {
        self.has_lexicon || self.explains
    }

    fn slot(&self, word: WordId) -> Option<Slot> {
        let roles = &self.listing.roles;
        Slot::of(roles.family, roles.listed(word)?)
    }

    /// A word as a citation shows it if others may take its place. Only English has names for its slots.
    fn shown(&self, word: WordId) -> WordId {
        self.slot(word)
            .filter(|_| self.listing.roles.family == Family::English)
            .map_or(word, crate::listed::slot)
    }
}

/// Whether the forms of an expression can be told: the index counts forms, and has their lemmas and word classes.
pub fn can_merge(snapshot: &mwu_index_core::Snapshot, classes: &mwu_grammar::WordClasses) -> bool {
    snapshot.view() == View::Forms && snapshot.has_view(View::Lemmas) && classes.name().is_some()
}

/// Adds to `notes` what a user should know about the list.
pub(crate) fn extract(
    job: &Job,
    inputs: Inputs,
    own: &RankedOptions,
    options: &ExtractOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<Sorted>> {
    let list = prepare(job, inputs, own, options, notes)?;
    job.run(&list, &list.candidates.sizes())
}

/// Runs all stages but the last.
fn prepare(
    job: &Job,
    Inputs { listing, lexicon, reference, explains }: Inputs,
    own: &RankedOptions,
    options: &ExtractOptions,
    notes: &mut Vec<Message>,
) -> Result<List> {
    let learns_tags = listing.snapshot.is_tagged() && listing.roles.knowledge != Knowledge::Tags;
    if own.terms && listing.roles.knowledge != Knowledge::Tags {
        return Err(listing.lacks_classes(Opt::Terms));
    }
    let shortest = if own.terms && options.min_length == Some(1) { 1 } else { 2 };
    let plan = RankedPlan {
        // What is learned from all candidates must not depend on which are listed.
        lengths: match learns_tags || lexicon.is_some() {
            true => shortest..=usize::MAX,
            false => shortest.max(*listing.lengths.start())..=*listing.lengths.end(),
        },
        terms: own.terms,
        listing,
        merges: !own.by_form,
        window: own.window,
        min_freq: own.min_freq,
        min_documents: own.min_documents,
        gaps: own.gaps,
        counts_frames: own.gaps || lexicon.as_ref().is_some_and(|lexicon| lexicon.has_gaps),
        keep_punctuation: options.keep_punctuation,
        has_lexicon: lexicon.is_some(),
        explains,
        only: options.only,
    };
    if learns_tags {
        notes.push(message!(
            "The tags are of no known tagset. With {} the ranking can use their classes.",
            Opt::Tagset
        ));
    }
    if own.terms && reference.is_none() && plan.listing.snapshot.model()?.is_none() {
        notes.push(message!(
            "No general frequencies are known for this language. With {} the terms of the domain come first.",
            Opt::Reference
        ));
    }
    let candidates = Arc::new(Candidates::find(job, Arc::new(plan))?);

    let tag_strength = learns_tags.then(|| TagStrength::learn(job, &candidates)).transpose()?;
    let model = lexicon.map(|lexicon| Model::learn(job, &candidates, lexicon)).transpose()?;
    notes.extend(model.as_ref().map(|model| model.summary().into()));
    let reference_snapshot = reference.map(|index| index.snapshot().clone());
    let acronyms = if own.terms && !explains { Acronyms::find(job, &candidates.plan.listing)? } else { None };
    Ok(List { candidates, acronyms, tag_strength, model, reference: reference_snapshot })
}
