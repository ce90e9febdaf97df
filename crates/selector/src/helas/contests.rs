//! GenLocalMaxs along the corpus: each ngram meets its parts at the one occurrence that stands for it.
//!
//! Every part of an ngram starts within its span, so the notes of a few positions hold all the counts that it needs.
//! The walk goes backwards and keeps those in a ring. What it learns of listed ngrams goes into the ballot.

use std::ops::Range;

use mwu_index_core::Mask;
use mwu_index_core::ngrams::Text;
use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use super::ballot::{BallotWriter, Standing};
use super::giants::Giants;
use super::masks::{self, Role};
use super::notes::{Entry, Loaded};
use super::pairs::CommonPairs;
use super::rules::{Alphas, Rules, Scores};
use super::tag_scores::{AllTagScores, TagScores};
use crate::measures::mutual_expectation;

/// More positions than a window has.
const RING: usize = 16;

/// An ngram, by where it starts in the slice and by its mask.
#[derive(Clone, Copy)]
struct At(u32, Mask);

/// The parts of one mask: how far after it each starts, and its own mask.
pub(super) struct Parts {
    all: Vec<At>,
    scored: Vec<At>,
    listed: Vec<At>,
}

impl Parts {
    /// For each of [`Mask::all`]. A mask that is never scored has none.
    pub fn of_all(rules: &Rules) -> Vec<Self> {
        let parts = |mask: Mask| {
            let kept = masks::parts(mask).filter(|_| rules.role(mask) >= Role::Scored);
            let all: Vec<At> = kept.map(|kept| At(kept.first() as u32, kept.shifted())).collect();
            let with = |role| all.iter().filter(|part| rules.role(part.1) >= role).copied().collect();
            Self { scored: with(Role::Scored), listed: with(Role::Listed), all }
        };
        Mask::all(rules.scope.window()).map(parts).collect()
    }
}

/// A value that holds only for the position and the walk that `stamp` names, so that nothing is ever cleared.
#[derive(Clone, Copy, Default)]
struct Stamped<T> {
    stamp: u64,
    value: T,
}

/// What is known of a listed ngram at one of its occurrences.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// Where none of its parts beats it.
    survives: Alphas,
    /// Where a longer ngram that was met here beats it.
    loses: Alphas,
    /// Its frequency, if this occurrence stands for it, or else 0.
    freq: u64,
}

/// What a walk is for.
pub(super) enum Walk<'a, 'b> {
    /// It only asks for the scores of tags that the real one will need, and stops when it has more than so many.
    Asking(&'a mut TagScores, usize),
    Deciding(Option<&'a TagScores>, &'a mut BallotWriter<'b>),
}

/// What the threads share.
#[derive(Serialize, Deserialize)]
pub(super) struct Tables {
    pub giants: Giants,
    /// On a cluster there are none.
    #[serde(skip)]
    pub pairs: CommonPairs,
    /// If the corpus is tagged, the budget holds them, and there is no cluster.
    #[serde(skip)]
    pub tags: Option<AllTagScores>,
}

pub(super) struct Contests<'a> {
    rules: &'a Rules,
    tables: &'a Tables,
    text: &'a Text,
    /// The count of the word at each position.
    frequencies: &'a [u64],
    total: u64,
    parts: &'a [Parts],
    /// The stamp of position 0 in this walk.
    epoch: u64,
    /// Whether a count that has no entry may be more than the least.
    has_implied: bool,

    /// The ring: each has a place for every mask at each of its positions. Counts are kept above the least.
    counts: Vec<Stamped<u64>>,
    scores: Vec<Stamped<Scores>>,
    outcomes: Vec<Stamped<Outcome>>,
    /// The masks with an outcome at each position of the ring.
    open: [Vec<Mask>; RING],
    /// The entries at one position that stand for their ngrams.
    standing: Vec<Entry>,
}

impl<'a> Contests<'a> {
    pub fn new(
        rules: &'a Rules,
        tables: &'a Tables,
        text: &'a Text,
        frequencies: &'a [u64],
        parts: &'a [Parts],
    ) -> Self {
        let masks = parts.len();
        Self {
            rules,
            tables,
            text,
            frequencies,
            total: rules.snapshot.size(rules.scope.keep_punctuation),
            parts,
            epoch: 0,
            has_implied: rules.is_terse || !tables.giants.is_empty(),
            counts: vec![Stamped::default(); RING * masks],
            scores: vec![Stamped::default(); RING * masks],
            outcomes: vec![Stamped::default(); RING * masks],
            open: Default::default(),
            standing: vec![Entry { mask: Mask(0), stands_for: false, excess: 0 }; masks + 1],
        }
    }

    /// Holds the contests of the ngrams that start at `offsets`, from the last. Returns the first that it reached.
    pub fn walk(&mut self, notes: &Loaded, offsets: Range<u32>, mut walk: Walk) -> Result<u32> {
        self.epoch += 1 << 32;
        let (reach, mut first) = (self.rules.scope.window() as u32 - 1, offsets.start);

        for at in offsets.rev() {
            notes.prefetch(at);
            // No ngram that starts here or earlier reaches that far.
            self.close(at + reach + 1, &mut walk)?;
            if !notes.stands(at) {
                continue;
            }
            let (len, span) = self.read::<true>(notes, at);
            for later in at + 1..at + span {
                let (word, stamp) = self.place(At(later, Mask(1)));
                if self.counts[word].stamp != stamp {
                    self.read::<false>(notes, later);
                }
            }
            (0..len).for_each(|entry| self.contest(&mut walk, at, self.standing[entry]));
            if matches!(&walk, Walk::Asking(tags, most) if tags.len() > *most) {
                first = at;
                break;
            }
        }

        (first..=first + reach).try_for_each(|at| self.close(at, &mut walk)).map(|()| first)
    }

    /// The place of an ngram in the ring, and its stamp.
    #[inline]
    fn place(&self, At(at, mask): At) -> (usize, u64) {
        (mask.index() * RING + at as usize % RING, self.epoch + u64::from(at))
    }

    /// Puts the counts at one position into the ring. If it `STANDS`, returns how many entries there stand for
    /// their ngrams, and the longest span of those.
    #[inline]
    fn read<const STANDS: bool>(&mut self, notes: &Loaded, at: u32) -> (usize, u32) {
        let mut spanned = 0;
        let (mut len, is_tagged, (word, stamp)) =
            (0, self.rules.snapshot.is_tagged(), self.place(At(at, Mask(1))));
        let (counts, standing) = (&mut self.counts[..], &mut self.standing[..]);
        notes.for_each(at, |entry| {
            // A count with tags is not one of words, and goes where the word's own is about to replace it.
            let mask = if entry.stands_for & is_tagged { 0 } else { entry.mask.index() };
            counts[word + mask * RING] = Stamped { stamp, value: entry.excess };
            if STANDS {
                standing[len] = entry;
                len += usize::from(entry.stands_for);
                spanned |= entry.mask.0 * u16::from(entry.stands_for);
            }
        });
        let frequency = self.frequencies.get(at as usize).copied().unwrap_or(0);
        counts[word] = Stamped { stamp, value: frequency.saturating_sub(self.rules.scope.min_freq) };
        (len, Mask(spanned).span() as u32)
    }

    #[inline]
    fn count(&mut self, ngram @ At(at, mask): At) -> u64 {
        let (place, stamp) = self.place(ngram);
        if self.has_implied && self.counts[place].stamp != stamp {
            self.counts[place] = Stamped { stamp, value: self.implied(at, mask, stamp) };
        }
        let count = self.counts[place];
        self.rules.scope.min_freq + std::hint::select_unpredictable(count.stamp == stamp, count.value, 0)
    }

    /// The count above the least of an ngram that has no entry.
    #[inline(never)]
    fn implied(&self, at: u32, mut mask: Mask, stamp: u64) -> u64 {
        let window = self.text.window(at);
        loop {
            if let Some(excess) = self.tables.giants.excess(window, mask) {
                return excess;
            }
            let Some(prefix) = self.rules.counted_prefix(mask) else {
                return self.tables.pairs.excess(window, mask);
            };
            match self.counts[self.place(At(at, prefix)).0] {
                count if count.stamp == stamp => return count.value,
                _ => mask = prefix,
            }
        }
    }

    #[inline]
    fn score(&mut self, walk: &mut Walk, ngram @ At(at, mask): At) -> Scores {
        let (place, stamp) = self.place(ngram);
        if self.scores[place].stamp == stamp {
            return self.scores[place].value;
        }
        let text = self.text;
        let pattern = || text.window(at).pattern(mask);
        let value = match walk {
            // All scores then tie, and nothing loses, so that no contest is skipped.
            Walk::Asking(tags, _) => {
                tags.ask(pattern(), mask);
                [0.0; 2]
            }
            Walk::Deciding(tags, _) => {
                // It comes first, since it mostly waits for memory.
                let tags = match (&self.tables.tags, tags) {
                    (Some(all), _) => all.score(pattern()),
                    (None, asked) => asked.map_or(0.0, |tags| tags.score(pattern(), mask, self.total)),
                };
                let parts = &self.parts[mask.index()].all;
                let sum = parts.iter().map(|&At(after, mask)| self.count(At(at + after, mask))).sum();
                let words = mutual_expectation(self.count(ngram), sum, parts.len(), self.total).ln();
                [words, tags]
            }
        };
        self.scores[place] = Stamped { stamp, value };
        value
    }

    /// The outcome of a listed ngram, which meets its parts when it is first asked for.
    #[inline]
    fn outcome(&mut self, walk: &mut Walk, ngram @ At(at, mask): At) -> &mut Outcome {
        let (place, stamp) = self.place(ngram);
        if self.outcomes[place].stamp != stamp {
            let (own, mut survives) = (self.score(walk, ngram), self.rules.all_alphas());
            for &At(after, part) in &self.parts[mask.index()].scored {
                survives &= !self.rules.part_wins(self.score(walk, At(at + after, part)), own);
                if survives == 0 {
                    break;
                }
            }
            self.outcomes[place] = Stamped { stamp, value: Outcome { survives, loses: 0, freq: 0 } };
            self.open[at as usize % RING].extend((survives != 0).then_some(mask));
        }
        &mut self.outcomes[place].value
    }

    /// Lets an ngram challenge those of its parts that are listed.
    #[inline]
    fn contest(&mut self, walk: &mut Walk, at: u32, Entry { mask, excess, .. }: Entry) {
        if self.rules.role(mask) == Role::Listed {
            self.outcome(walk, At(at, mask)).freq = self.rules.scope.min_freq + excess;
        }
        for &At(after, part) in &self.parts[mask.index()].listed {
            let part = At(at + after, part);
            let Outcome { survives, loses, .. } = *self.outcome(walk, part);
            if survives & !loses != 0 {
                let wins = self.rules.part_wins(self.score(walk, part), self.score(walk, At(at, mask)));
                let place = self.place(part).0;
                self.outcomes[place].value.loses |=
                    if matches!(walk, Walk::Asking(..)) { 0 } else { survives & !wins };
            }
        }
    }

    /// Casts what is known of the ngrams at a position that no more contests will touch.
    #[inline(always)]
    fn close(&mut self, at: u32, walk: &mut Walk) -> Result<()> {
        while let Some(mask) = self.open[at as usize % RING].pop() {
            let Walk::Deciding(_, ballot) = walk else { continue };
            let (place, window) = (self.place(At(at, mask)).0, self.text.window(at));
            let Outcome { survives, loses, freq } = self.outcomes[place].value;
            if freq > 0 && survives != loses {
                let standing = Standing { wins: survives & !loses, freq, scores: self.scores[place].value };
                ballot.nominate(window, mask, standing)?;
            } else if freq == 0 && loses != 0 {
                ballot.defeat(window, mask, loses)?;
            }
        }
        Ok(())
    }
}
