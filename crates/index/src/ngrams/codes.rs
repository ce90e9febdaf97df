//! Short codes for common tokens, which halve the bytes of staged windows.
//!
//! A token is a word and its tag in one number. Its hash names a place in a small table and one in a large table, and
//! each place has the commonest of its tokens in a sample of the corpus. The lowest bits of a code say what it is:
//! 0 for a small place, in one byte; 01 for a large place, in two; 11 for the token itself.

use std::hint::select_unpredictable;

use hashbrown::HashMap;
use mwu_runtime::{Job, Result};
use serde::{Deserialize, Serialize};

use super::{Scope, Text};
use crate::store::shard::Layer;
use crate::{Snapshot, TagId, WordId};

const SMALL: usize = 1 << 7;
const LARGE: usize = 1 << 14;
const SAMPLE: u64 = 1 << 19;
/// The most bytes that a position of the sample takes while it is counted.
const SAMPLE_MEMORY: usize = 128;

#[derive(Serialize, Deserialize)]
pub(super) struct CommonTokens {
    word_bits: u32,
    /// The bytes of a code that is the token itself.
    long: usize,
    /// The small table, then the large one.
    places: Vec<u64>,
    /// The mean bytes of a code in the sample.
    pub mean_size: f64,
}

#[inline(always)]
fn places_of(token: u64) -> [usize; 2] {
    let hash = token.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    [SMALL, LARGE].map(|places| (hash >> (64 - places.ilog2())) as usize)
}

impl CommonTokens {
    /// Knows none, for a corpus that is not staged.
    pub fn none(snapshot: &Snapshot) -> Self {
        let bits = |layer| u32::BITS - snapshot.id_limit(layer).leading_zeros();
        let (word_bits, tag_bits) =
            (bits(Layer::Words), if snapshot.is_tagged() { bits(Layer::Tags) } else { 0 });
        let long = (2 + word_bits + tag_bits).div_ceil(8) as usize;
        Self { word_bits, long, places: vec![0; SMALL + LARGE], mean_size: long as f64 }
    }

    pub fn sample(job: &Job, snapshot: &Snapshot, scope: &Scope) -> Result<Self> {
        let mut common = Self::none(snapshot);
        let len = snapshot.positions().min(SAMPLE).min((job.idle_memory() / SAMPLE_MEMORY) as u64);
        let (text, mut counts) = (Text::read(snapshot, scope, 0..len, None)?, HashMap::<u64, u64>::new());
        for window in
            (0..len as u32).map(|at| text.window(at)).filter(|window| window.word(0) != WordId::NONE)
        {
            *counts.entry(common.codes().token(window.word(0), window.tag(0))).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|&(token, count)| (u64::MAX - count, token));
        let (mut bytes, mut tokens) = (0, 0);
        // A rare word without a tag also fills the gaps that nothing looks at.
        for (token, count) in std::iter::once((WordId::RARE.0.into(), 0)).chain(counts) {
            let [small, large] = places_of(token);
            let is_free = |&place: &usize| [0, token].contains(&common.places[place]);
            if let Some(place) = [small, SMALL + large].into_iter().find(is_free) {
                common.places[place] = token;
            }
            (bytes, tokens) = (bytes + count * common.codes().encode(token).1 as u64, tokens + count);
        }
        // The rest of the corpus has more tokens that the sample lacks.
        common.mean_size = (0.25 + bytes as f64 / tokens.max(1) as f64).min(common.long as f64);
        Ok(common)
    }

    #[inline]
    pub fn codes(&self) -> Codes<'_> {
        let places = self.places.first_chunk().expect("both tables");
        Codes { word_bits: self.word_bits, long: self.long, places }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Codes<'a> {
    word_bits: u32,
    long: usize,
    places: &'a [u64; SMALL + LARGE],
}

impl Codes<'_> {
    #[inline(always)]
    pub fn token(self, word: WordId, tag: TagId) -> u64 {
        u64::from(word.0) | u64::from(tag.0) << self.word_bits
    }

    /// The code of a token, and its length in bytes.
    #[inline(always)]
    pub fn encode(self, token: u64) -> (u64, usize) {
        let [small, large] = places_of(token);
        let (is_small, is_large) = (self.places[small] == token, self.places[SMALL + large] == token);
        let code = select_unpredictable(is_large, (large as u64) << 2 | 1, token << 2 | 3);
        let len = select_unpredictable(is_large, 2, self.long);
        (select_unpredictable(is_small, (small as u64) << 1, code), select_unpredictable(is_small, 1, len))
    }

    /// The token whose code is in the lowest of these bytes, and that code's length.
    #[inline(always)]
    pub fn decode(self, bytes: u64) -> (WordId, TagId, usize) {
        let [small, large] = [(bytes >> 1) as usize % SMALL, SMALL + (bytes >> 2) as usize % LARGE];
        let known = self.places[select_unpredictable(bytes & 1 == 0, small, large)];
        let token =
            select_unpredictable(bytes & 3 == 3, (bytes & !(u64::MAX << (8 * self.long))) >> 2, known);
        let len = select_unpredictable(bytes & 3 == 3, self.long, 1 + (bytes & 1) as usize);
        (WordId((token & !(u64::MAX << self.word_bits)) as u32), TagId((token >> self.word_bits) as u16), len)
    }
}
