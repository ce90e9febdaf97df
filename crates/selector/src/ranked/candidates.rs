//! Finds the ngrams that may be units, with the counts on both sides of each split.
//!
//! `Count` writes every repeated ngram to a table, and gives the candidates a payload: their evidence and the
//! counts of their prefixes. `SendSuffixes` then sends each candidate the counts of its suffixes.

use std::sync::Arc;

use mwu_index_core::ngrams::{
    Chunk, Linking, Links, Ngram, Node, Occurrences, Partitions, Scope, Table, TableWriter, Visitor,
};
use mwu_index_core::{MAX_WINDOW, Mask, Tags};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::observer::Observer;
use super::{Plan, score};
use crate::measures::Contingency;

const SUFFIXES: &str = "suffixes";
/// One gap, in a span of up to five words. Every prefix and suffix of one is another, or contiguous.
const FRAMES: [u16; 7] = [0b101, 0b1001, 0b1011, 0b1101, 0b10111, 0b11011, 0b11101];

pub(super) struct Candidate {
    pub ngram: Ngram,
    pub tags: Tags,
    pub evidence: Evidence,
    /// Its two parts at the split where they are least associated.
    pub split: Contingency,
    /// The frequencies of its first and last words.
    pub ends: [u64; 2],
}

impl Candidate {
    pub fn score(&self) -> f64 {
        let Evidence { prior, stretches, nesting, free, .. } = self.evidence;
        score::score(prior.into(), self.split.npmi(), stretches, nesting.into(), free.into())
    }
}

/// All candidates, in scratch files.
#[derive(Serialize, Deserialize)]
pub(super) struct Candidates {
    pub plan: Arc<Plan>,
    table: Arc<Table>,
    pub len: u64,
}

impl Candidates {
    pub fn find(job: &Job, plan: Arc<Plan>) -> Result<Self> {
        let frames =
            FRAMES.map(Mask).into_iter().filter(|mask| plan.counts_frames && mask.span() <= plan.window);
        let masks: Vec<Mask> = (1..=plan.window).map(Mask::contiguous).chain(frames).collect();
        let suffixes = |mask: Mask| {
            let splits = mask.offsets().skip(1).filter(|_| masks.contains(&mask));
            splits.map(|offset| mask.starting_at(offset)).collect()
        };
        let parts = Mask::all(plan.window).map(suffixes).collect();
        let scope = Scope {
            masks,
            // A higher one would hide neighbours, and so change scores.
            min_freq: plan.min_freq.min(2),
            keep_punctuation: plan.keep_punctuation,
            stretch_size: Some(score::stretch_size(plan.words())),
        };
        let count = Count { partitions: Partitions::write(job, &plan.listing.snapshot, scope)?, plan };
        let (chunks, lens): (Vec<_>, Vec<u64>) =
            job.run(&count, &count.partitions.sizes())?.into_iter().unzip();
        count.partitions.discard(job)?;
        let table = Arc::new(Table::new(chunks));
        table.join(job, &Linking { parts, by_tags: false, needs_payload: true }, SendSuffixes)?;
        Ok(Self { plan: count.plan, table, len: lens.iter().sum() })
    }

    /// The sizes of the chunks.
    pub fn sizes(&self) -> Vec<u64> {
        self.table.sizes()
    }

    /// Holds up to 3/8 of the task's memory.
    pub fn for_each(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(Candidate) -> Result<()>,
    ) -> Result<()> {
        // Each candidate has a place for the count of each of its suffixes.
        let (mut places, mut len) = (Vec::with_capacity(self.table.len(chunk)), 0);
        self.table.for_each(chunk, workspace, |node| {
            places.push(len as u32);
            len += if node.payload.is_empty() { 0 } else { node.ngram.mask.slots() - 1 };
            Ok(())
        })?;
        let mut suffixes = vec![0; len];
        workspace.receive(SUFFIXES, self.table.chunks(), chunk, |_, record| {
            let target = record.take_u32() as usize;
            suffixes[places[target >> 4] as usize + (target & 15)] = record.take_var();
            Ok(())
        })?;
        let total = self.plan.words();
        self.table.for_each(chunk, workspace, |&Node { index, ngram, tags, count, mut payload, .. }| {
            if payload.is_empty() {
                return Ok(());
            }
            let evidence = Evidence::take(ngram.mask, &mut payload);
            let suffixes = &suffixes[places[index as usize] as usize..][..ngram.mask.slots() - 1];
            let (mut split, mut ends) = (Contingency { both: count, first: 0, second: 0, total }, [0; 2]);
            for &second in suffixes {
                let first = payload.take_var();
                ends = [ends[0].max(first), second];
                if u128::from(first) * u128::from(second) > u128::from(split.first) * u128::from(split.second)
                {
                    (split.first, split.second) = (first, second);
                }
            }
            each(Candidate { ngram: *ngram, tags: *tags, evidence, split, ends })
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Count {
    partitions: Partitions,
    plan: Arc<Plan>,
}

struct Counter<'a> {
    observer: Observer<'a>,
    min_freq: u64,
    /// The count of the ngram that was visited last with each number of words, from one up.
    prefixes: [u64; MAX_WINDOW],
    table: TableWriter,
    candidates: u64,
}

impl Visitor for Counter<'_> {
    #[inline]
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let (count, splits) = (occurrences.count(), ngram.mask.slots() - 1);
        if count < self.min_freq {
            return Ok(false);
        }
        self.prefixes[splits] = count;
        match if splits > 0 { self.observer.observe(ngram, occurrences)? } else { None } {
            Some((tags, evidence)) => {
                self.candidates += u64::from(!evidence.needs_decision);
                self.table.push(ngram, &tags, count, |payload| {
                    evidence.put(ngram.mask, payload);
                    self.prefixes[..splits].iter().for_each(|&count| payload.put_var(count));
                })?;
            }
            None => self.table.push(ngram, &Tags::default(), count, |_| {})?,
        }
        Ok(true)
    }

    fn resume(&mut self, count: u64) {
        self.prefixes[0] = count;
    }
}

mwu_runtime::register!(Count);

impl Stage for Count {
    const STEP: &str = "Finding candidates";
    const UNIT: &str = "words";
    /// With the number of candidates.
    type Report = (Vec<Chunk>, u64);

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Self::Report> {
        let mut counter = Counter {
            observer: Observer::new(&self.plan, workspace),
            min_freq: self.plan.min_freq,
            prefixes: [0; MAX_WINDOW],
            table: TableWriter::new(workspace, partition)?,
            candidates: 0,
        };
        self.partitions.walk(partition, workspace, &mut counter)?;
        Ok((counter.table.finish()?, counter.candidates))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SendSuffixes(Links);

mwu_runtime::register!(SendSuffixes);

impl Stage for SendSuffixes {
    const STEP: &str = "Counting parts";
    const UNIT: &str = "ngrams";
    type Report = bool;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<bool> {
        let mut counts = Vec::with_capacity(self.0.table().len(chunk));
        let Some(loaded) = self.0.load(chunk, workspace, |node| counts.push(node.count))? else {
            return Ok(false);
        };
        let mut output = workspace.exchange(SUFFIXES, chunk, self.0.table().chunks())?;
        loaded.for_each_link(|links| {
            links.iter().try_for_each(|link| {
                let split = link.whole_mask.before(link.kept.first()).slots() as u32 - 1;
                output.put(link.whole.chunk, |record| {
                    record.put_u32(link.whole.index << 4 | split);
                    record.put_var(counts[link.part as usize]);
                })
            })
        })?;
        output.finish().map(|()| true)
    }
}
