//! Decides which pairs are bonded.
//!
//! A pair's table needs the counts of both its words. `SumPairs` works in the partition of the first and hands
//! on to `TestBonds` in that of the second, with a list of the pieces that wait for the answer.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Sorter, Spill, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::windows::{self, Counted, PairCounts, put_pair, take_pair};
use super::{Pair, Plan};
use crate::measures::Contingency;

const CANDIDATES: &str = "candidate-bonds";
const BONDS: &str = "bonds";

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

/// The bonds of each piece, in scratch files.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bonds {
    pub plan: Arc<Plan>,
    /// The number of pieces before each shard, and last that of all pieces.
    first_pieces: Vec<u32>,
    windows: u64,
}

impl Bonds {
    pub fn find(job: &Job, plan: Arc<Plan>, shards: &[Counted]) -> Result<Self> {
        let mut bonds = Self { plan, first_pieces: vec![0], windows: 0 };
        for (shard, counted) in shards.iter().enumerate() {
            bonds.first_pieces.push(bonds.first_pieces[shard] + counted.pieces);
            bonds.windows += counted.windows;
        }
        let sizes = bonds.plan.partition_sizes();
        job.run(&SumPairs(bonds.clone()), &sizes)?;
        job.run(&TestBonds(bonds.clone()), &sizes)?;
        windows::discard(job, &bonds.plan)?;
        job.discard(CANDIDATES, sizes.len())?;
        Ok(bonds)
    }

    pub fn shards(&self) -> usize {
        self.first_pieces.len() - 1
    }

    /// The strength of each bond between neighbours in one piece of a shard, or across either of its ends.
    pub fn of_piece(&self, shard: usize, piece: usize, workspace: &Workspace) -> Result<HashMap<Pair, f64>> {
        let (stream, mut bonds) = (self.first_pieces[shard] as usize + piece, HashMap::new());
        workspace.receive(BONDS, self.plan.partitions as usize, stream, |_, record| {
            bonds.insert(take_pair(record), record.take_f64());
            Ok(())
        })?;
        Ok(bonds)
    }
}

/// A pair's counts so far.
#[derive(Default)]
struct Sum {
    pair: Pair,
    windows: u64,
    freq: u64,
    /// The pieces that have its words side by side, each as its distance from the one before.
    pieces: Vec<u8>,
    last_piece: u32,
}

impl Sum {
    fn add(&mut self, piece: u32, counts: PairCounts) {
        self.windows += u64::from(counts.windows);
        self.freq += u64::from(counts.freq);
        if counts.is_adjacent && (self.pieces.is_empty() || piece != self.last_piece) {
            self.pieces.put_var((piece - self.last_piece).into());
            self.last_piece = piece;
        }
    }

    fn restart(&mut self, pair: Pair) {
        self.pieces.clear();
        (self.pair, self.windows, self.freq, self.last_piece) = (pair, 0, 0, 0);
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SumPairs(Bonds);

mwu_runtime::register!(SumPairs);

impl Stage for SumPairs {
    const STEP: &str = "Summing pairs";
    const UNIT: &str = "parts";
    type Report = ();

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<()> {
        let Bonds { plan, first_pieces, .. } = &self.0;
        let words = windows::sum_words(plan, partition, workspace)?;
        let first_of = |pair: Pair| words[plan.place_of(pair.0)];
        let mut sorter = Sorter::new(Spill::temporary(workspace), workspace.memory / 3)?;
        windows::for_each_pair(plan, partition, workspace, |shard, piece, pair, counts| {
            if first_of(pair).is_mostly_closed() {
                return Ok(());
            }
            sorter.push(|record| {
                put_pair(record, pair);
                record.put_u32(first_pieces[shard] + piece);
                counts.put(record);
            })
        })?;

        let mut output = workspace.exchange(CANDIDATES, partition, plan.partitions as usize)?;
        let mut hand_on = |sum: &Sum| {
            if sum.freq < plan.thresholds.freq || sum.pieces.is_empty() {
                return Ok(());
            }
            output.put(plan.partition_of(sum.pair.1), |record| {
                put_pair(record, sum.pair);
                record.put_var(sum.windows);
                record.put_var(first_of(sum.pair).windows);
                record.put_bytes(&sum.pieces);
            })
        };
        let (mut merge, mut sum) = (sorter.into_merge(workspace)?, Sum::default());
        while let Some(mut record) = merge.next_record()? {
            let pair = take_pair(&mut record);
            if pair != sum.pair {
                hand_on(&sum)?;
                sum.restart(pair);
            }
            sum.add(record.take_u32(), PairCounts::take(&mut record));
        }
        hand_on(&sum)?;
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TestBonds(Bonds);

mwu_runtime::register!(TestBonds);

impl Stage for TestBonds {
    const STEP: &str = "Testing bonds";
    const UNIT: &str = "parts";
    type Report = ();

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<()> {
        let Bonds { plan, first_pieces, windows: total } = &self.0;
        let words = windows::sum_words(plan, partition, workspace)?;
        let streams = first_pieces[self.0.shards()] as usize;
        let mut output = workspace.spill(BONDS, partition).create(streams, workspace.memory / 3)?;
        workspace.receive(CANDIDATES, plan.partitions as usize, partition, |_, record| {
            let (pair, both, first) = (take_pair(record), record.take_var(), record.take_var());
            let (mut pieces, second) = (record.take_bytes(), words[plan.place_of(pair.1)]);
            let table = Contingency { both, first, second: second.windows, total: *total };
            let Some(strength) = plan.thresholds.strength(table).filter(|_| !second.is_mostly_closed())
            else {
                return Ok(());
            };
            let mut piece = 0;
            while !pieces.is_empty() {
                piece += pieces.take_var() as usize;
                output.put(piece, |record| {
                    put_pair(record, pair);
                    record.put_f64(strength);
                })?;
            }
            Ok(())
        })?;
        output.finish()
    }
}
