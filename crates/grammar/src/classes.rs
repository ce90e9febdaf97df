//! Sets of word classes.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// The word classes of a tag or a word: main ones from Universal Dependencies, and finer ones beside them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Classes(u32);

macro_rules! classes {
    ($($name:ident $doc:literal,)*) => {
        #[expect(clippy::upper_case_acronyms, reason = "the variants share the names of the constants")]
        enum Bit { $($name),* }

        impl Classes {
            $(#[doc = $doc] pub const $name: Self = Self(1 << Bit::$name as u32);)*
            const NAMED: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

classes! {
    ADJ "Adjective.",
    ADP "Preposition or postposition.",
    ADV "Adverb.",
    AUX "Auxiliary, copula or modal.",
    CCONJ "Coordinating conjunction.",
    DET "Determiner.",
    INTJ "Interjection.",
    NOUN "Common noun. [`Self::NOMINAL`] takes in names too.",
    NUM "Numeral.",
    PART "Grammatical particle.",
    PRON "Pronoun.",
    PROPN "Proper noun.",
    PUNCT "Punctuation.",
    SCONJ "Subordinating conjunction.",
    SYM "Symbol.",
    VERB "Verb.",
    X "Anything else.",
    PRT "Verb particle, beside `ADP`.",
    PRESP "Present participle or gerund, beside `VERB` or `AUX`.",
    PASTP "Past participle, beside `VERB` or `AUX`.",
    ART "Article, beside `DET`.",
    POSS "Possessive, genitive marker, or word in the genitive.",
    INF "Infinitive marker, beside `PART`.",
    WH "Interrogative or relative word.",
    CMP "Comparative or superlative.",
    FOREIGN "Foreign word.",
    TIME "Time noun, beside `NOUN`.",
    LOC "Chinese localiser, beside `ADP`.",
    MEASURE "Classifier, beside `PART`.",
    PERSON "Personal name, beside `PROPN`.",
    REFL "Reflexive pronoun, beside `PRON`.",
}

impl Classes {
    pub const EMPTY: Self = Self(0);
    /// Common and proper nouns: what `NOUN` means in a pattern. Test it with [`Self::intersects`].
    pub const NOMINAL: Self = Self::NOUN.union(Self::PROPN);
    const CLOSED: Self = Self::ADP
        .union(Self::AUX)
        .union(Self::CCONJ)
        .union(Self::DET)
        .union(Self::PART)
        .union(Self::PRON)
        .union(Self::SCONJ)
        .union(Self::PRT)
        .union(Self::ART)
        .union(Self::INF)
        .union(Self::WH);

    /// The class of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, class)| class)
    }

    pub(crate) fn all_names() -> String {
        crate::listed(Self::NAMED.iter().map(|&(name, _)| name))
    }

    /// `|`, for constants.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether every class of `other` is here.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any class of `other` is here.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any class is one of function words. Numerals are not counted among those.
    pub const fn is_closed(self) -> bool {
        self.intersects(Self::CLOSED)
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Classes {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// The names, as a mapping file has them.
impl fmt::Display for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = Self::NAMED.iter().filter(|&&(_, class)| self.contains(class));
        f.pad(&held.map(|&(name, _)| name).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Debug for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Classes({self})")
    }
}
