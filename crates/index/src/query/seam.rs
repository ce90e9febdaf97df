//! Matches that start in one shard and end in a later one, where a sentence was too long for a shard.

use mwu_runtime::Result;

use super::{Query, Slot};
use crate::Index;
use crate::store::column::Strings;
use crate::store::shard::{Class, HashedText, Shard, layer};
use crate::store::vocabulary::entry_text;

/// The token at `position`, as a slot that matches only it, or nothing at a sentence end.
fn token_at(shard: &Shard, position: usize) -> Result<Option<Slot>> {
    let Some(word) = shard.words.column(layer::IDS).get(position)?.checked_sub(1) else { return Ok(None) };
    let tag = shard.tags.as_ref().map(|tags| {
        entry_text(tags, &Strings::of(tags), tags.column(layer::IDS).get(position)?.saturating_sub(1))
    });
    Ok(Some(Slot { word: Some(Strings::of(&shard.words).text(word)?.into()), tag: tag.transpose()? }))
}

/// The last tokens of a shard, and the first that follow them.
pub(super) struct Seam {
    tokens: Vec<Option<Slot>>,
    /// The position of the first of them, and the end of the shard.
    first: usize,
    end: usize,
}

impl Seam {
    /// The positions at which a match of these words and tags starts that runs past the end of the shard.
    pub fn matches<'a>(
        &self,
        slots: impl Iterator<Item = (Option<&'a HashedText>, Option<&'a str>)> + Clone,
        keep_punctuation: bool,
    ) -> impl Iterator<Item = usize> {
        let is_match = move |((word, tag), token): ((Option<&HashedText>, Option<&str>), &Option<Slot>)| {
            let Some(Slot { word: Some(own), tag: own_tag }) = token else { return false };
            (keep_punctuation || own.text.starts_with(Class::Word as u8 as char))
                && word.is_none_or(|word| word == own)
                && (tag.is_none() || tag == own_tag.as_deref())
        };
        let len = slots.clone().count();
        ((self.end + 1).saturating_sub(len)..self.end).filter(move |start| {
            let tokens = self.tokens.get(start - self.first..start - self.first + len);
            tokens.is_some_and(|tokens| slots.clone().zip(tokens).all(is_match))
        })
    }
}

impl Index {
    /// Whether a sentence may go on from shard `number` into the next.
    #[inline]
    pub(super) fn has_seam(&self, number: usize) -> bool {
        self.snapshot().manifest.shards[number].ends_open
    }

    /// The positions in shard `number` at which a match starts that runs past its end.
    pub(super) fn matches_across_seam(
        &self,
        number: usize,
        shard: &Shard,
        query: &Query,
    ) -> Result<Vec<usize>> {
        let slots = query.slots.iter().map(|slot| (slot.word.as_ref(), slot.tag.as_deref()));
        let seam = self.seam(number, shard, query.slots.len())?;
        Ok(seam.map(|seam| seam.matches(slots, query.keep_punctuation).collect()).unwrap_or_default())
    }

    /// Enough tokens around the end of shard `number` for queries of up to `longest` slots, if any can cross it.
    pub(super) fn seam(&self, number: usize, shard: &Shard, longest: usize) -> Result<Option<Seam>> {
        let (entries, reach) = (&self.snapshot().manifest.shards, longest.saturating_sub(1));
        if !self.has_seam(number) || reach == 0 {
            return Ok(None);
        }
        let end = entries[number].positions as usize;
        let first = end.saturating_sub(reach);
        let mut tokens =
            (first..end).map(|position| token_at(shard, position)).collect::<Result<Vec<_>>>()?;
        let wanted = tokens.len() + reach;
        for (next, entry) in entries.iter().enumerate().skip(number + 1) {
            if tokens.len() == wanted {
                break;
            }
            let shard = self.shard(next)?;
            for position in 0..(entry.positions as usize).min(wanted - tokens.len()) {
                tokens.push(token_at(&shard, position)?);
            }
        }
        Ok(Some(Seam { tokens, first, end }))
    }
}
