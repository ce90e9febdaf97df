//! Where the occurrences of a range of first words come from: a range of each shard's suffix array.

use std::ops::Range;

use mwu_runtime::Result;

use super::Text;

use crate::store::file::StoreFile;
use crate::store::shard::{Layer, layer};
use crate::{Snapshot, WordId};

/// Enough starts at a time that loading their windows ahead pays.
const BATCH: usize = 1024;

/// The suffix array of one shard.
pub(super) struct Suffixes {
    file: StoreFile,
    /// The position of the shard in the corpus.
    first: u64,
}

impl Suffixes {
    pub fn open(snapshot: &Snapshot, shard: usize, first: u64) -> Result<Self> {
        Ok(Self { file: snapshot.open_layer(shard, Layer::Words)?, first })
    }

    /// For each of `bounds`, which ascend, the number of suffixes that start with a lesser word; and then the number
    /// of all.
    pub fn ranks(snapshot: &Snapshot, shard: usize, bounds: &[WordId]) -> Result<Vec<u32>> {
        let (ids, file) =
            (snapshot.global_ids(shard, Layer::Words, 0)?, snapshot.open_layer(shard, Layer::Words)?);
        let (starts, own) =
            (file.column(layer::STARTS), |bound: &WordId| ids.partition_point(|&id| id < bound.0));
        bounds.iter().map(own).chain([ids.len()]).map(|id| Ok(starts.get(id)? as u32)).collect()
    }

    /// Calls `each` with the starts of the suffixes `ranks`, a batch at a time. They count from the start of
    /// `held`, the positions of the corpus that a [`Text`] has, and those outside it are left out.
    #[inline]
    pub fn for_each(
        &self,
        ranks: Range<u32>,
        held: &Range<u64>,
        mut each: impl FnMut(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let (mut batch, mut len) = ([0; BATCH], 0);
        self.file.column(layer::SUFFIXES).for_each(ranks.start as usize..ranks.end as usize, |suffix| {
            let at = (self.first + suffix as u64).wrapping_sub(held.start);
            batch[len % BATCH] = at as u32;
            len += usize::from(at < held.end - held.start);
            if len == BATCH { each(&batch[..std::mem::take(&mut len)]) } else { Ok(()) }
        })?;
        each(&batch[..len])
    }
}

/// The whole corpus in memory, which the threads share. Its windows are never copied.
pub(super) struct Resident {
    pub text: Text,
    /// Shard by shard, the [`Suffixes::ranks`] of the streams.
    pub ranks: Vec<Vec<u32>>,
}

impl Resident {
    /// Calls `each` with the starts of the windows of one stream, a batch at a time.
    #[inline]
    pub fn for_each(
        &self,
        snapshot: &Snapshot,
        stream: usize,
        mut each: impl FnMut(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let all = 0..snapshot.positions();
        for ((shard, positions), ranks) in snapshot.shard_ranges().enumerate().zip(&self.ranks) {
            if ranks[stream] < ranks[stream + 1] {
                let suffixes = Suffixes::open(snapshot, shard, positions.start)?;
                suffixes.for_each(ranks[stream]..ranks[stream + 1], &all, &mut each)?;
            }
        }
        Ok(())
    }
}
