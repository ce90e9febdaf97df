//! How tasks ask for patterns, and into which list each goes.

use hashbrown::HashSet;
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Workspace};
use serde::{Deserialize, Serialize};

use crate::TagId;
use crate::ngrams::TagPattern;

/// Each range reads the tags of the whole corpus. More ranges make fewer blocks, each of which reads its list.
const MOST_RANGES: u64 = 8;
const POSITIONS_PER_RANGE: u64 = 1 << 21;
/// Each further list of a range has the first steps of counting done again.
const MOST_LISTS_PER_RANGE: u64 = 8;

/// Patterns that need not be sent again. They are forgotten when they fill their memory.
pub(super) struct Seen {
    patterns: HashSet<TagPattern>,
    most: usize,
}

impl Seen {
    pub fn new(memory: usize) -> Self {
        Self { patterns: HashSet::new(), most: table_capacity::<TagPattern>(memory / 3 * 2) }
    }

    #[inline]
    pub fn is_new(&mut self, pattern: TagPattern) -> bool {
        if self.patterns.len() >= self.most {
            self.patterns.clear();
        }
        self.patterns.insert(pattern)
    }
}

/// The most entries of a hash table within `memory`. While it grows to that size, it holds half as much again.
pub(super) fn table_capacity<T>(memory: usize) -> usize {
    (1 << (memory / (size_of::<T>() + 1)).clamp(8, 1 << 31).ilog2()) / 8 * 7 - 1
}

/// How patterns are divided among lists. Those of a range follow one another.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Division {
    pub ranges: usize,
    /// A quarter of all patterns may start with one tag, which is too much for one of many workers to sort.
    pub lists_per_range: usize,
}

impl Division {
    pub fn lists(self) -> usize {
        self.ranges * self.lists_per_range
    }

    #[inline]
    pub fn range_of(self, first: TagId) -> usize {
        usize::from(first.0) % self.ranges
    }

    /// Patterns that start alike share a list, since they share the work of counting.
    #[inline]
    fn list_of(self, pattern: TagPattern) -> usize {
        let tags = pattern.tags();
        let hash =
            tags[..3].iter().fold(0u32, |hash, tag| (hash ^ u32::from(tag.0)).wrapping_mul(0x9e37_79b1));
        self.range_of(tags[0]) * self.lists_per_range + (((hash >> 16) as usize * self.lists_per_range) >> 16)
    }
}

/// The patterns that the tasks of a stage want counted.
#[derive(Clone, Serialize, Deserialize)]
pub struct WantedPatterns {
    pub(super) division: Division,
    pub(super) patterns: Exchange<TagPattern, ByHand>,
}

impl WantedPatterns {
    pub fn new(job: &Job, tasks: usize, positions: u64) -> Self {
        let ranges =
            (positions / POSITIONS_PER_RANGE).max(job.workers() as u64).clamp(2, MOST_RANGES) as usize;
        let lists_per_range = (job.least_tasks() / MOST_RANGES).clamp(1, MOST_LISTS_PER_RANGE) as usize;
        let division = Division { ranges, lists_per_range };
        Self { division, patterns: Exchange::new(job.workspace(), tasks, division.lists()) }
    }
}

/// One task's end of [`WantedPatterns`].
pub struct PatternWriter {
    division: Division,
    output: Sender<TagPattern, ByHand>,
    sent: Seen,
}

mwu_runtime::shares!(PatternWriter { SENT = 1 / 24, OUTPUT = 1 / 48 });

impl PatternWriter {
    pub fn new(wanted: &WantedPatterns, task: usize, workspace: &Workspace) -> Result<Self> {
        let output = wanted.patterns.sender(task, Self::OUTPUT, workspace)?;
        Ok(Self { division: wanted.division, output, sent: Seen::new(workspace.share(Self::SENT)) })
    }

    #[inline]
    pub fn want(&mut self, pattern: TagPattern) -> Result<()> {
        match self.sent.is_new(pattern) {
            true => self.output.send(self.division.list_of(pattern), &pattern),
            false => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.output.finish()
    }
}
