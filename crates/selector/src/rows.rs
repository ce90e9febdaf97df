//! The result of an extraction: rows that are merged from scratch files as they are read.
//!
//! A row is stored as one or two numbers that sort it, and then its cells, each after a byte for its type. Rows
//! that tie therefore sort by their units and tags.

use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Merge, Resources, Result, Run};
use serde::{Deserialize, Serialize};

use crate::ExtractOptions;

const EMPTY: u8 = 0;
const COUNT: u8 = 1;
const NUMBER: u8 = 2;
const TEXT: u8 = 3;
const TOKENS: u8 = 4;

/// One cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Empty,
    Count(u64),
    Number(f64),
    Text(&'a str),
    /// Tokens, joined by tabs. A gap is `_`, and a token that is an underscore is `\_`.
    Tokens(&'a str),
}

impl Value<'_> {
    /// Adds the cell to the bytes of a [`Row`]. Neither kind of text may hold a NUL, and no token of a corpus does.
    pub fn put(self, record: &mut Vec<u8>) {
        match self {
            Self::Empty => record.push(EMPTY),
            Self::Count(count) => {
                record.push(COUNT);
                record.put_var(count);
            }
            Self::Number(number) => {
                record.push(NUMBER);
                record.put_f64(number);
            }
            Self::Text(text) | Self::Tokens(text) => {
                record.push(if matches!(self, Self::Text(_)) { TEXT } else { TOKENS });
                record.extend_from_slice(text.as_bytes());
                record.push(0);
            }
        }
    }
}

/// The cells of one row, in the order of [`Rows::columns`].
#[derive(Clone)]
pub struct Row<'a>(&'a [u8]);

impl<'a> Row<'a> {
    /// From bytes that [`Value::put`] wrote.
    pub fn new(cells: &'a [u8]) -> Self {
        Self(cells)
    }

    /// The size of the cells that are yet to be read.
    pub(crate) fn bytes_left(&self) -> usize {
        self.0.len()
    }
}

impl<'a> Iterator for Row<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        let kind = *self.0.split_off_first()?;
        Some(match kind {
            EMPTY => Value::Empty,
            COUNT => Value::Count(self.0.take_var()),
            NUMBER => Value::Number(self.0.take_f64()),
            _ => {
                let end = self.0.iter().position(|&byte| byte == 0).expect("text is terminated");
                let text = str::from_utf8(&self.0[..end]).expect("it was text when written");
                self.0 = &self.0[end + 1..];
                if kind == TEXT { Value::Text(text) } else { Value::Tokens(text) }
            }
        })
    }
}

/// The rows that one task wrote.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sorted {
    pub runs: Vec<Run>,
    pub rows: u64,
}

/// The bytes before the cells of a stored row.
pub(crate) fn key_len(options: &ExtractOptions) -> Result<usize> {
    Ok(if options.sort_column()?.is_some() { 16 } else { 8 })
}

/// Rows, best first. Their scratch files go when this is dropped.
pub struct Rows {
    columns: Vec<&'static str>,
    notes: Vec<String>,
    key_len: usize,
    total: u64,
    len: u64,
    taken: u64,
    merge: Merge,
    job: Job,
}

impl Rows {
    pub(crate) fn new(
        job: Job,
        resources: &Resources,
        sorted: Vec<Sorted>,
        options: &ExtractOptions,
        notes: Vec<String>,
    ) -> Result<Self> {
        let total = sorted.iter().map(|sorted| sorted.rows).sum();
        let runs = sorted.into_iter().flat_map(|sorted| sorted.runs).collect();
        let memory = resources.task_memory.unwrap_or(resources.data_memory() as usize / 2);
        let merge = Merge::new(runs, memory, job.workspace())?;
        Ok(Self {
            columns: options.columns(),
            notes,
            key_len: key_len(options)?,
            total,
            len: options.top.unwrap_or(total).min(total),
            taken: 0,
            merge,
            job,
        })
    }

    pub fn columns(&self) -> &[&'static str] {
        &self.columns
    }

    /// What a user should know about the list, in whole sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The number of rows.
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of rows that there would be without `top`.
    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        if self.taken == self.len {
            return Ok(None);
        }
        self.taken += 1;
        if self.taken.is_multiple_of(1024) {
            self.job.workspace().check()?;
            self.job.workspace().advance(1024);
        }
        Ok(self.merge.next_record()?.map(|record| Row(&record[self.key_len..])))
    }
}
