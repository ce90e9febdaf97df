//! One occurrence of one verbal expression, on its way to the partition of its verb.

use mwu_grammar::Role;
use mwu_index_core::ngrams::Place;
use mwu_index_core::{SpellingId, TagId, WordId};
use mwu_runtime::bytes::{Put, Take};

/// The most words beside the verb, without articles and possessives.
pub(super) const MAX_PARTS: usize = 5;

/// What names an expression: its verb's id among the lemmas, and the heads of its other words with their roles.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Key {
    pub verb: WordId,
    pub heads: [WordId; MAX_PARTS],
    pub roles: [Role; MAX_PARTS],
    pub len: usize,
}

impl Key {
    /// Its bytes sort just before those of the expressions that start with it.
    #[inline]
    pub fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.verb.0);
        for part in 0..self.len {
            record.push(self.roles[part] as u8 + 1);
            record.put_u32(self.heads[part].0);
        }
        record.push(0);
    }

    #[inline]
    pub fn take(record: &mut &[u8]) -> Self {
        let mut key = Self { verb: WordId(record.take_u32()), ..Self::default() };
        while let Some(role) = record.take_u8().checked_sub(1) {
            (key.roles[key.len], key.heads[key.len]) =
                (Role::ALL[usize::from(role)], WordId(record.take_u32()));
            key.len += 1;
        }
        key
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        self.verb == other.verb && self.heads[..self.len].starts_with(&other.heads[..other.len])
    }
}

/// What stands between a word and the expression's word before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Gap {
    #[default]
    None,
    Determiner,
    Other,
}

const GAPS: [Gap; 3] = [Gap::None, Gap::Determiner, Gap::Other];

/// The article or the possessive of a noun.
#[derive(Clone, Copy, Default)]
pub(super) struct Determiner {
    pub form: WordId,
    pub head: WordId,
    pub tag: TagId,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub form: WordId,
    pub spelling: SpellingId,
    pub tag: TagId,
    /// That of the token.
    pub role: Role,
    pub gap: Gap,
    /// Whether a query that ended in this word would take it for the verb.
    pub passes_for_verb: bool,
    pub determiner: Option<Determiner>,
    /// The head of the word just before it, if that modifies it and is no article or possessive.
    pub modifier: Option<WordId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Match {
    pub place: Place,
    pub verb: WordId,
    pub verb_tag: TagId,
    /// How many of the parts stand before the verb.
    pub verb_at: usize,
    pub verb_gap: Gap,
    pub is_base: bool,
    pub has_subject: bool,
    /// Whether the words stand side by side but are no verbal expression here.
    pub is_other_use: bool,
    /// Whether its last word is no modifier of a noun that follows.
    pub is_free: bool,
    pub parts: [Part; MAX_PARTS],
}

fn take_word(record: &mut &[u8]) -> WordId {
    WordId(record.take_var() as u32)
}

fn take_tag(record: &mut &[u8]) -> TagId {
    TagId(record.take_var() as u16)
}

/// Two bits for a gap, and then one for each flag.
fn flags<const N: usize>(gap: Gap, flags: [bool; N]) -> u8 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag)) << 2 | gap as u8
}

fn take_flags<const N: usize>(record: &mut &[u8]) -> (Gap, [bool; N]) {
    let bits = record.take_u8();
    (GAPS[usize::from(bits & 3)], std::array::from_fn(|flag| bits >> (2 + flag) & 1 == 1))
}

impl Match {
    /// `len` is the number of its parts.
    #[inline]
    pub fn put(&self, len: usize, record: &mut Vec<u8>) {
        let numbers = [self.place.stretch, self.place.document, self.verb.0.into(), self.verb_tag.0.into()];
        numbers.into_iter().for_each(|number| record.put_var(number));
        let uses = [self.is_base, self.has_subject, self.is_other_use, self.is_free];
        record.extend([self.verb_at as u8, flags(self.verb_gap, uses)]);
        for part in &self.parts[..len] {
            let has = [part.passes_for_verb, part.determiner.is_some(), part.modifier.is_some()];
            record.extend([flags(part.gap, has), part.role as u8]);
            let mut put = |numbers: &[u32]| numbers.iter().for_each(|&number| record.put_var(number.into()));
            put(&[part.form.0, part.spelling.0, part.tag.0.into()]);
            if let Some(Determiner { form, head, tag }) = part.determiner {
                put(&[form.0, head.0, tag.0.into()]);
            }
            if let Some(head) = part.modifier {
                put(&[head.0]);
            }
        }
    }

    #[inline]
    pub fn take(len: usize, record: &mut &[u8]) -> Self {
        let place = Place { stretch: record.take_var(), document: record.take_var() };
        let (verb, verb_tag, verb_at) = (take_word(record), take_tag(record), record.take_u8().into());
        let (verb_gap, [is_base, has_subject, is_other_use, is_free]) = take_flags(record);
        let mut parts = [Part::default(); MAX_PARTS];
        for part in &mut parts[..len] {
            let (gap, [passes_for_verb, has_determiner, has_modifier]) = take_flags(record);
            *part = Part {
                role: Role::ALL[usize::from(record.take_u8())],
                form: take_word(record),
                spelling: SpellingId(record.take_var() as u32),
                tag: take_tag(record),
                determiner: has_determiner.then(|| Determiner {
                    form: take_word(record),
                    head: take_word(record),
                    tag: take_tag(record),
                }),
                modifier: has_modifier.then(|| take_word(record)),
                gap,
                passes_for_verb,
            };
        }
        Self { place, verb, verb_tag, verb_at, verb_gap, is_base, has_subject, is_other_use, is_free, parts }
    }
}
