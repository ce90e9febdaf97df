//! The repeated ngrams of one run, sorted, in chunks that each fit a task's memory.

use hashbrown::HashMap;
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Result, Sender, Workspace};
use serde::{Deserialize, Serialize};

use super::Ngram;
use crate::{MAX_WINDOW, Mask, Tags, WordId};

/// What the stages after the table may hold for each ngram of a chunk.
const NODE_MEMORY: usize = 192;
/// Look-ups in a larger chunk miss the processor's cache.
pub(super) const MAX_CHUNK: usize = (1 << 20) - 1;

/// Tags as bytes, which hash and compare in one step.
type PackedTags = [u8; 2 * MAX_WINDOW];

/// The tags of some of a chunk's ngrams.
struct ChunkPattern(PackedTags);

impl Packed for ChunkPattern {
    fn put(&self, record: &mut Vec<u8>) {
        record.extend_from_slice(&self.0);
    }

    fn take(record: &mut &[u8]) -> Self {
        Self(record.take_array())
    }
}

/// One entry of a [`Table`].
pub struct Node<'a> {
    /// Its place in its chunk.
    pub index: u32,
    pub ngram: &'a Ngram,
    pub tags: &'a Tags,

    /// How often its words occur, under any tags.
    pub count: u64,
    /// What the writer added.
    pub payload: &'a [u8],
}

impl Node<'_> {
    /// Only the words that differ from those at the same offsets of `previous` are written.
    #[inline]
    fn put(
        ngram: &Ngram,
        previous: &Ngram,
        pattern: u32,
        count: u64,
        payload: impl FnOnce(&mut Vec<u8>),
        record: &mut Vec<u8>,
    ) {
        let differs = |offset: usize| u16::from(ngram.words[offset] != previous.words[offset]) << offset;
        let from = Mask((0..MAX_WINDOW).map(differs).sum::<u16>() & ngram.mask.0).with(MAX_WINDOW).first();
        record.extend_from_slice(&(ngram.mask.0 | (from as u16) << 12).to_le_bytes());
        ngram.mask.starting_at(from).offsets().for_each(|offset| record.put_u32(ngram.words[offset].0));
        record.put_var(pattern.into());
        record.put_var(count);
        record.extend([0; 2]);
        let start = record.len();
        payload(record);
        let len = u16::try_from(record.len() - start).expect("a payload is short");
        record[start - 2..start].copy_from_slice(&len.to_le_bytes());
    }

    /// `ngram` holds the previous ngram, and becomes this one.
    #[inline(always)]
    fn take<'a, 'b: 'a>(
        record: &mut &'b [u8],
        index: u32,
        ngram: &'a mut Ngram,
        patterns: &'a [Tags],
    ) -> Node<'a> {
        let header = u16::from_le_bytes(record.take_array());
        let mask = Mask(header & 0xfff);
        for (offset, word) in ngram.words.iter_mut().enumerate() {
            word.0 &= u32::from(mask.has(offset)).wrapping_neg();
        }
        mask.starting_at((header >> 12).into())
            .offsets()
            .for_each(|offset| ngram.words[offset] = WordId(record.take_u32()));
        ngram.mask = mask;
        let (pattern, count, len) =
            (record.take_var() as usize, record.take_var(), u16::from_le_bytes(record.take_array()));
        let payload = record.split_off(..len.into()).expect("a whole record");
        Node { index, ngram, tags: &patterns[pattern], count, payload }
    }
}

/// Where each partition puts its chunks of a [`Table`].
#[derive(Clone, Serialize, Deserialize)]
pub struct TableParts {
    nodes: Exchange<Node<'static>, ByHand>,
    patterns: Exchange<ChunkPattern, ByHand>,
}

impl TableParts {
    pub fn new(workspace: &Workspace, partitions: usize) -> Self {
        Self {
            nodes: Exchange::new(workspace, partitions, 0),
            patterns: Exchange::new(workspace, partitions, 0),
        }
    }
}

/// What the planner knows of a chunk.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk {
    partition: usize,
    /// Its place among the chunks of its partition.
    number: usize,
    pub(super) first: Ngram,
    /// The first word of its last ngram.
    last_word: WordId,
    /// How many earlier chunks have ngrams with its own first word. Only the [`Table`] knows.
    pub(super) earlier_with_word: usize,
    len: usize,
    patterns: usize,
}

/// Writes the part of a [`Table`] that comes from one partition.
pub struct TableWriter {
    nodes: Sender<Node<'static>, ByHand>,
    new_patterns: Sender<ChunkPattern, ByHand>,
    partition: usize,
    limit: usize,
    chunks: Vec<Chunk>,
    previous: Ngram,
    patterns: HashMap<PackedTags, u32>,
    last_pattern: (PackedTags, u32),
}

mwu_runtime::shares!(TableWriter { NODES = 1 / 32, NEW_PATTERNS = 1 / 32, KNOWN_PATTERNS = 1 / 8 });

impl TableWriter {
    pub fn new(parts: &TableParts, partition: usize, workspace: &Workspace) -> Result<Self> {
        Ok(Self {
            nodes: parts.nodes.sender(partition, Self::NODES, workspace)?,
            new_patterns: parts.patterns.sender(partition, Self::NEW_PATTERNS, workspace)?,
            partition,
            limit: (workspace.memory / NODE_MEMORY).clamp(4, MAX_CHUNK),
            chunks: Vec::new(),
            previous: Ngram::default(),
            patterns: HashMap::new(),
            last_pattern: Default::default(),
        })
    }

    /// Adds an ngram that sorts after all earlier ones. `payload` may append up to 255 bytes.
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
            self.start_chunk(ngram)?;
        }
        let chunk = self.chunks.last_mut().expect("one was started");
        let packed: PackedTags = bytemuck::cast(*tags);
        if chunk.len == 0 || packed != self.last_pattern.0 {
            let next = self.patterns.len() as u32;
            self.last_pattern = (packed, *self.patterns.entry(packed).or_insert(next));
            if self.last_pattern.1 == next {
                chunk.patterns += 1;
                self.new_patterns.send(chunk.number, &ChunkPattern(packed))?;
            }
        }
        chunk.len += 1;
        self.nodes.send_packed(chunk.number, |record| {
            Node::put(ngram, &self.previous, self.last_pattern.1, count, payload, record)
        })?;
        self.previous = *ngram;
        Ok(())
    }

    #[cold]
    fn start_chunk(&mut self, ngram: &Ngram) -> Result<()> {
        self.end_chunk()?;
        let (number, _) = (self.nodes.add_receiver(), self.new_patterns.add_receiver());
        let (partition, first) = (self.partition, *ngram);
        self.chunks.push(Chunk {
            partition,
            number,
            first,
            last_word: WordId::NONE,
            earlier_with_word: 0,
            len: 0,
            patterns: 0,
        });
        Ok(())
    }

    fn end_chunk(&mut self) -> Result<()> {
        let Some(chunk) = self.chunks.last_mut() else { return Ok(()) };
        chunk.last_word = std::mem::take(&mut self.previous).words[0];
        self.patterns.clear();
        self.nodes.close(chunk.number).and_then(|()| self.new_patterns.close(chunk.number))
    }

    pub fn finish(mut self) -> Result<Vec<Chunk>> {
        self.end_chunk()?;
        self.nodes.finish()?;
        self.new_patterns.finish()?;
        Ok(self.chunks)
    }
}

/// Ngrams in order, for one run.
#[derive(Serialize, Deserialize)]
pub struct Table {
    parts: TableParts,
    pub(super) chunks: Vec<Chunk>,
}

mwu_runtime::shares!(Table {
    /// The tag patterns of the chunk that is being read.
    PATTERNS = 1 / 24,
});

impl Table {
    /// Joins what each partition's [`TableWriter`] returned.
    pub fn new(parts: TableParts, partitions: Vec<Vec<Chunk>>) -> Self {
        let mut chunks = partitions.concat();
        for at in 1..chunks.len() {
            let (before, word) = (&chunks[at - 1], chunks[at].first.words[0]);
            let earlier = if before.first.words[0] == word { before.earlier_with_word } else { 0 };
            chunks[at].earlier_with_word = earlier + usize::from(before.last_word == word);
        }
        Self { parts, chunks }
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
    fn patterns(&self, chunk: usize) -> Result<Vec<Tags>> {
        let Chunk { partition, number, patterns, .. } = self.chunks[chunk];
        let mut patterns = Vec::with_capacity(patterns);
        self.parts.patterns.receive_from(partition, number, |ChunkPattern(tags)| {
            patterns.push(bytemuck::cast::<PackedTags, Tags>(tags));
            Ok(())
        })?;
        Ok(patterns)
    }

    /// Calls `each` with every ngram of one chunk.
    #[inline]
    pub fn for_each(&self, chunk: usize, mut each: impl FnMut(&Node) -> Result<()>) -> Result<()> {
        let Chunk { partition, number, .. } = self.chunks[chunk];
        let (patterns, mut ngram, mut index) = (self.patterns(chunk)?, Ngram::default(), 0);
        self.parts.nodes.frames_from(partition, number, |mut frame| {
            while !frame.is_empty() {
                each(&Node::take(&mut frame, index, &mut ngram, &patterns))?;
                index += 1;
            }
            Ok(())
        })
    }
}
