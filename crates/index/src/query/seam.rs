//! Matches that start in one shard and end in a later one, where a sentence was too long for a shard.

use mwu_runtime::Result;

use super::{Query, Slot};
use crate::Index;
use crate::store::column::Strings;
use crate::store::shard::{Class, Shard, layer};
use crate::store::vocabulary::entry_text;

/// The token at `position`, as a slot that matches only it, or nothing at a sentence end.
fn token_at(shard: &Shard, position: usize) -> Result<Option<Slot>> {
    let Some(word) = shard.words.column(layer::IDS).get(position)?.checked_sub(1) else { return Ok(None) };
    let tag = shard.tags.as_ref().map(|tags| {
        entry_text(tags, &Strings::of(tags), tags.column(layer::IDS).get(position)?.saturating_sub(1))
    });
    Ok(Some(Slot { word: Some(Strings::of(&shard.words).text(word)?.into()), tag: tag.transpose()? }))
}

impl Query {
    fn matches(&self, tokens: &[Option<Slot>]) -> bool {
        self.slots.iter().zip(tokens).all(|(slot, token)| {
            token.as_ref().is_some_and(|token| {
                let is_word =
                    token.word.as_ref().is_some_and(|word| word.text.starts_with(Class::Word as u8 as char));
                (is_word || self.keep_punctuation)
                    && (slot.word.is_none() || slot.word == token.word)
                    && (slot.tag.is_none() || slot.tag == token.tag)
            })
        })
    }
}

impl Index {
    /// The positions in shard `number` at which a match starts that runs past its end.
    pub(super) fn matches_across_seam(
        &self,
        number: usize,
        shard: &Shard,
        query: &Query,
    ) -> Result<Vec<usize>> {
        let (entries, reach) = (&self.snapshot().manifest.shards, query.slots.len() - 1);
        if !entries[number].ends_open || reach == 0 {
            return Ok(Vec::new());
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
        let starts = (first..end).zip(tokens.windows(reach + 1));
        Ok(starts.filter(|(_, tokens)| query.matches(tokens)).map(|(start, _)| start).collect())
    }
}
