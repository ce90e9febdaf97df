//! What each feature counts for.

use std::hint::select_unpredictable;

use wide::{i8x16, i16x16, u32x4};

use crate::Tag;
use crate::hash::Key;

/// `PUNCT` always scores 0, so the other sixteen tags fill whole vector registers.
pub(crate) const LANES: usize = Tag::Punct as usize;

/// A weight for each tag but `PUNCT`.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(crate) struct Row(pub [i8; LANES]);

/// A sum of rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scores(i16x16);

impl From<Scores> for Row {
    fn from(scores: Scores) -> Self {
        Self(i8x16::from_i16x16_saturate(scores.0).to_array())
    }
}

impl Scores {
    #[inline(always)]
    pub fn add(&mut self, row: &Row) {
        self.0 += i16x16::from_i8x16(i8x16::from_array(row.0));
    }

    pub fn raise_best_to(&mut self, top: i8) {
        self.0 += i16x16::splat(top.into()) - i16x16::splat(self.0.reduce_max());
    }

    /// The set of the tags that are at most `lead` behind the best.
    #[inline(always)]
    pub fn within(self, lead: i16) -> u32 {
        (i16x16::splat(self.0.reduce_max()) - self.0).simd_lt(i16x16::splat(lead + 1)).to_bitmask()
    }

    pub fn lanes(self) -> [i16; LANES] {
        self.0.to_array()
    }
}

/// The first of the best tags in a set, or `PUNCT` if the set is empty.
pub(crate) fn best_among<T: Copy + Default + Ord>(scores: &[T; LANES], tags: u32) -> Tag {
    let allowed = Tag::ALL.into_iter().rev().filter(|tag| tags & tag.bit() != 0);
    allowed.max_by_key(|&tag| scores.get(tag as usize).copied().unwrap_or_default()).unwrap_or(Tag::Punct)
}

/// The keys that are compared at once.
const PROBE: usize = 4;

/// The weight of each feature.
///
/// Keys are hashes, so their first bits tell where they are among the sorted keys. Whether a feature has a weight is
/// a toss-up, which a processor cannot predict. A look-up therefore never branches on it, and many can overlap.
pub(crate) struct Weights<T> {
    /// For each value of a key's first bits, the place of the first key that has them.
    starts: Vec<u32>,
    shift: u32,
    /// With [`PROBE`] more at the end.
    keys: Vec<Key>,
    /// The first is 0, for any other key. Those of the keys follow.
    values: Vec<T>,
}

impl<T: Copy + Default> Weights<T> {
    /// `rows` ascend by key.
    pub fn new(rows: impl ExactSizeIterator<Item = (Key, T)>) -> Self {
        let (count, bits) = (rows.len(), rows.len().max(2).next_power_of_two().ilog2());
        let (mut keys, mut values) =
            (Vec::with_capacity(count + PROBE), Vec::with_capacity(count + PROBE + 1));
        let (mut starts, shift) = (Vec::with_capacity((1 << bits) + 1), Key::BITS - bits);
        values.push(T::default());
        for (key, value) in rows {
            starts.resize(starts.len().max((key >> shift) as usize + 1), keys.len() as u32);
            keys.push(key);
            values.push(value);
        }
        starts.resize((1 << bits) + 1, count as u32);
        keys.extend([Key::MAX; PROBE]);
        values.extend([T::default(); PROBE]);
        Self { starts, shift, keys, values }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> &T {
        &self.values[self.find(key, self.bucket(key))]
    }

    /// Takes each step for all keys before the next, so that their cache misses overlap.
    #[inline(always)]
    pub fn get_all<const N: usize>(&self, keys: [Key; N], mut each: impl FnMut(&T)) {
        let (mut buckets, mut places) = ([[0; 2]; N], [0; N]);
        (0..N).for_each(|at| buckets[at] = self.bucket(keys[at]));
        (0..N).for_each(|at| places[at] = self.find(keys[at], buckets[at]));
        places.iter().for_each(|&place| each(&self.values[place]));
    }

    #[inline(always)]
    fn bucket(&self, key: Key) -> [u32; 2] {
        *self.starts[(key >> self.shift) as usize..].first_chunk().expect("the last bucket has an end")
    }

    #[inline(always)]
    fn find(&self, key: Key, bucket: [u32; 2]) -> usize {
        let (mut start, end) = (bucket[0] as usize, bucket[1] as usize);
        if end - start > PROBE {
            start += self.keys[start..end].partition_point(|&other| other < key);
        }
        let probed = u32x4::from_array(*self.keys[start..].first_chunk().expect("the keys are padded"));
        let equal = probed.simd_eq(u32x4::splat(key)).to_bitmask();
        select_unpredictable(equal == 0, 0, start + 1 + equal.trailing_zeros() as usize)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.keys) + size_of_val(&*self.values)
    }
}

impl Weights<i8> {
    #[inline]
    pub fn sum(&self, keys: &[Key]) -> i32 {
        keys.iter().map(|&key| i32::from(*self.get(key))).sum()
    }
}
