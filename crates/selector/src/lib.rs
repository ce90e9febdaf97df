//! Association measures, and the methods that select multiword units with them.
//!
//! Every method runs over the public API of the index, within its memory budget, and gives the same
//! [`Rows`] at any budget and thread count.

mod affinity;
mod batches;
mod grammar;
mod helas;
mod lexicon;
mod listing;
pub mod measures;
mod options;
mod ranked;
mod reference;
mod row_writer;
mod rows;

use std::sync::Arc;

use mwu_index_core::Index;
use mwu_runtime::{Resources, Result};

pub use grammar::{Kind, language};
pub use helas::explain::{ExplainOptions, explain};
pub use helas::sweep::{Band, Sweep, SweepOptions, sweep};
pub use options::{ExtractOptions, Method, Only};
pub use rows::{Row, Rows, Value};

use crate::lexicon::Review;
use crate::listing::Listing;

/// Finds the multiword units of an index, best first.
///
/// ```
/// use mwu_corpus::Input;
/// use mwu_index_core::{BuildOptions, Index};
/// use mwu_runtime::Resources;
/// use mwu_selector::{ExtractOptions, Value, extract};
///
/// let text = Input::Stream("example".into(), Box::new(&b"green/JJ tea/NN\nmore/JJR green/JJ tea/NN\n"[..]));
/// let (index, _) = Index::temporary(vec![text], &std::env::temp_dir(), &BuildOptions::default(), &Resources::default())?;
///
/// let mut rows = extract(&index, &ExtractOptions::default())?;
/// assert_eq!(rows.next_row()?.unwrap().next(), Some(Value::Tokens("green\ttea")));
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
pub fn extract(index: &Index, options: &ExtractOptions) -> Result<Rows> {
    options.validate()?;
    let (snapshot, resources) = (index.snapshot(), index.resources());
    let classes = grammar::word_classes(snapshot, options.tagset.as_deref())?;
    let listing = Arc::new(Listing::new(snapshot, &classes, options)?);
    // It stays open, so that no rebuild removes its files.
    let reference = options.reference.as_deref().map(|path| reference::open(path, index)).transpose()?;
    let review = (options.lexicon.as_deref().map(|path| Review::read(path, index, options)).transpose())
        .map_err(|error| error.with_encoding_flag("--list-encoding"))?;
    let lexicon = review.as_ref().map(|review| review.lexicon.clone());
    let memory = resources.memory - lexicon.as_ref().map_or(0, |lexicon| lexicon.memory());
    let resources = Resources { memory, ..resources.clone() };
    let (job, mut notes) = (index.job_within(&resources)?, Vec::new());
    let mut sorted = match options.method {
        Method::Ranked => ranked::extract(
            &job,
            (listing.clone(), &classes),
            lexicon,
            reference.as_ref(),
            options,
            &mut notes,
        )?,
        Method::Helas => helas::extract(&job, listing.clone(), options)?,
        Method::Affinity => affinity::extract(&job, index, (listing.clone(), &classes), options, &mut notes)?,
    };
    if let Some(review) = review {
        sorted = review.apply(&job, (&listing, &classes), reference.as_ref(), options, sorted, &mut notes)?;
    }
    Rows::new(job, &resources, sorted, options, notes)
}
