//! The distinct forms, lemmas, tags or fields of a shard under construction.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use mwu_corpus::Normaliser;
use mwu_runtime::Result;

use crate::store::file::FileWriter;
use crate::store::shard::{self, Class};

/// What an entry costs beside its text, at the peak: while the table doubles, or while entries are sorted.
const ENTRY_MEMORY: usize = 112;
/// A shorter text lies whole in its prefix, with a zero byte after it.
const SHORT: usize = 15;

#[derive(Clone, Copy)]
struct Interned {
    /// The first sixteen bytes, which are all of most entries, and which sort as the entries do.
    prefix: u128,
    start: u32,
    end: u32,
    id: u32,
}

/// No text holds a zero byte, so padding with them keeps short entries apart.
#[inline]
fn prefix(class: Class, text: &[u8]) -> u128 {
    // Loads that overlap cover any length with few branches.
    let (len, byte) = (text.len().min(SHORT), |at: usize| u64::from(text[at]) << (48 - 8 * at));
    let four = |at: usize| {
        u64::from(u32::from_be_bytes(text[at..at + 4].try_into().expect("four bytes"))) << (24 - 8 * at)
    };
    let eight = |at: usize| u64::from_be_bytes(text[at..at + 8].try_into().expect("eight bytes"));
    let (high, low) = match len {
        0 => (0, 0),
        1..4 => (byte(0) | byte(len / 2) | byte(len - 1), 0),
        4..8 => (four(0) | four(len - 4), 0),
        _ => (eight(0) >> 8, eight(len - 8) << (8 * (SHORT - len))),
    };
    u128::from((class as u64) << 56 | high) << 64 | u128::from(low)
}

#[inline]
fn hash(hasher: &RandomState, prefix: u128, text: &[u8]) -> u64 {
    if text.len() < SHORT { hasher.hash_one(prefix) } else { hasher.hash_one(text) }
}

impl Interned {
    fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    /// Without its class.
    fn word(self, text: &[u8]) -> &str {
        str::from_utf8(&self.of(text)[1..]).expect("it was text when added")
    }
}

/// Gives ids from 1, in the order of first sight.
#[derive(Default)]
pub(super) struct Dictionary {
    text: Vec<u8>,
    table: HashTable<Interned>,
    hasher: RandomState,
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn memory(&self) -> usize {
        // Normalising makes a copy of the text, which may be longer.
        3 * self.text.len() + ENTRY_MEMORY * self.len()
    }

    #[inline(always)]
    fn find(&self, prefix: u128, text: &[u8]) -> Option<u32> {
        let is_it = |entry: &Interned| {
            entry.prefix == prefix && (text.len() < SHORT || entry.of(&self.text)[1..] == *text)
        };
        self.table.find(hash(&self.hasher, prefix, text), is_it).map(|entry| entry.id)
    }

    #[inline(always)]
    pub fn id(&mut self, class: Class, text: &str) -> u32 {
        let (text, prefix) = (text.as_bytes(), prefix(class, text.as_bytes()));
        self.find(prefix, text).unwrap_or_else(|| self.insert(prefix, class, text))
    }

    /// For each id of `other`, the id that its entry has here, or 0.
    pub fn ids_of(&self, other: &Sorted) -> Vec<u32> {
        let find = |entry: &Interned| self.find(entry.prefix, &entry.of(&other.text)[1..]).unwrap_or(0);
        [0].into_iter().chain(other.entries.iter().map(find)).collect()
    }

    #[cold]
    fn insert(&mut self, prefix: u128, class: Class, text: &[u8]) -> u32 {
        let start = self.text.len() as u32;
        self.text.push(class as u8);
        self.text.extend_from_slice(text);
        let entry = Interned { prefix, start, end: self.text.len() as u32, id: self.len() as u32 + 1 };
        let hash = |entry: &Interned| hash(&self.hasher, entry.prefix, &entry.of(&self.text)[1..]);
        self.table.insert_unique(hash(&entry), entry, hash);
        entry.id
    }

    pub fn into_entries(self) -> Entries {
        Entries { text: self.text, entries: self.table.into_iter().collect() }
    }
}

/// The ids that a dictionary gave to a few texts of up to five bytes, as tags are. It finds one without a branch on
/// its length, which cannot be predicted.
pub(super) struct ShortIds(Box<[(u64, u32); 512]>);

impl Default for ShortIds {
    fn default() -> Self {
        Self(Box::new([(0, 0); 512]))
    }
}

impl ShortIds {
    #[inline(always)]
    pub fn id(&mut self, dictionary: &mut Dictionary, class: Class, text: &str) -> u32 {
        let (bytes, len) = (text.as_bytes(), text.len());
        if !(1..=5).contains(&len) {
            return dictionary.id(class, text);
        }
        let byte = |at: usize| bytes[at.min(len - 1)];
        let key =
            u64::from_le_bytes([byte(0), byte(1), byte(2), byte(3), byte(4), len as u8, class as u8, 0]);
        let known = &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize];
        if known.0 != key {
            *known = (key, dictionary.id(class, text));
        }
        known.1
    }
}

/// The entries of a dictionary that takes no more, in any order.
pub(super) struct Entries {
    text: Vec<u8>,
    entries: Vec<Interned>,
}

impl Entries {
    /// A copy of the entries whose ids are `wanted`.
    pub fn only(&self, wanted: impl Fn(u32) -> bool) -> Self {
        let mut text = Vec::new();
        let copy = |entry: &Interned| {
            let start = text.len() as u32;
            text.extend_from_slice(entry.of(&self.text));
            Interned { start, end: text.len() as u32, ..*entry }
        };
        Self { entries: self.entries.iter().filter(|entry| wanted(entry.id)).map(copy).collect(), text }
    }

    /// For each id, whether normalising would leave its entry as it is.
    pub fn are_normal(&self, normaliser: &mut Normaliser) -> Vec<bool> {
        let mut are_normal = vec![true; self.entries.len() + 1];
        for entry in &self.entries {
            let text = entry.word(&self.text);
            are_normal[entry.id as usize] = normaliser.normalise(text) == text;
        }
        are_normal
    }

    /// Normalises the entries that are not [normal](Self::are_normal). Several ids may then have the same.
    pub fn normalise(&mut self, normaliser: &mut Normaliser, are_normal: &[bool]) {
        let mut word = String::new();
        for entry in self.entries.iter_mut().filter(|entry| !are_normal[entry.id as usize]) {
            normaliser.normalise(entry.word(&self.text)).clone_into(&mut word);
            let (start, class) = (self.text.len() as u32, Class::of(&word));
            self.text.push(class as u8);
            self.text.extend_from_slice(word.as_bytes());
            *entry = Interned {
                prefix: prefix(class, word.as_bytes()),
                start,
                end: self.text.len() as u32,
                ..*entry
            };
        }
    }

    /// The distinct entries in order, and the new id for each old one up to `last`. One without an entry becomes 0.
    pub fn sort(self, last: usize) -> (Sorted, Vec<u32>) {
        let Self { text, mut entries } = self;
        entries.sort_unstable_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| a.of(&text).cmp(b.of(&text))));
        let is_same = |a: &Interned, b: &Interned| a.prefix == b.prefix && a.of(&text) == b.of(&text);
        let mut new_ids = vec![0; last + 1];
        for (id, same) in (1..).zip(entries.chunk_by(is_same)) {
            same.iter().for_each(|entry| new_ids[entry.id as usize] = id);
        }
        entries.dedup_by(|a, b| is_same(a, b));
        (Sorted { text, entries }, new_ids)
    }

    /// Sorts all entries, and renumbers `ids` in their order.
    pub fn renumber(self, ids: &mut [u32]) -> Sorted {
        let last = self.entries.len();
        let (sorted, new_ids) = self.sort(last);
        ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
        sorted
    }
}

/// Distinct entries, whose ids count from 1 in their order.
pub(super) struct Sorted {
    text: Vec<u8>,
    entries: Vec<Interned>,
}

impl Sorted {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.entries.iter().map(|entry| entry.of(&self.text))
    }

    /// The least id that is not punctuation.
    pub fn first_word(&self) -> u32 {
        self.iter().take_while(|entry| entry[0] == Class::Punctuation as u8).count() as u32 + 1
    }

    pub fn hash_table(&self) -> Vec<u32> {
        let mut table = vec![0; 2 * self.entries.len() + 1];
        for (id, entry) in (1..).zip(self.iter()) {
            let mut place = shard::home(shard::hash(entry), table.len());
            while table[place] != 0 {
                place = (place + 1) % table.len();
            }
            table[place] = id;
        }
        table
    }
}

/// Writes the two columns with which every file starts.
pub(super) fn write_strings<'a>(
    file: &mut FileWriter,
    strings: impl Iterator<Item = &'a [u8]> + Clone,
) -> Result<()> {
    let mut end = 0;
    file.begin(u8::MAX.into());
    for string in strings.clone() {
        file.push_bytes(string)?;
        end += string.len() as u64;
    }
    file.end()?;
    file.begin(std::mem::take(&mut end));
    file.push(0)?;
    for string in strings {
        end += string.len() as u64;
        file.push(end)?;
    }
    file.end()
}
