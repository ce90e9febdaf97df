//! Gives units their text. Words are looked up in batches, so that the vocabulary is read in order and never
//! held.

use mwu_index_core::{Snapshot, Spelled, View, WordId};
use mwu_runtime::Result;

use crate::listed::{ELLIPSIS, Named, Texts};

/// Units that wait for their text.
pub(crate) struct Batches<'a, U> {
    snapshot: &'a Snapshot,
    /// The bytes for the units. Their text takes as many again.
    memory: usize,
    pending: Vec<U>,
    pending_memory: usize,
}

impl<'a, U: Named> Batches<'a, U> {
    /// The units and their text together take about `memory` bytes.
    pub fn new(snapshot: &'a Snapshot, memory: usize) -> Self {
        // A longer batch reads the vocabulary less often, but leaves the processor's cache.
        Self { snapshot, memory: (memory / 2).min(64 << 20), pending: Vec::new(), pending_memory: 0 }
    }

    /// Calls `each` with the batch if it is full.
    pub fn push(&mut self, unit: U, each: &mut impl FnMut(&mut [U], &Texts) -> Result<()>) -> Result<()> {
        self.pending_memory += size_of::<U>() + 32 * unit.words().len() + 16 * unit.other_words().count();
        self.pending.push(unit);
        if self.pending_memory >= self.memory { self.flush(each) } else { Ok(()) }
    }

    pub fn flush(&mut self, each: &mut impl FnMut(&mut [U], &Texts) -> Result<()>) -> Result<()> {
        self.pending_memory = 0;
        let mut pending = std::mem::take(&mut self.pending);
        self.spell(&mut pending, each)
    }

    fn spell(&self, units: &mut [U], each: &mut impl FnMut(&mut [U], &Texts) -> Result<()>) -> Result<()> {
        let limit = if units.len() > 1 { self.memory / 2 } else { usize::MAX };
        let word_limit = self.snapshot.word_limit();
        let words = units.iter().flat_map(|unit| unit.words().iter().copied().chain(unit.other_words()));
        let words = self.snapshot.spell_words(words.filter(|word| word.0 < word_limit), limit)?;
        let spellings =
            self.snapshot.spell_spellings(units.iter().flat_map(|unit| unit.spellings()).copied(), limit)?;
        let lemmas = units.iter().flat_map(|unit| unit.words()).filter(|&&word| word < ELLIPSIS);
        let mut lemmas = lemmas.filter_map(|word| word.0.checked_sub(word_limit).map(WordId)).peekable();
        let lemmas = match lemmas.peek() {
            Some(_) => self.snapshot.with_view(View::Lemmas)?.spell_words(lemmas, limit)?,
            None => Some(Spelled::default()),
        };
        match (words, spellings, lemmas) {
            (Some(words), Some(spellings), Some(lemmas)) => {
                each(units, &Texts { words, spellings, lemmas, word_limit })
            }
            too_long => {
                drop(too_long);
                let half = units.len().div_ceil(2);
                units.chunks_mut(half).try_for_each(|half| self.spell(half, each))
            }
        }
    }
}
