//! Reading the columns of a stored file. No value is handed out before the checksum of its block has been compared,
//! and no content, however damaged, makes a read panic.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use mwu_runtime::{Error, Result};

use super::blocks::{self, Extent, PADDING};
use super::cache::Peeker;
use super::file::{Backing, StoreFile};

/// The blocks that are read from a file at once: for single values, and for a run of them.
const FEW_BLOCKS: usize = 4;
const MANY_BLOCKS: usize = 128;

#[inline(always)]
fn value_at(bytes: &[u8], at: usize, width: usize) -> usize {
    let eight = bytes[at..at + 8].try_into().expect("eight bytes");
    (u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * width)) as usize
}

/// Some blocks that were read from a file and checked.
#[derive(Default)]
struct Page {
    blocks: Range<usize>,
    /// Their offset in the column.
    start: usize,
    bytes: Vec<u8>,
}

/// An array of little-endian integers of one width.
pub(crate) struct Column<'a> {
    file: &'a StoreFile,
    extent: &'a Extent,
    /// The bytes from the column on, if the file is mapped, and otherwise none.
    mapped: &'a [u8],
    /// Which checksums of the file have been compared, if it is mapped.
    checked: &'a [AtomicU64],
    /// Whether single values are read in long runs of blocks, past any cache.
    reads_ahead: bool,
    /// What was last read from the file itself. Reads in ascending order mostly hit it.
    page: RefCell<Option<Box<Page>>>,
}

impl<'a> Column<'a> {
    #[inline(always)]
    pub(super) fn new(file: &'a StoreFile, extent: &'a Extent) -> Self {
        let (mapped, checked) = match &file.backing {
            Backing::Mapped(map) => (&map[extent.offset as usize..], file.checked.bits()),
            _ => Default::default(),
        };
        Self { file, extent, mapped, checked, reads_ahead: false, page: RefCell::default() }
    }

    /// Says whether values will be read in ascending order, some from most blocks.
    #[inline]
    pub fn read_ahead(self, reads_ahead: bool) -> Self {
        Self { reads_ahead, ..self }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.extent.len
    }

    #[cold]
    pub fn out_of_range(&self) -> Error {
        Error::damaged(&self.file.path, "a stored number is out of range")
    }

    #[inline]
    pub fn is_mapped(&self) -> bool {
        !self.mapped.is_empty()
    }

    /// Whether the value at `index` can be taken straight from the mapping.
    #[inline(always)]
    fn is_ready(&self, index: usize) -> bool {
        index < self.extent.len && blocks::is_set(self.checked, self.extent.checksum_number(index))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<usize> {
        if self.is_ready(index) {
            Ok(value_at(self.mapped, self.extent.position(index), self.extent.width))
        } else {
            self.read_value(index)
        }
    }

    /// The value at `index`, unchecked, or 0 if it is not in memory. It serves only to load memory ahead of its use, so
    /// that cache misses overlap.
    #[inline(always)]
    pub fn peek(&self, index: usize, peeker: &mut Peeker<'a>) -> usize {
        match index < self.extent.len {
            true if self.is_mapped() => value_at(self.mapped, self.extent.position(index), self.extent.width),
            true => self.peek_in_cache(index, peeker),
            false => 0,
        }
    }

    #[inline(never)]
    fn peek_in_cache(&self, index: usize, peeker: &mut Peeker<'a>) -> usize {
        let Backing::Cached(cached) = &self.file.backing else { return 0 };
        let (offset, at) = self.extent.place_in_block(index);
        cached.peek(offset, peeker).map_or(0, |bytes| value_at(bytes, at, self.extent.width))
    }

    #[inline(never)]
    fn read_value(&self, index: usize) -> Result<usize> {
        if index >= self.extent.len {
            return Err(self.out_of_range());
        }
        self.with_bytes_from(index, |bytes| value_at(bytes, 0, self.extent.width))
    }

    /// Of a column of ascending offsets, the stretch from the value at `index` to the next.
    #[inline(always)]
    pub fn between(&self, index: usize) -> Result<Range<usize>> {
        let range = self.get(index)?..self.get(index + 1)?;
        if range.start <= range.end { Ok(range) } else { Err(self.out_of_range()) }
    }

    /// The first index in `range` whose value fails `before`, as for a slice.
    #[inline]
    pub fn partition_point(
        &self,
        range: Range<usize>,
        mut before: impl FnMut(usize) -> Result<bool>,
    ) -> Result<usize> {
        partition_point(range, |index| before(self.get(index)?))
    }

    /// Part of a column of bytes.
    #[inline]
    pub fn bytes(&self, range: Range<usize>) -> Result<Cow<'a, [u8]>> {
        if range.end > self.extent.len || range.len() > 1 << 20 {
            return Err(self.out_of_range());
        }
        if self.is_ready(range.start) && range.end <= self.extent.block_end(range.start) {
            return Ok(Cow::Borrowed(&self.mapped[self.extent.position(range.start)..][..range.len()]));
        }
        self.copy_bytes(range).map(Cow::Owned)
    }

    #[inline(never)]
    fn copy_bytes(&self, range: Range<usize>) -> Result<Vec<u8>> {
        let mut copy = Vec::with_capacity(range.len());
        for part in self.extent.by_block(range) {
            self.with_bytes_from(part.start, |bytes| copy.extend_from_slice(&bytes[..part.len()]))?;
        }
        Ok(copy)
    }

    /// Lends the checked bytes from the value at `index` to the end of its block, and [`PADDING`] more. `read` must
    /// not use any column.
    #[inline]
    fn with_bytes_from<T>(&self, index: usize, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let block = self.extent.block(index);
        match &self.file.backing {
            Backing::Mapped(_) => self.mapped_from(index).map(read),
            Backing::Cached(cached) if !self.reads_ahead => {
                let (offset, at) = self.extent.place_in_block(index);
                let load = |bytes: &mut Vec<u8>| self.file.read_blocks(self.extent, block..block + 1, bytes);
                cached.with_block(offset, load, |bytes| read(&bytes[at..]))
            }
            _ => {
                // The block before is kept, since neighbours of a value are often read too.
                let wanted = match self.reads_ahead {
                    true => block.saturating_sub(1)..block + MANY_BLOCKS,
                    false => block - block % FEW_BLOCKS..(block + 1).next_multiple_of(FEW_BLOCKS),
                };
                self.paged_from(index, self.page.borrow_mut().get_or_insert_default(), wanted).map(read)
            }
        }
    }

    #[inline]
    fn mapped_from(&self, index: usize) -> Result<&'a [u8]> {
        if !self.is_ready(index) {
            self.file.check_mapped(self.extent, self.mapped, index)?;
        }
        Ok(&self.mapped[self.extent.position(index)..])
    }

    /// Fills `page` with the blocks `wanted`, unless it has the value at `index`.
    #[inline]
    fn paged_from<'p>(&self, index: usize, page: &'p mut Page, wanted: Range<usize>) -> Result<&'p [u8]> {
        if !page.blocks.contains(&self.extent.block(index)) {
            page.blocks = 0..0;
            self.file.read_blocks(self.extent, wanted.clone(), &mut page.bytes)?;
            (page.start, page.blocks) = (self.extent.bytes_of(wanted.clone()).start, wanted);
        }
        Ok(&page.bytes[self.extent.position(index) - page.start..])
    }

    /// Calls `each` with the values in `range`, in order.
    #[inline]
    pub fn for_each(&self, range: Range<usize>, mut each: impl FnMut(usize) -> Result<()>) -> Result<()> {
        if range.end > self.len() {
            return Err(self.out_of_range());
        }
        let (width, mut page) = (self.extent.width, Page::default());
        for part in self.extent.by_block(range.clone()) {
            let bytes = self.part_of_run(&part, &range, &mut page)?;
            (0..part.len()).try_for_each(|at| each(value_at(bytes, at * width, width)))?;
        }
        Ok(())
    }

    /// The bytes of `part`, which is what one block has of `run`. A long run passes by the cache, which it would empty.
    #[inline(never)]
    fn part_of_run<'p>(
        &'p self,
        part: &Range<usize>,
        run: &Range<usize>,
        page: &'p mut Page,
    ) -> Result<&'p [u8]> {
        let [first, block, last] = [run.start, part.start, run.end - 1].map(|index| self.extent.block(index));
        if self.is_mapped() {
            self.mapped_from(part.start)
        } else if last - first < FEW_BLOCKS {
            let len = part.len() * self.extent.width + PADDING;
            self.with_bytes_from(part.start, |bytes| bytes[..len].clone_into(&mut page.bytes))?;
            Ok(&page.bytes)
        } else {
            self.paged_from(part.start, page, block..(block + MANY_BLOCKS).min(last + 1))
        }
    }

    /// Reads the whole column and compares its checksums, even those that have been compared before.
    pub fn verify(&self) -> Result<()> {
        self.file.verify_column(self.extent)
    }
}

/// The first index in `range` for which `before` is false. It is true for a prefix of the range.
#[inline]
pub(crate) fn partition_point(
    mut range: Range<usize>,
    mut before: impl FnMut(usize) -> Result<bool>,
) -> Result<usize> {
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        if before(middle)? { range.start = middle + 1 } else { range.end = middle }
    }
    Ok(range.start)
}

/// Strings in two columns: all their bytes, and the offset of each with the end of the last.
pub(crate) struct Strings<'a> {
    text: Column<'a>,
    offsets: Column<'a>,
}

impl<'a> Strings<'a> {
    /// The first two columns of every file hold its strings.
    #[inline]
    pub fn of(file: &'a StoreFile) -> Self {
        Self { text: file.column(0), offsets: file.column(1) }
    }

    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Result<Cow<'a, [u8]>> {
        self.text.bytes(self.offsets.between(index)?)
    }

    /// Loads a string ahead of its use.
    #[inline]
    pub fn prefetch(&self, index: usize, peeker: &mut Peeker<'a>) {
        std::hint::black_box(self.text.peek(self.offsets.peek(index, peeker), peeker));
    }

    pub fn text(&self, index: usize) -> Result<String> {
        String::from_utf8(self.get(index)?.into_owned()).map_err(|_| self.text.out_of_range())
    }

    /// How many strings are less than `key`. They must be sorted.
    pub fn rank(&self, key: &[u8]) -> Result<usize> {
        partition_point(0..self.len(), |index| Ok(*self.get(index)? < *key))
    }

    /// The same, where it is at least `least`. The nearer it is to that, the fewer strings are read.
    pub fn rank_from(&self, mut least: usize, key: &[u8]) -> Result<usize> {
        let (is_less, mut step) = (|index| Ok(*self.get(index)? < *key), 1);
        while least + step <= self.len() && is_less(least + step - 1)? {
            (least, step) = (least + step, 2 * step);
        }
        partition_point(least..self.len().min(least + step - 1), is_less)
    }

    /// The ids, which count from 1, of the strings that start with `prefix`. They must be sorted.
    pub fn ids_starting_with(&self, prefix: &[u8]) -> Result<Range<usize>> {
        let start = self.rank(prefix)?;
        let end = partition_point(start..self.len(), |index| Ok(self.get(index)?.starts_with(prefix)))?;
        Ok(start + 1..end + 1)
    }

    /// All the strings as one, and where each starts and the last ends.
    pub fn load(&self) -> Result<(String, Vec<u32>)> {
        const STEP: usize = 1 << 16;
        let (len, mut bounds) = (self.text.len(), Vec::with_capacity(self.offsets.len()));
        let mut bytes = Vec::with_capacity(len);
        for start in (0..len).step_by(STEP) {
            bytes.extend_from_slice(&self.text.bytes(start..len.min(start + STEP))?);
        }
        self.offsets.for_each(0..self.offsets.len(), |offset| {
            bounds.push(offset as u32);
            Ok(())
        })?;
        Ok((String::from_utf8(bytes).map_err(|_| self.text.out_of_range())?, bounds))
    }

    pub fn verify(&self) -> Result<()> {
        self.text.verify().and_then(|()| self.offsets.verify())
    }
}
