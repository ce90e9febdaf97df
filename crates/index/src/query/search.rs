//! Finds the matches of a query that lie within one shard.
//!
//! A run of adjacent words is a range of the suffix array, and a word, a gap and such a run are a range of
//! a mask index; likewise for tags. If one range covers the query, its length is the answer. Otherwise the
//! shortest range is checked position by position.

use std::ops::Range;

use mwu_runtime::Result;

use super::narrow::{Narrowing, narrow_all, sampled_suffixes};
use super::positions::{Flow, PositionSet, until_break};
use super::term::Term;
use crate::store::cache::Peeker;
use crate::store::column::Column;
use crate::store::file::StoreFile;
use crate::store::shard::{Class, Shard, layer};
use crate::subcorpus::Kept;

/// Searches that are best counted together: enough that their cache misses overlap.
pub(super) const TOGETHER: usize = 16;
/// Candidates that are loaded together before they are checked, so that their cache misses overlap.
const BATCH: usize = 64;
/// So few occurrences of a word are checked sooner than any range is found.
const FEW: usize = 4;

/// Candidates at more than one position in this many have most of the text read.
pub(super) const DENSE: usize = 1024;

/// The tags of a query in the shard's own ids.
struct Tags {
    /// A slot's tag, if it stands for only one id.
    terms: Vec<Term>,
    /// A slot's tag on a word and on punctuation. Both are the same if only one can match.
    ids: Vec<Option<[usize; 2]>>,
}

/// Positions at which the slots `offset..` may match.
struct Candidates<'a> {
    positions: Narrowing<'a>,
    offset: usize,
    /// Whether every one of them is a match.
    is_exact: bool,
    /// If these lack the matches that have punctuation right after `offset`, the suffixes that hold those.
    punctuated: Range<usize>,
    /// Which of the searches that are planned together they are for.
    search: usize,
}

impl Candidates<'_> {
    fn len(&self) -> usize {
        self.positions.range().len() + self.punctuated.len()
    }
}

pub(super) struct Search<'a> {
    shard: &'a Shard,
    words: &'a [Term],
    /// None if no slot asks for a tag.
    tags: Option<Box<Tags>>,
    keep_punctuation: bool,
    /// The positions at which a match may start.
    pub kept: &'a Kept,
}

impl<'a> Search<'a> {
    /// Nothing, if the shard lacks one of the words or tags. `words` has a term for each slot, and `tags` may end early.
    #[inline]
    pub fn new<'t>(
        shard: &'a Shard,
        words: &'a [Term],
        tags: impl Iterator<Item = Option<&'t str>> + Clone,
        keep_punctuation: bool,
    ) -> Result<Option<Self>> {
        let search = Self { shard, words, tags: None, keep_punctuation, kept: &Kept::All };
        if words.iter().any(Term::is_absent) {
            Ok(None)
        } else if tags.clone().any(|tag| tag.is_some()) {
            search.with_tags(tags.collect())
        } else {
            Ok(Some(search))
        }
    }

    fn with_tags(self, names: Vec<Option<&str>>) -> Result<Option<Self>> {
        let Some(file) = &self.shard.tags else { return Ok(None) };
        let mut tags = Tags { terms: vec![Term::ANY; self.words.len()], ids: vec![None; self.words.len()] };
        for (slot, name) in names.into_iter().enumerate() {
            let Some(name) = name else { continue };
            let find = |class: Class| {
                Term::find(file, &class.entry(name).into())
                    .map(|term| Some(term).filter(|term| !term.is_absent()))
            };
            let on_word = find(Class::Word)?;
            let on_punctuation = if self.keep_punctuation { find(Class::Punctuation)? } else { None };
            let Some(term) = on_word.or(on_punctuation) else { return Ok(None) };
            tags.ids[slot] = Some([term, on_punctuation.unwrap_or(term)].map(|term| term.id()));
            tags.terms[slot] = on_word.xor(on_punctuation).unwrap_or(Term::ANY);
        }
        Ok(Some(Self { tags: Some(Box::new(tags)), ..self }))
    }

    /// Calls `each` with the place of each search in `searches`, and its number of matches.
    pub fn count_all(searches: &[Self], mut each: impl FnMut(usize, u64)) -> Result<()> {
        let plans = Search::plan_all(searches)?;
        let mut peeker = Peeker::default();
        for plan in plans.iter().filter(|plan| !plan.is_exact) {
            plan.positions.prefetch_first(FEW, &mut peeker);
        }
        drop(peeker);
        let mut plans = plans.iter().peekable();
        for (place, search) in searches.iter().enumerate() {
            each(
                place,
                match plans.next_if(|plan| plan.search == place) {
                    Some(plan) if (plan.is_exact && search.kept.is_all()) || plan.len() == 0 => {
                        plan.len() as u64
                    }
                    plan => search.count_among(plan)?,
                },
            );
        }
        Ok(())
    }

    /// How many positions there are to check, which takes a few reads to say.
    pub fn candidates(&self) -> Result<usize> {
        Ok(self.plan()?.map_or(self.starts().len(), |candidates| candidates.len()))
    }

    /// Calls `each` with the start of every match, ascending, until it breaks. Candidates are checked only
    /// as they are reached, so the first match comes early and the text is read in order.
    pub fn in_order(&self, mut each: impl FnMut(usize) -> Result<Flow>) -> Result<Flow> {
        let (starts, plan) = (self.kept_starts(), self.plan()?);
        let is_match = self.matcher(self.is_dense(plan.as_ref()))?;
        let is_exact = plan.as_ref().is_some_and(|candidates| candidates.is_exact);
        let visit = |start| if is_exact || is_match(start)? { each(start) } else { Ok(Flow::Continue(())) };
        let Some(candidates) = plan else { return until_break(starts, visit) };
        self.sorted(&candidates)?.in_order(visit)
    }

    fn sorted(&self, candidates: &Candidates) -> Result<PositionSet> {
        let mut set = PositionSet::new(candidates.len(), self.starts().end);
        self.for_each_start(candidates, |start| {
            set.insert(start);
            Ok(())
        })?;
        Ok(set)
    }

    /// The positions that leave room for a match.
    fn starts(&self) -> Range<usize> {
        0..(self.shard.words.column(layer::IDS).len() + 1).saturating_sub(self.words.len())
    }

    fn kept_starts(&self) -> impl Iterator<Item = usize> {
        self.kept.runs(self.starts().end).flatten()
    }

    fn is_dense(&self, candidates: Option<&Candidates>) -> bool {
        candidates.is_none_or(|candidates| candidates.len() > self.starts().len() / DENSE)
    }

    fn first_word(&self) -> Result<usize> {
        self.shard.words.column(layer::FIRST_WORD).get(0)
    }

    /// A test of whether a match starts at a position. `is_dense` says that it will be asked of many, ascending.
    #[inline]
    fn matcher(&self, is_dense: bool) -> Result<impl Fn(usize) -> Result<bool>> {
        let [words, tags] = [&self.shard.words, self.shard.tags.as_ref().unwrap_or(&self.shard.words)]
            .map(|file| file.column(layer::IDS).read_ahead(is_dense));
        let least = if self.keep_punctuation { 1 } else { self.first_word()? };
        let wanted_tags = self.tags.as_ref().map_or(&[][..], |tags| &tags.ids);
        Ok(move |start: usize| {
            for (position, term) in (start..).zip(self.words) {
                let word = words.get(position)?;
                if if term.is_any() { word < least } else { word != term.id() } {
                    return Ok(false);
                }
            }
            for (position, wanted) in (start..).zip(wanted_tags) {
                if let Some(wanted) = wanted
                    && !wanted.contains(&tags.get(position)?)
                {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// Calls `each` once with the start of each candidate.
    #[inline]
    fn for_each_start(
        &self,
        candidates: &Candidates,
        mut each: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let starts = self.starts();
        let mut visit = |position: usize| match position.wrapping_sub(candidates.offset) {
            start if starts.contains(&start) && self.kept.has(start) => each(start),
            _ => Ok(()),
        };
        candidates.positions.for_each(&mut visit)?;
        if candidates.punctuated.is_empty() {
            return Ok(());
        }
        let (words, first_word) = (self.shard.words.column(layer::IDS), self.first_word()?);
        self.shard.words.column(layer::SUFFIXES).for_each(candidates.punctuated.clone(), |position| {
            let is_punctuated = position + 1 < words.len() && words.get(position + 1)? < first_word;
            if is_punctuated { visit(position) } else { Ok(()) }
        })
    }

    /// Without candidates, every position is one.
    fn count_among(&self, candidates: Option<&Candidates>) -> Result<u64> {
        let (words, is_dense) = (self.shard.words.column(layer::IDS), self.is_dense(candidates));
        let is_match = self.matcher(is_dense)?;
        let add = |count: u64, start: usize| is_match(start).map(|found| count + u64::from(found));
        let Some(candidates) = candidates else { return self.kept_starts().try_fold(0, add) };
        if candidates.is_exact {
            let mut count = 0;
            let each = |_| {
                count += 1;
                Ok(())
            };
            return self.for_each_start(candidates, each).map(|()| count);
        }
        // Taken in order, many candidates share each block that has to be read.
        if is_dense && !words.is_mapped() {
            let mut count = 0;
            let each = |start| {
                count = add(count, start)?;
                Ok(Flow::Continue(()))
            };
            return self.sorted(candidates)?.in_order(each).map(|_| count);
        }
        let count_batch = |batch: &[usize]| {
            let mut peeker = Peeker::default();
            std::hint::black_box(batch.iter().fold(0, |sum, &start| sum ^ words.peek(start, &mut peeker)));
            drop(peeker);
            batch.iter().copied().try_fold(0, add)
        };
        let (mut batch, mut len, mut count) = ([0; BATCH], 0, 0);
        self.for_each_start(candidates, |start| {
            (batch[len], len) = (start, (len + 1) % BATCH);
            if len == 0 {
                count += count_batch(&batch)?;
            }
            Ok(())
        })?;
        Ok(count + count_batch(&batch[..len])?)
    }

    /// The best range, if any slot can be looked up.
    fn plan(&self) -> Result<Option<Candidates<'_>>> {
        Ok(Search::plan_all(std::slice::from_ref(self))?.pop())
    }

    /// The [`plan`](Self::plan) of each search that has one, in order.
    fn plan_all(searches: &'a [Self]) -> Result<Vec<Candidates<'a>>> {
        let mut all = Vec::with_capacity(searches.len());
        for (place, search) in searches.iter().enumerate() {
            let first = all.len();
            search.propose(&mut |candidates| {
                if candidates.is_exact {
                    all.truncate(first);
                }
                all.push(Candidates { search: place, ..candidates });
            })?;
        }
        narrow_all(&mut all, |candidates| &mut candidates.positions)?;
        all.dedup_by(|later, best| {
            if later.search == best.search && later.len() < best.len() {
                std::mem::swap(later, best);
            }
            later.search == best.search
        });
        Ok(all)
    }

    /// Calls `each` with the ranges that are worth finding. An exact one comes last.
    #[inline]
    fn propose(&'a self, each: &mut impl FnMut(Candidates<'a>)) -> Result<()> {
        let words = self.words.iter().enumerate().filter(|(_, term)| !term.is_any());
        let rarest = words.min_by_key(|(_, term)| term.suffixes().len());
        if let Some((offset, _)) = rarest.filter(|(_, term)| term.suffixes().len() <= FEW) {
            let positions = Narrowing::of_suffixes(&self.shard.words, &self.words[offset..=offset]);
            each(Candidates { positions, offset, is_exact: false, punctuated: 0..0, search: 0 });
            return Ok(());
        }
        self.propose_runs(&self.shard.words, self.words, self.tags.is_none(), each)?;
        // An index that was built for one extraction has no suffix array of its tags.
        match self.shard.tags.as_ref().filter(|file| file.columns() > layer::SUFFIXES).zip(self.tags.as_ref())
        {
            Some((file, tags)) => self.propose_runs(file, &tags.terms, rarest.is_none(), each),
            None => Ok(()),
        }
    }

    /// A range for each run of one layer's terms. `is_alone` says that the other layer asks nothing.
    #[inline]
    fn propose_runs(
        &self,
        file: &'a StoreFile,
        terms: &'a [Term],
        is_alone: bool,
        each: &mut impl FnMut(Candidates<'a>),
    ) -> Result<()> {
        let (mut start, mut previous) = (0, None::<usize>);
        for run in terms.split(Term::is_any) {
            let end = start + run.len();
            if !run.is_empty() {
                let masked = previous.map(|before| self.masked(file, terms, before, start..end));
                let (positions, offset, punctuated) = match masked.transpose()?.flatten() {
                    Some(masked) => masked,
                    None => (Narrowing::of_suffixes(file, run), start, 0..0),
                };
                let is_exact = is_alone && offset == 0 && end == terms.len() && punctuated.is_empty();
                each(Candidates { positions, offset, is_exact, punctuated, search: 0 });
                previous = Some(end - 1);
            }
            start = end + 1;
        }
        Ok(())
    }

    /// The range of a mask index for the slot `before`, a gap and the slots `run`; then `before`; then the suffixes
    /// that have punctuation in the gap, which no mask index holds. Those are one range only for a gap of one word.
    fn masked(
        &self,
        file: &'a StoreFile,
        terms: &'a [Term],
        before: usize,
        run: Range<usize>,
    ) -> Result<Option<(Narrowing<'a>, usize, Range<usize>)>> {
        let gap = run.start - before - 1;
        if self.keep_punctuation && !(gap == 1 && std::ptr::eq(file, &self.shard.words)) {
            return Ok(None);
        }
        let Some((positions, bucket)) = mask_bucket(file, terms[before].id(), gap, terms[run.start].id())?
        else {
            return Ok(None);
        };
        let punctuated = match self.keep_punctuation {
            true => sampled_suffixes(file, terms[before], 1..self.first_word()?)?,
            false => 0..0,
        };
        Ok(Some((Narrowing::new(file, positions, bucket, gap + 1, &terms[run]), before, punctuated)))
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
