//! What a word does in a unit, from its tag and from the list of function words.

use serde::{Deserialize, Serialize};

use crate::{Classes, Family};

macro_rules! roles {
    ($($(#[$mark:meta])* $name:ident $doc:literal,)*) => {
        /// What a word does in a unit. The tables of shapes use these names.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Role { $(#[doc = $doc] $(#[$mark])* $name),* }

        impl Role {
            /// Each at the place of its number.
            pub const ALL: &[Self] = &[$(Self::$name),*];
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
    Poss "Possessive.",
    D "Other determiner.",
    Q "Grammatical adverb, such as `very` or `not`.",
    And "Coordinating conjunction.",
    Sub "Subordinating conjunction.",
    Refl "Reflexive pronoun.",
    Pron "Other pronoun.",
    Aux "Auxiliary.",
    F "Function word of unknown class.",
    Other "Any other word.",
    Alien "English function word in a corpus of another language.",
    #[default]
    End "Punctuation, or the end of a sentence.",
}

/// Which of the finer distinctions the tags of a corpus make themselves.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TagDetail {
    pub particles: bool,
    /// Whether `have` is tagged in one way before a participle, and in another before its object.
    pub auxiliaries: bool,
}

impl TagDetail {
    /// That of Universal Dependencies' tags, which our own models give.
    pub const UNIVERSAL: Self = Self { particles: false, auxiliaries: true };

    pub fn of(classes: &crate::WordClasses) -> Self {
        let particles = classes.by_index().iter().any(|&classes| Role::of(classes) == Role::Prt);
        Self { particles, auxiliaries: classes.name() == Some("upos") }
    }
}

impl Role {
    pub fn is_content(self) -> bool {
        self <= Self::W
    }

    pub fn is_noun(self) -> bool {
        matches!(self, Self::N | Self::Name | Self::Person)
    }

    pub fn is_verb(self) -> bool {
        matches!(self, Self::V | Self::Ing | Self::Ed)
    }

    pub fn is_determiner(self) -> bool {
        matches!(self, Self::Art | Self::Poss | Self::D)
    }

    pub fn is_preposition(self) -> bool {
        matches!(self, Self::P | Self::To)
    }

    /// Whether it can stand inside a compound.
    pub fn compounds(self) -> bool {
        self.is_noun() || matches!(self, Self::A | Self::Gen | Self::Foreign | Self::W)
    }

    /// The role of a tag. Where it has several classes, the first in this order decides, and where it has none, it
    /// says nothing about its word.
    pub fn of(classes: Classes) -> Self {
        const ORDER: [(Classes, Role); 27] = [
            (Classes::FOREIGN, Role::Foreign),
            (Classes::POSS.union(Classes::NOUN), Role::Gen),
            (Classes::POSS.union(Classes::PROPN), Role::Gen),
            (Classes::POSS, Role::Poss),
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
            (Classes::ADV, Role::R),
            (Classes::AUX, Role::Aux),
            (Classes::REFL, Role::Refl),
            (Classes::PRON, Role::Pron),
            (Classes::EMPTY, Role::Other),
        ];
        let found =
            ORDER.iter().find(|&&(wanted, _)| classes.contains(wanted)).filter(|_| !classes.is_empty());
        found.map_or(Self::W, |&(_, role)| role)
    }

    /// The role of a listed function word that has no tag.
    pub fn of_listed(classes: Classes) -> Self {
        match Self::of(classes) {
            Self::W => Self::F,
            Self::R => Self::Q,
            role => role,
        }
    }

    /// What a list knows better than a coarse tag: that `is` is no full verb, and `other` no adjective.
    pub fn refined(self, listed: Classes, family: Family, detail: TagDetail) -> Self {
        let has = |class| listed.contains(class);
        match self {
            _ if listed == Classes::FOREIGN => Self::Alien,
            Self::W => Self::of_listed(listed),
            Self::V | Self::Ing | Self::Ed if has(Classes::AUX) && !detail.auxiliaries => Self::Aux,
            Self::N if listed == Classes::PRON => Self::Pron,
            Self::A if has(Classes::DET) => Self::D,
            Self::R if has(Classes::ART) && !has(Classes::PRT) => Self::Art,
            Self::D if has(Classes::ART) => Self::Art,
            Self::D | Self::Pron if has(Classes::POSS) && !has(Classes::WH) => Self::Poss,
            Self::Pron if has(Classes::REFL) => Self::Refl,
            Self::Pron if has(Classes::AUX) => Self::Aux,
            Self::Pron | Self::R if has(Classes::WH) => Self::Other,
            Self::R if has(Classes::PRT) => Self::Prt,
            Self::R | Self::Other if has(Classes::ADV) => Self::Q,
            Self::R if has(Classes::PART) => Self::Other,
            // The particles of other languages are far more often prepositions.
            Self::P if has(Classes::PRT) && !detail.particles && family == Family::English => Self::Prt,
            Self::P if has(Classes::SCONJ) && !has(Classes::ADP) => Self::Sub,
            Self::Sub if has(Classes::ADP) && !has(Classes::SCONJ) => Self::P,
            Self::Other if has(Classes::INF) => Self::To,
            role => role,
        }
    }
}
