//! The distinct words, tags or spellings of a shard under construction.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use mwu_runtime::Result;

use crate::store::file::FileWriter;
use crate::store::shard::{Class, home};

/// What an entry costs beside its text, at the peak: while the table doubles, or while entries are sorted.
const ENTRY_MEMORY: usize = 64;

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    id: u32,
}

impl Entry {
    fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }
}

/// Gives ids from 1, in the order of first sight.
#[derive(Default)]
pub(super) struct Dictionary {
    text: Vec<u8>,
    table: HashTable<Entry>,
    hasher: foldhash::fast::RandomState,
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
        let hash = self.hasher.hash_one(text.as_bytes());
        let is_it =
            |entry: &Entry| entry.of(&self.text).split_first() == Some((&(class as u8), text.as_bytes()));
        match self.table.find(hash, is_it) {
            Some(entry) => entry.id,
            None => self.insert(hash, class, text),
        }
    }

    #[cold]
    fn insert(&mut self, hash: u64, class: Class, text: &str) -> u32 {
        let start = self.text.len() as u32;
        self.text.push(class as u8);
        self.text.extend_from_slice(text.as_bytes());
        let entry = Entry { start, end: self.text.len() as u32, id: self.len() as u32 + 1 };
        self.table.insert_unique(hash, entry, |entry| self.hasher.hash_one(&entry.of(&self.text)[1..]));
        entry.id
    }

    /// Renumbers `ids` in the order of their entries.
    pub fn sort(self, ids: &mut [u32]) -> Sorted {
        let prefix = |entry: Entry| {
            let (bytes, mut first) = (entry.of(&self.text), [0; 8]);
            first[..bytes.len().min(8)].copy_from_slice(&bytes[..bytes.len().min(8)]);
            u64::from_be_bytes(first)
        };
        let mut entries: Vec<(u64, Entry)> =
            self.table.into_iter().map(|entry| (prefix(entry), entry)).collect();
        entries
            .sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.of(&self.text).cmp(b.1.of(&self.text))));
        let mut new_id = vec![0; entries.len() + 1];
        for (id, (_, entry)) in (1..).zip(&entries) {
            new_id[entry.id as usize] = id;
        }
        ids.iter_mut().for_each(|id| *id = new_id[*id as usize]);
        Sorted { text: self.text, entries }
    }
}

pub(super) struct Sorted {
    text: Vec<u8>,
    entries: Vec<(u64, Entry)>,
}

impl Sorted {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.entries.iter().map(|(_, entry)| entry.of(&self.text))
    }

    /// The least id that is not punctuation.
    pub fn first_word(&self) -> u32 {
        self.iter().take_while(|entry| entry[0] == Class::Punctuation as u8).count() as u32 + 1
    }

    pub fn hash_table(&self) -> Vec<u32> {
        let mut table = vec![0; 2 * self.entries.len() + 1];
        for (id, entry) in (1..).zip(self.iter()) {
            let mut place = home(entry, table.len());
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
