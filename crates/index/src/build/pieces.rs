//! Reads the corpus in order, and gives each worker a stretch of it to turn into shards.

use std::sync::Mutex;

use mwu_corpus::{Block, Reader, Skipped};
use mwu_runtime::{Job, Opt, Result, disk};

use super::collector::{Collector, Target};
use crate::store::file::Syncs;
use crate::store::manifest::{Settings, ShardEntry};

/// The most text in a piece: about as much as fills the largest shard.
const MAX_PIECE: u64 = 64 << 20;
/// What a block and its file's name cost beside the text.
const BLOCK_MEMORY: usize = 512;

/// The shards of a corpus, in order.
#[derive(Default)]
pub(super) struct Built {
    pub shards: Vec<ShardEntry>,
    pub skipped: Skipped,
    /// Of the last shards, which may still be on their way to the disk.
    pub syncs: Vec<Syncs>,
}

struct Piece {
    number: usize,
    blocks: Vec<Block>,
    /// The bytes of input that it came from.
    input: u64,
}

struct Source<'a> {
    reader: &'a mut Reader,
    pieces: usize,
    /// Text handed out so far.
    text: u64,
    /// No piece is read once the input has ended or failed.
    closed: bool,
}

impl Source<'_> {
    /// Pieces are as large as memory allows, since a query visits every shard, but a corpus is split
    /// evenly among the workers as far as its size makes that worthwhile.
    fn piece_size(&self, job: &Job) -> u64 {
        let most = (job.workspace().memory as u64 / 8).clamp(1, MAX_PIECE);
        let size = self.reader.size().unwrap_or(0).max(self.text).max(1 << 20);
        let workers = (size >> 20).isqrt().min(job.workers() as u64);
        if self.text > 0 && self.text >= 2 * self.reader.size().unwrap_or(0) {
            // The size is unknown, or that of compressed files: grow with what has been seen.
            return (size / workers).min(most);
        }
        size.div_ceil(size.div_ceil(most).next_multiple_of(workers)).min(most)
    }

    fn next(&mut self, job: &Job) -> Result<Option<Piece>> {
        let (size, before) = (self.piece_size(job), self.reader.consumed());
        let (mut blocks, mut text) = (Vec::new(), 0);
        while !self.closed && text < size && blocks.len() * BLOCK_MEMORY <= job.workspace().memory / 16 {
            self.closed = true;
            job.workspace().check()?;
            if let Some(block) = self.reader.next_block()? {
                text += block.memory() as u64;
                blocks.push(block);
                self.closed = false;
            }
        }
        self.text += text;
        self.pieces += 1;
        Ok((!blocks.is_empty()).then(|| Piece {
            number: self.pieces,
            blocks,
            input: self.reader.consumed() - before,
        }))
    }
}

/// Writes the shards of all that `reader` holds.
pub(super) fn build(job: &Job, reader: &mut Reader, target: &Target, settings: &Settings) -> Result<Built> {
    let size = reader.size();
    job.begin("Indexing", size, "bytes");
    let source = Mutex::new(Source { reader, pieces: 0, text: 0, closed: false });
    // Each finished piece; and the bytes of input and of index that they add up to.
    let done = Mutex::new((Vec::new(), 0, 0));
    let pending = Mutex::new(Vec::new());
    job.on_each_worker(|| {
        let mut syncs = Syncs::new(target.durable);
        while let Some(piece) = { source.lock().expect("no read panics").next(job) }? {
            let (number, input) = (piece.number, piece.input);
            let built = build_piece(job, piece, target, settings, &mut syncs)?;
            let (pieces, read, written) = &mut *done.lock().expect("no push panics");
            *read += input;
            *written += built.shards.iter().map(ShardEntry::bytes).sum::<u64>();
            pieces.push((number, built));
            if let Some(size) = size.filter(|_| *read >= 1 << 20) {
                // Only a clear shortfall is refused, since the rest of the corpus may be of another kind.
                let expected = size.saturating_sub(*read) as f64 * *written as f64 / *read as f64;
                disk::require_space(&target.root, (0.8 * expected) as u64, Opt::Output)?;
            }
        }
        pending.lock().expect("no push panics").push(syncs);
        Ok(())
    })?;
    let (mut pieces, ..) = done.into_inner().expect("no push panics");
    pieces.sort_by_key(|&(number, _)| number);
    Ok(pieces.into_iter().fold(
        Built { syncs: pending.into_inner().expect("no push panics"), ..Built::default() },
        |mut all, (_, built)| {
            all.shards.extend(built.shards);
            all.skipped += built.skipped;
            all
        },
    ))
}

fn build_piece(
    job: &Job,
    piece: Piece,
    target: &Target,
    settings: &Settings,
    syncs: &mut Syncs,
) -> Result<Built> {
    let workspace = job.workspace();
    let settings = Settings { tagged: piece.blocks[0].is_tagged(), ..settings.clone() };
    let name = format!("{:05}", piece.number);
    let mut collector = Collector::new(target, &settings, syncs, name, workspace.memory / 4 * 3);
    let mut skipped = Skipped::default();
    // Parsing takes about half of the time, and sorting the rest.
    let (blocks, step) = (piece.blocks.len() as u64, piece.input / 2 / piece.blocks.len() as u64);
    for block in piece.blocks {
        workspace.advance(step);
        workspace.check()?;
        skipped += block.parse(&mut collector)?;
        if collector.has_failed() {
            break;
        }
    }
    let shards = collector.finish()?;
    workspace.advance(piece.input - blocks * step);
    Ok(Built { shards, skipped, syncs: Vec::new() })
}
