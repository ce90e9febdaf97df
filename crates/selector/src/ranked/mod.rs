//! The default method: every unit on one scale, by its shape, association, spread and independence.
//!
//! `candidates` has `observer` gather the `evidence` for each repeated ngram, and finds the counts of its
//! parts. `list` applies the formula of `score`, and what `learner` or `tag_strength` found in the corpus.

mod candidates;
mod evidence;
mod learner;
mod list;
mod observer;
mod regression;
mod score;
mod spread;
mod tag_strength;

use std::ops::RangeInclusive;
use std::sync::Arc;

use mwu_grammar::WordClasses;
use mwu_index_core::Index;
use mwu_runtime::{Job, Message, Opt, Result, message};
use serde::{Deserialize, Serialize};

use self::candidates::Candidates;
use self::learner::Model;
use self::list::List;
pub(crate) use self::list::columns;
pub(crate) use self::score::keyness;
use self::tag_strength::TagStrength;
use crate::lexicon::Lexicon;
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::syntax::{Knowledge, Roles};
use crate::{ExtractOptions, Only, RankedOptions};

/// What the ranking works from, beside its options.
pub(crate) struct Inputs<'a> {
    pub listing: Arc<Listing>,
    pub classes: &'a WordClasses,
    pub lexicon: Option<Arc<Lexicon>>,
    pub reference: Option<&'a Index>,
}

/// What all stages agree on.
#[derive(Serialize, Deserialize)]
pub(crate) struct RankedPlan {
    listing: Arc<Listing>,
    roles: Roles,
    window: usize,
    min_freq: u64,
    /// Whether frames are listed, and whether they are counted, as those of a lexicon must be.
    gaps: bool,
    counts_frames: bool,
    keep_punctuation: bool,
    has_lexicon: bool,
    only: Option<Only>,
    /// The numbers of words of the ngrams that are candidates.
    lengths: RangeInclusive<usize>,
}

impl RankedPlan {
    fn words(&self) -> u64 {
        self.listing.snapshot.size(self.keep_punctuation)
    }
}

/// Adds to `notes` what a user should know about the list.
pub(crate) fn extract(
    job: &Job,
    Inputs { listing, classes, lexicon, reference }: Inputs,
    own: &RankedOptions,
    options: &ExtractOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<Sorted>> {
    let snapshot = listing.snapshot.clone();
    let roles = Roles::new(&snapshot, classes)?;
    let learns_tags = snapshot.is_tagged() && roles.knowledge != Knowledge::Tags;
    let plan = RankedPlan {
        // What is learned from all candidates must not depend on which are listed.
        lengths: if learns_tags || lexicon.is_some() { 0..=usize::MAX } else { listing.lengths.clone() },
        listing,
        roles,
        window: own.window,
        min_freq: own.min_freq,
        gaps: own.gaps,
        counts_frames: own.gaps || lexicon.as_ref().is_some_and(|lexicon| lexicon.has_gaps),
        keep_punctuation: options.keep_punctuation,
        has_lexicon: lexicon.is_some(),
        only: options.only,
    };
    if learns_tags {
        notes.push(message!(
            "The tags are of no known tagset. With {} the ranking can use their classes.",
            Opt::Tagset
        ));
    }
    let candidates = Arc::new(Candidates::find(job, Arc::new(plan))?);

    let tag_strength = learns_tags.then(|| TagStrength::learn(job, &candidates)).transpose()?;
    let model = lexicon.map(|lexicon| Model::learn(job, &candidates, lexicon)).transpose()?;
    notes.extend(model.as_ref().map(|model| model.summary().into()));
    let sizes = candidates.sizes();
    let reference_snapshot = reference.map(|index| index.snapshot().clone());
    job.run(&List { candidates, tag_strength, model, reference: reference_snapshot }, &sizes)
}
