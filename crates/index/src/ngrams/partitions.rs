//! The windows of the corpus, in partitions that tasks walk one by one.

use std::ops::Range;
use std::sync::Arc;

use mwu_runtime::{Job, Result, Workspace};
use serde::{Deserialize, Serialize};

use super::refine::{Refiner, Source, Visitor};
use super::routes::{Routes, ranges};
use super::shuffle::Shuffle;
use super::window::{WindowLayout, Windows};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, WordId};

/// A corpus is split into about this many partitions even if memory would allow fewer, so that workers
/// share the work evenly and each partition's data stays near the processor.
const PARTITIONS: u64 = 128;
const LEAST_PARTITION: u64 = 1 << 16;

/// Which ngrams to visit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scope {
    /// The masks that are wanted. Their prefixes are visited too.
    pub masks: Vec<Mask>,
    /// The least number of occurrences of an ngram's words.
    pub min_freq: u64,
    pub keep_punctuation: bool,
    /// If given, each window has one word more than the longest mask, and a [`Context`](super::Context) in
    /// which the corpus is cut into stretches of this many words.
    pub stretch_size: Option<u64>,
}

impl Scope {
    pub fn window(&self) -> usize {
        self.masks.iter().map(|mask| mask.span()).max().unwrap_or(1)
            + usize::from(self.stretch_size.is_some())
    }

    /// The offsets at which an ngram's second word may stand.
    pub(super) fn second_slots(&self) -> Mask {
        self.masks.iter().filter_map(|mask| mask.offsets().nth(1)).fold(Mask(0), Mask::with)
    }
}

/// Which of the ngrams in its stream a partition has.
#[derive(Serialize, Deserialize)]
enum Portion {
    /// All of them. They start with these words.
    All(Range<u32>),
    /// A divided word alone.
    Word(WordId),
    /// Those that start with a divided word, which occurs `count` times, and have one of `seconds` at `offset`
    /// as their second word.
    After { word: WordId, count: u64, offset: usize, seconds: Range<u32> },
}

#[derive(Serialize, Deserialize)]
struct Partition {
    stream: usize,
    /// The number of windows in the stream.
    len: u64,
    portion: Portion,
}

/// The windows of a corpus, which are freed with it. The ngrams of one partition sort before those of the next.
#[derive(Serialize, Deserialize)]
pub struct Partitions {
    scope: Scope,
    layout: WindowLayout,
    windows: Windows,
    word_limit: u32,
    partitions: Vec<Partition>,
}

mwu_runtime::shares!(Partitions { WALK = Refiner });

impl Partitions {
    /// Reads the corpus once, and writes some 15 to 40 bytes of scratch for each word.
    pub fn write(job: &Job, snapshot: &Arc<Snapshot>, scope: Scope) -> Result<Self> {
        snapshot.verify_vocabulary(job)?;
        let layout = WindowLayout::new(snapshot, scope.stretch_size.is_some());
        let words = snapshot.size(scope.keep_punctuation);
        let capacity = Refiner::capacity(layout, scope.window(), job.workspace());
        let target = (words / PARTITIONS).max(LEAST_PARTITION).min(capacity);
        let mut routes = Routes::new(snapshot, &scope, target)?;
        // The commonest pair of words cannot be divided, so smaller branches would gain nothing.
        let branch = target.max(words / PARTITIONS);
        routes.divide(branch.max(words / job.least_tasks()), branch);

        let expected = routes.lens.iter().sum::<u64>() * layout.size(scope.window().div_ceil(2)) as u64;
        job.require_room(expected)?;
        let windows = Windows::new(job.workspace(), snapshot.manifest.shards.len(), routes.streams());
        let shuffle = Shuffle { snapshot: snapshot.clone(), scope, layout, routes, windows };
        let sent = match shuffle.routes.streams() {
            0 => Vec::new(),
            _ => job.run(&shuffle, &snapshot.shard_sizes())?,
        };
        let (Shuffle { scope, routes, windows, .. }, word_limit) = (shuffle, snapshot.id_limit(Layer::Words));
        let partitions = list(&routes, &sent, scope.second_slots(), word_limit);
        Ok(Self { scope, layout, windows, word_limit, partitions })
    }

    /// The work in each partition, in windows.
    pub fn sizes(&self) -> Vec<u64> {
        let size = |partition: &Partition| match partition.portion {
            Portion::All(_) | Portion::After { offset: 1, .. } => partition.len,
            // Fewer masks go on from a gap, and none from the word alone.
            Portion::After { offset, .. } => partition.len / (2 * offset as u64),
            Portion::Word(_) => partition.len / 16,
        };
        self.partitions.iter().map(size).collect()
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Shows `visitor` each repeated ngram of one partition, in the order of [`Ngram`](super::Ngram). It
    /// stays within the shares of this type, however frequent a word is.
    pub fn walk(&self, partition: usize, workspace: &Workspace, visitor: &mut impl Visitor) -> Result<()> {
        let Partition { stream, len, ref portion } = self.partitions[partition];
        let source = Source { windows: &self.windows, stream, filled: Mask(0), len };
        let refiner = Refiner::new(self.layout, &self.scope, self.word_limit, workspace);
        match *portion {
            Portion::All(ref words) => refiner.walk(&source, words.clone(), visitor),
            Portion::Word(word) => refiner.visit_word(&source, word, visitor),
            Portion::After { word, count, offset, ref seconds } => {
                visitor.resume(count);
                refiner.walk_after(&source, word, offset, seconds.clone(), visitor)
            }
        }
    }
}

/// The partitions in order. `sent` has the number of windows that each shard sent to each branch.
fn list(routes: &Routes, sent: &[Vec<u64>], second_slots: Mask, word_limit: u32) -> Vec<Partition> {
    let (mut partitions, mut divided) = (Vec::new(), routes.divided.iter().peekable());
    for (stream, (words, &len)) in ranges(&routes.bounds, word_limit).zip(&routes.lens).enumerate() {
        let Some(divided) = divided.next_if(|divided| divided.stream == stream) else {
            partitions.push(Partition { stream, len, portion: Portion::All(words) });
            continue;
        };
        let word = WordId(words.start);
        let after = |offset, seconds| Portion::After { word, count: len, offset, seconds };
        partitions.push(Partition { stream, len, portion: Portion::Word(word) });
        // A gap sorts before any word.
        for offset in (2..second_slots.span()).rev().filter(|&offset| second_slots.has(offset)) {
            partitions.push(Partition { stream, len, portion: after(offset, WordId::FIRST..word_limit) });
        }
        let branches = (divided.first_branch..).zip(ranges(&divided.seconds, word_limit));
        for (stream, seconds) in branches.filter(|_| second_slots.has(1)) {
            let len = sent.iter().map(|lens| lens[stream - routes.bounds.len()]).sum();
            partitions.push(Partition { stream, len, portion: after(1, seconds) });
        }
    }
    partitions
}
