//! One role for each token, from its tag, from a list of function words, or from its frequency.

use std::ops::Range;

use mwu_grammar::verbal::Neighbour;
use mwu_grammar::{Classes, Family, Role, TagDetail, WordClasses};
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use crate::Slot;
use crate::language::{alien_words, family_by_word_order, function_words, language};

/// Where the language has no list, a word counts as a function word if it is one in this many,
const FREQUENT_SHARE: u64 = 500;
/// and occurs at least this often. A small corpus then has none.
const FREQUENT_COUNT: u64 = 50;

/// Where roles come from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Knowledge {
    Tags,
    FunctionWords,
    Frequencies,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Roles {
    pub knowledge: Knowledge,
    /// The code of the list of function words that fits the corpus.
    pub language: Option<String>,
    /// Without word classes, the shapes of English serve all languages.
    pub family: Family,
    /// The share of the corpus's words that are common nouns, where tags tell.
    pub noun_share: Option<f64>,
    /// By tag id, or empty.
    by_tag: Vec<Role>,
    detail: TagDetail,
    /// The function words, in order. Those that were found by frequency have no classes.
    listed: Vec<(WordId, Classes)>,
    numerals: Range<WordId>,
    first_word: WordId,
}

impl Roles {
    pub fn new(snapshot: &Snapshot, classes: &WordClasses) -> Result<Self> {
        let (total, mut list) = (snapshot.size(false), language(snapshot)?);
        // The name of a slot must fill that slot, or a citation would mean two things.
        if let Some(list) =
            list.as_mut().filter(|list| list.family == Family::English && classes.name().is_some())
        {
            list.words.push((Slot::Possessive.name(), Classes::PRON | Classes::POSS));
        }
        let knowledge = match (classes.name(), &list) {
            (Some(_), _) => Knowledge::Tags,
            (None, Some(_)) => Knowledge::FunctionWords,
            (None, None) => Knowledge::Frequencies,
        };
        let mut roles = Self {
            knowledge,
            language: list.as_ref().map(|list| list.language.to_owned()),
            family: Family::default(),
            noun_share: None,
            by_tag: Vec::new(),
            detail: TagDetail::of(classes),
            listed: list.as_ref().map(|list| function_words(snapshot, list)).transpose()?.unwrap_or_default(),
            numerals: snapshot.numerals()?,
            first_word: snapshot.first_word()?,
        };
        match knowledge {
            Knowledge::Tags => {
                roles.by_tag =
                    [Role::End].into_iter().chain(classes.by_index().iter().copied().map(Role::of)).collect();
                let counts = roles.by_tag[1..].iter().zip(snapshot.tag_counts()?);
                let nouns: u64 = counts.filter(|&(&role, _)| role == Role::N).map(|(_, count)| count).sum();
                roles.noun_share = Some(nouns as f64 / total.max(nouns).max(1) as f64);
                if let Some(list) = &list {
                    roles.listed.extend(alien_words(snapshot, list)?);
                    roles.listed.sort_by_key(|&(word, _)| word);
                }
                roles.family = list
                    .map_or_else(|| family_by_word_order(snapshot, &roles.by_tag), |list| Ok(list.family))?;
            }
            Knowledge::FunctionWords => {}
            Knowledge::Frequencies => snapshot.for_each_frequency(|word, count| {
                if word >= roles.first_word && count >= FREQUENT_COUNT.max(total / FREQUENT_SHARE) {
                    roles.listed.push((word, Classes::EMPTY));
                }
            })?,
        }
        Ok(roles)
    }

    /// The role of a tag, whatever its word.
    #[inline]
    pub fn of_tag(&self, tag: TagId) -> Role {
        self.by_tag.get(usize::from(tag.0)).copied().unwrap_or(Role::W)
    }

    /// The classes of a function word.
    #[inline]
    pub fn listed(&self, word: WordId) -> Option<Classes> {
        self.listed.binary_search_by_key(&word, |&(id, _)| id).ok().map(|at| self.listed[at].1)
    }

    /// The slot that a word fills.
    pub fn slot(&self, word: WordId) -> Option<Slot> {
        Slot::of(self.family, self.listed(word)?)
    }

    /// The words that fill a slot, in order.
    pub(crate) fn fillers(&self, slot: Slot) -> Vec<WordId> {
        self.listed.iter().map(|&(word, _)| word).filter(|&word| self.slot(word) == Some(slot)).collect()
    }

    /// Whether only the list tells that a word may be a verb particle, since the tags make no such distinction.
    pub fn is_untagged_particle(&self, word: WordId) -> bool {
        !self.detail.particles && self.listed(word).is_some_and(|listed| listed.contains(Classes::PRT))
    }

    #[inline]
    pub fn of(&self, word: WordId, tag: TagId) -> Role {
        self.neighbour(word, self.listed(word), tag).role
    }

    /// What a verb near it sees of a token, whose word is [`listed`](Self::listed) so.
    #[inline]
    pub fn neighbour(&self, word: WordId, listed: Option<Classes>, tag: TagId) -> Neighbour {
        match (self.of_tag(tag), listed) {
            // A word that is too rare to have an id of its own is still no punctuation.
            _ if word < self.first_word && word != WordId::RARE => Neighbour::default(),
            (role, Some(listed)) => Neighbour::new(role.refined(listed, self.family, self.detail), listed),
            (Role::W, None) if self.numerals.contains(&word) => Neighbour::new(Role::Num, Classes::EMPTY),
            (role, None) => Neighbour::new(role, Classes::EMPTY),
        }
    }
}
