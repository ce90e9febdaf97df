//! The one kind of binary file in an index: columns of integers, then a directory of them.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use memmap2::Mmap;
use mwu_runtime::bytes::width_of;
use mwu_runtime::disk::{self, NewFile};
use mwu_runtime::os::ReadAt;
use mwu_runtime::{Error, IoContext, Result};
use serde::{Deserialize, Serialize};

use super::blocks::{self, CHECKSUM, Checked, Extent, PADDING};
use super::cache::{BlockCache, CachedFile};
use super::column::Column;

/// The version of the files that are written. An index that has been appended to may hold older ones too.
const VERSION: u32 = 2;

const MAGIC: [u8; 8] = *b"MWUINDEX";
/// Length, width and checksum of a column.
const ENTRY: usize = 16;
/// The number of columns, the directory's checksum, the version and the magic number.
const TRAILER: usize = 20;

/// Files are written in whole pages of this size. Linux then caches and maps them as huge pages, which
/// spares a query most of its TLB misses.
const HUGE_PAGE: usize = 2 << 20;

/// How the manifest knows a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileEntry {
    /// The path below the index folder.
    pub name: String,
    pub bytes: u64,
    /// The checksum of the directory, which holds the checksum of each column.
    pub checksum: u32,
    /// What this process has checked of the file, which holds when it is opened again.
    #[serde(skip)]
    checked: OnceLock<Arc<Checked>>,
}

impl FileEntry {
    fn checked(&self, checksums: usize) -> Arc<Checked> {
        self.checked.get().cloned().unwrap_or_else(|| {
            let new = Arc::new(Checked::new(checksums));
            if new.may_be_kept() { self.checked.get_or_init(|| new).clone() } else { new }
        })
    }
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
    /// Values that wait to be cut into blocks.
    buffer: Vec<u8>,
    blocks: Vec<u8>,
    checksum: crc32fast::Hasher,
    /// The bytes of the column's values that have been written.
    written: u64,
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
            blocks: Vec::new(),
            checksum,
            written: 0,
            width: 1,
        })
    }

    /// Starts a column of values that do not exceed `max`.
    pub fn begin(&mut self, max: u64) {
        self.width = width_of(max).max(1);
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

    /// Writes the blocks that are full.
    #[inline(never)]
    fn flush(&mut self) -> Result<()> {
        self.write_blocks(self.buffer.len() - self.buffer.len() % blocks::block_bytes(self.width))
    }

    /// Writes the first `len` bytes of the buffer.
    fn write_blocks(&mut self, len: usize) -> Result<()> {
        self.checksum.update(&self.buffer[..len]);
        self.blocks.clear();
        for values in self.buffer[..len].chunks(blocks::block_bytes(self.width)) {
            let checksum = blocks::checksum(self.file.position() + self.blocks.len() as u64, values);
            self.blocks.extend_from_slice(values);
            self.blocks.extend(checksum);
        }
        let room = HUGE_PAGE - self.file.position() as usize % HUGE_PAGE;
        let (filling, rest) = self.blocks.split_at(room.min(self.blocks.len()));
        self.file.put(filling).and_then(|()| self.file.put(rest))?;
        self.buffer.drain(..len);
        self.written += len as u64;
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        self.write_blocks(self.buffer.len())?;
        let len = std::mem::take(&mut self.written) / self.width as u64;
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
            let start = self.buffer.len();
            self.buffer.resize(start + batch.len() * width + 4, 0);
            let buffer = &mut self.buffer[start..];
            (0..)
                .step_by(width)
                .zip(batch)
                .for_each(|(at, value)| buffer[at..at + 4].copy_from_slice(&value.to_le_bytes()));
            self.buffer.truncate(start + batch.len() * width);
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
        Ok(FileEntry { name: self.name, bytes, checksum, checked: OnceLock::new() })
    }
}

/// How a file's bytes reach memory.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    /// The fastest way, but every page that is touched counts against the budget.
    Map,
    /// Positional reads, which take no more memory than their buffer.
    Read,
    /// Positional reads of the blocks that a cache lacks. Any number of files can stay open this way.
    Cache(&'a Arc<BlockCache>),
}

pub(super) enum Backing {
    Mapped(Mmap),
    Unmapped(File),
    Cached(CachedFile),
}

pub(crate) struct StoreFile {
    pub path: PathBuf,
    pub(super) backing: Backing,
    /// Empty if each block is checked whenever it is read, as those of an unmapped file of version 2 are.
    pub(super) checked: Arc<Checked>,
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
            Access::Cache(cache) => Backing::Cached(CachedFile::new(cache, file)),
        };
        let checked = match matches!(access, Access::Map) || !columns.iter().all(Extent::has_block_checksums)
        {
            true => entry.checked(columns.iter().map(Extent::checksums).sum()),
            false => Arc::new(Checked::new(0)),
        };
        Ok(Self { path, backing, checked, columns })
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// A column that the file lacks is empty.
    #[inline]
    pub fn column(&self, index: usize) -> Column<'_> {
        Column::new(self, self.columns.get(index).unwrap_or(&Extent::EMPTY))
    }

    /// Reads every byte and compares the checksums.
    pub fn verify(&self) -> Result<()> {
        (0..self.columns()).try_for_each(|index| self.column(index).verify())
    }

    pub(super) fn verify_column(&self, column: &Extent) -> Result<()> {
        const AT_ONCE: usize = 128;
        let (mut whole, mut bytes) = (crc32fast::Hasher::new(), Vec::new());
        for first in (0..column.blocks()).step_by(AT_ONCE) {
            let range = column.bytes_of(first..first + AT_ONCE);
            self.read_unchecked(column, range.clone(), &mut bytes)?;
            match column.has_block_checksums() {
                true => self.check_blocks(column, range, &bytes, |values| whole.update(values))?,
                false => whole.update(&bytes[..range.len()]),
            }
        }
        if whole.finalize() != column.checksum {
            return Err(self.wrong_checksum("column", column.offset));
        }
        if !column.has_block_checksums() {
            self.checked.set(column.first_checksum);
        }
        Ok(())
    }

    /// Compares the checksum that covers the value at `index`. `mapped` starts where the column does.
    #[cold]
    pub(super) fn check_mapped(&self, column: &Extent, mapped: &[u8], index: usize) -> Result<()> {
        if !column.has_block_checksums() {
            return self.verify_column(column);
        }
        let range = column.bytes_of(column.block(index)..column.block(index) + 1);
        self.check_blocks(column, range.clone(), &mapped[range], |_| ())?;
        self.checked.set(column.checksum_number(index));
        Ok(())
    }

    /// Replaces `bytes` with some blocks as they are stored, checked, and [`PADDING`] more.
    pub(super) fn read_blocks(
        &self,
        column: &Extent,
        wanted: Range<usize>,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        let range = column.bytes_of(wanted);
        self.read_unchecked(column, range.clone(), bytes)?;
        if column.has_block_checksums() {
            self.check_blocks(column, range, bytes, |_| ())
        } else if blocks::is_set(self.checked.bits(), column.first_checksum) {
            Ok(())
        } else {
            self.verify_column(column)
        }
    }

    fn read_unchecked(&self, column: &Extent, range: Range<usize>, bytes: &mut Vec<u8>) -> Result<()> {
        let (offset, len) = (column.offset + range.start as u64, range.len() + PADDING);
        bytes.resize(len, 0);
        match &self.backing {
            Backing::Mapped(map) => bytes.copy_from_slice(&map[offset as usize..][..len]),
            Backing::Unmapped(file) => file.read_exact_at(bytes, offset).at(&self.path)?,
            Backing::Cached(file) => file.read_exact_at(&self.path, bytes, offset).at(&self.path)?,
        }
        Ok(())
    }

    /// Calls `each` with the values of every block in `range` of the column, with which `bytes` start.
    fn check_blocks(
        &self,
        column: &Extent,
        range: Range<usize>,
        bytes: &[u8],
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        let mut offset = column.offset + range.start as u64;
        for block in bytes[..range.len()].chunks(blocks::block_bytes(column.width) + CHECKSUM) {
            let (values, stored) = block.split_at(block.len() - CHECKSUM);
            if blocks::checksum(offset, values) != stored {
                return Err(self.wrong_checksum("block", offset));
            }
            each(values);
            offset += block.len() as u64;
        }
        Ok(())
    }

    #[cold]
    fn wrong_checksum(&self, part: &str, offset: u64) -> Error {
        Error::damaged(&self.path, format!("the {part} at byte {offset} does not match its checksum"))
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
    let version = u32_at(trailer, 8);
    if !(1..=VERSION).contains(&version) {
        return Err(format!("expected version 1 to {VERSION}, found {version}"));
    }
    let directory = rest.len().checked_sub(u32_at(trailer, 0) as usize * ENTRY).map(|start| &rest[start..]);
    let intact = |directory: &&[u8]| [crc32fast::hash(directory), u32_at(trailer, 4)] == [entry.checksum; 2];
    let directory = directory.filter(intact).ok_or("the directory's checksum is wrong")?;
    let (mut columns, misfit) = (Vec::new(), "the columns do not fill the file");
    for column in directory.chunks_exact(ENTRY) {
        let len = u64::from(u32_at(column, 0)) | u64::from(u32_at(column, 4)) << 32;
        if len > entry.bytes {
            return Err(misfit.into());
        }
        let width = u32_at(column, 8).clamp(1, 8) as usize;
        let extent = Extent::new(len as usize, width, u32_at(column, 12), version > 1);
        columns.push(extent.after(columns.last().unwrap_or(&Extent::EMPTY)));
    }
    let filled: usize = columns.iter().map(Extent::stored_bytes).sum();
    if (filled + directory.len() + TRAILER) as u64 == entry.bytes { Ok(columns) } else { Err(misfit.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every width, with lengths on both sides of a block's end, read in each way.
    #[test]
    fn columns_read_back_and_a_flipped_bit_fails_only_near_it() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
        let mut writer = FileWriter::create(folder.path(), "file".into()).unwrap();
        let mut columns = Vec::new();
        for (width, len) in (1..=8).zip([250_000, 512, 257, 0, 127, 1, 128, 3000]) {
            let max = u64::MAX >> (64 - 8 * width);
            let values: Vec<usize> = (0..len).map(|_| random.u64(..=max) as usize).collect();
            writer.begin(max);
            values.iter().for_each(|&value| writer.push(value as u64).unwrap());
            writer.end().unwrap();
            columns.push(values);
        }
        let entry = writer.finish(&mut Syncs::new(false)).unwrap();
        let cache = Arc::new(BlockCache::new(5000));
        let ways = [Access::Map, Access::Read, Access::Cache(&cache)];
        let open = |access| StoreFile::open(folder.path(), &entry.clone(), access).unwrap();
        for file in ways.map(open) {
            file.verify().unwrap();
            for (number, values) in columns.iter().enumerate().cycle().take(400) {
                let (column, start, mut read) =
                    (file.column(number), random.usize(..=values.len()), Vec::new());
                let range = start..values.len().min(start + (1 << random.usize(..19)));
                let push = |value| {
                    read.push(value);
                    Ok(())
                };
                column.for_each(range.clone(), push).unwrap();
                assert_eq!(read, values[range.clone()]);
                assert_eq!(column.get(start).ok(), values.get(start).copied());
                if number == 0 {
                    assert!(column.bytes(range).unwrap().iter().map(|&byte| usize::from(byte)).eq(read));
                }
            }
        }
        let mut bytes = std::fs::read(folder.path().join("file")).unwrap();
        bytes[1500] ^= 4;
        std::fs::write(folder.path().join("file"), bytes).unwrap();
        for file in ways.map(open) {
            let column = file.column(0);
            assert_eq!(column.get(9000).unwrap(), columns[0][9000]);
            assert!(column.get(1024).unwrap_err().to_string().contains("block at byte 1028"));
            assert!(column.bytes(1020..1030).is_err() && column.for_each(0..9000, |_| Ok(())).is_err());
            assert!(file.verify().is_err());
        }
    }
}
