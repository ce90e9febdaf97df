//! What a [`Visitor`](super::Visitor) is shown of the corpus.

use mwu_runtime::{Result, Tally};

use super::source::Source;

use super::{Ngram, TagKey, TagPattern, Text, Window};
use crate::Mask;

#[derive(Clone, Copy)]
pub(super) enum Held<'a> {
    /// Items whose low halves are the starts of windows.
    InMemory(&'a Text, &'a [u64]),
    /// It has exactly as many as it says.
    Streamed(&'a Source<'a>),
}

/// All the occurrences of an ngram's words.
pub struct Occurrences<'a> {
    pub(super) held: Held<'a>,
    pub(super) ngram: &'a Ngram,
    pub(super) is_tagged: bool,
}

impl Occurrences<'_> {
    #[inline]
    pub fn count(&self) -> u64 {
        match self.held {
            Held::InMemory(_, items) => items.len() as u64,
            Held::Streamed(source) => source.len,
        }
    }

    /// Calls `each` with every occurrence, in no particular order.
    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(Window) -> Result<()>) -> Result<()> {
        match self.held {
            Held::InMemory(text, items) => text.windows(items).try_for_each(|(window, _)| each(window)),
            Held::Streamed(source) => self.stream(source, &mut each),
        }
    }

    /// Out of line, so that the usual case stays small.
    #[inline(never)]
    fn stream(&self, source: &Source, each: &mut dyn FnMut(Window) -> Result<()>) -> Result<()> {
        source.for_each(self.ngram, each)
    }

    /// Calls `each` with every way in which the ngram is tagged `least` times or more, in order, and with its
    /// count. The ngram itself must occur that often.
    #[inline]
    pub fn for_each_tagging(
        &self,
        tally: &mut Tally<{ size_of::<TagKey>() }>,
        least: u64,
        mut each: impl FnMut(TagPattern, u64) -> Result<()>,
    ) -> Result<()> {
        if !self.is_tagged {
            return each(TagPattern::default(), self.count());
        }
        if let Held::InMemory(text, items) = self.held {
            let pattern = |&item: &u64| text.window(item as u32).pattern(self.ngram.mask);
            let first = pattern(&items[0]);
            if items[1..].iter().all(|item| pattern(item) == first) {
                return each(first, self.count());
            }
        }
        self.for_each(|window| tally.add(window.pattern(self.ngram.mask).key()))?;
        tally.drain(least, |key, count| each(TagPattern::of_key(key), count))
    }
}

/// The occurrences of several repeated ngrams with one mask, ngram by ngram.
pub struct Groups<'a> {
    pub mask: Mask,
    pub(super) text: &'a Text,
    /// The high halves of a group's items are equal.
    pub(super) items: &'a [u64],
}

impl<'a> Groups<'a> {
    /// The number of occurrences of each ngram.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.items.chunk_by(|a, b| a >> 32 == b >> 32).map(<[u64]>::len)
    }

    /// The number of all occurrences.
    pub fn total(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn window(&self, occurrence: usize) -> Window<'a> {
        self.text.window(self.items[occurrence] as u32)
    }

    /// Every occurrence, in order.
    #[inline]
    pub fn windows(&self) -> impl Iterator<Item = Window<'a>> {
        self.text.windows(self.items).map(|(window, _)| window)
    }
}
