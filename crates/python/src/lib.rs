//! `mwu_index._native`. python/mwu_index/_native.pyi documents it, and the modules beside that make it pleasant.

mod call;
mod errors;
mod index;
mod table;
mod units;

use std::ffi::OsString;
use std::path::PathBuf;

use mwu_runtime::cluster::{Outcome, Plan};
use pyo3::prelude::*;

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mwu_cli::run(arguments))
}

#[pyfunction]
fn run_tasks(py: Python, plan: PathBuf, tasks: Vec<usize>) -> Vec<(String, f64, bool)> {
    py.detach(|| {
        let mut opened = None;
        let mut run = |task| match &opened {
            Some(plan) => Plan::run(plan, task),
            None => Plan::open(&plan).map_or_else(Outcome::of_error, |plan| opened.insert(plan).run(task)),
        };
        let describe = |outcome: Outcome| {
            (
                serde_json::to_string(&outcome).expect("plain data"),
                outcome.seconds,
                outcome.is_worth_a_retry(),
            )
        };
        tasks.into_iter().map(|task| describe(run(task))).collect()
    })
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<index::Index>()?;
    module.add_class::<table::Table>()?;
    module.add_class::<units::Units>()?;
    module.add_function(wrap_pyfunction!(call::run, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(run_tasks, module)?)
}
