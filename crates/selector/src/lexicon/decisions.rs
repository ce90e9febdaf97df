//! The units that a user has accepted or rejected, as hashes of their text.

use mwu_corpus::{Normaliser, is_unspaced};
use mwu_expression::Identity;
use mwu_lists::{Decision, unit_key};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// What is held for each unit, at the peak.
pub(super) const UNIT_MEMORY: u64 = 128;

/// The hashes of a unit, and of its first and last word. Without spaces, two characters stand in for a word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Key {
    pub unit: [u64; 2],
    ends: [u64; 2],
    pub characters: u32,
    /// A single word is kin to no unit.
    is_single: bool,
}

impl Key {
    pub fn new(words: impl Iterator<Item = Option<impl AsRef<str>>>, normaliser: &mut Normaliser) -> Self {
        let key = unit_key(words, normaliser);
        let ends = match key.contains(is_unspaced) {
            true => {
                let starts = || key.char_indices().map(|(at, _)| at);
                [&key[..starts().nth(2).unwrap_or(key.len())], &key[starts().nth_back(1).unwrap_or(0)..]]
            }
            false => [key.split(' ').next(), key.rsplit(' ').next()].map(Option::unwrap_or_default),
        };
        let unit = xxh3_128(key.as_bytes());
        Self {
            is_single: !key.contains(|c| c == ' ' || is_unspaced(c)),
            characters: key.chars().count() as u32,
            unit: [(unit >> 64) as u64, unit as u64],
            ends: ends.map(|end| xxh3_64(end.as_bytes())),
        }
    }

    /// The key that all forms of its expression share, if it has an identity.
    pub fn of_expression(self, identity: Option<Identity>) -> Self {
        Self { unit: identity.unwrap_or(self.unit), ..self }
    }
}

/// The units with one decision. Every list is sorted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Examples {
    units: Vec<[u64; 2]>,
    ends: [Vec<u64>; 2],
}

impl Examples {
    /// `keys` are sorted by their units.
    fn new(keys: impl Iterator<Item = Key> + Clone) -> Self {
        let units = keys.clone().filter(|key| !key.is_single);
        let mut ends = [0, 1].map(|end| units.clone().map(|key| key.ends[end]).collect::<Vec<_>>());
        ends.iter_mut().for_each(|ends| ends.sort_unstable());
        Self { units: keys.map(|key| key.unit).collect(), ends }
    }

    pub fn len(&self) -> usize {
        self.units.len()
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.units.binary_search(&key.unit).is_ok()
    }

    /// How many other units start as `key` does, and how many end so.
    pub fn kin(&self, key: &Key) -> [usize; 2] {
        let own = usize::from(self.contains(key));
        [0, 1].map(|end| {
            let (hashes, hash) = (&self.ends[end], key.ends[end]);
            (hashes.partition_point(|&other| other <= hash) - hashes.partition_point(|&other| other < hash))
                .saturating_sub(own)
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Lexicon {
    pub accepted: Examples,
    pub rejected: Examples,
    pub has_gaps: bool,
}

/// One entry of a list.
pub(super) struct Decided {
    pub key: Key,
    /// A hash that tells the forms of one expression apart.
    pub form: u64,
    pub decision: Decision,
}

impl Lexicon {
    /// Where a unit is listed twice, its last decision holds. An expression is accepted if any of its forms is, since
    /// people reject the others as repeats. Also returns, in order, the hashes of those with forms of both kinds.
    pub(super) fn new(mut entries: Vec<Decided>, has_gaps: bool) -> (Self, Vec<[u64; 2]>) {
        entries.reverse();
        entries.sort_by_key(|entry| (entry.key.unit, entry.form));
        entries.dedup_by_key(|entry| (entry.key.unit, entry.form));
        let mut disputed = Vec::new();
        entries.dedup_by(|next, kept| {
            if next.key.unit == kept.key.unit && next.decision != kept.decision {
                kept.decision = Decision::Accepted;
                disputed.push(kept.key.unit);
            }
            next.key.unit == kept.key.unit
        });
        disputed.dedup();
        let with = |wanted| {
            Examples::new(entries.iter().filter(move |entry| entry.decision == wanted).map(|entry| entry.key))
        };
        (Self { accepted: with(Decision::Accepted), rejected: with(Decision::Rejected), has_gaps }, disputed)
    }

    pub fn len(&self) -> usize {
        self.accepted.len() + self.rejected.len()
    }

    /// Whether it decides the unit with this hash.
    pub fn has(&self, unit: [u64; 2]) -> bool {
        [&self.accepted, &self.rejected].iter().any(|examples| examples.units.binary_search(&unit).is_ok())
    }

    /// A number below [`len`](Self::len) that no other unit has, and the decision.
    pub fn find(&self, key: &Key) -> Option<(usize, Decision)> {
        let place = |examples: &Examples| examples.units.binary_search(&key.unit).ok();
        (place(&self.accepted).map(|place| (place, Decision::Accepted)))
            .or_else(|| Some((self.accepted.len() + place(&self.rejected)?, Decision::Rejected)))
    }

    /// What [`find`](Self::find) gives for the unit at `place`.
    pub fn at(&self, place: usize) -> (usize, Decision) {
        (place, if place < self.accepted.len() { Decision::Accepted } else { Decision::Rejected })
    }

    /// The bytes that it holds, with one for each unit to note that it has a row.
    pub fn memory(&self) -> u64 {
        33 * self.len() as u64
    }
}
