//! The Mutual Expectations of tag patterns.
//!
//! Where the budget holds all patterns, the threads share them. Otherwise each task asks for those that a run of the
//! corpus needs, and looks them up in one pass over the list.

use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashMap;
use mwu_index_core::Mask;
use mwu_index_core::ngrams::{PatternCounts, TagPattern};
use mwu_runtime::{Result, Workspace};

use super::masks;
use crate::measures::mutual_expectation;

/// The count of a pattern whose parts have been asked for too, until it is looked up.
const ASKED: u64 = u64::MAX;

#[derive(Default)]
struct Known {
    count: u64,
    /// The bits of its score, or 0 until that is needed. All threads would store the same.
    score: AtomicU64,
}

pub(super) struct TagScores(HashMap<TagPattern, Known>);

/// The bytes for each place of a table.
const PLACE: usize = size_of::<(TagPattern, Known)>() + 1;

impl TagScores {
    /// The largest table that fits in `memory`, and how many patterns it takes before one more position could fill it.
    pub fn within(memory: usize) -> (Self, usize) {
        let places = 1 << (memory / PLACE).max(1).ilog2();
        (Self(HashMap::with_capacity(places / 8 * 7)), places / 4 * 3)
    }

    /// A table has a power of two of places, each with a byte more, and fills seven eighths of them.
    pub fn memory_of_all(counts: &PatternCounts) -> usize {
        (counts.len as usize * 8 / 7 + 1).next_power_of_two() * PLACE
    }

    pub fn all(counts: &PatternCounts, workspace: &Workspace) -> Result<Self> {
        let mut known = HashMap::with_capacity(counts.len as usize);
        counts.for_each(workspace, |pattern, count| {
            _ = known.insert(pattern, Known { count, ..Known::default() })
        })?;
        Ok(Self(known))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn ask(&mut self, pattern: TagPattern, mask: Mask) {
        if std::mem::replace(&mut self.0.entry(pattern).or_default().count, ASKED) != ASKED {
            masks::parts(mask).for_each(|kept| _ = self.0.entry(pattern.part(kept)).or_default());
        }
    }

    pub fn look_up(&mut self, counts: &PatternCounts, workspace: &Workspace) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        counts.for_each(workspace, |pattern, count| {
            if let Some(known) = self.0.get_mut(&pattern) {
                known.count = count;
            }
        })
    }

    /// The logarithm of a pattern's Mutual Expectation among `total` words.
    #[inline]
    pub fn score(&self, pattern: TagPattern, mask: Mask, total: u64) -> f64 {
        let Known { count, score } = &self.0[&pattern];
        if let bits @ 1.. = score.load(Ordering::Relaxed) {
            return f64::from_bits(bits);
        }
        let parts = masks::parts(mask).map(|kept| self.0[&pattern.part(kept)].count).sum();
        let found = mutual_expectation(*count, parts, mask.slots(), total).ln();
        score.store(found.to_bits(), Ordering::Relaxed);
        found
    }
}
