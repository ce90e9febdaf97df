//! The numbers that stand for words, tags and the shapes of ngrams.

use serde::{Deserialize, Serialize};

/// The most words, gaps included, that an extracted ngram spans.
pub const MAX_WINDOW: usize = 11;

/// A word's place in the vocabulary. Ids sort as their words do, whatever the shards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WordId(pub u32);

impl WordId {
    /// A boundary in a text, or an empty slot in an ngram.
    pub const NONE: Self = Self(0);
    /// Any word that is too rare to be part of a repeated ngram.
    pub const RARE: Self = Self(1);
    /// The id of the first entry of a vocabulary.
    pub(crate) const FIRST: u32 = 2;
}

/// A tag's place in the [`Tagset`](crate::Tagset). Ids sort as their tags do.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct TagId(pub u16);

impl TagId {
    /// A boundary, an empty slot, or any slot of a corpus without tags.
    pub const NONE: Self = Self(0);
}

/// A spelling's place in the index's list of spellings, which is sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpellingId(pub u32);

impl SpellingId {
    /// The token is written just as its word.
    pub const PLAIN: Self = Self(0);
}

/// The tag at each offset of an ngram.
pub type Tags = [TagId; MAX_WINDOW];

/// A set of offsets: bit `i` stands for offset `i`. The mask of an ngram always holds offset 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mask(pub u16);

impl Mask {
    /// The mask of `len` adjacent words.
    #[inline]
    pub fn contiguous(len: usize) -> Self {
        Self((1 << len) - 1)
    }

    /// Every mask that holds offset 0 and spans at most `window` words.
    pub fn all(window: usize) -> impl Iterator<Item = Self> + Clone {
        (1..1 << window).step_by(2).map(Self)
    }

    /// The number of filled offsets.
    #[inline]
    pub fn slots(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The last offset, plus one.
    #[inline]
    pub fn span(self) -> usize {
        (u16::BITS - self.0.leading_zeros()) as usize
    }

    #[inline]
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    #[inline]
    pub fn is_contiguous(self) -> bool {
        self.0 & (self.0 + 1) == 0
    }

    #[inline]
    pub fn has(self, offset: usize) -> bool {
        u32::from(self.0) >> offset & 1 == 1
    }

    #[inline]
    pub fn with(self, offset: usize) -> Self {
        Self(self.0 | 1 << offset)
    }

    #[inline]
    pub fn without(self, offset: usize) -> Self {
        Self(self.0 & !(1 << offset))
    }

    /// The offsets before `offset`.
    #[inline]
    pub fn before(self, offset: usize) -> Self {
        Self(self.0 & Self::contiguous(offset).0)
    }

    /// The offsets from `offset` on.
    #[inline]
    pub fn starting_at(self, offset: usize) -> Self {
        Self(self.0 & !Self::contiguous(offset).0)
    }

    /// The same shape, moved to start at offset 0.
    #[inline]
    pub fn shifted(self) -> Self {
        Self(self.0 >> self.first())
    }

    #[inline]
    pub fn offsets(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let offset = (self.0 != 0).then(|| self.first())?;
            self.0 &= self.0 - 1;
            Some(offset)
        })
    }

    /// The place of this mask in a table of [`Mask::all`].
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0 >> 1)
    }
}
