//! Sends every window of the corpus to the partition of its first word.

use std::sync::Arc;

use mwu_runtime::{Job, Result, Stage, Workspace, disk};
use serde::{Deserialize, Serialize};

use super::context::ContextWriter;
use super::refine::{Refiner, Source, Visitor};
use super::window::{Layout, Packed};
use crate::scan::MARGIN;
use crate::store::vocabulary::is_rare;
use crate::{Mask, Snapshot, WordId};

const WINDOWS: &str = "windows";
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
}

/// The windows of a corpus on disk, in ranges of first words.
#[derive(Serialize, Deserialize)]
pub struct Partitions {
    snapshot: Arc<Snapshot>,
    scope: Scope,
    layout: Layout,
    /// The least first word of each partition.
    bounds: Vec<WordId>,
    sizes: Vec<u64>,
}

impl Partitions {
    /// Reads the corpus once, and writes some 15 to 40 bytes of scratch for each word.
    pub fn write(job: &Job, snapshot: &Arc<Snapshot>, scope: Scope) -> Result<Self> {
        snapshot.verify_vocabulary(job)?;
        let layout = Layout::new(snapshot, scope.stretch_size.is_some());
        let words = snapshot.size(scope.keep_punctuation);
        let capacity = Refiner::capacity(layout, scope.window(), job.workspace());
        let target = (words / PARTITIONS).max(LEAST_PARTITION).min(capacity);
        let least = if scope.keep_punctuation { WordId::NONE } else { snapshot.first_word()? };
        let (mut bounds, mut sizes) = (Vec::new(), Vec::<u64>::new());
        snapshot.for_each_frequency(|word, count| match sizes.last_mut() {
            _ if word < least || is_rare(count, scope.min_freq) => {}
            Some(size) if *size + count <= target => *size += count,
            _ => {
                bounds.push(word);
                sizes.push(count);
            }
        })?;
        let expected = sizes.iter().sum::<u64>() * layout.size(scope.window().div_ceil(2)) as u64;
        disk::require_space(job.workspace().folder(), expected, "--temp-dir")?;
        let partitions = Self { snapshot: snapshot.clone(), scope, layout, bounds, sizes };
        if !partitions.sizes.is_empty() {
            job.run(&partitions, &snapshot.shard_sizes())?;
        }
        Ok(partitions)
    }

    /// The number of windows in each partition.
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// Shows `visitor` each repeated ngram of one partition, in the order of [`Ngram`](super::Ngram). It
    /// takes a little over half of the task's memory, however frequent a word is.
    pub fn walk(&self, partition: usize, workspace: &Workspace, visitor: &mut impl Visitor) -> Result<()> {
        let files =
            (0..self.snapshot.manifest.shards.len()).map(|shard| workspace.spill(WINDOWS, shard)).collect();
        let limit = self.snapshot.id_limit(crate::store::shard::Layer::Words);
        let words = self.bounds[partition].0..self.bounds.get(partition + 1).map_or(limit, |word| word.0);
        let source = Source { files, stream: partition, filled: Mask(0), len: self.sizes[partition] };
        Refiner::new(self.layout, &self.scope, limit, workspace).walk(&source, words, visitor)
    }

    /// Frees the scratch space, once every partition has been walked.
    pub fn discard(&self, job: &Job) -> Result<()> {
        job.discard(WINDOWS, self.snapshot.manifest.shards.len())
    }
}

/// Finds a word's partition: by a table over ranges of ids, and a search only where a range is shared.
struct Router<'a> {
    bounds: &'a [WordId],
    shift: u32,
    /// The partition of the first id of each range.
    coarse: Vec<u32>,
}

impl<'a> Router<'a> {
    fn new(bounds: &'a [WordId]) -> Self {
        let last = bounds[bounds.len() - 1].0;
        let shift = last.ilog2().saturating_sub(14);
        let partition = |range: u32| {
            bounds[1..].partition_point(|bound| u64::from(bound.0) <= u64::from(range) << shift) as u32
        };
        Self { bounds, shift, coarse: (0..=(last >> shift) + 1).map(partition).collect() }
    }

    #[inline]
    fn route(&self, word: WordId) -> u32 {
        let range = ((word.0 >> self.shift) as usize).min(self.coarse.len() - 2);
        let (low, high) = (self.coarse[range] as usize, self.coarse[range + 1] as usize);
        (low + self.bounds[low + 1..=high].partition_point(|&bound| bound <= word)) as u32
    }
}

mwu_runtime::register!(Partitions);

impl Stage for Partitions {
    const STEP: &str = "Partitioning";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let Self { snapshot, scope, layout, bounds, .. } = self;
        let word_scan = snapshot.scan_words(shard, scope.min_freq, scope.keep_punctuation)?;
        let tag_scan =
            snapshot.is_tagged().then(|| snapshot.scan_tags(shard, scope.keep_punctuation)).transpose()?;
        // Small frames would make the reads of a large corpus seek; a small one is in the page cache.
        let buffers = (workspace.memory / 3).min(snapshot.size(true) as usize / 4 + (4 << 20));
        let mut output = workspace.spill(WINDOWS, shard).create(bounds.len(), buffers)?;
        let (mut words, mut tags) = (Vec::new(), Vec::new());
        let (mut packed_words, mut packed_tags) = (Packed::default(), Packed::default());
        let (window, router, mut starts) = (scope.window(), Router::new(bounds), Vec::new());
        let context = |size| ContextWriter::new(snapshot, shard, *layout, size, scope.keep_punctuation);
        let mut contexts = scope.stretch_size.map(context).transpose()?;
        for block in word_scan.blocks((workspace.memory / 256).min(1 << 16)) {
            workspace.check()?;
            word_scan.read(&block, &mut words)?;
            packed_words.fill(layout.word, words.iter().map(|word| word.0));
            if let Some(scan) = &tag_scan {
                scan.read(&block, &mut tags)?;
                packed_tags.fill(layout.tag, tags.iter().map(|tag| tag.0.into()));
            }
            if let Some(contexts) = &mut contexts {
                contexts.read(&block, &words)?;
            }
            // The words that start a window, and its length, are found without a branch.
            starts.resize(words.len(), (0, 0, 0));
            let (mut first, mut len) = (words.len(), 0);
            for (start, &word) in words.iter().enumerate().skip(MARGIN).rev() {
                len = window.min(len + 1) * usize::from(word != WordId::NONE);
                starts[first - 1] = (start as u32, len as u8, 0);
                first -= usize::from((word > WordId::RARE) & (start < MARGIN + block.len()));
            }
            for (start, _, partition) in &mut starts[first..] {
                *partition = router.route(words[*start as usize]);
            }
            for &(start, len, partition) in &starts[first..] {
                let (start, len, partition) = (start as usize, len.into(), partition as usize);
                output.put(partition, |record| {
                    record.push(len as u8);
                    packed_words.copy(start, len, record);
                    packed_tags.copy(start, len, record);
                    if let Some(contexts) = &contexts {
                        let tag = tags.get(start - 1).copied().unwrap_or_default();
                        contexts.put(start, len, (words[start - 1], tag), record);
                    }
                })?;
            }
        }
        output.finish()
    }
}
