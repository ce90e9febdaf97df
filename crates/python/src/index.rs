//! An open index, with a method for each call of the library.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mwu::{
    Condition, Counter, Destination, Explanation, ExtractOptions, NgramOptions, Opt, Query, Result, RowSink,
    SWEEP_NOTE, Target, Units, Variants, View, collocates_note, concordance_note, message,
};
use pyo3::prelude::*;

use crate::errors::{raise, spelled};
use crate::keywords::Keywords;
use crate::table::Table;
use crate::{call, options};

/// How many ways of matching keep what they have opened and learned.
const REMEMBERED: usize = 3;

#[pyclass(frozen, module = "mwu_index._native")]
pub struct Index {
    path: PathBuf,
    pub index: mwu::Index,
    /// The latest is last.
    recent: Mutex<Vec<Arc<Prepared>>>,
}

/// Fills a table with the units of an index.
pub fn extract_into(table: &mut Table, index: &mwu::Index, options: &ExtractOptions) -> Result<()> {
    let units = index.extract(options)?;
    table.protect(options.paths());
    table.terms = Some(index.terms()?);
    list_into(table, units)
}

pub fn ngrams_into(table: &mut Table, index: &mwu::Index, options: &NgramOptions) -> Result<()> {
    table.protect(&options.reference);
    list_into(table, index.ngrams(options)?)
}

fn list_into(table: &mut Table, mut units: Units) -> Result<()> {
    units.index().resources().progress.iter().for_each(|to| to.begin("Writing", Some(units.len()), "rows"));
    table.note(units.notes().iter().chain([&units.summary()]));
    units.write(table)
}

/// How queries are to match, and where.
#[derive(Clone, Default, PartialEq)]
struct Matching {
    lemmas: bool,
    variants: bool,
    tagset: Option<PathBuf>,
    conditions: Vec<Condition>,
}

impl Matching {
    fn of_lists(given: &Keywords) -> PyResult<Self> {
        Ok(Self {
            lemmas: given.switch("lemmas")?,
            conditions: given.conditions("where")?,
            ..Self::default()
        })
    }

    fn of_queries(given: &Keywords) -> PyResult<Self> {
        Ok(Self {
            variants: given.switch("variants")?,
            tagset: given.path("tagset")?,
            ..Self::of_lists(given)?
        })
    }
}

/// The index as a [`Matching`] needs it.
struct Prepared {
    matching: Matching,
    index: mwu::Index,
    variants: Option<Variants>,
}

impl Prepared {
    fn new(whole: &mwu::Index, matching: Matching) -> Result<Self> {
        let index = whole.subcorpus(&matching.conditions)?;
        let index = match matching {
            Matching { lemmas: true, .. } => index.with_view(View::Lemmas)?,
            Matching { variants: true, .. } => index.with_view(View::Forms)?,
            _ => index,
        };
        let tagset = matching.tagset.as_deref().map(Path::to_string_lossy);
        if tagset.is_some() && !matching.variants {
            return Err(mwu::Error::usage(message!("{} needs {}", Opt::Tagset, Opt::Variants)));
        }
        let variants = matching.variants.then(|| index.variants(tagset.as_deref())).transpose()?;
        Ok(Self { matching, index, variants })
    }
}

impl Index {
    fn prepare(&self, matching: Matching) -> Result<Arc<Prepared>> {
        let lock = || self.recent.lock().expect("no use of a list panics");
        if let Some(known) = lock().iter().find(|known| known.matching == matching) {
            return Ok(known.clone());
        }
        let (prepared, mut recent) = (Arc::new(Prepared::new(&self.index, matching)?), lock());
        // The file of a tagset may change.
        recent.extend(prepared.matching.tagset.is_none().then(|| prepared.clone()));
        if recent.len() > REMEMBERED {
            recent.remove(0);
        }
        Ok(prepared)
    }

    fn table(
        &self,
        given: Keywords,
        fill: impl FnOnce(&mwu::Index, &mut Table) -> Result<()> + Send,
    ) -> PyResult<Table> {
        self.table_by(Matching::of_lists(&given)?, given, |index, _, table| fill(index, table))
    }

    fn table_by(
        &self,
        matching: Matching,
        given: Keywords,
        fill: impl FnOnce(&mwu::Index, Option<Variants>, &mut Table) -> Result<()> + Send,
    ) -> PyResult<Table> {
        call::run(given, |resources, _| {
            let prepared = self.prepare(matching)?;
            let (index, beside) = (prepared.index.with_resources(resources), self.path.parent());
            Table::filled(beside.unwrap_or(Path::new(".")), index.sources(), resources, |table| {
                table.protect(prepared.matching.tagset.as_deref());
                table.note(&index.subcorpus_note()?);
                fill(&index, prepared.variants.clone(), table)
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
        self.table_by(Matching::of_queries(&given)?, given, |index, variants, table| {
            let query = match variants {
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
        Ok(Self { path, index, recent: Mutex::default() })
    }

    /// Counts take microseconds, so they need no thread.
    #[pyo3(signature = (queries, given))]
    fn count(
        &self,
        py: Python,
        queries: Vec<String>,
        given: Option<Keywords>,
    ) -> PyResult<(Vec<u64>, Vec<String>)> {
        let keep_punctuation = given.as_ref().map_or(Ok(false), |given| given.switch("keep_punctuation"))?;
        let matching = given.as_ref().map(Matching::of_queries).transpose()?.unwrap_or_default();
        let (mut counts, mut caveats) = (Vec::new(), Vec::new());
        py.detach(|| {
            let prepared = self.prepare(matching)?;
            let mut counter = Counter::new(&prepared.index, keep_punctuation, |counted| {
                caveats.extend(
                    counted.query.caveat().map(|caveat| format!("{}: {}", counted.text, spelled(caveat))),
                );
                counts.push(counted.freq);
                Ok(())
            })
            .with_variants(prepared.variants.clone());
            queries.iter().try_for_each(|text| counter.add(text))?;
            counter.finish()
        })
        .map_err(raise)?;
        Ok((counts, caveats))
    }

    fn count_by(&self, queries: Vec<String>, field: &str, given: Keywords) -> PyResult<Table> {
        let keep_punctuation = given.switch("keep_punctuation")?;
        self.table_by(Matching::of_queries(&given)?, given, |index, variants, table| {
            table.header(&index.count_columns(Some(field))?)?;
            let mut last = String::new();
            let counter = Counter::new(index, keep_punctuation, |counted| {
                if let Some(caveat) = counted.query.caveat().filter(|_| last != counted.text) {
                    table.note([&message!("note: {}: {}", counted.text, *caveat)]);
                    last = counted.text.into();
                }
                table.row(counted.cells())
            });
            let mut counter = counter.with_variants(variants).by(Some(field));
            queries.iter().try_for_each(|text| counter.add(text))?;
            counter.finish()
        })
    }

    fn extract(&self, given: Keywords) -> PyResult<Table> {
        let options = options::extract(&given)?;
        self.table(given, |index, table| extract_into(table, index, &options))
    }

    fn ngrams(&self, given: Keywords) -> PyResult<Table> {
        let options = options::ngrams(&given)?;
        self.table(given, |index, table| ngrams_into(table, index, &options))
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
