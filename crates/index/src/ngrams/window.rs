//! The record that is shuffled: a word and those that follow it, up to the next boundary.
//!
//! Its bytes are the number of tokens, their words, and their tags, each field as narrow as the vocabulary
//! allows. Records are routed, stored and compared in this form, and never decoded as a whole. Where
//! the scope asks for it, the length of a [`Context`] and that context follow.

use mwu_runtime::bytes::width_of;
use mwu_runtime::{ByHand, Exchange};
use serde::{Deserialize, Serialize};

use super::Context;
use crate::store::shard::Layer;
use crate::{MAX_WINDOW, Mask, Snapshot, TagId, Tags, WordId};

/// Bytes that must follow the last record of a buffer, since fields are read with loads of a fixed size.
pub(super) const PADDING: usize = 64;
const KEY: usize = 24;

/// Windows in their packed form, which a [`WindowLayout`] reads.
pub(super) type Windows = Exchange<Window<'static>, ByHand>;

/// The tags of an occurrence under a mask, in a form that sorts as [`Tags`] do.
pub type TagKey = [u8; KEY];

/// The width of each field, in bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct WindowLayout {
    pub word: usize,
    pub tag: usize,
    /// 0 if records have no context.
    pub spelling: usize,
}

/// The big-endian number in the first `width` of four or more bytes.
#[inline]
pub(super) fn field(bytes: &[u8], width: usize) -> u32 {
    (u64::from(u32::from_be_bytes(*bytes.first_chunk().expect("buffers are padded"))) >> (32 - 8 * width))
        as u32
}

impl WindowLayout {
    pub fn new(snapshot: &Snapshot, has_context: bool) -> Self {
        let width = |layer, is_used| if is_used { width_of(snapshot.id_limit(layer).into()) } else { 0 };
        Self {
            word: width(Layer::Words, true),
            tag: width(Layer::Tags, snapshot.is_tagged()),
            spelling: width(Layer::Spellings, has_context),
        }
    }

    /// The bytes in a record of `len` tokens, up to its context.
    #[inline]
    pub fn size(self, len: usize) -> usize {
        1 + len * (self.word + self.tag)
    }

    /// The most bytes in a record of `len` tokens.
    pub fn greatest_size(self, len: usize) -> usize {
        self.size(len) + if self.spelling > 0 { 1 + Context::greatest_size(self, len) } else { 0 }
    }

    /// The bytes in the record at the start of `bytes`.
    #[inline]
    fn size_at(self, bytes: &[u8]) -> usize {
        let size = self.size(bytes[0].into());
        if self.spelling > 0 { size + 1 + usize::from(bytes[size]) } else { size }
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
            next += self.size_at(&padded[start..]);
            Some(start)
        })
    }

    /// Ones in the bytes of the tags under `mask`.
    pub fn tag_filter(self, mask: Mask) -> TagKey {
        let mut filter = [0; KEY];
        mask.offsets().for_each(|offset| filter[offset * self.tag..][..self.tag].fill(0xff));
        filter
    }

    #[inline]
    pub fn tags(self, key: &TagKey) -> Tags {
        // Whole registers in and out: narrow stores that are read back as one would stall.
        let wide: [u16; KEY / 2] = match self.tag {
            1 => key.first_chunk().expect("half of the key").map(u16::from),
            _ => bytemuck::cast::<_, [u16; KEY / 2]>(*key).map(u16::from_be),
        };
        bytemuck::cast(*wide.first_chunk::<MAX_WINDOW>().expect("the key has room to spare"))
    }
}

/// One field of every token of a block, packed so that a window's share is one copy.
#[derive(Default)]
pub(super) struct PackedField {
    bytes: Vec<u8>,
    width: usize,
}

impl PackedField {
    /// Big-endian, so that the bytes sort as the values do.
    pub fn fill(&mut self, width: usize, values: impl ExactSizeIterator<Item = u32>) {
        self.width = width;
        self.bytes.resize(values.len() * width + PADDING, 0);
        let bytes = &mut self.bytes[..];
        for (index, value) in values.enumerate() {
            bytes[index * width..][..4].copy_from_slice(&(value << (32 - 8 * width)).to_be_bytes());
        }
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
    layout: WindowLayout,
}

impl<'a> Window<'a> {
    #[inline]
    fn len(self) -> usize {
        self.bytes[0].into()
    }

    pub(super) fn record(self) -> &'a [u8] {
        &self.bytes[..self.layout.size_at(self.bytes)]
    }

    /// The word at `offset`, or [`WordId::NONE`] past the boundary.
    #[inline]
    pub fn word(self, offset: usize) -> WordId {
        let four = self.bytes[1 + offset * self.layout.word..][..4].try_into().expect("four bytes");
        let word = u32::from_be_bytes(four) >> (32 - 8 * self.layout.word);
        WordId(if offset < self.len() { word } else { 0 })
    }

    /// The tag at `offset`, or [`TagId::NONE`] past the boundary.
    #[inline]
    pub fn tag(self, offset: usize) -> TagId {
        let WindowLayout { word, tag, .. } = self.layout;
        let tag = field(&self.bytes[1 + self.len() * word + offset * tag..], tag);
        TagId(if offset < self.len() { tag as u16 } else { 0 })
    }

    /// The scope must have asked for it.
    #[inline]
    pub fn context(self) -> Context<'a> {
        Context::new(&self.bytes[self.layout.size(self.len()) + 1..], self.layout)
    }

    #[inline(always)]
    pub(super) fn tags(self, filter: &TagKey) -> TagKey {
        let tags = &self.bytes[1 + self.len() * self.layout.word..][..KEY];
        let eight =
            |bytes: &[u8], at: usize| u64::from_ne_bytes(bytes[at..at + 8].try_into().expect("eight bytes"));
        let part = |at| eight(tags, at) & eight(filter, at);
        bytemuck::cast([part(0), part(8), part(16)])
    }
}
