//! Finds the matches of a pattern that start in one shard.
//!
//! The tokens of its rarest element, which come from a suffix array, say where a match may start. From each such place
//! all ways of matching go forward together, as bits, so an element is tried at most once on a token.

use mwu_runtime::Result;

use super::Pattern;
use super::ids::{ByLayer, ShardTest, Source};
use crate::Index;
use crate::query::positions::{Flow, PositionSet, until_break};
use crate::query::search::DENSE;
use crate::store::cache::Peeker;
use crate::store::column::Column;
use crate::store::file::StoreFile;
use crate::store::shard::{Shard, layer};
use crate::subcorpus::Kept;

/// Starts that are loaded together before they are tried, so that their cache misses overlap.
const BATCH: usize = 64;

/// A bit for each offset from the start of a match.
type Offsets = u128;

pub(in crate::query) struct Matcher<'a> {
    pattern: &'a Pattern,
    index: &'a Index,
    number: usize,
    files: ByLayer<&'a StoreFile>,
    /// One for each element.
    tests: Vec<ShardTest<'a>>,
    /// The least id of a word that may be matched.
    least: usize,
    len: usize,
}

/// What a match is tried with.
struct Trial<'a> {
    columns: ByLayer<Column<'a>>,
    /// For each element, which of the tokens after the end of the shard pass its test.
    beyond: Vec<Offsets>,
    /// For each element, the offsets at which it may start, and those that are known to pass its test.
    steps: Vec<[Offsets; 2]>,
    ends: Vec<u8>,
}

impl Pattern {
    pub(in crate::query) fn in_shard<T>(
        &self,
        index: &Index,
        number: usize,
        shard: &Shard,
        visit: impl FnOnce(&Matcher) -> Result<T>,
    ) -> Result<T> {
        let reads_other = self.elements.iter().any(|element| element.test.reads_other_layer());
        let other = reads_other.then(|| index.other_layer(number)).transpose()?;
        let files = [Some(&shard.words), shard.tags.as_ref(), other.as_deref()];
        let tests = self
            .elements
            .iter()
            .map(|element| ShardTest::new(&element.test, files))
            .collect::<Result<_>>()?;
        let least = if self.keep_punctuation { 1 } else { shard.words.column(layer::FIRST_WORD).get(0)? };
        let (files, len) =
            (files.map(|file| file.unwrap_or(&shard.words)), shard.words.column(layer::IDS).len());
        visit(&Matcher { pattern: self, index, number, files, tests, least, len })
    }
}

impl<'a> Matcher<'a> {
    pub fn count(&self, kept: &Kept) -> Result<u64> {
        let mut count = 0;
        let each = |_, _: &[u8]| {
            count += 1;
            Ok(Flow::Continue(()))
        };
        self.for_each(kept, each).map(|_| count)
    }

    /// Calls `each` with the start of every match, ascending, and the offset at which each element ends there.
    pub fn for_each(&self, kept: &Kept, mut each: impl FnMut(usize, &[u8]) -> Result<Flow>) -> Result<Flow> {
        let (anchor, elements) = (self.anchor()?, self.tests.len());
        let is_dense = anchor.as_ref().is_none_or(|(_, source)| source.tokens > self.len / DENSE);
        let (steps, ends) = (vec![[0; 2]; elements], vec![0; elements]);
        let mut trial = Trial { columns: self.columns(is_dense), beyond: self.beyond()?, steps, ends };
        let mut try_all = |starts: &mut Vec<usize>| {
            self.index.check_cancelled()?;
            let mut peeker = Peeker::default();
            for column in &trial.columns {
                std::hint::black_box(
                    starts.iter().fold(0, |sum, &start| sum ^ column.peek(start, &mut peeker)),
                );
            }
            drop(peeker);
            until_break(starts.drain(..), |start| match self.shortest(start, &mut trial)? {
                true => each(start, &trial.ends),
                false => Ok(Flow::Continue(())),
            })
        };
        let mut batch = Vec::with_capacity(BATCH);
        let add = |start| {
            batch.push(start);
            if batch.len() == BATCH { try_all(&mut batch) } else { Ok(Flow::Continue(())) }
        };
        let flow = match anchor {
            Some((element, source)) => self.starts(element, &source, kept)?.in_order(add)?,
            None => until_break(kept.runs(self.len).flatten(), add)?,
        };
        if flow.is_break() { Ok(flow) } else { try_all(&mut batch) }
    }

    fn columns(&self, is_dense: bool) -> ByLayer<Column<'a>> {
        self.files.map(|file| file.column(layer::IDS).read_ahead(is_dense))
    }

    /// The element with the fewest tokens among those that every match has, if looking them up beats reading all.
    fn anchor(&self) -> Result<Option<(usize, Source<'_, 'a>)>> {
        let rarest = |entries: usize| -> Result<_> {
            let required = (0..self.tests.len()).filter(|&at| self.pattern.elements[at].least > 0);
            let sources = required.map(|at| Ok(self.tests[at].source(entries)?.map(|source| (at, source))));
            Ok(sources
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .min_by_key(|(_, source)| source.tokens))
        };
        // Trying an expression on an entry costs about as much as trying a match.
        let tokens = rarest(0)?.map_or(self.len, |(_, source)| source.tokens);
        Ok(rarest(tokens)?.filter(|(_, source)| source.tokens <= self.len / 2))
    }

    /// The positions from which the first token of `element` may be one of `source`, or lie in a later shard.
    fn starts(&self, element: usize, source: &Source, kept: &Kept) -> Result<PositionSet> {
        let before = &self.pattern.elements[..element];
        let (least, most) =
            before.iter().fold((0, 0), |sums, element| (sums.0 + element.least, sums.1 + element.most));
        let mut set = PositionSet::new(source.tokens * (most - least + 1), self.len);
        let mut insert = |starts: std::ops::Range<usize>| {
            starts.filter(|&start| kept.has(start)).for_each(|start| set.insert(start))
        };
        for ids in &source.ids {
            let suffixes = ids.file.column(layer::SUFFIXES);
            ids.for_each_run(|run| {
                suffixes.for_each(run, |position| {
                    let starts = position.saturating_sub(most)..(position + 1).saturating_sub(least);
                    (position < self.len).then(|| insert(starts)).ok_or_else(|| suffixes.out_of_range())
                })
            })?;
        }
        if self.index.has_seam(self.number) {
            insert(self.len.saturating_sub(most)..self.len);
        }
        Ok(set)
    }

    #[inline]
    fn passes(&self, element: usize, columns: &ByLayer<Column>, position: usize) -> Result<bool> {
        Ok(columns[0].get(position)? >= self.least && self.tests[element].passes(columns, position)?)
    }

    /// Tries each element on the tokens with which later shards go on with this one's last sentence.
    fn beyond(&self) -> Result<Vec<Offsets>> {
        let reach = self.pattern.elements.iter().map(|element| element.most).sum::<usize>() - 1;
        let (mut beyond, mut offset) = (vec![0; self.tests.len()], 0);
        for number in self.number + 1..self.index.shard_count() {
            if offset == reach || !self.index.has_seam(number - 1) {
                break;
            }
            self.pattern.in_shard(self.index, number, &*self.index.shard(number)?, |next| {
                let columns = next.columns(false);
                for position in 0..next.len.min(reach - offset) {
                    for (element, passing) in beyond.iter_mut().enumerate() {
                        *passing |= Offsets::from(next.passes(element, &columns, position)?) << offset;
                    }
                    offset += 1;
                }
                Ok(())
            })?;
        }
        Ok(beyond)
    }

    /// Whether a match starts at `start`. If so, the `ends` of the trial are those of the shortest.
    #[inline]
    fn shortest(&self, start: usize, trial: &mut Trial) -> Result<bool> {
        let mut reached: Offsets = 1;
        for (at, element) in self.pattern.elements.iter().enumerate() {
            let (first, mut front, mut tried, mut passing) = (reached, reached, 0, 0);
            reached = if element.least == 0 { first } else { 0 };
            for tokens in 1..=element.most {
                let mut new = front & !tried;
                tried |= front;
                while new != 0 {
                    let offset = new.trailing_zeros() as usize;
                    let passes = match (start + offset).checked_sub(self.len) {
                        None => self.passes(at, &trial.columns, start + offset)?,
                        Some(past) => trial.beyond[at] >> past & 1 == 1,
                    };
                    passing |= Offsets::from(passes) << offset;
                    new &= new - 1;
                }
                front = (front & passing) << 1;
                if front == 0 {
                    break;
                }
                reached |= if tokens >= element.least { front } else { 0 };
            }
            if reached == 0 {
                return Ok(false);
            }
            trial.steps[at] = [first, passing];
        }
        // From the last on, each element takes as few tokens as it can.
        let mut end = reached.trailing_zeros() as usize;
        for (at, element) in self.pattern.elements.iter().enumerate().rev() {
            let [starts, passing] = trial.steps[at];
            let fits = |&start: &usize| {
                starts >> start & 1 == 1 && (passing >> start).trailing_ones() as usize >= end - start
            };
            trial.ends[at] = end as u8;
            end = (0..=end - element.least).rfind(fits).expect("the element was matched");
        }
        Ok(true)
    }
}
