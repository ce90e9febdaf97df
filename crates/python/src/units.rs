//! A list of units that can be applied to tokens.

use std::path::PathBuf;

use mwu_annotate::MatchOptions;
use mwu_corpus::Encoding;
use mwu_lists::ListReader;
use mwu_runtime::{Error, Resources};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::errors::raise;

#[pyclass(frozen, module = "mwu_index._native")]
pub struct Units(mwu_annotate::Units);

/// `keep_case`, `keep_punctuation` and `top`.
type Options = (bool, bool, Option<usize>);

fn matching((keep_case, keep_punctuation, top): Options) -> MatchOptions {
    MatchOptions { keep_case, keep_punctuation, top }
}

fn borrowed(tokens: &[PyBackedStr]) -> Vec<&str> {
    tokens.iter().map(|token| &**token).collect()
}

#[pymethods]
impl Units {
    #[new]
    fn new(py: Python, lines: Vec<String>, options: Options) -> PyResult<Self> {
        py.detach(|| mwu_annotate::Units::from_lines(lines, matching(options))).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf, encoding: Option<&str>, options: Options) -> PyResult<Self> {
        let read = || {
            let encoding = encoding.map_or(Ok(Encoding::default()), str::parse).map_err(Error::Usage)?;
            mwu_annotate::Units::read(
                ListReader::open(&path, encoding)?,
                matching(options),
                &Resources::default(),
            )
        };
        py.detach(read).map(Self).map_err(raise)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn lines(&self) -> Vec<&str> {
        (1..=self.0.len()).map(|rank| self.0.unit(rank)).collect()
    }

    fn join(&self, tokens: Vec<PyBackedStr>, joiner: &str) -> Vec<String> {
        self.0.join(&borrowed(&tokens), joiner)
    }

    fn find(&self, tokens: Vec<PyBackedStr>) -> Vec<(usize, usize, &str, usize)> {
        let matches = self.0.find(&borrowed(&tokens)).into_iter();
        matches.map(|found| (found.start, found.end, self.0.unit(found.rank), found.rank)).collect()
    }
}
