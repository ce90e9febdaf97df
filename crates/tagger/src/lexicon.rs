//! The forms and lemmas of the training text.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use crate::Tag;
use crate::spelling::fold_into;

/// A folded form with one of its tags.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Entry<'a> {
    pub form: &'a str,
    pub tag: Tag,
    /// Empty for punctuation, and where the treebank gives none.
    pub lemma: &'a str,
    /// How often it was written without a capital, and with one.
    pub counts: [u32; 2],
}

impl Entry<'_> {
    pub fn has_lemma(&self) -> bool {
        !self.lemma.is_empty()
    }
}

pub(crate) struct Reading {
    pub tag: Tag,
    pub counts: [u32; 2],
    lemma: Range<u32>,
}

/// What is known of a folded string, as a form and as a lemma.
#[derive(Default)]
pub(crate) struct Known {
    text: Range<u32>,
    readings: Range<u32>,
    /// The tags under which it is a lemma.
    pub lemma_of: u32,
    /// How often it is the lemma.
    pub frequency: u32,
}

#[derive(Default)]
pub(crate) struct Lexicon {
    texts: String,
    readings: Vec<Reading>,
    known: Vec<Known>,
    places: HashTable<u32>,
    hasher: RandomState,
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Lexicon {
    /// The entries of a form follow one another.
    pub fn new(entries: &[Entry]) -> Self {
        let mut lexicon = Self { places: HashTable::with_capacity(entries.len()), ..Self::default() };
        let mut folded = String::new();
        for entries in entries.chunk_by(|a, b| a.form == b.form) {
            let first = lexicon.readings.len() as u32;
            for &Entry { tag, lemma, counts, .. } in entries {
                if lemma.is_empty() {
                    lexicon.readings.push(Reading { tag, counts, lemma: 0..0 });
                    continue;
                }
                fold_into(lemma, &mut folded);
                let known = lexicon.intern(&folded);
                known.lemma_of |= tag.bit();
                known.frequency = known.frequency.saturating_add(counts[0]).saturating_add(counts[1]);
                let text = known.text.clone();
                let lemma = if folded == lemma { text } else { lexicon.keep(lemma) };
                lexicon.readings.push(Reading { tag, counts, lemma });
            }
            lexicon.intern(entries[0].form).readings = first..lexicon.readings.len() as u32;
        }
        lexicon.texts.shrink_to_fit();
        lexicon.readings.shrink_to_fit();
        lexicon.known.shrink_to_fit();
        lexicon
    }

    fn keep(&mut self, text: &str) -> Range<u32> {
        self.texts.push_str(text);
        (self.texts.len() - text.len()) as u32..self.texts.len() as u32
    }

    fn intern(&mut self, text: &str) -> &mut Known {
        let place = self.place(text).unwrap_or_else(|| {
            let kept = self.keep(text);
            let Self { texts, known, places, hasher, .. } = self;
            known.push(Known { text: kept, ..Known::default() });
            let rehash = |&place: &u32| hasher.hash_one(&texts[wide(&known[place as usize].text)]);
            places.insert_unique(hasher.hash_one(text), known.len() as u32 - 1, rehash);
            known.len() - 1
        });
        &mut self.known[place]
    }

    #[inline]
    fn place(&self, folded: &str) -> Option<usize> {
        let is_it = |&place: &u32| {
            &self.texts.as_bytes()[wide(&self.known[place as usize].text)] == folded.as_bytes()
        };
        self.places.find(self.hasher.hash_one(folded), is_it).map(|&place| place as usize)
    }

    #[inline]
    pub fn get(&self, folded: &str) -> Option<&Known> {
        self.place(folded).map(|place| &self.known[place])
    }

    pub fn readings_of(&self, known: &Known) -> &[Reading] {
        &self.readings[wide(&known.readings)]
    }

    pub fn readings(&self, folded: &str) -> &[Reading] {
        self.get(folded).map_or(&[], |known| self.readings_of(known))
    }

    pub fn lemma(&self, reading: &Reading) -> Option<&str> {
        Some(&self.texts[wide(&reading.lemma)]).filter(|lemma| !lemma.is_empty())
    }

    /// What stands before the longest known form with which a word ends, and the readings of that form. The last
    /// part of a compound decides its class and its inflection.
    pub fn tail<'a>(&self, folded: &'a str) -> Option<(&'a str, &[Reading])> {
        const LENGTHS: Range<usize> = 4..13;
        let split =
            |at: usize| Some((&folded[..at], self.readings(&folded[at..]))).filter(|(_, r)| !r.is_empty());
        let count = folded.chars().count();
        let starts = folded.char_indices().take((count + 1).saturating_sub(LENGTHS.start));
        let mut starts = starts.skip((count + 1).saturating_sub(LENGTHS.end).max(2)).map(|(at, _)| at);
        folded.rfind('-').and_then(|at| split(at + 1)).or_else(|| starts.find_map(split))
    }

    pub fn memory(&self) -> usize {
        self.texts.len()
            + size_of_val(&*self.readings)
            + size_of_val(&*self.known)
            + self.places.allocation_size()
    }
}
