//! Counts sorted tag patterns among windows of tags, sharing the work for the slots that they share.
//!
//! Sorted patterns are a walk over a trie. Each level holds the windows that match the slots above it, counted by
//! the tag at its own offset, and grouped by that tag only once a longer pattern needs them. Equal windows are taken
//! once, with their number, and a long corpus has few that differ.

use std::ops::Range;

use super::TagPattern;
use crate::TagId;

/// The tags from one position up to the next boundary, the first in the lowest bits.
pub(super) type TagWindow<const N: usize> = [u64; N];

/// How tags lie in a [`TagWindow`]. In several registers each has 16 bits, so that none lies in two.
#[derive(Clone, Copy)]
pub(super) struct Lanes<const N: usize> {
    bits: usize,
    /// Ones in the bits that a window has.
    kept: [u64; N],
}

impl<const N: usize> Lanes<N> {
    pub fn new(bits: usize, window: usize) -> Self {
        let ones = |at: usize| ((1u128 << (bits * window).saturating_sub(64 * at).min(64)) - 1) as u64;
        Self { bits, kept: std::array::from_fn(ones) }
    }

    /// The window that starts with `tag`, one position before `next`.
    #[inline]
    pub fn before(self, next: TagWindow<N>, tag: TagId) -> TagWindow<N> {
        let is_inside = u64::from(tag != TagId::NONE).wrapping_neg();
        std::array::from_fn(|at| {
            let low = if at == 0 { tag.0.into() } else { next[at - 1] >> (64 - self.bits) };
            (next[at] << self.bits | low) & self.kept[at] & is_inside
        })
    }

    #[inline]
    fn tag(self, window: &TagWindow<N>, offset: usize) -> usize {
        let bit = offset * self.bits;
        (window[bit / 64 % N] >> (bit % 64)) as usize & ((1 << self.bits) - 1)
    }
}

/// The windows that have one tag at a level's offset.
#[derive(Clone, Copy, Default)]
struct Branch {
    /// How often they occur.
    count: u64,
    /// How many differ.
    len: u32,
    /// Where they end, once the level is grouped.
    end: u32,
}

#[derive(Clone, Default)]
struct Level {
    /// Where the level looks, and which tag there the level below has taken.
    offset: usize,
    chosen: TagId,
    /// Its windows. Lower levels only reorder them within their branches.
    windows: Range<usize>,
    branches: Vec<Branch>,
    /// The tags whose branches are not empty.
    seen: Vec<u16>,
    is_grouped: bool,
}

pub(super) struct PatternCounter<const N: usize> {
    lanes: Lanes<N>,
    /// Each with how often it occurs.
    windows: Vec<(TagWindow<N>, u64)>,
    spare: Vec<(TagWindow<N>, u64)>,
    levels: Vec<Level>,
    /// How many levels hold counts for the last pattern's path.
    valid: usize,
    /// The last pattern that was followed, and the offset from which on no tag can make it occur, if it did not.
    previous: TagPattern,
    dead_from: usize,
}

impl<const N: usize> PatternCounter<N> {
    /// It holds up to twice the bytes of `windows`, each of which spans `window` tags of `tags` that there are.
    pub fn new(lanes: Lanes<N>, windows: Vec<(TagWindow<N>, u64)>, tags: usize, window: usize) -> Self {
        Self {
            lanes,
            windows,
            spare: Vec::new(),
            levels: vec![Level { branches: vec![Branch::default(); tags + 1], ..Level::default() }; window],
            valid: 0,
            previous: TagPattern::default(),
            dead_from: usize::MAX,
        }
    }

    /// How often `pattern` starts a window. Any order of patterns is right; a sorted one is fast.
    #[inline]
    pub fn count(&mut self, pattern: TagPattern) -> u64 {
        // Many patterns start as one that these windows lack.
        let first = pattern.differences(self.previous).first();
        if first >= self.dead_from {
            return 0;
        }
        (self.previous, self.dead_from) = (pattern, usize::MAX);
        // The levels of the slots that it shares with the last pattern are in place.
        let (mut count, tags, mask) = (0, pattern.tags(), pattern.mask());
        let first = first.min(mask.span() - 1);
        for (depth, offset) in (mask.before(first).slots()..).zip(mask.starting_at(first).offsets()) {
            let tag = tags[offset];
            if depth >= self.valid || self.levels[depth].offset != offset {
                self.descend(depth, offset);
            }
            let level = &mut self.levels[depth];
            if level.chosen != tag {
                (level.chosen, self.valid) = (tag, depth + 1);
            }
            count = level.branches[usize::from(tag.0)].count;
            if count == 0 {
                self.dead_from = offset + 1;
                break;
            }
        }
        count
    }

    /// Counts the windows that the level above has chosen by their tags at `offset`.
    fn descend(&mut self, depth: usize, offset: usize) {
        let range = depth.checked_sub(1).map_or(0..self.windows.len(), |above| self.chosen(above));
        let (level, windows, lanes) = (&mut self.levels[depth], &self.windows[range.clone()], self.lanes);
        (level.offset, level.windows, level.is_grouped, self.valid) = (offset, range, false, depth + 1);
        let branches = &mut level.branches[..];
        level.seen.drain(..).for_each(|tag| branches[usize::from(tag)] = Branch::default());
        // With many windows, one look at each tag is cheaper than a branch at each window.
        let are_few = 2 * windows.len() < branches.len();
        for (window, count) in windows {
            let tag = lanes.tag(window, offset);
            let branch = &mut branches[tag];
            if are_few && branch.len == 0 {
                level.seen.push(tag as u16);
            }
            (branch.count, branch.len) = (branch.count + count, branch.len + 1);
        }
        if !are_few {
            level.seen.extend((0..branches.len()).filter(|&tag| branches[tag].len > 0).map(|tag| tag as u16));
        }
    }

    /// Where the windows with the tag that one level has chosen are, once it has grouped them.
    fn chosen(&mut self, depth: usize) -> Range<usize> {
        let (level, lanes) = (&mut self.levels[depth], self.lanes);
        let (windows, branches) = (&mut self.windows[level.windows.clone()], &mut level.branches[..]);
        if !std::mem::replace(&mut level.is_grouped, true) {
            level.seen.iter().fold(0, |start, &tag| {
                branches[usize::from(tag)].end = start;
                start + branches[usize::from(tag)].len
            });
            windows[..].clone_into(&mut self.spare);
            for entry in &self.spare {
                let end = &mut branches[lanes.tag(&entry.0, level.offset)].end;
                windows[*end as usize] = *entry;
                *end += 1;
            }
        }
        let Branch { len, end, .. } = branches[usize::from(level.chosen.0)];
        level.windows.start + (end - len) as usize..level.windows.start + end as usize
    }
}
