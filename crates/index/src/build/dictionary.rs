//! The distinct words, tags or spellings of a shard under construction.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use mwu_runtime::Result;

use crate::store::file::FileWriter;
use crate::store::shard::{self, Class};

/// What an entry costs beside its text, at the peak: while the table doubles, or while entries are sorted.
const ENTRY_MEMORY: usize = 88;

#[derive(Clone, Copy)]
struct Interned {
    /// The first eight bytes, which are all of most entries, and which sort as the entries do.
    prefix: u64,
    start: u32,
    end: u32,
    id: u32,
}

/// No text holds a zero byte, so padding with them keeps short entries apart.
#[inline]
fn prefix(class: Class, text: &[u8]) -> u64 {
    let (len, byte) = (text.len().min(7), |at: usize| u64::from(text[at]) << (48 - 8 * at));
    let four = |at: usize| {
        u64::from(u32::from_be_bytes(text[at..at + 4].try_into().expect("four bytes"))) << (24 - 8 * at)
    };
    (class as u64) << 56
        | match len {
            0 => 0,
            1..4 => byte(0) | byte(len / 2) | byte(len - 1),
            _ => four(0) | four(len - 4),
        }
}

#[inline]
fn hash(hasher: &RandomState, prefix: u64, text: &[u8]) -> u64 {
    if text.len() < 7 { hasher.hash_one(prefix) } else { hasher.hash_one(text) }
}

impl Interned {
    fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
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
        self.text.len() + ENTRY_MEMORY * self.len()
    }

    #[inline]
    pub fn id(&mut self, class: Class, text: &str) -> u32 {
        let (text, prefix) = (text.as_bytes(), prefix(class, text.as_bytes()));
        let hash = hash(&self.hasher, prefix, text);
        let is_it = |entry: &Interned| {
            entry.prefix == prefix && (text.len() < 7 || entry.of(&self.text)[1..] == *text)
        };
        match self.table.find(hash, is_it) {
            Some(entry) => entry.id,
            None => self.insert(prefix, class, text),
        }
    }

    #[cold]
    fn insert(&mut self, prefix: u64, class: Class, text: &[u8]) -> u32 {
        let start = self.text.len() as u32;
        self.text.push(class as u8);
        self.text.extend_from_slice(text);
        let entry = Interned { prefix, start, end: self.text.len() as u32, id: self.len() as u32 + 1 };
        let hash = |entry: &Interned| hash(&self.hasher, entry.prefix, &entry.of(&self.text)[1..]);
        self.table.insert_unique(hash(&entry), entry, hash);
        entry.id
    }

    /// Renumbers `ids` in the order of their entries.
    pub fn sort(self, ids: &mut [u32]) -> Sorted {
        let mut entries: Vec<Interned> = self.table.into_iter().collect();
        entries.sort_unstable_by(|a, b| {
            a.prefix.cmp(&b.prefix).then_with(|| a.of(&self.text).cmp(b.of(&self.text)))
        });
        let mut new_id = vec![0; entries.len() + 1];
        for (id, entry) in (1..).zip(&entries) {
            new_id[entry.id as usize] = id;
        }
        ids.iter_mut().for_each(|id| *id = new_id[*id as usize]);
        Sorted { text: self.text, entries }
    }
}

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
