//! Where the occurrences of a range of first words come from: a range of each shard's suffix array.

use std::ops::Range;

use mwu_runtime::Result;

use super::{Scope, Text};
use crate::store::file::StoreFile;
use crate::store::shard::{Layer, layer};
use crate::{Snapshot, WordId};

/// Enough starts at a time that loading their windows ahead pays.
const BATCH: usize = 1024;

/// Ranges of a shard's suffix array, in the order of their streams. A stream has several only where a word is merged
/// with one of another stream.
#[derive(Clone)]
pub(super) struct Ranks(Vec<(usize, Range<u32>)>);

impl Ranks {
    pub fn of(&self, stream: usize) -> impl ExactSizeIterator<Item = Range<u32>> {
        let [start, end] = [stream, stream + 1].map(|stream| self.0.partition_point(|run| run.0 < stream));
        self.0[start..end].iter().map(|(_, ranks)| ranks.clone())
    }
}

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

    /// Which suffixes belong to which stream. `bounds` are the least words of the streams.
    pub fn ranks(snapshot: &Snapshot, shard: usize, scope: &Scope, bounds: &[WordId]) -> Result<Ranks> {
        let mut ids = snapshot.global_ids(shard, Layer::Words, 0)?;
        scope.merger.iter().try_for_each(|merger| merger.merge(snapshot, shard, &mut ids))?;
        let file = snapshot.open_layer(shard, Layer::Words)?;
        let (starts, mut runs, mut start) = (file.column(layer::STARTS), Vec::new(), 0);
        while let Some(&id) = ids.get(start) {
            let after = bounds.partition_point(|bound| bound.0 <= id);
            let words = after.checked_sub(1).map_or(0, |at| bounds[at].0)
                ..bounds.get(after).map_or(u32::MAX, |bound| bound.0);
            let end = start + 1 + ids[start + 1..].iter().take_while(|id| words.contains(id)).count();
            if let Some(stream) = after.checked_sub(1) {
                runs.push((stream, starts.get(start)? as u32..starts.get(end)? as u32));
            }
            start = end;
        }
        runs.sort_by_key(|&(stream, _)| stream);
        Ok(Ranks(runs))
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
    /// Those of each shard.
    pub ranks: Vec<Ranks>,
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
            let mut ranks = ranks.of(stream);
            if ranks.len() > 0 {
                let suffixes = Suffixes::open(snapshot, shard, positions.start)?;
                ranks.try_for_each(|ranks| suffixes.for_each(ranks, &all, &mut each))?;
            }
        }
        Ok(())
    }
}
