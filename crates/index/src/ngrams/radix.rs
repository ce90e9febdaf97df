//! Sorts items by the word in their high half.

/// Fewer items than this sort faster by comparison.
const LEAST: usize = 192;

/// Every word is below `2^bits`. `spare` may grow to the length of `items`.
#[inline]
pub(super) fn sort_by_word(items: &mut [u64], bits: u32, spare: &mut Vec<u64>) {
    if items.len() < LEAST { items.sort_unstable() } else { sort_by_digits(items, bits, spare) }
}

#[inline(never)]
fn sort_by_digits(items: &mut [u64], bits: u32, spare: &mut Vec<u64>) {
    // A digit has no more values than there are items, and at most as many as the nearest cache holds.
    let passes = bits.div_ceil(items.len().ilog2().clamp(8, 11));
    if spare.len() < items.len() {
        // The old buffer goes first, and the new one is no longer than it must be.
        *spare = Vec::new();
        *spare = vec![0; items.len()];
    }
    let (len, width) = (items.len(), bits.div_ceil(passes));
    let (mut from, mut to) = (items, &mut spare[..len]);
    let mut starts = [0u32; 1 << 11];
    for pass in 0..passes {
        let digit = |item: u64| (item >> (32 + pass * width)) as usize & ((1 << width) - 1) & ((1 << 11) - 1);
        starts[..1 << width].fill(0);
        from.iter().for_each(|&item| starts[digit(item)] += 1);
        starts[..1 << width].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &item in from.iter() {
            let start = starts[digit(item)];
            starts[digit(item)] = start + 1;
            to[start as usize] = item;
        }
        (from, to) = (to, from);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorts_any_number_of_bits() {
        let mut random = fastrand::Rng::with_seed(6);
        for (bits, len) in (1..=32).flat_map(|bits| [(bits, 10), (bits, 200), (bits, 5000)]) {
            let mut items: Vec<u64> = (0..len).map(|start| random.u64(..1 << bits) << 32 | start).collect();
            let mut expected = items.clone();
            expected.sort_unstable();
            super::sort_by_digits(&mut items, bits, &mut Vec::new());
            assert_eq!(items, expected);
        }
    }
}
