//! What each feature counts for.

use hashbrown::HashMap;

use crate::Tag;
use crate::hash::Key;

/// `PUNCT` always scores 0, so the other sixteen tags fill whole vector registers.
pub(crate) const LANES: usize = Tag::Punct as usize;

/// A score for each tag but `PUNCT`.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Scores(pub [i16; LANES]);

impl Scores {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.0 = std::array::from_fn(|lane| self.0[lane].saturating_add(other.0[lane]));
    }

    /// The first of the best tags.
    #[inline(always)]
    pub fn best(&self) -> Tag {
        let most = self.0.iter().fold(i16::MIN, |most, &score| most.max(score));
        // Without a branch, this is a few vector instructions.
        let lanes: [i16; LANES] =
            std::array::from_fn(|lane| if self.0[lane] == most { lane as i16 } else { 15 });
        Tag::ALL[lanes.iter().fold(15, |first, &lane| first.min(lane)) as usize]
    }
}

/// The first of the best tags in a set, or `PUNCT` if the set is empty.
pub(crate) fn best_among<T: Copy + Default + Ord>(scores: &[T; LANES], tags: u32) -> Tag {
    let allowed = Tag::ALL.into_iter().rev().filter(|tag| tags & tag.bit() != 0);
    allowed.max_by_key(|&tag| scores.get(tag as usize).copied().unwrap_or_default()).unwrap_or(Tag::Punct)
}

/// The weights of the tagger.
pub(crate) struct TagWeights {
    places: HashMap<Key, u32>,
    rows: Vec<Scores>,
}

impl TagWeights {
    pub fn new(rows: impl ExactSizeIterator<Item = (Key, Scores)>) -> Self {
        let (places, rows) = rows.enumerate().map(|(place, (key, row))| ((key, place as u32), row)).unzip();
        Self { places, rows }
    }

    #[inline(always)]
    pub fn add_to(&self, scores: &mut Scores, key: Key) {
        if let Some(&place) = self.places.get(&key) {
            scores.add(&self.rows[place as usize]);
        }
    }

    pub fn memory(&self) -> usize {
        self.places.allocation_size() + size_of_val(&*self.rows)
    }
}

/// The weights of a choice that has one score.
pub(crate) struct Weights(pub HashMap<Key, i16>);

impl Weights {
    #[inline]
    pub fn sum(&self, keys: &[Key]) -> i32 {
        keys.iter().filter_map(|key| self.0.get(key)).map(|&weight| i32::from(weight)).sum()
    }
}
