//! What has been worked out for the word types that a thread met lately.
//!
//! Tagging mostly waits for memory, so all that a token needs of its type is in two lines of the processor's cache.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::features::{OWN, PLACES, Scratch, Traits, describe};
use crate::spelling::MAX_WORD;
use crate::weights::{Row, Scores};
use crate::{Model, Tag};

/// The bytes of lemmas and long forms that are set aside for each type.
const TEXT: usize = 12;
/// A hash table has up to 16/7 slots of five bytes for each type, and half as many again while it grows.
const TYPE_BYTES: usize = size_of::<Type>() + TEXT + 18 + 2 * size_of::<u32>();
/// What a tagger needs for one batch and one new type.
const BUFFERS: usize = 6 << 10;
/// The forms that are looked up together, so that their cache misses overlap.
pub(crate) const BATCH: usize = 64;
/// A longer table of guesses would itself be slow to read.
const MAX_GUESSES: usize = 1 << 16;
/// Even the longest forms of one token's context fit in the room of this many types.
const MIN_TYPES: usize = 2 * PLACES * MAX_WORD / TEXT;
/// More types than this are too rare to repay the memory that they touch.
const MAX_TYPES: usize = 1 << 18;

/// A form as two numbers, which compare faster than text. Those of a long form are a hash and its length.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Digest(u64, u64);

impl Digest {
    /// The most bytes in a form that shares its digest with no other.
    const EXACT: usize = 15;

    #[inline(always)]
    fn of(form: &str, hasher: &RandomState) -> Self {
        let (bytes, length) = (form.as_bytes(), form.len());
        let one = |at: usize| u64::from(bytes[at]);
        let four =
            |at: usize| u64::from(u32::from_le_bytes(bytes[at..at + 4].try_into().expect("four bytes")));
        let (low, high) = match length {
            0 => (0, 0),
            1..4 => (one(0) << 16 | one(length / 2) << 8 | one(length - 1), 0),
            4..=8 => (four(0) << 32 | four(length - 4), 0),
            9..=Self::EXACT => (four(0) << 32 | four(4), (four(length - 4) << 32 | four(length - 8)) >> 8),
            _ => (hasher.hash_one(form), 0),
        };
        Self(low, high << 8 | length as u64)
    }

    /// Whether both are of one form, as far as digests can tell.
    #[inline(always)]
    fn is_surely(self, other: Self) -> bool {
        (self.0 == other.0) & (self.1 == other.1) & (usize::from(self.1 as u8) <= Self::EXACT)
    }
}

/// A place in [`Cache::texts`]: its start, and in the last byte its length.
#[derive(Clone, Copy, Default)]
struct Text(u32);

const _: () = assert!(MAX_TYPES * TEXT < 1 << 24 && size_of::<Type>() == 128);

impl Text {
    /// Nothing, if there is no room.
    fn keep(text: &str, texts: &mut String) -> Option<Self> {
        let (start, length) = (texts.len(), u8::try_from(text.len()).ok()?);
        (start + text.len() <= texts.capacity()).then(|| {
            texts.push_str(text);
            Self((start as u32) << 8 | u32::from(length))
        })
    }

    #[inline(always)]
    fn within(self, texts: &str) -> &str {
        let start = self.0 as usize >> 8;
        &texts[start..start + (self.0 & 0xff) as usize]
    }
}

#[repr(C, align(128))]
pub(crate) struct Type {
    digest: Digest,
    pub traits: Traits,
    /// Two lemmas other than the form. Few forms have a third. A form without an exact digest is itself the last.
    lemmas: [Text; 2],
    /// The tags under which the form has each of those, and those under which it is its own lemma.
    lemma_tags: [u16; 2],
    unchanged: u16,
    /// The sum of its features at each place.
    pub sums: [Row; PLACES],
}

pub(crate) struct Cache {
    places: HashTable<u32>,
    /// For the last bits of a hash, the place that they last led to. Unlike `places`, it is read without a branch.
    guesses: Vec<u32>,
    digests: Box<[Digest; BATCH]>,
    hasher: RandomState,
    types: Vec<Type>,
    texts: String,
    scratch: Scratch,
    lemma: String,
}

impl Cache {
    pub fn new(memory: usize) -> Self {
        let types = (memory.saturating_sub(BUFFERS) / TYPE_BYTES).clamp(MIN_TYPES, MAX_TYPES);
        Self {
            places: HashTable::new(),
            guesses: vec![0; types.next_power_of_two().min(MAX_GUESSES)],
            digests: Box::new([Digest::default(); BATCH]),
            hasher: RandomState::default(),
            types: Vec::with_capacity(types),
            texts: String::with_capacity(types * TEXT),
            scratch: Scratch::default(),
            lemma: String::new(),
        }
    }

    pub fn clear(&mut self) {
        self.places.clear();
        self.types.clear();
        self.texts.clear();
    }

    /// Fills up to a [`BATCH`] of `places` with those of forms of at most [`MAX_WORD`] bytes. It stops at a new form
    /// for which there is no room, and returns how many it filled.
    #[inline]
    pub fn find_all<'a>(
        &mut self,
        form: impl Fn(usize) -> &'a str,
        places: &mut [u32],
        model: &Model,
    ) -> usize {
        let (mask, mut missed) = (self.guesses.len() - 1, 0u64);
        for (at, (place, digest)) in places.iter_mut().zip(&mut *self.digests).enumerate() {
            *digest = Digest::of(form(at), &self.hasher);
            *place = self.guesses[self.hasher.hash_one(*digest) as usize & mask];
        }
        for (at, (&place, digest)) in places.iter().zip(&*self.digests).enumerate() {
            let is_it = self.types.get(place as usize).is_some_and(|known| known.digest.is_surely(*digest));
            missed |= u64::from(!is_it) << at;
        }
        while missed != 0 {
            let at = missed.trailing_zeros() as usize;
            let Some(place) = self.find(form(at), self.digests[at], model) else { return at };
            (places[at], self.guesses[self.hasher.hash_one(self.digests[at]) as usize & mask]) =
                (place, place);
            missed &= missed - 1;
        }
        places.len()
    }

    fn find(&mut self, form: &str, digest: Digest, model: &Model) -> Option<u32> {
        for &place in self.places.iter_hash(self.hasher.hash_one(digest)) {
            let known = self.get(place);
            if known.digest == digest
                && (form.len() <= Digest::EXACT || known.lemmas[1].within(&self.texts) == form)
            {
                return Some(place);
            }
        }
        self.add(form, digest, model)
    }

    #[inline(never)]
    fn add(&mut self, form: &str, digest: Digest, model: &Model) -> Option<u32> {
        let Self { places, hasher, types, texts, scratch, .. } = self;
        if types.len() == types.capacity() {
            return None;
        }
        let lemmas =
            [Text::default(), Text::keep(if form.len() > Digest::EXACT { form } else { "" }, texts)?];
        let traits = describe(form, &model.lexicon, &model.edits, scratch);
        let mut sums = [Scores::default(); PLACES];
        scratch.keys.iter().for_each(|&(place, key)| sums[usize::from(place)].add(model.tags.get(key)));
        // Only the differences between a word's scores count. Those of punctuation are measured against 0.
        if traits.mark_tags == 0 {
            sums[OWN].raise_best_to(i8::MAX);
        }
        types.push(Type {
            digest,
            traits,
            lemmas,
            lemma_tags: [0; 2],
            unchanged: 0,
            sums: sums.map(Row::from),
        });
        let rehash = |&place: &u32| hasher.hash_one(types[place as usize].digest);
        Some(*places.insert_unique(hasher.hash_one(digest), types.len() as u32 - 1, rehash).get())
    }

    #[inline(always)]
    pub fn get(&self, place: u32) -> &Type {
        &self.types[place as usize]
    }

    /// The lemma of `form`, which is at `place`.
    #[inline(always)]
    pub fn lemma<'a>(&'a mut self, place: u32, form: &'a str, tag: Tag, model: &Model) -> &'a str {
        let (known, bit) = (&self.types[place as usize], tag.bit() as u16);
        if (known.unchanged & bit != 0) | (bit == 0) | (form.len() > MAX_WORD) {
            return form;
        }
        match known.lemma_tags.iter().position(|tags| tags & bit != 0) {
            Some(slot) => known.lemmas[slot].within(&self.texts),
            None => self.add_lemma(place, form, tag, model),
        }
    }

    #[inline(never)]
    fn add_lemma(&mut self, place: u32, form: &str, tag: Tag, model: &Model) -> &str {
        let Self { types, texts, scratch, lemma, .. } = self;
        model.lemmatiser.write(form, tag, &model.lexicon, &model.edits, scratch, lemma);
        let (Type { unchanged, lemmas, lemma_tags, .. }, bit) =
            (&mut types[place as usize], tag.bit() as u16);
        if lemma == form {
            *unchanged |= bit;
        } else if let Some(slot) =
            lemmas.iter().position(|text| [lemma.as_str(), ""].contains(&text.within(texts)))
            && let Some(text) =
                if lemma_tags[slot] == 0 { Text::keep(lemma, texts) } else { Some(lemmas[slot]) }
        {
            lemmas[slot] = text;
            lemma_tags[slot] |= bit;
        }
        lemma
    }
}
