//! Word-tag ngrams as text, and their scores from on-demand counts.

use hashbrown::HashMap;
use mwu_index_core::{Index, MAX_WINDOW, Mask, Query};
use mwu_runtime::Result;
use mwu_values::Unit;

use crate::helas::masks;
use crate::measures::{log_combined, mutual_expectation};

/// The counts that are kept from one batch for the next.
const MAX_KNOWN: usize = 2048;

/// A word or a tag at each offset, or a gap. It starts and ends with no gap.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pattern(pub Vec<Option<String>>);

impl Pattern {
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&offset| self.0[offset].is_some())
    }

    /// Whether it has Mutual Expectations.
    pub fn is_scored(&self) -> bool {
        (2..=MAX_WINDOW).contains(&self.0.len())
    }

    pub fn competes(&self, window: usize) -> bool {
        self.is_scored() && masks::competes(self.filled().fold(Mask(0), Mask::with), window)
    }

    pub fn without(&self, offset: usize) -> Self {
        let mut items = self.0.clone();
        items[offset] = None;
        items.truncate(items.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        Self(items.into_iter().skip_while(Option::is_none).collect())
    }

    /// The same pattern with one more item: in a gap, or before or after the others.
    pub fn with(&self, offset: isize, item: &str) -> Self {
        let mut items = vec![None; offset.min(0).unsigned_abs()];
        let place = offset.max(0) as usize;
        items.extend_from_slice(&self.0);
        items.resize(items.len().max(place + 1), None);
        items[place] = Some(item.into());
        Self(items)
    }

    fn parts(&self) -> impl Iterator<Item = Self> {
        self.filled().filter(|_| self.is_scored()).map(|offset| self.without(offset))
    }

    pub fn unit(&self) -> Unit {
        Unit::from_words(self.0.iter().map(Option::as_deref))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sequence {
    pub words: Pattern,
    /// Nothing in a corpus without tags.
    pub tags: Option<Pattern>,
}

impl Sequence {
    /// Its patterns, each with whether it is that of the tags.
    fn layers(&self) -> impl Iterator<Item = (bool, &Pattern)> {
        [(false, &self.words)].into_iter().chain(self.tags.iter().map(|tags| (true, tags)))
    }
}

/// What is known of one layer of a sequence.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub count: u64,
    /// The logarithm of the Mutual Expectation, if it has one.
    pub log_me: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Scores {
    pub words: Layer,
    pub tags: Option<Layer>,
    /// The logarithm of the combined measure.
    pub log: Option<f64>,
}

pub(super) struct Scorer<'a> {
    index: &'a Index,
    keep_punctuation: bool,
    pub alpha: f64,
    /// N.
    pub total: u64,
    known: HashMap<(bool, Pattern), u64>,
}

impl<'a> Scorer<'a> {
    pub fn new(index: &'a Index, alpha: f64, keep_punctuation: bool) -> Self {
        let alpha = if index.snapshot().is_tagged() { alpha } else { 1.0 };
        let total = index.snapshot().size(keep_punctuation);
        Self { index, keep_punctuation, alpha, total, known: HashMap::new() }
    }

    /// The same arithmetic as in an election, so the same bits.
    pub fn score(&mut self, sequences: &[Sequence]) -> Result<Vec<Scores>> {
        self.learn(sequences)?;
        let layer = |is_tags: bool, pattern: &Pattern| {
            let count = self.known[&(is_tags, pattern.clone())];
            let parts = pattern.parts().map(|part| self.known[&(is_tags, part)]).sum();
            let log_me = || mutual_expectation(count, parts, pattern.filled().count(), self.total).ln();
            Layer { count, log_me: (pattern.is_scored() && count > 0).then(log_me) }
        };
        let scores = |sequence: &Sequence| {
            let (words, tags) =
                (layer(false, &sequence.words), sequence.tags.as_ref().map(|tags| layer(true, tags)));
            let logs = words.log_me.zip(tags.map_or(Some(0.0), |tags| tags.log_me));
            Scores { words, tags, log: logs.map(|(words, tags)| log_combined(words, tags, self.alpha)) }
        };
        Ok(sequences.iter().map(scores).collect())
    }

    /// Counts all that the scores need, in one visit to each shard.
    fn learn(&mut self, sequences: &[Sequence]) -> Result<()> {
        if self.known.len() > MAX_KNOWN {
            self.known.clear();
        }
        let mut missing = Vec::new();
        for (is_tags, pattern) in sequences.iter().flat_map(Sequence::layers) {
            let needed = pattern.parts().chain([pattern.clone()]).map(|pattern| (is_tags, pattern));
            missing.extend(needed.filter(|key| !self.known.contains_key(key)));
        }
        missing.sort_unstable();
        missing.dedup();
        let query = |(is_tags, pattern): &(bool, Pattern)| {
            let slots = pattern.0.iter().map(Option::as_deref);
            Query::of_slots(
                slots.map(|item| if *is_tags { (None, item) } else { (item, None) }),
                self.keep_punctuation,
            )
        };
        let counts = self.index.count(&missing.iter().map(query).collect::<Vec<_>>())?;
        self.known.extend(missing.into_iter().zip(counts));
        Ok(())
    }
}
