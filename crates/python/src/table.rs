//! The rows of a command, kept in a file without a name so that a long list takes no memory.

use mwu_runtime::os::ReadAt;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use mwu_cli::host::{self, RowSink};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{IoContext, Result};
use mwu_selector::{Row, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors::raise;
use crate::index::Index;

/// A page is read whole. A result of one page needs no file.
const PAGE: usize = 256 << 10;

#[pyclass(frozen, module = "mwu_index._native")]
#[derive(Default)]
pub struct Table {
    folder: PathBuf,
    #[pyo3(get)]
    columns: Vec<String>,
    len: usize,
    file: Option<File>,
    /// For each page in the file, the row and the offset at which it ends.
    ends: Vec<(usize, u64)>,
    /// The page after those.
    last: Vec<u8>,
}

/// Fills a [`Table`].
pub struct Spool(Mutex<(Table, Vec<u8>)>);

impl Spool {
    /// The file goes into `folder`, or if that is read-only, among the system's temporary files.
    pub fn new(folder: PathBuf) -> Self {
        Self(Mutex::new((Table { folder, ..Table::default() }, Vec::new())))
    }

    pub fn finish(&self) -> Table {
        std::mem::take(&mut self.0.lock().expect("no write panics").0)
    }
}

impl RowSink for Spool {
    fn header(&self, columns: &[String]) {
        self.0.lock().expect("no write panics").0.columns = columns.to_vec();
    }

    fn row(&self, values: &mut dyn Iterator<Item = Value>) -> Result<()> {
        let (table, row) = &mut *self.0.lock().expect("no write panics");
        row.clear();
        values.for_each(|value| value.put(row));
        table.last.put_bytes(row);
        table.len += 1;
        if table.last.len() >= PAGE {
            let file = match &mut table.file {
                Some(file) => file,
                none => none.insert(
                    tempfile::tempfile_in(&table.folder)
                        .or_else(|_| tempfile::tempfile())
                        .at(&table.folder)?,
                ),
            };
            file.write_all(&table.last).at(&table.folder)?;
            table.ends.push((table.len, table.ends.last().map_or(0, |end| end.1) + table.last.len() as u64));
            table.last.clear();
        }
        Ok(())
    }
}

impl Table {
    /// Calls `each` with the rows from `start` to the end of its page, and returns the row after them.
    fn read_page(&self, start: usize, mut each: impl FnMut(Row) -> PyResult<()>) -> PyResult<usize> {
        let number = self.ends.partition_point(|&(row, _)| row <= start);
        let (mut row, offset) = number.checked_sub(1).map_or((0, 0), |previous| self.ends[previous]);
        let mut stored = Vec::new();
        if let (Some(file), Some(&(_, end))) = (&self.file, self.ends.get(number)) {
            stored.resize((end - offset) as usize, 0);
            file.read_exact_at(&mut stored, offset).at(&self.folder).map_err(raise)?;
        }
        let mut page = if stored.is_empty() { &self.last[..] } else { &stored };
        while !page.is_empty() {
            let cells = page.take_bytes();
            if row >= start {
                each(Row::new(cells))?;
            }
            row += 1;
        }
        Ok(row)
    }
}

#[pymethods]
impl Table {
    fn __len__(&self) -> usize {
        self.len
    }

    fn page<'py>(&self, py: Python<'py>, start: usize, most: usize) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let cell = |value: Value| match value {
            Value::Empty => Ok(py.None().into_bound(py)),
            Value::Count(count) => count.into_bound_py_any(py),
            Value::Number(number) => number.into_bound_py_any(py),
            Value::Text(text) => text.into_bound_py_any(py),
            Value::Tokens(text) => text.replace('\t', " ").into_bound_py_any(py),
        };
        let mut rows = Vec::new();
        self.read_page(start, |row| {
            if rows.len() < most {
                rows.push(PyTuple::new(py, row.map(cell).collect::<PyResult<Vec<_>>>()?)?);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        format: Option<&str>,
        force: bool,
        units_of: Option<PyRef<Index>>,
        language: Option<&str>,
    ) -> PyResult<()> {
        let snapshot = units_of.map(|index| index.index.snapshot().clone());
        py.detach(|| {
            let terms = snapshot.as_deref().map(|snapshot| (snapshot, language));
            let mut output = host::create(&path, format, force, terms).map_err(raise)?;
            output.header(&self.columns).map_err(raise)?;
            let mut next = 0;
            while next < self.len {
                Python::attach(|py| py.check_signals())?;
                next = self.read_page(next, |row| output.row(row).map_err(raise))?;
            }
            output.finish().map_err(raise)
        })
    }
}
