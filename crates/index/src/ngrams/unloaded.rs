//! Splits occurrences that are not loaded yet, and may not fit in memory.
//!
//! Those that do not are taken a range of their next word at a time. They are read again for each range, or scattered
//! over the ranges first, which they leave memory for only as a last resort. Those of a single ngram are streamed.

use std::ops::Range;

use mwu_runtime::os::limit_freed_memory;
use mwu_runtime::{Result, Workspace};

use super::Ngram;
use super::histogram::Histogram;
use super::occurrences::Held;
use super::refine::{Buffers, Limits, Refiner, Visitor};
use super::source::{Source, Store};
use super::staged::{Previous, Windows};
use crate::WordId;

/// The windows of a range this small stay near the processor.
const CACHED_RANGE: u64 = 1 << 16;
/// Ranges grow rather than outnumber this in one pass, since each has a buffer.
const RANGES: u64 = 128;
/// Staged windows are read up to this often to keep those that are scattered off the disk.
const MOST_PASSES: u64 = 8;

/// Ranges of the word at `offset` after an ngram, each with its number of windows.
struct Scatter<'a> {
    offset: usize,
    histogram: &'a Histogram,
    ranges: &'a [(Range<u32>, u64)],
    range_of_bin: &'a [u16],
}

impl Refiner<'_> {
    /// Visits `ngram`, which all the wanted windows of `source` hold, and all that extend it.
    pub fn descend_source(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        if source.len >= self.min_freq {
            for next in self.visit(ngram, Held::Streamed(source), visitor)? {
                self.split_source(source, ngram, next, WordId::FIRST..self.word_limit, visitor)?;
            }
        }
        Ok(())
    }

    /// Visits every repeated extension of `ngram` by one of `words` at `offset`, with all that extend those.
    pub fn split_source(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        offset: usize,
        words: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let capacity = self.limits.capacity(source.shared_text().is_some(), source.format);
        if source.len < self.min_freq || words.is_empty() {
            return Ok(());
        } else if offset == 1 && !source.branches.is_empty() && source.len > self.limits.target.min(capacity)
        {
            return self.split_branches(source, ngram, words, visitor);
        } else if source.len <= capacity {
            return self.split_loaded(source, ngram, offset, words, visitor);
        }
        self.buffers = Buffers::default();
        let mut histogram = Histogram::new(words, self.limits.memory / 16);
        source.for_each_word(ngram, offset, |word| histogram.add(word))?;
        let total = histogram.total();
        let is_cheap = |passes: usize| passes as u64 * source.stream_len <= source.passes() * total;
        if histogram.seen.len() == 1 && total > capacity && is_cheap(1) {
            ngram.fill(offset, WordId(histogram.seen.start));
            drop(histogram);
            self.descend_source(&Source { len: total, ..*source }, ngram, visitor)?;
            ngram.clear(offset);
            return Ok(());
        }
        let passes = histogram.ranges(capacity).0;
        if total > capacity && !is_cheap(passes.len()) {
            return self.split_scattered(source, ngram, offset, histogram, visitor);
        }
        drop(histogram);
        let mut passes = passes.into_iter();
        passes.try_for_each(|(words, len)| {
            self.split_source(&Source { len, ..*source }, ngram, offset, words, visitor)
        })
    }

    fn split_loaded(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        offset: usize,
        words: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let mut items = std::mem::take(&mut self.buffers.items);
        let mut text = self.buffers.text.take().unwrap_or_else(|| source.format.text());
        source.load(ngram, offset, words, &mut text, &mut items)?;
        self.group(source.shared_text().unwrap_or(&text), &mut items, ngram, offset, visitor)?;
        (self.buffers.text, self.buffers.items) = (Some(text), items);
        Ok(())
    }

    /// Splits one word by the next, a few of its branches at a time.
    fn split_branches(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        words: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let (all, target) =
            (source.branches, self.limits.target.min(self.limits.capacity(false, source.format)));
        let mut start = all.partition_point(|branch| branch.seconds.end <= words.start);
        let last = all.partition_point(|branch| branch.seconds.start < words.end);
        while start < last {
            let (mut end, mut len) = (start + 1, all[start].len);
            while end < last && len + all[end].len <= target {
                (end, len) = (end + 1, len + all[end].len);
            }
            let branches = if end - start > 1 { &all[start..end] } else { &[] };
            let some = Source { stream: source.stream + start, branches, stream_len: len, len, ..*source };
            let seconds = all[start].seconds.start.max(words.start)..all[end - 1].seconds.end.min(words.end);
            self.split_source(&some, ngram, 1, seconds, visitor)?;
            start = end;
        }
        Ok(())
    }

    /// Splits the windows that `histogram` has counted, in ranges to which they are copied first.
    fn split_scattered(
        &mut self,
        source: &Source,
        ngram: &mut Ngram,
        offset: usize,
        histogram: Histogram,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let (outer, total) = (self.limits, histogram.total());
        // Half of the memory holds scattered windows and the histogram, while the other half loads a range.
        let room = outer.room + outer.memory / 8 * 3;
        let held = (room / source.format.usual_size(offset)) as u64;
        let stays = source.shared_text().is_none()
            && total.div_ceil(held.max(1)) * source.stream_len <= MOST_PASSES * total;
        let (held, workspace) = match stays {
            true => (held, self.workspace.with_own_pool(room)),
            false => (total, self.workspace.clone()),
        };
        self.limits = match stays {
            true => Limits { memory: outer.memory / 2, room: 0, ..outer },
            false => Limits { memory: outer.memory - outer.memory / 12, ..outer },
        };
        let target =
            self.limits.capacity(false, source.format).min(CACHED_RANGE).max(held.min(total) / RANGES);
        let (ranges, range_of_bin) = histogram.ranges(target);
        let scatter = Scatter { offset, histogram: &histogram, ranges: &ranges, range_of_bin: &range_of_bin };
        let mut start = 0;
        while start < ranges.len() {
            let (mut end, mut len) = (start + 1, ranges[start].1);
            while end < ranges.len() && len + ranges[end].1 <= held {
                (end, len) = (end + 1, len + ranges[end].1);
            }
            self.buffers = Buffers::default();
            let scattered = scatter.write(source, ngram, start..end, outer.memory / 8, &workspace)?;
            for (stream, (words, len)) in ranges[start..end].iter().cloned().enumerate() {
                let store = Store::Staged(&scattered);
                let source = Source { store, stream, branches: &[], stream_len: len, len, ..*source };
                self.split_source(&source, ngram, offset, words, visitor)?;
            }
            start = end;
        }
        (self.limits, self.buffers) = (outer, Buffers::default());
        // The next load could not use the small buffers that scattered windows have freed.
        limit_freed_memory(self.workspace.memory);
        Ok(())
    }
}

impl Scatter<'_> {
    /// Copies the windows of some of the ranges to a stream for each, through buffers of `memory` bytes.
    fn write(
        &self,
        source: &Source,
        ngram: &Ngram,
        ranges: Range<usize>,
        memory: usize,
        workspace: &Workspace,
    ) -> Result<Windows> {
        let scattered = Windows::new(workspace, 1, ranges.len());
        let mut output = scattered.sender_within(0, memory.min(ranges.len() << 16), workspace)?;
        let mut previous = vec![Previous::default(); ranges.len()];
        let words = self.ranges[ranges.start].0.start..self.ranges[ranges.end - 1].0.end;
        let (format, unseen) = (source.format, source.format.unseen(ngram.mask.with(self.offset)));
        source.for_each_with(ngram, self.offset, words, |window, word| {
            let bin = self.histogram.bin(word).expect("the ranges are the histogram's");
            let stream = usize::from(self.range_of_bin[bin]) - ranges.start;
            output.send_packed(stream, |record| format.put(window, unseen, &mut previous[stream], record))
        })?;
        output.finish().map(|()| scattered)
    }
}
