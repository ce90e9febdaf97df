//! `mwu_index._native`. python/mwu_index/_native.pyi documents it, and the modules beside that make it pleasant.

mod annotator;
mod call;
mod columns;
mod corpus;
mod errors;
mod index;
mod keywords;
mod options;
mod table;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mwu::cluster::{LoadedStage, Outcome};
use mwu::{Sources, Target};
use pyo3::prelude::*;

use crate::corpus::Corpus;
use crate::index::Index;
use crate::keywords::Keywords;
use crate::table::Table;

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mwu_cli::run(arguments))
}

#[pyfunction]
fn build(corpus: Corpus, path: PathBuf, given: Keywords) -> PyResult<Table> {
    let options = options::build(&given)?;
    call::run(given, |resources, mailbox| {
        let index = mwu::Index::build(corpus.inputs(mailbox), &path, &options, resources)?;
        Ok(Table::of_notes(&index.notes()?))
    })
}

#[pyfunction]
fn extract(corpus: Corpus, folder: PathBuf, given: Keywords) -> PyResult<Table> {
    let (building, options) = (options::build(&given)?, options::extract(&given)?);
    options.validate().map_err(errors::raise)?;
    let fill = |index: &mwu::Index, table: &mut Table| index::extract_into(table, index, &options);
    from_corpus(corpus, &folder, &building, options.method.purpose(), given, fill)
}

#[pyfunction]
fn ngrams(corpus: Corpus, folder: PathBuf, given: Keywords) -> PyResult<Table> {
    let (building, options) = (options::build(&given)?, options::ngrams(&given)?);
    options.validate().map_err(errors::raise)?;
    let fill = |index: &mwu::Index, table: &mut Table| index::ngrams_into(table, index, &options);
    from_corpus(corpus, &folder, &building, options.purpose(), given, fill)
}

/// Fills a table from a temporary index in `folder`.
fn from_corpus(
    corpus: Corpus,
    folder: &Path,
    building: &mwu::BuildOptions,
    purpose: mwu::Purpose,
    given: Keywords,
    fill: impl FnOnce(&mwu::Index, &mut Table) -> mwu::Result<()> + Send,
) -> PyResult<Table> {
    let conditions = given.conditions("where")?;
    call::run(given, |resources, mailbox| {
        let (inputs, purpose) = (corpus.inputs(mailbox), purpose.with_conditions(&conditions));
        let index = mwu::Index::temporary_for(purpose, inputs, folder, building, resources)?
            .subcorpus(&conditions)?;
        Table::filled(folder, index.sources(), resources, |table| {
            table.note(index.notes()?.iter().chain(&index.subcorpus_note()?));
            fill(&index, table)
        })
    })
}

#[pyfunction]
fn annotate(corpus: Corpus, units: PathBuf, output: PathBuf, given: Keywords) -> PyResult<Table> {
    let options = options::annotate(&given)?;
    let target = Target { output: Some(output), force: given.switch("force")? };
    call::run(given, |resources, mailbox| {
        Ok(Table::of_notes(
            &mwu::annotate(corpus.inputs(mailbox), &units, &options, &target, resources)?.notes,
        ))
    })
}

#[pyfunction]
fn tag(corpus: Corpus, output: PathBuf, given: Keywords) -> PyResult<Table> {
    let options = options::read(&given)?;
    let target = Target { output: Some(output), force: given.switch("force")? };
    call::run(given, |resources, mailbox| {
        Ok(Table::of_notes(&mwu::tag(corpus.inputs(mailbox), &options, &target, resources)?.notes))
    })
}

#[pyfunction]
fn evaluate(units: PathBuf, gold: PathBuf, index: Option<&Index>, given: Keywords) -> PyResult<Table> {
    let options = options::evaluate(&given, index.is_some())?;
    call::run(given, |resources, _| {
        let index = index.map(|opened| opened.index.with_resources(resources));
        let sources = index.as_ref().map_or_else(|| Sources::new(resources), |index| index.sources().clone());
        let evaluated = mwu::evaluate(&units, &gold, index.as_ref(), &options, resources)?;
        Table::filled(Path::new("."), &sources, resources, |table| {
            table.protect([&units, &gold].into_iter().chain(&options.exclude));
            table.note(&evaluated.notes);
            evaluated.scores.write(table)
        })
    })
}

#[pyfunction]
fn train(treebanks: Vec<PathBuf>, output: PathBuf, given: Keywords) -> PyResult<Table> {
    let language = given.one("language", str::parse)?;
    let options = mwu::TrainOptions {
        language: language.ok_or_else(|| errors::UsageError::new_err("give language=, such as \"pl\""))?,
        encoding: given.one("encoding", str::parse)?.unwrap_or_default(),
    };
    let target = Target { output: Some(output), force: given.switch("force")? };
    call::run(given, |resources, _| {
        Ok(Table::of_notes(&mwu::train(&treebanks, &options, &target, resources)?))
    })
}

#[pyfunction]
fn run_tasks(py: Python, stage: PathBuf, tasks: Vec<usize>) -> Vec<(Vec<u8>, f64, bool)> {
    py.detach(|| {
        let mut opened = None;
        let mut run = |task| match &opened {
            Some(stage) => LoadedStage::run(stage, task),
            None => LoadedStage::open(&stage)
                .map_or_else(Outcome::of_error, |stage| opened.insert(stage).run(task)),
        };
        let describe = |outcome: Outcome| (outcome.to_bytes(), outcome.seconds, outcome.is_worth_a_retry());
        tasks.into_iter().map(|task| describe(run(task))).collect()
    })
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_JOINER", mwu::AnnotateOptions::default().joiner)?;
    module.add_class::<annotator::Annotator>()?;
    module.add_class::<Index>()?;
    module.add_class::<Table>()?;
    module.add_function(wrap_pyfunction!(annotate, module)?)?;
    module.add_function(wrap_pyfunction!(build, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)?;
    module.add_function(wrap_pyfunction!(extract, module)?)?;
    module.add_function(wrap_pyfunction!(ngrams, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(tag, module)?)?;
    module.add_function(wrap_pyfunction!(train, module)?)?;
    module.add_function(wrap_pyfunction!(run_tasks, module)?)
}
