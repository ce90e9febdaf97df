//! The corpus in partitions of first words, which tasks walk one by one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use mwu_runtime::{Job, Result, Workspace};
use serde::{Deserialize, Serialize};

use super::occurrences::Held;
use super::refine::{Refiner, Visitor};
use super::source::{Source, Store};
use super::staged::{Staging, WindowFormat, Windows};
use super::suffixes::{Resident, Suffixes};
use super::text::PADDING;
use super::{Ngram, Scope, Text};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, WordId};

/// A corpus is split into about this many partitions even if memory would allow fewer, so that workers
/// share the work evenly and each partition's data stays near the processor.
const PARTITIONS: u64 = 128;
const LEAST_PARTITION: u64 = 1 << 16;

/// A range of first words. It has at most as many windows as fit in memory, or else one word.
#[derive(Serialize, Deserialize)]
struct Stream {
    words: Range<u32>,
    len: u64,
}

/// Which of the ngrams in its stream a partition has.
#[derive(Serialize, Deserialize)]
enum Portion {
    All,
    /// The stream's one word alone. It is too common for one task.
    Word,
    /// Those that have one of `seconds` at `offset` as their second word.
    After {
        offset: usize,
        seconds: Range<u32>,
    },
}

#[derive(Serialize, Deserialize)]
struct Partition {
    stream: usize,
    portion: Portion,
    /// The work, in windows.
    size: u64,
}

/// The windows of a corpus, which are freed with it. The ngrams of one partition sort before those of the next.
#[derive(Serialize, Deserialize)]
pub struct Partitions {
    snapshot: Arc<Snapshot>,
    scope: Scope,
    streams: Vec<Stream>,
    partitions: Vec<Partition>,
    /// The corpus, if the budget holds it. Otherwise its windows are staged.
    #[serde(skip)]
    resident: Option<Resident>,
    staged: Option<Windows>,
}

mwu_runtime::shares!(Partitions { WALK = Refiner });

impl Partitions {
    /// Reads the corpus once. If half of the budget cannot hold its ids, it writes some 10 to 25 bytes of scratch
    /// for each word. The partitions must be walked in the job that comes with them, which has the rest of the budget.
    pub fn new(job: &Job, snapshot: &Arc<Snapshot>, scope: Scope) -> Result<(Self, Job)> {
        let (positions, words) = (snapshot.positions(), snapshot.size(scope.keep_punctuation));
        let bytes = (positions + PADDING as u64) * Text::size_of_two(snapshot, &scope) / 2;
        let beside = (positions < u64::from(u32::MAX / 2)).then(|| job.beside(bytes as usize)).flatten();
        let (is_resident, job) = (beside.is_some(), beside.unwrap_or_else(|| job.share()));

        let format = WindowFormat::new(snapshot, &scope);
        let capacity = Refiner::capacity(is_resident, format, job.workspace());
        let target = (words / PARTITIONS).max(LEAST_PARTITION).min(capacity);
        let streams = streams(snapshot, &scope, target)?;
        // The commonest pair of words cannot be divided, so smaller portions would gain nothing.
        let portion = target.max(words / PARTITIONS);
        let second_slots = scope.extensions()[0];
        let partitions = divide(&streams, second_slots, portion.max(words / job.least_tasks()), portion);

        let bounds: Vec<WordId> = streams.iter().map(|stream| WordId(stream.words.start)).collect();
        let (mut resident, mut staged) = (None, None);
        if is_resident {
            resident = Some(load(&job, snapshot, &scope, &bounds)?);
        } else {
            job.require_room(words * format.least_size() as u64)?;
            staged = Some(Staging::run(&job, snapshot, &scope, &bounds)?);
        }
        Ok((Self { snapshot: snapshot.clone(), scope, streams, partitions, resident, staged }, job))
    }

    /// The work in each partition, in windows.
    pub fn sizes(&self) -> Vec<u64> {
        self.partitions.iter().map(|partition| partition.size).collect()
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Shows `visitor` each repeated ngram of one partition, in the order of [`Ngram`] unless it takes groups. It
    /// stays within the shares of this type, however frequent a word is.
    pub fn walk(&self, partition: usize, workspace: &Workspace, visitor: &mut impl Visitor) -> Result<()> {
        let Partition { stream, ref portion, .. } = self.partitions[partition];
        let Stream { ref words, len } = self.streams[stream];
        let resident = self.resident.as_ref().map(|resident| Store::Resident(resident, &self.snapshot));
        let store = resident.or(self.staged.as_ref().map(Store::Staged)).expect("the windows are somewhere");
        let format = WindowFormat::new(&self.snapshot, &self.scope);
        let source = Source { store, stream, stream_len: len, len, format, workspace };
        let mut refiner = Refiner::new(&self.snapshot, &self.scope, workspace);
        let mut word = Ngram::of_word(WordId(words.start));
        match *portion {
            Portion::All => refiner.split_source(&source, &mut Ngram::default(), 0, words.clone(), visitor),
            Portion::Word if len < self.scope.min_freq => Ok(()),
            Portion::Word => refiner.visit(&word, Held::Streamed(&source), visitor).map(drop),
            Portion::After { offset, ref seconds } => {
                visitor.resume(len);
                refiner.split_source(&source, &mut word, offset, seconds.clone(), visitor)
            }
        }
    }
}

fn load(job: &Job, snapshot: &Snapshot, scope: &Scope, bounds: &[WordId]) -> Result<Resident> {
    job.begin("Reading the corpus", None, "tokens");
    let ranks = vec![OnceLock::new(); snapshot.manifest.shards.len()];
    let next = std::sync::atomic::AtomicUsize::new(0);
    job.on_each_worker(|| {
        loop {
            let shard = next.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            let Some(slot) = ranks.get(shard) else { return Ok(()) };
            let found = Suffixes::ranks(snapshot, shard, bounds)?;
            slot.get_or_init(|| found);
        }
    })?;
    let text = Text::read(snapshot, scope, 0..snapshot.positions(), Some(job))?;
    Ok(Resident { text, ranks: ranks.into_iter().filter_map(OnceLock::into_inner).collect() })
}

/// All words in ranges of at most `target` windows, or else of one word.
fn streams(snapshot: &Snapshot, scope: &Scope, target: u64) -> Result<Vec<Stream>> {
    let least = if scope.keep_punctuation { WordId::NONE } else { snapshot.first_word()? };
    let mut streams = Vec::<Stream>::new();
    snapshot.for_each_frequency(|word, count| match streams.last_mut() {
        _ if word < least => {}
        Some(Stream { words, len }) if *len + count <= target => {
            (words.end, *len) = (word.0 + 1, *len + count)
        }
        _ => streams.push(Stream { words: word.0..word.0 + 1, len: count }),
    })?;
    debug_assert!(streams.last().is_none_or(|last| last.words.end == snapshot.id_limit(Layer::Words)));
    Ok(streams)
}

/// The partitions in order. A word with more than `most` windows has one for each gap that may follow it, and one
/// for each `portion` of its second words, which are taken to be spread as first words are.
fn divide(streams: &[Stream], second_slots: Mask, most: u64, portion: u64) -> Vec<Partition> {
    let mut partitions = Vec::new();
    for (stream, &Stream { len, .. }) in streams.iter().enumerate() {
        let mut add = |portion, size| partitions.push(Partition { stream, portion, size });
        if len <= most {
            add(Portion::All, len);
            continue;
        }
        add(Portion::Word, len / 16);
        let words = |range: Range<usize>| streams[range.start].words.start..streams[range.end - 1].words.end;
        // A gap sorts before any word, and fewer masks go on from it.
        for offset in (2..second_slots.span()).rev().filter(|&offset| second_slots.has(offset)) {
            add(Portion::After { offset, seconds: words(0..streams.len()) }, len / (2 * offset as u64));
        }
        let branches =
            if second_slots.has(1) { (len.div_ceil(portion) as usize).min(streams.len()) } else { 0 };
        for branch in 0..branches {
            let [start, end] = [branch, branch + 1].map(|branch| branch * streams.len() / branches);
            add(Portion::After { offset: 1, seconds: words(start..end) }, len / branches as u64);
        }
    }
    partitions
}
