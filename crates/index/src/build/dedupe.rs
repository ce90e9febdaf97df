//! Drops every sentence that repeats an earlier one.
//!
//! Sentences are known by a 128-bit hash of their words. The hashes are sorted, a range at a time, and the
//! new shards that hold a repeat are written again without it.

use std::sync::Arc;

use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::collector::Collector;
use super::replay::{Item, replay};
use super::{Purpose, Recipe, Target};
use crate::store::file::Syncs;
use crate::store::manifest::{ShardEntry, Snapshot};

const RANGES: usize = 32;

/// Sentences sort by their hashes, and those that are equal in the order of the corpus.
struct Sentence {
    hash: u128,
    first_shard: u32,
    /// Its first position in its first shard.
    start: u32,
    last_shard: u32,
}

impl Packed for Sentence {
    fn put(&self, record: &mut Vec<u8>) {
        record.extend(self.hash.to_be_bytes());
        [self.first_shard, self.start, self.last_shard].into_iter().for_each(|number| record.put_u32(number));
    }

    fn take(record: &mut &[u8]) -> Self {
        let hash = u128::from_be_bytes(record.take_array());
        Self { hash, first_shard: record.take_u32(), start: record.take_u32(), last_shard: record.take_u32() }
    }
}

/// A position from which a shard must drop the rest of a sentence.
#[derive(Serialize, Deserialize)]
struct Repeat {
    start: u32,
}

/// The shards without repeats, and the number of those. The first `old_shards` have none.
pub(super) fn remove_duplicates(
    job: &Job,
    snapshot: &Arc<Snapshot>,
    old_shards: usize,
    target: &Target,
    purpose: Purpose,
) -> Result<(Vec<ShardEntry>, u64)> {
    let sizes = snapshot.shard_sizes();
    let sentences = Exchange::new(job.workspace(), sizes.len(), RANGES);
    job.run(&Hash { snapshot: snapshot.clone(), sentences: sentences.clone() }, &sizes)?;
    let repeats = Exchange::new(job.workspace(), RANGES, sizes.len());
    let range_sizes = [snapshot.totals().sentences / RANGES as u64; RANGES];
    let found = job.run(&Find { sentences, repeats: repeats.clone() }, &range_sizes)?;
    let recipe = Recipe::of_shards(snapshot, purpose);
    let rewrite = Rewrite { snapshot: snapshot.clone(), target: target.clone(), recipe, old_shards, repeats };
    let rewritten = job.run(&rewrite, &sizes[old_shards..])?;
    let shards = snapshot.manifest.shards[..old_shards].iter().cloned().chain(rewritten.concat()).collect();
    Ok((shards, found.iter().sum()))
}

#[derive(Serialize, Deserialize)]
struct Hash {
    snapshot: Arc<Snapshot>,
    sentences: Exchange<Sentence, ByHand>,
}

mwu_runtime::register!(Hash);
mwu_runtime::shares!(Hash {
    /// The dictionaries of one shard, which took no more when it was built.
    TEXTS = 3 / 4,
    OUTPUT = 1 / 8,
});

impl Stage for Hash {
    const STEP: &str = "Hashing sentences";
    const UNIT: &str = "tokens";
    type Report = ();

    /// Sends each sentence that starts in this shard to the range of its hash.
    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let snapshot = &self.snapshot;
        let (shards, lemmas) = (&snapshot.manifest.shards, snapshot.manifest.settings.lemmas);
        let mut output = self.sentences.sender(shard, Self::OUTPUT, workspace)?;
        let mut is_foreign = shard > 0 && shards[shard - 1].ends_open;
        let (mut start, mut hasher) = (None, Xxh3Default::new());
        for current in shard..shards.len() {
            replay(snapshot, current, None, |item| match item {
                Item::Token { position, word, token }
                    if !is_foreign && (current == shard || start.is_some()) =>
                {
                    start.get_or_insert(position as u32);
                    // Sentences with the same lemmas need not be the same.
                    [word, "\0", if lemmas { token.form } else { "" }, "\0"]
                        .iter()
                        .for_each(|text| hasher.update(text.as_bytes()));
                    Ok(())
                }
                Item::SentenceEnd => {
                    is_foreign = false;
                    let Some(start) = start.take() else { return Ok(()) };
                    let hash = hasher.digest128();
                    hasher.reset();
                    let sentence =
                        Sentence { hash, first_shard: shard as u32, start, last_shard: current as u32 };
                    output.send(hash as usize % RANGES, &sentence)
                }
                _ => Ok(()),
            })?;
            if start.is_none() {
                break;
            }
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct Find {
    sentences: Exchange<Sentence, ByHand>,
    repeats: Exchange<Repeat>,
}

mwu_runtime::register!(Find);
mwu_runtime::shares!(Find { SORTER = 1 / 2, OUTPUT = 1 / 8 });

impl Stage for Find {
    const STEP: &str = "Finding repeats";
    const UNIT: &str = "sentences";
    /// The number of sentences that repeat an earlier one.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.sentences.receive(range, workspace, |_, sentence| sorter.push(|record| sentence.put(record)))?;
        let mut merge = sorter.into_merge()?;
        let mut output = self.repeats.sender(range, Self::OUTPUT, workspace)?;
        let (mut previous, mut repeats) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let Sentence { hash, first_shard, start, last_shard } = Sentence::take(&mut record);
            if previous.replace(hash) == Some(hash) {
                for shard in first_shard..=last_shard {
                    output.send(
                        shard as usize,
                        &Repeat { start: if shard == first_shard { start } else { 0 } },
                    )?;
                }
                repeats += 1;
            }
        }
        output.finish().map(|()| repeats)
    }
}

/// Has a task for each new shard.
#[derive(Serialize, Deserialize)]
struct Rewrite {
    snapshot: Arc<Snapshot>,
    target: Target,
    recipe: Recipe,
    old_shards: usize,
    repeats: Exchange<Repeat>,
}

mwu_runtime::register!(Rewrite);
mwu_runtime::shares!(Rewrite {
    COLLECTOR = 3 / 4,
    /// The dictionaries of the shard that is read, and a bit for each of its positions.
    SOURCE = 1 / 4,
});

impl Stage for Rewrite {
    const STEP: &str = "Dropping repeats";
    const UNIT: &str = "tokens";
    type Report = Vec<ShardEntry>;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Vec<ShardEntry>> {
        let (Self { snapshot, target, .. }, shard) = (self, self.old_shards + task);
        let entry = &snapshot.manifest.shards[shard];
        let mut starts = vec![0u64; entry.positions as usize / 64 + 1];
        self.repeats.receive(shard, workspace, |_, Repeat { start }| {
            starts[start as usize / 64] |= 1 << (start % 64);
            Ok(())
        })?;
        if starts.iter().all(|&bits| bits == 0) {
            return Ok(vec![entry.clone()]);
        }
        let (mut syncs, name) = (Syncs::new(target.durable), format!("deduped-{task:05}"));
        let mut collector =
            Collector::new(target, &self.recipe, &mut syncs, name, workspace.share(Self::COLLECTOR));
        let mut is_dropping = false;
        replay(snapshot, shard, None, |item| {
            match item {
                Item::Token { position, .. } => {
                    is_dropping |= starts[position / 64] >> (position % 64) & 1 == 1
                }
                Item::SentenceEnd => is_dropping = false,
                _ => {}
            }
            if !(is_dropping && matches!(item, Item::Token { .. })) {
                item.give_to(&mut collector);
            }
            Ok(())
        })?;
        let shards = collector.finish()?;
        syncs.wait().map(|()| shards)
    }
}
