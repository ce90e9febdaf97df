//! Counts the windows that hold each word and each pair, a piece of a shard at a time.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::WordId;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, SpillWriter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::{Pair, Plan, Text};

const COUNTED: &str = "windows-counted";

/// The streams for a partition: its words, and the pairs that start with them.
fn streams(partition: usize) -> (usize, usize) {
    (2 * partition, 2 * partition + 1)
}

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

/// Of one piece, whose counts fit 32 bits as a shard has fewer than 2²⁴ positions.
#[derive(Clone, Copy, Default)]
pub(super) struct PairCounts {
    pub windows: u32,
    /// Occurrences at any distance within a window.
    pub freq: u32,
    /// Whether the piece has the two side by side, and so must hear of their bond.
    pub is_adjacent: bool,
}

impl PairCounts {
    pub fn put(self, record: &mut Vec<u8>) {
        record.put_var(self.windows.into());
        record.put_var(u64::from(self.freq) << 1 | u64::from(self.is_adjacent));
    }

    pub fn take(record: &mut &[u8]) -> Self {
        let (windows, rest) = (record.take_var() as u32, record.take_var());
        Self { windows, freq: (rest >> 1) as u32, is_adjacent: rest & 1 == 1 }
    }
}

#[inline]
pub(super) fn put_pair(record: &mut Vec<u8>, (first, second): Pair) {
    record.put_u32(first.0);
    record.put_u32(second.0);
}

#[inline]
pub(super) fn take_pair(record: &mut &[u8]) -> Pair {
    (WordId(record.take_u32()), WordId(record.take_u32()))
}

/// The counts over the whole corpus of each word of a partition, by its place.
pub(super) fn sum_words(plan: &Plan, partition: usize, workspace: &Workspace) -> Result<Vec<WordCounts>> {
    let mut words = Vec::new();
    workspace.receive(COUNTED, plan.snapshot.shard_sizes().len(), streams(partition).0, |_, record| {
        let place = record.take_var() as usize;
        words.resize(words.len().max(place + 1), WordCounts::default());
        words[place].windows += record.take_var();
        words[place].closed_lead += i64::from(record.take_u32().cast_signed());
        Ok(())
    })?;
    Ok(words)
}

/// Calls `each` with a shard, one of its pieces, a pair of the partition, and counts from that piece. A piece
/// may send a pair more than once.
pub(super) fn for_each_pair(
    plan: &Plan,
    partition: usize,
    workspace: &Workspace,
    mut each: impl FnMut(usize, u32, Pair, PairCounts) -> Result<()>,
) -> Result<()> {
    workspace.receive(COUNTED, plan.snapshot.shard_sizes().len(), streams(partition).1, |shard, record| {
        each(shard, record.take_var() as u32, take_pair(record), PairCounts::take(record))
    })
}

pub(super) fn discard(job: &Job, plan: &Plan) -> Result<()> {
    job.discard(COUNTED, plan.snapshot.shard_sizes().len())
}

/// What a shard has.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Counted {
    pub windows: u64,
    pub pieces: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CountWindows(pub(super) Arc<Plan>);

mwu_runtime::register!(CountWindows);

impl Stage for CountWindows {
    const STEP: &str = "Counting windows";
    const UNIT: &str = "tokens";
    type Report = Counted;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Counted> {
        let plan = &*self.0;
        let mut text = plan.open(shard)?;
        let mut counter = Counter {
            plan,
            output: workspace.exchange(COUNTED, shard, streams(plan.partitions as usize).0)?,
            words: HashMap::new(),
            pairs: HashMap::new(),
            counted: Counted::default(),
        };
        // Two tables that have just doubled stay within a third of the memory.
        let capacity = (workspace.memory / 384).min(1 << 20);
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
        counter.output.finish()?;
        Ok(counter.counted)
    }
}

struct Counter<'a> {
    plan: &'a Plan,
    output: SpillWriter,
    /// Windows, and the lead of the closed classes.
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
            self.output.put(streams(self.plan.partition_of(word)).0, |record| {
                record.put_var(self.plan.place_of(word) as u64);
                record.put_var(windows.into());
                record.put_u32(closed_lead.cast_unsigned());
            })?;
        }
        self.pairs.drain().try_for_each(|(pair, counts)| {
            self.output.put(streams(self.plan.partition_of(pair.0)).1, |record| {
                record.put_var(self.counted.pieces.into());
                put_pair(record, pair);
                counts.put(record);
            })
        })
    }
}
