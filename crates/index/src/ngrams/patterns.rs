//! Counts the tag patterns of a table over the whole corpus, under any words.
//!
//! The patterns of all chunks are sorted into one list, in ranges. Each shard counts that list, and the
//! sums go back to the chunks.

use std::sync::Arc;

use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Table;
use super::trie::PatternCounter;
use crate::{Snapshot, TagId, Tags};

/// The first `window` tags. Those of one window sort as their bytes do.
#[derive(Clone, Copy, PartialEq)]
struct Pattern {
    window: u8,
    tags: Tags,
}

impl Pattern {
    fn tags(&self) -> &[TagId] {
        &self.tags[..self.window.into()]
    }
}

impl Packed for Pattern {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        let end = record.len() + 1 + 2 * usize::from(self.window);
        record.push(self.window);
        record.extend_from_slice(self.tags.map(|tag| tag.0.to_be_bytes()).as_flattened());
        record.truncate(end);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let (window, mut tags) = (record.take_u8(), Tags::default());
        let bytes = record.split_off(..2 * usize::from(window)).expect("a whole record");
        tags.iter_mut()
            .zip(bytes.as_chunks().0)
            .for_each(|(tag, &bytes)| *tag = TagId(u16::from_be_bytes(bytes)));
        Self { window, tags }
    }
}

/// A pattern that a chunk wants counted. It sorts by the pattern.
struct Wanted {
    pattern: Pattern,
    chunk: u32,
    /// Its place among the chunk's patterns.
    place: u32,
}

impl Packed for Wanted {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        self.pattern.put(record);
        record.put_var(self.chunk.into());
        record.put_var(self.place.into());
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self {
            pattern: Pattern::take(record),
            chunk: record.take_var() as u32,
            place: record.take_var() as u32,
        }
    }
}

/// Says where the count of the pattern with this number in its range must go.
#[derive(Serialize, Deserialize)]
struct Owner {
    number: u64,
    chunk: u32,
    place: u32,
}

/// The count of a pattern, which is known by its place in the receiver's range or chunk.
#[derive(Serialize, Deserialize)]
struct PatternCount {
    place: u64,
    count: u64,
}

/// The count of every pattern of a [`Table`].
#[derive(Serialize, Deserialize)]
pub struct PatternCounts {
    table: Arc<Table>,
    sums: Exchange<PatternCount>,
}

impl PatternCounts {
    /// Reads the tags of the corpus once. No pattern spans more than `window` tokens.
    pub fn new(
        job: &Job,
        snapshot: &Arc<Snapshot>,
        table: &Arc<Table>,
        window: usize,
        keep_punctuation: bool,
    ) -> Result<Self> {
        let sizes: Vec<u64> = table.chunks.iter().map(|chunk| chunk.patterns as u64).collect();
        let (workspace, total) = (job.workspace(), sizes.iter().sum());
        let bounds = bounds(table, total, Sum::at_once(workspace) as u64);
        let ranges = bounds.len() + 1;
        let wanted = Exchange::new(workspace, table.chunks(), ranges);
        job.run(&Route { table: table.clone(), window, bounds, wanted: wanted.clone() }, &sizes)?;

        let (patterns, owners) = (Exchange::new(workspace, ranges, 1), Exchange::new(workspace, ranges, 1));
        let list = List { wanted, patterns: patterns.clone(), owners: owners.clone() };
        let lens = job.run(&list, &vec![total / ranges as u64; ranges])?;
        drop(list);

        let counts = Exchange::new(workspace, snapshot.manifest.shards.len(), ranges);
        let count = Count {
            snapshot: snapshot.clone(),
            window,
            keep_punctuation,
            lens: lens.clone(),
            patterns,
            counts: counts.clone(),
        };
        job.run(&count, &snapshot.shard_sizes())?;
        let sum = Sum { lens, counts, owners, sums: Exchange::new(workspace, ranges, table.chunks()) };
        job.run(&sum, &sum.lens)?;
        Ok(Self { table: table.clone(), sums: sum.sums })
    }

    /// The counts of [`Table::patterns`].
    pub fn of_chunk(&self, chunk: usize, workspace: &Workspace) -> Result<Vec<u64>> {
        let mut counts = vec![0; self.table.chunks[chunk].patterns];
        self.sums.receive(chunk, workspace, |_, PatternCount { place, count }| {
            counts[place as usize] = count;
            Ok(())
        })?;
        Ok(counts)
    }
}

/// Splits the `total` patterns that chunks want into ranges of about equal size, and of about `most` at most.
fn bounds(table: &Table, total: u64, most: u64) -> Vec<Tags> {
    let share = (total / 32).max(1 << 15).min(most);
    let weighted = table
        .chunks
        .iter()
        .flat_map(|chunk| chunk.samples.iter().map(|tags| (tags, chunk.patterns / chunk.samples.len())));
    let mut samples: Vec<_> = weighted.collect();
    samples.sort_unstable();
    let (mut bounds, mut size) = (Vec::new(), 0);
    for (tags, weight) in samples {
        if size >= share && bounds.last() != Some(tags) {
            bounds.push(*tags);
            size = 0;
        }
        size += weight as u64;
    }
    bounds
}

#[derive(Serialize, Deserialize)]
struct Route {
    table: Arc<Table>,
    window: usize,
    /// The least pattern of each range but the first.
    bounds: Vec<Tags>,
    wanted: Exchange<Wanted, ByHand>,
}

mwu_runtime::register!(Route);
mwu_runtime::shares!(Route { CHUNK = Table, OUTPUT = 1 / 8 });

impl Stage for Route {
    const STEP: &str = "Collecting tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let mut output = self.wanted.sender(chunk, Self::OUTPUT, workspace)?;
        for (place, tags) in (0..).zip(self.table.patterns(chunk)?) {
            let wanted =
                Wanted { pattern: Pattern { window: self.window as u8, tags }, chunk: chunk as u32, place };
            output.send(self.bounds.partition_point(|bound| *bound <= tags), &wanted)?;
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct List {
    wanted: Exchange<Wanted, ByHand>,
    /// The distinct patterns of each range, in order.
    patterns: Exchange<Pattern, ByHand>,
    owners: Exchange<Owner>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { SORTER = 1 / 2, PATTERNS = 1 / 16, OWNERS = 1 / 16 });

impl Stage for List {
    const STEP: &str = "Sorting tag patterns";
    const UNIT: &str = "patterns";
    /// The number of distinct patterns.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.wanted.receive(range, workspace, |_, wanted| sorter.push(|record| wanted.put(record)))?;
        let mut merge = sorter.into_merge()?;
        let mut patterns = self.patterns.sender(range, Self::PATTERNS, workspace)?;
        let mut owners = self.owners.sender(range, Self::OWNERS, workspace)?;
        let (mut previous, mut len) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let Wanted { pattern, chunk, place } = Wanted::take(&mut record);
            if previous.replace(pattern) != Some(pattern) {
                patterns.send(0, &pattern)?;
                len += 1;
            }
            owners.send(0, &Owner { number: len - 1, chunk, place })?;
        }
        patterns.finish()?;
        owners.finish().map(|()| len)
    }
}

#[derive(Serialize, Deserialize)]
struct Count {
    snapshot: Arc<Snapshot>,
    window: usize,
    keep_punctuation: bool,
    /// The number of distinct patterns in each range.
    lens: Vec<u64>,
    patterns: Exchange<Pattern, ByHand>,
    counts: Exchange<PatternCount>,
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count { BLOCK = 1 / 2, OUTPUT = 1 / 8 });

impl Stage for Count {
    const STEP: &str = "Counting tag patterns";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let scan = self.snapshot.scan_tags(shard, self.keep_punctuation)?;
        let mut counter = PatternCounter::new(self.snapshot.tagset()?.iter().len(), self.window);
        let mut output = self.counts.sender(shard, Self::OUTPUT, workspace)?;
        // Each block reads the whole list, so it is several times as long, if memory allows.
        let most = workspace.share(Self::BLOCK) / PatternCounter::position_memory(self.window);
        for block in scan.blocks((4 * self.lens.iter().sum::<u64>() as usize).max(1 << 20).min(most)) {
            counter.load(&scan, &block)?;
            for range in 0..self.lens.len() {
                workspace.check()?;
                let mut place = 0;
                self.patterns.receive_from(range, 0, |pattern| {
                    if let count @ 1.. = counter.count(pattern.tags()) {
                        output.send(range, &PatternCount { place, count: count.into() })?;
                    }
                    place += 1;
                    Ok(())
                })?;
            }
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct Sum {
    /// The number of distinct patterns in each range.
    lens: Vec<u64>,
    counts: Exchange<PatternCount>,
    owners: Exchange<Owner>,
    sums: Exchange<PatternCount>,
}

mwu_runtime::register!(Sum);
mwu_runtime::shares!(Sum { SUMS = 1 / 2, OUTPUT = 1 / 8 });

impl Sum {
    /// The number of patterns that a task can sum in one turn.
    fn at_once(workspace: &Workspace) -> usize {
        (workspace.share(Self::SUMS) / size_of::<u64>()).max(1)
    }
}

impl Stage for Sum {
    const STEP: &str = "Summing tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, range: usize, workspace: &Workspace) -> Result<()> {
        let mut output = self.sums.sender(range, Self::OUTPUT, workspace)?;
        // Ranges are chosen to take one turn, but from a sample.
        let (len, step) = (self.lens[range], Self::at_once(workspace));
        for first in (0..len).step_by(step) {
            let mut sums = vec![0; step.min((len - first) as usize)];
            self.counts.receive(range, workspace, |_, PatternCount { place, count }| {
                sums.get_mut(place.wrapping_sub(first) as usize).into_iter().for_each(|sum| *sum += count);
                Ok(())
            })?;
            self.owners.receive_from(range, 0, |Owner { number, chunk, place }| {
                let Some(&count) = sums.get(number.wrapping_sub(first) as usize) else { return Ok(()) };
                output.send(chunk as usize, &PatternCount { place: place.into(), count })
            })?;
        }
        output.finish()
    }
}
