//! A seeded choice of ordinals. The generator is our own, so that no upgrade changes a published sample.

use std::collections::BTreeSet;

/// A larger sample is drawn as it is read, in no memory, but with a random number for every ordinal.
const MAX_HELD: u64 = 1 << 16;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(bits ^ bits >> 31) * u128::from(bound)) >> 64) as u64
    }
}

/// `size` of the ordinals below `total`, or all of them, ascending. Every such set is as likely.
pub(crate) fn sample(size: u64, total: u64, seed: u64) -> Box<dyn Iterator<Item = u64>> {
    let (mut wanted, mut random) = (size.min(total), Random(seed));
    if wanted > MAX_HELD {
        return Box::new((0..total).filter(move |ordinal| {
            let is_chosen = random.below(total - ordinal) < wanted;
            wanted -= u64::from(is_chosen);
            is_chosen
        }));
    }
    // Floyd's algorithm.
    let mut chosen = BTreeSet::new();
    for last in total - wanted..total {
        if !chosen.insert(random.below(last + 1)) {
            chosen.insert(last);
        }
    }
    Box::new(chosen.into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_have_their_size_and_no_bias() {
        for (size, total) in [(20_000, 100_000), (80_000, 400_000)] {
            let chosen: Vec<u64> = sample(size, total, 7).collect();
            assert_eq!(chosen.len() as u64, size);
            assert!(chosen.is_sorted_by(|a, b| a < b) && chosen[chosen.len() - 1] < total);
            let early = chosen.partition_point(|&ordinal| ordinal < total / 2);
            assert!((early as f64 / size as f64 - 0.5).abs() < 0.02, "{early} of {size}");
        }
        assert!(sample(9, 3, 1).eq(0..3));
    }
}
