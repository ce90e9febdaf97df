//! Verbal expressions, in any inflection and across what may stand between their words.
//!
//! `scan` follows the paths around every verb of the corpus and sends each [`record`] to the partition of its verb.
//! There `gather` sorts them, and `summary` makes a candidate of each expression. The candidates then meet the
//! frequencies of their last words, in [`Verbal::for_each`].

mod gather;
mod record;
mod scan;
mod summary;

use std::sync::Arc;

use mwu_index_core::WordId;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Bincode, ByHand, Codec, Exchange, Job, Result, Sorter, Workspace};
use serde::{Deserialize, Serialize};

use self::gather::Gather;
use self::scan::Scan;
use super::RankedPlan;
use super::candidates::Candidate;
use super::lexemes::Lexemes;

/// A partition has the verbs of about this many words, as long as that makes no more than `MAX_PARTITIONS`.
const PARTITION: u64 = 1 << 18;
const MAX_PARTITIONS: u64 = 512;

/// What the stage that finds lemmas tells the partition of a verb.
#[derive(Serialize, Deserialize)]
pub(super) enum VerbFact {
    /// One of its forms is tagged as a verb so often.
    Tokens(WordId, u64),
    /// The corpus has its base form.
    HasBase(WordId),
    /// The word that is spelled as it would not be taken for it, as `found` would not be for the verb `to found`.
    BaseIsOtherWord(WordId),
}

pub(super) fn partitions(job: &Job, plan: &RankedPlan) -> usize {
    plan.words().div_ceil(PARTITION).clamp(job.workers() as u64, MAX_PARTITIONS) as usize
}

pub(super) fn partition_of(word: WordId, partitions: usize) -> usize {
    word.0 as usize % partitions
}

/// Bytes that sort as their expressions should, each record after its length.
pub(super) enum Sortable {}

fn sort(records: &Exchange<Sortable, ByHand>, partition: usize, sorter: &mut Sorter) -> Result<()> {
    records.frames(partition, |mut frame| {
        while !frame.is_empty() {
            sorter.push(|record| record.extend_from_slice(frame.take_bytes()))?;
        }
        Ok(())
    })
}

/// Starts a record with the words beside a verb, the last first. Those of one word sort before all that end in it.
fn put_tail(heads: impl DoubleEndedIterator<Item = WordId>, record: &mut Vec<u8>) {
    heads.rev().chain([WordId::NONE]).for_each(|head| record.put_u32(head.0));
}

/// After its tail, a record has one of these and then a count or a candidate.
const TOTAL: u8 = 0;
const CANDIDATE: u8 = 1;

/// The candidates among the verbal expressions, by the partitions of their last words.
#[derive(Serialize, Deserialize)]
pub(super) struct Verbal {
    lexemes: Arc<Lexemes>,
    tails: Exchange<Sortable, ByHand>,
    /// The number of candidates in each partition.
    pub sizes: Vec<u64>,
}

impl Verbal {
    pub fn find(job: &Job, plan: &Arc<RankedPlan>, lexemes: Arc<Lexemes>, partitions: usize) -> Result<Self> {
        let (shard_sizes, workspace) = (plan.listing.snapshot.shard_sizes(), job.workspace());
        let matches = Exchange::new(workspace, shard_sizes.len(), partitions);
        let scan = Scan { plan: plan.clone(), lexemes: lexemes.clone(), partitions, matches };
        let sum = |reports: Vec<Vec<u64>>| -> Vec<u64> {
            (0..partitions).map(|partition| reports.iter().map(|counts| counts[partition]).sum()).collect()
        };
        let sizes = sum(job.run(&scan, &shard_sizes)?);
        let gather = Gather::new(scan, Exchange::new(workspace, partitions, partitions))?;
        let sizes = sum(job.run(&gather, &sizes)?);
        Ok(Self { lexemes, tails: gather.tails, sizes })
    }

    /// Calls `each` with the candidates of one partition. It holds `memory` bytes.
    pub fn for_each(
        &self,
        partition: usize,
        workspace: &Workspace,
        memory: usize,
        mut each: impl FnMut(Candidate) -> Result<()>,
    ) -> Result<()> {
        let mut sorter = Sorter::new(workspace, memory);
        self.lexemes.totals.receive(partition, workspace, |_, (head, total)| {
            sorter.push(|record| {
                put_tail([head].into_iter(), record);
                record.push(TOTAL);
                record.put_var(total);
            })
        })?;
        sort(&self.tails, partition, &mut sorter)?;
        let (mut merge, mut tail, mut tail_total, mut word_total) = (sorter.into_merge()?, Vec::new(), 0, 0);
        while let Some(record) = merge.next_record()? {
            let words = record.as_chunks::<4>().0.iter().take_while(|&&head| head != [0; 4]).count();
            let (key, mut rest) = record.split_at(4 * (words + 1));
            if key != tail {
                (tail_total, _) = (0, key.clone_into(&mut tail));
            }
            if rest.take_u8() == TOTAL {
                tail_total += rest.take_var();
                word_total = if words == 1 { tail_total } else { word_total };
                continue;
            }
            // It comes with the frequencies of its verb, and of all its words but the last.
            let mut candidate: Candidate = Bincode::take(&mut rest)?;
            let (split, verb) = (&mut candidate.split, candidate.ends[0]);
            split.second = word_total.max(split.both);
            if u128::from(verb) * u128::from(tail_total) > u128::from(split.first) * u128::from(split.second)
            {
                (split.first, split.second) = (verb, tail_total);
            }
            candidate.ends[1] = word_total;
            each(candidate)?;
        }
        Ok(())
    }
}
