//! The counts of common pairs of words, which would otherwise be noted at most positions of the corpus.
//!
//! They go into tables that the threads share. A partition may add only its part of what those hold, and notes any
//! further pairs like other ngrams.

use mwu_index_core::ngrams::Window;
use mwu_index_core::{MAX_WINDOW, Mask, WordId};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Workspace};
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::rules::Rules;

/// A rarer pair costs less in notes than in a table.
const LEAST_COUNT: u64 = 16;
/// In text, the pairs that occur `n` times or more are up to about this many times fewer than one in `n` words.
const SCARCITY: u64 = 4;
/// The tables take at most one part in this many of all the tasks' memory.
const MEMORY_PARTS: usize = 6;

struct Pair {
    words: u64,
    /// Its count, less the least.
    excess: u64,
}

impl Packed for Pair {
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u64(self.words);
        record.put_var(self.excess);
    }

    fn take(record: &mut &[u8]) -> Self {
        Self { words: record.take_u64(), excess: record.take_var() }
    }
}

#[inline]
fn key(first: WordId, second: WordId) -> u64 {
    u64::from(first.0) << 32 | u64::from(second.0)
}

/// The common pairs that partitions have found, by the offset of their second word.
#[derive(Serialize, Deserialize)]
pub(super) struct FoundPairs {
    pairs: Exchange<Pair, ByHand>,
    least: u64,
    /// How many each partition may add.
    quotas: Vec<u64>,
}

impl FoundPairs {
    /// `sizes` are those of the partitions. A cluster shares no memory, and so has no common pairs.
    pub fn new(job: &Job, rules: &Rules, sizes: &[u64]) -> Self {
        let memory = if rules.is_terse { job.idle_memory() / MEMORY_PARTS } else { 0 };
        let words = rules.snapshot.size(rules.scope.keep_punctuation);
        let most = job.beside(memory).map_or(0, |_| memory / Lookup::<1>::memory(1000) * 1000) as u64;
        let total = u128::from(sizes.iter().sum::<u64>().max(1));
        Self {
            pairs: Exchange::new(job.workspace(), sizes.len(), MAX_WINDOW),
            least: (words / (SCARCITY * most).max(1)).max(LEAST_COUNT),
            quotas: sizes.iter().map(|&size| (u128::from(most) * u128::from(size) / total) as u64).collect(),
        }
    }

    pub fn writer(&self, partition: usize, workspace: &Workspace) -> Result<PairWriter> {
        let output = self.pairs.sender(partition, PairWriter::OUTPUT, workspace)?;
        Ok(PairWriter { output, least: self.least, left: self.quotas[partition] })
    }

    /// The tables, and the job that has the rest of the budget.
    pub fn gather(self, job: &Job) -> Result<(CommonPairs, Job)> {
        let (workspace, mut lens) = (job.workspace(), [0; MAX_WINDOW]);
        let offsets = 0..if self.quotas.iter().any(|&quota| quota > 0) { MAX_WINDOW } else { 0 };
        for offset in offsets.clone() {
            self.pairs.receive(offset, workspace, |_, _| {
                lens[offset] += 1;
                Ok(())
            })?;
        }
        let memory = lens.iter().filter(|&&len| len > 0).map(|&len| Lookup::<1>::memory(len)).sum();
        let mut tables = lens.map(Lookup::new);
        for offset in offsets {
            self.pairs.receive(offset, workspace, |_, Pair { words, excess }| {
                tables[offset].insert([words], excess);
                Ok(())
            })?;
        }
        Ok((CommonPairs(tables), job.beside(memory).unwrap_or_else(|| job.share())))
    }
}

pub(super) struct PairWriter {
    output: Sender<Pair, ByHand>,
    least: u64,
    left: u64,
}

mwu_runtime::shares!(PairWriter { OUTPUT = 1 / 192 });

impl PairWriter {
    /// The count from which ngrams with `mask` are to be added, given how many occurrences they have in all.
    #[inline]
    pub fn least(&self, mask: Mask, occurrences: u64) -> u64 {
        if mask.slots() == 2 && occurrences / self.least <= self.left { self.least } else { u64::MAX }
    }

    /// Whether one ngram is to be added.
    pub fn takes(&self, mask: Mask, count: u64) -> bool {
        count >= self.least(mask, self.least)
    }

    pub fn add(&mut self, words: &[WordId], mask: Mask, excess: u64) -> Result<()> {
        let offset = mask.span() - 1;
        self.left -= 1;
        self.output.send(offset, &Pair { words: key(words[0], words[offset]), excess })
    }

    pub fn finish(self) -> Result<()> {
        self.output.finish()
    }
}

pub(super) struct CommonPairs([Lookup<1>; MAX_WINDOW]);

impl Default for CommonPairs {
    fn default() -> Self {
        Self([0; MAX_WINDOW].map(Lookup::new))
    }
}

impl CommonPairs {
    /// The count above the least of the ngram that `mask` makes of `window`, or 0 if it is no common pair.
    #[inline]
    pub fn excess(&self, window: Window, mask: Mask) -> u64 {
        let (others, offset) = (mask.0 - 1, mask.span() - 1);
        if others & others.wrapping_sub(1) != 0 {
            return 0;
        }
        self.0[offset].get([key(window.word(0), window.word(offset))])
    }
}
