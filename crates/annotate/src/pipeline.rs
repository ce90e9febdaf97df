//! Workers parse blocks and match whole sentences. The calling thread mends the sentences that were cut, and
//! writes everything in order.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use mwu_corpus::{Input, Reader, Skipped, Survey};
use mwu_runtime::{Error, Opt, Resources, Result, message};

use crate::finder::Finder;
use crate::recorder::record;
use crate::sheet::Sheet;
use crate::write::Writer;
use crate::{AnnotateOptions, Units};

/// The tokens in a sheet.
const SHEET: usize = 4 << 10;
/// The sheets of an ordinary block, which a worker must be able to finish while it is not its turn.
const SHEETS_AHEAD: usize = 24;
/// A worker's block, its sheets and its buffers.
const WORKER_MEMORY: u64 = 12 << 20;
/// A block of more bytes is one long record. The reader's share of the budget holds only one of those.
const LONG_BLOCK: usize = 1 << 20;

/// What [`annotate`] met.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub tokens: u64,
    /// The occurrences of units.
    pub marked: u64,
    /// Whether text that was to be kept as it is held the joiner unescaped, so that it cannot be undone.
    pub holds_joiner: bool,
    pub skipped: Skipped,
    pub survey: Survey,
}

enum Part {
    /// Whole sentences, with their matches.
    Matched(Sheet),
    /// It may start or end inside a sentence.
    Open(Sheet),
    /// The end of a block, and the bytes of input that it took.
    Done(Skipped, u64),
    Failed(Error),
}

pub(crate) fn check_cancelled(resources: &Resources) -> Result<()> {
    let is_cancelled = resources.progress.as_ref().is_some_and(|progress| progress.cancelled());
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}

/// Streams `inputs` to `out` with their units marked. Each call of `out` gets whole characters of UTF-8, on
/// the calling thread. `units` counts towards the budget.
pub fn annotate(
    inputs: Vec<Input>,
    units: &Units,
    options: &AnnotateOptions,
    resources: &Resources,
    mut out: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    options.check()?;
    if let Some(list) = units.of_lemmas.as_ref().filter(|_| !options.read.lemmas) {
        return Err(Error::input(message!(
            "{list}: its units are lemmas, which most forms do not match; use {}, or to match them as they are, delete the column `spelling`",
            Opt::Lemmas
        )));
    }
    let mut reader = Reader::new(inputs, options.read.clone(), resources.memory)?;
    let memory = resources.data_memory().saturating_sub(reader.reserve()? + units.memory());
    if memory < WORKER_MEMORY {
        return Err(Error::capacity(message!(
            "the list leaves no room to read the input; raise {}, or use {}",
            Opt::Memory,
            Opt::Top
        )));
    }
    // One share is the calling thread's.
    let workers = (memory / WORKER_MEMORY - 1).min(resources.threads as u64).max(1) as usize;
    let size = resources.task_memory.map_or(SHEET, |bytes| (bytes / 500).clamp(1, SHEET));
    if let Some(progress) = &resources.progress {
        progress.begin("Annotating", reader.size(), "bytes");
    }
    let reader = Mutex::new(reader);
    let mut summary = std::thread::scope(|scope| {
        let (queue, blocks) = sync_channel(workers);
        for _ in 0..workers {
            let (reader, queue) = (&reader, queue.clone());
            scope.spawn(move || work(reader, &queue, units, size));
        }
        drop(queue);
        let most_open = (memory / 32).min(64 << 20) as usize;
        write_in_order(blocks, units, Writer::new(units, options), most_open, resources, &mut out)
    })?;
    summary.survey = reader.into_inner().expect("no worker panicked").survey();
    Ok(summary)
}

/// Runs until the input ends or fails, or the writer hangs up. After that, no failed send matters.
fn work(reader: &Mutex<Reader>, queue: &SyncSender<Receiver<Part>>, units: &Units, size: usize) {
    let mut finder = Finder::new(units);
    while let Ok(mut reader) = reader.lock() {
        let (parts, receiver) = sync_channel(SHEETS_AHEAD);
        if queue.send(receiver).is_err() {
            return;
        }
        let before = reader.consumed();
        let block = match reader.next_block() {
            Ok(Some(block)) => block,
            Ok(None) => return,
            Err(error) => return drop(parts.send(Part::Failed(error.into()))),
        };
        let consumed = reader.consumed() - before;
        let _exclusive = (block.text().len() > LONG_BLOCK).then_some(reader);
        let skipped = record(&block, size, |mut sheet, is_whole| {
            if is_whole {
                sheet.find(&mut finder);
            }
            let _ = parts.send(if is_whole { Part::Matched(sheet) } else { Part::Open(sheet) });
        });
        let _ = parts.send(
            skipped.map_or_else(|error| Part::Failed(error.into()), |skipped| Part::Done(skipped, consumed)),
        );
    }
}

fn write_in_order(
    blocks: Receiver<Receiver<Part>>,
    units: &Units,
    mut writer: Writer,
    most_open: usize,
    resources: &Resources,
    out: &mut impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    let (mut summary, mut finder) = (Summary::default(), Finder::new(units));
    let (mut open, mut name, mut buffer) = (Sheet::default(), String::new(), String::new());
    for part in blocks.into_iter().flatten() {
        check_cancelled(resources)?;
        let sheet = match part {
            Part::Matched(sheet) => sheet,
            Part::Open(sheet) => {
                open.append(sheet);
                let settled = open.find(&mut finder);
                let rest = open.split_off(settled);
                std::mem::replace(&mut open, rest)
            }
            Part::Done(skipped, consumed) => {
                summary.skipped += skipped;
                resources.progress.iter().for_each(|progress| progress.advance(consumed));
                continue;
            }
            Part::Failed(error) => return Err(error),
        };
        if let Some(heading) = &sheet.heading {
            name.clone_from(&heading.name);
        }
        if open.memory() > most_open {
            return Err(Error::capacity(message!(
                "{name}: after token {}, the words that may form a unit stretch too far; raise {}, or break the sentence",
                summary.tokens,
                Opt::Memory
            )));
        }
        summary.tokens += sheet.tokens.len() as u64;
        summary.marked += sheet.matches.len() as u64;
        writer.write(&sheet, &mut buffer)?;
        if buffer.len() >= 64 << 10 {
            out(buffer.as_bytes())?;
            buffer.clear();
        }
    }
    summary.holds_joiner = writer.finish(&mut buffer);
    out(buffer.as_bytes())?;
    Ok(summary)
}
