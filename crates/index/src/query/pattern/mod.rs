//! Queries with alternatives, wildcards, lemmas or ranges. Both spellings of the query language become these.

mod ids;
mod matcher;

use std::sync::Arc;

use regex_automata::meta::Regex;

use super::{Query, Slot};
use crate::store::shard::Layer;

/// The most tokens of a match. Each has a bit in a number.
pub(super) const MAX_TOKENS: usize = 120;

/// Some entries of a dictionary.
#[derive(Clone, Debug)]
pub(super) enum Texts {
    OneOf(Vec<String>),
    /// Those that the expression matches whole. Each starts with one of `prefixes`.
    Matching {
        regex: Regex,
        prefixes: Vec<Vec<u8>>,
    },
}

/// What one token must be.
#[derive(Clone, Debug)]
pub(super) enum Test {
    Is(Layer, Texts),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    pub const ANY_TOKEN: Self = Self::All(Vec::new());

    /// Fills in `slot`, and says whether that then means the same.
    fn narrow(&self, slot: &mut Slot) -> bool {
        match self {
            Self::Is(layer, Texts::OneOf(texts)) => match (layer, &texts[..]) {
                (Layer::Words, [word]) => {
                    std::mem::replace(&mut slot.word, Slot::of_word(word).word).is_none()
                }
                (Layer::Tags, [tag]) => slot.tag.replace(tag.clone()).is_none(),
                _ => false,
            },
            Self::All(tests) => tests.iter().all(|test| test.narrow(slot)),
            Self::Any(tests) => matches!(&tests[..], [only] if only.narrow(slot)),
            _ => false,
        }
    }

    /// Whether it asks for certain words or lemmas, as a gap does not.
    fn names_words(&self) -> bool {
        match self {
            Self::Is(layer, _) => *layer != Layer::Tags,
            Self::Not(_) => false,
            Self::All(tests) => tests.iter().any(Self::names_words),
            Self::Any(tests) => tests.iter().all(Self::names_words),
        }
    }

    fn reads_other_layer(&self) -> bool {
        match self {
            Self::Is(layer, _) => !matches!(layer, Layer::Words | Layer::Tags),
            Self::Not(test) => test.reads_other_layer(),
            Self::All(tests) | Self::Any(tests) => tests.iter().any(Self::reads_other_layer),
        }
    }
}

/// From `least` to `most` tokens that each pass a test.
#[derive(Clone, Debug)]
pub(super) struct Element {
    pub test: Test,
    pub least: usize,
    pub most: usize,
}

impl From<Test> for Element {
    fn from(test: Test) -> Self {
        Self { test, least: 1, most: 1 }
    }
}

/// Some element is not optional, and all together take at most [`MAX_TOKENS`].
#[derive(Debug)]
pub(super) struct Pattern {
    elements: Vec<Element>,
    keep_punctuation: bool,
    /// The bytes of its regular expressions.
    pub memory: usize,
}

impl Query {
    /// It is a plain query if it can be, since those are counted without a look at their occurrences.
    pub(super) fn of_elements(elements: Vec<Element>, keep_punctuation: bool, memory: usize) -> Self {
        let as_slots = |element: &Element| {
            let mut slot = Slot::default();
            (element.least == element.most && element.test.narrow(&mut slot))
                .then(|| vec![slot; element.most])
        };
        if let Some(slots) = elements.iter().map(as_slots).collect::<Option<Vec<_>>>() {
            return Self::new(slots.concat(), keep_punctuation);
        }
        let slot =
            |element: &Element| if element.test.names_words() { Slot::of_word("*") } else { Slot::default() };
        let query = Self::new(elements.iter().map(slot).collect(), keep_punctuation);
        Self { pattern: Some(Arc::new(Pattern { elements, keep_punctuation, memory })), ..query }
    }
}
