//! Counts all the ngrams of a batch of occurrences, a mask at a time, and forgets them.
//!
//! The occurrences that repeat under a mask fall into classes, one for each ngram. A longer mask is counted by
//! hashing an occurrence's class with its next word. It is tried only where the parts that were counted before it
//! repeat, so masks are taken depth first and the last offset first.

use std::hint::select_unpredictable;
use std::ops::Range;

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
    /// Whether its prefix is known to have the same count.
    is_as_prefix: bool,
}

/// The same for words and tags together.
#[derive(Clone, Copy, Default)]
struct Tagging {
    class: u32,
    count: u32,
    is_first: bool,
}

/// How the first occurrence of a class of words is tagged, as most others will be.
#[derive(Clone, Copy, Default)]
struct Usual {
    /// Its class of taggings one level up, and its last tag.
    key: u64,
    count: u32,
    /// The greatest count of the class's other taggings.
    rival: u32,
}

/// The occurrences that repeat under one mask. The buffers only grow, and `len` says how much of them is used.
#[derive(Default)]
struct Level {
    items: Vec<Item>,
    /// One for each item, in a tagged corpus.
    taggings: Vec<Tagging>,
    len: usize,
    /// No item has other offsets open.
    open: u16,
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
    /// A column for each offset, with the word of every occurrence.
    words: Vec<WordId>,
    /// Likewise, in a tagged corpus.
    tags: Vec<TagId>,
    /// How far apart the columns start.
    stride: usize,
    positions: Vec<u64>,
    notes: Vec<Note>,
    levels: Vec<Level>,
    classes: Classes,
    /// The items that a step looks at, their pairs, and the places of those.
    picked: Vec<u32>,
    pairs: Vec<u64>,
    places: Vec<u32>,
    /// For each class of words, in a tagged corpus.
    usual: Vec<Usual>,
    /// The items that are tagged otherwise.
    unusual: Vec<u32>,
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
        let usual = if tagging > 0 { 4 * size_of::<Usual>() + size_of::<u32>() } else { 0 };
        size_of::<Note>()
            + 80
            + usual
            + rules.scope.window() * (size_of::<WordId>() + size_of::<Item>() + tagging)
    }

    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            extensions: rules.scope.extensions(),
            least: rules.scope.min_freq.try_into().unwrap_or(u32::MAX),
            words: Vec::new(),
            tags: Vec::new(),
            stride: 0,
            positions: Vec::new(),
            notes: Vec::new(),
            levels: (0..MAX_WINDOW).map(|_| Level::default()).collect(),
            classes: Classes::default(),
            picked: Vec::new(),
            pairs: Vec::new(),
            places: Vec::new(),
            usual: Vec::new(),
            unusual: Vec::new(),
        }
    }

    /// Sends the notes of the ngrams of `groups`, and of all that extend them.
    pub fn count(&mut self, groups: &Groups, output: &mut Output) -> Result<()> {
        let (total, later) = (groups.total(), groups.mask.span()..self.rules.scope.window());
        grow(&mut self.notes, total, Note::EMPTY);
        let mut root = std::mem::take(&mut self.levels[0]);
        grow(&mut root.items, total, Item::default());
        (root.len, root.open) = (0, u16::MAX);
        for (class, count) in (0..).zip(groups.counts()) {
            let item = Item { class, count: count as u32, ..Item::default() };
            root.items[root.len..][..count].fill(item);
            root.items[root.len].is_first = true;
            root.len += count;
        }
        self.fill_columns(groups, later, &mut root.items);
        if self.rules.snapshot.is_tagged() {
            for (number, offset) in groups.mask.offsets().enumerate() {
                let earlier =
                    |taggings: &[Tagging], at: usize| if number == 0 { 0 } else { taggings[at].class };
                self.split_taggings(&mut root, offset, total, earlier, |_, _| {});
            }
        }
        self.descend(&mut root, groups.mask, 1, groups, output)?;
        self.levels[0] = root;
        let mut notes = self.notes.iter_mut().zip(&self.positions).filter(|(note, _)| !note.is_empty());
        notes.try_for_each(|(note, &position)| output.notes.send(position, note))
    }

    /// Copies the windows of `groups` into columns, and opens for each of their `items` the `later` offsets that have a
    /// word.
    #[inline(never)]
    fn fill_columns(&mut self, groups: &Groups, later: Range<usize>, items: &mut [Item]) {
        // Columns that are a whole number of pages apart would all compete for the same few lines of the cache.
        let stride = groups.total().next_multiple_of(64) + 32;
        let tagged = if self.rules.snapshot.is_tagged() { later.end } else { 0 };
        grow(&mut self.words, later.end * stride, WordId::NONE);
        grow(&mut self.tags, tagged * stride, TagId::NONE);
        let (words, tags) = (&mut self.words[..], &mut self.tags[..]);
        self.stride = stride;
        self.positions.clear();
        self.positions.extend(groups.windows().zip(items).enumerate().map(|(occurrence, (window, item))| {
            let (mut open, mut ends) = (0u32, 0u32);
            for (offset, &word) in later.clone().zip(&window.words()[later.clone()]) {
                words[offset * stride + occurrence] = word;
                open |= u32::from(word > WordId::RARE) << offset;
                ends |= u32::from(word == WordId::NONE) << offset;
            }
            for (offset, &tag) in window.tags()[..tagged].iter().enumerate() {
                tags[offset * stride + occurrence] = tag;
            }
            // Only the offsets before the first boundary are open.
            (item.occurrence, item.open) = (occurrence as u32, (open & ends.wrapping_sub(1) & !ends) as u16);
            window.position()
        }));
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
        let mut offsets = Mask(self.extensions[mask.index()].0 & level.open);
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
        let (picked, pairs, words) =
            (&mut self.picked[..], &mut self.pairs[..], &self.words[offset * self.stride..]);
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
        let (mut kept, mut open, least, kept_items) = (0, 0, self.least, &mut next.items[..]);
        for (at, &place) in self.places.iter().enumerate() {
            let (number, (class, count, is_first)) = (picked[at], self.classes.class(place));
            let item = &mut items[number as usize];
            kept_items[kept] = Item { class, count, is_first, is_as_prefix: count == item.count, ..*item };
            picked[kept] = number;
            open |= item.open * u16::from(count >= least);
            item.open &= !(u16::from(count < least) << offset);
            kept += usize::from(count >= least);
        }
        (next.len, next.open) = (kept, open);
        if self.rules.snapshot.is_tagged() {
            let (classes, parents) = (self.classes.places.len(), std::mem::take(&mut self.picked));
            let earlier = |_: &[Tagging], at: usize| level.taggings[parents[at] as usize].class;
            self.split_taggings(next, offset, classes, earlier, |at, is_dropped| {
                items[parents[at] as usize].open &= !(u16::from(is_dropped) << offset)
            });
            self.picked = parents;
        }
    }

    /// Gives each item of `level` its tagging: by its class of words, which is below `classes`, its `earlier` class
    /// of taggings, and its tag at `offset`. Then drops the ngrams that repeat under no one tagging, and may tell
    /// `dropped` of each place whether it was one of theirs.
    #[inline]
    fn split_taggings(
        &mut self,
        level: &mut Level,
        offset: usize,
        classes: usize,
        earlier: impl Fn(&[Tagging], usize) -> u32,
        mut dropped: impl FnMut(usize, bool),
    ) {
        grow(&mut self.usual, classes + 1, Usual::default());
        grow(&mut self.unusual, level.len + 1, 0);
        grow(&mut self.pairs, level.len + 1, 0);
        grow(&mut level.taggings, level.len, Tagging::default());
        let (items, taggings) = (&mut level.items[..level.len], &mut level.taggings[..level.len]);
        let (usual, unusual, pairs) = (&mut self.usual[..], &mut self.unusual[..], &mut self.pairs[..]);
        let (tags, mut len) = (&self.tags[offset * self.stride..], 0);
        // Only the occurrences that are tagged unlike the first of their class need to be hashed.
        for (at, &Item { occurrence, class, count, is_first, .. }) in items.iter().enumerate() {
            let key = u64::from(earlier(taggings, at)) << 40 | u64::from(tags[occurrence as usize].0);
            // The others write to a spare place, since a read would wait for their writes to their class's.
            usual[select_unpredictable(is_first, class as usize, classes)] = Usual { key, count, rival: 0 };
            let is_unusual = key != usual[class as usize].key;
            taggings[at] = Tagging { class, count, is_first };
            (unusual[len], pairs[len]) = (at as u32, key | u64::from(class) << 16);
            len += usize::from(is_unusual);
        }
        if len == 0 {
            return;
        }
        self.classes.count(&pairs[..len], &mut self.places);
        for (&at, &place) in unusual.iter().zip(&self.places) {
            let (class, count, is_first) = self.classes.class(place);
            taggings[at as usize] = Tagging { class: classes as u32 + class, count, is_first };
            let known = &mut usual[items[at as usize].class as usize];
            (known.count, known.rival) = (known.count - 1, known.rival.max(count));
        }
        let mut kept = 0;
        for at in 0..items.len() {
            let (item, mut tagging) = (items[at], taggings[at]);
            let Usual { count, rival, .. } = usual[item.class as usize];
            tagging.count = select_unpredictable(tagging.class == item.class, count, tagging.count);
            (items[kept], taggings[kept]) = (item, tagging);
            kept += usize::from(count.max(rival) >= self.least);
            dropped(at, count.max(rival) < self.least);
        }
        level.len = kept;
    }

    #[inline(never)]
    fn note(&mut self, level: &Level, mask: Mask, groups: &Groups, output: &mut Output) -> Result<()> {
        let (role, least) = (self.rules.role(mask), self.least);
        // The vocabulary has the counts of single words.
        if role == Role::Unused || mask.slots() == 1 {
            return Ok(());
        }
        let (items, notes, positions) = (&level.items[..level.len], &mut self.notes[..], &self.positions[..]);
        let (Output { notes: writer, pairs, patterns }, stands) = (output, role >= Role::Standing);
        let common = pairs.least(mask, items.len() as u64).try_into().unwrap_or(u32::MAX);
        if common as usize <= items.len() {
            for item in items.iter().filter(|item| item.is_first & (item.count >= common)) {
                pairs.add(
                    groups.window(item.occurrence as usize).words(),
                    mask,
                    (item.count - least).into(),
                )?;
            }
        }
        let entry = |stands_for, count: u32| Entry { mask, stands_for, excess: (count - least).into() };
        let has_prefix = self.rules.counted_prefix(mask).is_some();
        let is_needed = |item: &Item| {
            if has_prefix { !item.is_as_prefix } else { (item.count > least) & (item.count < common) }
        };
        let Some(patterns) = patterns else {
            for (index, item) in items.iter().enumerate() {
                if let Some(later) = items.get(index + 12) {
                    prefetch(notes, later.occurrence as usize);
                }
                let at = item.occurrence as usize;
                if notes[at].add(entry(item.is_first & stands, item.count), is_needed(item)) {
                    writer.send(positions[at], &mut notes[at])?;
                }
            }
            return Ok(());
        };
        // The first occurrences are picked without a branch, and have a loop of their own.
        let (firsts, mut len) = (&mut self.places, 0);
        grow(firsts, items.len() + 1, 0);
        for (number, (item, tagging)) in (0..).zip(items.iter().zip(&level.taggings)) {
            if let Some(later) = items.get(number as usize + 12) {
                prefetch(notes, later.occurrence as usize);
            }
            let (at, repeats) = (item.occurrence as usize, tagging.count >= least);
            if notes[at].add(entry(false, item.count), repeats & is_needed(item)) {
                writer.send(positions[at], &mut notes[at])?;
            }
            firsts[len] = number;
            len += usize::from(repeats & tagging.is_first);
        }
        for &number in &firsts[..len] {
            let at = items[number as usize].occurrence as usize;
            patterns.want(groups.window(at).pattern(mask))?;
            if stands && notes[at].add(entry(true, level.taggings[number as usize].count), true) {
                writer.send(positions[at], &mut notes[at])?;
            }
        }
        Ok(())
    }
}
