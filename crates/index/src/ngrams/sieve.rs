//! Tells most records of a long list from the few that are wanted, by their bytes and without decoding them.

/// One bit for each hash. It lets every wanted record through, and one in 16 others or fewer.
pub(super) struct Sieve {
    bits: Vec<u64>,
    shift: u32,
}

impl Sieve {
    /// It takes up to 4 bytes for each of `len` records.
    pub fn new(len: usize) -> Self {
        let bits = (16 * len).next_power_of_two().max(64);
        Self { bits: vec![0; bits / 64], shift: 64 - bits.ilog2() }
    }

    /// The word and the bit of the record that is the first `len` of `bytes`. Only its first 16 count.
    #[inline(always)]
    fn place(&self, bytes: &[u8], len: usize) -> (usize, u64) {
        // A load of a fixed size is faster than one of the right size, where there are bytes enough for it.
        let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
        let start = u128::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded));
        let own = start << (128 - 8 * len.clamp(1, 16));
        let mixed = (own as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ (own >> 64) as u64;
        let hash = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift;
        (hash as usize / 64, 1 << (hash % 64))
    }

    pub fn want(&mut self, record: &[u8]) {
        let (word, bit) = self.place(record, record.len());
        self.bits[word] |= bit;
    }

    /// Whether the first `len` of `bytes` may be a wanted record.
    #[inline(always)]
    pub fn passes(&self, bytes: &[u8], len: usize) -> bool {
        let (word, bit) = self.place(bytes, len);
        self.bits[word] & bit != 0
    }
}

#[cfg(test)]
mod tests {
    use super::Sieve;

    #[test]
    fn passes_what_is_wanted_whatever_follows_and_little_else() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut record = || Vec::from_iter((0..random.usize(4..24)).map(|_| random.u8(..40)));
        let (wanted, mut sieve) = (Vec::from_iter((0..1000).map(|_| record())), Sieve::new(1000));
        wanted.iter().for_each(|own| sieve.want(own));
        assert!(wanted.iter().all(|own| sieve.passes(&[own.clone(), record()].concat(), own.len())));
        let passed = (0..10_000).map(|_| record()).filter(|other| sieve.passes(other, other.len())).count();
        assert!(passed < 800, "{passed}");
    }
}
