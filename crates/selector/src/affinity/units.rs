//! Counts the runs that have the same words, and lists each such unit with its commonest tagging.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::{Snapshot, TagId, Tagset, WordId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Result, Sorter, Spill, SpillWriter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::Value;
use crate::batches::Texts;
use crate::listing::Listing;
use crate::row_writer::{Listed, RowWriter};
use crate::rows::Sorted;

const RUNS: &str = "runs";
/// A run with more words is no unit. Rows are sorted and merged whole, so their size must have a bound.
pub(super) const MAX_WORDS: usize = 10_000;
/// Nor is one with more bytes in its words and tags.
const MAX_TEXT: usize = 512 << 10;

/// Bonded neighbours, and the strength of their weakest bond.
#[derive(Clone, Default)]
pub(super) struct Run {
    pub words: Vec<WordId>,
    pub tags: Vec<TagId>,
    pub score: f64,
}

impl Run {
    /// Runs with the same words sort together, in the order of their tags.
    fn put(&self, record: &mut Vec<u8>) {
        record.put_var(self.words.len() as u64);
        self.words.iter().for_each(|word| record.put_u32(word.0));
        record.extend(self.tags.iter().flat_map(|tag| tag.0.to_be_bytes()));
        record.put_f64(self.score);
    }

    fn take(record: &mut &[u8]) -> Self {
        let len = record.take_var();
        let words = (0..len).map(|_| WordId(record.take_u32())).collect();
        let tags = (0..len).map(|_| TagId(u16::from_be_bytes(record.take_array()))).collect();
        Self { words, tags, score: record.take_f64() }
    }

    fn fits_a_row(&self, snapshot: &Snapshot, tagset: &Tagset) -> Result<bool> {
        if self.words.len() * (mwu_corpus::MAX_TOKEN + mwu_corpus::MAX_TAG) <= MAX_TEXT {
            return Ok(true);
        }
        let Some(spelled) = snapshot.spell_words(self.words.iter().copied(), MAX_TEXT)? else {
            return Ok(false);
        };
        let words = self.words.iter().map(|word| spelled.get(word.0));
        let tags = self.tags.iter().filter(|&&tag| tag != TagId::NONE).map(|&tag| tagset.name(tag));
        Ok(words.chain(tags).map(str::len).sum::<usize>() <= MAX_TEXT)
    }
}

/// Sends the runs of one shard to their partitions, in a quarter of the task's memory. It counts those that
/// are alike first, so that a frequent unit does not swell its partition.
pub(super) struct RunWriter<'a> {
    plan: &'a Plan,
    output: SpillWriter,
    /// The partition and the count of each record.
    pending: HashMap<Box<[u8]>, (usize, u64)>,
    pending_memory: usize,
    memory: usize,
    record: Vec<u8>,
}

impl<'a> RunWriter<'a> {
    pub fn new(plan: &'a Plan, shard: usize, workspace: &Workspace) -> Result<Self> {
        let output = workspace.exchange(RUNS, shard, plan.partitions as usize)?;
        let memory = workspace.memory / 8;
        Ok(Self { plan, output, pending: HashMap::new(), pending_memory: 0, memory, record: Vec::new() })
    }

    pub fn push(&mut self, run: &Run) -> Result<()> {
        self.record.clear();
        run.put(&mut self.record);
        if let Some((_, count)) = self.pending.get_mut(&self.record[..]) {
            *count += 1;
            return Ok(());
        }
        self.pending.insert(self.record[..].into(), (partition_of(&run.words, self.plan.partitions), 1));
        self.pending_memory += self.record.len() + 128;
        if self.pending_memory > self.memory { self.send() } else { Ok(()) }
    }

    fn send(&mut self) -> Result<()> {
        self.pending_memory = 0;
        self.pending.drain().try_for_each(|(run, (partition, count))| {
            self.output.put(partition, |record| {
                record.put_bytes(&run);
                record.put_var(count);
            })
        })
    }

    pub fn finish(mut self) -> Result<()> {
        self.send()?;
        self.output.finish()
    }
}

/// A hash of its own, since tasks on any machine must agree on it.
fn partition_of(words: &[WordId], partitions: u32) -> usize {
    let step = |hash: u64, word: &WordId| (hash ^ u64::from(word.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((words.iter().fold(0, step) >> 32) as u32 % partitions) as usize
}

/// The runs so far that have the same words.
struct Group {
    /// With the commonest tagging, or the first of several.
    best: Run,
    best_freq: u64,
    freq: u64,
}

impl Listed for Group {
    fn words(&self) -> &[WordId] {
        &self.best.words
    }

    fn tags(&self) -> &[TagId] {
        &self.best.tags
    }

    fn rank(&self) -> f64 {
        self.best.score
    }

    fn cells(&self, _: &Texts, put: impl FnMut(Value)) {
        [Value::Count(self.freq), Value::Number(self.best.score)].into_iter().for_each(put);
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ListUnits(pub(super) Arc<Plan>, pub(super) Arc<Listing>);

impl ListUnits {
    /// Calls `each` with every distinct run of a partition and its count, in order.
    fn for_each_run(
        &self,
        partition: usize,
        workspace: &Workspace,
        mut each: impl FnMut(Run, u64) -> Result<()>,
    ) -> Result<()> {
        let mut sorter = Sorter::new(Spill::temporary(workspace), workspace.memory / 4)?;
        workspace.receive(RUNS, self.0.snapshot.shard_sizes().len(), partition, |_, sent| {
            sorter.push(|record| {
                record.extend_from_slice(sent.take_bytes());
                record.put_u64(sent.take_var());
            })
        })?;
        let (mut merge, mut current, mut total) = (sorter.into_merge(workspace)?, Vec::new(), 0);
        loop {
            let next = merge.next_record()?.and_then(<[u8]>::split_last_chunk);
            if total > 0 && next.is_none_or(|(run, _)| run != current) {
                each(Run::take(&mut &current[..]), std::mem::take(&mut total))?;
            }
            let Some((run, &count)) = next else { return Ok(()) };
            run.clone_into(&mut current);
            total += u64::from_be_bytes(count);
        }
    }
}

mwu_runtime::register!(ListUnits);

impl Stage for ListUnits {
    const STEP: &str = "Counting runs";
    const UNIT: &str = "parts";
    /// With the number of runs whose text was too long.
    type Report = (Sorted, u64);

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Self::Report> {
        let snapshot = &*self.0.snapshot;
        let (mut rows, tagset) = (RowWriter::new(&self.1, partition, workspace)?, snapshot.tagset()?);
        let mut overlong = 0;
        let mut list = |group: Option<Group>| match group {
            Some(group) if group.best.fits_a_row(snapshot, &tagset)? => rows.push(group),
            left_out => {
                overlong += left_out.map_or(0, |group| group.freq);
                Ok(())
            }
        };
        let mut current: Option<Group> = None;
        self.for_each_run(partition, workspace, |run, freq| match &mut current {
            Some(group) if group.best.words == run.words => {
                group.freq += freq;
                if freq > group.best_freq {
                    (group.best, group.best_freq) = (run, freq);
                }
                Ok(())
            }
            _ => list(current.replace(Group { best: run, best_freq: freq, freq })),
        })?;
        list(current)?;
        Ok((rows.finish()?, overlong))
    }
}
