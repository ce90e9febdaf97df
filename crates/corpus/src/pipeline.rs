//! Runs a reader and its workers, and hands on their results in the order of the corpus.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};

use mwu_runtime::{Error, Progress, Result};

use crate::{Block, Reader};

/// How much a worker takes from the reader at once. It takes blocks until it has reached either figure.
#[derive(Clone, Copy, Debug)]
pub struct TurnSize {
    pub bytes: u64,
    pub blocks: usize,
}

/// Blocks that follow one another, which one worker took in its turn at the reader. Iterating over them fails with
/// [`Error::Cancelled`] once their result is no longer wanted.
pub struct Turn<'a> {
    /// Its place among the turns, from 1.
    pub number: usize,
    /// The bytes of input that it came from, before decompression.
    pub input: u64,
    blocks: std::vec::IntoIter<Block>,
    stop: &'a Stop<'a>,
}

impl Iterator for Turn<'_> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.blocks.next().map(|block| self.stop.check(self.number).map(|()| block))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.blocks.size_hint()
    }
}

impl ExactSizeIterator for Turn<'_> {}

/// Says when work has become useless.
struct Stop<'a> {
    progress: Option<&'a dyn Progress>,
    /// The first turn that failed. Those before it go on, so that the error is always the first of the corpus.
    failed: AtomicUsize,
}

impl Stop<'_> {
    fn check(&self, turn: usize) -> Result<()> {
        let is_useless =
            self.failed.load(Ordering::Relaxed) < turn || self.progress.is_some_and(Progress::cancelled);
        if is_useless { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// The reader, and what has been taken from it.
struct Shared<'a> {
    reader: &'a mut Reader,
    turns: usize,
    bytes: u64,
}

/// How several threads share the work on one corpus.
pub struct Pipeline<'a> {
    pub workers: usize,
    /// The size of the next turn, from the bytes in all turns before it.
    pub turn_size: &'a (dyn Fn(u64) -> TurnSize + Sync),
    /// No one else reads while a turn of more bytes than this is worked on, for memory holds only one such.
    pub alone_above: u64,
    /// How many turns may wait for an earlier one to be received, and how many results each may have ready.
    pub turns_ahead: usize,
    pub results_ahead: usize,
    /// May stop the work.
    pub progress: Option<Arc<dyn Progress>>,
}

impl Pipeline<'_> {
    /// Has the workers call `work` for each turn, with a function to send its results to. `receive` gets those on the
    /// calling thread, in the order of the corpus. The first error in that order ends the run.
    pub fn run<T: Send>(
        &self,
        reader: &mut Reader,
        work: impl Fn(Turn, &mut dyn FnMut(T)) -> Result<()> + Sync,
        mut receive: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let shared = Mutex::new(Shared { reader, turns: 0, bytes: 0 });
        let stop = Stop { progress: self.progress.as_deref(), failed: AtomicUsize::new(usize::MAX) };
        std::thread::scope(|scope| {
            let (queue, turns) = sync_channel(self.turns_ahead);
            for _ in 0..self.workers {
                let (shared, stop, work, queue) = (&shared, &stop, &work, queue.clone());
                scope.spawn(move || self.take_turns(shared, stop, &queue, work));
            }
            drop(queue);
            let mut results = turns.into_iter().flatten();
            results
                .try_for_each(|result| stop.check(0).and(result).and_then(&mut receive))
                .inspect_err(|_| stop.failed.store(0, Ordering::Relaxed))
        })
    }

    /// Runs until the input ends, a turn fails or the receiver hangs up. After that, no failed send matters.
    fn take_turns<T>(
        &self,
        shared: &Mutex<Shared>,
        stop: &Stop,
        queue: &SyncSender<Receiver<Result<T>>>,
        work: &impl Fn(Turn, &mut dyn FnMut(T)) -> Result<()>,
    ) {
        while let Ok(mut shared) = shared.lock() {
            // A turn joins the queue under the lock, so the queue is in the order of the corpus.
            let (results, receiver) = sync_channel(self.results_ahead);
            if queue.send(receiver).is_err() {
                return;
            }
            shared.turns += 1;
            let (number, before) = (shared.turns, shared.bytes);
            let taken = self.take(&mut shared, stop);
            let _alone = (taken.is_err() || shared.bytes - before > self.alone_above).then_some(shared);
            let outcome = match taken {
                Ok(turn) if turn.len() == 0 => return,
                Ok(turn) => work(turn, &mut |result| drop(results.send(Ok(result)))),
                Err(error) => Err(error),
            };
            if let Err(error) = outcome {
                stop.failed.fetch_min(number, Ordering::Relaxed);
                return drop(results.send(Err(error)));
            }
        }
    }

    fn take<'a>(&self, shared: &mut Shared, stop: &'a Stop<'a>) -> Result<Turn<'a>> {
        let (size, number, before) = ((self.turn_size)(shared.bytes), shared.turns, shared.reader.consumed());
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while bytes < size.bytes && blocks.len() < size.blocks {
            stop.check(number)?;
            let Some(block) = shared.reader.next_block()? else { break };
            bytes += block.memory() as u64;
            blocks.push(block);
        }
        shared.bytes += bytes;
        Ok(Turn { number, input: shared.reader.consumed() - before, blocks: blocks.into_iter(), stop })
    }
}
