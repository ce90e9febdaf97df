//! The one kind of binary file in an index: columns of integers, then a directory of them.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use memmap2::Mmap;
use mwu_runtime::bytes::width_of;
use mwu_runtime::disk::{self, NewFile};
use mwu_runtime::os::ReadAt;
use mwu_runtime::{Error, IoContext, Result};
use serde::{Deserialize, Serialize};

use super::VERSION;
use super::column::Column;

const MAGIC: [u8; 8] = *b"MWUINDEX";
/// Length, width and checksum of a column.
const ENTRY: usize = 16;
/// The number of columns, the directory's checksum, the version and the magic number.
const TRAILER: usize = 20;

/// Files are written in whole pages of this size. Linux then caches and maps them as huge pages, which
/// spares a query most of its TLB misses.
const HUGE_PAGE: usize = 2 << 20;

/// How the manifest knows a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileEntry {
    /// The path below the index folder.
    pub name: String,
    pub bytes: u64,
    /// The checksum of the directory, which holds the checksum of each column.
    pub checksum: u32,
}

/// Syncs that run beside the work that follows their files.
pub(crate) struct Syncs(Option<Vec<JoinHandle<Result<()>>>>);

impl Syncs {
    /// A temporary index need not be durable.
    pub fn new(durable: bool) -> Self {
        Self(durable.then(Vec::new))
    }

    pub fn wait(&mut self) -> Result<()> {
        self.0
            .iter_mut()
            .flat_map(|pending| pending.drain(..))
            .try_for_each(|sync| sync.join().expect("no sync panics"))
    }
}

pub(crate) struct FileWriter {
    file: NewFile,
    path: PathBuf,
    name: String,
    directory: Vec<u8>,
    buffer: Vec<u8>,
    checksum: crc32fast::Hasher,
    column_start: u64,
    width: usize,
}

impl FileWriter {
    pub fn create(root: &Path, name: String) -> Result<Self> {
        let path = root.join(&name);
        let (file, checksum) = (NewFile::with_buffer(&path, HUGE_PAGE)?, crc32fast::Hasher::new());
        Ok(Self {
            file,
            path,
            name,
            directory: Vec::new(),
            buffer: Vec::new(),
            checksum,
            column_start: 0,
            width: 1,
        })
    }

    /// Starts a column of values that do not exceed `max`.
    pub fn begin(&mut self, max: u64) {
        (self.width, self.column_start) = (width_of(max).max(1), self.file.position());
    }

    #[inline]
    pub fn push(&mut self, value: u64) -> Result<()> {
        let end = self.buffer.len() + self.width;
        self.buffer.extend_from_slice(&value.to_le_bytes());
        self.buffer.truncate(end);
        self.flush_if_full()
    }

    /// Adds to a column of bytes.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.buffer.extend_from_slice(bytes);
        self.flush_if_full()
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= 200 << 10 { self.flush() } else { Ok(()) }
    }

    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        self.checksum.update(&self.buffer);
        let room = HUGE_PAGE - self.file.position() as usize % HUGE_PAGE;
        let (filling, rest) = self.buffer.split_at(room.min(self.buffer.len()));
        self.file.put(filling).and_then(|()| self.file.put(rest))?;
        self.buffer.clear();
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        self.flush()?;
        let len = (self.file.position() - self.column_start) / self.width as u64;
        self.directory.extend(len.to_le_bytes());
        self.directory.extend((self.width as u32).to_le_bytes());
        self.directory.extend(std::mem::take(&mut self.checksum).finalize().to_le_bytes());
        Ok(())
    }

    /// Writes a whole column of values that do not exceed `max`.
    pub fn column(&mut self, max: usize, values: &[u32]) -> Result<()> {
        self.begin(max as u64);
        let width = self.width;
        for batch in values.chunks(1 << 16) {
            // Each value overwrites the spare bytes of the one before.
            self.buffer.resize(batch.len() * width + 4, 0);
            let buffer = &mut self.buffer[..];
            (0..)
                .step_by(width)
                .zip(batch)
                .for_each(|(at, value)| buffer[at..at + 4].copy_from_slice(&value.to_le_bytes()));
            self.buffer.truncate(batch.len() * width);
            self.flush()?;
        }
        self.end()
    }

    pub fn finish(mut self, syncs: &mut Syncs) -> Result<FileEntry> {
        let checksum = crc32fast::hash(&self.directory);
        let columns = (self.directory.len() / ENTRY) as u32;
        self.directory.extend([columns, checksum, VERSION].map(u32::to_le_bytes).as_flattened());
        self.directory.extend(MAGIC);
        self.file.put(&self.directory)?;
        let (bytes, path) = (self.file.position(), self.path);
        let file = self.file.finish()?;
        if let Some(pending) = &mut syncs.0 {
            pending.push(std::thread::spawn(move || disk::sync(&file, &path)));
        }
        Ok(FileEntry { name: self.name, bytes, checksum })
    }
}

/// How a file's bytes reach memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// The fastest way, but every page that is touched counts against the budget.
    Map,
    /// Positional reads, which take no more memory than their buffer.
    Read,
}

pub(super) enum Backing {
    Mapped(Mmap),
    Unmapped(File),
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub offset: u64,
    pub len: usize,
    pub width: usize,
    pub checksum: u32,
}

pub(crate) struct StoreFile {
    pub path: PathBuf,
    pub(super) backing: Backing,
    columns: Vec<Extent>,
}

impl StoreFile {
    /// Checks the size, the version and the directory, and reads nothing else.
    pub fn open(root: &Path, entry: &FileEntry, access: Access) -> Result<Self> {
        let path = root.join(&entry.name);
        let damaged = |problem: String| Error::damaged(&path, problem);
        let file = File::open(&path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => damaged("the file is missing".into()),
            _ => Error::Io { path: path.clone(), source: error },
        })?;
        let size = file.metadata().at(&path)?.len();
        if size != entry.bytes {
            return Err(damaged(format!("expected {} bytes, found {size}", entry.bytes)));
        }
        // No file has so many columns that its directory is longer.
        let mut tail = vec![0; size.min(512) as usize];
        file.read_exact_at(&mut tail, size - size.min(512)).at(&path)?;
        let columns = read_directory(&tail, entry).map_err(damaged)?;
        let backing = match access {
            Access::Map => Backing::Mapped(map(&file).at(&path)?),
            Access::Read => Backing::Unmapped(file),
        };
        Ok(Self { path, backing, columns })
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// A column that the file lacks is empty.
    #[inline]
    pub fn column(&self, index: usize) -> Column<'_> {
        let empty = Extent { offset: 0, len: 0, width: 1, checksum: 0 };
        Column::new(self, self.columns.get(index).copied().unwrap_or(empty))
    }

    /// Reads every byte and compares the checksums.
    pub fn verify(&self) -> Result<()> {
        (0..self.columns()).try_for_each(|index| self.column(index).verify())
    }
}

#[allow(unsafe_code)]
fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: the bytes must not change while they are mapped. A file of an index is never written again
    // once it has its name: builds add files, and unlink old ones, which leaves a mapping intact.
    unsafe { Mmap::map(file) }
}

fn read_directory(tail: &[u8], entry: &FileEntry) -> Result<Vec<Extent>, String> {
    let u32_at =
        |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().expect("four bytes"));
    let (rest, trailer) =
        tail.split_last_chunk::<TRAILER>().filter(|_| tail.ends_with(&MAGIC)).ok_or("no magic number")?;
    if u32_at(trailer, 8) != VERSION {
        return Err(format!("expected version {VERSION}, found {}", u32_at(trailer, 8)));
    }
    let directory = rest.len().checked_sub(u32_at(trailer, 0) as usize * ENTRY).map(|start| &rest[start..]);
    let intact = |directory: &&[u8]| [crc32fast::hash(directory), u32_at(trailer, 4)] == [entry.checksum; 2];
    let directory = directory.filter(intact).ok_or("the directory's checksum is wrong")?;
    let (mut offset, mut columns) = (0u64, Vec::new());
    for column in directory.chunks_exact(ENTRY) {
        let len = u64::from(u32_at(column, 0)) | u64::from(u32_at(column, 4)) << 32;
        let width = u32_at(column, 8).clamp(1, 8);
        columns.push(Extent {
            offset,
            len: len as usize,
            width: width as usize,
            checksum: u32_at(column, 12),
        });
        offset = offset.saturating_add(len.saturating_mul(width.into()));
    }
    let fits = offset == entry.bytes - (directory.len() + TRAILER) as u64;
    if fits { Ok(columns) } else { Err("the columns do not fill the file".into()) }
}
