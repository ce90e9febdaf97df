//! Chooses the ranges of words over which windows are scattered when they do not fit in memory.

use std::ops::Range;

use crate::WordId;

/// How the words at one offset spread over equal ranges of ids.
pub(super) struct Histogram {
    words: Range<u32>,
    shift: u32,
    bins: Vec<u64>,
    /// From the least word that occurs to the greatest.
    pub seen: Range<u32>,
}

impl Histogram {
    pub fn new(words: Range<u32>, memory: usize) -> Self {
        let bins = (memory / size_of::<u64>()).clamp(4, 1 << 16);
        let shift = words.len().div_ceil(bins).next_power_of_two().ilog2();
        let seen = Range { start: u32::MAX, end: 0 };
        Self { bins: vec![0; words.len().div_ceil(1 << shift)], words, shift, seen }
    }

    #[inline]
    pub fn add(&mut self, word: WordId) {
        if let Some(bin) = self.bin(word) {
            self.bins[bin] += 1;
            self.seen = self.seen.start.min(word.0)..self.seen.end.max(word.0 + 1);
        }
    }

    #[inline]
    pub fn bin(&self, word: WordId) -> Option<usize> {
        self.words.contains(&word.0).then(|| ((word.0 - self.words.start) >> self.shift) as usize)
    }

    pub fn total(&self) -> u64 {
        self.bins.iter().sum()
    }

    /// Ranges of words with their counts, each within `target` or else a single bin; and each bin's range.
    pub fn ranges(&self, target: u64) -> (Vec<(Range<u32>, u64)>, Vec<u16>) {
        let (mut ranges, mut range_of_bin) = (Vec::<(Range<u32>, u64)>::new(), vec![0; self.bins.len()]);
        for (bin, &count) in self.bins.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let start = self.words.start + ((bin as u32) << self.shift);
            let end = start.saturating_add(1 << self.shift).min(self.words.end);
            match ranges.last_mut() {
                Some((words, len)) if *len + count <= target => (words.end, *len) = (end, *len + count),
                _ => ranges.push((start..end, count)),
            }
            range_of_bin[bin] = ranges.len() as u16 - 1;
        }
        (ranges, range_of_bin)
    }
}
