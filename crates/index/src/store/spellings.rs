//! How the tokens of a shard were written: their spellings, and the spaces between them.

use mwu_runtime::Result;

use super::View;
use super::column::Column;
use super::file::StoreFile;
use super::manifest::Snapshot;
use super::shard::Layer;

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
