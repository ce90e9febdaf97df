//! Finds repeated ngrams by splitting the occurrences of each one by the word at a later offset.
//!
//! A split is a sort in memory. Occurrences that do not fit are taken a range of that word at a time, and those
//! of a single ngram that do not fit are streamed.

use std::borrow::Borrow;
use std::ops::Range;

use mwu_runtime::{Result, Workspace};

use super::histogram::Histogram;
use super::occurrences::Held;
use super::source::{Source, Store};
use super::staged::{Previous, ROOM, WindowFormat, Windows};
use super::text::AHEAD;
use super::{Groups, Ngram, Occurrences, Scope, Text, radix};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, WordId};

/// The occurrences of small groups are shown this many at a time, which keeps a visitor's work near the processor.
const BATCH: usize = 1 << 12;
/// The windows of more items than this have left the cache by the time that they are sorted.
const CACHED: usize = 1 << 12;

/// Is shown repeated ngrams.
pub trait Visitor {
    /// Returns whether the longer ngrams that start with this one are wanted.
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool>;

    /// Comes first in a partition whose ngrams all start with one word, which an earlier partition has shown
    /// by itself. That word occurs `count` times. Its longer ngrams come even if they were not wanted there.
    fn resume(&mut self, _count: u64) {}

    /// The most occurrences that [`visit_groups`](Self::visit_groups) takes at once.
    fn batch_size(&self) -> usize {
        0
    }

    /// Is shown ngrams with few enough occurrences, and finds their longer ngrams itself.
    fn visit_groups(&mut self, _groups: &Groups) -> Result<()> {
        Ok(())
    }
}

pub(super) struct Refiner<'a> {
    min_freq: u64,
    is_tagged: bool,
    /// One more than the greatest word id.
    word_limit: u32,
    extensions: Vec<Mask>,
    /// The second buffer of a radix sort.
    spare: Vec<u64>,
    workspace: &'a Workspace,
}

mwu_runtime::shares!(Refiner<'_> {
    /// The windows that are loaded. While too many are scattered, half of it is buffers, and a little a histogram.
    WINDOWS = 1 / 2,
});

impl<'a> Refiner<'a> {
    /// The most windows that are loaded at once.
    pub fn capacity(is_resident: bool, format: WindowFormat, workspace: &Workspace) -> u64 {
        (workspace.share(Self::WINDOWS) / Source::loaded_size(is_resident, format)).max(2) as u64
    }

    pub fn new(snapshot: &Snapshot, scope: &Scope, workspace: &'a Workspace) -> Self {
        Self {
            min_freq: scope.min_freq,
            is_tagged: snapshot.is_tagged(),
            word_limit: snapshot.id_limit(Layer::Words),
            extensions: scope.extensions(),
            spare: Vec::new(),
            workspace,
        }
    }

    /// Shows `ngram` to the visitor, and returns the offsets by which to split it next. The last comes
    /// first, since a gap sorts before any word.
    #[inline]
    pub fn visit<V: Visitor>(
        &self,
        ngram: &Ngram,
        held: Held,
        visitor: &mut V,
    ) -> Result<impl Iterator<Item = usize> + use<V>> {
        let is_wanted = visitor.visit(ngram, &Occurrences { held, ngram, is_tagged: self.is_tagged })?;
        let mut offsets = if is_wanted { self.extensions[ngram.mask.index()] } else { Mask(0) };
        Ok(std::iter::from_fn(move || {
            let offset = offsets.span().checked_sub(1)?;
            offsets = offsets.without(offset);
            Some(offset)
        }))
    }

    /// Visits `ngram`, whose occurrences are `items`, and all that extend it.
    #[inline]
    fn descend(
        &mut self,
        text: &Text,
        items: &mut [u64],
        ngram: &mut Ngram,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        for offset in self.visit(ngram, Held::InMemory(text, items), visitor)? {
            self.split(text, items, ngram, offset, visitor)?;
        }
        Ok(())
    }

    /// Visits every repeated extension of `ngram` by a word at `offset`, with all that extend those.
    fn split(
        &mut self,
        text: &Text,
        items: &mut [u64],
        ngram: &mut Ngram,
        offset: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let span = ngram.mask.span();
        let word_of = |item: u64| text.window(item as u32).word_after(span, offset);
        // Most groups are pairs, and most pairs part here.
        if let [a, b] = *items
            && self.min_freq == 2
        {
            if word_of(a) == word_of(b) && word_of(a) > WordId::RARE {
                ngram.fill(offset, word_of(a));
                self.descend(text, items, ngram, visitor)?;
                ngram.clear(offset);
            }
            return Ok(());
        }
        // An item becomes its word above its start. Those with a word then move to the front, without a
        // branch. In one loop, each cache miss would wait for the move before it.
        for index in 0..items.len() {
            if let Some(&later) = items.get(index + 2 * AHEAD) {
                text.prefetch(later as u32);
            }
            items[index] = u64::from(word_of(items[index]).0) << 32 | u64::from(items[index] as u32);
        }
        let mut live = 0;
        for index in 0..items.len() {
            let has_word = items[index] >> 32 > WordId::RARE.0.into();
            items.swap(index, live);
            live += usize::from(has_word);
        }
        self.group(text, &mut items[..live], ngram, offset, visitor)
    }

    /// The rest of [`split`](Self::split), once every item has its word.
    fn group(
        &mut self,
        text: &Text,
        items: &mut [u64],
        ngram: &mut Ngram,
        offset: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        if (items.len() as u64) < self.min_freq {
            return Ok(());
        }
        // The suffixes of one shard are in order of their next words already.
        if !items.is_sorted_by_key(|item| item >> 32) {
            radix::sort_by_word(items, self.word_limit.ilog2() + 1, &mut self.spare);
        }
        let (most, mask) = (visitor.batch_size(), ngram.mask.with(offset));
        // Small groups gather at `batch`, by swaps, since the caller splits these items again.
        let (mut start, mut batch, mut prefetched) =
            (0, 0..0, if items.len() > CACHED { 0 } else { usize::MAX });
        while let Some(word) = items.get(start).map(|item| item >> 32) {
            let len = items[start..].iter().take_while(|&item| item >> 32 == word).count();
            let group = start..start + len;
            start = group.end;
            if (len as u64) < self.min_freq {
                continue;
            }
            if len <= most {
                if !batch.is_empty() && batch.len() + len > BATCH.min(most) {
                    visitor.visit_groups(&Groups { mask, text, items: &items[batch] })?;
                    batch = group.start..group.start;
                }
                for (to, from) in (batch.end..).zip(group) {
                    items.swap(to, from);
                }
                batch.end += len;
                continue;
            }
            // A long group loads its own later windows.
            for ahead in [
                group.start..group.end.min(group.start + AHEAD),
                group.end..items.len().min(group.end + AHEAD),
            ] {
                (prefetched.max(ahead.start)..ahead.end).for_each(|index| text.prefetch(items[index] as u32));
                prefetched = prefetched.max(ahead.end);
            }
            ngram.fill(offset, WordId(word as u32));
            self.descend(text, &mut items[group], ngram, visitor)?;
        }
        ngram.clear(offset);
        if batch.is_empty() {
            Ok(())
        } else {
            visitor.visit_groups(&Groups { mask, text, items: &items[batch] })
        }
    }

    /// As [`split`](Self::split), for the windows of `source` that hold `ngram` and one of `words` at `offset`.
    pub fn split_source(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        offset: usize,
        words: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let capacity =
            Self::capacity(matches!(source.store, Store::Resident(..)), source.format, self.workspace);
        if source.len <= capacity {
            let (text, mut items) = source.load(ngram, offset, words)?;
            return self.group(text.borrow(), &mut items, ngram, offset, visitor);
        }
        self.spare = Vec::new();
        let (unloaded, span) = (self.workspace.share(Self::WINDOWS), ngram.mask.span());
        let mut histogram = Histogram::new(words, unloaded / 16);
        source.for_each(ngram, |window| {
            histogram.add(window.word_after(span, offset));
            Ok(())
        })?;
        let total = histogram.total();
        if histogram.seen.len() == 1 && total > capacity && source.stream_len <= source.passes() * total {
            ngram.fill(offset, WordId(histogram.seen.start));
            drop(histogram);
            let source = &Source { len: total, ..*source };
            if total >= self.min_freq {
                for next in self.visit(ngram, Held::Streamed(source), visitor)? {
                    self.split_source(source, ngram, next, WordId::FIRST..self.word_limit, visitor)?;
                }
            }
            ngram.clear(offset);
            return Ok(());
        }
        let passes = histogram.ranges(capacity).0;
        if total <= capacity || passes.len() as u64 * source.stream_len <= source.passes() * total {
            drop(histogram);
            for (words, len) in
                passes.into_iter().filter(|range| range.1 >= self.min_freq).collect::<Vec<_>>()
            {
                self.split_source(&Source { len, ..*source }, ngram, offset, words, visitor)?;
            }
            return Ok(());
        }
        // Ranges that fit near the processor, unless that would take too many buffers.
        let target = Self::capacity(false, source.format, self.workspace).min(1 << 16).max(total / 128);
        let (ranges, range_of_bin) = histogram.ranges(target);
        let scattered = Windows::new(self.workspace, 1, ranges.len());
        let mut output = scattered.sender_within(0, unloaded / 2, self.workspace)?;
        let (mut previous, mut buffer) = (vec![Previous::default(); ranges.len()], [0; ROOM + 8]);
        source.for_each(ngram, |window| {
            let Some(bin) = histogram.bin(window.word_after(span, offset)) else { return Ok(()) };
            let stream = usize::from(range_of_bin[bin]);
            output.send_packed(stream, |record| {
                source.format.put(window, &mut previous[stream], &mut buffer, record)
            })
        })?;
        output.finish()?;
        drop((histogram, range_of_bin));
        for (stream, (words, len)) in ranges.into_iter().enumerate() {
            let source = Source { store: Store::Staged(&scattered), stream, stream_len: len, len, ..*source };
            if len >= self.min_freq {
                self.split_source(&source, ngram, offset, words, visitor)?;
            }
        }
        Ok(())
    }
}
