//! Counts the windows that hold each word and each pair, a piece of a shard at a time.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::WordId;
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::{AffinityPlan, Pair, Text};

/// The bytes for one word and one pair, in hash tables that have just doubled.
const ENTRY_MEMORY: usize = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct WordCounts {
    pub windows: u64,
    /// Occurrences that are tagged with a closed class, less the others.
    closed_lead: i64,
}

impl WordCounts {
    pub fn is_mostly_closed(self) -> bool {
        self.closed_lead > 0
    }
}

/// What one piece adds to the [`WordCounts`] of the word at `place` in the receiving partition.
#[derive(Serialize, Deserialize)]
struct WordInPiece {
    place: u32,
    windows: u32,
    closed_lead: i32,
}

/// The counts of a pair in one piece. They fit 32 bits, as a shard has fewer than 2²⁴ positions.
#[derive(Clone, Copy, Default)]
pub(super) struct PairCounts {
    pub windows: u32,
    /// Occurrences at any distance within a window.
    pub freq: u32,
    /// Whether the piece has the two side by side, and so must hear of their bond.
    pub is_adjacent: bool,
}

/// What a piece says of a pair, which it may do more than once. These sort by the pair, and then by the piece.
pub(super) struct PairInPiece {
    pub pair: Pair,
    pub piece: u32,
    pub counts: PairCounts,
}

impl Packed for PairInPiece {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u64(u64::from(self.pair.0.0) << 32 | u64::from(self.pair.1.0));
        // Most numbers fit one byte. The others follow the greatest byte, which keeps the order.
        match u8::try_from(self.piece) {
            Ok(piece) if piece < u8::MAX => record.push(piece),
            _ => {
                record.push(u8::MAX);
                record.put_u32(self.piece);
            }
        }
        record.put_var(self.counts.windows.into());
        record.put_var(u64::from(self.counts.freq) << 1 | u64::from(self.counts.is_adjacent));
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let pair = (WordId(record.take_u32()), WordId(record.take_u32()));
        let piece = match record.take_u8() {
            u8::MAX => record.take_u32(),
            piece => piece.into(),
        };
        let (windows, rest) = (record.take_var() as u32, record.take_var());
        Self {
            pair,
            piece,
            counts: PairCounts { windows, freq: (rest >> 1) as u32, is_adjacent: rest & 1 == 1 },
        }
    }
}

/// What each shard has sent to each partition.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WindowCounts {
    words: Exchange<WordInPiece>,
    /// A pair goes to the partition of its first word. Each shard numbers its own pieces.
    pub pairs: Exchange<PairInPiece, ByHand>,
    pub shards: Vec<Counted>,
}

impl WindowCounts {
    pub fn count(job: &Job, plan: &Arc<AffinityPlan>) -> Result<Self> {
        let (sizes, partitions) = (plan.snapshot.shard_sizes(), plan.partitions as usize);
        let stage = CountWindows {
            plan: plan.clone(),
            words: Exchange::new(job.workspace(), sizes.len(), partitions),
            pairs: Exchange::new(job.workspace(), sizes.len(), partitions),
        };
        Ok(Self { shards: job.run(&stage, &sizes)?, words: stage.words, pairs: stage.pairs })
    }

    /// The counts over the whole corpus of each word of a partition, by its place.
    pub fn sum_words(&self, partition: usize, workspace: &Workspace) -> Result<Vec<WordCounts>> {
        let mut words = Vec::new();
        self.words.receive(partition, workspace, |_, WordInPiece { place, windows, closed_lead }| {
            let place = place as usize;
            words.resize(words.len().max(place + 1), WordCounts::default());
            words[place].windows += u64::from(windows);
            words[place].closed_lead += i64::from(closed_lead);
            Ok(())
        })?;
        Ok(words)
    }
}

/// What a shard has.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Counted {
    pub windows: u64,
    pub pieces: u32,
}

#[derive(Serialize, Deserialize)]
struct CountWindows {
    plan: Arc<AffinityPlan>,
    words: Exchange<WordInPiece>,
    pairs: Exchange<PairInPiece, ByHand>,
}

mwu_runtime::register!(CountWindows);
mwu_runtime::shares!(CountWindows { TEXT = Text, TABLES = 1 / 3, WORDS = 1 / 16, PAIRS = 1 / 16 });

impl Stage for CountWindows {
    const STEP: &str = "Counting windows";
    const UNIT: &str = "tokens";
    type Report = Counted;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Counted> {
        let plan = &*self.plan;
        let mut text = plan.open(shard)?;
        let mut counter = Counter {
            plan,
            word_output: self.words.sender(shard, Self::WORDS, workspace)?,
            pair_output: self.pairs.sender(shard, Self::PAIRS, workspace)?,
            words: HashMap::new(),
            pairs: HashMap::new(),
            counted: Counted::default(),
        };
        let capacity = (workspace.share(Self::TABLES) / ENTRY_MEMORY).min(1 << 20);
        while let Some(piece) = text.next_piece()? {
            workspace.check()?;
            // This bond tells whether the piece starts inside a run.
            if let Some(pair) = text.neighbours(piece.start - 1) {
                counter.pairs.entry(pair).or_default().is_adjacent = true;
            }
            for at in piece.filter(|&at| text.words[at] != WordId::NONE) {
                counter.count(&text, at);
                if counter.pairs.len().max(counter.words.len()) > capacity {
                    counter.send()?;
                }
            }
            counter.send()?;
            counter.counted.pieces += 1;
        }
        counter.word_output.finish()?;
        counter.pair_output.finish()?;
        Ok(counter.counted)
    }
}

struct Counter<'a> {
    plan: &'a AffinityPlan,
    word_output: Sender<WordInPiece>,
    pair_output: Sender<PairInPiece, ByHand>,
    /// The windows that hold each word, and the lead of the closed classes among its tags.
    words: HashMap<WordId, (u32, i32)>,
    pairs: HashMap<Pair, PairCounts>,
    counted: Counted,
}

impl Counter<'_> {
    /// A window counts once for a word or a pair however often it holds them. So it is credited to the first
    /// occurrence of the word in it, and to the first occurrence of the pair's second word after that.
    #[inline]
    fn count(&mut self, text: &Text, at: usize) {
        let (reach, word) = (self.plan.window - 1, text.words[at]);
        let before = text.words[at - reach..at].iter().rev().take_while(|&&other| other != WordId::NONE);
        let after = &text.words[at + 1..=at + reach];
        let after = &after[..after.iter().position(|&other| other == WordId::NONE).unwrap_or(reach)];
        // The windows that hold this word start at least so many words before it.
        let nearest = (reach - after.len()).min(before.clone().count());
        self.counted.windows += u64::from(nearest == 0);
        if word == WordId::RARE {
            return;
        }
        let farthest = before.take_while(|&&other| other != word).count();
        let windows = |farthest: usize| (farthest + 1).saturating_sub(nearest) as u32;

        let (word_windows, closed_lead) = self.words.entry(word).or_default();
        *word_windows += windows(farthest);
        *closed_lead += if self.plan.stopwords.is_closed(text.tags[at]) { 1 } else { -1 };
        for (gap, &second) in after.iter().enumerate().filter(|&(_, &second)| second != WordId::RARE) {
            let counts = self.pairs.entry((word, second)).or_default();
            counts.freq += 1;
            counts.is_adjacent |= gap == 0;
            if !after[..gap].contains(&second) {
                counts.windows += windows(farthest.min(reach - 1 - gap));
            }
        }
    }

    fn send(&mut self) -> Result<()> {
        for (word, (windows, closed_lead)) in self.words.drain() {
            let place = self.plan.place_of(word) as u32;
            self.word_output
                .send(self.plan.partition_of(word), &WordInPiece { place, windows, closed_lead })?;
        }
        let piece = self.counted.pieces;
        self.pairs.drain().try_for_each(|(pair, counts)| {
            self.pair_output.send(self.plan.partition_of(pair.0), &PairInPiece { pair, piece, counts })
        })
    }
}
