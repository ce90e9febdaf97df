//! A unit that a method has selected, and the text with which it is spelled out.

use mwu_index_core::{Spelled, SpellingId, TagId, WordId};
use mwu_values::Value;

/// A unit that is yet to be spelled out.
pub(crate) trait Listed {
    /// [`WordId::NONE`] is a gap.
    fn words(&self) -> &[WordId];
    /// As many as the words.
    fn tags(&self) -> &[TagId];
    /// Greater is better.
    fn rank(&self) -> f64;
    /// Adds the cells that follow the unit and its tags.
    fn cells(&self, texts: &Texts, put: impl FnMut(Value));

    /// What its cells look up in [`Texts`], beside its words.
    fn other_words(&self) -> impl Iterator<Item = WordId> {
        std::iter::empty()
    }

    fn spellings(&self) -> &[SpellingId] {
        &[]
    }
}

/// The text of everything that a batch of units names.
pub(crate) struct Texts {
    pub words: Spelled,
    pub spellings: Spelled,
}

impl Texts {
    /// Nothing for a gap.
    pub fn word(&self, word: WordId) -> Option<&str> {
        (word != WordId::NONE).then(|| self.words.get(word.0))
    }

    pub fn spelling(&self, word: WordId, spelling: SpellingId) -> Option<&str> {
        if spelling == SpellingId::PLAIN { self.word(word) } else { Some(self.spellings.get(spelling.0)) }
    }
}
