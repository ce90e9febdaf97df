//! Reads the values of keyword arguments. `None` and `False` leave an option at the library's default.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use mwu::Condition;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use strum::VariantNames;

use crate::errors::UsageError;

/// The keyword arguments of a call that have not been taken yet.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        given.cast::<PyDict>()?.copy().map(Self)
    }
}

fn invalid(name: &str, value: &Bound<PyAny>, problem: impl Display) -> PyErr {
    UsageError::new_err(format!("{name}={value:?}: {problem}"))
}

/// One of the names of an enum.
pub fn choice<T: FromStr + VariantNames>(name: &str) -> Result<T, String> {
    name.parse().map_err(|_| format!("possible values: {}", T::VARIANTS.join(", ")))
}

pub fn whole<T: FromStr>(text: &str) -> Result<T, &'static str> {
    text.trim().parse().map_err(|_| "give a whole number that is neither negative nor huge")
}

pub fn real(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().map_err(|_| "give a number")
}

/// A string as it is, the name of a path, or a number as Python prints it.
fn text_of(value: &Bound<PyAny>) -> PyResult<String> {
    value.call_method0("__fspath__").unwrap_or_else(|_| value.clone()).str()?.extract()
}

fn texts_of(value: &Bound<PyAny>) -> PyResult<Vec<String>> {
    match value.try_iter() {
        Ok(items) if !value.is_instance_of::<PyString>() => items.map(|item| text_of(&item?)).collect(),
        _ => Ok(vec![text_of(value)?]),
    }
}

fn conditions(name: &str, value: &Bound<PyAny>) -> PyResult<Vec<Condition>> {
    let joined = |(field, values)| Ok(format!("{}={}", text_of(&field)?, texts_of(&values)?.join("|")));
    let texts = match value.cast::<PyDict>() {
        Ok(fields) => fields.iter().map(joined).collect::<PyResult<_>>()?,
        Err(_) => texts_of(value)?,
    };
    texts.iter().map(|text| text.parse().map_err(|problem| invalid(name, value, problem))).collect()
}

impl<'py> Keywords<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn take(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = self.0.call_method1("pop", (name, self.py().None()))?;
        Ok((!value.is_none() && !value.is(PyBool::new(self.py(), false))).then_some(value))
    }

    pub fn switch(&self, name: &str) -> PyResult<bool> {
        let read =
            |value: Bound<PyAny>| value.extract().map_err(|_| invalid(name, &value, "give True or False"));
        self.take(name)?.map_or(Ok(false), read)
    }

    pub fn path(&self, name: &str) -> PyResult<Option<PathBuf>> {
        let read = |value: Bound<PyAny>| value.extract().map_err(|_| invalid(name, &value, "give a path"));
        self.take(name)?.map(read).transpose()
    }

    /// For a path that executors open, since they work in other folders.
    pub fn absolute_path(&self, name: &str) -> PyResult<Option<PathBuf>> {
        Ok(self.path(name)?.map(|path| std::path::absolute(&path).unwrap_or(path)))
    }

    pub fn one<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        let read = |value| parse(&text_of(&value)?).map_err(|problem| invalid(name, &value, problem));
        self.take(name)?.map(read).transpose()
    }

    /// One string or several.
    pub fn texts(&self, name: &str) -> PyResult<Vec<String>> {
        self.take(name)?.map_or(Ok(Vec::new()), |value| texts_of(&value))
    }

    /// One value or several, which may also stand in a string with commas between them.
    pub fn many<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> PyResult<Option<Vec<T>>> {
        let texts = self.texts(name)?;
        let read =
            |text| parse(text).map_err(|problem| invalid(name, &PyString::new(self.py(), text), problem));
        (!texts.is_empty())
            .then(|| texts.iter().flat_map(|text| text.split(',')).map(read).collect())
            .transpose()
    }

    /// One condition, several, or a dictionary of fields with a value or a list of values each.
    pub fn conditions(&self, name: &str) -> PyResult<Vec<Condition>> {
        self.take(name)?.map_or(Ok(Vec::new()), |value| conditions(name, &value))
    }

    /// Refuses a keyword that nothing has taken, so that none is ever ignored.
    pub fn finish(self) -> PyResult<()> {
        let refuse = |(name, _)| Err(PyTypeError::new_err(format!("unexpected keyword argument {name:?}")));
        self.0.iter().next().map_or(Ok(()), refuse)
    }
}
