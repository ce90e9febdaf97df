//! Puts positions of a shard in order, in at most a bit for each position that the shard has.

use std::ops::Range;

use mwu_runtime::Result;

use crate::store::column::Column;

/// Whether a visit goes on.
pub type Flow = std::ops::ControlFlow<()>;

#[inline]
pub(super) fn until_break<T>(
    items: impl IntoIterator<Item = T>,
    mut each: impl FnMut(T) -> Result<Flow>,
) -> Result<Flow> {
    for item in items {
        if each(item)?.is_break() {
            return Ok(Flow::Break(()));
        }
    }
    Ok(Flow::Continue(()))
}

pub(super) enum PositionSet {
    List(Vec<usize>),
    Bitmap(Vec<u64>),
}

impl PositionSet {
    /// Room for `count` positions below `end`.
    pub fn new(count: usize, end: usize) -> Self {
        // Sorting a position costs about as much as passing over eight empty words of a bitmap.
        if count <= end / 512 { Self::List(Vec::new()) } else { Self::Bitmap(vec![0; end.div_ceil(64)]) }
    }

    #[inline]
    pub fn insert(&mut self, position: usize) {
        match self {
            Self::List(list) => list.push(position),
            Self::Bitmap(words) => words[position / 64] |= 1 << (position % 64),
        }
    }

    /// Inserts a range of a suffix array, whose positions must be below `end`.
    pub fn extend(&mut self, suffixes: &Column, range: Range<usize>, end: usize) -> Result<()> {
        suffixes.for_each(range, |position| {
            (position < end).then(|| self.insert(position)).ok_or_else(|| suffixes.out_of_range())
        })
    }

    pub fn in_order(self, each: impl FnMut(usize) -> Result<Flow>) -> Result<Flow> {
        match self {
            Self::List(mut list) => {
                list.sort_unstable();
                list.dedup();
                until_break(list, each)
            }
            Self::Bitmap(words) => {
                let ones = |(index, mut word): (usize, u64)| {
                    std::iter::from_fn(move || {
                        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                        word &= word - 1;
                        Some(64 * index + bit)
                    })
                };
                until_break(words.into_iter().enumerate().flat_map(ones), each)
            }
        }
    }
}
