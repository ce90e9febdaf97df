//! Counts the runs that have the same words, and lists each such unit with its commonest tagging.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::{Snapshot, TagId, Tagset, WordId};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Result, Sender, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::AffinityPlan;
use crate::Value;
use crate::listed::{Listed, Named, Texts};
use crate::listing::Listing;
use crate::row_writer::{RowWriter, RowWriterShares};
use crate::rows::Sorted;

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

impl Packed for Run {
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
}

/// A packed [`Run`], which is compared as it is, and how often it was found. These sort as the runs do.
pub(super) struct CountedRun<'a> {
    run: &'a [u8],
    count: u64,
}

impl<'a> CountedRun<'a> {
    fn put(&self, record: &mut Vec<u8>) {
        // Runs with the same words have the same length, so they still sort together.
        record.put_bytes(self.run);
        record.put_var(self.count);
    }

    fn take(record: &mut &'a [u8]) -> Self {
        Self { run: record.take_bytes(), count: record.take_var() }
    }
}

impl Run {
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

/// Sends the runs of one shard to their partitions. It counts those that are alike first, so
/// that a frequent unit does not swell its partition.
pub(super) struct RunWriter<'a> {
    plan: &'a AffinityPlan,
    output: Sender<CountedRun<'static>, ByHand>,
    /// The partition and the count of each record.
    pending: HashMap<Box<[u8]>, (usize, u64)>,
    pending_memory: usize,
    memory: usize,
    record: Vec<u8>,
}

mwu_runtime::shares!(RunWriter<'_> { PENDING = 1 / 8, OUTPUT = 1 / 8 });

impl<'a> RunWriter<'a> {
    pub fn new(
        plan: &'a AffinityPlan,
        runs: &Exchange<CountedRun<'static>, ByHand>,
        shard: usize,
        workspace: &Workspace,
    ) -> Result<Self> {
        let (output, memory) = (runs.sender(shard, Self::OUTPUT, workspace)?, workspace.share(Self::PENDING));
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
            self.output.send_packed(partition, |record| CountedRun { run: &run, count }.put(record))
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
    /// The run with the commonest tagging, or the first of several.
    best: Run,
    best_freq: u64,
    freq: u64,
}

impl Named for Group {
    fn words(&self) -> &[WordId] {
        &self.best.words
    }
}

impl Listed for Group {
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
pub(super) struct ListUnits {
    pub listing: Arc<Listing>,
    pub runs: Exchange<CountedRun<'static>, ByHand>,
}

/// What one partition gives.
#[derive(Serialize, Deserialize)]
pub(super) struct ListedRuns {
    pub rows: Sorted,
    /// The number of runs whose text was too long.
    pub overlong: u64,
}

impl ListUnits {
    /// Calls `each` with every distinct run of a partition and its count, in order.
    fn for_each_run(
        &self,
        partition: usize,
        workspace: &Workspace,
        mut each: impl FnMut(Run, u64) -> Result<()>,
    ) -> Result<()> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.runs.frames(partition, |mut frame| {
            workspace.check()?;
            while !frame.is_empty() {
                sorter.push(|record| CountedRun::take(&mut frame).put(record))?;
            }
            Ok(())
        })?;
        let (mut merge, mut current, mut total) = (sorter.into_merge()?, Vec::new(), 0);
        loop {
            let next = merge.next_record()?.map(|mut record| CountedRun::take(&mut record));
            if total > 0 && next.as_ref().is_none_or(|next| next.run != current) {
                each(Run::take(&mut &current[..]), std::mem::take(&mut total))?;
            }
            let Some(CountedRun { run, count }) = next else { return Ok(()) };
            run.clone_into(&mut current);
            total += count;
        }
    }
}

mwu_runtime::register!(ListUnits);
mwu_runtime::shares!(ListUnits { SORTER = 1 / 4, ROWS = RowWriterShares });

impl Stage for ListUnits {
    const STEP: &str = "Counting runs";
    const UNIT: &str = "parts";
    type Report = ListedRuns;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Self::Report> {
        let snapshot = &*self.listing.snapshot;
        let (mut rows, tagset) = (RowWriter::new(&self.listing, workspace)?, snapshot.tagset()?);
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
        Ok(ListedRuns { rows: rows.finish()?, overlong })
    }
}
