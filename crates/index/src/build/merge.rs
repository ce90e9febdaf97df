//! Merges the small shards that appending leaves, since each costs every later query and append.

use mwu_runtime::{Job, Result};

use super::collector::Collector;
use super::replay::replay;
use super::{Purpose, Recipe, Target};
use crate::Snapshot;
use crate::store::file::Syncs;
use crate::store::manifest::ShardEntry;

/// A merge makes a shard at least this many times as large as any that it replaces, so a token is written again only
/// a few times.
const GROWTH: u64 = 3;
/// What a position of ordinary text takes while its shard is built, with its part of the dictionaries.
const POSITION_MEMORY: u64 = 28;
/// Half of what a shard can hold.
const MAX_POSITIONS: u64 = 1 << 23;

struct Merging;

mwu_runtime::shares!(Merging {
    COLLECTOR = 3 / 4,
    /// The dictionaries of the shard that is read.
    SOURCE = 1 / 4,
});

/// How many of the last shards are worth merging into one, within `memory`.
fn worth_merging(shards: &[ShardEntry], memory: usize) -> usize {
    let room = MAX_POSITIONS.min(Merging::COLLECTOR.of(memory) as u64 / POSITION_MEMORY);
    let (mut total, mut largest, mut worth) = (0, 1, 0);
    for (count, shard) in (1..).zip(shards.iter().rev()) {
        (total, largest) = (total + u64::from(shard.positions), largest.max(shard.positions.into()));
        if total > room || shard.stored_bytes() > Merging::SOURCE.of(memory) as u64 {
            break;
        }
        if total >= GROWTH * largest {
            worth = count;
        }
    }
    worth
}

/// The shards of `snapshot`, with the last few in one if they are small.
pub(super) fn merge_last_shards(job: &Job, snapshot: &Snapshot, target: &Target) -> Result<Vec<ShardEntry>> {
    let (shards, memory) = (&snapshot.manifest.shards, job.idle_memory());
    let kept = shards.len() - worth_merging(shards, memory);
    let (recipe, mut syncs) = (Recipe::of_shards(snapshot, Purpose::Keeping), Syncs::new(target.durable));
    let mut collector =
        Collector::new(target, &recipe, &mut syncs, "merged".into(), Merging::COLLECTOR.of(memory));
    if kept < shards.len() {
        job.begin("Merging shards", Some(snapshot.shard_sizes()[kept..].iter().sum()), "tokens");
    }
    for (number, shard) in shards.iter().enumerate().skip(kept) {
        job.workspace().check()?;
        replay(snapshot, number, None, |item| {
            item.give_to(&mut collector);
            Ok(())
        })?;
        job.workspace().advance(shard.totals.tokens);
    }
    let merged = collector.finish()?;
    syncs.wait()?;
    Ok(shards[..kept].iter().cloned().chain(merged).collect())
}
