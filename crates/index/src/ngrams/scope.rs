//! Which ngrams an extraction looks at.

use serde::{Deserialize, Serialize};

use super::Merger;
use crate::Mask;

/// Which ngrams to visit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    /// The masks that are wanted. Their prefixes are visited too.
    pub masks: Vec<Mask>,
    /// The least number of occurrences of an ngram's words.
    pub min_freq: u64,
    pub keep_punctuation: bool,
    /// If given, a window has its context: one word more than the longest mask, the word before, its spellings,
    /// and its place among stretches of this many words. Otherwise it has its position.
    pub stretch_size: Option<u64>,
    /// If given, the words of ngrams and windows are heads, and a window also knows its own forms. The least number of
    /// occurrences must then be at most 2.
    pub merger: Option<Merger>,
}

impl Scope {
    /// The most tokens that are read from the start of an occurrence on.
    pub fn window(&self) -> usize {
        self.masks.iter().map(|mask| mask.span()).max().unwrap_or(1) + usize::from(self.has_context())
    }

    pub(super) fn has_context(&self) -> bool {
        self.stretch_size.is_some()
    }

    /// For each of [`Mask::all`], the later offsets by which it grows towards a wanted mask.
    pub fn extensions(&self) -> Vec<Mask> {
        let mut extensions = vec![Mask(0); Mask::all(self.window().min(crate::MAX_WINDOW)).count()];
        for mask in &self.masks {
            for offset in mask.offsets().skip(1) {
                let extension = &mut extensions[mask.before(offset).index()];
                *extension = extension.with(offset);
            }
        }
        extensions
    }
}
