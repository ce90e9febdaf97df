//! Turns selected units into sorted rows.

use mwu_index_core::{TagId, Tagset};
use mwu_runtime::bytes::{Put, descending};
use mwu_runtime::{Result, Sorter, Workspace};
use mwu_values::{Unit, Value};

use crate::batches::Batches;
use crate::listed::{Listed, Texts};
use crate::listing::{Filter, Listing};
use crate::rows::Sorted;

/// Puts greater numbers first, and a cell without one last.
pub(crate) fn sort_key(cell: Value) -> u64 {
    descending(cell.number().unwrap_or(f64::NEG_INFINITY))
}

/// Sorts the rows of units that have their text.
pub(crate) struct RowSorter<'a> {
    listing: &'a Listing,
    tagset: Tagset,
    sorter: Sorter,
    text: Unit,
    rows: u64,
}

mwu_runtime::shares!(RowSorter<'_> { SORTER = 1 / 4 });

impl<'a> RowSorter<'a> {
    pub fn new(listing: &'a Listing, workspace: &Workspace) -> Result<Self> {
        let sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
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

/// The memory of a [`RowWriter`], whatever its units.
pub(crate) struct RowWriterShares;

mwu_runtime::shares!(RowWriterShares { BATCHES = 1 / 4, ROWS = RowSorter });

/// Writes the rows of one task that pass the filter.
pub(crate) struct RowWriter<'a, U> {
    filter: Filter<'a>,
    batches: Batches<'a, U>,
    sorter: RowSorter<'a>,
}

impl<'a, U: Listed> RowWriter<'a, U> {
    pub fn new(listing: &'a Listing, workspace: &Workspace) -> Result<Self> {
        let batches = Batches::new(&listing.snapshot, workspace.share(RowWriterShares::BATCHES));
        Ok(Self { filter: listing.filter(), batches, sorter: RowSorter::new(listing, workspace)? })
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
