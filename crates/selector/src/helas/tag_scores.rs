//! The Mutual Expectations of tag patterns.
//!
//! Where the budget holds all patterns, the threads share them. Otherwise each task asks for those that a run of the
//! corpus needs, and looks them up in one pass over the list.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashMap;
use mwu_index_core::Mask;
use mwu_index_core::ngrams::{PatternCounts, TagPattern};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Workspace};

use super::lookup::Lookup;
use super::masks::{self, Role};
use super::rules::Rules;
use crate::measures::mutual_expectation;

/// The count of a pattern whose parts have been asked for too, until it is looked up.
const ASKED: u64 = u64::MAX;

/// The logarithm of a pattern's Mutual Expectation among `total` words.
#[inline]
fn score(pattern: TagPattern, mask: Mask, total: u64, count: impl Fn(TagPattern) -> u64) -> f64 {
    let parts = masks::parts(mask).map(|kept| count(pattern.part(kept))).sum();
    mutual_expectation(count(pattern), parts, mask.slots(), total).ln()
}

/// The bits of the score of every pattern that needs one.
pub(super) enum AllTagScores {
    /// With the bits for each tag.
    Narrow(Lookup<1>, usize),
    Wide(Lookup<3>),
}

impl AllTagScores {
    /// The scores and the job that has the rest of the budget, if that holds them, and before them the counts of all
    /// patterns.
    pub fn new(job: &Job, rules: &Rules, counts: &PatternCounts) -> Result<Option<(Self, Job)>> {
        let tags = rules.snapshot.tagset()?.iter().len();
        Ok(match TagPattern::narrow_bits(tags, rules.scope.window()) {
            Some(bits) => Self::table(job, rules, counts, |pattern| [pattern.narrow(bits)])?
                .map(|(scores, job)| (Self::Narrow(scores, bits), job)),
            None => Self::table(job, rules, counts, TagPattern::registers)?
                .map(|(scores, job)| (Self::Wide(scores), job)),
        })
    }

    fn table<const N: usize>(
        job: &Job,
        rules: &Rules,
        counts: &PatternCounts,
        key: impl Fn(TagPattern) -> [u64; N] + Sync,
    ) -> Result<Option<(Lookup<N>, Job)>> {
        let (workspace, total) = (job.workspace(), rules.snapshot.size(rules.scope.keep_punctuation));
        let is_scored = |pattern: TagPattern| rules.role(pattern.mask()) >= Role::Scored;
        if Lookup::<N>::memory(counts.len as usize) > job.unused_memory() / 4 * 3 || job.beside(0).is_none() {
            return Ok(None);
        }
        let (mut known, mut scored) = (Lookup::new(counts.len as usize), 0);
        // What is sent must not take the pool from the counts.
        let workspace = &workspace.with_own_pool(job.unused_memory() / 8);
        counts.for_each(workspace, |pattern, count| {
            known.insert(key(pattern), count);
            scored += usize::from(is_scored(pattern));
            Ok(())
        })?;
        let Some(rest) = job.beside(Lookup::<N>::memory(scored)) else { return Ok(None) };
        let (found, next) =
            (Exchange::<([u64; N], f64), ByHand>::new(workspace, counts.lists, 1), AtomicUsize::new(0));
        job.on_each_worker(|| {
            let lists = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            lists.take_while(|&list| list < counts.lists).try_for_each(|list| {
                let mut output = found.sender_within(list, workspace.memory / 32, workspace)?;
                counts.for_each_in(list, workspace, |pattern, _| match is_scored(pattern) {
                    true => output.send_packed(0, |record| {
                        key(pattern).into_iter().for_each(|part| record.put_u64(part));
                        record.put_f64(score(pattern, pattern.mask(), total, |part| known.get(key(part))));
                    }),
                    false => Ok(()),
                })?;
                output.finish()
            })
        })?;
        drop(known);
        let mut scores = Lookup::new(scored);
        found.frames(0, |mut frame| {
            while !frame.is_empty() {
                scores.insert(std::array::from_fn(|_| frame.take_u64()), frame.take_u64());
            }
            Ok(())
        })?;
        Ok(Some((scores, rest)))
    }

    #[inline]
    pub fn score(&self, pattern: TagPattern) -> f64 {
        f64::from_bits(match self {
            Self::Narrow(scores, bits) => scores.get([pattern.narrow(*bits)]),
            Self::Wide(scores) => scores.get(pattern.registers()),
        })
    }
}

#[derive(Default)]
struct Known {
    count: u64,
    /// 0 until it is needed.
    score: Cell<f64>,
}

/// The scores that one task has asked for.
pub(super) struct TagScores(HashMap<TagPattern, Known>);

/// The bytes for each place of a table, with those that looking it up takes.
const PLACE: usize = size_of::<(TagPattern, Known)>() + 1 + 4;

impl TagScores {
    /// The largest table that fits in `memory`, and how many patterns it takes before one more position could fill it.
    pub fn within(memory: usize) -> (Self, usize) {
        let places = 1 << (memory / PLACE).max(1).ilog2();
        (Self(HashMap::with_capacity(places / 8 * 7)), places / 4 * 3)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn ask(&mut self, pattern: TagPattern, mask: Mask) {
        if std::mem::replace(&mut self.0.entry(pattern).or_default().count, ASKED) != ASKED {
            masks::parts(mask).for_each(|kept| _ = self.0.entry(pattern.part(kept)).or_default());
        }
    }

    pub fn look_up(&mut self, counts: &PatternCounts, workspace: &Workspace) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        counts.look_up(&mut self.0, workspace, |count, known| known.count = count)
    }

    #[inline]
    pub fn score(&self, pattern: TagPattern, mask: Mask, total: u64) -> f64 {
        let known = &self.0[&pattern].score;
        if known.get() == 0.0 {
            known.set(score(pattern, mask, total, |part| self.0[&part].count));
        }
        known.get()
    }
}
