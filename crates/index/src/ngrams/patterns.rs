//! Counts tag patterns over the whole corpus, under any words.
//!
//! The patterns that tasks want are sorted into one list, in ranges by their first tag. A task counts one range
//! in a run of shards, and the sums are kept beside the list.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::sieve::Sieve;
use super::trie::{Lanes, PatternCounter, TagWindow};
use super::{TagKey, TagPattern};
use crate::scan::MARGIN;
use crate::{Mask, Snapshot, TagId};

/// Each range reads the tags of the whole corpus. More ranges make fewer blocks, each of which reads its list.
const MOST_RANGES: u64 = 8;
const POSITIONS_PER_RANGE: u64 = 1 << 21;

/// Beside the span of a record: that its tags take two bytes each.
const WIDE: u8 = 1 << 7;

/// The bytes of the tags that follow the first byte of a record.
#[inline(always)]
fn len_of_tags(header: u8) -> usize {
    usize::from(header & !WIDE) << usize::from(header >= WIDE)
}

impl Packed for TagPattern {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        let (lanes, span) = (bytemuck::cast::<_, [u16; Self::LANES]>(self.0), self.mask().span());
        let is_wide = lanes.iter().fold(0, |all, tag| all | tag) > u8::MAX.into();
        record.push(span as u8 | (WIDE * u8::from(is_wide)));
        let end = record.len() + (span << usize::from(is_wide));
        match is_wide {
            true => record.extend_from_slice(&self.key()),
            false => record.extend_from_slice(&lanes.map(|tag| tag as u8)),
        }
        record.truncate(end);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let header = record.take_u8();
        let span = usize::from(header & !WIDE);
        // A copy of a fixed size is faster than one of the right size, where the frame is long enough for it.
        let key: TagKey = record
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| record.get(at).copied().unwrap_or(0)));
        *record = &record[len_of_tags(header)..];
        let tags = match header >= WIDE {
            true => bytemuck::cast(Self::of_key(&key).0),
            false => std::array::from_fn(|at| TagId(key[at].into())),
        };
        Self::new(&tags, Mask::contiguous(span))
    }
}

/// Patterns that need not be sent again. They are forgotten when they fill their memory.
struct Seen {
    patterns: HashSet<TagPattern>,
    most: usize,
}

impl Seen {
    fn new(memory: usize) -> Self {
        Self { patterns: HashSet::new(), most: table_capacity::<TagPattern>(memory / 3 * 2) }
    }

    #[inline]
    fn is_new(&mut self, pattern: TagPattern) -> bool {
        if self.patterns.len() >= self.most {
            self.patterns.clear();
        }
        self.patterns.insert(pattern)
    }
}

/// The most entries of a hash table within `memory`. While it grows to that size, it holds half as much again.
fn table_capacity<T>(memory: usize) -> usize {
    (1 << (memory / (size_of::<T>() + 1)).clamp(8, 1 << 31).ilog2()) / 8 * 7 - 1
}

/// The count of a pattern in one block of windows.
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
    pub fn new(job: &Job, tasks: usize, positions: u64) -> Self {
        let ranges =
            (positions / POSITIONS_PER_RANGE).max(job.workers() as u64).clamp(2, MOST_RANGES) as usize;
        Self { ranges, patterns: Exchange::new(job.workspace(), tasks, ranges) }
    }
}

/// One task's end of [`WantedPatterns`].
pub struct PatternWriter {
    ranges: usize,
    output: Sender<TagPattern, ByHand>,
    sent: Seen,
}

mwu_runtime::shares!(PatternWriter { SENT = 1 / 24, OUTPUT = 1 / 48 });

impl PatternWriter {
    pub fn new(wanted: &WantedPatterns, task: usize, workspace: &Workspace) -> Result<Self> {
        let output = wanted.patterns.sender(task, Self::OUTPUT, workspace)?;
        Ok(Self { ranges: wanted.ranges, output, sent: Seen::new(workspace.share(Self::SENT)) })
    }

    #[inline]
    pub fn want(&mut self, pattern: TagPattern) -> Result<()> {
        match self.sent.is_new(pattern) {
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
    pub ranges: usize,
    pub len: u64,
}

impl PatternCounts {
    /// Reads the tags of the corpus a few times. No pattern spans more than `window` tokens.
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
        let shards = snapshot.manifest.shards.len();
        let runs = (job.least_tasks() as usize / 2).div_ceil(ranges).min(shards);
        let (counts, sizes) = (Exchange::new(workspace, runs * ranges, 1), lens.repeat(runs));
        let count =
            Count { snapshot: snapshot.clone(), window, keep_punctuation, runs, lens, patterns, counts };
        job.run(&count, &sizes)?;
        let sum = Sum { count, sums: Exchange::new(workspace, ranges, 1) };
        job.run(&sum, &sum.count.lens)?;
        Ok(Self { len: sum.count.lens.iter().sum(), ranges, counts: sum.sums })
    }

    /// Calls `each` with every pattern and its count.
    #[inline]
    pub fn for_each(
        &self,
        workspace: &Workspace,
        mut each: impl FnMut(TagPattern, u64) -> Result<()>,
    ) -> Result<()> {
        (0..self.ranges).try_for_each(|range| self.for_each_in(range, workspace, &mut each))
    }

    /// Calls `found` with the count and the value of each of the patterns in `wanted`. It reads the whole list, and
    /// holds 4 bytes for each of those.
    pub fn look_up<V>(
        &self,
        wanted: &mut HashMap<TagPattern, V>,
        workspace: &Workspace,
        found: impl Fn(u64, &mut V),
    ) -> Result<()> {
        let (mut sieve, mut record) = (Sieve::new(wanted.len()), Vec::new());
        for pattern in wanted.keys() {
            record.clear();
            pattern.put(&mut record);
            sieve.want(&record);
        }
        self.counts.frames(0, |mut frame| {
            while let Some(&header) = frame.first() {
                let (mut record, len) = (frame, 1 + len_of_tags(header));
                frame = &frame[len..];
                let count = frame.take_var();
                if sieve.passes(record, len)
                    && let Some(value) = wanted.get_mut(&TagPattern::take(&mut record))
                {
                    found(count, value);
                }
            }
            workspace.check()
        })
    }

    /// As [`for_each`](Self::for_each), for one range of the patterns.
    #[inline]
    pub fn for_each_in(
        &self,
        range: usize,
        workspace: &Workspace,
        mut each: impl FnMut(TagPattern, u64) -> Result<()>,
    ) -> Result<()> {
        workspace.check()?;
        self.counts.receive_from(range, 0, |Counted(pattern, count)| each(pattern, count))
    }
}

#[derive(Serialize, Deserialize)]
struct List {
    wanted: Exchange<TagPattern, ByHand>,
    /// The distinct patterns of each range, in order.
    patterns: Exchange<TagPattern, ByHand>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { SEEN = 1 / 2, SORTER = 1 / 3, PATTERNS = 1 / 16 });

impl Stage for List {
    const STEP: &str = "Sorting tag patterns";
    const UNIT: &str = "ranges";
    /// The number of distinct patterns.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        let mut seen = Seen::new(workspace.share(Self::SEEN));
        self.wanted.receive(range, workspace, |_, pattern| match seen.is_new(pattern) {
            true => sorter.push(|record| record.extend_from_slice(&pattern.key())),
            false => Ok(()),
        })?;
        drop(seen);
        let mut merge = sorter.into_merge()?;
        let mut patterns = self.patterns.sender(range, Self::PATTERNS, workspace)?;
        let (mut previous, mut len) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let pattern = TagPattern::of_key(&record.take_array());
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
    /// The shards are in this many runs, each with a task for every range.
    runs: usize,
    /// The number of distinct patterns in each range.
    lens: Vec<u64>,
    patterns: Exchange<TagPattern, ByHand>,
    counts: Exchange<PatternCount, ByHand>,
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count {
    /// The distinct windows of a block, twice: in a table and a list, or in a list and its copy.
    WINDOWS = 7 / 8,
    TAGS = 1 / 16,
    OUTPUT = 1 / 32,
});

impl Count {
    /// Gathers the windows that start with a tag of one range, and counts its patterns whenever they fill the memory.
    fn count<const N: usize>(
        &self,
        task: usize,
        tags: usize,
        bits: usize,
        workspace: &Workspace,
    ) -> Result<()> {
        let (ranges, shards) = (self.lens.len(), self.snapshot.manifest.shards.len());
        let (run, range, lanes) = (task / ranges, task % ranges, Lanes::<N>::new(bits, self.window));
        let is_wanted: Vec<bool> = (0..=tags).map(|tag| tag > 0 && tag % ranges == range).collect();
        let mut output = self.counts.sender(task, Self::OUTPUT, workspace)?;
        let mut count_block = |windows: HashMap<TagWindow<N>, u64>| {
            let mut counter = PatternCounter::new(lanes, windows.into_iter().collect(), tags, self.window);
            let (mut place, mut sent) = (0, 0);
            self.patterns.receive_from(range, 0, |pattern| {
                place += 1;
                match counter.count(pattern) {
                    0 => Ok(()),
                    count => output
                        .send(0, &PatternCount { step: place - std::mem::replace(&mut sent, place), count }),
                }
            })?;
            output.send(0, &PatternCount { step: 0, count: 0 })
        };
        let most = table_capacity::<(TagWindow<N>, u64)>(workspace.share(Self::WINDOWS) / 2);
        let step = workspace.share(Self::TAGS) / (size_of::<TagId>() + size_of::<TagWindow<N>>());
        let (mut windows, mut read, mut picked) = (HashMap::new(), Vec::new(), Vec::new());
        for shard in run * shards / self.runs..(run + 1) * shards / self.runs {
            let scan = self.snapshot.scan_tags(shard, self.keep_punctuation)?;
            for block in scan.blocks(step.min(1 << 16)) {
                workspace.check()?;
                scan.read(&block, &mut read)?;
                let (own, after) = read[MARGIN..].split_at(block.len());
                let mut window = after.iter().rev().fold([0; N], |next, &tag| lanes.before(next, tag));
                picked.resize(own.len(), window);
                let mut len = 0;
                for &tag in own.iter().rev() {
                    window = lanes.before(window, tag);
                    picked[len] = window;
                    len += usize::from(is_wanted[usize::from(tag.0)]);
                }
                for &window in &picked[..len] {
                    if windows.len() == most {
                        count_block(std::mem::take(&mut windows))?;
                        windows.reserve(most);
                    }
                    *windows.entry(window).or_insert(0) += 1;
                }
            }
        }
        count_block(windows)?;
        output.finish()
    }
}

impl Stage for Count {
    const STEP: &str = "Counting tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, task: usize, workspace: &Workspace) -> Result<()> {
        let tags = self.snapshot.tagset()?.iter().len();
        match TagPattern::narrow_bits(tags, self.window) {
            Some(bits) => self.count::<1>(task, tags, bits, workspace),
            None => self.count::<3>(task, tags, u16::BITS as usize, workspace),
        }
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
        let Count { runs, lens, patterns, counts, .. } = &self.count;
        let mut output = self.sums.sender(range, Self::OUTPUT, workspace)?;
        let step = (workspace.share(Self::SUMS) / size_of::<u64>()).max(1);
        for first in (0..lens[range]).step_by(step) {
            let mut sums = vec![0; step.min((lens[range] - first) as usize)];
            let mut place = 0u64;
            for run in 0..*runs {
                workspace.check()?;
                counts.receive_from(run * lens.len() + range, 0, |PatternCount { step, count }| {
                    place = if step == 0 { 0 } else { place + step };
                    if let Some(sum) = sums.get_mut(place.wrapping_sub(first + 1) as usize) {
                        *sum += count;
                    }
                    Ok(())
                })?;
            }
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
