//! Counts the tag patterns of a table over the whole corpus, under any words.
//!
//! The patterns of all chunks are sorted into one list, in ranges. Each shard counts that list, and the
//! sums go back to the chunks.

use std::sync::Arc;

use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Sorter, Spill, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Table;
use super::trie::PatternCounter;
use crate::{Snapshot, TagId, Tags};

const ROUTED: &str = "routed-patterns";
const LISTED: &str = "listed-patterns";
const COUNTED: &str = "counted-patterns";
const SUMMED: &str = "summed-patterns";
/// The streams of a range of the list: its patterns, and the chunks that want each.
const PATTERNS: usize = 0;
const OWNERS: usize = 1;

#[derive(Serialize, Deserialize)]
struct Plan {
    snapshot: Arc<Snapshot>,
    table: Arc<Table>,
    window: usize,
    keep_punctuation: bool,
    /// The least pattern of each range but the first.
    bounds: Vec<Tags>,
}

impl Plan {
    fn ranges(&self) -> usize {
        self.bounds.len() + 1
    }
}

/// The count of every pattern of a [`Table`], in scratch files.
#[derive(Serialize, Deserialize)]
pub struct PatternCounts {
    table: Arc<Table>,
    ranges: usize,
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
        let wanted: Vec<u64> = table.chunks.iter().map(|chunk| chunk.patterns as u64).collect();
        let bounds = bounds(table, wanted.iter().sum(), job.workspace().memory as u64);
        let plan = Arc::new(Plan {
            snapshot: snapshot.clone(),
            table: table.clone(),
            window,
            keep_punctuation,
            bounds,
        });
        job.run(&Route(plan.clone()), &wanted)?;
        let share = wanted.iter().sum::<u64>() / plan.ranges() as u64;
        let lens = job.run(&List(plan.clone()), &vec![share; plan.ranges()])?;
        job.discard(ROUTED, table.chunks())?;
        job.run(&Count(plan.clone(), lens.iter().sum()), &snapshot.shard_sizes())?;
        job.run(&Sum(plan.clone(), lens.clone()), &lens)?;
        job.discard(LISTED, plan.ranges())?;
        job.discard(COUNTED, snapshot.manifest.shards.len())?;
        Ok(Self { table: table.clone(), ranges: plan.ranges() })
    }

    /// The counts of [`Table::patterns`].
    pub fn of_chunk(&self, chunk: usize, workspace: &Workspace) -> Result<Vec<u64>> {
        let mut counts = vec![0; self.table.chunks[chunk].patterns];
        workspace.receive(SUMMED, self.ranges, chunk, |_, record| {
            let pattern = record.take_var() as usize;
            counts[pattern] = record.take_var();
            Ok(())
        })?;
        Ok(counts)
    }
}

/// Splits the `total` patterns that chunks want into ranges of about equal size.
fn bounds(table: &Table, total: u64, memory: u64) -> Vec<Tags> {
    let share = (total / 32).max(1 << 15).min(memory / 16).max(1);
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
pub(crate) struct Route(Arc<Plan>);

mwu_runtime::register!(Route);

impl Stage for Route {
    const STEP: &str = "Collecting tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let plan = &self.0;
        let mut output = workspace.exchange(ROUTED, chunk, plan.ranges())?;
        for (number, tags) in plan.table.patterns(chunk, workspace)?.iter().enumerate() {
            output.put(plan.bounds.partition_point(|bound| bound <= tags), |record| {
                tags[..plan.window].iter().for_each(|tag| record.extend_from_slice(&tag.0.to_be_bytes()));
                record.put_var(number as u64);
            })?;
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct List(Arc<Plan>);

mwu_runtime::register!(List);

impl Stage for List {
    const STEP: &str = "Sorting tag patterns";
    const UNIT: &str = "patterns";
    /// The number of distinct patterns.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let (plan, size) = (&self.0, 2 * self.0.window);
        let mut sorter = Sorter::new(Spill::temporary(workspace), workspace.memory / 2)?;
        workspace.receive(ROUTED, plan.table.chunks(), range, |chunk, routed| {
            sorter.push(|record| {
                record.extend_from_slice(routed.split_off(..size).expect("a whole record"));
                record.put_var(chunk as u64);
                record.put_var(routed.take_var());
            })
        })?;
        let mut merge = sorter.into_merge(workspace)?;
        let mut output = workspace.exchange(LISTED, range, 2)?;
        let (mut previous, mut len) = (Vec::new(), 0);
        while let Some(record) = merge.next_record()? {
            let (pattern, owner) = record.split_at(size);
            if pattern != previous {
                pattern.clone_into(&mut previous);
                output.put(PATTERNS, |record| record.extend_from_slice(pattern))?;
                len += 1;
            }
            output.put(OWNERS, |record| {
                record.put_var(len - 1);
                record.extend_from_slice(owner);
            })?;
        }
        output.finish().map(|()| len)
    }
}

/// With the number of distinct patterns.
#[derive(Serialize, Deserialize)]
pub(crate) struct Count(Arc<Plan>, u64);

mwu_runtime::register!(Count);

impl Stage for Count {
    const STEP: &str = "Counting tag patterns";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let Self(plan, patterns) = self;
        let scan = plan.snapshot.scan_tags(shard, plan.keep_punctuation)?;
        let mut counter = PatternCounter::new(plan.snapshot.tagset()?.iter().len(), plan.window);
        let mut output = workspace.exchange(COUNTED, shard, plan.ranges())?;
        // Each block reads the whole list, so it is several times as long, if memory allows.
        let most = workspace.memory / 2 / PatternCounter::position_memory(plan.window);
        for block in scan.blocks((4 * *patterns as usize).max(1 << 20).min(most)) {
            counter.load(&scan, &block)?;
            for range in 0..plan.ranges() {
                workspace.check()?;
                let (mut number, mut tags) = (0, Tags::default());
                workspace.spill(LISTED, range).read_records(PATTERNS, |record| {
                    tags[..plan.window].fill_with(|| TagId(u16::from_be_bytes(record.take_array())));
                    if let count @ 1.. = counter.count(&tags[..plan.window]) {
                        output.put(range, |record| {
                            record.put_var(number);
                            record.put_var(count.into());
                        })?;
                    }
                    number += 1;
                    Ok(())
                })?;
            }
        }
        output.finish()
    }
}

/// With the number of distinct patterns in each range.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sum(Arc<Plan>, Vec<u64>);

mwu_runtime::register!(Sum);

impl Stage for Sum {
    const STEP: &str = "Summing tag patterns";
    const UNIT: &str = "patterns";
    type Report = ();

    fn run(&self, range: usize, workspace: &Workspace) -> Result<()> {
        let Self(plan, lens) = self;
        let mut output = workspace.exchange(SUMMED, range, plan.table.chunks())?;
        // Ranges are chosen to take one turn, but from a sample.
        let step = (workspace.memory / 16).max(1);
        for first in (0..lens[range]).step_by(step) {
            let mut sums = vec![0; step.min((lens[range] - first) as usize)];
            workspace.receive(COUNTED, plan.snapshot.manifest.shards.len(), range, |_, record| {
                let (number, count) = (record.take_var(), record.take_var());
                sums.get_mut(number.wrapping_sub(first) as usize).into_iter().for_each(|sum| *sum += count);
                Ok(())
            })?;
            workspace.spill(LISTED, range).read_records(OWNERS, |record| {
                let (number, chunk, pattern) = (record.take_var(), record.take_var(), record.take_var());
                let Some(&sum) = sums.get(number.wrapping_sub(first) as usize) else { return Ok(()) };
                output.put(chunk as usize, |record| {
                    record.put_var(pattern);
                    record.put_var(sum);
                })
            })?;
        }
        output.finish()
    }
}
