//! Records of one type on their way from the tasks of one stage to those of a later one.

use std::fs;
use std::marker::PhantomData;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bytes::Packed;
use crate::spill::{Spill, SpillWriter};
use crate::{Result, Share, Workspace, wire};

/// How records of type `R` become bytes.
pub trait Codec<R> {
    fn put(record: &R, frame: &mut Vec<u8>) -> Result<()>;
    fn take(frame: &mut &[u8]) -> Result<R>;
}

/// The codec of any record that serde knows.
pub enum Bincode {}

impl<R: Serialize + DeserializeOwned> Codec<R> for Bincode {
    #[inline]
    fn put(record: &R, frame: &mut Vec<u8>) -> Result<()> {
        wire::put(record, frame)
    }

    #[inline]
    fn take(frame: &mut &[u8]) -> Result<R> {
        wire::take(frame)
    }
}

/// The codec of records that are sort keys too, or so many that bincode would show in the time.
pub enum ByHand {}

impl<R: Packed> Codec<R> for ByHand {
    #[inline]
    fn put(record: &R, frame: &mut Vec<u8>) -> Result<()> {
        record.put(frame);
        Ok(())
    }

    #[inline]
    fn take(frame: &mut &[u8]) -> Result<R> {
        Ok(R::take(frame))
    }
}

/// A stream of records from each of some senders to each of some receivers.
///
/// The planner makes it and puts a clone into the stages that write and read it. The records stay in memory while
/// the job's pool has room, and otherwise go to a file for each sender. They are freed with the last clone.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Exchange<R, C = Bincode> {
    /// The path of a sender's file, but for the sender's number.
    stem: PathBuf,
    senders: usize,
    receivers: usize,
    /// An executor's copy has none, and knows only the files.
    #[serde(skip)]
    sent: Option<Arc<Sent>>,
    records: PhantomData<fn() -> (R, C)>,
}

impl<R, C> Clone for Exchange<R, C> {
    fn clone(&self) -> Self {
        Self { stem: self.stem.clone(), sent: self.sent.clone(), ..*self }
    }
}

/// What each sender in this process has finished.
struct Sent {
    spills: Vec<OnceLock<Spill>>,
    /// The stem of the files that executors write, on a cluster.
    remote: Option<PathBuf>,
    workers: usize,
}

fn path_of(stem: &Path, sender: usize) -> PathBuf {
    stem.with_extension(sender.to_string())
}

impl Drop for Sent {
    /// Removing large files takes long, so the workers share it, and executors do not wait for it at all.
    fn drop(&mut self) {
        let unsent: Vec<usize> =
            (0..self.spills.len()).filter(|&sender| self.spills[sender].get().is_none()).collect();
        if let Some(stem) = self.remote.take().filter(|_| !unsent.is_empty()) {
            // A file that stays goes with the scratch folder.
            std::thread::spawn(move || {
                unsent.iter().for_each(|&sender| _ = fs::remove_file(path_of(&stem, sender)))
            });
        }
        self.spills.retain(|spill| spill.get().is_some_and(Spill::has_file));
        if self.spills.len().min(self.workers) > 1 {
            let share = self.spills.len().div_ceil(self.workers);
            std::thread::scope(|scope| {
                for spills in self.spills.chunks_mut(share) {
                    scope.spawn(|| spills.fill(OnceLock::new()));
                }
            });
        }
    }
}

impl<R, C> Exchange<R, C> {
    /// Every sender must finish, once, before anything is received.
    pub fn new(workspace: &Workspace, senders: usize, receivers: usize) -> Self {
        let stem = workspace.new_path("exchange");
        let sent = Sent {
            spills: vec![OnceLock::new(); senders],
            remote: workspace.is_on_cluster.then(|| stem.clone()),
            workers: workspace.workers,
        };
        Self { stem, senders, receivers, sent: Some(Arc::new(sent)), records: PhantomData }
    }

    /// Starts the records of one sender, with buffers in a share of the task's memory.
    pub fn sender(&self, sender: usize, buffers: Share, workspace: &Workspace) -> Result<Sender<R, C>> {
        self.sender_within(sender, workspace.share(buffers), workspace)
    }

    /// As [`sender`](Self::sender), with buffers of `memory` bytes in all.
    pub fn sender_within(&self, sender: usize, memory: usize, workspace: &Workspace) -> Result<Sender<R, C>> {
        let path = path_of(&self.stem, sender);
        let writer = SpillWriter::new(path, self.receivers, memory, &workspace.pool, workspace)?;
        Ok(Sender { writer, sender, sent: self.sent.clone(), records: PhantomData })
    }

    fn spill(&self, sender: usize) -> Spill {
        let local = self.sent.as_ref().and_then(|sent| sent.spills[sender].get());
        local.cloned().unwrap_or_else(|| Spill::at(path_of(&self.stem, sender)))
    }
}

impl<R, C: Codec<R>> Exchange<R, C> {
    /// Calls `each` with every record for `receiver` and with its sender, sender by sender in the order of sending.
    #[inline]
    pub fn receive(
        &self,
        receiver: usize,
        workspace: &Workspace,
        mut each: impl FnMut(usize, R) -> Result<()>,
    ) -> Result<()> {
        (0..self.senders).try_for_each(|sender| {
            workspace.check()?;
            self.receive_from(sender, receiver, |record| each(sender, record))
        })
    }

    /// As [`receive`](Self::receive), for records too few to need a look at whether the job should stop.
    pub fn for_each(&self, receiver: usize, mut each: impl FnMut(R) -> Result<()>) -> Result<()> {
        (0..self.senders).try_for_each(|sender| self.receive_from(sender, receiver, &mut each))
    }

    /// Calls `each` with every record from one sender to `receiver`, in the order of sending.
    #[inline]
    pub fn receive_from(
        &self,
        sender: usize,
        receiver: usize,
        mut each: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        self.spill(sender).read(receiver..receiver + 1, |mut frame| {
            while !frame.is_empty() {
                each(C::take(&mut frame)?)?;
            }
            Ok(())
        })
    }
}

/// Records that are used in their packed form, or packed relative to each other, are read as bytes.
impl<R> Exchange<R, ByHand> {
    /// Calls `each` with the records for `receiver`, some whole ones at a time, sender by sender.
    pub fn frames(&self, receiver: usize, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        (0..self.senders).try_for_each(|sender| self.frames_from(sender, receiver, &mut each))
    }

    /// As [`frames`](Self::frames), for several receivers. Each sender's file is opened once for them all.
    pub fn frames_of(
        &self,
        receivers: Range<usize>,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        (0..self.senders).try_for_each(|sender| self.spill(sender).read(receivers.clone(), &mut each))
    }

    /// As [`frames`](Self::frames), for one sender.
    #[inline]
    pub fn frames_from(
        &self,
        sender: usize,
        receiver: usize,
        each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.spill(sender).read(receiver..receiver + 1, each)
    }

    /// Adds all the records for `receiver` to `bytes`.
    pub fn append_to(&self, receiver: usize, bytes: &mut Vec<u8>) -> Result<()> {
        (0..self.senders).try_for_each(|sender| self.spill(sender).append_to(receiver, bytes))
    }
}

/// One task's end of an [`Exchange`].
pub struct Sender<R, C = Bincode> {
    writer: SpillWriter,
    sender: usize,
    sent: Option<Arc<Sent>>,
    records: PhantomData<fn(R, C)>,
}

impl<R, C> Sender<R, C> {
    #[inline]
    pub fn send(&mut self, receiver: usize, record: &R) -> Result<()>
    where
        C: Codec<R>,
    {
        self.writer.put(receiver, |frame| C::put(record, frame))
    }

    /// Adds a receiver, where their number is not known beforehand, and returns its number. Each takes as much
    /// memory as one that was known, or all if none was, until it is [closed](Self::close).
    pub fn add_receiver(&mut self) -> usize {
        self.writer.add_stream()
    }

    /// Frees the buffer of a receiver that has all its records.
    pub fn close(&mut self, receiver: usize) -> Result<()> {
        self.writer.close(receiver)
    }

    pub fn finish(self) -> Result<()> {
        let Some(sent) = self.sent else { return self.writer.finish_for_others().map(drop) };
        let is_first = sent.spills[self.sender].set(self.writer.finish()?).is_ok();
        assert!(is_first, "a sender finishes once");
        Ok(())
    }
}

impl<R> Sender<R, ByHand> {
    /// Sends the record that `pack` appends to its argument.
    #[inline]
    pub fn send_packed(&mut self, receiver: usize, pack: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.writer.put(receiver, |frame| {
            pack(frame);
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, Resources};

    #[test]
    fn records_keep_their_order_in_memory_on_disk_and_in_both() {
        let folder = tempfile::tempdir().unwrap();
        // A task that is forced to a size has a pool of that size. Each sender sends some 17,000 bytes.
        for (pool, senders_on_disk) in [(0, 3), (5000, 3), (30_000, 2), (1 << 20, 0)] {
            let resources = Resources { task_memory: Some(pool), ..Resources::default() };
            let job = Job::with_pool(&resources, folder.path()).unwrap();
            let workspace = job.workspace();
            let files = || workspace.folder().read_dir().unwrap().count() - 1;
            let records = |sender| (0..2000).map(move |number| (number, format!("from{sender}")));
            let exchange = Exchange::<(usize, String)>::new(workspace, 3, 5);
            for sender in 0..3 {
                let mut output = exchange.sender_within(sender, 5000, workspace).unwrap();
                records(sender).for_each(|record| output.send(record.0 % 4, &record).unwrap());
                output.finish().unwrap();
            }
            assert_eq!(files(), senders_on_disk, "{pool}");
            for receiver in 0..5 {
                let mut found = Vec::new();
                let keep = |sender, record| {
                    found.push((sender, record));
                    Ok(())
                };
                exchange.receive(receiver, workspace, keep).unwrap();
                let all = (0..3).flat_map(|sender| records(sender).map(move |record| (sender, record)));
                assert_eq!(found, Vec::from_iter(all.filter(|(_, record)| record.0 % 4 == receiver)));
            }
            drop(exchange);
            assert_eq!((files(), workspace.pool.free()), (0, pool));
        }
    }
}
