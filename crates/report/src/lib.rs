//! The review page: one HTML file that works offline.
//!
//! The file is the markup of `assets/page.html`, then five blocks of JSON Lines, then the scripts that read
//! them. `lexicon`, `units`, `evidence` and `forms` each write one block, and `about` the last.

mod about;
mod evidence;
mod facets;
mod forms;
mod lexicon;
mod options;
mod page;
mod units;

use mwu_evidence::ExampleOptions;
use mwu_index_core::{Index, Purpose};
use mwu_runtime::{Opt, Result, message};

pub use options::ReportOptions;

use crate::page::Page;

/// The equal parts of the corpus over which a unit's spread is drawn.
const BINS: usize = 40;

/// What a page holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The units on the page from the top of the list. Decided units of lower rank are not counted.
    pub listed: u64,
    /// The units that were found.
    pub total: u64,
    /// What a user should know about the list, in whole sentences.
    pub notes: Vec<mwu_runtime::Message>,
}

/// Extracts units and passes their review page to `out`, piece by piece and within the index's memory budget.
/// The same corpus and options always give the same bytes.
pub fn write(
    index: &Index,
    options: &ReportOptions,
    mut out: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    options.validate()?;
    let fields =
        options.fields.iter().map(|name| index.snapshot().field(name, Opt::Fields)).collect::<Result<_>>()?;
    let index = &index.standing_alone(Purpose::Queries)?;
    let facets = facets::choose(index, options)?;
    let wanted =
        ExampleOptions { per_query: options.examples, bins: BINS, fields, facets, ..Default::default() };
    let sweep = options.for_sweep().map(|options| mwu_selector::sweep(index, &options)).transpose()?;
    let job = index.job()?;
    let (scratch, mut extract) = (job.workspace().folder(), options.for_extract());
    let mut page = Page::begin(&mut out);
    let variants = || forms::variants(index, &options.extract);
    page.block("lexicon", |page| lexicon::write(index, variants()?, &mut extract, scratch, page))?;

    // The queries wait on disk, so that the rows give their memory back before examples are sought.
    let queries = scratch.join("queries");
    let rows = mwu_selector::extract(index, &extract)?;
    let (listed, columns) = (rows.len().min(options.top()), rows.columns().to_vec());
    let mut summary = Summary { listed, total: rows.total(), notes: rows.notes().to_vec() };
    if !wanted.facets.is_empty() && options.by.is_empty() {
        let names: Vec<_> = wanted.facets.iter().map(|facet| facet.field.name()).collect();
        summary.notes.push(message!(
            "Units are plotted by {}; {} chooses other fields.",
            names.join(", "),
            Opt::By
        ));
    }
    job.begin("Writing", Some(rows.len()), "units");
    let later_ranks = page.block("units", |page| units::write(index, rows, options, &queries, page))?;
    job.begin("Finding examples", Some(listed + later_ranks.len() as u64), "units");
    let forms = page.block("evidence", |page| {
        evidence::write(index, variants()?, options, &wanted, &queries, job.workspace(), page)
    })?;
    page.block("forms", |page| forms.write(page))?;

    match later_ranks.len() {
        0 => {}
        1 => summary.notes.push("The page also lists 1 decided unit of lower rank.".into()),
        later => {
            summary.notes.push(format!("The page also lists {later} decided units of lower rank.").into())
        }
    }
    let about = about::About {
        summary: &summary,
        columns: &columns,
        later_ranks: &later_ranks,
        facets: &wanted.facets,
        sweep,
    };
    page.block("about", |page| about::write(index, options, about, page))?;
    page.finish()?;
    Ok(summary)
}
