//! Finds repeated ngrams by splitting the occurrences of each one by the word at a later offset.
//!
//! A split is a sort in memory. Occurrences that do not fit are first scattered over ranges of that word,
//! on disk, and those of a single ngram that do not fit are streamed.

use std::cell::RefCell;
use std::ops::Range;

use mwu_runtime::{Result, Tally, Workspace};

use super::histogram::Histogram;
use super::window::{PADDING, TagKey, Window, WindowLayout, Windows};
use super::{Ngram, Scope, radix};
use crate::{Mask, Tags, WordId};

/// Is shown repeated ngrams.
pub trait Visitor {
    /// Returns whether the longer ngrams that start with this one are wanted.
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool>;

    /// Comes first in a partition whose ngrams all start with one word, which an earlier partition has shown
    /// by itself. That word occurs `count` times. Its longer ngrams come even if they were not wanted there.
    fn resume(&mut self, _count: u64) {}
}

/// Windows that are not loaded: one stream of an exchange.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub windows: &'a Windows,
    pub stream: usize,
    /// Only windows with a word at each of these offsets belong to it.
    pub filled: Mask,
    pub len: u64,
}

impl Source<'_> {
    fn for_each(&self, refiner: &Refiner, mut each: impl FnMut(Window) -> Result<()>) -> Result<()> {
        let mut padded = Vec::new();
        self.windows.frames(self.stream, |frame| {
            refiner.workspace.check()?;
            frame.clone_into(&mut padded);
            padded.extend([0; PADDING]);
            let windows = refiner.layout.starts(&padded).map(|start| refiner.layout.window(&padded[start..]));
            let belongs =
                |window: &Window| self.filled.offsets().all(|offset| window.word(offset) > WordId::RARE);
            windows.filter(belongs).try_for_each(&mut each)
        })
    }
}

#[derive(Clone, Copy)]
enum Held<'a> {
    /// Records, and items whose low halves are the starts of some.
    InMemory(&'a [u8], &'a [u64]),
    OnDisk(&'a Source<'a>),
}

/// All the occurrences of an ngram's words.
pub struct Occurrences<'a> {
    held: Held<'a>,
    mask: Mask,
    refiner: &'a Refiner<'a>,
}

impl Occurrences<'_> {
    pub fn count(&self) -> u64 {
        match self.held {
            Held::InMemory(_, items) => items.len() as u64,
            Held::OnDisk(source) => source.len,
        }
    }

    /// Calls `each` with every occurrence, in no particular order.
    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(Window) -> Result<()>) -> Result<()> {
        match self.held {
            Held::InMemory(bytes, items) => items
                .iter()
                .try_for_each(|&item| each(self.refiner.layout.window(&bytes[item as u32 as usize..]))),
            Held::OnDisk(source) => source.for_each(self.refiner, each),
        }
    }

    /// Calls `each` with every occurrence, in the order of the corpus. `starts` is a buffer to reuse.
    #[inline]
    pub fn for_each_in_order(
        &self,
        starts: &mut Vec<u32>,
        mut each: impl FnMut(Window) -> Result<()>,
    ) -> Result<()> {
        // Records are written, scattered and loaded in that order.
        let Held::InMemory(bytes, items) = self.held else { return self.for_each(each) };
        starts.clear();
        starts.extend(items.iter().map(|&item| item as u32));
        starts.sort_unstable();
        starts.iter().try_for_each(|&start| each(self.refiner.layout.window(&bytes[start as usize..])))
    }

    /// Calls `each` with every way in which the ngram is tagged `least` times or more, in order, and with its
    /// count. The ngram itself must occur that often.
    #[inline]
    pub fn for_each_tagging(
        &self,
        tally: &mut Tally<{ size_of::<TagKey>() }>,
        least: u64,
        mut each: impl FnMut(&Tags, u64) -> Result<()>,
    ) -> Result<()> {
        let layout = self.refiner.layout;
        if layout.tag == 0 {
            return each(&Tags::default(), self.count());
        }
        let filter = &self.refiner.tag_filters[self.mask.index()];
        if let Held::InMemory(bytes, items) = self.held {
            let tags = |&item: &u64| layout.window(&bytes[item as u32 as usize..]).tags(filter);
            let first = tags(&items[0]);
            if items[1..].iter().all(|item| tags(item) == first) {
                return each(&layout.tags(&first), self.count());
            }
        }
        self.for_each(|window| tally.add(window.tags(filter)))?;
        tally.drain(least, |key, count| each(&layout.tags(key), count))
    }
}

pub(super) struct Refiner<'a> {
    layout: WindowLayout,
    min_freq: u64,
    /// One more than the greatest word id.
    word_limit: u32,
    /// For each mask, the later offsets that extend it.
    extensions: Vec<Mask>,
    tag_filters: Vec<TagKey>,
    capacity: u64,
    /// The second buffer of a radix sort.
    spare: RefCell<Vec<u64>>,
    workspace: &'a Workspace,
}

mwu_runtime::shares!(Refiner<'_> {
    /// The windows that are loaded. While too many are scattered, half of it is buffers, and a little a histogram.
    WINDOWS = 1 / 2,
    RADIX = 1 / 16,
});

impl<'a> Refiner<'a> {
    /// The most windows that are held in memory.
    pub fn capacity(layout: WindowLayout, window: usize, workspace: &Workspace) -> u64 {
        (workspace.share(Self::WINDOWS) / (layout.greatest_size(window) + size_of::<u64>())).max(2) as u64
    }

    pub fn new(layout: WindowLayout, scope: &Scope, word_limit: u32, workspace: &'a Workspace) -> Self {
        let masks = Mask::all(scope.window());
        let mut extensions = vec![Mask(0); masks.clone().count()];
        for mask in &scope.masks {
            for offset in mask.offsets().skip(1) {
                let extension = &mut extensions[mask.before(offset).index()];
                *extension = extension.with(offset);
            }
        }
        let tag_filters = masks.map(|mask| layout.tag_filter(mask)).collect();
        let capacity = Self::capacity(layout, scope.window(), workspace);
        Self {
            layout,
            min_freq: scope.min_freq,
            word_limit,
            extensions,
            tag_filters,
            capacity,
            spare: RefCell::default(),
            workspace,
        }
    }

    pub fn walk(&self, source: &Source, words: Range<u32>, visitor: &mut impl Visitor) -> Result<()> {
        self.split_source(source, &mut Ngram::default(), 0, words, visitor)
    }

    /// Visits only `word`, with which all the windows start.
    pub fn visit_word(&self, source: &Source, word: WordId, visitor: &mut impl Visitor) -> Result<()> {
        self.visit(&Ngram::of_word(word), Held::OnDisk(source), visitor).map(drop)
    }

    /// Visits the ngrams of such windows whose second word stands at `offset`. Those words lie in `seconds`.
    pub fn walk_after(
        &self,
        source: &Source,
        word: WordId,
        offset: usize,
        seconds: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        self.split_source(source, &mut Ngram::of_word(word), offset, seconds, visitor)
    }

    /// Shows `ngram` to the visitor, and returns the offsets by which to split it next. The last comes
    /// first, since a gap sorts before any word.
    #[inline]
    fn visit<V: Visitor>(
        &self,
        ngram: &Ngram,
        held: Held,
        visitor: &mut V,
    ) -> Result<impl Iterator<Item = usize> + use<V>> {
        let is_wanted = visitor.visit(ngram, &Occurrences { held, mask: ngram.mask, refiner: self })?;
        let mut offsets = if is_wanted { self.extensions[ngram.mask.index()] } else { Mask(0) };
        Ok(std::iter::from_fn(move || {
            let offset = offsets.span().checked_sub(1)?;
            offsets = offsets.without(offset);
            Some(offset)
        }))
    }

    /// Visits every repeated extension of `ngram` by a word at `offset`, with all that extend those.
    fn split(
        &self,
        bytes: &[u8],
        items: &mut [u64],
        ngram: &mut Ngram,
        offset: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let word_of = |item: u64| self.layout.window(&bytes[item as u32 as usize..]).word(offset);
        // Most groups are pairs, and most pairs part here.
        if let [a, b] = *items
            && self.min_freq == 2
        {
            if word_of(a) == word_of(b) && word_of(a) > WordId::RARE {
                ngram.fill(offset, word_of(a));
                for next in self.visit(ngram, Held::InMemory(bytes, items), visitor)? {
                    self.split(bytes, items, ngram, next, visitor)?;
                }
                ngram.clear(offset);
            }
            return Ok(());
        }
        // An item becomes its word above its start. Those with a word then move to the front, without a
        // branch. In one loop, each cache miss would wait for the move before it.
        items.iter_mut().for_each(|item| *item = u64::from(word_of(*item).0) << 32 | u64::from(*item as u32));
        let mut live = 0;
        for index in 0..items.len() {
            let has_word = items[index] >> 32 > WordId::RARE.0.into();
            items.swap(index, live);
            live += usize::from(has_word);
        }
        if (live as u64) < self.min_freq {
            return Ok(());
        }
        if live < radix::LEAST {
            items[..live].sort_unstable();
        } else {
            let (bits, most) =
                (self.word_limit.ilog2() + 1, self.workspace.share(Self::RADIX) / size_of::<u64>());
            radix::sort_by_word(&mut items[..live], bits, &mut self.spare.borrow_mut(), most);
        }
        for group in items[..live].chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            if group.len() as u64 >= self.min_freq {
                ngram.fill(offset, WordId((group[0] >> 32) as u32));
                for next in self.visit(ngram, Held::InMemory(bytes, group), visitor)? {
                    self.split(bytes, group, ngram, next, visitor)?;
                }
            }
        }
        ngram.clear(offset);
        Ok(())
    }

    /// As [`split`](Self::split), for windows on disk whose words at `offset` lie in `words`.
    fn split_source(
        &self,
        source: &Source,
        ngram: &mut Ngram,
        offset: usize,
        words: Range<u32>,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        if source.len <= self.capacity {
            let (bytes, mut items) = self.load(source)?;
            return self.split(&bytes, &mut items, ngram, offset, visitor);
        }
        let unloaded = self.workspace.share(Self::WINDOWS);
        let mut histogram = Histogram::new(words, unloaded / 16);
        source.for_each(self, |window| {
            histogram.add(window.word(offset));
            Ok(())
        })?;
        if histogram.seen.len() == 1 && histogram.total() > self.capacity {
            // One word, which needs no copy to stand alone.
            let filled =
                if histogram.total() < source.len { source.filled.with(offset) } else { source.filled };
            let source = &Source { filled, len: histogram.total(), ..*source };
            if source.len >= self.min_freq {
                ngram.fill(offset, WordId(histogram.seen.start));
                for next in self.visit(ngram, Held::OnDisk(source), visitor)? {
                    self.split_source(source, ngram, next, WordId::FIRST..self.word_limit, visitor)?;
                }
                ngram.clear(offset);
            }
            return Ok(());
        }
        // Ranges that fit near the processor, unless that would take too many buffers.
        let target = self.capacity.min(1 << 21).max(histogram.total() / 128);
        let (ranges, range_of_bin) = histogram.ranges(target);
        let scattered = Windows::new(self.workspace, 1, ranges.len());
        let mut output = scattered.sender_within(0, unloaded / 2, self.workspace)?;
        source.for_each(self, |window| match histogram.bin(window.word(offset)) {
            Some(bin) => output
                .send_packed(range_of_bin[bin].into(), |record| record.extend_from_slice(window.record())),
            None => Ok(()),
        })?;
        output.finish()?;
        drop((histogram, range_of_bin));
        for (stream, (words, len)) in
            ranges.into_iter().enumerate().filter(|(_, range)| range.1 >= self.min_freq)
        {
            self.split_source(
                &Source { windows: &scattered, stream, filled: Mask(0), len },
                ngram,
                offset,
                words,
                visitor,
            )?;
        }
        Ok(())
    }

    fn load(&self, source: &Source) -> Result<(Vec<u8>, Vec<u64>)> {
        self.workspace.check()?;
        let mut bytes = Vec::new();
        source.windows.append_to(source.stream, &mut bytes)?;
        bytes.extend([0; PADDING]);
        let mut items = Vec::with_capacity(source.len as usize);
        items.extend(self.layout.starts(&bytes).map(|start| start as u64));
        Ok((bytes, items))
    }
}
