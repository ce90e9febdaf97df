//! Decides which pairs are bonded.
//!
//! A pair's table needs the counts of both its words. `SumPairs` works in the partition of the first and hands
//! on to `TestBonds` in that of the second, with a list of the pieces that wait for the answer.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_runtime::bytes::Packed;
use mwu_runtime::{Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::windows::{PairCounts, PairInPiece, WindowCounts};
use super::{AffinityPlan, Pair};
use crate::measures::Contingency;

/// The least that a bond has of each.
#[derive(Serialize, Deserialize)]
pub(super) struct Thresholds {
    pub freq: u64,
    pub log_likelihood: f64,
    pub t_score: f64,
}

impl Thresholds {
    /// The strength of the bond, if the table makes one.
    fn strength(&self, table: Contingency) -> Option<f64> {
        (table.t_score() >= self.t_score)
            .then(|| table.log_likelihood())
            .filter(|&strength| strength >= self.log_likelihood)
    }
}

#[derive(Serialize, Deserialize)]
struct Bond {
    pair: Pair,
    strength: f64,
}

/// The bonds of each piece.
#[derive(Serialize, Deserialize)]
pub(super) struct Bonds {
    pub plan: Arc<AffinityPlan>,
    /// The number of pieces before each shard, and last that of all pieces.
    first_pieces: Vec<u32>,
    /// Each piece of the corpus is a receiver.
    bonds: Exchange<Bond>,
}

impl Bonds {
    pub fn find(job: &Job, plan: Arc<AffinityPlan>, counts: WindowCounts) -> Result<Self> {
        let (mut first_pieces, mut pieces) = (vec![0], 0);
        for counted in &counts.shards {
            pieces += counted.pieces;
            first_pieces.push(pieces);
        }
        let sizes = plan.partition_sizes();
        let candidates = Exchange::new(job.workspace(), sizes.len(), sizes.len());
        let sum = SumPairs { plan, counts, first_pieces, candidates };
        job.run(&sum, &sizes)?;
        let SumPairs { plan, counts, first_pieces, candidates } = sum;
        let bonds = Exchange::new(job.workspace(), sizes.len(), pieces as usize);
        job.run(&TestBonds { plan: plan.clone(), counts, candidates, bonds: bonds.clone() }, &sizes)?;
        Ok(Self { plan, first_pieces, bonds })
    }

    pub fn shards(&self) -> usize {
        self.first_pieces.len() - 1
    }

    /// The strength of each bond between neighbours in one piece of a shard, or across either of its ends.
    pub fn of_piece(&self, shard: usize, piece: usize, workspace: &Workspace) -> Result<HashMap<Pair, f64>> {
        let (piece, mut bonds) = (self.first_pieces[shard] as usize + piece, HashMap::new());
        self.bonds.receive(piece, workspace, |_, Bond { pair, strength }| {
            bonds.insert(pair, strength);
            Ok(())
        })?;
        Ok(bonds)
    }
}

/// A pair that may be bonded.
#[derive(Default, Serialize, Deserialize)]
struct CandidateBond {
    pair: Pair,
    windows: u64,
    freq: u64,
    /// The windows that hold its first word.
    first_windows: u64,
    /// The pieces that have its words side by side, in order.
    pieces: Vec<u32>,
}

impl CandidateBond {
    fn add(&mut self, piece: u32, counts: PairCounts) {
        self.windows += u64::from(counts.windows);
        self.freq += u64::from(counts.freq);
        if counts.is_adjacent && self.pieces.last() != Some(&piece) {
            self.pieces.push(piece);
        }
    }

    fn restart(&mut self, pair: Pair) {
        self.pieces.clear();
        (self.pair, self.windows, self.freq) = (pair, 0, 0);
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SumPairs {
    plan: Arc<AffinityPlan>,
    counts: WindowCounts,
    first_pieces: Vec<u32>,
    candidates: Exchange<CandidateBond>,
}

mwu_runtime::register!(SumPairs);
mwu_runtime::shares!(SumPairs { pub WORDS = 1 / 4, SORTER = 1 / 3, OUTPUT = 1 / 8 });

impl Stage for SumPairs {
    const STEP: &str = "Summing pairs";
    const UNIT: &str = "parts";
    type Report = ();

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<()> {
        let Self { plan, counts, first_pieces, candidates } = self;
        let words = counts.sum_words(partition, workspace)?;
        let first_of = |pair: Pair| words[plan.place_of(pair.0)];
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        counts.pairs.receive(partition, workspace, |shard, sent| {
            if first_of(sent.pair).is_mostly_closed() {
                return Ok(());
            }
            sorter.push(|record| PairInPiece { piece: first_pieces[shard] + sent.piece, ..sent }.put(record))
        })?;

        let mut output = candidates.sender(partition, Self::OUTPUT, workspace)?;
        let mut hand_on = |sum: &mut CandidateBond| {
            if sum.freq < plan.thresholds.freq || sum.pieces.is_empty() {
                return Ok(());
            }
            sum.first_windows = first_of(sum.pair).windows;
            output.send(plan.partition_of(sum.pair.1), sum)
        };
        let (mut merge, mut sum) = (sorter.into_merge()?, CandidateBond::default());
        while let Some(mut record) = merge.next_record()? {
            let PairInPiece { pair, piece, counts } = PairInPiece::take(&mut record);
            if pair != sum.pair {
                hand_on(&mut sum)?;
                sum.restart(pair);
            }
            sum.add(piece, counts);
        }
        hand_on(&mut sum)?;
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct TestBonds {
    plan: Arc<AffinityPlan>,
    counts: WindowCounts,
    candidates: Exchange<CandidateBond>,
    bonds: Exchange<Bond>,
}

mwu_runtime::register!(TestBonds);
mwu_runtime::shares!(TestBonds { WORDS = 1 / 4, OUTPUT = 1 / 3 });

impl Stage for TestBonds {
    const STEP: &str = "Testing bonds";
    const UNIT: &str = "parts";
    type Report = ();

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<()> {
        let Self { plan, counts, candidates, bonds } = self;
        let words = counts.sum_words(partition, workspace)?;
        let total = counts.shards.iter().map(|counted| counted.windows).sum();
        let mut output = bonds.sender(partition, Self::OUTPUT, workspace)?;
        candidates.receive(
            partition,
            workspace,
            |_, CandidateBond { pair, windows, first_windows, pieces, .. }| {
                let second = words[plan.place_of(pair.1)];
                let table =
                    Contingency { both: windows, first: first_windows, second: second.windows, total };
                let Some(strength) = plan.thresholds.strength(table).filter(|_| !second.is_mostly_closed())
                else {
                    return Ok(());
                };
                pieces.iter().try_for_each(|&piece| output.send(piece as usize, &Bond { pair, strength }))
            },
        )?;
        output.finish()
    }
}
