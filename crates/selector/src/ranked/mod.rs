//! The default method: every unit on one scale, by its shape, association, spread and independence.
//!
//! `candidates` has `observer` gather the `evidence` for each repeated ngram, and finds the counts of its
//! parts. `list` applies the formula of `score`, and what `learner` or `tag_strength` found in the corpus.

mod candidates;
mod evidence;
mod learner;
mod lexicon;
mod list;
mod observer;
mod regression;
mod score;
mod tag_strength;

use std::path::Path;
use std::sync::Arc;

use mwu_grammar::WordClasses;
use mwu_index_core::{Index, MAX_WINDOW};
use mwu_runtime::{Error, Job, Result};
use serde::{Deserialize, Serialize};

use self::candidates::Candidates;
use self::learner::Model;
pub(crate) use self::lexicon::Lexicon;
use self::list::List;
pub(crate) use self::list::columns;
use self::tag_strength::TagStrength;
use crate::grammar::{Knowledge, Roles};
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::{ExtractOptions, Only};

/// A window also holds the word after the unit.
pub(crate) const MAX_LENGTH: usize = MAX_WINDOW - 1;

/// What all stages agree on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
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
}

impl Plan {
    fn words(&self) -> u64 {
        self.listing.snapshot.size(self.keep_punctuation)
    }
}

/// Adds to `notes` what a user should know about the list.
pub(crate) fn extract(
    job: &Job,
    index: &Index,
    (listing, classes): (Arc<Listing>, &WordClasses),
    lexicon: Option<Lexicon>,
    options: &ExtractOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Sorted>> {
    // It stays open, so that no rebuild removes its files.
    let reference = options.reference.as_deref().map(|path| open_reference(path, index)).transpose()?;
    let plan = Plan {
        listing,
        roles: Roles::new(index.snapshot(), classes)?,
        window: options.window.unwrap_or(MAX_LENGTH),
        min_freq: options.min_freq.unwrap_or(2),
        gaps: options.gaps,
        counts_frames: options.gaps || lexicon.as_ref().is_some_and(|lexicon| lexicon.has_gaps),
        keep_punctuation: options.keep_punctuation,
        has_lexicon: lexicon.is_some(),
        only: options.only,
    };
    let (is_tagged, knowledge) = (index.snapshot().is_tagged(), plan.roles.knowledge);
    if is_tagged && knowledge != Knowledge::Tags {
        notes.push(
            "The tags are of no known tagset. With --tagset FILE the ranking can use their classes.".into(),
        );
    }
    let candidates = Arc::new(Candidates::find(job, Arc::new(plan))?);
    let learns_tags = is_tagged && knowledge != Knowledge::Tags && lexicon.is_none();
    let tag_strength = learns_tags.then(|| TagStrength::learn(job, &candidates)).transpose()?;
    let model = lexicon.map(|lexicon| Model::learn(job, &candidates, lexicon)).transpose()?;
    notes.extend(model.as_ref().map(Model::summary));
    let sizes = candidates.sizes();
    let reference_snapshot = reference.as_ref().map(|index| index.snapshot().clone());
    job.run(&List { candidates, tag_strength, model, reference: reference_snapshot }, &sizes)
}

fn open_reference(path: &Path, index: &Index) -> Result<Index> {
    let refuse = |problem: &str| Err(Error::Input(format!("{}: {problem}", path.display())));
    let reference = Index::open(path, index.resources())?;
    let (ours, theirs) = (index.snapshot(), reference.snapshot());
    if ours.has_lemmas() != theirs.has_lemmas() {
        return refuse(
            "only one of the corpus and the reference counts lemmas; build both with --lemmas, or neither",
        );
    }
    if theirs.keeps_case() && !ours.keeps_case() {
        return refuse("the reference keeps case and the corpus does not; build it without --keep-case");
    }
    Ok(reference)
}
