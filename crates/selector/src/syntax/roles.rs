//! One role for each token, from its tag, from a list of function words, or from its frequency.

use std::ops::Range;

use mwu_grammar::{Classes, WordClasses};
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

/// Where the language has no list, a word counts as a function word if it is one in this many,
const FREQUENT_SHARE: u64 = 500;
/// and occurs at least this often. A small corpus then has none.
const FREQUENT_COUNT: u64 = 50;

macro_rules! roles {
    ($($name:ident $doc:literal,)*) => {
        /// What a word does in a unit. The names are those of `data/shapes.txt`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub(crate) enum Role { $(#[doc = $doc] $name),* }

        impl Role {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];
        }
    };
}

roles! {
    N "Common noun.",
    Name "Proper noun.",
    Person "Part of a person's name, where the tagset tells.",
    Gen "Noun in the genitive.",
    Time "Time noun.",
    A "Adjective.",
    V "Verb.",
    Ing "Present participle.",
    Ed "Past participle.",
    R "Adverb.",
    Foreign "Foreign word.",
    W "Content word of unknown class.",
    Num "Numeral.",
    Prt "Verb particle.",
    P "Preposition.",
    To "Infinitive marker.",
    Art "Article.",
    D "Other determiner, or possessive.",
    Q "Grammatical adverb, such as `very`.",
    And "Coordinating conjunction.",
    Sub "Subordinating conjunction.",
    F "Function word of unknown class.",
    Other "Auxiliary, pronoun, punctuation or anything else.",
}

impl Role {
    pub fn is_content(self) -> bool {
        self as u8 <= Self::W as u8
    }

    pub fn is_noun(self) -> bool {
        matches!(self, Self::N | Self::Name | Self::Person)
    }

    /// Whether it can stand inside a compound.
    pub fn compounds(self) -> bool {
        self.is_noun() || matches!(self, Self::A | Self::Gen | Self::Foreign | Self::W)
    }

    /// Where a word has several classes, the first in this order decides.
    fn of(classes: Classes) -> Self {
        const ORDER: [(Classes, Role); 22] = [
            (Classes::FOREIGN, Role::Foreign),
            (Classes::POSS.union(Classes::NOUN), Role::Gen),
            (Classes::POSS.union(Classes::PROPN), Role::Gen),
            (Classes::POSS, Role::D),
            (Classes::INF, Role::To),
            (Classes::PRT, Role::Prt),
            (Classes::LOC, Role::Other),
            (Classes::WH, Role::Other),
            (Classes::ADP, Role::P),
            (Classes::ART, Role::Art),
            (Classes::DET, Role::D),
            (Classes::CCONJ, Role::And),
            (Classes::SCONJ, Role::Sub),
            (Classes::NUM, Role::Num),
            (Classes::PERSON, Role::Person),
            (Classes::PROPN, Role::Name),
            (Classes::TIME, Role::Time),
            (Classes::NOUN, Role::N),
            (Classes::ADJ, Role::A),
            (Classes::VERB.union(Classes::PRESP), Role::Ing),
            (Classes::VERB.union(Classes::PASTP), Role::Ed),
            (Classes::VERB, Role::V),
        ];
        let found = ORDER.iter().find(|&&(wanted, _)| classes.contains(wanted));
        found.map_or(if classes.contains(Classes::ADV) { Role::R } else { Role::Other }, |&(_, role)| role)
    }

    /// The role of a listed function word that has no tag.
    fn of_listed(classes: Classes) -> Self {
        match Self::of(classes) {
            _ if classes.is_empty() => Self::F,
            Self::R => Self::Q,
            role => role,
        }
    }

    /// What a list knows better than a coarse tag: that `is` is no full verb, and `other` no adjective.
    fn refined(self, listed: Classes, tags_tell_particles: bool) -> Self {
        let has = |class| listed.contains(class);
        match self {
            Self::V | Self::Ing | Self::Ed if has(Classes::AUX) => Self::Other,
            Self::N if listed == Classes::PRON => Self::Other,
            Self::A if has(Classes::DET) => Self::D,
            Self::D if has(Classes::ART) => Self::Art,
            Self::R if has(Classes::PRT) => Self::Prt,
            Self::R if has(Classes::PART) => Self::Other,
            Self::R if has(Classes::ADV) => Self::Q,
            Self::P if has(Classes::PRT) && !tags_tell_particles => Self::Prt,
            Self::P if has(Classes::SCONJ) && !has(Classes::ADP) => Self::Sub,
            Self::Other if has(Classes::INF) => Self::To,
            role => role,
        }
    }
}

/// Where roles come from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Knowledge {
    Tags,
    FunctionWords,
    Frequencies,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Roles {
    pub knowledge: Knowledge,
    /// The share of the corpus's words that are common nouns, where tags tell.
    pub noun_share: Option<f64>,
    /// By tag id, or empty.
    by_tag: Vec<Role>,
    tags_tell_particles: bool,
    /// The function words, in order. Those that were found by frequency have no classes.
    listed: Vec<(WordId, Classes)>,
    numerals: Range<WordId>,
    first_word: WordId,
}

impl Roles {
    pub fn new(snapshot: &Snapshot, classes: &WordClasses) -> Result<Self> {
        let (total, listed) = (snapshot.size(false), super::function_words(snapshot)?);
        let knowledge = match (classes.name(), &listed) {
            (Some(_), _) => Knowledge::Tags,
            (None, Some(_)) => Knowledge::FunctionWords,
            (None, None) => Knowledge::Frequencies,
        };
        let mut roles = Self {
            knowledge,
            noun_share: None,
            by_tag: Vec::new(),
            tags_tell_particles: false,
            listed: listed.unwrap_or_default(),
            numerals: snapshot.numerals()?,
            first_word: snapshot.first_word()?,
        };
        match knowledge {
            Knowledge::Tags => {
                // A tag without a class, such as that of an untagged token, says nothing about its word.
                let role = |&classes: &Classes| if classes.is_empty() { Role::W } else { Role::of(classes) };
                roles.by_tag = [Role::Other].into_iter().chain(classes.by_index().iter().map(role)).collect();
                roles.tags_tell_particles = roles.by_tag.contains(&Role::Prt);
                let counts = roles.by_tag[1..].iter().zip(snapshot.tag_counts()?);
                let nouns: u64 = counts.filter(|&(&role, _)| role == Role::N).map(|(_, count)| count).sum();
                roles.noun_share = Some(nouns as f64 / total.max(nouns).max(1) as f64);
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

    /// Whether a tag is that of a noun. It is never so without a known tagset.
    #[inline]
    pub fn is_noun(&self, tag: TagId) -> bool {
        self.by_tag.get(usize::from(tag.0)).is_some_and(|role| role.is_noun())
    }

    #[inline]
    pub fn of(&self, word: WordId, tag: TagId) -> Role {
        let listed = self.listed.binary_search_by_key(&word, |&(id, _)| id).map(|at| self.listed[at].1);
        match (self.by_tag.get(usize::from(tag.0)).filter(|&&role| role != Role::W), listed) {
            _ if word < self.first_word => Role::Other,
            (Some(role), Ok(listed)) => role.refined(listed, self.tags_tell_particles),
            (Some(&role), Err(_)) => role,
            (None, Ok(listed)) => Role::of_listed(listed),
            (None, Err(_)) if self.numerals.contains(&word) => Role::Num,
            (None, Err(_)) => Role::W,
        }
    }
}
