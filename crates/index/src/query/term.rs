//! What a word or a tag is in one shard, and a cache of what words are in all of them.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use mwu_runtime::Result;

use super::search::TOGETHER;
use crate::Index;
use crate::store::cache::Peeker;
use crate::store::column::Strings;
use crate::store::file::StoreFile;
use crate::store::shard::{Finder, HashedText, home, layer};

/// A shard's own id for an entry, and the suffixes that start with it.
#[derive(Clone, Copy)]
pub(super) struct Term {
    id: u32,
    suffixes: [u32; 2],
}

impl Term {
    /// Stands in a slot that asks for nothing.
    pub const ANY: Self = Self { id: 0, suffixes: [0; 2] };
    /// An entry that the shard lacks.
    pub const ABSENT: Self = Self { id: u32::MAX, suffixes: [0; 2] };

    #[inline]
    pub fn find(file: &StoreFile, entry: &HashedText) -> Result<Self> {
        let Some(id) = Finder::new(file).find(entry)? else { return Ok(Self::ABSENT) };
        let suffixes = file.column(layer::STARTS).between(id)?;
        Ok(Self { id: id as u32, suffixes: [suffixes.start as u32, suffixes.end as u32] })
    }

    /// Adds the term for each entry in its file to `terms`. Their cache misses overlap, up to [`TOGETHER`] at a time.
    pub fn find_all<'a>(
        wanted: impl Iterator<Item = (&'a StoreFile, &'a HashedText)> + Clone,
        terms: &mut Vec<Self>,
    ) -> Result<()> {
        let (mut ids, mut peeker) = ([0; TOGETHER], Peeker::default());
        for (id, (file, entry)) in ids.iter_mut().zip(wanted.clone()) {
            let table = file.column(layer::TABLE);
            *id = table.peek(home(entry.hash, table.len()), &mut peeker);
        }
        for (&id, (file, _)) in ids.iter().zip(wanted.clone()) {
            std::hint::black_box(file.column(layer::STARTS).peek(id, &mut peeker));
            Strings::of(file).prefetch(id.saturating_sub(1), &mut peeker);
        }
        drop(peeker);
        wanted.into_iter().try_for_each(|(file, entry)| Self::find(file, entry).map(|term| terms.push(term)))
    }

    #[inline]
    pub fn is_any(&self) -> bool {
        self.id == Self::ANY.id
    }

    #[inline]
    pub fn is_absent(&self) -> bool {
        self.id == Self::ABSENT.id
    }

    #[inline]
    pub fn id(&self) -> usize {
        self.id as usize
    }

    #[inline]
    pub fn suffixes(&self) -> Range<usize> {
        self.suffixes[0] as usize..self.suffixes[1] as usize
    }
}

/// The words that have been asked for, each with its term in every shard. When it is full, it starts again.
pub(super) struct KnownWords {
    memory: usize,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    terms: HashMap<Box<str>, Arc<[Term]>>,
    bytes: usize,
}

impl KnownWords {
    /// What a word takes beside its text and its terms, with its place in a hash table that is growing.
    const BOOKKEEPING: usize = 160;

    pub fn new(memory: usize) -> Self {
        Self { memory, known: Mutex::default() }
    }

    /// The word's term in each shard of `index`.
    pub fn terms(&self, index: &Index, word: &HashedText) -> Result<Arc<[Term]>> {
        let lock = || self.known.lock().expect("no use of a hash table panics");
        if let Some(terms) = lock().terms.get(&*word.text) {
            return Ok(terms.clone());
        }
        let mut terms = Vec::with_capacity(index.shard_count());
        for numbers in index.shard_groups() {
            let shards = numbers.map(|number| index.shard(number)).collect::<Result<Vec<_>>>()?;
            Term::find_all(shards.iter().map(|shard| (&shard.words, word)), &mut terms)?;
        }
        let (terms, mut known) = (Arc::<[Term]>::from(terms), lock());
        let bytes = Self::BOOKKEEPING + word.text.len() + size_of_val(&*terms);
        if known.bytes + bytes > self.memory {
            *known = Known::default();
        }
        known.bytes += bytes;
        known.terms.insert(word.text.as_str().into(), terms.clone());
        Ok(terms)
    }
}
