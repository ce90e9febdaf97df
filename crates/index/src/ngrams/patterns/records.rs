//! Patterns and their counts, as they travel between tasks.

use mwu_runtime::bytes::{Packed, Put, Take};

use crate::ngrams::{TagKey, TagPattern};
use crate::{Mask, TagId};

/// Beside the span of a record: that its tags take two bytes each.
const WIDE: u8 = 1 << 7;

/// The bytes of the tags that follow the first byte of a record.
#[inline(always)]
pub(super) fn len_of_tags(header: u8) -> usize {
    usize::from(header & !WIDE) << usize::from(header >= WIDE)
}

impl Packed for TagPattern {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        let (lanes, span) = (bytemuck::cast::<_, [u16; Self::LANES]>(self.0), self.mask().span());
        let is_wide = lanes.iter().fold(0, |all, tag| all | tag) > u8::MAX.into();
        record.push(span as u8 | (WIDE * u8::from(is_wide)));
        let end = record.len() + (span << usize::from(is_wide));
        match is_wide {
            true => record.extend_from_slice(&self.key()),
            false => record.extend_from_slice(&lanes.map(|tag| tag as u8)),
        }
        record.truncate(end);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let header = record.take_u8();
        let span = usize::from(header & !WIDE);
        // A copy of a fixed size is faster than one of the right size, where the frame is long enough for it.
        let key: TagKey = record
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| record.get(at).copied().unwrap_or(0)));
        *record = &record[len_of_tags(header)..];
        let tags = match header >= WIDE {
            true => bytemuck::cast(Self::of_key(&key).0),
            false => std::array::from_fn(|at| TagId(key[at].into())),
        };
        Self::new(&tags, Mask::contiguous(span))
    }
}

/// The count of a pattern in one block of windows.
pub(super) struct PatternCount {
    /// How far it comes after the previous one in its list. 0 ends the block.
    pub step: u64,
    pub count: u64,
}

impl Packed for PatternCount {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_var(self.step);
        record.put_var(self.count);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self { step: record.take_var(), count: record.take_var() }
    }
}

pub(super) struct Counted(pub TagPattern, pub u64);

impl Packed for Counted {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        self.0.put(record);
        record.put_var(self.1);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self(TagPattern::take(record), record.take_var())
    }
}
