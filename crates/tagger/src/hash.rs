//! The hashes that stand for features. They are part of the file format.

/// A feature, as a model stores it.
pub(crate) type Key = u32;

#[inline(always)]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(26) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The key of a kind of feature with its values.
macro_rules! key {
    ($kind:expr $(, $value:expr)*) => {{
        let hash = $crate::hash::mix(0x5bd1_e995_1b87_3593, $kind as u64);
        $(let hash = $crate::hash::mix(hash, $value as u64);)*
        (hash >> 32) as $crate::hash::Key
    }};
}
pub(crate) use key;

/// The hashes of the last character of `text`, of its last two, and so on.
#[inline]
pub(crate) fn endings(text: &str) -> impl Iterator<Item = u64> {
    text.chars().rev().scan(1, |hash, c| {
        *hash = mix(*hash, c.into());
        Some(*hash)
    })
}

/// The hashes of the first character of `text`, of its first two, and so on.
#[inline]
pub(crate) fn beginnings(text: &str) -> impl Iterator<Item = u64> {
    text.chars().scan(1, |hash, c| {
        *hash = mix(*hash, c.into());
        Some(*hash)
    })
}

/// The last of the [`endings`].
#[inline]
pub(crate) fn of(text: &str) -> u64 {
    endings(text).last().unwrap_or(1)
}
