//! Which masks an election involves.

use std::ops::RangeInclusive;

use mwu_index_core::Mask;
use serde::{Deserialize, Serialize};

/// Whether an ngram with this mask competes: it has two slots or more, and one of them, the pivot, lies
/// within half a window of all the others.
pub(crate) fn competes(mask: Mask, window: usize) -> bool {
    let is_pivot = |offset: usize| offset <= window / 2 && mask.span() - 1 - offset <= window / 2;
    mask.slots() >= 2 && mask.offsets().any(is_pivot)
}

/// The offsets that each part keeps.
pub(crate) fn parts(mask: Mask) -> impl Iterator<Item = Mask> {
    mask.offsets().map(move |offset| mask.without(offset))
}

/// What is needed of the ngrams with some mask. Each role includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) enum Role {
    Unused,
    /// Its counts go into a score.
    Counted,
    /// It competes with a listed ngram.
    Scored,
    /// It has a listed part too, and so one of its occurrences must stand for it.
    Standing,
    /// It is listed if it is elected.
    Listed,
}

/// The role of each of [`Mask::all`], where only units with one of `lengths` slots are listed.
pub(super) fn roles(window: usize, gaps: bool, lengths: &RangeInclusive<usize>) -> Vec<Role> {
    let is_listed = |mask: Mask| {
        competes(mask, window) && (gaps || mask.is_contiguous()) && lengths.contains(&mask.slots())
    };
    let is_part =
        |part: Mask, whole: Mask| whole.slots() >= 2 && parts(whole).any(|kept| kept.shifted() == part);
    let listed: Vec<Mask> = Mask::all(window).filter(|&mask| is_listed(mask)).collect();
    let meets = |mask: Mask, other: Mask| mask == other || is_part(mask, other) || is_part(other, mask);
    let is_scored = |&mask: &Mask| competes(mask, window) && listed.iter().any(|&other| meets(mask, other));
    let scored: Vec<Mask> = Mask::all(window).filter(is_scored).collect();
    let role = |mask: Mask| match () {
        () if is_listed(mask) => Role::Listed,
        () if scored.contains(&mask) && listed.iter().any(|&part| is_part(part, mask)) => Role::Standing,
        () if scored.contains(&mask) => Role::Scored,
        () if scored.iter().any(|&whole| is_part(mask, whole)) => Role::Counted,
        () => Role::Unused,
    };
    Mask::all(window).map(role).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_of_seven_has_43_valid_masks_with_the_single_word() {
        assert_eq!(Mask::all(7).filter(|&mask| competes(mask, 7)).count() + 1, 43);
    }
}
