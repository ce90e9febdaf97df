//! Finds the matches of a query that lie within one shard.
//!
//! A run of adjacent words is a range of the suffix array, and a word, a gap and such a run are a range of
//! a mask index; likewise for tags. If one range covers the query, its length is the answer. Otherwise the
//! shortest range is checked position by position.

use std::cmp::Ordering;
use std::ops::Range;

use mwu_runtime::{Error, Result};

use super::Query;
use super::positions::{Flow, PositionSet, until_break};
use crate::store::column::Column;
use crate::store::file::StoreFile;
use crate::store::shard::layer::SAMPLE_STEP;
use crate::store::shard::{Class, Finder, Shard, layer};

/// Candidates that are loaded together before they are checked, so that their cache misses overlap.
const BATCH: usize = 64;

/// A slot in the shard's own ids.
#[derive(Clone, Copy)]
struct Test {
    word: Option<usize>,
    /// The tag's id on a word and on punctuation. Both are the same if only one can match.
    tag: Option<[usize; 2]>,
}

/// Positions at which the slots `offset..` may match.
struct Candidates<'a> {
    positions: Column<'a>,
    range: Range<usize>,
    offset: usize,
    /// Whether every one of them is a match.
    is_exact: bool,
}

pub(super) struct Search<'a> {
    shard: &'a Shard,
    tests: Vec<Test>,
    keep_punctuation: bool,
}

impl<'a> Search<'a> {
    /// Nothing, if the shard lacks one of the query's words or tags.
    pub fn new(shard: &'a Shard, query: &Query) -> Result<Option<Self>> {
        let words = Finder::new(&shard.words);
        words.prefetch(query.slots.iter().filter_map(|slot| slot.word.as_ref()));
        let mut tests = Vec::with_capacity(query.slots.len());
        for slot in &query.slots {
            let mut test = Test { word: None, tag: None };
            if let Some(entry) = &slot.word {
                let can_match = query.keep_punctuation || entry.text.as_bytes()[0] == Class::Word as u8;
                let Some(id) = words.find(entry)?.filter(|_| can_match) else { return Ok(None) };
                test.word = Some(id);
            }
            if let Some(tag) = &slot.tag {
                let Some(tags) = &shard.tags else { return Ok(None) };
                let on_word = Finder::new(tags).find(&Class::Word.entry(tag).into())?;
                let on_punctuation = Finder::new(tags)
                    .find(&Class::Punctuation.entry(tag).into())?
                    .filter(|_| query.keep_punctuation);
                let Some(id) = on_word.or(on_punctuation) else { return Ok(None) };
                test.tag = Some([id, on_punctuation.unwrap_or(id)]);
            }
            tests.push(test);
        }
        Ok(Some(Self { shard, tests, keep_punctuation: query.keep_punctuation }))
    }

    pub fn count(&self) -> Result<u64> {
        let mut count = 0;
        match self.plan()? {
            Some(candidates) if candidates.is_exact => count = candidates.range.len() as u64,
            plan => self.check(plan, |_| count += 1)?,
        }
        Ok(count)
    }

    /// Whether there is any position to check, which takes a few reads to say.
    pub fn has_candidates(&self) -> Result<bool> {
        Ok(self.plan()?.is_none_or(|candidates| !candidates.range.is_empty()))
    }

    /// Calls `each` with the start of every match, ascending, until it breaks. Candidates are checked only
    /// as they are reached, so the first match comes early and the text is read in order.
    pub fn in_order(&self, mut each: impl FnMut(usize) -> Result<Flow>) -> Result<Flow> {
        let (starts, is_match, plan) = (self.starts(), self.matcher()?, self.plan()?);
        let is_exact = plan.as_ref().is_some_and(|candidates| candidates.is_exact);
        let visit = |start| if is_exact || is_match(start)? { each(start) } else { Ok(Flow::Continue(())) };
        let Some(Candidates { positions, range, offset, .. }) = plan else {
            return until_break(starts, visit);
        };
        let mut set = PositionSet::new(range.len(), starts.end);
        positions.for_each(range, |position| {
            if let Some(start) = position.checked_sub(offset).filter(|start| starts.contains(start)) {
                set.insert(start);
            }
            Ok(())
        })?;
        set.in_order(visit)
    }

    /// The positions that leave room for a match.
    fn starts(&self) -> Range<usize> {
        0..(self.shard.words.column(layer::IDS).len() + 1).saturating_sub(self.tests.len())
    }

    /// A test of whether a match starts at a position.
    #[inline]
    fn matcher(&self) -> Result<impl Fn(usize) -> Result<bool>> {
        let words = self.shard.words.column(layer::IDS);
        let tags = self.shard.tags.as_ref().unwrap_or(&self.shard.words).column(layer::IDS);
        let least =
            if self.keep_punctuation { 1 } else { self.shard.words.column(layer::FIRST_WORD).get(0)? };
        Ok(move |start: usize| {
            for (position, test) in (start..).zip(&self.tests) {
                let word = words.get(position)?;
                if test.word.map_or(word < least, |wanted| word != wanted) {
                    return Ok(false);
                }
                if let Some(wanted) = test.tag
                    && !wanted.contains(&tags.get(position)?)
                {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    fn check(&self, plan: Option<Candidates>, mut each: impl FnMut(usize)) -> Result<()> {
        let (words, starts, is_match) = (self.shard.words.column(layer::IDS), self.starts(), self.matcher()?);
        let mut check = |start: usize| {
            if is_match(start)? {
                each(start);
            }
            Ok(())
        };
        let Some(Candidates { positions, range, offset, .. }) = plan else {
            return starts.clone().try_for_each(check);
        };
        let mut batch = Vec::with_capacity(range.len().min(BATCH));
        let mut check_batch = |batch: &mut Vec<usize>| {
            if words.is_mapped() {
                std::hint::black_box(
                    batch.iter().fold(0, |prefetch, &start| prefetch ^ words.get(start).unwrap_or(0)),
                );
            }
            batch.drain(..).try_for_each(&mut check)
        };
        positions.for_each(range, |position| {
            batch.extend(Some(position.wrapping_sub(offset)).filter(|start| starts.contains(start)));
            if batch.len() == BATCH { check_batch(&mut batch) } else { Ok(()) }
        })?;
        check_batch(&mut batch)
    }

    /// The best range, if any slot can be looked up.
    fn plan(&self) -> Result<Option<Candidates<'a>>> {
        let mut best = None;
        let words: Vec<_> = self.tests.iter().map(|test| test.word).collect();
        self.consider(
            &self.shard.words,
            &words,
            self.tests.iter().all(|test| test.tag.is_none()),
            &mut best,
        )?;
        if let Some(file) = self.shard.tags.as_ref().filter(|tags| {
            // An index that was built for one extraction has no suffix array of its tags.
            tags.columns() > layer::SUFFIXES && self.tests.iter().any(|test| test.tag.is_some())
        }) {
            let tags: Vec<_> =
                self.tests.iter().map(|test| test.tag.filter(|[a, b]| a == b).map(|[id, _]| id)).collect();
            self.consider(file, &tags, words.iter().all(Option::is_none), &mut best)?;
        }
        Ok(best)
    }

    /// Improves on `best` with the ranges of one layer. `is_alone` says that the other layer asks nothing.
    fn consider(
        &self,
        file: &'a StoreFile,
        ids: &[Option<usize>],
        is_alone: bool,
        best: &mut Option<Candidates<'a>>,
    ) -> Result<()> {
        let text = file.column(layer::IDS);
        let (mut offset, mut previous) = (0, None);
        for run in ids.split(Option::is_none) {
            if let [Some(first), ..] = *run {
                let is_last = is_alone && offset + run.len() == ids.len();
                let masked = match previous {
                    // Mask indexes hold no punctuation, not even in the gap.
                    Some((start, word)) if !self.keep_punctuation => {
                        mask_bucket(file, word, offset - start - 1, first)?.map(|bucket| (start, bucket))
                    }
                    _ => None,
                };
                let (start, positions, range) = match masked {
                    Some((start, (positions, bucket))) => {
                        let range = narrow(&positions, bucket, &text, offset - start, run)?;
                        (start, positions, range)
                    }
                    None => {
                        let positions = file.column(layer::SUFFIXES);
                        let range = suffix_range(file, &positions, &text, first, &run[1..])?;
                        (offset, positions, range)
                    }
                };
                let is_exact = is_last && start == 0;
                if is_exact || best.as_ref().is_none_or(|best| range.len() < best.range.len()) {
                    *best = Some(Candidates { positions, range, offset: start, is_exact });
                }
                previous = run[run.len() - 1].map(|last| (offset + run.len() - 1, last));
            }
            offset += run.len() + 1;
        }
        Ok(())
    }
}

/// The suffixes that start with `first` and then `rest`. The samples find the second id without a look at the
/// text, to within a few suffixes.
fn suffix_range(
    file: &StoreFile,
    suffixes: &Column,
    text: &Column,
    first: usize,
    rest: &[Option<usize>],
) -> Result<Range<usize>> {
    let (bucket, samples) = (file.column(layer::STARTS).between(first)?, file.column(layer::SAMPLES));
    let [Some(second), ..] = *rest else { return Ok(bucket) };
    let sampled = bucket.start.div_ceil(SAMPLE_STEP)..bucket.end.div_ceil(SAMPLE_STEP);
    let [low, high] =
        [second, second + 1].map(|bound| samples.partition_point(sampled.clone(), |id| Ok(id < bound)));
    // The suffixes between a sample and the one before it.
    let before = |sample: usize| {
        ((sample * SAMPLE_STEP + 1).saturating_sub(SAMPLE_STEP)).max(bucket.start)
            ..(sample * SAMPLE_STEP).min(bucket.end)
    };
    let (low, high) = (before(low?), before(high?));
    if rest.len() > 1 {
        return narrow(suffixes, low.start..high.end, text, 1, rest);
    }
    let count_below = |range: Range<usize>, bound: usize| {
        range.into_iter().try_fold(0, |count, index| {
            let next = suffixes.get(index)?.saturating_add(1);
            Ok::<_, Error>(count + usize::from(next >= text.len() || text.get(next)? < bound))
        })
    };
    Ok(low.start + count_below(low, second)?..high.start + count_below(high, second + 1)?)
}

/// The positions of `before` in the mask index for `gap`, if that covers both ids.
fn mask_bucket(
    file: &StoreFile,
    before: usize,
    gap: usize,
    after: usize,
) -> Result<Option<(Column<'_>, Range<usize>)>> {
    let frequent = file.column(layer::FREQUENT);
    let rank = |id: usize| -> Result<Option<usize>> {
        let rank = frequent.partition_point(0..frequent.len(), |other| Ok(other < id))?;
        Ok((rank < frequent.len() && frequent.get(rank)? == id).then_some(rank))
    };
    match (rank(before)?, rank(after)?) {
        (Some(rank), Some(_)) if layer::mask_positions(gap) < file.columns() => Ok(Some((
            file.column(layer::mask_positions(gap)),
            file.column(layer::mask_starts(gap)).between(rank)?,
        ))),
        _ => Ok(None),
    }
}

/// `range` is sorted by the text from `skip` places after each position. Returns the part where that
/// text starts with `run`.
fn narrow(
    positions: &Column,
    mut range: Range<usize>,
    text: &Column,
    skip: usize,
    run: &[Option<usize>],
) -> Result<Range<usize>> {
    let compare = |position: usize| -> Result<Ordering> {
        for (at, &wanted) in (position.saturating_add(skip)..text.len()).zip(run) {
            let order = Some(text.get(at)?).cmp(&wanted);
            if order.is_ne() {
                return Ok(order);
            }
        }
        Ok(if position.saturating_add(skip + run.len()) > text.len() {
            Ordering::Less
        } else {
            Ordering::Equal
        })
    };
    // Each step misses the cache twice. Loading what the next three steps may need lets those misses overlap.
    let mut steps = 0;
    let mut middle = |range: &Range<usize>| {
        if steps % 3 == 0 && positions.is_mapped() {
            let touch = |index| {
                positions.get(index).and_then(|position| text.get(position.saturating_add(skip))).unwrap_or(0)
            };
            let half = |range: Range<usize>| range.start + range.len() / 2;
            let center = half(range.clone());
            let (low, high) = (half(range.start..center), half(center + 1..range.end));
            let eighths =
                [range.start..low, low + 1..center, center + 1..high, high + 1..range.end].map(half);
            let wanted = [center, low, high].into_iter().chain(eighths).map(|index| index.min(range.end - 1));
            std::hint::black_box(wanted.fold(0, |sum, index| sum ^ touch(index)));
        }
        steps += 1;
        range.start + range.len() / 2
    };
    // Both ends share one descent until it meets a match.
    while !run.is_empty() && !range.is_empty() {
        let middle = middle(&range);
        match compare(positions.get(middle)?)? {
            Ordering::Less => range.start = middle + 1,
            Ordering::Greater => range.end = middle,
            Ordering::Equal => {
                // The two ends are then sought in turns, so that their misses overlap too.
                let (mut below, mut above) = (range.start..middle, middle + 1..range.end);
                while !(below.is_empty() && above.is_empty()) {
                    let [low, high] =
                        [&below, &above].map(|side| (side.start + side.len() / 2).min(range.end - 1));
                    let (at_low, at_high) = (positions.get(low)?, positions.get(high)?);
                    if positions.is_mapped() {
                        std::hint::black_box(
                            [at_low, at_high]
                                .map(|position| text.get(position.saturating_add(skip)).unwrap_or(0)),
                        );
                    }
                    if !below.is_empty() {
                        below = if compare(at_low)?.is_lt() { low + 1..below.end } else { below.start..low };
                    }
                    if !above.is_empty() {
                        above =
                            if compare(at_high)?.is_le() { high + 1..above.end } else { above.start..high };
                    }
                }
                return Ok(below.start..above.start);
            }
        }
    }
    Ok(range)
}
