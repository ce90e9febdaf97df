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
use mwu_runtime::{Exchange, Job, Message, Result};
use serde::{Deserialize, Serialize};

use self::bonds::{Bonds, SumPairs, Thresholds};
use self::runs::FindRuns;
use self::stopwords::Stopwords;
use self::units::ListUnits;
use self::windows::{WindowCounts, WordCounts};
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::{AffinityOptions, ExtractOptions};

pub(crate) const COLUMNS: &[&str] = &["unit", "tags", "freq", "score"];

/// The bytes that a bond takes in a hash table that has just doubled.
const BOND_MEMORY: usize = 64;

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
    let (tokens, workspace) = (snapshot.size(true), job.workspace());
    job.require_room(tokens)?;
    // Enough to keep the workers busy, to sort each in one pass, and to hold a partition's words in their share.
    let for_pairs = tokens.div_ceil(workspace.memory as u64);
    let word_bytes = snapshot.vocabulary() * size_of::<WordCounts>() as u64;
    let for_words = word_bytes.div_ceil(workspace.share(SumPairs::WORDS).max(1) as u64);
    let partitions = (tokens >> 17).min(64).max(for_pairs).max(for_words).max(1);
    let plan = Arc::new(AffinityPlan {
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
        piece_len: workspace.share(FindRuns::BONDS) / BOND_MEMORY,
        partitions: partitions as u32,
    });
    let bonds = Bonds::find(job, plan.clone(), WindowCounts::count(job, &plan)?)?;
    let runs = Exchange::new(workspace, bonds.shards(), partitions as usize);
    let long_runs = job.run(&FindRuns { bonds, runs: runs.clone() }, &snapshot.shard_sizes())?;
    let listed = job.run(&ListUnits { listing, runs }, &plan.partition_sizes())?;
    let long_texts = listed.iter().map(|listed| &listed.overlong);
    if let overlong @ 1.. = long_runs.iter().chain(long_texts).sum::<u64>() {
        notes.push(
            format!("Runs of more than 10,000 words or 512 KiB are no units. Left out: {overlong}.").into(),
        );
    }
    Ok(listed.into_iter().map(|listed| listed.rows).collect())
}

/// What all stages agree on.
#[derive(Serialize, Deserialize)]
struct AffinityPlan {
    snapshot: Arc<Snapshot>,
    window: usize,
    keep_punctuation: bool,
    thresholds: Thresholds,
    stopwords: Stopwords,
    /// The most positions in a piece: so few that a bond for each of them fits [`FindRuns::BONDS`].
    piece_len: usize,
    partitions: u32,
}

impl AffinityPlan {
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

mwu_runtime::shares!(Text { PIECE = 1 / 16 });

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
