//! The words of an ngram, and its tags.

use serde::{Deserialize, Serialize};

use crate::{MAX_WINDOW, Mask, TagId, Tags, WordId};

/// Words under a mask. Ngrams sort by their words, offset by offset, and a gap before any word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ngram {
    /// [`WordId::NONE`] outside the mask.
    pub words: [WordId; MAX_WINDOW],
    pub mask: Mask,
}

impl Ngram {
    pub(super) fn of_word(word: WordId) -> Self {
        let mut ngram = Self::default();
        ngram.fill(0, word);
        ngram
    }

    #[inline]
    pub fn fill(&mut self, offset: usize, word: WordId) {
        (self.words[offset], self.mask) = (word, self.mask.with(offset));
    }

    #[inline]
    pub(super) fn clear(&mut self, offset: usize) {
        (self.words[offset], self.mask) = (WordId::NONE, self.mask.without(offset));
    }
}

/// The bytes of a [`TagPattern`], which sort as [`Tags`] do.
pub type TagKey = [u8; 24];

/// Tags under a mask, in three registers, which are masked, compared and hashed without a loop.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TagPattern(pub(super) [u64; 3]);

impl std::hash::Hash for TagPattern {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.0[0]) << 64 | u128::from(self.0[1]));
        state.write_u64(self.0[2]);
    }
}

impl TagPattern {
    /// The tags that fit, which is one more than an ngram has.
    pub(super) const LANES: usize = 12;

    /// For four bits of a mask, ones in the lanes that they keep.
    const FILTERS: [u64; 16] = {
        let (mut filters, mut byte) = ([[0; 8]; 16], 0);
        while byte < 8 * 16 {
            filters[byte / 8][byte % 8] = ((byte / 8) >> (byte % 8 / 2) & 1) as u8 * u8::MAX;
            byte += 1;
        }
        let (mut wide, mut bits) = ([0; 16], 0);
        while bits < 16 {
            wide[bits] = u64::from_ne_bytes(filters[bits]);
            bits += 1;
        }
        wide
    };

    #[inline]
    pub(super) fn new(tags: &[TagId; Self::LANES], mask: Mask) -> Self {
        let registers: [u64; 3] = bytemuck::cast(*tags);
        Self(std::array::from_fn(|at| registers[at] & Self::FILTERS[usize::from(mask.0 >> (4 * at) & 15)]))
    }

    /// The offsets at which two patterns differ.
    #[inline]
    pub(super) fn differences(self, other: Self) -> Mask {
        let [own, other] = [self, other].map(|pattern| bytemuck::cast::<_, [u16; Self::LANES]>(pattern.0));
        Mask(
            (0..Self::LANES).fold(0, |mask, offset| mask | u16::from(own[offset] != other[offset]) << offset),
        )
    }

    pub fn of_tag(tag: TagId) -> Self {
        Self::new(&[tag; Self::LANES], Mask(1))
    }

    /// The offsets that have a tag.
    #[inline]
    pub fn mask(self) -> Mask {
        self.differences(Self::default())
    }

    /// The bits for each tag with which one register holds any pattern of a corpus, if it can.
    pub fn narrow_bits(tags: usize, window: usize) -> Option<usize> {
        Some(tags.max(1).ilog2() as usize + 1).filter(|bits| bits * window <= 64 && window <= 8)
    }

    /// The pattern in one register, given the [`narrow_bits`](Self::narrow_bits).
    #[inline]
    pub fn narrow(self, bits: usize) -> u64 {
        self.tags()[..8].iter().rev().fold(0, |narrow, tag| narrow << bits | u64::from(tag.0))
    }

    #[inline]
    pub fn registers(self) -> [u64; 3] {
        self.0
    }

    /// The tags at the `kept` offsets, moved to start at offset 0.
    #[inline]
    pub fn part(self, kept: Mask) -> Self {
        let wide: [TagId; 2 * Self::LANES] = bytemuck::cast([self.0, [0; 3]]);
        Self::new(wide[kept.first()..].first_chunk().expect("half of the lanes are spare"), kept.shifted())
    }

    #[inline]
    pub fn tags(self) -> Tags {
        *bytemuck::cast::<_, [TagId; Self::LANES]>(self.0).first_chunk().expect("a lane is spare")
    }

    #[inline]
    pub fn key(self) -> TagKey {
        bytemuck::cast(bytemuck::cast::<_, [u16; Self::LANES]>(self.0).map(u16::to_be))
    }

    #[inline]
    pub fn of_key(key: &TagKey) -> Self {
        Self(bytemuck::cast(bytemuck::cast::<_, [u16; Self::LANES]>(*key).map(u16::from_be)))
    }
}
