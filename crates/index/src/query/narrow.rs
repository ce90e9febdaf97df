//! Binary searches of suffix arrays and mask indexes, many at once.
//!
//! Each step of one search waits for memory twice. Searches therefore take their steps in turns, so that the
//! processor waits for all of them together.

use std::cmp::Ordering;
use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use mwu_runtime::Result;

use super::term::Term;
use crate::store::cache::Peeker;
use crate::store::column::Column;
use crate::store::file::StoreFile;
use crate::store::shard::layer::{self, SAMPLE_STEP};

/// Fewer searches than this leave the processor room to load what each may need for three steps.
const CROWD: usize = 6;

fn middle(range: &Range<usize>) -> usize {
    (range.start + range.end) / 2
}

/// A search for the positions that `run` follows after `skip` places, among some that are sorted by what follows there.
pub(super) struct Narrowing<'a> {
    positions: Column<'a>,
    text: Column<'a>,
    second_ids: Column<'a>,
    skip: usize,
    run: &'a [Term],
    /// Where the first match may be, and where the first position after the last. Both ends share one descent until
    /// it meets a match.
    below: Range<usize>,
    above: Range<usize>,
    /// The samples that are still to be searched, which find the first id of `run` without a look at the text.
    samples: Range<usize>,
    has_samples: bool,
    /// The first sample whose id is not below that one.
    first_sample: usize,
}

impl<'a> Narrowing<'a> {
    #[inline]
    pub fn new(
        file: &'a StoreFile,
        positions: Column<'a>,
        range: Range<usize>,
        skip: usize,
        run: &'a [Term],
    ) -> Self {
        let (below, above) = match run {
            [] => (range.start..range.start, range.end..range.end),
            _ => (range.clone(), range),
        };
        Self {
            second_ids: file.column(layer::SAMPLES),
            positions,
            text: file.column(layer::IDS),
            skip,
            run,
            below,
            above,
            samples: 0..0,
            has_samples: false,
            first_sample: 0,
        }
    }

    /// The suffixes that start with `run`, which is not empty.
    #[inline]
    pub fn of_suffixes(file: &'a StoreFile, run: &'a [Term]) -> Self {
        let samples = if run.len() > 1 { samples_of(&run[0].suffixes()) } else { 0..0 };
        Self {
            has_samples: !samples.is_empty(),
            samples,
            ..Self::new(file, file.column(layer::SUFFIXES), run[0].suffixes(), 1, &run[1..])
        }
    }

    /// The matches, once it has been [narrowed](narrow_all).
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.below.start..self.above.end
    }

    #[inline]
    pub fn for_each(&self, each: impl FnMut(usize) -> Result<()>) -> Result<()> {
        self.positions.for_each(self.range(), each)
    }

    /// Loads the text of the first few matches.
    #[inline]
    pub fn prefetch_first(&self, few: usize, peeker: &mut Peeker<'a>) {
        for index in self.range().take(few) {
            black_box(self.text.peek(self.positions.peek(index, peeker), peeker));
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.below.is_empty() && self.above.is_empty()
    }

    /// Halves the samples that may be the first whose id is not below that of `run` plus `more`.
    #[inline(always)]
    fn step_in_samples(&mut self, more: usize) -> Result<()> {
        let middle = middle(&self.samples);
        let is_before = self.second_ids.get(middle)? < self.run[0].id() + more;
        self.samples.start = select_unpredictable(is_before, middle + 1, self.samples.start);
        self.samples.end = select_unpredictable(is_before, self.samples.end, middle);
        Ok(())
    }

    /// Loads the text that the next `steps` may compare in `range`.
    #[inline(always)]
    fn prefetch(&self, range: &Range<usize>, steps: u32, peeker: &mut Peeker<'a>) {
        let mut touch = |range: &Range<usize>| {
            if !range.is_empty() {
                let position = self.positions.peek(middle(range), peeker);
                black_box(self.text.peek(position.wrapping_add(self.skip), peeker));
            }
        };
        touch(range);
        if steps > 1 && !range.is_empty() {
            let halves = |range: &Range<usize>| [range.start..middle(range), middle(range) + 1..range.end];
            for half in halves(range) {
                touch(&half);
                for quarter in halves(&half) {
                    touch(&quarter);
                }
            }
        }
    }

    #[inline(always)]
    fn compare(&self, index: usize) -> Result<Ordering> {
        for (at, wanted) in (self.positions.get(index)?.saturating_add(self.skip)..).zip(self.run) {
            let order =
                if at < self.text.len() { self.text.get(at)?.cmp(&wanted.id()) } else { Ordering::Less };
            if order.is_ne() {
                return Ok(order);
            }
        }
        Ok(Ordering::Equal)
    }

    #[inline(always)]
    fn step(&mut self) -> Result<()> {
        let is_shared = self.below == self.above;
        let mut order = Ordering::Equal;
        if !self.below.is_empty() {
            let middle = middle(&self.below);
            order = self.compare(middle)?;
            self.below.start = select_unpredictable(order.is_lt(), middle + 1, self.below.start);
            self.below.end = select_unpredictable(order.is_lt(), self.below.end, middle);
        }
        if !self.above.is_empty() {
            let middle = middle(&self.above);
            if !is_shared {
                order = self.compare(middle)?;
            }
            self.above.start = select_unpredictable(order.is_le(), middle + 1, self.above.start);
            self.above.end = select_unpredictable(order.is_le(), self.above.end, middle);
        }
        Ok(())
    }
}

fn samples_of(suffixes: &Range<usize>) -> Range<usize> {
    suffixes.start.div_ceil(SAMPLE_STEP)..suffixes.end.div_ceil(SAMPLE_STEP)
}

/// Those of `suffixes` that lie between a sample and the one before it.
fn before_sample(sample: usize, suffixes: &Range<usize>) -> Range<usize> {
    (sample * SAMPLE_STEP + 1).saturating_sub(SAMPLE_STEP).max(suffixes.start)
        ..(sample * SAMPLE_STEP).min(suffixes.end)
}

/// The suffixes that start with `first` and one of the ids `second`, and a few more on each side.
pub(super) fn sampled_suffixes(file: &StoreFile, first: Term, second: Range<usize>) -> Result<Range<usize>> {
    let (samples, suffixes) = (file.column(layer::SAMPLES), first.suffixes());
    let [low, high] = [second.start, second.end]
        .map(|bound| samples.partition_point(samples_of(&suffixes), |id| Ok(id < bound)));
    Ok(before_sample(low?, &suffixes).start..before_sample(high?, &suffixes).end)
}

/// Finishes the search that `of` finds in each of `all`.
#[inline]
pub(super) fn narrow_all<'a, T>(
    all: &mut [T],
    of: impl Fn(&mut T) -> &mut Narrowing<'a> + Copy,
) -> Result<()> {
    let is_mapped = all.iter_mut().all(|search| of(search).text.is_mapped());
    let search_samples = |all: &mut [T], more: usize| -> Result<()> {
        let longest = all.iter_mut().map(|search| of(search).samples.len()).max().unwrap_or(0);
        for _ in 0..usize::BITS - longest.leading_zeros() {
            // Reads of a mapping overlap by themselves here.
            if !is_mapped {
                let mut peeker = Peeker::default();
                for search in all.iter_mut().map(of).filter(|search| !search.samples.is_empty()) {
                    black_box(search.second_ids.peek(middle(&search.samples), &mut peeker));
                }
            }
            for search in all.iter_mut().map(of).filter(|search| !search.samples.is_empty()) {
                search.step_in_samples(more)?;
            }
        }
        Ok(())
    };
    search_samples(all, 0)?;
    for search in all.iter_mut().map(of).filter(|search| search.has_samples) {
        let (first, end) = (search.samples.start, samples_of(&search.below).end);
        search.first_sample = first;
        if first < end && search.second_ids.get(first)? == search.run[0].id() {
            search.samples = first + 1..end;
        }
    }
    search_samples(all, 1)?;
    for search in all.iter_mut().map(of).filter(|search| search.has_samples) {
        let [low, high] =
            [search.first_sample, search.samples.end].map(|at| before_sample(at, &search.below));
        (search.below, search.above) =
            if search.run.len() == 1 { (low, high) } else { (low.start..high.end, low.start..high.end) };
    }
    loop {
        let open = all.iter_mut().map(of).filter(|search| !search.is_done()).count();
        let steps = match open {
            0 => return Ok(()),
            ..CROWD if is_mapped => 3,
            _ => 1,
        };
        let mut peeker = Peeker::default();
        for search in all.iter_mut().map(of) {
            search.prefetch(&search.below, steps, &mut peeker);
            if search.below != search.above {
                search.prefetch(&search.above, steps, &mut peeker);
            }
        }
        drop(peeker);
        for _ in 0..steps {
            all.iter_mut().map(of).try_for_each(Narrowing::step)?;
        }
    }
}
