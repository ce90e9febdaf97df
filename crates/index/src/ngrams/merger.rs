//! Words that count as one, such as the singular and the plural of a noun. One of them, the head, stands for all.

use mwu_runtime::{Exchange, Result};
use serde::{Deserialize, Serialize};

use crate::scan::Scan;
use crate::store::shard::Layer;
use crate::{Snapshot, WordId};

/// What earlier stages have found about the vocabulary. It is no larger in any task than a shard's own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Merger {
    /// Each shard receives those of its words that are merged with others, with their heads.
    pub members: Exchange<(WordId, WordId)>,
    /// The one receiver gets every head in order, with the frequency of all its words. A word that is merged with
    /// no other is its own head.
    pub totals: Exchange<(WordId, u64)>,
}

impl Merger {
    /// Calls `each` with the shard's own id, the word and the head of each of its members.
    fn for_each_member(
        &self,
        snapshot: &Snapshot,
        shard: usize,
        mut each: impl FnMut(usize, WordId, WordId),
    ) -> Result<()> {
        let words = snapshot.words_in(shard)?;
        self.members.for_each(shard, |(word, head)| {
            each(words.binary_search(&word).expect("a word of the shard"), word, head);
            Ok(())
        })
    }

    /// Turns the index-wide `ids` of a shard's words into those of their heads. A boundary stays one.
    pub(super) fn merge(&self, snapshot: &Snapshot, shard: usize, ids: &mut [u32]) -> Result<()> {
        self.for_each_member(snapshot, shard, |own, _, head| {
            ids[own] = if ids[own] == 0 { 0 } else { head.0 }
        })
    }

    /// As [`Snapshot::scan_words`], but each word reads as its head.
    pub(super) fn scan_heads(
        &self,
        snapshot: &Snapshot,
        shard: usize,
        min_freq: u64,
        keep_punctuation: bool,
    ) -> Result<Scan<WordId>> {
        snapshot.scan_as(shard, |shard| {
            let mut ids = snapshot.visible_ids(shard, Layer::Words, min_freq, keep_punctuation)?;
            self.merge(snapshot, shard, &mut ids)?;
            Ok(ids.into_iter().map(WordId).collect())
        })
    }

    /// Each word reads as itself, or as [`WordId::NONE`] if it is a head.
    pub(super) fn scan_forms(&self, snapshot: &Snapshot, shard: usize) -> Result<Scan<WordId>> {
        snapshot.scan_as(shard, |shard| {
            let mut forms = vec![WordId::NONE; snapshot.words_in(shard)?.len()];
            self.for_each_member(snapshot, shard, |own, word, head| {
                forms[own] = if word == head { WordId::NONE } else { word }
            })?;
            Ok(forms)
        })
    }
}
