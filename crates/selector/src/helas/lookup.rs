//! A table that is filled once and then read by all threads.
//!
//! Unlike a general one, it takes the same memory for each entry however many there are, and a look-up misses the
//! cache only once.

use mwu_runtime::os::prefer_large_pages;

/// Keys of `N` registers, the first of which is never 0, with linear probing.
pub(super) struct Lookup<const N: usize>(Vec<([u64; N], u64)>);

impl<const N: usize> Lookup<N> {
    fn places(len: usize) -> usize {
        len + len / 2 + 1
    }

    pub fn memory(len: usize) -> usize {
        Self::places(len) * size_of::<([u64; N], u64)>()
    }

    /// It takes up to `len` entries.
    pub fn new(len: usize) -> Self {
        let mut places = Vec::with_capacity(Self::places(len));
        prefer_large_pages(places.spare_capacity_mut());
        places.resize(Self::places(len), ([0; N], 0));
        Self(places)
    }

    /// The place that has `key`, or else the empty one that would.
    #[inline]
    fn place(&self, key: [u64; N]) -> usize {
        let mix = |hash: u64, part: &u64| {
            let product = u128::from(hash ^ part) * 0x9e37_79b9_7f4a_7c15;
            (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        };
        let mut place = ((u128::from(key.iter().fold(0, mix)) * self.0.len() as u128) >> 64) as usize;
        while self.0[place].0 != key && self.0[place].0[0] != 0 {
            place = if place + 1 == self.0.len() { 0 } else { place + 1 };
        }
        place
    }

    pub fn insert(&mut self, key: [u64; N], value: u64) {
        let place = self.place(key);
        self.0[place] = (key, value);
    }

    /// The value of a key that it lacks is 0.
    #[inline]
    pub fn get(&self, key: [u64; N]) -> u64 {
        self.0[self.place(key)].1
    }
}
