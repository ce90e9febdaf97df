//! A list of units that can be applied to tokens and to raw text.

use std::cell::Cell;
use std::ops::Range;
use std::path::PathBuf;

use mwu::{
    Error, Language, ListReader, Match, MatchBuffers, MatchOptions, Opt, Resources, Result, message,
    words_with_units,
};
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

/// A start, an end, a unit and its rank, and its pieces if it has a gap.
type Found<'a> = (usize, usize, &'a str, usize, Option<Vec<(usize, usize)>>);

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
        let (variants, model): (_, Option<PathBuf>) =
            (given.switch("variants")?, given.one("model", str::parse)?);
        given.finish()?;
        let make = || match make(matching) {
            Ok(units) if variants => units.with_variants(language, model.as_deref()),
            plain => plain,
        };
        Ok(Self { units: py.detach(make).map_err(raise)?, language })
    }

    /// The units, for text that has no lemmas of its own.
    fn for_untagged(&self) -> PyResult<&mwu::Annotator> {
        if !self.units.needs_tags() {
            return Ok(&self.units);
        }
        let problem = message!(
            "{} needs lemmas, and this language has no built-in model; give {}",
            Opt::Variants,
            Opt::Model
        );
        Err(raise(Error::usage(problem)))
    }

    /// `offsets` turns tokens into what the caller counts in.
    fn describe(&self, found: &Match, mut offsets: impl FnMut(Range<usize>) -> (usize, usize)) -> Found<'_> {
        let (start, end) = offsets(found.start..found.end);
        let has_gap = (found.start..found.end).any(|token| found.is_gap(token));
        (
            start,
            end,
            self.units.unit(found.rank),
            found.rank,
            has_gap.then(|| found.pieces().map(offsets).collect()),
        )
    }

    fn with_matches<T>(
        &self,
        sentence: &Bound<PyList>,
        then: impl FnOnce(&[PyBackedStr], &[Match], &mut String) -> PyResult<T>,
    ) -> PyResult<T> {
        let (units, mut buffers) = (self.for_untagged()?, BUFFERS.take().unwrap_or_default());
        let Buffers { tokens, matching, joined } = &mut *buffers;
        for item in sentence {
            tokens.push(token(item)?);
        }
        let result = then(tokens, units.find_with(tokens.iter().map(|token| &**token), matching), joined);
        tokens.clear();
        BUFFERS.set(Some(buffers));
        result
    }
}

#[pymethods]
impl Annotator {
    #[new]
    fn new(lines: Vec<String>, given: Keywords) -> PyResult<Self> {
        Self::of(given, |matching| mwu::Annotator::from_records(lines, matching))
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
        (1..=self.units.len()).map(|rank| self.units.record(rank)).collect()
    }

    /// A token outside any unit stays the string object that it was.
    fn join<'py>(&self, sentence: &Bound<'py, PyList>, joiner: &str) -> PyResult<Bound<'py, PyList>> {
        let py = sentence.py();
        self.with_matches(sentence, |tokens, matches, joined| {
            let len = tokens.len() - matches.iter().map(|found| found.tokens().count() - 1).sum::<usize>();
            let mut words = words_with_units(tokens.len(), matches);
            let items = (0..len).map(|_| {
                let (first, found) = words.next().expect("they were counted");
                let Some(found) = found else { return tokens[first].as_py_str().bind(py).clone() };
                tokens[first].as_str().clone_into(joined);
                found.tokens().skip(1).for_each(|token| joined.extend([joiner, &tokens[token]]));
                PyString::new(py, joined)
            });
            PyList::new(py, items)
        })
    }

    fn find(&self, sentence: &Bound<PyList>) -> PyResult<Vec<Found<'_>>> {
        let describe = |found| self.describe(found, |tokens| (tokens.start, tokens.end));
        let matches = self.with_matches(sentence, |_, matches, _| Ok(matches.to_vec()))?;
        Ok(matches.iter().map(describe).collect())
    }

    fn find_tagged(&self, sentence: Vec<[PyBackedStr; 3]>) -> Vec<Found<'_>> {
        let tokens: Vec<_> = sentence.iter().map(|token| token.each_ref().map(|field| &**field)).collect();
        let matches = self.units.find_tagged(&tokens);
        matches.iter().map(|found| self.describe(found, |tokens| (tokens.start, tokens.end))).collect()
    }

    fn join_text(&self, py: Python, text: &Bound<PyString>, joiner: &str) -> PyResult<String> {
        let (text, units) = (text_of(text)?, self.for_untagged()?);
        Ok(py.detach(|| units.in_prose(&text, self.language).joined(joiner)))
    }

    fn words(&self, py: Python, text: &Bound<PyString>, joiner: &str) -> PyResult<Vec<String>> {
        let (text, units) = (text_of(text)?, self.for_untagged()?);
        Ok(py.detach(|| units.in_prose(&text, self.language).words(joiner)))
    }

    fn find_in_text(&self, py: Python, text: &Bound<PyString>) -> PyResult<Vec<Found<'_>>> {
        let (text, units) = (text_of(text)?, self.for_untagged()?);
        let prose = py.detach(|| units.in_prose(&text, self.language));
        // Python counts characters, and the library bytes.
        let (mut bytes, mut characters) = (0, 0);
        let mut offset = |at: usize| {
            let passed = text[at.min(bytes)..at.max(bytes)].chars().count();
            characters = if at < std::mem::replace(&mut bytes, at) {
                characters - passed
            } else {
                characters + passed
            };
            characters
        };
        let mut offsets = |tokens| {
            let span = prose.bytes(tokens);
            (offset(span.start), offset(span.end))
        };
        Ok(prose.matches().iter().map(|found| self.describe(found, &mut offsets)).collect())
    }
}
