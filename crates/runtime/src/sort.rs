//! Sorting of byte records in a fixed amount of memory.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::bytes::{Put, Take};
use crate::{Frames, Result, Spill, SpillWriter, Workspace};

/// The size of a run's frames, and so the memory that each run takes in a merge.
const FRAME: usize = 32 << 10;

/// The first bytes of a record as numbers, which settle most comparisons.
type Prefix = (u64, u64);

#[inline]
fn prefix(record: &[u8]) -> Prefix {
    let bytes = record.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..record.len()].copy_from_slice(record);
        padded
    });
    let number = u128::from_be_bytes(bytes);
    ((number >> 64) as u64, number as u64)
}

/// Sorted records in a scratch file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    spill: Spill,
    stream: usize,
}

/// Collects records and writes them as sorted [`Run`]s.
pub struct Sorter {
    spill: Spill,
    writer: SpillWriter,
    memory: usize,
    bytes: Vec<u8>,
    /// Prefix, start and end of each record.
    records: Vec<(Prefix, u32, u32)>,
    runs: Vec<Run>,
}

impl Sorter {
    /// A sorter that holds at most `memory` bytes, and writes to `spill`.
    pub fn new(spill: Spill, memory: usize) -> Result<Self> {
        let writer = spill.create(0, FRAME)?;
        // The two vectors may peak in different runs. Beyond 64 MiB, longer runs sort no faster.
        let memory = (memory / 2).min(64 << 20);
        Ok(Self { spill, writer, memory, bytes: Vec::new(), records: Vec::new(), runs: Vec::new() })
    }

    /// Adds the record that `write` appends to its argument.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.bytes.len();
        write(&mut self.bytes);
        self.records.push((prefix(&self.bytes[start..]), start as u32, self.bytes.len() as u32));
        if self.bytes.len().max(24 * self.records.len()) >= self.memory { self.write_run() } else { Ok(()) }
    }

    fn write_run(&mut self) -> Result<()> {
        let record = |&(_, start, end): &(Prefix, u32, u32)| &self.bytes[start as usize..end as usize];
        self.records.sort_unstable_by_key(|&((high, low), ..)| u128::from(high) << 64 | u128::from(low));
        for tied in self.records.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by_key(record);
        }
        let stream = self.writer.add_stream();
        for entry in &self.records {
            self.writer.put(stream, |frame| frame.put_bytes(record(entry)))?;
        }
        self.runs.push(Run { spill: self.spill.clone(), stream });
        self.bytes.clear();
        self.records.clear();
        self.writer.close(stream)
    }

    pub fn finish(mut self) -> Result<Vec<Run>> {
        if !self.records.is_empty() {
            self.write_run()?;
        }
        self.writer.finish()?;
        Ok(self.runs)
    }

    /// All the records in order, in no more memory than the sorter had.
    pub fn into_merge(self, workspace: &Workspace) -> Result<Merge> {
        let memory = 2 * self.memory;
        Merge::new(self.finish()?, memory, workspace)
    }
}

struct Cursor {
    frames: Frames,
    frame: Vec<u8>,
    record: Range<usize>,
    prefix: Prefix,
}

impl Cursor {
    fn record(&self) -> &[u8] {
        &self.frame[self.record.clone()]
    }

    fn advance(&mut self) -> Result<bool> {
        if self.record.end == self.frame.len() {
            if !self.frames.next(&mut self.frame)? {
                return Ok(false);
            }
            self.record = 0..0;
        }
        let mut rest = &self.frame[self.record.end..];
        let record = rest.take_bytes();
        let end = self.frame.len() - rest.len();
        (self.prefix, self.record) = (prefix(record), end - record.len()..end);
        Ok(true)
    }
}

impl Ord for Cursor {
    /// Reversed, since the heap yields its greatest.
    fn cmp(&self, other: &Self) -> Ordering {
        other.prefix.cmp(&self.prefix).then_with(|| other.record().cmp(self.record()))
    }
}

impl PartialOrd for Cursor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cursor {}

/// The records of many [`Run`]s, in order.
pub struct Merge {
    cursors: BinaryHeap<Box<Cursor>>,
    started: bool,
}

impl Merge {
    /// Runs that are too many for `memory` are first merged into longer ones.
    pub fn new(mut runs: Vec<Run>, memory: usize, workspace: &Workspace) -> Result<Self> {
        let fan_in = (memory / (2 * FRAME)).max(4);
        while runs.len() > fan_in {
            workspace.check()?;
            let count = fan_in.min(runs.len() - fan_in + 1);
            let mut merge = Self::new(runs.drain(..count).collect(), memory, workspace)?;
            let spill = Spill::temporary(workspace);
            let mut writer = spill.create(1, FRAME)?;
            while let Some(record) = merge.next_record()? {
                writer.put(0, |frame| frame.put_bytes(record))?;
            }
            writer.finish()?;
            runs.push(Run { spill, stream: 0 });
        }
        let mut cursors = BinaryHeap::new();
        for run in runs {
            let frames = run.spill.frames(run.stream)?;
            let mut cursor = Cursor { frames, frame: Vec::new(), record: 0..0, prefix: (0, 0) };
            if cursor.advance()? {
                cursors.push(Box::new(cursor));
            }
        }
        Ok(Self { cursors, started: false })
    }

    pub fn next_record(&mut self) -> Result<Option<&[u8]>> {
        if std::mem::replace(&mut self.started, true)
            && let Some(mut least) = self.cursors.peek_mut()
            && !least.advance()?
        {
            PeekMut::pop(least);
        }
        Ok(self.cursors.peek().map(|cursor| cursor.record()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, Resources};

    #[test]
    fn sorts_in_800_bytes_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let job = Job::new(&Resources::default(), folder.path()).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut records: Vec<Vec<u8>> =
            (0..3000).map(|_| (0..random.usize(..14)).map(|_| random.u8(..3)).collect()).collect();
        let mut sorter = Sorter::new(Spill::temporary(job.workspace()), 800).unwrap();
        for record in &records {
            sorter.push(|bytes| bytes.extend(record)).unwrap();
        }
        let mut merge = sorter.into_merge(job.workspace()).unwrap();
        let sorted: Vec<_> =
            std::iter::from_fn(|| merge.next_record().unwrap().map(<[u8]>::to_vec)).collect();
        records.sort();
        assert_eq!(sorted, records);
        drop(job);
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
