//! Finds the matches of a query that lie within one shard.
//!
//! A run of adjacent words is a range of the suffix array, and a word, a gap and such a run are a range of
//! a mask index; likewise for tags. If one range covers the query, its length is the answer. Otherwise the
//! shortest range is checked position by position.

use std::cmp::Ordering;
use std::ops::Range;

use mwu_runtime::Result;

use super::Query;
use crate::store::column::Column;
use crate::store::file::StoreFile;
use crate::store::shard::{Class, Shard, find, layer};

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
        let mut tests = Vec::with_capacity(query.slots.len());
        for slot in &query.slots {
            let mut test = Test { word: None, tag: None };
            if let Some(entry) = &slot.word {
                let can_match = query.keep_punctuation || entry.as_bytes()[0] == Class::Word as u8;
                let Some(id) = find(&shard.words, entry)?.filter(|_| can_match) else { return Ok(None) };
                test.word = Some(id);
            }
            if let Some(tag) = &slot.tag {
                let Some(tags) = &shard.tags else { return Ok(None) };
                let on_word = find(tags, &Class::Word.entry(tag))?;
                let on_punctuation =
                    find(tags, &Class::Punctuation.entry(tag))?.filter(|_| query.keep_punctuation);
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

    fn check(&self, plan: Option<Candidates>, mut each: impl FnMut(usize)) -> Result<()> {
        let words = self.shard.words.column(layer::IDS);
        let tags = self.shard.tags.as_ref().unwrap_or(&self.shard.words).column(layer::IDS);
        let least =
            if self.keep_punctuation { 1 } else { self.shard.words.column(layer::FIRST_WORD).get(0)? };
        let starts = 0..(words.len() + 1).saturating_sub(self.tests.len());
        let mut check = |start: usize| {
            for (position, test) in (start..).zip(&self.tests) {
                let word = words.get(position)?;
                if test.word.map_or(word < least, |wanted| word != wanted) {
                    return Ok(());
                }
                if let Some(wanted) = test.tag
                    && !wanted.contains(&tags.get(position)?)
                {
                    return Ok(());
                }
            }
            each(start);
            Ok(())
        };
        let Some(Candidates { positions, range, offset, .. }) = plan else {
            return starts.clone().try_for_each(check);
        };
        positions.for_each(range, |position| match position.wrapping_sub(offset) {
            start if starts.contains(&start) => check(start),
            _ => Ok(()),
        })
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
        if let Some(file) =
            self.shard.tags.as_ref().filter(|_| self.tests.iter().any(|test| test.tag.is_some()))
        {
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
                        let range = narrow(
                            &positions,
                            file.column(layer::STARTS).between(first)?,
                            &text,
                            1,
                            &run[1..],
                        )?;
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

/// Of `range`, which is sorted by the text from `skip` places after each position, the part where that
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
    // Both ends share one descent until it meets a match.
    while !run.is_empty() && !range.is_empty() {
        let middle = range.start + range.len() / 2;
        match compare(positions.get(middle)?)? {
            Ordering::Less => range.start = middle + 1,
            Ordering::Greater => range.end = middle,
            Ordering::Equal => {
                let start = positions
                    .partition_point(range.start..middle, |position| Ok(compare(position)?.is_lt()))?;
                let end = positions
                    .partition_point(middle + 1..range.end, |position| Ok(compare(position)?.is_le()))?;
                return Ok(start..end);
            }
        }
    }
    Ok(range)
}
