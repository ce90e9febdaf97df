//! The three stages: sorting each list, counting each range, and summing each list's counts.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_runtime::bytes::Take;
use mwu_runtime::{ByHand, Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::PatternCounts;
use super::records::{Counted, PatternCount};
use super::wanted::{Division, Seen, WantedPatterns, table_capacity};
use crate::ngrams::TagPattern;
use crate::ngrams::trie::{Lanes, PatternCounter, TagWindow};
use crate::scan::MARGIN;
use crate::{Snapshot, TagId};

impl PatternCounts {
    /// Reads the tags of the corpus a few times. No pattern spans more than `window` tokens.
    pub fn new(
        job: &Job,
        snapshot: &Arc<Snapshot>,
        WantedPatterns { division, patterns: wanted }: WantedPatterns,
        window: usize,
        keep_punctuation: bool,
    ) -> Result<Self> {
        let (workspace, Division { ranges, lists_per_range }, lists) =
            (job.workspace(), division, division.lists());
        let patterns = Exchange::new(workspace, lists, 1);
        let lens = job.run(&List { wanted, patterns: patterns.clone() }, &vec![1; lists])?;
        let runs = (job.least_tasks() as usize / 2).div_ceil(ranges).min(snapshot.manifest.shards.len());
        let sizes: Vec<u64> = lens.chunks(lists_per_range).map(|lens| lens.iter().sum()).collect();
        let (snapshot, counts) = (snapshot.clone(), Exchange::new(workspace, runs * ranges, lists_per_range));
        let count = Count { snapshot, window, keep_punctuation, runs, division, lens, patterns, counts };
        job.run(&count, &sizes.repeat(runs))?;
        let sum = Sum { count, sums: Exchange::new(workspace, lists, 1) };
        job.run(&sum, &sum.count.lens)?;
        Ok(Self { len: sum.count.lens.iter().sum(), lists, counts: sum.sums })
    }
}

#[derive(Serialize, Deserialize)]
struct List {
    wanted: Exchange<TagPattern, ByHand>,
    /// The distinct patterns of each list, in order.
    patterns: Exchange<TagPattern, ByHand>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { SEEN = 1 / 2, SORTER = 1 / 3, PATTERNS = 1 / 16 });

impl Stage for List {
    const STEP: &str = "Sorting tag patterns";
    const UNIT: &str = "lists";
    /// The number of distinct patterns.
    type Report = u64;

    fn run(&self, list: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        let mut seen = Seen::new(workspace.share(Self::SEEN));
        self.wanted.receive(list, workspace, |_, pattern| match seen.is_new(pattern) {
            true => sorter.push(|record| record.extend_from_slice(&pattern.key())),
            false => Ok(()),
        })?;
        drop(seen);
        let mut merge = sorter.into_merge()?;
        let mut patterns = self.patterns.sender(list, Self::PATTERNS, workspace)?;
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
    division: Division,
    /// The number of distinct patterns in each list.
    lens: Vec<u64>,
    patterns: Exchange<TagPattern, ByHand>,
    /// Each list of a task's range is a receiver.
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
        let (Division { ranges, lists_per_range }, shards) =
            (self.division, self.snapshot.manifest.shards.len());
        let (run, range, lanes) = (task / ranges, task % ranges, Lanes::<N>::new(bits, self.window));
        let is_wanted: Vec<bool> =
            (0..=tags as u16).map(|tag| tag > 0 && self.division.range_of(TagId(tag)) == range).collect();
        let mut output = self.counts.sender(task, Self::OUTPUT, workspace)?;
        let mut count_block = |windows: HashMap<TagWindow<N>, u64>| {
            let mut counter = PatternCounter::new(lanes, windows.into_iter().collect(), tags, self.window);
            (0..lists_per_range).try_for_each(|own| {
                let mut step = 0;
                self.patterns.receive_from(range * lists_per_range + own, 0, |pattern| {
                    step += 1;
                    match counter.count(pattern) {
                        0 => Ok(()),
                        count => output.send(own, &PatternCount { step: std::mem::take(&mut step), count }),
                    }
                })?;
                output.send(own, &PatternCount { step: 0, count: 0 })
            })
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

    fn run(&self, list: usize, workspace: &Workspace) -> Result<()> {
        let Count { runs, division, lens, patterns, counts, .. } = &self.count;
        let (range, own) = (list / division.lists_per_range, list % division.lists_per_range);
        let mut output = self.sums.sender(list, Self::OUTPUT, workspace)?;
        let step = (workspace.share(Self::SUMS) / size_of::<u64>()).max(1);
        for first in (0..lens[list]).step_by(step) {
            let mut sums = vec![0; step.min((lens[list] - first) as usize)];
            let mut place = 0u64;
            for run in 0..*runs {
                workspace.check()?;
                counts.receive_from(run * division.ranges + range, own, |PatternCount { step, count }| {
                    place = if step == 0 { 0 } else { place + step };
                    if let Some(sum) = sums.get_mut(place.wrapping_sub(first + 1) as usize) {
                        *sum += count;
                    }
                    Ok(())
                })?;
            }
            let mut place = 0u64;
            patterns.receive_from(list, 0, |pattern| {
                let sum = sums.get(place.wrapping_sub(first) as usize);
                place += 1;
                sum.map_or(Ok(()), |&sum| output.send(0, &Counted(pattern, sum)))
            })?;
        }
        output.finish()
    }
}
