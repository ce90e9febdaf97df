//! Tags a sentence from left to right.

use std::sync::Arc;

use crate::cache::Cache;
use crate::features::{History, OWN, PLACES};
use crate::spelling::{Style, clipped};
use crate::weights::{Scores, best_among};
use crate::{Model, Tag};

/// The tokens that are looked up together, so that their cache misses overlap.
const BATCH: usize = 64;

/// A model with a cache of word types. Each thread needs its own.
pub struct Tagger {
    model: Arc<Model>,
    cache: Cache,
}

impl Tagger {
    /// The cache takes at most `memory` bytes, or 10 KiB if that is more. Its size never changes a result.
    pub fn new(model: Arc<Model>, memory: usize) -> Self {
        Self { model, cache: Cache::new(memory) }
    }

    /// The model that it tags with.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Gives `each` the index, the UPOS and the lemma of each token of a sentence, in order.
    pub fn tag(&mut self, forms: &[&str], mut each: impl FnMut(usize, &str, &str)) {
        let (mut history, mut next) = (History::new(Style::of(forms)), 0);
        let mut places = [0; BATCH + PLACES - 1];
        while next < forms.len() {
            let found = self.look_up(forms, next, &mut places);
            if found < PLACES {
                self.cache.clear();
            }
            for window in places[..found].array_windows() {
                let tag = self.choose(window, &history);
                history.push(tag);
                each(next, tag.name(), self.cache.lemma(window[OWN], forms[next], tag, &self.model));
                next += 1;
            }
        }
    }

    /// Finds the types from the left context of token `first` on, as far as the cache has room, and returns how many.
    fn look_up(&mut self, forms: &[&str], first: usize, places: &mut [u32]) -> usize {
        let wanted = places.len().min(forms.len() - first + PLACES - 1);
        for (offset, place) in places[..wanted].iter_mut().enumerate() {
            let form = forms.get((first + offset).wrapping_sub(OWN)).map_or("", |form| clipped(form));
            match self.cache.place(form, &self.model) {
                Some(found) => *place = found,
                None => return offset,
            }
        }
        wanted
    }

    #[inline]
    fn choose(&self, window: &[u32; PLACES], history: &History) -> Tag {
        let own = self.cache.traits(window[OWN]);
        if let Some(tag) = own.sure {
            return tag;
        }
        let mut scores = Scores::default();
        for (place, &word) in window.iter().enumerate() {
            scores.add(&self.cache.sums(word)[place]);
        }
        for key in history.features(window.map(|word| self.cache.traits(word))) {
            self.model.tags.add_to(&mut scores, key);
        }
        if own.mark_tags == 0 { scores.best() } else { best_among(&scores.0, own.mark_tags) }
    }
}
