//! Association measures, and the methods that select multiword units with them.
//!
//! Every method runs over the public API of the index, within its memory budget, and gives the same
//! [`Rows`] at any budget and thread count.

mod affinity;
mod batches;
mod helas;
mod lexicon;
mod listed;
mod listing;
pub mod measures;
mod method;
mod ngrams;
mod options;
mod ranked;
mod reference;
mod row_writer;
mod rows;
mod shapes;

use std::sync::Arc;

use mwu_index_core::{Index, Purpose};
use mwu_runtime::{Job, Resources, Result};
use mwu_values::Value;

pub use helas::explain::{ExplainOptions, Explanation, Rival, explain};
pub use helas::sweep::{Band, Sweep, SweepOptions, sweep};
pub use method::{
    AffinityOptions, Explained, HelasOptions, Method, MethodChoices, MethodName, RankedOptions,
};
pub use ngrams::{NgramOptions, ngrams};
pub use options::{ExtractOptions, Only};
pub use ranked::can_merge;
pub use ranked::explain::{Factor, RankExplanation, explain_rank};
pub use rows::{Rows, UnitRow};
pub use shapes::Kind;

use crate::lexicon::Review;
use crate::listing::Listing;

/// Finds the multiword units of an index, best first.
pub fn extract(index: &Index, options: &ExtractOptions) -> Result<Rows> {
    options.validate()?;
    // It stays open, so that no rebuild removes its files.
    let reference = reference::open(options.method.reference(), options.method.reference_where(), index)?;
    let reference = reference.map(|reference| reference.standing_alone(Purpose::Queries)).transpose()?;
    // The rows outlast any excerpt.
    let (beside, index) = (index.scratch_parent(), &index.standing_alone(options.method.purpose())?);
    let (snapshot, resources) = (index.snapshot(), index.resources());
    let classes = snapshot.word_classes(options.tagset.as_deref())?;
    let mut options = options.clone();
    if let Method::Ranked(own) = &mut options.method {
        own.by_form |= !ranked::can_merge(snapshot, &classes);
    }
    let options = &options;
    let listing = Arc::new(Listing::new(snapshot, &classes, options)?);
    let review =
        options.lexicon.as_deref().map(|path| Review::read(path, index, &classes, options)).transpose()?;
    let lexicon = review.as_ref().map(|review| review.lexicon.clone());
    let memory = resources.memory - lexicon.as_ref().map_or(0, |lexicon| lexicon.memory());
    let resources = Resources { memory, ..resources.clone() };
    // A task that queries an index maps as much of it as its own memory holds.
    let start = if reference.is_some() || review.is_some() { Job::new } else { Job::with_pool };
    let (job, mut notes) = (start(&resources, &beside)?, Vec::new());
    let mut sorted = match &options.method {
        Method::Ranked(own) => {
            let inputs = ranked::Inputs {
                listing: listing.clone(),
                lexicon,
                reference: reference.as_ref(),
                explains: false,
            };
            ranked::extract(&job, inputs, own, options, &mut notes)?
        }
        Method::Helas(own) => helas::extract(&job, listing.clone(), own, options.keep_punctuation)?,
        Method::Affinity(own) => {
            affinity::extract(&job, listing.clone(), &classes, own, options, &mut notes)?
        }
    };
    if let Some(review) = review {
        sorted = review.apply(&job, &listing, reference.as_ref(), options, sorted).map(
            |(rows, added_notes)| {
                notes.extend(added_notes);
                rows
            },
        )?;
    }
    Rows::new(job, sorted, options.columns(), rows::key_len(options)?, options.top, notes)
}
