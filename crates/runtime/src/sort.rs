//! Sorting of byte records in a fixed amount of memory.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::bytes::{Put, Take};
use crate::spill::{Frames, Spill, SpillWriter};
use crate::{Result, Workspace};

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

/// Sorted records, in the job's pool or in a scratch file. They are freed with the last clone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    spill: Spill,
    stream: usize,
}

/// Writes runs one after another.
struct RunWriter(SpillWriter);

impl RunWriter {
    fn new(workspace: &Workspace) -> Result<Self> {
        SpillWriter::new(workspace.new_path("runs"), 0, FRAME, &workspace.run_pool, workspace).map(Self)
    }

    #[inline]
    fn put(&mut self, run: usize, record: &[u8]) -> Result<()> {
        self.0.put(run, |frame| {
            frame.put_bytes(record);
            Ok(())
        })
    }
}

/// The records that a sorter has in its own memory.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    /// The prefix, the start and the end of each record.
    records: Vec<(Prefix, u32, u32)>,
}

impl Batch {
    fn sort(&mut self) {
        let record = |&(_, start, end): &(Prefix, u32, u32)| &self.bytes[start as usize..end as usize];
        self.records.sort_unstable_by_key(|&((high, low), ..)| u128::from(high) << 64 | u128::from(low));
        for tied in self.records.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by_key(record);
        }
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&[u8]> {
        self.records.get(index).map(|&(_, start, end)| &self.bytes[start as usize..end as usize])
    }
}

/// Collects records and sorts them by their bytes.
pub struct Sorter {
    workspace: Workspace,
    /// The most bytes in each of the batch's vectors.
    limit: usize,
    batch: Batch,
    /// There is none until a batch is full.
    writer: Option<RunWriter>,
    runs: usize,
}

impl Sorter {
    /// A sorter that holds at most `memory` bytes.
    pub fn new(workspace: &Workspace, memory: usize) -> Self {
        // The two vectors may peak in different runs. Beyond 64 MiB, longer runs sort no faster.
        let limit = (memory / 2).min(64 << 20);
        Self { workspace: workspace.clone(), limit, batch: Batch::default(), writer: None, runs: 0 }
    }

    /// Adds the record that `write` appends to its argument.
    #[inline]
    pub fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let Batch { bytes, records } = &mut self.batch;
        let start = bytes.len();
        write(bytes);
        records.push((prefix(&bytes[start..]), start as u32, bytes.len() as u32));
        if bytes.len().max(size_of_val(&records[..])) >= self.limit { self.write_run() } else { Ok(()) }
    }

    fn write_run(&mut self) -> Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(RunWriter::new(&self.workspace)?),
        };
        self.batch.sort();
        let run = writer.0.add_stream();
        (0..).map_while(|index| self.batch.get(index)).try_for_each(|record| writer.put(run, record))?;
        self.runs += 1;
        self.batch.bytes.clear();
        self.batch.records.clear();
        writer.0.close(run)
    }

    fn into_runs(mut self, finish: fn(SpillWriter) -> Result<Spill>) -> Result<Vec<Run>> {
        if !self.batch.records.is_empty() {
            self.write_run()?;
        }
        let Some(RunWriter(writer)) = self.writer else { return Ok(Vec::new()) };
        let spill = finish(writer)?;
        Ok((0..self.runs).map(|stream| Run { spill: spill.clone(), stream }).collect())
    }

    /// Runs that a task can report, for any process to merge.
    pub fn finish(self) -> Result<Vec<Run>> {
        let is_on_cluster = self.workspace.is_on_cluster;
        self.into_runs(if is_on_cluster { SpillWriter::finish_for_others } else { SpillWriter::finish })
    }

    /// All the records in order, in no more memory than the sorter had. If they fit that, none is written.
    pub fn into_merge(mut self) -> Result<Merge> {
        if self.runs == 0 {
            self.batch.sort();
            return Ok(Merge { source: Source::Batch(self.batch), taken: 0 });
        }
        let (memory, workspace) = (2 * self.limit, self.workspace.clone());
        Merge::new(self.into_runs(SpillWriter::finish)?, memory, &workspace)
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
    source: Source,
    taken: usize,
}

enum Source {
    Batch(Batch),
    Runs(BinaryHeap<Box<Cursor>>),
}

impl Merge {
    /// Runs that are too many for `memory` are first merged into longer ones.
    pub fn new(mut runs: Vec<Run>, memory: usize, workspace: &Workspace) -> Result<Self> {
        let fan_in = (memory / (2 * FRAME)).max(4);
        while runs.len() > fan_in {
            workspace.check()?;
            let count = fan_in.min(runs.len() - fan_in + 1);
            let mut merge = Self::new(runs.drain(..count).collect(), memory, workspace)?;
            let mut writer = RunWriter::new(workspace)?;
            let stream = writer.0.add_stream();
            while let Some(record) = merge.next_record()? {
                writer.put(stream, record)?;
            }
            runs.push(Run { spill: writer.0.finish()?, stream });
        }
        let mut cursors = BinaryHeap::new();
        for run in runs {
            let frames = run.spill.frames(run.stream)?;
            let mut cursor = Cursor { frames, frame: Vec::new(), record: 0..0, prefix: (0, 0) };
            if cursor.advance()? {
                cursors.push(Box::new(cursor));
            }
        }
        Ok(Self { source: Source::Runs(cursors), taken: 0 })
    }

    pub fn next_record(&mut self) -> Result<Option<&[u8]>> {
        self.taken += 1;
        let cursors = match &mut self.source {
            Source::Batch(batch) => return Ok(batch.get(self.taken - 1)),
            Source::Runs(cursors) => cursors,
        };
        if self.taken > 1
            && let Some(mut least) = cursors.peek_mut()
            && !least.advance()?
        {
            PeekMut::pop(least);
        }
        Ok(cursors.peek().map(|cursor| cursor.record()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, Resources};

    #[test]
    fn sorts_in_any_memory_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let records: Vec<Vec<u8>> =
            (0..3000).map(|_| (0..random.usize(..14)).map(|_| random.u8(..3)).collect()).collect();
        let mut expected = records.clone();
        expected.sort();
        for (memory, pool, is_on_disk) in
            [(800, 0, true), (800, 9000, true), (800, 1 << 20, false), (1 << 20, 0, false)]
        {
            let resources = Resources { task_memory: Some(pool), ..Resources::default() };
            let job = Job::with_pool(&resources, folder.path()).unwrap();
            let files = || job.workspace().folder().read_dir().unwrap().count() - 1;
            let mut sorter = Sorter::new(job.workspace(), memory);
            for record in &records {
                sorter.push(|bytes| bytes.extend(record)).unwrap();
            }
            let mut merge = sorter.into_merge().unwrap();
            assert_eq!(files() > 0, is_on_disk);
            let sorted: Vec<_> =
                std::iter::from_fn(|| merge.next_record().unwrap().map(<[u8]>::to_vec)).collect();
            assert_eq!(sorted, expected);
            drop(merge);
            assert_eq!((files(), job.workspace().pool.free()), (0, pool));
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
