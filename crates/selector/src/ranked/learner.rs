//! Learns what the units of a lexicon look like in this corpus.
//!
//! One regression tells the accepted units from a sample of the other candidates, and a second does the same
//! for the rejected ones. Both start from the default score.

use std::collections::BinaryHeap;
use std::sync::Arc;

use mwu_expression::{Identity, identity};
use mwu_grammar::Role;
use mwu_index_core::WordId;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Exchange, Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::RankedPlan;
use super::candidates::{Candidate, Candidates};
use super::list::Scored;
use super::regression::{Belief, dot, fit};
use crate::batches::Batches;
use crate::lexicon::{Examples, Key, Lexicon};
use crate::listed::{Named, Texts};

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
fn features(candidate: &Candidate, key: &Key, plan: &RankedPlan) -> Features {
    let Candidate { ngram, tags, freq, evidence, split, ends, .. } = candidate;
    let log = |count: u64| (count as f64).ln();
    let share = |count: u64| 3.0 * count as f64 / *freq as f64;
    let [left, right] = evidence.sides;
    let measured: [f64; MEASURED] = [
        1.0,
        (candidate.factors(plan).score() + 0.05).ln(),
        0.0,
        0.0,
        4.0 * f64::from(evidence.prior),
        5.0 * split.npmi(),
        1.5 * log(*freq),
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
        features[MEASURED + 2 * plan.listing.roles.of(ngram.words[offset], tags[offset]) as usize + end] =
            2.0;
    }
    features
}

fn with_kin(mut features: Features, kin: [usize; 2]) -> Features {
    features[KIN..][..2].copy_from_slice(&kin.map(|count| 0.7 * libm::log1pf(count as f32)));
    features
}

pub(super) fn key_of(unit: &Scored, texts: &Texts, plan: &RankedPlan) -> Key {
    let mut normaliser = plan.listing.snapshot.normaliser();
    let key = Key::new(unit.words().iter().map(|&word| texts.word(word)), &mut normaliser);
    key.of_expression(identity_of(&unit.candidate, plan))
}

/// Where forms are merged, the hash by which a lexicon knows a candidate. It needs no text.
pub(super) fn identity_of(candidate: &Candidate, plan: &RankedPlan) -> Option<Identity> {
    let Candidate { ngram, verbal, heads, .. } = candidate;
    let side_by_side = || identity(WordId::NONE, heads[..ngram.mask.span()].iter().copied());
    plan.merges.then(|| verbal.unwrap_or_else(side_by_side))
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

struct Example {
    features: Features,
    /// The candidate's kin among the accepted units, and among the rejected.
    kin: [[usize; 2]; 2],
}

/// An [`Example`] in few bytes, which sort by the hash of its unit.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct PackedExample(Vec<u8>);

impl Model {
    /// Holds some 20 MiB, whatever the sizes of the corpus and the lexicon.
    pub fn learn(job: &Job, candidates: &Arc<Candidates>, lexicon: Arc<Lexicon>) -> Result<Self> {
        let sizes = candidates.sizes();
        let examples = Exchange::new(job.workspace(), sizes.len(), MOST.len());
        let sample = Sample { candidates: candidates.clone(), lexicon, examples };
        job.run(&sample, &sizes)?;
        let (mut found, mut groups) = ([0; 2], Vec::new());
        for (group, most) in MOST.into_iter().enumerate() {
            // Those with the least hashes are kept, in that order, whichever task found them.
            let mut least = BinaryHeap::new();
            sample.examples.receive(group, job.workspace(), |_, example| {
                found.get_mut(group).into_iter().for_each(|found| *found += 1);
                least.push(example);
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
    pub fn score(&self, candidate: &Candidate, key: &Key, plan: &RankedPlan) -> f64 {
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
    /// Tells one of the `groups` of examples from all others.
    fn learn(groups: &[Vec<PackedExample>], wanted: usize) -> Self {
        let mut examples = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        for (group, records) in groups.iter().enumerate() {
            let taken = records.iter().map(Example::unpack);
            examples.extend(
                taken.map(|Example { features, kin }| (with_kin(features, kin[wanted]), group == wanted)),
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
    fn pack(&self, key: &Key) -> PackedExample {
        let mut record = Vec::new();
        key.unit.into_iter().for_each(|half| record.put_u64(half));
        self.features[..MEASURED].iter().for_each(|feature| record.put_u32(feature.to_bits()));
        self.kin.as_flattened().iter().for_each(|&count| record.put_var(count as u64));
        record.extend(
            (MEASURED..FEATURES).filter(|&place| self.features[place] != 0.0).map(|place| place as u8),
        );
        record.shrink_to_fit();
        PackedExample(record)
    }

    fn unpack(packed: &PackedExample) -> Self {
        let mut record = &packed.0[..];
        let (_, mut features) = (record.take_array::<16>(), [0.0; FEATURES]);
        features[..MEASURED].fill_with(|| f32::from_bits(record.take_u32()));
        let kin = std::array::from_fn(|_| std::array::from_fn(|_| record.take_var() as usize));
        record.iter().for_each(|&place| features[usize::from(place)] = 2.0);
        Self { features, kin }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sample {
    candidates: Arc<Candidates>,
    lexicon: Arc<Lexicon>,
    /// Each kind of example, in the order of [`MOST`], is a receiver.
    examples: Exchange<PackedExample>,
}

mwu_runtime::register!(Sample);
mwu_runtime::shares!(Sample { CANDIDATES = Candidates, BATCHES = 1 / 4, OUTPUT = 1 / 8 });

impl Stage for Sample {
    const STEP: &str = "Finding the lexicon";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let (plan, decided) = (&*self.candidates.plan, [&self.lexicon.accepted, &self.lexicon.rejected]);
        let greatest_hash = (u64::MAX / self.candidates.len.max(1)).saturating_mul(MOST[2] as u64);
        let mut output = self.examples.sender(chunk, Self::OUTPUT, workspace)?;
        let is_example = |candidate: &Candidate, hash: Identity| {
            (hash[0] <= greatest_hash && !candidate.evidence.needs_decision) || self.lexicon.has(hash)
        };
        let mut send = |units: &mut [Scored], texts: &Texts| {
            for unit in units {
                let key = key_of(unit, texts, plan);
                if is_example(&unit.candidate, key.unit) {
                    let group = decided.iter().position(|examples| examples.contains(&key));
                    let features = features(&unit.candidate, &key, plan);
                    let example = Example { features, kin: decided.map(|examples| examples.kin(&key)) };
                    output.send(group.unwrap_or(2), &example.pack(&key))?;
                }
            }
            Ok(())
        };
        let mut batches = Batches::new(&plan.listing.snapshot, workspace.share(Self::BATCHES));
        self.candidates.for_each(chunk, workspace, |candidate| {
            let needs_text = identity_of(&candidate, plan).is_none_or(|hash| is_example(&candidate, hash));
            if needs_text { batches.push(Scored::new(candidate, 0.0), &mut send) } else { Ok(()) }
        })?;
        batches.flush(&mut send)?;
        output.finish()
    }
}
