//! Counts tag patterns over the whole corpus, under any words.
//!
//! The patterns that tasks want fall into ranges by their first tag, and are sorted into one or more lists for each range.
//! A task counts one range in a run of shards, and the sums are kept beside the lists.

mod records;
mod stages;
mod wanted;

use hashbrown::HashMap;
use mwu_runtime::bytes::{Packed, Take};
use mwu_runtime::{ByHand, Exchange, Result, Workspace};
use serde::{Deserialize, Serialize};

use self::records::{Counted, len_of_tags};
pub use self::wanted::{PatternWriter, WantedPatterns};
use super::TagPattern;
use super::sieve::Sieve;

/// Every pattern that was wanted, with its count.
#[derive(Serialize, Deserialize)]
pub struct PatternCounts {
    counts: Exchange<Counted, ByHand>,
    pub lists: usize,
    pub len: u64,
}

impl PatternCounts {
    /// Calls `each` with every pattern and its count.
    #[inline]
    pub fn for_each(
        &self,
        workspace: &Workspace,
        mut each: impl FnMut(TagPattern, u64) -> Result<()>,
    ) -> Result<()> {
        (0..self.lists).try_for_each(|list| self.for_each_in(list, workspace, &mut each))
    }

    /// Calls `found` with the count and the value of each of the patterns in `wanted`. It reads all lists, and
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

    /// As [`for_each`](Self::for_each), for one list of the patterns.
    #[inline]
    pub fn for_each_in(
        &self,
        list: usize,
        workspace: &Workspace,
        mut each: impl FnMut(TagPattern, u64) -> Result<()>,
    ) -> Result<()> {
        workspace.check()?;
        self.counts.receive_from(list, 0, |Counted(pattern, count)| each(pattern, count))
    }
}
