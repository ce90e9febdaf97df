//! Counts tag patterns over the whole corpus, under any words.
//!
//! The patterns that tasks want are sorted into one list, in ranges by their first tag. Each shard counts that
//! list, and the sums are kept beside it.

use std::sync::Arc;

use hashbrown::HashSet;
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::TagPattern;
use super::trie::PatternCounter;
use crate::Snapshot;

/// In either byte order, sorted records keep the patterns that start alike together, which is all that counting needs.
impl Packed for TagPattern {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.extend_from_slice(bytemuck::bytes_of(&self.0));
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self(bytemuck::cast::<[u8; 24], _>(record.take_array()))
    }
}

/// The count of a pattern in one block.
struct PatternCount {
    /// How far it comes after the previous one in its range. 0 ends the block.
    step: u64,
    count: u64,
}

impl Packed for PatternCount {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_var(self.step);
        record.put_var(self.count);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self { step: record.take_var(), count: record.take_var() }
    }
}

struct Counted(TagPattern, u64);

impl Packed for Counted {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        self.0.put(record);
        record.put_var(self.1);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self(TagPattern::take(record), record.take_var())
    }
}

/// The patterns that the tasks of a stage want counted.
#[derive(Clone, Serialize, Deserialize)]
pub struct WantedPatterns {
    ranges: usize,
    patterns: Exchange<TagPattern, ByHand>,
}

impl WantedPatterns {
    pub fn new(job: &Job, tasks: usize) -> Self {
        let ranges = job.least_tasks() as usize;
        Self { ranges, patterns: Exchange::new(job.workspace(), tasks, ranges) }
    }
}

/// One task's end of [`WantedPatterns`].
pub struct PatternWriter {
    ranges: usize,
    output: Sender<TagPattern, ByHand>,
    /// Patterns that need not be sent again. They are forgotten when there are `most`.
    sent: HashSet<TagPattern>,
    most: usize,
}

mwu_runtime::shares!(PatternWriter { SENT = 1 / 24, OUTPUT = 1 / 48 });

impl PatternWriter {
    pub fn new(wanted: &WantedPatterns, task: usize, workspace: &Workspace) -> Result<Self> {
        let output = wanted.patterns.sender(task, Self::OUTPUT, workspace)?;
        // A table that doubles holds over three times its entries for a moment.
        let most = workspace.share(Self::SENT) / (4 * size_of::<TagPattern>());
        Ok(Self { ranges: wanted.ranges, output, sent: HashSet::new(), most })
    }

    #[inline]
    pub fn want(&mut self, pattern: TagPattern) -> Result<()> {
        if self.sent.len() > self.most {
            self.sent.clear();
        }
        match self.sent.insert(pattern) {
            true => self.output.send(usize::from(pattern.tags()[0].0) % self.ranges, &pattern),
            false => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.output.finish()
    }
}

/// Every pattern that was wanted, with its count.
#[derive(Serialize, Deserialize)]
pub struct PatternCounts {
    counts: Exchange<Counted, ByHand>,
    pub len: u64,
}

impl PatternCounts {
    /// Reads the tags of the corpus once. No pattern spans more than `window` tokens.
    pub fn new(
        job: &Job,
        snapshot: &Arc<Snapshot>,
        WantedPatterns { ranges, patterns: wanted }: WantedPatterns,
        window: usize,
        keep_punctuation: bool,
    ) -> Result<Self> {
        let workspace = job.workspace();
        let patterns = Exchange::new(workspace, ranges, 1);
        let lens = job.run(&List { wanted, patterns: patterns.clone() }, &vec![1; ranges])?;
        let counts = Exchange::new(workspace, snapshot.manifest.shards.len(), ranges);
        let count = Count { snapshot: snapshot.clone(), window, keep_punctuation, lens, patterns, counts };
        job.run(&count, &snapshot.shard_sizes())?;
        let sum = Sum { count, sums: Exchange::new(workspace, ranges, 1) };
        job.run(&sum, &sum.count.lens)?;
        Ok(Self { len: sum.count.lens.iter().sum(), counts: sum.sums })
    }

    /// Calls `each` with every pattern and its count.
    #[inline]
    pub fn for_each(&self, workspace: &Workspace, mut each: impl FnMut(TagPattern, u64)) -> Result<()> {
        self.counts.receive(0, workspace, |_, Counted(pattern, count)| {
            each(pattern, count);
            Ok(())
        })
    }
}

#[derive(Serialize, Deserialize)]
struct List {
    wanted: Exchange<TagPattern, ByHand>,
    /// The distinct patterns of each range, in order.
    patterns: Exchange<TagPattern, ByHand>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { SORTER = 1 / 2, PATTERNS = 1 / 16 });

impl Stage for List {
    const STEP: &str = "Sorting tag patterns";
    const UNIT: &str = "ranges";
    /// The number of distinct patterns.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.wanted.receive(range, workspace, |_, pattern| sorter.push(|record| pattern.put(record)))?;
        let mut merge = sorter.into_merge()?;
        let mut patterns = self.patterns.sender(range, Self::PATTERNS, workspace)?;
        let (mut previous, mut len) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let pattern = TagPattern::take(&mut record);
            if previous.replace(pattern) != Some(pattern) {
                patterns.send(0, &pattern)?;
                len += 1;
            }
        }
        patterns.finish().map(|()| len)
    }
}

#[derive(Serialize, Deserialize)]
struct Count {
    snapshot: Arc<Snapshot>,
    window: usize,
    keep_punctuation: bool,
    /// The number of distinct patterns in each range.
    lens: Vec<u64>,
    patterns: Exchange<TagPattern, ByHand>,
    counts: Exchange<PatternCount, ByHand>,
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count { BLOCK = 3 / 4, OUTPUT = 1 / 8 });

impl Stage for Count {
    const STEP: &str = "Counting tag patterns";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let scan = self.snapshot.scan_tags(shard, self.keep_punctuation)?;
        let mut counter = PatternCounter::new(self.snapshot.tagset()?.iter().len(), self.window);
        let mut output = self.counts.sender(shard, Self::OUTPUT, workspace)?;
        // Each block reads the whole list, so it is several times as long, if memory allows.
        let most = counter.block_len(&scan, workspace.share(Self::BLOCK))?;
        for block in scan.blocks((4 * self.lens.iter().sum::<u64>() as usize).max(1 << 20).min(most)) {
            counter.load(&scan, &block)?;
            for range in 0..self.lens.len() {
                workspace.check()?;
                let (mut place, mut sent) = (0, 0);
                self.patterns.receive_from(range, 0, |pattern| {
                    place += 1;
                    match counter.count(pattern) {
                        0 => Ok(()),
                        count => output.send(
                            range,
                            &PatternCount {
                                step: place - std::mem::replace(&mut sent, place),
                                count: count.into(),
                            },
                        ),
                    }
                })?;
                output.send(range, &PatternCount { step: 0, count: 0 })?;
            }
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct Sum {
    count: Count,
    sums: Exchange<Counted, ByHand>,
}

mwu_runtime::register!(Sum);
mwu_runtime::shares!(Sum { SUMS = 1 / 2, OUTPUT = 1 / 8 });

impl Stage for Sum {
    const STEP: &str = "Summing tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, range: usize, workspace: &Workspace) -> Result<()> {
        let Count { lens, patterns, counts, .. } = &self.count;
        let mut output = self.sums.sender(range, Self::OUTPUT, workspace)?;
        let step = (workspace.share(Self::SUMS) / size_of::<u64>()).max(1);
        for first in (0..lens[range]).step_by(step) {
            let mut sums = vec![0; step.min((lens[range] - first) as usize)];
            let mut place = 0u64;
            counts.receive(range, workspace, |_, PatternCount { step, count }| {
                place = if step == 0 { 0 } else { place + step };
                sums.get_mut(place.wrapping_sub(first + 1) as usize)
                    .into_iter()
                    .for_each(|sum| *sum += count);
                Ok(())
            })?;
            let mut place = 0u64;
            patterns.receive_from(range, 0, |pattern| {
                let sum = sums.get(place.wrapping_sub(first) as usize);
                place += 1;
                sum.map_or(Ok(()), |&sum| output.send(0, &Counted(pattern, sum)))
            })?;
        }
        output.finish()
    }
}
