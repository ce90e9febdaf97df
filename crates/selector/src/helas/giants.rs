//! The counts of ngrams that fill much of the corpus, as those in a long run of one word do.
//!
//! Noting them would take dozens of entries at each position. There are few of them in any corpus and none in ordinary
//! text, so every task gets them all.

use std::collections::BTreeMap;

use mwu_index_core::ngrams::{Ngram, Window};
use mwu_index_core::{MAX_WINDOW, Mask, WordId};
use serde::{Deserialize, Serialize};

use super::rules::Rules;

/// No corpus has more.
const MOST: u64 = 4096;

/// Their counts above the least, by their words, with [`WordId::NONE`] in the gaps.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Giants(BTreeMap<[WordId; MAX_WINDOW], u64>);

fn key(words: &[WordId], mask: Mask) -> [WordId; MAX_WINDOW] {
    std::array::from_fn(|offset| if mask.has(offset) { words[offset] } else { WordId::NONE })
}

impl Giants {
    /// Adds an ngram if it is one, and returns whether it is. Pairs have [tables](super::pairs) of their own.
    pub fn take(&mut self, ngram: &Ngram, count: u64, rules: &Rules) -> bool {
        let (words, masks) =
            (rules.snapshot.size(rules.scope.keep_punctuation), rules.scope.masks.len() as u64);
        // The counts of the ngrams with one mask add up to no more than the words.
        let is_giant = ngram.mask.slots() > 2 && count >= words.div_ceil(MOST) * masks;
        self.0.extend(is_giant.then(|| (key(&ngram.words, ngram.mask), count - rules.scope.min_freq)));
        is_giant
    }

    pub fn join(all: Vec<Self>) -> Self {
        Self(all.into_iter().flat_map(|some| some.0).collect())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The count above the least of the ngram that `mask` makes of `window`, if that is one of them.
    #[inline]
    pub fn excess(&self, window: Window, mask: Mask) -> Option<u64> {
        if self.is_empty() { None } else { self.0.get(&key(window.words(), mask)).copied() }
    }
}
