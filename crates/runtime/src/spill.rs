//! The one kind of scratch file: numbered streams of records, written interleaved and read one by one.
//!
//! A stream is stored as frames of whole records. The file ends with the offset and length of each frame,
//! stream by stream; then the number of frames before each stream; then the number of streams.

use std::fs::{self, File};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::bytes::{Put, Take};
use crate::disk::NewFile;
use crate::os::ReadAt;
use crate::{Error, IoContext, Opt, Result, Workspace, message};

const MAX_FRAME: usize = 256 << 10;
const MIN_FRAME: usize = 256;
/// Room for the record that fills a frame, so that its buffer seldom has to grow.
const SLACK: usize = 128;
const FRAME_ENTRY: u64 = 12;

/// The name of a scratch file. No file stays open between reads.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spill {
    path: PathBuf,
    #[serde(skip)]
    _temporary: Option<Arc<RemoveOnDrop>>,
}

struct RemoveOnDrop(PathBuf);

impl Drop for RemoveOnDrop {
    fn drop(&mut self) {
        // A file that stays goes with the scratch folder.
        let _ = fs::remove_file(&self.0);
    }
}

impl Spill {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, _temporary: None }
    }

    /// A file for one task's own use, removed with the last clone of its name.
    pub fn temporary(workspace: &Workspace) -> Self {
        let path = workspace.folder().join(format!("temporary.{:032x}", fastrand::u128(..)));
        Self { _temporary: Some(Arc::new(RemoveOnDrop(path.clone()))), path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Starts the file, with `memory` bytes of buffers for `streams` streams that fill at the same time.
    pub fn create(&self, streams: usize, memory: usize) -> Result<SpillWriter> {
        if streams * MIN_FRAME > memory.max(2 << 20) {
            return Err(Error::capacity(message!(
                "the corpus splits into {streams} parts, too many for this memory budget; raise {}",
                Opt::Memory
            )));
        }
        let frame = (memory / streams.max(1)).saturating_sub(SLACK).clamp(MIN_FRAME, MAX_FRAME);
        let file = NewFile::create(&self.path)?;
        Ok(SpillWriter { file, frame, buffers: vec![Vec::new(); streams], frames: Vec::new() })
    }

    /// The frames of one stream.
    pub fn frames(&self, stream: usize) -> Result<Frames> {
        self.open(stream).map(|(_, frames)| frames)
    }

    /// Calls `each` with every frame of one stream.
    pub fn read(&self, stream: usize, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (file, mut frames) = self.open(stream)?;
        let mut frame = Vec::new();
        while frames.next_from(&file, &mut frame, 0)? {
            each(&frame)?;
        }
        Ok(())
    }

    /// Adds all of one stream to `bytes`.
    pub fn append_to(&self, stream: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let (file, mut frames) = self.open(stream)?;
        while frames.next_from(&file, bytes, bytes.len())? {}
        Ok(())
    }

    /// Calls `each` until it has taken every record of one stream off the front of its argument.
    #[inline]
    pub fn read_records(&self, stream: usize, mut each: impl FnMut(&mut &[u8]) -> Result<()>) -> Result<()> {
        self.read(stream, |mut frame| {
            while !frame.is_empty() {
                each(&mut frame)?;
            }
            Ok(())
        })
    }

    fn open(&self, stream: usize) -> Result<(File, Frames)> {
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
        let (first, last) =
            if (stream as u64) < streams { pair_at(directory + 8 * stream as u64)? } else { (0, 0) };
        let entry = |frame: u64| directory - FRAME_ENTRY * (total - frame);
        Ok((file, Frames { spill: self.clone(), next: entry(first), end: entry(last) }))
    }
}

/// A place in one stream of a [`Spill`].
pub struct Frames {
    spill: Spill,
    next: u64,
    end: u64,
}

impl Frames {
    /// Replaces `frame` with the next one, if there is one.
    pub fn next(&mut self, frame: &mut Vec<u8>) -> Result<bool> {
        if self.next == self.end {
            return Ok(false);
        }
        self.next_from(&File::open(&self.spill.path).at(&self.spill.path)?, frame, 0)
    }

    /// Reads the next frame into `frame`, after the first `keep` bytes.
    fn next_from(&mut self, file: &File, frame: &mut Vec<u8>, keep: usize) -> Result<bool> {
        if self.next == self.end {
            return Ok(false);
        }
        let mut entry = [0; FRAME_ENTRY as usize];
        file.read_exact_at(&mut entry, self.next).at(&self.spill.path)?;
        self.next += FRAME_ENTRY;
        let mut entry = &entry[..];
        let (offset, len) = (entry.take_u64(), entry.take_u32() as usize);
        frame.resize(keep + len, 0);
        file.read_exact_at(&mut frame[keep..], offset).at(&self.spill.path)?;
        Ok(true)
    }
}

/// Writes a [`Spill`].
pub struct SpillWriter {
    file: NewFile,
    frame: usize,
    buffers: Vec<Vec<u8>>,
    /// Stream, length and offset.
    frames: Vec<(u32, u32, u64)>,
}

impl SpillWriter {
    /// Adds the record that `write` appends to its argument.
    #[inline]
    pub fn put(&mut self, stream: usize, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let buffer = &mut self.buffers[stream];
        if buffer.capacity() == 0 {
            buffer.reserve_exact(self.frame + SLACK);
        }
        write(buffer);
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
        if !buffer.is_empty() {
            self.frames.push((stream as u32, buffer.len() as u32, self.file.position()));
            self.file.put(buffer)?;
            buffer.clear();
            buffer.shrink_to(self.frame + SLACK);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        (0..self.buffers.len()).try_for_each(|stream| self.close(stream))?;
        self.frames.sort_unstable_by_key(|&(stream, _, offset)| (stream, offset));
        let mut footer = Vec::new();
        for &(_, len, offset) in &self.frames {
            footer.put_u64(offset);
            footer.put_u32(len);
        }
        for stream in 0..=self.buffers.len() as u32 {
            footer.put_u64(self.frames.partition_point(|frame| frame.0 < stream) as u64);
        }
        footer.put_u64(self.buffers.len() as u64);
        self.file.put(&footer)?;
        self.file.finish().map(drop)
    }
}
