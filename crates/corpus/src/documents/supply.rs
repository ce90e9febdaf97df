//! One document or table, as the contents of blocks.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use mwu_documents::{Error as Fault, Kind, Parquet};

use super::{Batcher, Converter, Packed, worded};
use crate::block::Content;
use crate::source::{Decoded, Source};
use crate::{Batch, Error, MAX_READER_MEMORY, Result};

/// A longer text is streamed. It is fixed, so that no resource changes how much of a damaged file is kept.
const MAX_PACKED_TEXT: usize = 1 << 20;

/// A batch, and the rows that were passed over in making it.
type Piece = Result<(Batch, u64)>;

/// A Parquet file on disk, of which the row groups that start in `bytes` are read.
pub(crate) struct Table {
    pub path: PathBuf,
    pub bytes: Range<u64>,
}

/// A file of which nothing has been converted yet.
pub(crate) struct Unread {
    pub source: Source,
    pub table: Option<Table>,
    kind: Kind,
    converter: Arc<Converter>,
}

pub(crate) struct DocumentSource {
    pub unread: Option<Unread>,
    pieces: Box<dyn Iterator<Item = Piece> + Send>,
    consumed: Arc<AtomicU64>,
}

impl DocumentSource {
    /// `path` is that of a regular file, if the source reads one. It does no work until it is asked for a block.
    pub fn new(source: Source, path: Option<PathBuf>, kind: Kind, converter: Arc<Converter>) -> Self {
        let path = path.filter(|_| kind == Kind::Parquet && !source.is_compressed());
        let (table, consumed) = (path.map(|path| Table { path, bytes: 0..u64::MAX }), source.consumed());
        Self {
            unread: Some(Unread { source, table, kind, converter }),
            pieces: Box::new(std::iter::empty()),
            consumed,
        }
    }

    /// The bytes read since the last call.
    pub fn take_consumed(&self) -> u64 {
        self.consumed.swap(0, Ordering::Relaxed)
    }

    /// What the next block holds, the rows that were passed over for it, and whether it is the last.
    pub fn next(&mut self) -> Result<(Content, u64, bool)> {
        if let Some(mut unread) = self.unread.take() {
            match unread.pack() {
                Ok(Some(packed)) if packed.len() <= (packed.converter.share / 4).max(MAX_PACKED_TEXT) => {
                    return Ok((Content::Packed(packed), 0, true));
                }
                Ok(Some(packed)) => {
                    let (batches, mut errors) = packed.convert()?;
                    self.pieces =
                        Box::new(batches.into_iter().map(move |it| Ok((it, std::mem::take(&mut errors)))));
                }
                Ok(None) => self.pieces = Box::new(unread.spawn()?.into_iter()),
                Err(error) if unread.kind == Kind::Csv => return Err(error),
                Err(error) => unread.converter.forgive(error)?,
            }
        }
        Ok(match self.pieces.next().transpose()? {
            Some((batch, errors)) => (Content::Batch(batch), errors, false),
            None => (Content::Batch(Batch::default()), 0, true),
        })
    }
}

impl Unread {
    /// The whole file, unless it is to be streamed.
    fn pack(&mut self) -> Result<Option<Packed>> {
        let (source, memory) = (&mut self.source, self.converter.memory);
        let bytes = if self.table.is_some() {
            return Ok(None);
        } else if self.kind.is_binary() {
            source.read_bytes(memory as u64)?
        } else {
            source.fill(if self.kind.streams() { MAX_PACKED_TEXT } else { memory / 4 })?;
            if self.kind.streams() && !source.ended {
                return Ok(None);
            }
            std::mem::take(&mut source.text).into_bytes()
        };
        let rest = if source.ended { 0 } else { source.skip_bytes(MAX_READER_MEMORY)? as usize };
        if rest > 0 {
            return Err(worded(&source.name, Fault::Memory(self.kind.least_memory(bytes.len() + rest))));
        }
        let (name, converter) = (source.name.clone(), self.converter.clone());
        Ok(Some(Packed { name, kind: self.kind, bytes: bytes.into_boxed_slice().into(), converter }))
    }

    /// The adapters call their sink, so it takes a thread to stop one between batches. It ends when the receiver hangs up.
    fn spawn(self) -> Result<Receiver<Piece>> {
        let (name, (sender, receiver)) = (self.source.name.clone(), sync_channel(2));
        let work = move || {
            if let Err(error) = self.stream(&sender) {
                let _ = sender.send(Err(error));
            }
        };
        std::thread::Builder::new().spawn(work).map_err(|error| Error::in_file(&name, error.to_string()))?;
        Ok(receiver)
    }

    fn stream(self, sender: &SyncSender<Piece>) -> Result<()> {
        let Self { mut source, table, kind, converter } = self;
        let name = source.name.clone();
        let mut send = |batch, errors| {
            sender.send(Ok((batch, errors))).map_err(|_| Fault::Io(io::ErrorKind::BrokenPipe.into()))
        };
        let Some(Table { path, bytes }) = table else {
            let (mut text, mut batcher) =
                (Decoded::new(&mut source), Batcher::new(converter.skip_errors, &mut send));
            let outcome = converter.with_options(converter.memory, |options| {
                mwu_documents::stream(kind, &mut text, options, &mut batcher)
            });
            let outcome = batcher.flush().and(outcome);
            return match text.error {
                // All the documents in the rest of a table would be lost for it.
                Some(error) if kind == Kind::Csv => Err(error),
                Some(error) => converter.forgive(error),
                None => converter.conclude(&name, outcome, batcher.gave),
            };
        };
        let file = Parquet::OnDisk(File::open(path).map_err(|error| Error::unopened(&name, &error))?);
        // The source follows the row groups through the file, for its fingerprint and for the sake of progress.
        let mut position = bytes.start;
        // A failure in that comes again where the rest is read.
        let mut follow =
            |offset: u64| position += source.skip_bytes(offset.saturating_sub(position)).unwrap_or(0);
        let mut batcher = Batcher::new(converter.skip_errors, &mut send);
        batcher.follow = Some(&mut follow);
        // Another range of the file may have its text.
        batcher.gave.has_text = bytes != (0..u64::MAX);
        let outcome =
            converter.with_options(converter.memory, |options| file.read(bytes, options, &mut batcher));
        converter.conclude(&name, batcher.flush().and(outcome), batcher.gave)?;
        source.skip_bytes(u64::MAX).map(drop)
    }
}
