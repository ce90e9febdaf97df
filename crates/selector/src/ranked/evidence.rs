//! What the occurrences of an ngram show. It is kept as the ngram's payload until its parts are counted.

use mwu_index_core::{MAX_WINDOW, Mask, SpellingId, WordId};
use mwu_runtime::bytes::{Put, Take};

use serde::{Deserialize, Serialize};

use crate::Kind;

/// The most words in a gap.
pub(super) const MAX_GAP: usize = 2;
/// How many of a gap's commonest fillers are kept.
pub(super) const FILLERS: usize = 3;

/// Words that fill a gap, and how often. A count of 0 is no filler.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Filler {
    pub words: [WordId; MAX_GAP],
    pub count: u64,
}

/// One end of an ngram.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Side {
    /// Occurrences with a boundary there.
    pub bounded: u64,
    /// Distinct words that stand there.
    pub neighbours: u64,
    /// Occurrences whose word at this end is not written as it is counted, mostly for a capital.
    pub respelled: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub prior: f32,
    pub kind: Option<Kind>,
    /// Whether it is listed only if a lexicon has it: a fragment, or a frame that nobody asked for.
    pub needs_decision: bool,
    /// Whether it has no shape, and is a candidate only because a lexicon may raise it.
    pub is_unlikely: bool,
    pub nesting: f32,
    pub free: f32,
    /// The share of a verbal expression's occurrences whose noun has another number, article or modifier than usual.
    pub varied: f32,
    /// Whether it is a verb with only particles and prepositions.
    pub is_phrasal: bool,
    pub stretches: u64,
    pub documents: u64,
    pub sides: [Side; 2],
    /// The frequencies of the two words that spell it, if it is a compound in one token.
    pub halves: [u64; 2],
    /// The commonest way to write it.
    pub spellings: [SpellingId; MAX_WINDOW],
    pub fillers: [Filler; FILLERS],
}

impl Evidence {
    /// Whether it is a candidate without a lexicon too.
    pub fn is_plain(&self) -> bool {
        !(self.needs_decision || self.is_unlikely)
    }

    pub fn put(&self, mask: Mask, record: &mut Vec<u8>) {
        [self.prior, self.nesting, self.free].iter().for_each(|number| record.put_u32(number.to_bits()));
        record.extend([self.kind.map_or(u8::MAX, |kind| kind as u8), self.needs_decision.into()]);
        record.extend([self.is_unlikely, self.is_phrasal].map(u8::from));
        let sides = self.sides.map(|side| [side.bounded, side.neighbours, side.respelled]);
        [self.stretches, self.documents]
            .iter()
            .chain(sides.as_flattened())
            .for_each(|&count| record.put_var(count));
        self.halves.iter().filter(|_| mask.slots() == 1).for_each(|&count| record.put_var(count));
        mask.offsets().for_each(|offset| record.put_var(self.spellings[offset].0.into()));
        for filler in self.fillers.iter().filter(|_| !mask.is_contiguous()) {
            filler.words.iter().for_each(|word| record.put_u32(word.0));
            record.put_var(filler.count);
        }
    }

    pub fn take(mask: Mask, record: &mut &[u8]) -> Self {
        let [prior, nesting, free] = std::array::from_fn(|_| f32::from_bits(record.take_u32()));
        let kind = <Kind as strum::VariantArray>::VARIANTS.get(usize::from(record.take_u8())).copied();
        let [needs_decision, is_unlikely, is_phrasal] = record.take_array().map(|byte| byte == 1);
        let (stretches, documents) = (record.take_var(), record.take_var());
        let sides = std::array::from_fn(|_| {
            let [bounded, neighbours, respelled] = std::array::from_fn(|_| record.take_var());
            Side { bounded, neighbours, respelled }
        });
        let mut evidence = Self {
            prior,
            kind,
            needs_decision,
            is_unlikely,
            is_phrasal,
            nesting,
            free,
            stretches,
            documents,
            sides,
            ..Self::default()
        };
        evidence.halves.iter_mut().filter(|_| mask.slots() == 1).for_each(|count| *count = record.take_var());
        mask.offsets().for_each(|offset| evidence.spellings[offset] = SpellingId(record.take_var() as u32));
        for filler in evidence.fillers.iter_mut().filter(|_| !mask.is_contiguous()) {
            *filler = Filler {
                words: std::array::from_fn(|_| WordId(record.take_u32())),
                count: record.take_var(),
            };
        }
        evidence
    }
}
