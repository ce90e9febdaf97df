//! The result of a call. Its rows are kept in a file without a name, so that a long list takes no memory.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mwu::{
    Cells, Error, Message, Progress, ReadAt, Resources, Result, RowSink, Sources, TableFile, Target, Terms,
    Value,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::columns::{Column, Contents, cell};
use crate::errors::{raise, spelled};
use crate::keywords::{Keywords, choice};

/// A page is read whole. A result of one page needs no file.
const PAGE: usize = 256 << 10;

#[pyclass(frozen, module = "mwu_index._native")]
#[derive(Default)]
pub struct Table {
    #[pyo3(get)]
    columns: Vec<String>,
    #[pyo3(get)]
    notes: Vec<String>,
    /// What TBX says of the corpus, if the rows are units.
    pub terms: Option<Terms>,
    /// What the call read.
    sources: Option<Sources>,
    /// May stop the call while it fills the table.
    progress: Option<Arc<dyn Progress>>,
    contents: Vec<Contents>,
    len: usize,
    folder: PathBuf,
    file: Option<File>,
    /// For each page in the file, the row and the offset at which it ends.
    ends: Vec<(usize, u64)>,
    /// The page after those.
    last: Vec<u8>,
}

impl RowSink for Table {
    fn header(&mut self, columns: &[impl AsRef<str>]) -> Result<()> {
        self.columns = columns.iter().map(|name| name.as_ref().to_owned()).collect();
        self.contents = vec![Contents::default(); columns.len()];
        Ok(())
    }

    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Value<'a>>) -> Result<()> {
        for (value, contents) in cells.into_iter().zip(&mut self.contents) {
            contents.add(value);
            value.put(&mut self.last);
        }
        self.len += 1;
        if self.last.len() < PAGE {
            return Ok(());
        }
        if self.progress.as_ref().is_some_and(|progress| progress.cancelled()) {
            return Err(Error::Cancelled);
        }
        self.store_page().map_err(|source| Error::Io { path: self.folder.clone(), source })
    }
}

impl Table {
    /// The file goes into the `temp_dir` of `resources` or else `folder`, and if that is read-only, among the
    /// system's temporary files.
    pub fn filled(
        folder: &Path,
        sources: &Sources,
        resources: &Resources,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let mut table = Self {
            folder: resources.temp_dir.as_deref().unwrap_or(folder).into(),
            sources: Some(sources.clone()),
            progress: resources.progress.clone(),
            ..Self::default()
        };
        fill(&mut table).map(|()| table)
    }

    /// For a call that gives no rows.
    pub fn of_notes(notes: &[Message]) -> Self {
        Self { notes: notes.iter().map(spelled).collect(), ..Self::default() }
    }

    pub fn note<'a>(&mut self, notes: impl IntoIterator<Item = &'a Message>) {
        self.notes.extend(notes.into_iter().map(spelled));
    }

    /// Keeps `save` from replacing these files too, even after the program has changed its folder.
    pub fn protect(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) {
        let paths = paths.into_iter().filter_map(|path| std::path::absolute(path).ok());
        self.sources = self.sources.take().map(|sources| sources.with(paths));
    }

    fn store_page(&mut self) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile_in(&self.folder).or_else(|_| tempfile::tempfile())?),
        };
        file.write_all(&self.last)?;
        self.ends.push((self.len, self.ends.last().map_or(0, |end| end.1) + self.last.len() as u64));
        self.last.clear();
        Ok(())
    }

    /// Calls `each` with the rows from `start` to the end of its page, and returns the row after them.
    fn read_page(&self, start: usize, mut each: impl FnMut(&[Value]) -> PyResult<()>) -> PyResult<usize> {
        let number = self.ends.partition_point(|&(row, _)| row <= start);
        let (mut row, offset) = number.checked_sub(1).map_or((0, 0), |previous| self.ends[previous]);
        let mut stored = Vec::new();
        if let (Some(file), Some(&(_, end))) = (&self.file, self.ends.get(number)) {
            stored.resize((end - offset) as usize, 0);
            file.read_exact_at(&mut stored, offset)
                .map_err(|source| raise(Error::Io { path: self.folder.clone(), source }))?;
        }
        let (mut cells, mut values) =
            (Cells::new(if stored.is_empty() { &self.last } else { &stored }), Vec::new());
        while !cells.as_bytes().is_empty() {
            values.clear();
            values.extend(cells.by_ref().take(self.columns.len()));
            if row >= start {
                each(&values)?;
            }
            row += 1;
        }
        Ok(row)
    }

    fn read_all(&self, mut each: impl FnMut(&[Value]) -> PyResult<()>) -> PyResult<()> {
        let mut next = 0;
        while next < self.len {
            Python::attach(|py| py.check_signals())?;
            next = self.read_page(next, &mut each)?;
        }
        Ok(())
    }
}

#[pymethods]
impl Table {
    fn __len__(&self) -> usize {
        self.len
    }

    fn page<'py>(&self, py: Python<'py>, start: usize, most: usize) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let (mut rows, mut buffer) = (Vec::new(), Vec::new());
        self.read_page(start, |row| {
            if rows.len() < most {
                rows.push(PyTuple::new(py, row.iter().map(|&value| cell(py, value, &mut buffer)))?);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn load<'py>(
        &self,
        py: Python<'py>,
        places: Vec<usize>,
        packed: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut columns: Vec<_> =
            places.iter().map(|&place| Column::new(packed.then(|| self.contents[place]), self.len)).collect();
        let mut buffer = Vec::new();
        self.read_all(|row| {
            columns
                .iter_mut()
                .zip(&places)
                .for_each(|(column, &place)| column.push(py, row[place], &mut buffer));
            Ok(())
        })?;
        columns.into_iter().map(|column| column.finish(py)).collect()
    }

    fn save(&self, py: Python, path: PathBuf, given: Keywords) -> PyResult<()> {
        let target = Target { output: Some(path), force: given.switch("force")? };
        let format = given.one("output_format", choice)?;
        let language: Option<String> = given.one("term_language", str::parse)?;
        given.finish()?;
        let sources = self.sources.clone().unwrap_or_else(|| Sources::new(&Resources::default()));
        let open = || {
            let Some(terms) = &self.terms else { return TableFile::open(&target, format, &sources) };
            let mut file = TableFile::for_units(&target, format, &sources)?;
            file.describe_terms(|| Ok(terms.clone()), language.as_deref()).map(|()| file)
        };
        py.detach(|| {
            let mut file = open().map_err(raise)?;
            file.header(&self.columns).map_err(raise)?;
            self.read_all(|row| file.row(row.iter().copied()).map_err(raise))?;
            file.finish().map_err(raise)
        })
    }
}
