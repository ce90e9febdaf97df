//! The units that a user has accepted or rejected, as hashes of their text.

use std::path::Path;

use mwu_corpus::{Encoding, Normaliser, is_unspaced};
use mwu_lists::{Decision, ListReader, unit_key};
use mwu_runtime::{Error, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// What is held for each unit, at the peak.
const UNIT_MEMORY: u64 = 128;

/// The hashes of a unit, and of its first and last word. Without spaces, two characters stand in for a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub unit: [u64; 2],
    ends: [u64; 2],
    pub characters: u32,
}

impl Key {
    /// Nothing for a single word.
    pub fn new<'a>(
        words: impl Iterator<Item = Option<&'a str>>,
        normaliser: &mut Normaliser,
    ) -> Option<Self> {
        let key = unit_key(words, normaliser);
        let ends = match key.contains(is_unspaced) {
            true => {
                let starts = || key.char_indices().map(|(at, _)| at);
                [&key[..starts().nth(2).unwrap_or(key.len())], &key[starts().nth_back(1).unwrap_or(0)..]]
            }
            false => [key.split_once(' ')?.0, key.rsplit_once(' ')?.1],
        };
        let unit = xxh3_128(key.as_bytes());
        Some(Self {
            characters: key.chars().count() as u32,
            unit: [(unit >> 64) as u64, unit as u64],
            ends: ends.map(|end| xxh3_64(end.as_bytes())),
        })
    }
}

/// The units with one decision. Every list is sorted.
#[derive(Serialize, Deserialize)]
pub(super) struct Examples {
    units: Vec<[u64; 2]>,
    ends: [Vec<u64>; 2],
}

impl Examples {
    /// `keys` are sorted by their units.
    fn new(keys: impl Iterator<Item = Key> + Clone) -> Self {
        let mut ends = [0, 1].map(|end| keys.clone().map(|key| key.ends[end]).collect::<Vec<_>>());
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
    pub(super) accepted: Examples,
    pub(super) rejected: Examples,
    pub(super) has_gaps: bool,
}

impl Lexicon {
    /// Where a unit is listed twice, its last decision holds. It may take up to `memory` bytes.
    pub fn read(path: &Path, encoding: Encoding, keep_case: bool, memory: u64) -> Result<Self> {
        let (mut list, mut normaliser) = (ListReader::open(path, encoding)?, Normaliser::new(keep_case));
        let (mut entries, mut has_gaps) = (Vec::new(), false);
        while let Some(entry) = list.next_entry()? {
            let key = Key::new(entry.words.iter().map(Option::as_deref), &mut normaliser);
            has_gaps |= entry.words.contains(&None);
            entries.extend(
                key.filter(|_| entry.reviewed() != Decision::Undecided).map(|key| (key, entry.decision)),
            );
            if entries.len() as u64 > memory / UNIT_MEMORY {
                return Err(Error::Capacity(format!(
                    "{}: this memory budget holds a lexicon of {} units; raise --memory",
                    path.display(),
                    memory / UNIT_MEMORY
                )));
            }
        }
        if entries.is_empty() {
            return Err(Error::Input(format!(
                "{}: the lexicon has no accepted or rejected unit of two words or more; write one a line, with \
                 spaces between its words",
                path.display()
            )));
        }
        entries.reverse();
        entries.sort_by_key(|(key, _)| key.unit);
        entries.dedup_by_key(|(key, _)| key.unit);
        let with = |wanted| {
            Examples::new(entries.iter().filter(move |entry| entry.1 == wanted).map(|entry| entry.0))
        };
        Ok(Self { accepted: with(Decision::Accepted), rejected: with(Decision::Rejected), has_gaps })
    }

    pub(super) fn contains(&self, key: &Key) -> bool {
        self.accepted.contains(key) || self.rejected.contains(key)
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> u64 {
        32 * (self.accepted.len() + self.rejected.len()) as u64
    }
}
