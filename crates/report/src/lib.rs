//! The review page: one HTML file that works offline.
//!
//! The file is the markup of `assets/page.html`, then four blocks of JSON Lines, then the scripts that read
//! them. `lexicon`, `units` and `evidence` each write one block, and `about` the last.

mod about;
mod evidence;
mod lexicon;
mod options;
mod page;
mod units;

use mwu_index_core::Index;
use mwu_runtime::Result;

pub use options::{DEFAULT_EXAMPLES, DEFAULT_UNITS, MAX_EXAMPLES, MAX_LINES, MAX_UNITS, ReportOptions};

use crate::page::Page;

/// What a page holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The units on the page from the top of the list. Decided units of lower rank are not counted.
    pub listed: u64,
    /// The units that were found.
    pub total: u64,
    /// What a user should know about the list, in whole sentences.
    pub notes: Vec<String>,
}

/// Extracts units and passes their review page to `out`, piece by piece and within the index's memory budget.
/// The same corpus and options always give the same bytes.
///
/// ```
/// use mwu_corpus::Input;
/// use mwu_index_core::{BuildOptions, Index};
/// use mwu_report::ReportOptions;
/// use mwu_runtime::Resources;
///
/// let text = Input::Stream("example".into(), Box::new(&b"green/JJ tea/NN\nmore/JJR green/JJ tea/NN\n"[..]));
/// let (index, _) = Index::temporary(vec![text], &std::env::temp_dir(), &BuildOptions::default(), &Resources::default())?;
///
/// let mut page = Vec::new();
/// let summary = mwu_report::write(&index, &ReportOptions::default(), |bytes| Ok(page.extend(bytes)))?;
/// assert!(summary.listed == 1 && page.starts_with(b"<!doctype html>"));
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
pub fn write(
    index: &Index,
    options: &ReportOptions,
    mut out: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    options.validate()?;
    let sweep = options.for_sweep().map(|options| mwu_selector::sweep(index, &options)).transpose()?;
    let job = index.job()?;
    let (scratch, mut extract) = (job.workspace().folder(), options.for_extract());
    let mut page = Page::begin(&mut out);
    page.block("lexicon", |page| lexicon::write(index, &mut extract, scratch, page))?;

    // The queries wait on disk, so that the rows give their memory back before examples are sought.
    let queries = scratch.join("queries");
    let rows = mwu_selector::extract(index, &extract)?;
    let listed = rows.len().min(options.top());
    let mut summary = Summary { listed, total: rows.total(), notes: rows.notes().to_vec() };
    job.begin("Writing", Some(rows.len()), "units");
    let later_ranks = page.block("units", |page| units::write(index, rows, options, &queries, page))?;
    job.begin("Finding examples", Some(listed + later_ranks.len() as u64), "units");
    page.block("evidence", |page| evidence::write(index, options, &queries, job.workspace(), page))?;

    match later_ranks.len() {
        0 => {}
        1 => summary.notes.push("The page also lists 1 decided unit of lower rank.".into()),
        later => summary.notes.push(format!("The page also lists {later} decided units of lower rank.")),
    }
    page.block("about", |page| about::write(index, options, &summary, &later_ranks, sweep, page))?;
    page.finish()?;
    Ok(summary)
}
