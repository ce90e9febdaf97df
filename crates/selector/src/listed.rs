//! A unit that a method has selected, and the text with which it is spelled out.

use mwu_expression::Slot;
use mwu_index_core::{Snapshot, Spelled, SpellingId, TagId, WordId};
use mwu_values::Value;

/// Stands for the words between the parts of a split occurrence. The two ids above it are those of [`slot`].
pub(crate) const ELLIPSIS: WordId = WordId(u32::MAX - 2);

/// The id that is spelled as the name of a slot.
pub(crate) fn slot(slot: Slot) -> WordId {
    WordId(ELLIPSIS.0 + 1 + slot as u32)
}

/// The id that is spelled as a lemma, which the corpus need not have as a word.
pub(crate) fn lemma(snapshot: &Snapshot, lemma: WordId) -> WordId {
    WordId(snapshot.word_limit() + lemma.0)
}

/// Ids that are yet to be spelled out.
pub(crate) trait Named {
    /// [`WordId::NONE`] is a gap.
    fn words(&self) -> &[WordId];

    /// What else is looked up in [`Texts`].
    fn other_words(&self) -> impl Iterator<Item = WordId> {
        std::iter::empty()
    }

    fn spellings(&self) -> &[SpellingId] {
        &[]
    }
}

/// A unit that a method lists.
pub(crate) trait Listed: Named {
    /// As many as the words.
    fn tags(&self) -> &[TagId];
    /// Greater is better.
    fn rank(&self) -> f64;
    /// Adds the cells that follow the unit and its tags.
    fn cells(&self, texts: &Texts, put: impl FnMut(Value));
}

/// The text of everything that a batch of units names.
pub(crate) struct Texts {
    pub words: Spelled,
    pub spellings: Spelled,
    pub lemmas: Spelled,
    /// The ids from here on are those of [`lemma`].
    pub word_limit: u32,
}

impl Texts {
    /// Nothing for a gap.
    pub fn word(&self, word: WordId) -> Option<&str> {
        (word != WordId::NONE).then(|| match word.0.checked_sub(self.word_limit) {
            None => self.words.get(word.0),
            Some(lemma) if word < ELLIPSIS => self.lemmas.get(lemma),
            Some(_) if word == ELLIPSIS => "…",
            Some(_) if word == slot(Slot::Possessive) => Slot::Possessive.name(),
            Some(_) => Slot::Reflexive.name(),
        })
    }

    pub fn spelling(&self, word: WordId, spelling: SpellingId) -> Option<&str> {
        if spelling == SpellingId::PLAIN { self.word(word) } else { Some(self.spellings.get(spelling.0)) }
    }
}
