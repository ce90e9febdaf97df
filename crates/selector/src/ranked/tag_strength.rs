//! Stands in for shapes where the tags are of no known tagset: a tag that starts or ends strongly
//! associated pairs in this corpus is likely to start or end a unit.

use std::sync::Arc;

use mwu_index_core::Mask;
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::candidates::{Candidate, Candidates};

/// Sums of NPMI are kept in whole units of this size, so that their order does not matter.
const PRECISION: f64 = 1e-6;
/// Each tag starts with this many pairs of average strength.
const PSEUDO_PAIRS: f64 = 5.0;
/// Each task reports a sum for each tag, so their number must not grow with the corpus.
const MAX_TASKS: usize = 64;

/// For the first and the last word, each tag's mean NPMI over that of all pairs.
#[derive(Serialize, Deserialize)]
pub(super) struct TagStrength(Vec<[f64; 2]>);

impl TagStrength {
    pub fn learn(job: &Job, candidates: &Arc<Candidates>) -> Result<Self> {
        let tags = candidates.plan.listing.snapshot.tagset()?.iter().len() + 1;
        let mut sums = vec![[Sum::default(); 2]; tags];
        let tasks = vec![1; candidates.sizes().len().min(MAX_TASKS)];
        for report in job.run(&SumPairs { candidates: candidates.clone(), tags }, &tasks)? {
            sums.as_flattened_mut()
                .iter_mut()
                .zip(report.as_flattened())
                .for_each(|(sum, part)| sum.add(*part));
        }
        let mut all = Sum::default();
        sums.iter().for_each(|[first, _]| all.add(*first));
        let mean = (all.strength as f64 / all.pairs.max(1) as f64).max(1.0);
        let relative =
            |sum: Sum| (sum.strength as f64 / mean + PSEUDO_PAIRS) / (sum.pairs as f64 + PSEUDO_PAIRS);
        Ok(Self(sums.into_iter().map(|ends| ends.map(relative)).collect()))
    }

    pub fn of(&self, candidate: &Candidate) -> f64 {
        let [first, last] = end_tags(candidate);
        (self.0[first][0] * self.0[last][1]).sqrt()
    }
}

fn end_tags(candidate: &Candidate) -> [usize; 2] {
    [0, candidate.ngram.mask.span() - 1].map(|offset| candidate.tags[offset].0.into())
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Sum {
    strength: u64,
    pairs: u64,
}

impl Sum {
    fn add(&mut self, other: Self) {
        self.strength += other.strength;
        self.pairs += other.pairs;
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SumPairs {
    candidates: Arc<Candidates>,
    /// The number of tag ids, that of no tag included.
    tags: usize,
}

mwu_runtime::register!(SumPairs);
mwu_runtime::shares!(SumPairs { CANDIDATES = Candidates });

impl Stage for SumPairs {
    const STEP: &str = "Learning the tags";
    const UNIT: &str = "parts";
    type Report = Vec<[Sum; 2]>;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Self::Report> {
        let mut sums = vec![[Sum::default(); 2]; self.tags];
        for chunk in (task..self.candidates.sizes().len()).step_by(MAX_TASKS) {
            self.candidates.for_each(chunk, workspace, |candidate| {
                if candidate.ngram.mask == Mask::contiguous(2) && candidate.evidence.is_plain() {
                    let pair =
                        Sum { strength: (candidate.split.npmi().max(0.0) / PRECISION) as u64, pairs: 1 };
                    end_tags(&candidate)
                        .into_iter()
                        .enumerate()
                        .for_each(|(end, tag)| sums[tag][end].add(pair));
                }
                Ok(())
            })?;
        }
        Ok(sums)
    }
}
