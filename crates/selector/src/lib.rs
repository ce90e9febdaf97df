//! Association measures, and the methods that select multiword units with them.
//!
//! Every method runs over the public API of the index, within its memory budget, and gives the same
//! [`Rows`] at any budget and thread count.

mod affinity;
mod helas;
pub mod measures;
mod options;
mod row_writer;
mod rows;

use mwu_index_core::Index;
use mwu_runtime::Result;

pub use helas::sweep::{Band, Sweep, SweepOptions, sweep};
pub use options::{ExtractOptions, Method};
pub use rows::{Row, Rows, Value};

/// Finds the multiword units of an index, best first.
///
/// ```
/// use mwu_corpus::Input;
/// use mwu_index_core::{BuildOptions, Index};
/// use mwu_runtime::Resources;
/// use mwu_selector::{ExtractOptions, Method, Value, extract};
///
/// let text = Input::Stream("example".into(), Box::new(&b"green/JJ tea/NN\nmore/JJR green/JJ tea/NN\n"[..]));
/// let (index, _) = Index::temporary(vec![text], &std::env::temp_dir(), &BuildOptions::default(), &Resources::default())?;
///
/// let mut rows = extract(&index, &ExtractOptions { method: Method::Helas, ..Default::default() })?;
/// assert_eq!(rows.next_row()?.unwrap().next(), Some(Value::Tokens("green\ttea")));
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
pub fn extract(index: &Index, options: &ExtractOptions) -> Result<Rows> {
    options.validate()?;
    let job = index.job()?;
    let (columns, sorted) = match options.method {
        Method::Helas => (helas::COLUMNS, helas::extract(&job, index.snapshot(), options)?),
        Method::Affinity => (affinity::COLUMNS, affinity::extract(&job, index, options)?),
    };
    Rows::new(job, index.resources(), columns, sorted, options.top)
}
