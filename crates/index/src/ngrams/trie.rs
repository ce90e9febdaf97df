//! Counts sorted tag patterns in a block of text, sharing the work for the slots that they share.
//!
//! Sorted patterns are a walk over a trie. Each level holds the positions that match the slots above it,
//! counted by the tag at its own offset, and grouped by that tag only once a longer pattern needs them.

use std::ops::Range;

use mwu_runtime::Result;

use super::TagPattern;
use crate::TagId;
use crate::scan::{MARGIN, Scan};

/// A position is stored above this many bits, which say how many tokens there are before a boundary.
/// Every list of positions has those that reach furthest first.
const REACH_BITS: u32 = 4;
const MAX_REACH: u32 = (1 << REACH_BITS) - 1;

struct Level {
    /// Where the level looks, and which tag there the level below has taken.
    offset: usize,
    chosen: TagId,
    /// The positions that it splits, in the level above.
    parent: Range<usize>,
    counts: Vec<u32>,
    /// The tags whose counts are not zero.
    seen: Vec<u16>,
    /// The tag at each of the parent's positions that reaches the offset.
    keys: Vec<u16>,
    is_grouped: bool,
    /// The parent's positions by tag, and where each tag's positions end.
    grouped: Vec<u32>,
    ends: Vec<u32>,
}

impl Level {
    fn count(&mut self, positions: &[u32], tags: &[TagId]) {
        self.seen.drain(..).for_each(|tag| self.counts[usize::from(tag)] = 0);
        let offset = self.offset as u32;
        let reaching = positions.partition_point(|position| position & MAX_REACH > offset);
        self.keys.clear();
        self.keys.extend(
            positions[..reaching].iter().map(|position| tags[((position >> REACH_BITS) + offset) as usize].0),
        );
        let counts = &mut self.counts[..];
        if 2 * reaching < counts.len() {
            for &tag in &self.keys {
                if counts[usize::from(tag)] == 0 {
                    self.seen.push(tag);
                }
                counts[usize::from(tag)] += 1;
            }
        } else {
            // With many positions, one look at each tag is cheaper than a branch at each position.
            self.keys.iter().for_each(|&tag| counts[usize::from(tag)] += 1);
            self.seen.extend((0..).zip(counts).filter(|(_, count)| **count > 0).map(|(tag, _)| tag));
        }
        self.is_grouped = false;
    }

    fn group(&mut self, positions: &[u32]) {
        let mut start = 0;
        for &tag in &self.seen {
            self.ends[usize::from(tag)] = start;
            start += self.counts[usize::from(tag)];
        }
        self.grouped.resize(self.grouped.len().max(self.keys.len()), 0);
        let (ends, grouped) = (&mut self.ends[..], &mut self.grouped[..]);
        for (&tag, &position) in self.keys.iter().zip(positions) {
            let end = ends[usize::from(tag)];
            ends[usize::from(tag)] = end + 1;
            grouped[end as usize] = position;
        }
        self.is_grouped = true;
    }
}

pub(super) struct PatternCounter {
    tags: Vec<TagId>,
    positions: Vec<u32>,
    levels: Vec<Level>,
    /// How many levels hold counts for the last pattern's path.
    valid: usize,
    /// The last pattern that was followed, and the offset from which on no tag can make it occur, if it did not.
    previous: TagPattern,
    dead_from: usize,
}

impl PatternCounter {
    /// The most positions of a shard that a block may have within `memory`. Each takes 13 bytes, and 6 more at each
    /// lower level that holds it. Those hold only positions with one tag.
    pub fn block_len(&mut self, scan: &Scan<TagId>, memory: usize) -> Result<usize> {
        let mut counts = vec![0; self.levels[0].counts.len()];
        for block in scan.blocks((memory / 16).min(1 << 16)) {
            scan.read(&block, &mut self.tags)?;
            self.tags[MARGIN..][..block.len()].iter().for_each(|tag| counts[usize::from(tag.0)] += 1);
        }
        let (commonest, lower) =
            (counts[1..].iter().copied().max().unwrap_or(0), 6 * (self.levels.len() - 1));
        let len = (memory.saturating_sub(lower * commonest) / 13).max(memory / (13 + lower));
        Ok(len.min((u32::MAX >> (REACH_BITS + 1)) as usize))
    }

    pub fn new(tags: usize, window: usize) -> Self {
        let level = |_| Level {
            offset: 0,
            chosen: TagId::NONE,
            parent: 0..0,
            counts: vec![0; tags + 1],
            seen: Vec::new(),
            keys: Vec::new(),
            is_grouped: false,
            grouped: Vec::new(),
            ends: vec![0; tags + 1],
        };
        Self {
            tags: Vec::new(),
            positions: Vec::new(),
            levels: (0..window).map(level).collect(),
            valid: 0,
            previous: TagPattern::default(),
            dead_from: usize::MAX,
        }
    }

    pub fn load(&mut self, scan: &Scan<TagId>, block: &Range<usize>) -> Result<()> {
        scan.read(block, &mut self.tags)?;
        (self.valid, self.previous, self.dead_from) = (0, TagPattern::default(), usize::MAX);
        let (window, mut reach) = (self.levels.len() as u8, 0);
        let mut reaches = vec![0; self.tags.len()];
        for (place, &tag) in reaches.iter_mut().zip(&self.tags).rev() {
            reach = window.min(reach + 1) * u8::from(tag != TagId::NONE);
            *place = reach;
        }
        let own = || (MARGIN as u32..).zip(&reaches[MARGIN..MARGIN + block.len()]);
        let mut starts = [0; MAX_REACH as usize + 1];
        own().for_each(|(_, &reach)| starts[usize::from(reach)] += 1);
        starts.iter_mut().rev().fold(0, |start, count| start + std::mem::replace(count, start));
        self.positions.resize(block.len(), 0);
        for (position, &reach) in own() {
            self.positions[starts[usize::from(reach)]] = position << REACH_BITS | u32::from(reach);
            starts[usize::from(reach)] += 1;
        }
        Ok(())
    }

    /// How often `pattern` starts in the block. Any order of patterns is right; a sorted one is fast.
    #[inline]
    pub fn count(&mut self, pattern: TagPattern) -> u32 {
        // Many patterns start as one that this block lacks.
        let first = pattern.differences(self.previous).first();
        if first >= self.dead_from {
            return 0;
        }
        (self.previous, self.dead_from) = (pattern, usize::MAX);
        // The levels of the slots that it shares with the last pattern are in place.
        let (mut count, tags, mask) = (0, pattern.tags(), pattern.differences(TagPattern::default()));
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
            count = level.counts[usize::from(tag.0)];
            if count == 0 {
                self.dead_from = offset + 1;
                break;
            }
        }
        count
    }

    /// Counts the positions that the level above has chosen by their tags at `offset`.
    fn descend(&mut self, depth: usize, offset: usize) {
        let (above, below) = self.levels.split_at_mut(depth);
        let level = &mut below[0];
        (level.offset, self.valid) = (offset, depth + 1);
        let Some((parent, earlier)) = above.split_last_mut() else {
            return level.count(&self.positions, &self.tags);
        };
        if !parent.is_grouped {
            parent
                .group(earlier.last().map_or(&self.positions, |level| &level.grouped[parent.parent.clone()]));
        }
        let tag = usize::from(parent.chosen.0);
        level.parent = (parent.ends[tag] - parent.counts[tag]) as usize..parent.ends[tag] as usize;
        level.count(&parent.grouped[level.parent.clone()], &self.tags);
    }
}
