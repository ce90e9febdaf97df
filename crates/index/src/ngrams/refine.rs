//! Finds repeated ngrams by splitting the occurrences of each one by the word at a later offset.
//!
//! A split is a sort in memory. For occurrences that do not fit, see [`unloaded`](super::unloaded).

use mwu_runtime::{Result, Workspace};

use super::occurrences::Held;
use super::source::Source;
use super::staged::WindowFormat;
use super::text::{AHEAD, word_after};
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
    pub min_freq: u64,
    is_tagged: bool,
    /// One more than the greatest word id.
    pub word_limit: u32,
    extensions: Vec<Mask>,
    pub limits: Limits,
    pub buffers: Buffers,
    pub workspace: &'a Workspace,
}

/// How many windows are taken at once.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Limits {
    /// The bytes for the windows that are loaded.
    pub memory: usize,
    /// Further bytes, in which scattered windows may stay.
    pub room: usize,
    /// More windows than this are loaded together only if that saves reading them again.
    pub target: u64,
}

impl Limits {
    /// The most windows that are loaded at once.
    pub fn capacity(self, is_resident: bool, format: WindowFormat) -> u64 {
        (self.memory / Source::loaded_size(is_resident, format)).max(2) as u64
    }
}

/// What is kept from one load to the next, since fresh pages cost more than filling them does.
#[derive(Default)]
pub(super) struct Buffers {
    pub text: Option<Text>,
    pub items: Vec<u64>,
    /// The second buffer of a radix sort.
    spare: Vec<u64>,
}

mwu_runtime::shares!(Refiner<'_> {
    /// The windows that are loaded. While too many are scattered, part of it holds those, and a little a histogram.
    pub WINDOWS = 1 / 2,
});

impl<'a> Refiner<'a> {
    pub fn new(snapshot: &Snapshot, scope: &Scope, limits: Limits, workspace: &'a Workspace) -> Self {
        Self {
            min_freq: scope.min_freq,
            is_tagged: snapshot.is_tagged(),
            word_limit: snapshot.id_limit(Layer::Words),
            extensions: scope.extensions(),
            limits,
            buffers: Buffers::default(),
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
        let word_of = |item: u64| word_after(text.window(item as u32).words(), span, offset);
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
    pub fn group(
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
            radix::sort_by_word(items, self.word_limit.ilog2() + 1, &mut self.buffers.spare);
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
}
