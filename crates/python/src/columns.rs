//! The cells of a table as Python objects, and its numbers as the buffers that NumPy and Arrow take.

use mwu::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyFloat, PyInt, PyString};

/// Units and tokens are the strings that a TSV has.
pub fn cell<'py>(py: Python<'py>, value: Value, buffer: &mut Vec<u8>) -> Bound<'py, PyAny> {
    buffer.clear();
    match value {
        Value::Empty => return py.None().into_bound(py),
        Value::Count(count) => return PyInt::new(py, count).into_any(),
        Value::Number(number) => return PyFloat::new(py, number).into_any(),
        Value::Text(text) => return PyString::new(py, text).into_any(),
        Value::Flag(flag) => return PyBool::new(py, flag).to_owned().into_any(),
        Value::Unit(unit) => unit.print(buffer),
        Value::Tokens(tokens) => {
            buffer.extend(tokens.0.bytes().map(|byte| if byte == b'\t' { b' ' } else { byte }))
        }
    }
    PyString::new(py, str::from_utf8(buffer).expect("it is made of characters")).into_any()
}

/// What a column holds. It takes the greatest of what its cells are.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    #[default]
    Nothing,
    Counts,
    Numbers,
    Text,
}

impl Contents {
    pub fn add(&mut self, value: Value) {
        *self = (*self).max(match value {
            Value::Empty => Self::Nothing,
            Value::Count(_) => Self::Counts,
            Value::Number(_) => Self::Numbers,
            _ => Self::Text,
        });
    }
}

/// A column on its way into memory.
pub enum Column<'py> {
    Objects(Vec<Bound<'py, PyAny>>),
    Packed {
        are_counts: bool,
        cells: Vec<[u8; 8]>,
        /// As in Arrow, a bit for each cell, which is set unless the cell is empty.
        validity: Vec<u8>,
    },
}

impl<'py> Column<'py> {
    /// Only a column whose `contents` are given, and are numbers, is packed.
    pub fn new(contents: Option<Contents>, len: usize) -> Self {
        match contents {
            Some(contents @ (Contents::Counts | Contents::Numbers)) => Self::Packed {
                are_counts: contents == Contents::Counts,
                cells: Vec::with_capacity(len),
                validity: vec![u8::MAX; len.div_ceil(8)],
            },
            _ => Self::Objects(Vec::with_capacity(len)),
        }
    }

    pub fn push(&mut self, py: Python<'py>, value: Value, buffer: &mut Vec<u8>) {
        match (self, value) {
            (Self::Objects(cells), _) => cells.push(cell(py, value, buffer)),
            (Self::Packed { are_counts: true, cells, .. }, Value::Count(count)) => {
                cells.push(count.to_ne_bytes())
            }
            (Self::Packed { cells, validity, .. }, _) => {
                if matches!(value, Value::Empty) {
                    validity[cells.len() / 8] &= !(1 << (cells.len() % 8));
                }
                cells.push(value.number().unwrap_or(f64::NAN).to_ne_bytes());
            }
        }
    }

    /// A list; or the name of a type, the cells, and their validity if any is empty.
    pub fn finish(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Objects(cells) => cells.into_bound_py_any(py),
            Self::Packed { are_counts, cells, validity } => {
                let validity =
                    validity.iter().any(|&bits| bits != u8::MAX).then(|| PyBytes::new(py, &validity));
                let name = if are_counts { "int64" } else { "float64" };
                (name, PyByteArray::new(py, cells.as_flattened()), validity).into_bound_py_any(py)
            }
        }
    }
}
