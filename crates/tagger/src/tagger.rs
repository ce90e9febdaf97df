//! Tags a sentence from left to right.

use std::sync::Arc;

use crate::cache::{BATCH, Cache};
use crate::features::{History, OWN, PLACES};
use crate::spelling::{Style, clipped};
use crate::weights::{Scores, best_among};
use crate::{Model, Tag};

/// The tokens that are tagged together. Their context must be in the same batch.
const TOKENS: usize = BATCH + 1 - PLACES;

/// The features that join a token with its context cost most, and hardly ever overturn such a lead.
const CLEAR_LEAD: i16 = 70;

/// A model with a cache of word types. Each thread needs its own.
pub struct Tagger {
    model: Arc<Model>,
    cache: Cache,
    /// For each token of a batch, what the types around it say.
    scores: Box<[Scores; TOKENS]>,
}

impl Tagger {
    /// The cache takes at most `memory` bytes, or 16 KiB if that is more. Its size never changes a result.
    pub fn new(model: Arc<Model>, memory: usize) -> Self {
        Self { model, cache: Cache::new(memory), scores: Box::new([Scores::default(); TOKENS]) }
    }

    /// The model that it tags with.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Gives `each` the index, the UPOS and the lemma of each token of a sentence, in order.
    pub fn tag(&mut self, forms: &[&str], mut each: impl FnMut(usize, &str, &str)) {
        let (mut history, mut next) = (History::new(Style::of(forms)), 0);
        let mut places = [0; BATCH];
        while next < forms.len() {
            let found = self.look_up(forms, next, &mut places);
            if found < PLACES {
                self.cache.clear();
            }
            let windows = places[..found].array_windows::<PLACES>();
            for (window, scores) in windows.clone().zip(&mut *self.scores) {
                let mut sum = Scores::default();
                (0..PLACES).for_each(|place| sum.add(&self.cache.get(window[place]).sums[place]));
                *scores = sum;
            }
            for (at, window) in windows.enumerate() {
                let tag = self.choose(window, self.scores[at], &history);
                history.push(tag);
                each(next, tag.name(), self.cache.lemma(window[OWN], forms[next], tag, &self.model));
                next += 1;
            }
        }
    }

    /// Finds the types from the left context of token `first` on, as far as the cache has room, and returns how many.
    fn look_up(&mut self, forms: &[&str], first: usize, places: &mut [u32]) -> usize {
        let wanted = places.len().min(forms.len() - first + PLACES - 1);
        let form =
            |offset: usize| forms.get((first + offset).wrapping_sub(OWN)).map_or("", |form| clipped(form));
        self.cache.find_all(form, &mut places[..wanted], &self.model)
    }

    #[inline]
    fn choose(&self, window: &[u32; PLACES], mut scores: Scores, history: &History) -> Tag {
        let own = &self.cache.get(window[OWN]).traits;
        if let Some(tag) = own.sure {
            return tag;
        }
        let close = scores.within(CLEAR_LEAD);
        if own.mark_tags == 0 && close & close.wrapping_sub(1) == 0 {
            return Tag::first_of(close);
        }
        let traits = std::array::from_fn(|place| &self.cache.get(window[place]).traits);
        self.model.tags.get_all(history.features(traits), |row| scores.add(row));
        if own.mark_tags == 0 {
            Tag::first_of(scores.within(0))
        } else {
            best_among(&scores.lanes(), own.allowed())
        }
    }
}
