//! Reading the columns of a stored file. No content, however damaged, makes a read panic.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use mwu_runtime::os::ReadAt;
use mwu_runtime::{Error, IoContext, Result};

use super::file::{Backing, Extent, StoreFile};

const PAGE: usize = 4096;
const BATCH: usize = 32 << 10;

#[inline]
fn value_at(bytes: &[u8], at: usize, width: usize) -> u64 {
    let eight = bytes[at..at + 8].try_into().expect("eight bytes");
    u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * width)
}

/// An array of little-endian integers of one width. At least eight bytes follow it in its file.
pub(crate) struct Column<'a> {
    file: &'a StoreFile,
    extent: Extent,
    /// The bytes from the column on, if the file is mapped, and otherwise none.
    mapped: &'a [u8],
    /// If the file is not mapped, the offset in the column of the bytes read last, and those bytes. Reads in
    /// ascending order mostly hit them.
    page: RefCell<(usize, Vec<u8>)>,
}

impl<'a> Column<'a> {
    #[inline]
    pub(super) fn new(file: &'a StoreFile, extent: Extent) -> Self {
        let mapped = match &file.backing {
            Backing::Mapped(map) => &map[extent.offset as usize..],
            Backing::Unmapped(_) => &[],
        };
        Self { file, extent, mapped, page: RefCell::default() }
    }

    pub fn len(&self) -> usize {
        self.extent.len
    }

    #[cold]
    pub fn out_of_range(&self) -> Error {
        Error::damaged(&self.file.path, "a stored number is out of range")
    }

    pub fn is_mapped(&self) -> bool {
        !self.mapped.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<usize> {
        if index < self.extent.len && self.is_mapped() {
            Ok(value_at(self.mapped, index * self.extent.width, self.extent.width) as usize)
        } else {
            self.read_value(index)
        }
    }

    #[inline(never)]
    fn read_value(&self, index: usize) -> Result<usize> {
        let Extent { len, width, .. } = self.extent;
        if index < len {
            self.with_page(index * width, 8, |bytes| value_at(bytes, 0, width) as usize)
        } else {
            Err(self.out_of_range())
        }
    }

    /// The range from the value at `index` to the next. The column must hold ascending offsets.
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
        Ok(match &self.file.backing {
            Backing::Mapped(map) => Cow::Borrowed(&map[self.extent.offset as usize..][range]),
            Backing::Unmapped(_) => Cow::Owned(self.with_page(range.start, range.len(), <[u8]>::to_vec)?),
        })
    }

    #[inline(never)]
    fn with_page<T>(&self, at: usize, len: usize, use_bytes: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let (start, page) = &mut *self.page.borrow_mut();
        if at < *start || at + len > *start + page.len() {
            *start = at - at % PAGE;
            let end = (*start + PAGE).min(self.extent.len * self.extent.width + 8).max(at + len);
            self.read(*start..end, page)?;
        }
        Ok(use_bytes(&page[at - *start..][..len]))
    }

    fn read(&self, range: Range<usize>, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.resize(range.len(), 0);
        match &self.file.backing {
            Backing::Mapped(map) => buffer.copy_from_slice(&map[self.extent.offset as usize..][range]),
            Backing::Unmapped(file) => {
                file.read_exact_at(buffer, self.extent.offset + range.start as u64).at(&self.file.path)?
            }
        }
        Ok(())
    }

    /// Calls `each` with the values in `range`, in order. Of a whole column, the checksum is compared.
    #[inline]
    pub fn for_each(&self, range: Range<usize>, mut each: impl FnMut(usize) -> Result<()>) -> Result<()> {
        let width = self.extent.width;
        self.for_each_batch(range, |bytes, len| {
            (0..len).try_for_each(|i| each(value_at(bytes, i * width, width) as usize))
        })
    }

    pub fn verify(&self) -> Result<()> {
        self.for_each_batch(0..self.len(), |_, _| Ok(()))
    }

    #[inline]
    fn for_each_batch(
        &self,
        range: Range<usize>,
        mut each: impl FnMut(&[u8], usize) -> Result<()>,
    ) -> Result<()> {
        if range.end > self.len() {
            return Err(self.out_of_range());
        }
        let (width, mut bytes) = (self.extent.width, Vec::new());
        let mut checksum = (range.len() == self.len()).then(crc32fast::Hasher::new);
        for start in range.clone().step_by(BATCH) {
            let len = BATCH.min(range.end - start);
            self.read(start * width..(start + len) * width + 8, &mut bytes)?;
            if let Some(checksum) = &mut checksum {
                checksum.update(&bytes[..len * width]);
            }
            each(&bytes, len)?;
        }
        match checksum.map(crc32fast::Hasher::finalize) {
            Some(found) if found != self.extent.checksum => Err(Error::damaged(
                &self.file.path,
                format!("expected checksum {:08x}, found {found:08x}", self.extent.checksum),
            )),
            _ => Ok(()),
        }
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

    #[inline]
    pub fn prefetch(&self, indexes: impl Iterator<Item = usize>) {
        let first_byte =
            |index| self.offsets.get(index).and_then(|offset| self.text.get(offset)).unwrap_or(0);
        std::hint::black_box(indexes.fold(0, |sum, index| sum ^ first_byte(index)));
    }

    pub fn text(&self, index: usize) -> Result<String> {
        String::from_utf8(self.get(index)?.into_owned()).map_err(|_| self.text.out_of_range())
    }

    /// How many strings are less than `key`. They must be sorted.
    pub fn rank(&self, key: &[u8]) -> Result<usize> {
        partition_point(0..self.len(), |index| Ok(*self.get(index)? < *key))
    }

    pub fn verify(&self) -> Result<()> {
        self.text.verify().and_then(|()| self.offsets.verify())
    }
}
