//! The stretch and the document of each position of a text, in half a byte a position.

use std::ops::Range;

use mwu_runtime::Result;
use mwu_runtime::os::prefetch;

use crate::{Snapshot, WordId};

/// Where an occurrence starts. Neither number falls as the corpus goes on, and two occurrences have the same one
/// exactly if they share that stretch or document.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub stretch: u64,
    pub document: u64,
}

/// Sixty-four positions: the place before them, and a bit for each that starts a stretch or a document.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Block {
    before: Place,
    starts: Place,
}

/// The blocks in a run, which mostly starts nothing. The runs of a large text stay in the cache.
const RUN: usize = 8;

/// What a reader of one shard needs to tell the [`Place`] of its words.
pub struct ShardPlaces {
    earlier_words: u64,
    earlier_documents: u64,
    starts: Vec<u32>,
}

impl ShardPlaces {
    pub fn new(snapshot: &Snapshot, shard: usize, keep_punctuation: bool) -> Result<Self> {
        let (mut earlier_words, mut earlier_documents) = (0, 0);
        for entry in &snapshot.manifest.shards[..shard] {
            earlier_words += if keep_punctuation { entry.totals.tokens } else { entry.totals.words };
            earlier_documents += entry.totals.documents + u64::from(entry.leaves_document_empty);
        }
        Ok(Self { earlier_words, earlier_documents, starts: snapshot.document_starts(shard)? })
    }

    /// The place of the word at `position`, before which the shard has `words` others.
    pub fn get(&self, position: usize, words: u64, stretch_size: u64) -> Place {
        let started = self.starts.partition_point(|&start| start as usize <= position) as u64;
        Place {
            stretch: (self.earlier_words + words) / stretch_size,
            document: self.earlier_documents + started,
        }
    }
}

pub(super) struct Places {
    blocks: Vec<Block>,
    /// The place of all the positions of each run, if they share one.
    runs: Vec<Option<Place>>,
}

impl Places {
    /// The places of `words`, which stand at the positions `range` of the corpus.
    pub fn new(
        snapshot: &Snapshot,
        range: Range<u64>,
        words: &[WordId],
        stretch_size: u64,
        keep_punctuation: bool,
    ) -> Result<Self> {
        let mut blocks = vec![Block::default(); words.len().div_ceil(64)];
        let (mut earlier_words, mut document) = (0, 0);
        let shards = snapshot.shard_ranges().enumerate();
        let within =
            shards.filter(|(_, positions)| range.start < positions.end && positions.start < range.end);
        for (shard, positions) in within {
            let own = ShardPlaces::new(snapshot, shard, keep_punctuation)?;
            if let Some(skipped) = range.start.checked_sub(positions.start) {
                earlier_words =
                    own.earlier_words + snapshot.words_among(shard, skipped as usize, keep_punctuation)?;
                document = own.earlier_documents;
            }
            for start in own.starts {
                match (positions.start + u64::from(start)).checked_sub(range.start) {
                    None => document += 1,
                    Some(at) if at < words.len() as u64 => {
                        blocks[at as usize / 64].starts.document |= 1 << (at % 64)
                    }
                    Some(_) => {}
                }
            }
        }
        // A stretch starts at its first word, so the count starts from the stretch of the last word before.
        let mut stretch = earlier_words.div_ceil(stretch_size);
        let mut left = stretch * stretch_size - earlier_words;
        for (block, words) in blocks.iter_mut().zip(words.chunks(64)) {
            block.before = Place { stretch, document };
            document += u64::from(block.starts.document.count_ones());
            let len = words.iter().filter(|&&word| word != WordId::NONE).count() as u64;
            if len <= left {
                left -= len;
                continue;
            }
            for (at, _) in words.iter().enumerate().filter(|&(_, &word)| word != WordId::NONE) {
                if left == 0 {
                    (stretch, left) = (stretch + 1, stretch_size);
                    block.starts.stretch |= 1 << at;
                }
                left -= 1;
            }
        }
        let starts_nothing = |block: &Block| block.starts.stretch | block.starts.document == 0;
        let runs =
            blocks.chunks(RUN).map(|run| run.iter().all(starts_nothing).then_some(run[0].before)).collect();
        Ok(Self { blocks, runs })
    }

    /// Starts to load what [`get`](Self::get) may read.
    #[inline]
    pub fn prefetch(&self, at: usize) {
        prefetch(&self.runs, at / 64 / RUN);
        prefetch(&self.blocks, at / 64);
    }

    #[inline]
    pub fn get(&self, at: usize) -> Place {
        if let Some(place) = self.runs[at / 64 / RUN] {
            return place;
        }
        let Block { before, starts } = self.blocks[at / 64];
        let up_to = |starts: u64| u64::from((starts << (63 - at % 64)).count_ones());
        Place {
            stretch: before.stretch + up_to(starts.stretch),
            document: before.document + up_to(starts.document),
        }
    }
}
