//! An open index, with a method for each call of the library.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mwu::{
    Counter, Destination, Explanation, ExtractOptions, Opt, Query, Result, RowSink, SWEEP_NOTE, Target,
    Variants, View, collocates_note, concordance_note, message,
};
use pyo3::prelude::*;

use crate::errors::{raise, spelled};
use crate::keywords::Keywords;
use crate::table::Table;
use crate::{call, options};

#[pyclass(frozen, module = "mwu_index._native")]
pub struct Index {
    path: PathBuf,
    pub index: mwu::Index,
    by_lemma: OnceLock<mwu::Index>,
    by_form: OnceLock<mwu::Index>,
    /// That of the tagset that fits.
    variants: OnceLock<Variants>,
}

/// Fills a table with the units of an index.
pub fn extract_into(table: &mut Table, index: &mwu::Index, options: &ExtractOptions) -> Result<()> {
    let mut units = index.extract(options)?;
    index.resources().progress.iter().for_each(|to| to.begin("Writing", Some(units.len()), "rows"));
    table.protect(options.paths());
    table.terms = Some(index.terms()?);
    table.note(units.notes().iter().chain([&units.summary()]));
    units.write(table)
}

/// How queries are to match.
#[derive(Default, FromPyObject)]
#[pyo3(from_item_all)]
struct Matching {
    lemmas: bool,
    variants: bool,
    tagset: Option<PathBuf>,
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get().map_or_else(|| make().map(|value| cell.get_or_init(|| value)), Ok)
}

impl Index {
    /// The index as it was built to answer, or in the view that `matching` needs.
    fn view(&self, matching: &Matching) -> Result<&mwu::Index> {
        match matching {
            Matching { lemmas: true, .. } => {
                get_or_try(&self.by_lemma, || self.index.with_view(View::Lemmas))
            }
            Matching { variants: true, .. } => {
                get_or_try(&self.by_form, || self.index.with_view(View::Forms))
            }
            _ => Ok(&self.index),
        }
    }

    fn variants(&self, matching: &Matching) -> Result<Option<Variants>> {
        let (index, tagset) = (self.view(matching)?, matching.tagset.as_deref().map(Path::to_string_lossy));
        match (matching.variants, tagset) {
            (false, None) => Ok(None),
            (false, Some(_)) => Err(mwu::Error::usage(message!("{} needs {}", Opt::Tagset, Opt::Variants))),
            (true, None) if !matching.lemmas => {
                get_or_try(&self.variants, || index.variants(None)).cloned().map(Some)
            }
            (true, tagset) => index.variants(tagset.as_deref()).map(Some),
        }
    }

    fn table(
        &self,
        given: Keywords,
        fill: impl FnOnce(&mwu::Index, &mut Table) -> Result<()> + Send,
    ) -> PyResult<Table> {
        self.table_by(&Matching { lemmas: given.switch("lemmas")?, ..Matching::default() }, given, fill)
    }

    fn table_by(
        &self,
        matching: &Matching,
        given: Keywords,
        fill: impl FnOnce(&mwu::Index, &mut Table) -> Result<()> + Send,
    ) -> PyResult<Table> {
        call::run(given, |resources, _| {
            let (index, beside) = (self.view(matching)?.with_resources(resources), self.path.parent());
            Table::filled(beside.unwrap_or(Path::new(".")), index.sources(), resources, |table| {
                fill(&index, table)
            })
        })
    }

    fn table_for_query(
        &self,
        text: &str,
        given: Keywords,
        fill: impl FnOnce(&mwu::Index, &Query, &mut Table) -> Result<()> + Send,
    ) -> PyResult<Table> {
        let keep_punctuation = given.switch("keep_punctuation")?;
        let (lemmas, variants) = (given.switch("lemmas")?, given.switch("variants")?);
        let matching = Matching { lemmas, variants, tagset: given.path("tagset")? };
        self.table_by(&matching, given, |index, table| {
            table.protect(matching.tagset.as_deref());
            let query = match self.variants(&matching)? {
                Some(variants) => variants.query(index, text, keep_punctuation)?,
                None => index.query(text, keep_punctuation)?,
            };
            table.note(&query.caveat().map(|caveat| message!("note: {}", *caveat)));
            fill(index, &query, table)
        })
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python, path: PathBuf, given: Keywords) -> PyResult<Self> {
        let resources = options::resources(&given)?;
        let index = py.detach(|| mwu::Index::open(&path, &resources)).map_err(raise)?;
        Ok(Self {
            path,
            index,
            by_lemma: OnceLock::new(),
            by_form: OnceLock::new(),
            variants: OnceLock::new(),
        })
    }

    /// Counts take microseconds, so they need no thread.
    fn count(
        &self,
        py: Python,
        queries: Vec<String>,
        keep_punctuation: bool,
        matching: Matching,
    ) -> PyResult<(Vec<u64>, Vec<String>)> {
        let (mut counts, mut caveats) = (Vec::new(), Vec::new());
        py.detach(|| {
            let mut counter = Counter::new(self.view(&matching)?, keep_punctuation, |text, query, count| {
                caveats.extend(query.caveat().map(|caveat| format!("{text}: {}", spelled(caveat))));
                counts.push(count);
                Ok(())
            })
            .with_variants(self.variants(&matching)?);
            queries.iter().try_for_each(|text| counter.add(text))?;
            counter.finish()
        })
        .map_err(raise)?;
        Ok((counts, caveats))
    }

    fn extract(&self, given: Keywords) -> PyResult<Table> {
        let options = options::extract(&given)?;
        self.table(given, |index, table| extract_into(table, index, &options))
    }

    fn sweep(&self, given: Keywords) -> PyResult<Table> {
        let options = options::sweep(&given)?;
        self.table(given, |index, table| {
            table.note([&SWEEP_NOTE.into()]);
            index.sweep(&options)?.write(table)
        })
    }

    fn concordance(&self, query: &str, given: Keywords) -> PyResult<Table> {
        let options = options::concordance(&given)?;
        self.table_for_query(query, given, |index, query, table| {
            table.header(&options.columns(query))?;
            let lines = index.concordance(query, &options, |line| table.row(line.cells()))?;
            table.note([&concordance_note(&options, lines)]);
            Ok(())
        })
    }

    fn collocates(&self, query: &str, given: Keywords) -> PyResult<Table> {
        let options = options::collocates(&given)?;
        self.table_for_query(query, given, |index, query, table| {
            table.header(&options.columns(query)?)?;
            let totals = index.collocates(query, &options, |collocate| table.row(collocate.cells()))?;
            table.note([&collocates_note(totals)]);
            Ok(())
        })
    }

    fn explain(&self, query: &str, given: Keywords) -> PyResult<Table> {
        let options = options::explain(&given)?;
        self.table_for_query(query, given, |index, query, table| {
            // Rows are the same whichever client asked for them.
            match &options {
                mwu::Explained::Election(options) => {
                    table.header(&Explanation::COLUMNS)?;
                    index.explain(query, options, |verdict| verdict.write(mwu_cli::as_flag, table)).map(drop)
                }
                mwu::Explained::Rank(options) => {
                    table.header(
                        &mwu::RankExplanation::columns().iter().map(String::as_str).collect::<Vec<_>>(),
                    )?;
                    index.explain_rank(query, options)?.write(mwu_cli::as_flag, table)
                }
            }
        })
    }

    fn report(&self, output: PathBuf, given: Keywords) -> PyResult<Table> {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let options = options::report(&given, name.into())?;
        let target = Target { output: Some(output), force: given.switch("force")? };
        self.table(given, |index, table| {
            let sources = index.sources().clone().with(options.extract.paths());
            table.note(&index.report(&options, Destination::for_page(&target, &sources)?)?);
            Ok(())
        })
    }

    fn info(&self, given: Keywords) -> PyResult<Table> {
        self.table(given, |index, table| index.write_info(table))
    }

    fn tags(&self, given: Keywords) -> PyResult<Table> {
        self.table(given, |index, table| index.write_tags(table))
    }

    fn documents(&self, given: Keywords) -> PyResult<Table> {
        self.table(given, |index, table| index.write_documents(table))
    }

    fn fields(&self, given: Keywords) -> PyResult<Table> {
        self.table(given, |index, table| index.write_fields(table))
    }

    fn verify(&self, given: Keywords) -> PyResult<Table> {
        self.table(given, |index, _| index.verify())
    }
}
