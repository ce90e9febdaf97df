//! Turns selected units into sorted rows.

use mwu_index_core::{SpellingId, TagId, Tagset, WordId};
use mwu_runtime::bytes::{Put, descending};
use mwu_runtime::{Result, Sorter, Workspace};
use mwu_values::{Unit, Value};

use crate::batches::{Batches, Texts};
use crate::listing::{Filter, Listing};
use crate::rows::Sorted;

pub(crate) const ROWS: &str = "rows";

/// A unit that is yet to be spelled out.
pub(crate) trait Listed {
    /// [`WordId::NONE`] is a gap.
    fn words(&self) -> &[WordId];
    /// As many as the words.
    fn tags(&self) -> &[TagId];
    /// Greater is better.
    fn rank(&self) -> f64;
    /// Adds the cells that follow the unit and its tags.
    fn cells(&self, texts: &Texts, put: impl FnMut(Value));

    /// What its cells look up in [`Texts`], beside its words.
    fn other_words(&self) -> impl Iterator<Item = WordId> {
        std::iter::empty()
    }

    fn spellings(&self) -> &[SpellingId] {
        &[]
    }
}

/// Puts greater numbers first, and a cell without one last.
pub(crate) fn sort_key(cell: Value) -> u64 {
    descending(cell.number().unwrap_or(f64::NEG_INFINITY))
}

/// Sorts the rows of units that have their text, in a quarter of the task's memory.
pub(crate) struct RowSorter<'a> {
    listing: &'a Listing,
    tagset: Tagset,
    sorter: Sorter,
    text: Unit,
    rows: u64,
}

impl<'a> RowSorter<'a> {
    pub fn new(listing: &'a Listing, task: usize, workspace: &Workspace) -> Result<Self> {
        let sorter = Sorter::new(workspace.spill(ROWS, task), workspace.memory / 4)?;
        Ok(Self { listing, tagset: listing.snapshot.tagset()?, sorter, text: Unit::default(), rows: 0 })
    }

    pub fn push(&mut self, unit: &impl Listed, texts: &Texts) -> Result<()> {
        let Self { listing, tagset, sorter, text, rows } = self;
        *rows += 1;
        sorter.push(|record| {
            if let Some(wanted) = listing.sort_cell {
                let mut cell = 0;
                unit.cells(texts, |value| {
                    if cell == wanted {
                        record.put_u64(sort_key(value));
                    }
                    cell += 1;
                });
            }
            record.put_u64(descending(unit.rank()));
            text.set(unit.words().iter().map(|&word| texts.word(word)));
            Value::Unit(text.as_ref()).put(record);
            let tags = if listing.snapshot.is_tagged() { unit.tags() } else { &[] };
            text.set(tags.iter().map(|&tag| (tag != TagId::NONE).then(|| tagset.name(tag))));
            Value::Unit(text.as_ref()).put(record);
            unit.cells(texts, |value| value.put(record));
        })
    }

    pub fn finish(self) -> Result<Sorted> {
        Ok(Sorted { runs: self.sorter.finish()?, rows: self.rows })
    }

    fn push_all<U: Listed>(&mut self) -> impl FnMut(&mut [U], &Texts) -> Result<()> {
        |units, texts| units.iter().try_for_each(|unit| self.push(unit, texts))
    }
}

/// Writes the rows of one task that pass the filter, in half of its memory.
pub(crate) struct RowWriter<'a, U> {
    filter: Filter<'a>,
    batches: Batches<'a, U>,
    sorter: RowSorter<'a>,
}

impl<'a, U: Listed> RowWriter<'a, U> {
    pub fn new(listing: &'a Listing, task: usize, workspace: &Workspace) -> Result<Self> {
        let batches = Batches::new(&listing.snapshot, workspace.memory / 8);
        Ok(Self { filter: listing.filter(), batches, sorter: RowSorter::new(listing, task, workspace)? })
    }

    pub fn push(&mut self, unit: U) -> Result<()> {
        if self.filter.passes(unit.words(), unit.tags()) {
            self.batches.push(unit, &mut self.sorter.push_all())
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> Result<Sorted> {
        self.batches.flush(&mut self.sorter.push_all())?;
        self.sorter.finish()
    }
}
