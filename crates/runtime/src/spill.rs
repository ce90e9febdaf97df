//! What one writer leaves for later: numbered streams of records, written interleaved and read one by one.
//!
//! A stream is stored as frames of whole records. They are held in memory until the pool refuses one, and all
//! later ones go to a scratch file. The file ends with the offset and length of each of its frames, stream by
//! stream; then the number of frames before each stream; then the number of streams.

use std::fs::{self, File};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::bytes::{Put, Take};
use crate::disk::NewFile;
use crate::os::ReadAt;
use crate::pool::{Lease, Pool};
use crate::{Error, IoContext, Opt, Result, Workspace, message};

const MAX_FRAME: usize = 256 << 10;
const MIN_FRAME: usize = 256;
/// Room for the record that fills a frame, so that its buffer seldom has to grow.
const SLACK: usize = 128;
const FRAME_ENTRY: u64 = 12;
/// What a frame in memory costs beside its bytes: the allocator's header, and its place in a list that doubles.
const FRAME_OVERHEAD: usize = 16 + 2 * size_of::<HeldFrame>();

/// Finished streams. No file stays open between reads.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Spill {
    path: PathBuf,
    /// Without this, all frames are in the file, and it is not this process's to remove.
    #[serde(skip)]
    owned: Option<Arc<Owned>>,
}

struct HeldFrame {
    stream: usize,
    bytes: Box<[u8]>,
}

/// What is freed with the last clone of a [`Spill`].
struct Owned {
    /// Stream by stream, in the order of writing.
    held: Vec<HeldFrame>,
    file: Option<PathBuf>,
    _lease: Lease,
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some(path) = &self.file {
            // A file that stays goes with the scratch folder.
            let _ = fs::remove_file(path);
        }
    }
}

impl Spill {
    /// The file that another process wrote.
    pub fn at(path: PathBuf) -> Self {
        Self { path, owned: None }
    }

    pub fn has_file(&self) -> bool {
        self.owned.as_ref().is_none_or(|owned| owned.file.is_some())
    }

    fn held(&self) -> &[HeldFrame] {
        self.owned.as_ref().map_or(&[], |owned| &owned.held)
    }

    fn held_of(&self, streams: Range<usize>) -> Range<usize> {
        let before = |stream| self.held().partition_point(|frame| frame.stream < stream);
        before(streams.start)..before(streams.end)
    }

    /// The frames of one stream.
    pub fn frames(&self, stream: usize) -> Result<Frames> {
        let entries = if self.has_file() { self.open(stream..stream + 1)?.1 } else { 0..0 };
        Ok(Frames { spill: self.clone(), held: self.held_of(stream..stream + 1), entries })
    }

    /// Calls `each` with every frame of some streams, those of each in order.
    #[inline]
    pub fn read(&self, streams: Range<usize>, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut held = self.held()[self.held_of(streams.clone())].iter();
        let (mut file, mut buffer) = (self.has_file().then(|| self.open(streams)).transpose()?, Vec::new());
        // One call of `each`, so that it is inlined.
        loop {
            let frame = match (held.next(), &mut file) {
                (Some(frame), _) => &frame.bytes[..],
                (None, Some((file, entries))) if !entries.is_empty() => {
                    self.read_frame(file, entries, &mut buffer, 0)?;
                    &buffer[..]
                }
                _ => return Ok(()),
            };
            each(frame)?;
        }
    }

    /// Adds all of one stream to `bytes`.
    pub fn append_to(&self, stream: usize, bytes: &mut Vec<u8>) -> Result<()> {
        self.held()[self.held_of(stream..stream + 1)]
            .iter()
            .for_each(|frame| bytes.extend_from_slice(&frame.bytes));
        if self.has_file() {
            let (file, mut entries) = self.open(stream..stream + 1)?;
            while !entries.is_empty() {
                self.read_frame(&file, &mut entries, bytes, bytes.len())?;
            }
        }
        Ok(())
    }

    /// Takes the first of `entries`, and reads its frame into `frame`, after the first `keep` bytes.
    fn read_frame(
        &self,
        file: &File,
        entries: &mut Range<u64>,
        frame: &mut Vec<u8>,
        keep: usize,
    ) -> Result<()> {
        let mut entry = [0; FRAME_ENTRY as usize];
        file.read_exact_at(&mut entry, entries.start).at(&self.path)?;
        entries.start += FRAME_ENTRY;
        let mut entry = &entry[..];
        let (offset, len) = (entry.take_u64(), entry.take_u32() as usize);
        frame.resize(keep + len, 0);
        file.read_exact_at(&mut frame[keep..], offset).at(&self.path)
    }

    /// The file, and where it lists the frames of some streams.
    fn open(&self, wanted: Range<usize>) -> Result<(File, Range<u64>)> {
        let file = File::open(&self.path).at(&self.path)?;
        let pair_at = |offset: u64| -> Result<(u64, u64)> {
            let mut bytes = [0; 16];
            file.read_exact_at(&mut bytes, offset).at(&self.path)?;
            let mut bytes = &bytes[..];
            Ok((bytes.take_u64(), bytes.take_u64()))
        };
        let end = file.metadata().at(&self.path)?.len().saturating_sub(16);
        let (total, streams) = pair_at(end)?;
        let directory = end - 8 * streams;
        let starts = |stream: usize| pair_at(directory + 8 * (stream as u64).min(streams));
        let (first, next) = starts(wanted.start)?;
        let is_one = wanted.len() == 1 && (wanted.start as u64) < streams;
        let last = if is_one { next } else { starts(wanted.end)?.0 };
        let entry = |frame: u64| directory - FRAME_ENTRY * (total - frame);
        Ok((file, entry(first)..entry(last)))
    }
}

/// A place in one stream of a [`Spill`].
pub(crate) struct Frames {
    spill: Spill,
    held: Range<usize>,
    entries: Range<u64>,
}

impl Frames {
    /// Replaces `frame` with the next one, if there is one.
    pub fn next(&mut self, frame: &mut Vec<u8>) -> Result<bool> {
        let spill = &self.spill;
        match self.held.next() {
            Some(held) => spill.held()[held].bytes[..].clone_into(frame),
            None if self.entries.is_empty() => return Ok(false),
            None => {
                spill.read_frame(&File::open(&spill.path).at(&spill.path)?, &mut self.entries, frame, 0)?
            }
        }
        Ok(true)
    }
}

struct WrittenFrame {
    stream: u32,
    len: u32,
    offset: u64,
}

/// Writes a [`Spill`].
pub(crate) struct SpillWriter {
    path: PathBuf,
    frame: usize,
    buffers: Vec<Vec<u8>>,
    held: Vec<HeldFrame>,
    lease: Lease,
    file: Option<NewFile>,
    written: Vec<WrittenFrame>,
}

impl SpillWriter {
    /// Has `memory` bytes of buffers for `streams` streams that fill at the same time.
    pub fn new(
        path: PathBuf,
        streams: usize,
        memory: usize,
        pool: &Arc<Pool>,
        workspace: &Workspace,
    ) -> Result<Self> {
        if streams * MIN_FRAME > memory.max(2 << 20) {
            return Err(Error::capacity(message!(
                "the corpus splits into {streams} parts, too many for this memory budget; raise {}",
                Opt::Memory
            )));
        }
        Ok(Self {
            frame: (memory / streams.max(1)).saturating_sub(SLACK).clamp(MIN_FRAME, MAX_FRAME),
            buffers: vec![Vec::new(); streams],
            held: Vec::new(),
            lease: Lease::new(pool),
            // Other processes will look for the file, even if it has no record.
            file: workspace.is_on_cluster.then(|| NewFile::create(&path)).transpose()?,
            written: Vec::new(),
            path,
        })
    }

    /// Adds the record that `write` appends to its argument.
    #[inline]
    pub fn put(&mut self, stream: usize, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        let buffer = &mut self.buffers[stream];
        if buffer.capacity() == 0 {
            buffer.reserve_exact(self.frame + SLACK);
        }
        write(buffer)?;
        if buffer.len() >= self.frame { self.flush(stream) } else { Ok(()) }
    }

    /// Adds a stream, and returns its number.
    pub fn add_stream(&mut self) -> usize {
        self.buffers.push(Vec::new());
        self.buffers.len() - 1
    }

    /// Frees the buffer of a stream that is complete.
    pub fn close(&mut self, stream: usize) -> Result<()> {
        self.flush(stream)?;
        self.buffers[stream] = Vec::new();
        Ok(())
    }

    #[inline(never)]
    fn flush(&mut self, stream: usize) -> Result<()> {
        let buffer = &mut self.buffers[stream];
        if buffer.is_empty() {
            return Ok(());
        }
        if self.file.is_none() && self.lease.grow(buffer.len() + FRAME_OVERHEAD) {
            self.held.push(HeldFrame { stream, bytes: buffer[..].into() });
        } else {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(NewFile::create(&self.path)?),
            };
            self.written.push(WrittenFrame {
                stream: stream as u32,
                len: buffer.len() as u32,
                offset: file.position(),
            });
            file.put(buffer)?;
        }
        buffer.clear();
        buffer.shrink_to(self.frame + SLACK);
        Ok(())
    }

    /// The streams last as long as a clone of the result does.
    pub fn finish(mut self) -> Result<Spill> {
        let file = self.finish_file()?.then(|| self.path.clone());
        self.held.sort_by_key(|frame| frame.stream);
        let owned = Owned { held: self.held, file, _lease: self.lease };
        Ok(Spill { path: self.path, owned: Some(Arc::new(owned)) })
    }

    /// Leaves the file for the other processes of a cluster.
    pub fn finish_for_others(mut self) -> Result<Spill> {
        assert!(self.finish_file()? && self.held.is_empty(), "on a cluster, all frames are in the file");
        Ok(Spill::at(self.path))
    }

    /// Flushes every stream, and returns whether any frame needed the file.
    fn finish_file(&mut self) -> Result<bool> {
        (0..self.buffers.len()).try_for_each(|stream| self.close(stream))?;
        let Some(mut file) = self.file.take() else { return Ok(false) };
        self.written.sort_unstable_by_key(|frame| (frame.stream, frame.offset));
        let mut footer = Vec::new();
        for frame in &self.written {
            footer.put_u64(frame.offset);
            footer.put_u32(frame.len);
        }
        for stream in 0..=self.buffers.len() as u32 {
            footer.put_u64(self.written.partition_point(|frame| frame.stream < stream) as u64);
        }
        footer.put_u64(self.buffers.len() as u64);
        file.put(&footer)?;
        file.finish().map(|_| true)
    }
}
