//! What has been worked out for the word types that a thread met lately.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::features::{PLACES, Scratch, Traits, describe};
use crate::spelling::MAX_WORD;
use crate::weights::Scores;
use crate::{Model, Tag};

/// The bytes of forms and lemmas that are set aside for each type.
const TEXT: usize = 16;
/// A hash table has up to 16/7 slots of five bytes for each type, and half as many again while it grows.
const TYPE_BYTES: usize = size_of::<Type>() + size_of::<[Scores; PLACES]>() + TEXT + 18;
/// Even the longest forms of one token's context fit in the room of this many types.
const MIN_TYPES: usize = 2 * PLACES * MAX_WORD / TEXT;
/// More types than this are too rare to repay the memory that they touch.
const MAX_TYPES: usize = 1 << 18;

/// A place in [`Cache::texts`].
#[derive(Clone, Copy, Default)]
struct Text {
    start: u32,
    end: u32,
}

#[repr(align(64))]
struct Type {
    form: Text,
    traits: Traits,
    /// The tags under which the form is its own lemma.
    unchanged: u32,
    /// Two more lemmas, each with its tags. Few forms have a third.
    lemmas: [(u32, Text); 2],
}

pub(crate) struct Cache {
    places: HashTable<u32>,
    hasher: RandomState,
    types: Vec<Type>,
    /// For each type, the sum of its features at each place.
    sums: Vec<[Scores; PLACES]>,
    texts: String,
    scratch: Scratch,
    lemma: String,
}

impl Text {
    #[inline(always)]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    fn pushed(text: &str, texts: &mut String) -> Self {
        texts.push_str(text);
        Self { start: (texts.len() - text.len()) as u32, end: texts.len() as u32 }
    }
}

impl Cache {
    pub fn new(memory: usize) -> Self {
        let types = (memory / TYPE_BYTES).clamp(MIN_TYPES, MAX_TYPES);
        Self {
            places: HashTable::new(),
            hasher: RandomState::default(),
            types: Vec::with_capacity(types),
            sums: Vec::with_capacity(types),
            texts: String::with_capacity(types * TEXT),
            scratch: Scratch::default(),
            lemma: String::new(),
        }
    }

    pub fn clear(&mut self) {
        self.places.clear();
        self.types.clear();
        self.sums.clear();
        self.texts.clear();
    }

    /// The place of a form of at most [`MAX_WORD`] bytes. Nothing, if it is new and the cache is full.
    #[inline(always)]
    pub fn place(&mut self, form: &str, model: &Model) -> Option<u32> {
        let hash = self.hasher.hash_one(form);
        let is_it =
            |&place: &u32| &self.texts.as_bytes()[self.types[place as usize].form.range()] == form.as_bytes();
        self.places.find(hash, is_it).copied().or_else(|| self.add(form, hash, model))
    }

    fn has_room_for(&self, text: &str) -> bool {
        self.texts.len() + text.len() <= self.texts.capacity()
    }

    #[inline(never)]
    fn add(&mut self, form: &str, hash: u64, model: &Model) -> Option<u32> {
        if self.types.len() == self.types.capacity() || !self.has_room_for(form) {
            return None;
        }
        let Self { places, hasher, types, sums, texts, scratch, .. } = self;
        let mut sum = [Scores::default(); PLACES];
        let add = |place: usize, key| model.tags.add_to(&mut sum[place], key);
        let traits = describe(form, &model.lexicon, &model.edits, scratch, add);
        sums.push(sum);
        types.push(Type {
            form: Text::pushed(form, texts),
            traits,
            unchanged: 0,
            lemmas: Default::default(),
        });
        let rehash = |&place: &u32| hasher.hash_one(&texts[types[place as usize].form.range()]);
        Some(*places.insert_unique(hash, types.len() as u32 - 1, rehash).get())
    }

    #[inline(always)]
    pub fn traits(&self, place: u32) -> &Traits {
        &self.types[place as usize].traits
    }

    #[inline(always)]
    pub fn sums(&self, place: u32) -> &[Scores; PLACES] {
        &self.sums[place as usize]
    }

    /// The lemma of `form`, which is at `place`.
    #[inline(always)]
    pub fn lemma<'a>(&'a mut self, place: u32, form: &'a str, tag: Tag, model: &Model) -> &'a str {
        let known = &self.types[place as usize];
        if known.unchanged & tag.bit() != 0 || form.len() > MAX_WORD {
            return form;
        }
        match known.lemmas.into_iter().find(|(tags, _)| tags & tag.bit() != 0) {
            Some((_, lemma)) => &self.texts[lemma.range()],
            None => self.add_lemma(place, form, tag, model),
        }
    }

    #[inline(never)]
    fn add_lemma(&mut self, place: u32, form: &str, tag: Tag, model: &Model) -> &str {
        model.lemmatiser.write(form, tag, &model.lexicon, &model.edits, &mut self.scratch, &mut self.lemma);
        let has_room = self.has_room_for(&self.lemma);
        let Type { unchanged, lemmas, .. } = &mut self.types[place as usize];
        if self.lemma == form {
            *unchanged |= tag.bit();
        } else if let Some((tags, _)) =
            lemmas.iter_mut().find(|(_, text)| self.texts[text.range()] == self.lemma)
        {
            *tags |= tag.bit();
        } else if let Some(free) = lemmas.iter_mut().find(|(tags, _)| *tags == 0 && has_room) {
            *free = (tag.bit(), Text::pushed(&self.lemma, &mut self.texts));
        }
        &self.lemma
    }
}
