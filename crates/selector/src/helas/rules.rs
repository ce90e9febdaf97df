//! What all stages of an election agree on.

use std::sync::Arc;

use mwu_index_core::ngrams::Scope;
use mwu_index_core::{Mask, Snapshot};
use serde::{Deserialize, Serialize};

use super::masks::Role;
use crate::measures::{log_combined, part_beats_whole};

/// The logarithms of an ngram's Mutual Expectations: of its words, and of its tags.
pub(super) type Scores = [f64; 2];
/// A bit for each α.
pub(super) type Alphas = u32;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rules {
    pub snapshot: Arc<Snapshot>,
    pub alphas: Vec<f64>,
    pub scope: Scope,
    /// For each of [`Mask::all`].
    pub roles: Vec<Role>,
    /// Whether notes leave out the counts that a prefix or a common pair implies. Finding those again takes time, which
    /// only a corpus that is too large to be held repays.
    pub is_terse: bool,
}

impl Rules {
    #[inline]
    pub fn role(&self, mask: Mask) -> Role {
        self.roles[mask.index()]
    }

    /// The mask without its last slot, if its count can stand for a missing one.
    #[inline]
    pub fn counted_prefix(&self, mask: Mask) -> Option<Mask> {
        let prefix = mask.without(mask.span() - 1);
        (self.is_terse && prefix.0 > 1 && self.role(prefix) != Role::Unused).then_some(prefix)
    }

    #[inline]
    pub fn all_alphas(&self) -> Alphas {
        Alphas::MAX >> (Alphas::BITS as usize - self.alphas.len())
    }

    /// The values of α at which an ngram beats one that has a slot more. At all others it loses.
    #[inline]
    pub fn part_wins(&self, part: Scores, whole: Scores) -> Alphas {
        self.alphas.iter().rev().fold(0, |wins, &alpha| {
            let [part, whole] = [part, whole].map(|[words, tags]| log_combined(words, tags, alpha));
            wins << 1 | Alphas::from(part_beats_whole(part, whole))
        })
    }
}
