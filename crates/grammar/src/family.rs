//! The few ways in which the languages differ where units are concerned.

use serde::{Deserialize, Serialize};

/// Languages whose units have the same shapes, and inflect and split in the same ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    /// Only nouns and verbs inflect, and nouns modify nouns.
    #[default]
    English,
    /// Adjectives follow their noun, and a reflexive stands before its verb.
    Romance,
    /// Compounds are single words, and a verb may stand last, or far from its particle.
    Germanic,
    /// Adjectives precede their noun and agree with it, as in Russian.
    Inflecting,
    Japanese,
    Chinese,
}

impl Family {
    /// That of a language with a list of function words.
    pub(crate) fn of(language: &str) -> Self {
        match language {
            "en" => Self::English,
            "fr" | "es" | "it" | "pt" => Self::Romance,
            "de" | "nl" => Self::Germanic,
            "ja" => Self::Japanese,
            "zh" => Self::Chinese,
            _ => Self::Inflecting,
        }
    }

    /// Whether adjectives, participles and prepositions change with the words around them.
    pub fn agrees(self) -> bool {
        self != Self::English
    }

    /// Whether a reflexive may stand before its verb.
    pub fn fronts_reflexives(self) -> bool {
        matches!(self, Self::Romance | Self::Germanic)
    }

    /// Whether its verbal expressions are sought across gaps.
    pub fn splits_verbs(self) -> bool {
        !matches!(self, Self::Japanese | Self::Chinese)
    }
}
