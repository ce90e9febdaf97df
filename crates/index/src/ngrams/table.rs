//! The repeated ngrams of one run, sorted, in chunks that each fit a task's memory.

use hashbrown::HashMap;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Result, SpillWriter, Workspace};
use serde::{Deserialize, Serialize};

use crate::{MAX_WINDOW, Mask, Tags, WordId};

const TABLE: &str = "ngrams";
/// What the stages after the table may hold for each ngram of a chunk.
const NODE_MEMORY: usize = 192;
/// Look-ups in a larger chunk miss the processor's cache.
pub(super) const MAX_CHUNK: usize = (1 << 20) - 1;
/// How many of a chunk's tag patterns are reported, to split all patterns evenly.
const SAMPLES: usize = 16;

/// Tags as bytes, which hash and compare in one step.
type PackedTags = [u8; 2 * MAX_WINDOW];

/// Words under a mask. Ngrams sort by their words, offset by offset, and a gap before any word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ngram {
    /// [`WordId::NONE`] outside the mask.
    pub words: [WordId; MAX_WINDOW],
    pub mask: Mask,
}

impl Ngram {
    pub(super) fn of_word(word: WordId) -> Self {
        let mut ngram = Self::default();
        ngram.fill(0, word);
        ngram
    }

    #[inline]
    pub(super) fn fill(&mut self, offset: usize, word: WordId) {
        (self.words[offset], self.mask) = (word, self.mask.with(offset));
    }

    #[inline]
    pub(super) fn clear(&mut self, offset: usize) {
        (self.words[offset], self.mask) = (WordId::NONE, self.mask.without(offset));
    }
}

/// One entry of a [`Table`].
pub struct Node<'a> {
    /// Its place in its chunk.
    pub index: u32,
    pub ngram: &'a Ngram,
    pub tags: &'a Tags,
    /// The place of `tags` among the chunk's patterns.
    pub pattern: usize,
    /// How often its words occur, under any tags.
    pub count: u64,
    /// What the writer added.
    pub payload: &'a [u8],
}

/// What the planner knows of a chunk.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    partition: usize,
    /// Its nodes are in this stream, and its patterns in the next.
    stream: usize,
    pub(super) first: (Ngram, Tags),
    /// The first word of its last ngram.
    last_word: WordId,
    /// How many earlier chunks have ngrams with its own first word. Only the [`Table`] knows.
    pub(super) earlier_with_word: usize,
    len: usize,
    pub(super) patterns: usize,
    pub(super) samples: Vec<Tags>,
}

/// Writes the part of a [`Table`] that comes from one partition, in a quarter of the task's memory.
pub struct TableWriter {
    output: SpillWriter,
    partition: usize,
    limit: usize,
    chunks: Vec<Chunk>,
    previous: Ngram,
    patterns: HashMap<PackedTags, u32>,
    last_pattern: (PackedTags, u32),
}

impl TableWriter {
    pub fn new(workspace: &Workspace, partition: usize) -> Result<Self> {
        Ok(Self {
            output: workspace.spill(TABLE, partition).create(0, workspace.memory / 16)?,
            partition,
            limit: (workspace.memory / NODE_MEMORY).clamp(4, MAX_CHUNK),
            chunks: Vec::new(),
            previous: Ngram::default(),
            patterns: HashMap::new(),
            last_pattern: Default::default(),
        })
    }

    /// Adds an ngram that sorts after all earlier ones, by its words and then its tags. `payload` may append
    /// up to 255 bytes.
    #[inline]
    pub fn push(
        &mut self,
        ngram: &Ngram,
        tags: &Tags,
        count: u64,
        payload: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        if self.chunks.last().is_none_or(|chunk| chunk.len == self.limit || chunk.patterns == self.limit / 4)
        {
            self.start_chunk(ngram, tags)?;
        }
        let chunk = self.chunks.last_mut().expect("one was started");
        let packed: PackedTags = bytemuck::cast(*tags);
        if chunk.len == 0 || packed != self.last_pattern.0 {
            let next = self.patterns.len() as u32;
            self.last_pattern = (packed, *self.patterns.entry(packed).or_insert(next));
            if self.last_pattern.1 == next {
                chunk.patterns += 1;
                self.output.put(chunk.stream + 1, |record| record.extend_from_slice(&packed))?;
            }
        }
        chunk.len += 1;
        // Only the words that differ from those at the same offsets of the ngram before are written.
        let differs = |offset: usize| u16::from(ngram.words[offset] != self.previous.words[offset]) << offset;
        let from = Mask((0..MAX_WINDOW).map(differs).sum::<u16>() & ngram.mask.0).with(MAX_WINDOW).first();
        self.output.put(chunk.stream, |record| {
            record.extend_from_slice(&(ngram.mask.0 | (from as u16) << 12).to_le_bytes());
            ngram.mask.starting_at(from).offsets().for_each(|offset| record.put_u32(ngram.words[offset].0));
            record.put_var(self.last_pattern.1.into());
            record.put_var(count);
            record.push(0);
            let start = record.len();
            payload(record);
            record[start - 1] = u8::try_from(record.len() - start).expect("a payload is short");
        })?;
        self.previous = *ngram;
        Ok(())
    }

    #[cold]
    fn start_chunk(&mut self, ngram: &Ngram, tags: &Tags) -> Result<()> {
        self.end_chunk()?;
        let (stream, _) = (self.output.add_stream(), self.output.add_stream());
        let (partition, first) = (self.partition, (*ngram, *tags));
        self.chunks.push(Chunk {
            partition,
            stream,
            first,
            last_word: WordId::NONE,
            earlier_with_word: 0,
            len: 0,
            patterns: 0,
            samples: Vec::new(),
        });
        Ok(())
    }

    fn end_chunk(&mut self) -> Result<()> {
        let Some(chunk) = self.chunks.last_mut() else { return Ok(()) };
        chunk.last_word = std::mem::take(&mut self.previous).words[0];
        let step = chunk.patterns.div_ceil(SAMPLES);
        let sampled = |&(_, id): &(PackedTags, u32)| id as usize % step == step / 2;
        chunk.samples = self
            .patterns
            .drain()
            .filter(sampled)
            .map(|(tags, _)| bytemuck::cast::<PackedTags, Tags>(tags))
            .collect();
        self.output.close(chunk.stream).and_then(|()| self.output.close(chunk.stream + 1))
    }

    pub fn finish(mut self) -> Result<Vec<Chunk>> {
        self.end_chunk()?;
        self.output.finish()?;
        Ok(self.chunks)
    }
}

/// Ngrams in order. It lives in scratch files, for one run.
#[derive(Serialize, Deserialize)]
pub struct Table {
    pub(super) chunks: Vec<Chunk>,
}

impl Table {
    /// Joins what each partition's [`TableWriter`] returned.
    pub fn new(partitions: Vec<Vec<Chunk>>) -> Self {
        let mut chunks = partitions.concat();
        for at in 1..chunks.len() {
            let (before, word) = (&chunks[at - 1], chunks[at].first.0.words[0]);
            let earlier = if before.first.0.words[0] == word { before.earlier_with_word } else { 0 };
            chunks[at].earlier_with_word = earlier + usize::from(before.last_word == word);
        }
        Self { chunks }
    }

    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// The number of ngrams in one chunk.
    pub fn len(&self, chunk: usize) -> usize {
        self.chunks[chunk].len
    }

    /// The number of ngrams in each chunk.
    pub fn sizes(&self) -> Vec<u64> {
        self.chunks.iter().map(|chunk| chunk.len as u64).collect()
    }

    /// The distinct tag patterns of one chunk.
    pub fn patterns(&self, chunk: usize, workspace: &Workspace) -> Result<Vec<Tags>> {
        let Chunk { partition, stream, patterns, .. } = self.chunks[chunk];
        let mut patterns = Vec::with_capacity(patterns);
        workspace.spill(TABLE, partition).read_records(stream + 1, |record| {
            patterns.push(bytemuck::cast::<PackedTags, Tags>(record.take_array()));
            Ok(())
        })?;
        Ok(patterns)
    }

    /// Calls `each` with every ngram of one chunk.
    #[inline]
    pub fn for_each(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(&Node) -> Result<()>,
    ) -> Result<()> {
        let Chunk { partition, stream, .. } = self.chunks[chunk];
        let (patterns, mut ngram, mut index) = (self.patterns(chunk, workspace)?, Ngram::default(), 0);
        workspace.spill(TABLE, partition).read_records(stream, |record| {
            let header = u16::from_le_bytes(record.take_array());
            let mask = Mask(header & 0xfff);
            for (offset, word) in ngram.words.iter_mut().enumerate() {
                word.0 &= u32::from(mask.has(offset)).wrapping_neg();
            }
            mask.starting_at((header >> 12).into())
                .offsets()
                .for_each(|offset| ngram.words[offset] = WordId(record.take_u32()));
            ngram.mask = mask;
            let (pattern, count, len) = (record.take_var() as usize, record.take_var(), record.take_u8());
            let payload = record.split_off(..len.into()).expect("a whole record");
            each(&Node { index, ngram: &ngram, tags: &patterns[pattern], pattern, count, payload })?;
            index += 1;
            Ok(())
        })
    }
}
