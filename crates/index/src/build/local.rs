//! Builds shards on this machine: each worker turns the blocks that it takes from the reader into shards.

use std::sync::Mutex;

use mwu_corpus::{Pipeline, Reader, Turn, TurnSize};
use mwu_runtime::{Job, Opt, Resources, Result, disk, os};

use super::collector::{Collector, share_with_tagger};
use super::{Built, Purpose, Recipe, Shards, Target};
use crate::store::file::Syncs;
use crate::store::manifest::{Settings, ShardEntry};

/// The most text in a turn: about as much as fills the largest shard.
const MAX_TURN: u64 = 64 << 20;
/// What a block and its file's name cost beside the text.
const BLOCK_MEMORY: usize = 512;

/// Turns are as large as memory allows, since a query visits every shard, but a corpus of `size` bytes is divided
/// evenly among the workers as far as its size makes that worthwhile. `taken` bytes have been handed out.
fn turn_bytes(job: &Job, size: u64, taken: u64) -> u64 {
    let most = (job.workspace().memory as u64 / 8).clamp(1, MAX_TURN);
    let expected = size.max(taken).max(1 << 20);
    let workers = (expected >> 20).isqrt().min(job.workers() as u64);
    if taken > 0 && taken >= 2 * size {
        // The size is unknown, or that of compressed files: grow with what has been seen.
        return (expected / workers).min(most);
    }
    expected.div_ceil(expected.div_ceil(most).next_multiple_of(workers)).min(most)
}

/// Writes the shards of all that `reader` holds.
pub(super) fn build(
    job: &Job,
    mut reader: Reader,
    resources: &Resources,
    target: &Target,
    settings: &Settings,
    purpose: Purpose,
) -> Result<Built> {
    let (size, memory) = (reader.size(), job.workspace().memory);
    job.begin("Indexing", size, "bytes");
    os::limit_freed_memory(memory);
    let blocks = memory / 16 / BLOCK_MEMORY + 1;
    let pipeline = Pipeline {
        workers: job.workers(),
        turn_size: &|taken| TurnSize { bytes: turn_bytes(job, size.unwrap_or(0), taken), blocks },
        alone_above: u64::MAX,
        // A turn has one small result, so no worker need wait for a slow one.
        turns_ahead: 64 * job.workers(),
        results_ahead: 1,
        progress: resources.progress.clone(),
    };
    let recipe = Recipe::of_inputs(settings, purpose, reader.precedent());
    let for_shards = share_with_tagger(&reader, memory / 4 * 3);
    // The last files of one turn reach the disk during the next.
    let idle_syncs = Mutex::new(Vec::new());
    let work = |turn: Turn, send: &mut dyn FnMut((Shards, u64))| {
        let idle = idle_syncs.lock().expect("no push panics").pop();
        let (mut syncs, input) = (idle.unwrap_or_else(|| Syncs::new(target.durable)), turn.input);
        let collector =
            Collector::new(target, &recipe, &mut syncs, format!("{:05}", turn.number), for_shards);
        // Parsing takes about half of the time, and sorting the rest.
        let (count, step) = (turn.len() as u64, input / 2 / turn.len() as u64);
        let shards = collector.collect(turn.inspect(|_| job.workspace().advance(step)), Into::into)?;
        job.workspace().advance(input - count * step);
        idle_syncs.lock().expect("no push panics").push(syncs);
        send((shards, input));
        Ok(())
    };
    let (mut all, mut read, mut written) = (Shards::default(), 0, 0);
    pipeline.run(&mut reader, work, |(shards, input)| {
        read += input;
        written += shards.entries.iter().map(ShardEntry::stored_bytes).sum::<u64>();
        all.append(shards);
        let Some(size) = size.filter(|_| read >= 1 << 20) else { return Ok(()) };
        // Only a clear shortfall is refused, since the rest of the corpus may be of another kind.
        let expected = size.saturating_sub(read) as f64 * written as f64 / read as f64;
        disk::require_space(&target.root, (0.8 * expected) as u64, Opt::Output)
    })?;
    Ok(Built {
        shards: all,
        settings: recipe.settings,
        survey: reader.survey(),
        syncs: idle_syncs.into_inner().expect("no push panics"),
    })
}
