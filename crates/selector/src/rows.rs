//! The result of an extraction: rows that are merged from sorted runs as they are read.
//!
//! A row is stored as one or two numbers that sort it, and then its cells, each after a byte for its type. Rows
//! that tie therefore sort by their units and tags.

use mwu_runtime::{Job, Merge, Message, Result, Run};
use mwu_values::{Cells, Unit, Value};
use serde::{Deserialize, Serialize};

use crate::ExtractOptions;

/// One row of a list of units.
#[derive(Clone, Debug)]
pub struct UnitRow<'a> {
    columns: &'a [&'static str],
    cells: Cells<'a>,
}

impl<'a> UnitRow<'a> {
    /// The normalised words and the gaps.
    pub fn unit(&self) -> Unit<&'a str> {
        self.unit_in("unit")
    }

    /// A tag for each word, or none in a corpus without tags and in a list of ngrams.
    pub fn tags(&self) -> Unit<&'a str> {
        self.unit_in("tags")
    }

    fn unit_in(&self, column: &str) -> Unit<&'a str> {
        if let Some(Value::Unit(unit)) = self.get(column) { unit } else { Unit::default() }
    }

    /// How often the unit occurs.
    pub fn freq(&self) -> u64 {
        let Some(Value::Count(freq)) = self.get("freq") else { unreachable!("every method has the column") };
        freq
    }

    /// Greater is better. A unit that only a lexicon put in the list has none, nor has an ngram.
    pub fn score(&self) -> Option<f64> {
        self.get("score")?.number()
    }

    /// The cell of any of the list's columns, such as `npmi` or `spelling`.
    pub fn get(&self, column: &str) -> Option<Value<'a>> {
        self.cells().nth(self.columns.iter().position(|&name| name == column)?)
    }

    /// All its cells, in the order of the columns.
    pub fn cells(&self) -> Cells<'a> {
        self.cells.clone()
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
    notes: Vec<Message>,
    key_len: usize,
    total: u64,
    len: u64,
    taken: u64,
    merge: Merge,
    job: Job,
}

mwu_runtime::shares!(Rows {
    /// A share of all the workers' memory. The rest is for whoever reads the rows.
    MERGE = 1 / 2,
});

impl Rows {
    pub(crate) fn new(
        job: Job,
        sorted: Vec<Sorted>,
        columns: Vec<&'static str>,
        key_len: usize,
        top: Option<u64>,
        notes: Vec<Message>,
    ) -> Result<Self> {
        let total = sorted.iter().map(|sorted| sorted.rows).sum();
        let runs = sorted.into_iter().flat_map(|sorted| sorted.runs).collect();
        let merge = Merge::new(runs, Self::MERGE.of(job.idle_memory()), job.workspace())?;
        Ok(Self {
            columns,
            notes,
            key_len,
            total,
            len: top.unwrap_or(total).min(total),
            taken: 0,
            merge,
            job,
        })
    }

    pub fn columns(&self) -> &[&'static str] {
        &self.columns
    }

    /// What a user should know about the list, in whole sentences.
    pub fn notes(&self) -> &[Message] {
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

    pub fn next_row(&mut self) -> Result<Option<UnitRow<'_>>> {
        if self.taken == self.len {
            return Ok(None);
        }
        self.taken += 1;
        if self.taken.is_multiple_of(1024) {
            self.job.workspace().check()?;
            self.job.workspace().advance(1024);
        }
        Ok(self
            .merge
            .next_record()?
            .map(|record| UnitRow { columns: &self.columns, cells: Cells::new(&record[self.key_len..]) }))
    }
}
