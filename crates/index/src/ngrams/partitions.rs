//! The corpus in partitions of first words, which tasks walk one by one.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use mwu_runtime::{Job, Result, Workspace};
use serde::{Deserialize, Serialize};

use super::codes::CommonTokens;
use super::occurrences::Held;
use super::refine::{Limits, Refiner, Visitor};
use super::source::{Source, Store};
use super::staged::{WindowFormat, Windows};
use super::staging::Staging;
use super::streams::{Stream, Streams};
use super::suffixes::{Resident, Suffixes};
use super::text::PADDING;
use super::{Ngram, Scope, Text};

use crate::{Mask, Snapshot, WordId};

/// A corpus is split into about this many partitions even if memory would allow fewer, so that workers
/// share the work evenly and each partition's data stays near the processor.
const PARTITIONS: u64 = 128;
const LEAST_PARTITION: u64 = 1 << 16;

/// A staged stream has this many windows from each shard, if they fit, so that reading them repays opening its file.
const WINDOWS_PER_READ: u64 = 1 << 11;

/// Which of the ngrams in its streams a partition has.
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
    /// Only a portion of all has several.
    streams: Range<usize>,
    portion: Portion,
    /// The work, in windows.
    size: u64,
}

/// The windows of a corpus, which are freed with it. The ngrams of one partition sort before those of the next.
#[derive(Serialize, Deserialize)]
pub struct Partitions {
    snapshot: Arc<Snapshot>,
    scope: Scope,
    streams: Arc<Streams>,
    common: Arc<CommonTokens>,
    limits: Limits,
    partitions: Vec<Partition>,
    /// The corpus, if the budget holds it. Otherwise its windows are staged.
    #[serde(skip)]
    resident: Option<Resident>,
    staged: Option<Windows>,
}

mwu_runtime::shares!(Partitions { WALK = Refiner });

impl Partitions {
    /// Reads the corpus once. If half of the budget cannot hold its ids, it writes some 10 to 20 bytes of scratch
    /// for each word. The partitions must be walked in the job that comes with them, which has the rest of the budget.
    pub fn new(job: &Job, snapshot: &Arc<Snapshot>, scope: Scope) -> Result<(Self, Job)> {
        let (positions, words) = (snapshot.positions(), snapshot.size(scope.keep_punctuation));
        let bytes = (positions + PADDING as u64) * Text::size_of_two(snapshot, &scope) / 2;
        let beside = (positions < u64::from(u32::MAX / 2)).then(|| job.beside(bytes as usize)).flatten();
        let (is_resident, mut job) = (beside.is_some(), beside.unwrap_or_else(|| job.share()));

        let common = if is_resident {
            CommonTokens::none(snapshot)
        } else {
            CommonTokens::sample(&job, snapshot, &scope)?
        };
        let common = Arc::new(common);
        let format = WindowFormat::new(snapshot, &scope, &common);
        let (least_bytes, second_slots) = (words * format.least_size() as u64, scope.extensions()[0]);
        let has_gaps = second_slots.span() > 2;
        // A pool that could hold little of what is staged does more good where common words are scattered.
        // The allocator may keep some of what that frees.
        let room = if !is_resident && has_gaps { job.take_pool_below(least_bytes) / 4 * 3 } else { 0 };
        let portion = (words / PARTITIONS).max(LEAST_PARTITION);
        let worth_reading = (snapshot.manifest.shards.len() as u64 * WINDOWS_PER_READ).max(LEAST_PARTITION);
        let target = if is_resident { portion } else { portion.min(worth_reading) };
        let limits = Limits { memory: job.workspace().share(Refiner::WINDOWS), room, target };
        let capacity = limits.capacity(is_resident, format);
        // A word that gaps follow is loaded whole if it can be, for all its splits.
        let unbranched = if is_resident { u64::MAX } else { capacity * u64::from(has_gaps) };
        let streams = Arc::new(Streams::new(snapshot, &scope, target.min(capacity), unbranched)?);
        // The commonest pair of words cannot be divided, so smaller portions would gain nothing.
        let portion = portion.min(capacity).max(words / PARTITIONS);
        let partitions = divide(&streams, second_slots, portion.max(words / job.least_tasks()), portion);

        let (mut resident, mut staged) = (None, None);
        if is_resident {
            resident = Some(load(&job, snapshot, &scope, &streams.bounds())?);
        } else {
            job.require_room(least_bytes)?;
            staged = Some(Staging::run(&job, snapshot, &scope, &streams, &common)?);
        }
        Ok((
            Self { snapshot: snapshot.clone(), scope, streams, common, limits, partitions, resident, staged },
            job,
        ))
    }

    /// The work in each partition, in windows.
    pub fn sizes(&self) -> Vec<u64> {
        self.partitions.iter().map(|partition| partition.size).collect()
    }

    /// Whether the corpus was too large to be held.
    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// Shows `visitor` each repeated ngram of one partition, in the order of [`Ngram`] unless it takes groups. It
    /// stays within the shares of this type, however frequent a word is.
    pub fn walk(&self, partition: usize, workspace: &Workspace, visitor: &mut impl Visitor) -> Result<()> {
        let Partition { streams, portion, .. } = &self.partitions[partition];
        let resident = self.resident.as_ref().map(|resident| Store::Resident(resident, &self.snapshot));
        let store = resident.or(self.staged.as_ref().map(Store::Staged)).expect("the windows are somewhere");
        let format = WindowFormat::new(&self.snapshot, &self.scope, &self.common);
        let mut refiner = Refiner::new(&self.snapshot, &self.scope, self.limits, workspace);
        for stream @ &Stream { ref words, len, .. } in &self.streams.all()[streams.clone()] {
            let branches = self.staged.as_ref().map(|windows| self.streams.branches(stream, windows));
            let (branches, stream) = (&branches.transpose()?.unwrap_or_default(), stream.receivers().start);
            let source = Source { store, stream, branches, stream_len: len, len, format, workspace };
            let mut word = Ngram::of_word(WordId(words.start));
            match *portion {
                Portion::All if branches.is_empty() => {
                    refiner.split_source(&source, &mut Ngram::default(), 0, words.clone(), visitor)?
                }
                Portion::All => refiner.descend_source(&source, &mut word, visitor)?,
                Portion::Word if len < self.scope.min_freq => {}
                Portion::Word => _ = refiner.visit(&word, Held::Streamed(&source), visitor)?,
                Portion::After { offset, ref seconds } => {
                    visitor.resume(len);
                    refiner.split_source(&source, &mut word, offset, seconds.clone(), visitor)?
                }
            }
        }
        Ok(())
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
            let found = Suffixes::ranks(snapshot, shard, scope, bounds)?;
            slot.get_or_init(|| found);
        }
    })?;
    let text = Text::read(snapshot, scope, 0..snapshot.positions(), Some(job))?;
    Ok(Resident { text, ranks: ranks.into_iter().filter_map(OnceLock::into_inner).collect() })
}

/// The partitions in order, most with streams of a `portion` of windows in all. A word with more than `most` has one
/// for each gap that may follow it, and one for each `portion` of its second words.
fn divide(streams: &Streams, second_slots: Mask, most: u64, portion: u64) -> Vec<Partition> {
    let mut partitions = Vec::<Partition>::new();
    for (stream, &Stream { len, .. }) in streams.all().iter().enumerate() {
        if let Some(Partition { streams, portion: Portion::All, size }) = partitions.last_mut()
            && *size + len <= portion
        {
            (streams.end, *size) = (stream + 1, *size + len);
            continue;
        }
        let mut add =
            |portion, size| partitions.push(Partition { streams: stream..stream + 1, portion, size });
        if len <= most {
            add(Portion::All, len);
            continue;
        }
        add(Portion::Word, len / 16);
        // A gap sorts before any word, and fewer masks go on from it.
        for offset in (2..second_slots.span()).rev().filter(|&offset| second_slots.has(offset)) {
            add(Portion::After { offset, seconds: streams.seconds(1).remove(0) }, len / (2 * offset as u64));
        }
        let parts = streams.seconds(if second_slots.has(1) { len.div_ceil(portion) as usize } else { 0 });
        for seconds in &parts {
            add(Portion::After { offset: 1, seconds: seconds.clone() }, len / parts.len() as u64);
        }
    }
    partitions
}
