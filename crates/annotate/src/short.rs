//! Most words fit in two registers, where they are folded and compared without a loop or a pointer to follow.

const ONES: u128 = u128::MAX / 255;
const HIGH_BITS: u128 = 0x80 * ONES;

/// Up to 15 bytes, from the lowest on, and their number in the highest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Short(u64, u64);

impl Short {
    #[inline(always)]
    pub fn new(word: &str) -> Option<Self> {
        let (bytes, len) = (word.as_bytes(), word.len());
        // Two loads that overlap cover any length between their size and twice that.
        let (low, high) = match len {
            0 | 16.. => return None,
            1..4 => {
                let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
                (byte(0) | byte(len / 2) | byte(len - 1), 0)
            }
            4..8 => {
                let (first, last) =
                    (u32::from_le_bytes(*bytes.first_chunk()?), u32::from_le_bytes(*bytes.last_chunk()?));
                (u64::from(first) | u64::from(last) << (8 * (len - 4)), 0)
            }
            8..16 => {
                let (first, last) =
                    (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?));
                (first, last >> 8 >> (8 * (15 - len)))
            }
        };
        Some(Self(low, high | (len as u64) << 56))
    }

    /// What a [`mwu_corpus::Normaliser`] makes of the word, if it is ASCII without a space.
    #[inline(always)]
    pub fn normalised(self, keep_case: bool) -> Option<Self> {
        let bytes = u128::from(self.1) << 64 | u128::from(self.0);
        // Adding to a byte of ASCII sets its high bit exactly if it reaches a bound.
        let from = |bound: u8| bytes.wrapping_add(u128::from(0x80 - bound) * ONES);
        let spaces = from(b' ') & !from(b' ' + 1);
        let capitals = if keep_case { 0 } else { from(b'A') & !from(b'Z' + 1) & HIGH_BITS };
        let folded = bytes | capitals >> 2;
        ((bytes | spaces) & HIGH_BITS == 0).then_some(Self(folded as u64, (folded >> 64) as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_place_is_kept_and_folded() {
        for (len, at) in (1..16).flat_map(|len| (0..len).map(move |at| (len, at))) {
            for c in '\0'..='\x7f' {
                let (plain, mut word) = ("x".repeat(len), "x".repeat(len));
                word.replace_range(at..=at, &c.to_string());
                assert_eq!(Short::new(&word) == Short::new(&plain), c == 'x');
                let expected = Short::new(&word.to_lowercase()).filter(|_| c != ' ');
                assert!(Short::new(&word).unwrap().normalised(false) == expected);
            }
        }
        assert!(Short::new("É").unwrap().normalised(false).is_none());
    }
}
