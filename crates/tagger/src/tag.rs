//! The parts of speech of Universal Dependencies.

use serde::{Deserialize, Serialize};

/// A universal part of speech (UPOS).
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tag {
    Noun,
    Propn,
    Verb,
    Adj,
    Adv,
    Adp,
    Aux,
    Cconj,
    Det,
    Intj,
    Num,
    Part,
    Pron,
    Sconj,
    Sym,
    X,
    Punct,
}

use Tag::*;

impl Tag {
    pub(crate) const ALL: [Self; 17] =
        [Noun, Propn, Verb, Adj, Adv, Adp, Aux, Cconj, Det, Intj, Num, Part, Pron, Sconj, Sym, X, Punct];

    /// As a treebank writes it.
    #[inline]
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 17] = [
            "NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM", "PART",
            "PRON", "SCONJ", "SYM", "X", "PUNCT",
        ];
        NAMES[self as usize]
    }

    /// The tag of that [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tag| tag.name() == name)
    }

    /// The first of a set.
    #[inline]
    pub(crate) fn first_of(tags: u32) -> Self {
        Self::ALL[(tags | Punct.bit()).trailing_zeros() as usize]
    }

    /// Its place in a set of tags.
    #[inline]
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}
