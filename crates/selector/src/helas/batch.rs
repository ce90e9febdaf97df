//! Counts all the ngrams of a batch of occurrences, a mask at a time, and forgets them.
//!
//! The occurrences that repeat under a mask fall into classes, one for each ngram. A longer mask is counted by
//! hashing an occurrence's class with its next word. It is tried only where the parts that were counted before it
//! repeat, so masks are taken depth first and the last offset first.

use mwu_index_core::ngrams::Groups;
use mwu_index_core::{MAX_WINDOW, Mask, TagId, WordId};
use mwu_runtime::Result;
use mwu_runtime::os::prefetch;

use super::count::Output;
use super::masks::Role;
use super::notes::{Entry, Note};
use super::rules::Rules;

/// An occurrence of an ngram whose words repeat.
#[derive(Clone, Copy, Default)]
struct Item {
    occurrence: u32,
    /// Shared by the occurrences with the same words.
    class: u32,
    count: u32,
    /// The later offsets at which it may still repeat.
    open: u16,
    is_first: bool,
}

/// The same for words and tags together.
#[derive(Clone, Copy, Default)]
struct Tagging {
    class: u32,
    count: u32,
    is_first: bool,
}

/// The occurrences that repeat under one mask. The buffers only grow, and `len` says how much of them is used.
#[derive(Default)]
struct Level {
    items: Vec<Item>,
    /// One for each item, in a tagged corpus.
    taggings: Vec<Tagging>,
    len: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Place {
    key: u64,
    count: u32,
}

/// Counts pairs of a class and a value, with linear probing. A pair's place is its class at the next level.
#[derive(Default)]
struct Classes {
    places: Vec<Place>,
}

impl Classes {
    /// Set beside the place of a pair's first occurrence.
    const FIRST: u32 = 1 << 31;

    /// Fills `places` with the place of each of `pairs`, none of which may be 0.
    #[inline(never)]
    fn count(&mut self, pairs: &[u64], places: &mut Vec<u32>) {
        // A roomy table spares most collisions, until it outgrows the cache.
        let len = (pairs.len() * if pairs.len() < 1 << 13 { 4 } else { 2 }).next_power_of_two().max(2);
        self.places.clear();
        self.places.resize(len, Place::default());
        let (table, shift) = (&mut self.places[..len], 64 - len.ilog2());
        let home = |key: u64| (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize & (len - 1);
        places.clear();
        places.extend(pairs.iter().enumerate().map(|(index, &key)| {
            if let Some(&later) = pairs.get(index + 12) {
                prefetch(table, home(later));
            }
            let mut place = home(key);
            // Whether a pair is new cannot be predicted, so one test covers both the empty place and its own.
            while { table[place].key }.min(table[place].key ^ key) != 0 {
                place = (place + 1) & (len - 1);
            }
            let count = table[place].count;
            table[place] = Place { key, count: count + 1 };
            place as u32 | (u32::from(count == 0) * Self::FIRST)
        }));
    }

    /// The class that a place stands for, its count, and whether this is its first occurrence.
    #[inline]
    fn class(&self, place: u32) -> (u32, u32, bool) {
        let class = place & !Self::FIRST;
        (class, self.places[class as usize].count, place != class)
    }
}

pub(super) struct BatchCounter<'a> {
    rules: &'a Rules,
    extensions: Vec<Mask>,
    /// The least count, or more than any batch has.
    least: u32,
    /// For each offset, the word of every occurrence.
    words: [Vec<WordId>; MAX_WINDOW],
    /// Likewise, in a tagged corpus.
    tags: [Vec<TagId>; MAX_WINDOW],
    positions: Vec<u64>,
    notes: Vec<Note>,
    levels: Vec<Level>,
    classes: Classes,
    /// The items that a step looks at, their pairs, and the places of those.
    picked: Vec<u32>,
    pairs: Vec<u64>,
    places: Vec<u32>,
    /// For each class of words, whether any of its taggings repeats.
    is_alive: Vec<bool>,
}

fn grow<T: Clone>(values: &mut Vec<T>, len: usize, value: T) {
    if values.len() < len {
        values.reserve_exact(len - values.len());
        values.resize(len, value);
    }
}

impl<'a> BatchCounter<'a> {
    /// A larger batch misses the cache more than it gains. Its classes must fit 24 bits.
    pub const MOST: usize = 1 << 17;

    /// The most bytes held for each occurrence of a batch.
    pub fn occurrence_memory(rules: &Rules) -> usize {
        let tagging = if rules.snapshot.is_tagged() { size_of::<Tagging>() + size_of::<TagId>() } else { 0 };
        size_of::<Note>() + 80 + rules.scope.window() * (size_of::<WordId>() + size_of::<Item>() + tagging)
    }

    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            extensions: rules.scope.extensions(),
            least: rules.scope.min_freq.try_into().unwrap_or(u32::MAX),
            words: Default::default(),
            tags: Default::default(),
            positions: Vec::new(),
            notes: Vec::new(),
            levels: (0..MAX_WINDOW).map(|_| Level::default()).collect(),
            classes: Classes::default(),
            picked: Vec::new(),
            pairs: Vec::new(),
            places: Vec::new(),
            is_alive: Vec::new(),
        }
    }

    /// Sends the notes of the ngrams of `groups`, and of all that extend them.
    pub fn count(&mut self, groups: &Groups, output: &mut Output) -> Result<()> {
        let (total, later) = (groups.total(), groups.mask.span()..self.rules.scope.window());
        self.words[later.clone()].iter_mut().for_each(|words| grow(words, total, WordId::NONE));
        grow(&mut self.notes, total, Note::EMPTY);
        let mut root = std::mem::take(&mut self.levels[0]);
        grow(&mut root.items, total, Item::default());
        root.len = 0;
        for (class, count) in (0..).zip(groups.counts()) {
            let item = Item { class, count: count as u32, ..Item::default() };
            root.items[root.len..][..count].fill(item);
            root.items[root.len].is_first = true;
            root.len += count;
        }
        self.positions.clear();
        let mut columns: Vec<_> =
            self.words[later.clone()].iter_mut().map(|words| &mut words[..total]).collect();
        self.positions.extend(groups.windows().zip(&mut root.items).enumerate().map(
            |(occurrence, (window, item))| {
                let words = &window.words()[later.clone()];
                let (mut open, mut ends) = (0u32, 0u32);
                for (offset, (column, &word)) in columns.iter_mut().zip(words).enumerate() {
                    column[occurrence] = word;
                    open |= u32::from(word > WordId::RARE) << offset;
                    ends |= u32::from(word == WordId::NONE) << offset;
                }
                // Only the offsets before the first boundary are open.
                (item.occurrence, item.open) =
                    (occurrence as u32, ((open & ends.wrapping_sub(1) & !ends) << later.start) as u16);
                window.position()
            },
        ));
        if self.rules.snapshot.is_tagged() {
            let tags = &mut self.tags[..later.end];
            tags.iter_mut().for_each(|tags| grow(tags, total, TagId::NONE));
            for (occurrence, window) in groups.windows().enumerate() {
                tags.iter_mut().enumerate().for_each(|(offset, tags)| tags[occurrence] = window.tag(offset));
            }
            root.taggings.clear();
            root.taggings.resize(total, Tagging::default());
            groups.mask.offsets().for_each(|offset| self.split_taggings(&mut root, offset));
            self.keep_tagged(&mut root, total, |_, _| {});
        }
        self.descend(&mut root, groups.mask, 1, groups, output)?;
        self.levels[0] = root;
        let mut notes = self.notes.iter_mut().zip(&self.positions).filter(|(note, _)| !note.is_empty());
        notes.try_for_each(|(note, &position)| output.notes.send(position, note))
    }

    /// Notes the ngrams of `level`, which have `mask`, and counts those that extend them.
    fn descend(
        &mut self,
        level: &mut Level,
        mask: Mask,
        depth: usize,
        groups: &Groups,
        output: &mut Output,
    ) -> Result<()> {
        self.note(level, mask, groups, output)?;
        let mut offsets = self.extensions[mask.index()];
        while let Some(offset) = offsets.span().checked_sub(1) {
            offsets = offsets.without(offset);
            let mut next = std::mem::take(&mut self.levels[depth]);
            self.step(level, offset, &mut next);
            if next.len > 0 {
                self.descend(&mut next, mask.with(offset), depth + 1, groups, output)?;
            }
            self.levels[depth] = next;
        }
        Ok(())
    }

    /// Fills `next` with the occurrences that still repeat with their word at `offset`, and closes it for the rest.
    #[inline(never)]
    fn step(&mut self, level: &mut Level, offset: usize, next: &mut Level) {
        let (items, mut len) = (&mut level.items[..level.len], 0);
        grow(&mut self.picked, items.len() + 1, 0);
        grow(&mut self.pairs, items.len() + 1, 0);
        let (picked, pairs, words) = (&mut self.picked[..], &mut self.pairs[..], &self.words[offset][..]);
        for (number, item) in (0..).zip(&*items) {
            picked[len] = number;
            pairs[len] = u64::from(item.class) << 32 | u64::from(words[item.occurrence as usize].0);
            len += usize::from(item.open >> offset & 1);
        }
        next.len = 0;
        if len == 0 {
            return;
        }
        self.classes.count(&pairs[..len], &mut self.places);
        grow(&mut next.items, len + 1, Item::default());
        let (mut kept, least, kept_items) = (0, self.least, &mut next.items[..]);
        for (at, &place) in self.places.iter().enumerate() {
            let (number, (class, count, is_first)) = (picked[at], self.classes.class(place));
            let item = &mut items[number as usize];
            kept_items[kept] = Item { class, count, is_first, ..*item };
            picked[kept] = number;
            item.open &= !(u16::from(count < least) << offset);
            kept += usize::from(count >= least);
        }
        next.len = kept;
        if self.rules.snapshot.is_tagged() {
            next.taggings.clear();
            next.taggings.extend(picked[..kept].iter().map(|&number| level.taggings[number as usize]));
            let (classes, parents) = (self.classes.places.len(), std::mem::take(&mut self.picked));
            self.split_taggings(next, offset);
            self.keep_tagged(next, classes, |at, is_dropped| {
                items[parents[at] as usize].open &= !(u16::from(is_dropped) << offset)
            });
            self.picked = parents;
        }
    }

    /// Splits the classes of taggings by the classes of words, and by the tags at `offset`.
    fn split_taggings(&mut self, level: &mut Level, offset: usize) {
        grow(&mut self.pairs, level.len, 0);
        for ((pair, item), tagging) in self.pairs.iter_mut().zip(&level.items).zip(&level.taggings) {
            let tag = self.tags[offset][item.occurrence as usize];
            *pair = u64::from(tagging.class) << 40 | u64::from(item.class) << 16 | u64::from(tag.0);
        }
        self.classes.count(&self.pairs[..level.len], &mut self.places);
        for (tagging, &place) in level.taggings.iter_mut().zip(&self.places) {
            let (class, count, is_first) = self.classes.class(place);
            *tagging = Tagging { class, count, is_first };
        }
    }

    /// Drops the ngrams that repeat under no one tagging, and tells `dropped` of each place whether it was one of theirs.
    fn keep_tagged(&mut self, level: &mut Level, classes: usize, mut dropped: impl FnMut(usize, bool)) {
        self.is_alive.clear();
        self.is_alive.resize(classes, false);
        for (item, tagging) in level.items.iter().zip(&level.taggings) {
            self.is_alive[item.class as usize] |= tagging.count >= self.least;
        }
        let mut kept = 0;
        for at in 0..level.len {
            (level.items[kept], level.taggings[kept]) = (level.items[at], level.taggings[at]);
            let is_alive = self.is_alive[level.items[at].class as usize];
            kept += usize::from(is_alive);
            dropped(at, !is_alive);
        }
        level.len = kept;
    }

    #[inline(never)]
    fn note(&mut self, level: &Level, mask: Mask, groups: &Groups, output: &mut Output) -> Result<()> {
        let (role, least) = (self.rules.role(mask), self.least);
        // The vocabulary has the counts of single words.
        let (has_count, is_scored) = (role != Role::Unused && mask.slots() > 1, role >= Role::Scored);
        let (items, notes, positions) = (&level.items[..level.len], &mut self.notes[..], &self.positions[..]);
        let Output { notes: writer, patterns } = output;
        let entry = |stands_for, count: u32| Entry { mask, stands_for, excess: (count - least).into() };
        let Some(patterns) = patterns.as_mut().filter(|_| role != Role::Unused) else {
            for (index, item) in items.iter().enumerate().take(if has_count { items.len() } else { 0 }) {
                if let Some(later) = items.get(index + 12) {
                    prefetch(notes, later.occurrence as usize);
                }
                let at = item.occurrence as usize;
                if notes[at].add(entry(item.is_first & is_scored, item.count)) {
                    writer.send(positions[at], &mut notes[at])?;
                }
            }
            return Ok(());
        };
        // The first occurrences are picked without a branch, and have a loop of their own.
        let (firsts, mut len) = (&mut self.places, 0);
        grow(firsts, items.len() + 1, 0);
        for (number, (item, tagging)) in (0..).zip(items.iter().zip(&level.taggings)) {
            let (at, repeats) = (item.occurrence as usize, tagging.count >= least);
            if notes[at].add(entry(false, if has_count & repeats { item.count } else { least })) {
                writer.send(positions[at], &mut notes[at])?;
            }
            firsts[len] = number;
            len += usize::from(repeats & tagging.is_first);
        }
        for &number in &firsts[..len] {
            let at = items[number as usize].occurrence as usize;
            patterns.want(groups.window(at).pattern(mask))?;
            if is_scored && notes[at].add(entry(true, level.taggings[number as usize].count)) {
                writer.send(positions[at], &mut notes[at])?;
            }
        }
        Ok(())
    }
}
