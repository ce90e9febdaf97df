//! The record that is shuffled: a word and those that follow it, up to the next boundary.
//!
//! Its bytes are the number of tokens, their words, and their tags, each field as narrow as the vocabulary
//! allows. Records are routed, stored and compared in this form, and never decoded as a whole.

use mwu_runtime::bytes::width_of;
use serde::{Deserialize, Serialize};

use crate::store::shard::Layer;
use crate::{MAX_WINDOW, Mask, Snapshot, TagId, Tags, WordId};

/// Bytes that must follow the last record of a buffer, since fields are read with loads of a fixed size.
pub(super) const PADDING: usize = 64;
const KEY: usize = 24;

/// The tags of an occurrence under a mask, in a form that sorts as [`Tags`] do.
pub type TagKey = [u8; KEY];

/// The width of each field, in bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Layout {
    pub word: usize,
    pub tag: usize,
}

impl Layout {
    pub fn new(snapshot: &Snapshot) -> Self {
        let width = |layer| width_of(snapshot.id_limit(layer).into());
        Self { word: width(Layer::Words), tag: if snapshot.is_tagged() { width(Layer::Tags) } else { 0 } }
    }

    /// The bytes in a record of `len` tokens.
    #[inline]
    pub fn size(self, len: usize) -> usize {
        1 + len * (self.word + self.tag)
    }

    /// The record at the start of `bytes`.
    #[inline]
    pub fn window(self, bytes: &[u8]) -> Window<'_> {
        Window { bytes, layout: self }
    }

    /// Where each record of a padded buffer starts.
    #[inline]
    pub fn starts(self, padded: &[u8]) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let start = (next + PADDING < padded.len()).then_some(next)?;
            next += self.size(padded[start].into());
            Some(start)
        })
    }

    /// Ones in the bytes of the tags under `mask`.
    pub fn tag_filter(self, mask: Mask) -> TagKey {
        let mut filter = [0; KEY];
        mask.offsets().for_each(|offset| filter[offset * self.tag..][..self.tag].fill(0xff));
        filter
    }

    pub fn tags(self, key: &TagKey) -> Tags {
        std::array::from_fn(|offset| match self.tag {
            1 => TagId(key[offset].into()),
            _ => TagId(u16::from_be_bytes([key[2 * offset], key[2 * offset + 1]])),
        })
    }
}

/// One field of every token of a block, packed so that a window's share is one copy.
#[derive(Default)]
pub(super) struct Packed {
    bytes: Vec<u8>,
    width: usize,
}

impl Packed {
    /// Big-endian, so that the bytes sort as the values do.
    pub fn fill(&mut self, width: usize, values: impl Iterator<Item = u32>) {
        self.bytes.clear();
        self.width = width;
        for value in values {
            let end = self.bytes.len() + width;
            self.bytes.extend_from_slice(&(value << (32 - 8 * width)).to_be_bytes());
            self.bytes.truncate(end);
        }
        self.bytes.extend([0; PADDING]);
    }

    /// A copy of fixed size, cut back afterwards, is faster than one of the right size.
    #[inline]
    pub fn copy(&self, start: usize, len: usize, record: &mut Vec<u8>) {
        if self.width > 0 {
            let end = record.len() + len * self.width;
            record.extend_from_slice(&self.bytes[start * self.width..][..4 * (MAX_WINDOW + 1)]);
            record.truncate(end);
        }
    }
}

/// One occurrence of an ngram, with the words that follow it.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    bytes: &'a [u8],
    layout: Layout,
}

impl<'a> Window<'a> {
    #[inline]
    fn len(self) -> usize {
        self.bytes[0].into()
    }

    pub(super) fn record(self) -> &'a [u8] {
        &self.bytes[..self.layout.size(self.len())]
    }

    /// The word at `offset`, or [`WordId::NONE`] past the boundary.
    #[inline]
    pub fn word(self, offset: usize) -> WordId {
        let four = self.bytes[1 + offset * self.layout.word..][..4].try_into().expect("four bytes");
        let word = u32::from_be_bytes(four) >> (32 - 8 * self.layout.word);
        WordId(if offset < self.len() { word } else { 0 })
    }

    #[inline]
    pub(super) fn tags(self, filter: &TagKey) -> TagKey {
        let tags: &TagKey =
            self.bytes[1 + self.len() * self.layout.word..][..KEY].try_into().expect("padded");
        std::array::from_fn(|index| tags[index] & filter[index])
    }
}
