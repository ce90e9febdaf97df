//! A list of units that can be applied to tokens and to raw text.

use std::cell::Cell;
use std::path::PathBuf;

use mwu::{Language, ListReader, Match, MatchBuffers, MatchOptions, Resources, Result};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use crate::corpus::text_of;
use crate::errors::raise;
use crate::keywords::Keywords;
use crate::options;

#[pyclass(frozen, module = "mwu_index._native")]
pub struct Annotator {
    units: mwu::Annotator,
    language: Option<Language>,
}

/// What one sentence leaves to the next on its thread.
#[derive(Default)]
struct Buffers {
    tokens: Vec<PyBackedStr>,
    matching: MatchBuffers,
    joined: String,
}

thread_local!(static BUFFERS: Cell<Option<Box<Buffers>>> = const { Cell::new(None) });

/// A start, an end, a unit and its rank.
type Found<'a> = (usize, usize, &'a str, usize);

fn token(item: Bound<PyAny>) -> PyResult<PyBackedStr> {
    match item.cast_into::<PyString>() {
        Ok(text) => text.try_into(),
        // It may be a token of spaCy.
        Err(other) => {
            let item = other.into_inner();
            item.getattr("text").and_then(|text| text.extract()).map_err(|_| {
                PyTypeError::new_err(format!(
                    "the sentence holds {item:?}; give a list of words, without tags"
                ))
            })
        }
    }
}

impl Annotator {
    fn of(
        given: Keywords,
        make: impl FnOnce(MatchOptions) -> Result<mwu::Annotator> + Send,
    ) -> PyResult<Self> {
        let (py, matching, language) =
            (given.py(), options::matching(&given)?, given.one("language", str::parse)?);
        given.finish()?;
        Ok(Self { units: py.detach(|| make(matching)).map_err(raise)?, language })
    }

    fn with_matches<T>(
        &self,
        sentence: &Bound<PyList>,
        then: impl FnOnce(&[PyBackedStr], &[Match], &mut String) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut buffers = BUFFERS.take().unwrap_or_default();
        let Buffers { tokens, matching, joined } = &mut *buffers;
        for item in sentence {
            tokens.push(token(item)?);
        }
        let result =
            then(tokens, self.units.find_with(tokens.iter().map(|token| &**token), matching), joined);
        tokens.clear();
        BUFFERS.set(Some(buffers));
        result
    }
}

#[pymethods]
impl Annotator {
    #[new]
    fn new(lines: Vec<String>, given: Keywords) -> PyResult<Self> {
        Self::of(given, |matching| mwu::Annotator::from_lines(lines, matching))
    }

    #[staticmethod]
    fn read(path: PathBuf, given: Keywords) -> PyResult<Self> {
        let encoding = given.one("encoding", str::parse)?.unwrap_or_default();
        Self::of(given, |matching| {
            mwu::Annotator::read(ListReader::open(&path, encoding)?, matching, &Resources::default())
        })
    }

    fn __len__(&self) -> usize {
        self.units.len()
    }

    fn lines(&self) -> Vec<&str> {
        (1..=self.units.len()).map(|rank| self.units.unit(rank)).collect()
    }

    /// A token outside any unit stays the string object that it was.
    fn join<'py>(&self, sentence: &Bound<'py, PyList>, joiner: &str) -> PyResult<Bound<'py, PyList>> {
        let py = sentence.py();
        self.with_matches(sentence, |tokens, matches, joined| {
            let len = tokens.len() - matches.iter().map(|found| found.end - found.start - 1).sum::<usize>();
            let (mut matches, mut next) = (matches.iter().peekable(), 0);
            let items = (0..len).map(|_| {
                let first = &tokens[next];
                let Some(found) = matches.next_if(|found| found.start == next) else {
                    next += 1;
                    return first.as_py_str().bind(py).clone();
                };
                first.as_str().clone_into(joined);
                tokens[next + 1..found.end].iter().for_each(|token| joined.extend([joiner, token]));
                next = found.end;
                PyString::new(py, joined)
            });
            PyList::new(py, items)
        })
    }

    fn find(&self, sentence: &Bound<PyList>) -> PyResult<Vec<Found<'_>>> {
        let describe = |found: &Match| (found.start, found.end, self.units.unit(found.rank), found.rank);
        self.with_matches(sentence, |_, matches, _| Ok(matches.iter().map(describe).collect()))
    }

    fn join_text(&self, py: Python, text: &Bound<PyString>, joiner: &str) -> PyResult<String> {
        let text = text_of(text)?;
        Ok(py.detach(|| self.units.in_prose(&text, self.language).joined(joiner)))
    }

    fn words(&self, py: Python, text: &Bound<PyString>, joiner: &str) -> PyResult<Vec<String>> {
        let text = text_of(text)?;
        Ok(py.detach(|| self.units.in_prose(&text, self.language).words(joiner)))
    }

    fn find_in_text(&self, py: Python, text: &Bound<PyString>) -> PyResult<Vec<Found<'_>>> {
        let text = text_of(text)?;
        let prose = py.detach(|| self.units.in_prose(&text, self.language));
        // Python counts characters, and the library bytes.
        let (mut bytes, mut characters) = (0, 0);
        let mut offset = |at| {
            characters += text[std::mem::replace(&mut bytes, at)..at].chars().count();
            characters
        };
        let found = prose
            .units()
            .map(|(span, rank)| (offset(span.start), offset(span.end), self.units.unit(rank), rank));
        Ok(found.collect())
    }
}
