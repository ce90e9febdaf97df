//! Turns selected ngrams into sorted rows. Words are looked up in batches, so that the vocabulary is read
//! in order and never held.

use mwu_index_core::{Snapshot, Spelled, TagId, Tagset, WordId};
use mwu_runtime::bytes::Put;
use mwu_runtime::{Result, Sorter, Workspace};

use crate::Value;
use crate::rows::{Sorted, descending};

const ROWS: &str = "rows";

/// A unit that is yet to be spelled out.
pub(crate) trait Unit {
    /// [`WordId::NONE`] is a gap.
    fn words(&self) -> &[WordId];
    /// As many as the words.
    fn tags(&self) -> &[TagId];
    /// Greater is better.
    fn rank(&self) -> f64;
    /// Adds the cells that follow the unit and its tags.
    fn cells(&self, put: impl FnMut(Value));
}

/// Writes the rows of one task, in half of its memory.
pub(crate) struct RowWriter<'a, U> {
    snapshot: &'a Snapshot,
    tagset: Tagset,
    memory: usize,
    pending: Vec<U>,
    pending_memory: usize,
    sorter: Sorter,
    rows: u64,
}

fn join<'a>(tokens: impl Iterator<Item = Option<&'a str>>, text: &mut String) {
    text.clear();
    for token in tokens {
        text.push_str(match token {
            None => "_",
            Some("_") => "\\_",
            Some(token) => token,
        });
        text.push('\t');
    }
    text.pop();
}

impl<'a, U: Unit> RowWriter<'a, U> {
    pub fn new(snapshot: &'a Snapshot, task: usize, workspace: &Workspace) -> Result<Self> {
        let (memory, tagset) = (workspace.memory / 8, snapshot.tagset()?);
        let sorter = Sorter::new(workspace.spill(ROWS, task), 2 * memory)?;
        Ok(Self { snapshot, tagset, memory, pending: Vec::new(), pending_memory: 0, sorter, rows: 0 })
    }

    pub fn push(&mut self, unit: U) -> Result<()> {
        self.pending_memory += size_of::<U>() + 16 * unit.words().len();
        self.pending.push(unit);
        if self.pending_memory >= self.memory { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.pending_memory = 0;
        let pending = std::mem::take(&mut self.pending);
        self.write(&pending)
    }

    fn write(&mut self, units: &[U]) -> Result<()> {
        let limit = if units.len() > 1 { self.memory } else { usize::MAX };
        match self.snapshot.spell_words(units.iter().flat_map(|unit| unit.words()).copied(), limit)? {
            Some(words) => self.write_spelled(units, &words),
            None => units.chunks(units.len().div_ceil(2)).try_for_each(|half| self.write(half)),
        }
    }

    fn write_spelled(&mut self, units: &[U], words: &Spelled) -> Result<()> {
        let mut text = String::new();
        self.rows += units.len() as u64;
        units.iter().try_for_each(|unit| {
            self.sorter.push(|record| {
                record.put_u64(descending(unit.rank()));
                join(
                    unit.words().iter().map(|&word| (word != WordId::NONE).then(|| words.get(word.0))),
                    &mut text,
                );
                Value::Tokens(&text).put(record);
                let tags = if self.snapshot.is_tagged() { unit.tags() } else { &[] };
                join(tags.iter().map(|&tag| (tag != TagId::NONE).then(|| self.tagset.name(tag))), &mut text);
                Value::Tokens(&text).put(record);
                unit.cells(|value| value.put(record));
            })
        })
    }

    pub fn finish(mut self) -> Result<Sorted> {
        self.flush()?;
        Ok(Sorted { runs: self.sorter.finish()?, rows: self.rows })
    }
}
