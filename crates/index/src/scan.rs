//! Reads a shard from start to end in the ids of the whole index, a block at a time.

use std::ops::Range;

use mwu_runtime::Result;

use crate::store::file::StoreFile;
use crate::store::shard::{Layer, layer};
use crate::store::spellings::Ids;
use crate::{MAX_WINDOW, Snapshot, SpellingId, TagId, WordId};

/// How many positions on each side of a block come with it, from neighbouring shards if need be.
pub const MARGIN: usize = MAX_WINDOW - 1;

/// One layer of one shard. A boundary reads as 0.
pub struct Scan<T> {
    file: StoreFile,
    layer: Layer,
    /// The value for each of the shard's own ids.
    values: Vec<T>,
    len: usize,
    before: Vec<T>,
    after: Vec<T>,
}

impl<T: Copy + Default> Scan<T> {
    fn new(
        snapshot: &Snapshot,
        shard: usize,
        layer: Layer,
        values: impl Fn(usize) -> Result<Vec<T>>,
    ) -> Result<Self> {
        let shards = &snapshot.manifest.shards;
        let open = |shard: usize| -> Result<Self> {
            let (file, len) = (snapshot.open_layer(shard, layer)?, shards[shard].positions as usize);
            Ok(Self { file, layer, values: values(shard)?, len, before: Vec::new(), after: Vec::new() })
        };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for previous in (0..shard).rev() {
            if before.len() == MARGIN || !(shards[previous].ends_open && shards[previous + 1].starts_open) {
                break;
            }
            let (scan, mut earlier) = (open(previous)?, Vec::new());
            scan.append(scan.len.saturating_sub(MARGIN - before.len())..scan.len, &mut earlier)?;
            before.splice(..0, earlier);
        }
        for next in shard + 1..shards.len() {
            if after.len() == MARGIN || !(shards[next - 1].ends_open && shards[next].starts_open) {
                break;
            }
            let scan = open(next)?;
            scan.append(0..scan.len.min(MARGIN - after.len()), &mut after)?;
        }
        before.splice(..0, vec![T::default(); MARGIN - before.len()]);
        after.resize(MARGIN, T::default());
        Ok(Self { before, after, ..open(shard)? })
    }

    /// From now on, each value reads as what `change` makes of it.
    pub fn map(&mut self, change: impl Fn(T) -> T) {
        let values = [&mut self.values, &mut self.before, &mut self.after].into_iter().flatten();
        values.for_each(|value| *value = change(*value));
    }

    /// The shard's positions, in blocks of at most `len`.
    pub fn blocks(&self, len: usize) -> impl Iterator<Item = Range<usize>> + use<T> {
        let (end, len) = (self.len, self.len.div_ceil(self.len.div_ceil(len.max(1)).max(1)).max(1));
        (0..end).step_by(len).map(move |start| start..end.min(start + len))
    }

    /// Replaces `values` with those of `block`, with [`MARGIN`] more on each side.
    pub fn read(&self, block: &Range<usize>, values: &mut Vec<T>) -> Result<()> {
        values.clear();
        values.reserve_exact(block.len() + 2 * MARGIN);
        values.extend(self.before.iter().skip(block.start));
        self.append(block.start.saturating_sub(MARGIN)..self.len.min(block.end + MARGIN), values)?;
        values.extend(&self.after[..(block.end + MARGIN).saturating_sub(self.len)]);
        Ok(())
    }

    /// Fills `values`, which must be zeros, with those from the position `start` on.
    pub(crate) fn copy(&self, start: usize, values: &mut [T]) -> Result<()> {
        let ids = Ids::new(&self.file, self.layer);
        let (range, mut places) = (start..start + values.len(), values.iter_mut());
        // A layer without ids is zeros throughout.
        ids.for_each(if ids.len() == 0 { 0..0 } else { range }, |id| {
            *places.next().expect("a place for each") =
                *self.values.get(id).ok_or_else(|| ids.out_of_range())?;
            Ok(())
        })
    }

    fn append(&self, range: Range<usize>, values: &mut Vec<T>) -> Result<()> {
        let ids = Ids::new(&self.file, self.layer);
        if ids.len() == 0 {
            values.resize(values.len() + range.len(), T::default());
            return Ok(());
        }
        ids.for_each(range, |id| {
            values.push(*self.values.get(id).ok_or_else(|| ids.out_of_range())?);
            Ok(())
        })
    }
}

impl Snapshot {
    /// The number of tokens and sentence ends.
    pub fn positions(&self) -> u64 {
        self.manifest.shards.iter().map(|shard| u64::from(shard.positions)).sum()
    }

    /// The positions of each shard in the corpus, which is their concatenation.
    pub(crate) fn shard_ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.manifest.shards.iter().scan(0, |end, shard| {
            let start = std::mem::replace(end, *end + u64::from(shard.positions));
            Some(start..*end)
        })
    }

    /// The shards that hold the positions `range` of the corpus, each with its own positions among those.
    pub(crate) fn shards_within(&self, range: Range<u64>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let own = self.shard_ranges().map(move |shard| {
            let own = |position: u64| (position.clamp(shard.start, shard.end) - shard.start) as usize;
            own(range.start)..own(range.end)
        });
        own.enumerate().filter(|(_, own)| !own.is_empty())
    }

    /// How many of a shard's first `len` positions hold a word.
    pub(crate) fn words_among(&self, shard: usize, len: usize, keep_punctuation: bool) -> Result<u64> {
        let (file, mut words) = (self.open_layer(shard, Layer::Words)?, 0);
        let least = if keep_punctuation { 1 } else { file.column(layer::FIRST_WORD).get(0)? };
        file.column(layer::IDS).for_each(0..len, |id| {
            words += u64::from(id >= least);
            Ok(())
        })?;
        Ok(words)
    }

    /// How often the word at each of the positions `range` occurs in the corpus.
    pub fn frequencies_at(&self, range: Range<u64>) -> Result<Vec<u64>> {
        self.values_at(range, |shard| self.scan_as(shard, |shard| self.frequencies_in(shard)))
    }

    /// The tag at each of the positions `range`. The corpus must be tagged.
    pub fn tags_at(&self, range: Range<u64>) -> Result<Vec<TagId>> {
        self.values_at(range, |shard| self.scan_tags(shard, true))
    }

    fn values_at<T: Copy + Default>(
        &self,
        range: Range<u64>,
        scan: impl Fn(usize) -> Result<Scan<T>>,
    ) -> Result<Vec<T>> {
        let (mut values, mut filled) = (vec![T::default(); (range.end - range.start) as usize], 0);
        for (shard, own) in self.shards_within(range) {
            scan(shard)?.copy(own.start, &mut values[filled..][..own.len()])?;
            filled += own.len();
        }
        Ok(values)
    }

    /// Like `global_ids`, with punctuation as a boundary unless it is kept.
    pub(crate) fn visible_ids(
        &self,
        shard: usize,
        layer: Layer,
        min_freq: u64,
        keep_punctuation: bool,
    ) -> Result<Vec<u32>> {
        let mut ids = self.global_ids(shard, layer, min_freq)?;
        if !keep_punctuation {
            let file = self.open_layer(shard, layer)?;
            ids.iter_mut().take(file.column(layer::FIRST_WORD).get(0)?).for_each(|id| *id = 0);
        }
        Ok(ids)
    }

    /// Words seen less than `min_freq` times may read as [`WordId::RARE`]. It holds 4 bytes for each of the
    /// shard's distinct words.
    pub fn scan_words(&self, shard: usize, min_freq: u64, keep_punctuation: bool) -> Result<Scan<WordId>> {
        Scan::new(self, shard, Layer::Words, |shard| {
            Ok(self
                .visible_ids(shard, Layer::Words, min_freq, keep_punctuation)?
                .into_iter()
                .map(WordId)
                .collect())
        })
    }

    /// The index-wide id for each of a shard's own ids of words. They ascend from that of a boundary.
    pub fn words_in(&self, shard: usize) -> Result<Vec<WordId>> {
        Ok(self.global_ids(shard, Layer::Words, 0)?.into_iter().map(WordId).collect())
    }

    /// Each word reads as its item among the `values` of its shard, which follow [`words_in`](Self::words_in).
    pub fn scan_as<T: Copy + Default>(
        &self,
        shard: usize,
        values: impl Fn(usize) -> Result<Vec<T>>,
    ) -> Result<Scan<T>> {
        Scan::new(self, shard, Layer::Words, values)
    }

    pub fn scan_spellings(&self, shard: usize) -> Result<Scan<SpellingId>> {
        Scan::new(self, shard, Layer::Spellings, |shard| {
            Ok(self.global_ids(shard, Layer::Spellings, 0)?.into_iter().map(SpellingId).collect())
        })
    }

    /// The corpus must be tagged.
    pub fn scan_tags(&self, shard: usize, keep_punctuation: bool) -> Result<Scan<TagId>> {
        let tagset = self.tagset()?;
        let tag = |id| if id == 0 { TagId::NONE } else { tagset.of_entry(id) };
        Scan::new(self, shard, Layer::Tags, |shard| {
            Ok(self.visible_ids(shard, Layer::Tags, 0, keep_punctuation)?.into_iter().map(tag).collect())
        })
    }
}
