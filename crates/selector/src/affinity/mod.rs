//! Piao et al. (2006): words that share windows more often than chance are bonded, and a unit is a longest
//! run of bonded neighbours.
//!
//! No task holds the vocabulary or the set of bonds. `windows` counts the words and pairs of each piece of a
//! shard. `bonds` sums those counts, and sends each bond to the pieces that have its words side by side.
//! `runs` follows the bonds through the text, and `units` counts the runs that are alike.

mod bonds;
mod runs;
mod stopwords;
mod units;
mod windows;

use std::ops::Range;
use std::sync::Arc;

use mwu_grammar::WordClasses;
use mwu_index_core::scan::{MARGIN, Scan};
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::{Job, Message, Opt, Result, disk};
use serde::{Deserialize, Serialize};

use self::bonds::{Bonds, Thresholds};
use self::stopwords::Stopwords;
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::{AffinityOptions, ExtractOptions};

pub(crate) const COLUMNS: &[&str] = &["unit", "tags", "freq", "score"];

/// A word, and one that follows it.
type Pair = (WordId, WordId);

pub(crate) fn extract(
    job: &Job,
    listing: Arc<Listing>,
    classes: &WordClasses,
    own: &AffinityOptions,
    options: &ExtractOptions,
    notes: &mut Vec<Message>,
) -> Result<Vec<Sorted>> {
    let snapshot = &listing.snapshot.clone();
    snapshot.verify_vocabulary(job)?;
    let (tokens, memory) = (snapshot.size(true), job.workspace().memory as u64);
    disk::require_space(job.workspace().folder(), tokens, Opt::TempDir)?;
    // Enough to keep the workers busy, to sort each in one pass, and to hold a partition's words in a
    // quarter of a task's memory.
    let for_words = 4 * snapshot.vocabulary() * size_of::<windows::WordCounts>() as u64;
    let partitions = (tokens >> 17).min(64).max(tokens.max(for_words).div_ceil(memory)).max(1);
    let plan = Arc::new(Plan {
        snapshot: snapshot.clone(),
        window: own.window,
        keep_punctuation: options.keep_punctuation,
        thresholds: Thresholds {
            freq: own.min_freq,
            log_likelihood: own.min_log_likelihood,
            t_score: own.min_t_score,
        },
        stopwords: match &own.stopwords {
            Some(path) => Stopwords::read(snapshot, path, options.encoding_of_lists())?,
            None => Stopwords::usual(snapshot, classes)?,
        },
        piece_len: memory as usize / 128,
        partitions: partitions as u32,
    });
    let counted = job.run(&windows::CountWindows(plan.clone()), &snapshot.shard_sizes())?;
    let bonds = Bonds::find(job, plan.clone(), &counted)?;
    let long_runs = job.run(&runs::FindRuns(bonds), &snapshot.shard_sizes())?;
    let (sorted, long_texts): (_, Vec<u64>) =
        job.run(&units::ListUnits(plan.clone(), listing), &plan.partition_sizes())?.into_iter().unzip();
    if let overlong @ 1.. = long_runs.iter().chain(&long_texts).sum::<u64>() {
        notes.push(
            format!("Runs of more than 10,000 words or 512 KiB are no units. Left out: {overlong}.").into(),
        );
    }
    Ok(sorted)
}

/// What all stages agree on.
#[derive(Serialize, Deserialize)]
struct Plan {
    snapshot: Arc<Snapshot>,
    window: usize,
    keep_punctuation: bool,
    thresholds: Thresholds,
    stopwords: Stopwords,
    /// The most positions in a piece: so few that a bond for each of them fits in half a task's memory.
    piece_len: usize,
    partitions: u32,
}

impl Plan {
    #[inline]
    fn partition_of(&self, word: WordId) -> usize {
        (word.0 % self.partitions) as usize
    }

    /// A word's place among those of its partition.
    #[inline]
    fn place_of(&self, word: WordId) -> usize {
        (word.0 / self.partitions) as usize
    }

    fn partition_sizes(&self) -> Vec<u64> {
        vec![1; self.partitions as usize]
    }

    fn open(&self, shard: usize) -> Result<Text> {
        let Self { snapshot, keep_punctuation, .. } = self;
        // One occurrence of a word pairs with every other slot of the window.
        let least = self.thresholds.freq.div_ceil(self.window as u64 - 1);
        let mut word_scan = snapshot.scan_words(shard, least, *keep_punctuation)?;
        word_scan.map(|word| if self.stopwords.lists(word) { WordId::RARE } else { word });
        let tag_scan =
            snapshot.is_tagged().then(|| snapshot.scan_tags(shard, *keep_punctuation)).transpose()?;
        let pieces = word_scan.blocks(self.piece_len).collect::<Vec<_>>().into_iter();
        Ok(Text { word_scan, tag_scan, pieces, words: Vec::new(), tags: Vec::new() })
    }
}

/// One shard, a piece at a time. A word that is known to have no bond reads as [`WordId::RARE`].
struct Text {
    word_scan: Scan<WordId>,
    tag_scan: Option<Scan<TagId>>,
    pieces: std::vec::IntoIter<Range<usize>>,
    words: Vec<WordId>,
    tags: Vec<TagId>,
}

impl Text {
    /// Reads the next piece, and returns its place in `words` and `tags`, between their margins.
    fn next_piece(&mut self) -> Result<Option<Range<usize>>> {
        let Some(piece) = self.pieces.next() else { return Ok(None) };
        self.word_scan.read(&piece, &mut self.words)?;
        match &self.tag_scan {
            Some(scan) => scan.read(&piece, &mut self.tags)?,
            None => self.tags.resize(self.words.len(), TagId::NONE),
        }
        Ok(Some(MARGIN..MARGIN + piece.len()))
    }

    /// The word at `at` and the next, if they could be bonded.
    #[inline]
    fn neighbours(&self, at: usize) -> Option<Pair> {
        let (first, second) = (self.words[at], self.words[at + 1]);
        (first.min(second) > WordId::RARE).then_some((first, second))
    }
}
