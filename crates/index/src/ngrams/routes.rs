//! Decides which stream of the shuffle each window goes to.
//!
//! A stream takes a range of first words. A word that is too common for one task has a stream to itself, and its
//! windows also go to one of its branches, by their second word.

use std::ops::Range;

use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use super::Scope;
use crate::store::vocabulary::is_rare;
use crate::{Snapshot, WordId};

/// A word that several tasks share.
#[derive(Serialize, Deserialize)]
pub(super) struct Divided {
    pub stream: usize,
    /// The stream of its first branch. The others follow it.
    pub first_branch: usize,
    /// The least second word of each branch.
    pub seconds: Vec<WordId>,
}

impl Divided {
    #[inline]
    pub fn branch(&self, second: WordId) -> usize {
        self.first_branch + self.seconds[1..].partition_point(|&least| least <= second)
    }
}

/// The streams of first words, and after them those of the branches.
#[derive(Serialize, Deserialize)]
pub(super) struct Routes {
    /// The least word of each stream of first words.
    pub bounds: Vec<WordId>,
    /// The number of windows in each of those.
    pub lens: Vec<u64>,
    /// In the order of their streams.
    pub divided: Vec<Divided>,
}

impl Routes {
    /// A stream has at most `target` windows, or else one word.
    pub fn new(snapshot: &Snapshot, scope: &Scope, target: u64) -> Result<Self> {
        let least = if scope.keep_punctuation { WordId::NONE } else { snapshot.first_word()? };
        let (mut bounds, mut lens) = (Vec::new(), Vec::<u64>::new());
        snapshot.for_each_frequency(|word, count| match lens.last_mut() {
            _ if word < least || is_rare(count, scope.min_freq) => {}
            Some(len) if *len + count <= target => *len += count,
            _ => {
                bounds.push(word);
                lens.push(count);
            }
        })?;
        Ok(Self { bounds, lens, divided: Vec::new() })
    }

    /// Gives each word with more than `most` windows a branch for every `target` of them. Neither number may be
    /// below the target of [`new`](Self::new). Second words are taken to be spread as first words are.
    pub fn divide(&mut self, most: u64, target: u64) {
        let streams = self.bounds.len();
        for (stream, &len) in self.lens.iter().enumerate().filter(|&(_, &len)| len > most) {
            let branches = (len.div_ceil(target) as usize).min(streams);
            let seconds = (0..branches).map(|branch| self.bounds[branch * streams / branches]).collect();
            self.divided.push(Divided { stream, first_branch: self.streams(), seconds });
        }
    }

    pub fn streams(&self) -> usize {
        self.divided.last().map_or(self.bounds.len(), |last| last.first_branch + last.seconds.len())
    }
}

/// The ids from each of `bounds` to the next, and from the last to `limit`.
pub(super) fn ranges(bounds: &[WordId], limit: u32) -> impl Iterator<Item = Range<u32>> {
    let ends = bounds.iter().skip(1).map(|word| word.0).chain([limit]);
    bounds.iter().zip(ends).map(|(start, end)| start.0..end)
}

/// Finds a first word's stream: by a table over ranges of ids, and a search only where a range is shared.
pub(super) struct Router<'a> {
    bounds: &'a [WordId],
    shift: u32,
    /// The stream of the first id of each range.
    coarse: Vec<u32>,
    /// For each stream, its word if that is divided.
    pub divided: Vec<Option<&'a Divided>>,
}

impl<'a> Router<'a> {
    pub fn new(routes: &'a Routes) -> Self {
        let bounds = &routes.bounds[..];
        let last = bounds[bounds.len() - 1].0;
        let shift = last.ilog2().saturating_sub(14);
        let stream = |range: u32| {
            bounds[1..].partition_point(|bound| u64::from(bound.0) <= u64::from(range) << shift) as u32
        };
        let mut divided = vec![None; bounds.len()];
        routes.divided.iter().for_each(|word| divided[word.stream] = Some(word));
        Self { bounds, shift, coarse: (0..=(last >> shift) + 1).map(stream).collect(), divided }
    }

    #[inline]
    pub fn route(&self, word: WordId) -> u32 {
        let range = ((word.0 >> self.shift) as usize).min(self.coarse.len() - 2);
        let (low, high) = (self.coarse[range] as usize, self.coarse[range + 1] as usize);
        (low + self.bounds[low + 1..=high].partition_point(|&bound| bound <= word)) as u32
    }
}
