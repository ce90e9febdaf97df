//! An open index. Counts go straight to it, since they take microseconds.

use std::path::PathBuf;

use mwu_runtime::{Resources, Result, parse_size};
use pyo3::prelude::*;

use crate::errors::raise;

#[pyclass(frozen, module = "mwu_index._native")]
pub struct Index {
    pub path: PathBuf,
    pub index: mwu_index_core::Index,
}

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python, path: PathBuf, memory: Option<&str>) -> PyResult<Self> {
        let open = || {
            let default = Resources::default();
            let memory = memory.map_or(Ok(default.memory), parse_size)?;
            mwu_index_core::Index::open(&path, &Resources { memory, ..default })
        };
        let index = py.detach(open).map_err(raise)?;
        Ok(Self { path, index })
    }

    fn count(
        &self,
        py: Python,
        queries: Vec<String>,
        keep_punctuation: bool,
    ) -> PyResult<(Vec<u64>, Vec<String>)> {
        let count = || {
            let parse = |text: &String| self.index.parse_query(text, keep_punctuation);
            let parsed = queries.iter().map(parse).collect::<Result<Vec<_>>>()?;
            let caveats = queries
                .iter()
                .zip(&parsed)
                .filter_map(|(text, query)| Some(format!("{text}: {}", query.caveat()?)));
            Ok((self.index.count(&parsed)?, caveats.collect()))
        };
        py.detach(count).map_err(raise)
    }
}
