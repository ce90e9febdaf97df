//! Learns what the units of a lexicon look like in this corpus.
//!
//! One regression tells the accepted units from a sample of the other candidates, and a second does the same
//! for the rejected ones. Both start from the default score.

use std::collections::BinaryHeap;
use std::sync::Arc;

use mwu_corpus::Normaliser;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Plan;
use super::candidates::{Candidate, Candidates};
use super::list::Scored;
use super::regression::{Belief, dot, fit};
use crate::batches::{Batches, Texts};
use crate::grammar::Role;
use crate::lexicon::{Examples, Key, Lexicon};
use crate::row_writer::Listed;

const SAMPLES: &str = "samples";
/// The most examples of each kind: accepted, rejected and other.
const MOST: [usize; 3] = [8_000, 4_000, 24_000];
/// The features start with a constant, the logarithm of the default score, and the two counts of kin.
const DEFAULT: usize = 1;
const KIN: usize = 2;
/// Those that follow these are the roles of the first and last words.
const MEASURED: usize = 21;
const FEATURES: usize = MEASURED + 2 * Role::NAMES.len();
/// How the odds of being a unit grow with the default score, before any example.
const DEFAULT_WEIGHT: f64 = 2.0;
/// How firmly a feature is believed to add nothing. Some dozens of examples begin to outweigh it.
const FIRMNESS: f64 = 40.0;

type Features = [f32; FEATURES];

/// Each varies by about one among the candidates of a corpus. The counts of kin are left at zero.
fn features(candidate: &Candidate, key: &Key, plan: &Plan) -> Features {
    let Candidate { ngram, tags, evidence, split, ends } = candidate;
    let log = |count: u64| (count as f64).ln();
    let share = |count: u64| 3.0 * count as f64 / split.both as f64;
    let [left, right] = evidence.sides;
    let measured: [f64; MEASURED] = [
        1.0,
        (candidate.score() + 0.05).ln(),
        0.0,
        0.0,
        4.0 * f64::from(evidence.prior),
        5.0 * split.npmi(),
        1.5 * log(split.both),
        1.5 * log(evidence.stretches),
        3.0 * f64::from(evidence.nesting),
        3.0 * f64::from(evidence.free),
        1.5 * ngram.mask.slots() as f64,
        3.0 * log(key.characters.into()),
        0.5 * log(ends[0]),
        0.5 * log(ends[1]),
        share(left.bounded),
        share(right.bounded),
        share(left.neighbours),
        share(right.neighbours),
        share(left.respelled),
        share(right.respelled),
        2.0 * f64::from(!ngram.mask.is_contiguous()),
    ];
    let mut features = [0.0; FEATURES];
    features[..MEASURED].copy_from_slice(&measured.map(|feature| feature as f32));
    for (end, offset) in [0, ngram.mask.span() - 1].into_iter().enumerate() {
        features[MEASURED + 2 * plan.roles.of(ngram.words[offset], tags[offset]) as usize + end] = 2.0;
    }
    features
}

fn with_kin(mut features: Features, kin: [usize; 2]) -> Features {
    features[KIN..][..2].copy_from_slice(&kin.map(|count| 0.7 * (count as f32).ln_1p()));
    features
}

pub(super) fn key_of(unit: &impl Listed, texts: &Texts, plan: &Plan) -> Key {
    let mut normaliser = Normaliser::new(plan.listing.snapshot.keeps_case());
    Key::new(unit.words().iter().map(|&word| texts.word(word)), &mut normaliser)
}

/// What one regression found: how far it departs from the default score.
#[derive(Serialize, Deserialize)]
struct Lesson {
    weights: Vec<f64>,
    /// What they make of the average example, without the default score.
    typical: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    pub lexicon: Arc<Lexicon>,
    /// How many candidates are accepted, and how many rejected.
    found: [u64; 2],
    lessons: [Option<Lesson>; 2],
}

/// A candidate's features, and its kin among the accepted and the rejected units.
struct Example(Features, [[usize; 2]; 2]);

impl Model {
    /// Holds some 20 MiB, whatever the sizes of the corpus and the lexicon.
    pub fn learn(job: &Job, candidates: &Arc<Candidates>, lexicon: Arc<Lexicon>) -> Result<Self> {
        let sample = Sample { candidates: candidates.clone(), lexicon };
        let tasks = job.run(&sample, &candidates.sizes())?.len();
        let (mut found, mut groups) = ([0; 2], Vec::new());
        for (group, most) in MOST.into_iter().enumerate() {
            // Those with the least hashes are kept, in that order, whichever task found them.
            let mut least = BinaryHeap::new();
            job.workspace().receive(SAMPLES, tasks, group, |_, record| {
                found.get_mut(group).into_iter().for_each(|found| *found += 1);
                least.push(record.take_bytes().to_vec());
                if least.len() > most {
                    least.pop();
                }
                Ok(())
            })?;
            groups.push(least.into_sorted_vec());
        }
        let lessons = [0, 1].map(|group| (found[group] > 0).then(|| Lesson::learn(&groups, group)));
        Ok(Self { lexicon: sample.lexicon, found, lessons })
    }

    pub fn summary(&self) -> String {
        let [accepted, rejected] = self.found;
        format!("Learned from {accepted} accepted and {rejected} rejected units.")
    }

    /// The default score, raised for a unit that is more like the accepted ones than those are on average,
    /// and lowered for one that is like the rejected.
    pub fn score(&self, candidate: &Candidate, key: &Key, plan: &Plan) -> f64 {
        let features = features(candidate, key, plan);
        let likeness = |lesson: &Lesson, examples: &Examples| {
            let mut features = with_kin(features, examples.kin(key));
            features[DEFAULT] = 0.0;
            dot(&lesson.weights, &features) - lesson.typical
        };
        let [accepted, rejected] = &self.lessons;
        let weight = accepted.as_ref().map_or(DEFAULT_WEIGHT, |lesson| lesson.weights[DEFAULT]);
        let log_odds = weight * f64::from(features[DEFAULT])
            + accepted.as_ref().map_or(0.0, |lesson| likeness(lesson, &self.lexicon.accepted))
            - rejected.as_ref().map_or(0.0, |lesson| likeness(lesson, &self.lexicon.rejected));
        (log_odds / DEFAULT_WEIGHT).exp()
    }
}

impl Lesson {
    /// Tells one of the `groups` of records from all others.
    fn learn(groups: &[Vec<Vec<u8>>], wanted: usize) -> Self {
        let mut examples = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        for (group, records) in groups.iter().enumerate() {
            let taken = records.iter().map(|record| Example::take(&mut &record[..]));
            examples.extend(
                taken.map(|Example(features, kin)| (with_kin(features, kin[wanted]), group == wanted)),
            );
        }
        let mut beliefs = [Belief { mean: 0.0, firmness: FIRMNESS }; FEATURES];
        beliefs[0].firmness = 1e-4;
        // Users review the top of a list, so high scores say nothing about what they reject.
        beliefs[DEFAULT] = Belief { mean: DEFAULT_WEIGHT, firmness: [FIRMNESS, 1.0][wanted] };
        let weights = fit(&examples, &beliefs);
        let likeness = |(features, _): &(Features, bool)| {
            dot(&weights, features) - weights[DEFAULT] * f64::from(features[DEFAULT])
        };
        let sum: f64 = examples.iter().filter(|example| example.1).map(likeness).sum();
        Self { weights: weights.to_vec(), typical: sum / groups[wanted].len() as f64 }
    }
}

impl Example {
    /// The roles are stored as the places of their features.
    fn put(&self, key: &Key, record: &mut Vec<u8>) {
        key.unit.into_iter().for_each(|half| record.put_u64(half));
        self.0[..MEASURED].iter().for_each(|feature| record.put_u32(feature.to_bits()));
        self.1.as_flattened().iter().for_each(|&count| record.put_var(count as u64));
        record.extend((MEASURED..FEATURES).filter(|&place| self.0[place] != 0.0).map(|place| place as u8));
    }

    fn take(record: &mut &[u8]) -> Self {
        let (_, mut features) = (record.take_array::<16>(), [0.0; FEATURES]);
        features[..MEASURED].fill_with(|| f32::from_bits(record.take_u32()));
        let kin = std::array::from_fn(|_| std::array::from_fn(|_| record.take_var() as usize));
        record.iter().for_each(|&place| features[usize::from(place)] = 2.0);
        Self(features, kin)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sample {
    candidates: Arc<Candidates>,
    lexicon: Arc<Lexicon>,
}

mwu_runtime::register!(Sample);

impl Stage for Sample {
    const STEP: &str = "Finding the lexicon";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let (plan, decided) = (&*self.candidates.plan, [&self.lexicon.accepted, &self.lexicon.rejected]);
        let greatest_hash = (u64::MAX / self.candidates.len.max(1)).saturating_mul(MOST[2] as u64);
        let (mut output, mut bytes) = (workspace.exchange(SAMPLES, chunk, MOST.len())?, Vec::new());
        let mut send = |units: &mut [Scored], texts: &Texts| {
            for unit in units {
                let key = key_of(unit, texts, plan);
                let group = decided.iter().position(|examples| examples.contains(&key));
                if group.is_some()
                    || (key.unit[0] <= greatest_hash && !unit.candidate.evidence.needs_decision)
                {
                    bytes.clear();
                    Example(
                        features(&unit.candidate, &key, plan),
                        decided.map(|examples| examples.kin(&key)),
                    )
                    .put(&key, &mut bytes);
                    output.put(group.unwrap_or(2), |record| record.put_bytes(&bytes))?;
                }
            }
            Ok(())
        };
        let mut batches = Batches::new(&plan.listing.snapshot, workspace.memory / 8);
        self.candidates
            .for_each(chunk, workspace, |candidate| batches.push(Scored::new(candidate, 0.0), &mut send))?;
        batches.flush(&mut send)?;
        output.finish()
    }
}
