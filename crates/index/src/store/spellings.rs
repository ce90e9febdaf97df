//! How the tokens of a shard were written: their spellings, and the spaces between them.

use std::ops::Range;

use mwu_runtime::Result;

use super::View;
use super::column::Column;
use super::file::StoreFile;
use super::manifest::Snapshot;
use super::shard::{Layer, layer};

/// The columns of a shard's spellings, after its ids. A bitmap is a column of bytes, which ends at its last set bit.
pub(crate) mod column {
    /// The ids whose spelling is a normalised form, and is there only because it differs from its lemma.
    pub const PLAIN_FORMS: usize = 4;
    /// A bitmap of the positions that had no space before them.
    pub const GLUED: usize = 5;
    /// A bitmap of those that had one.
    pub const SPACED: usize = 6;
    /// One value: 1 if all other tokens than the glued had one, and the bitmap of those is left out.
    pub const REST_IS_SPACED: usize = 7;
    /// For every 64 positions, a bit for each whose id is not 0. The column of ids has only those. In version 1 it has
    /// all, and this one is missing.
    pub const SPELLED: usize = 8;
    /// How many bits are set before every `RANK_STEP` of those numbers.
    pub const RANKS: usize = 9;
    pub const RANK_STEP: usize = 8;
}

/// The id at each position of any layer. Most spellings are 0, and those are not stored.
pub(crate) struct Ids<'a> {
    stored: Column<'a>,
    /// The columns `SPELLED` and `RANKS`.
    sparse: Option<[Column<'a>; 2]>,
}

impl<'a> Ids<'a> {
    pub fn new(file: &'a StoreFile, layer: Layer) -> Self {
        let is_sparse = layer == Layer::Spellings && file.columns() > column::RANKS;
        let sparse = is_sparse.then(|| [column::SPELLED, column::RANKS].map(|index| file.column(index)));
        Self { stored: file.column(layer::IDS), sparse }
    }

    /// How many are stored. If none is, all are 0.
    pub fn len(&self) -> usize {
        self.stored.len()
    }

    pub fn out_of_range(&self) -> mwu_runtime::Error {
        self.stored.out_of_range()
    }

    /// How many positions before `position` have a stored id.
    fn rank([spelled, ranks]: &[Column; 2], position: usize) -> Result<usize> {
        let (last, step) = (position / 64, position / 64 / column::RANK_STEP);
        let within = (spelled.get(last)? & ((1 << (position % 64)) - 1)).count_ones() as usize;
        (step * column::RANK_STEP..last)
            .try_fold(ranks.get(step)? + within, |rank, at| Ok(rank + spelled.get(at)?.count_ones() as usize))
    }

    pub fn get(&self, position: usize) -> Result<usize> {
        match &self.sparse {
            _ if self.len() == 0 => Ok(0),
            None => self.stored.get(position),
            Some([spelled, _]) if spelled.get(position / 64)? >> (position % 64) & 1 == 0 => Ok(0),
            Some(sparse) => self.stored.get(Self::rank(sparse, position)?),
        }
    }

    /// Calls `each` with the ids of `positions`, in order.
    #[inline]
    pub fn for_each(&self, positions: Range<usize>, mut each: impl FnMut(usize) -> Result<()>) -> Result<()> {
        const BATCH: usize = 4096;
        let Some(sparse @ [spelled, _]) = self.sparse.as_ref().filter(|_| !positions.is_empty()) else {
            return self.stored.for_each(positions, each);
        };
        let (mut next, mut ids) = (Self::rank(sparse, positions.start)?, [0u32; BATCH]);
        for base in (positions.start - positions.start % 64..positions.end).step_by(BATCH) {
            let batch = base.max(positions.start)..positions.end.min(base + BATCH);
            ids.fill(0);
            for first in (base..batch.end).step_by(64) {
                let mut bits = spelled.get(first / 64)? & usize::MAX << batch.start.saturating_sub(first);
                while bits != 0 {
                    ids[first - base + bits.trailing_zeros() as usize] = self.stored.get(next)? as u32;
                    (next, bits) = (next + 1, bits & (bits - 1));
                }
            }
            ids[batch.start - base..batch.end - base].iter().try_for_each(|&id| each(id as usize))?;
        }
        Ok(())
    }
}

fn bit(bitmap: &Column, position: usize) -> Result<bool> {
    Ok(position / 8 < bitmap.len() && bitmap.get(position / 8)? >> (position % 8) & 1 == 1)
}

/// The spaces of one shard.
pub(crate) struct Spacing<'a> {
    glued: Column<'a>,
    spaced: Column<'a>,
    rest_is_spaced: bool,
}

impl<'a> Spacing<'a> {
    pub fn new(spellings: &'a StoreFile) -> Result<Self> {
        let rest_is_spaced = bit(&spellings.column(column::REST_IS_SPACED), 0)?;
        Ok(Self {
            glued: spellings.column(column::GLUED),
            spaced: spellings.column(column::SPACED),
            rest_is_spaced,
        })
    }

    /// Whether a space stood before the token at `position`, if the corpus said.
    pub fn before(&self, position: usize) -> Result<Option<bool>> {
        if bit(&self.glued, position)? {
            return Ok(Some(false));
        }
        Ok((self.rest_is_spaced || bit(&self.spaced, position)?).then_some(true))
    }
}

impl Snapshot {
    /// Whether it knows of any token whether a space stood before it.
    pub fn has_spacing(&self) -> bool {
        self.manifest.shards.iter().any(|shard| shard.has_spacing)
    }

    /// Sets to 0 those of `ids`, one for each of a shard's spellings, that are written just as the words in view.
    pub(crate) fn clear_plain_spellings(&self, shard: usize, ids: &mut [u32]) -> Result<()> {
        if self.view() != View::Forms {
            return Ok(());
        }
        let file = self.open_layer(shard, Layer::Spellings)?;
        let plain = file.column(column::PLAIN_FORMS);
        plain.for_each(0..plain.len(), |id| {
            ids.get_mut(id).map(|id| *id = 0).ok_or_else(|| plain.out_of_range())
        })
    }
}
