//! How a column is cut into blocks, each followed by its checksum, and which of those have been compared.
//!
//! A file of version 1 has only one checksum for each column. Its columns are read in the same blocks, with nothing
//! between them, and each is checked whole before its first value is used.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// The most bytes of values in a block. A query reads a few values here and there, and pays for a block each time.
const BLOCK: usize = 1024;
pub(super) const CHECKSUM: usize = 4;
/// Values are read eight bytes at a time, so this many follow whatever is read. In a file, the trailer does.
pub(super) const PADDING: usize = 8;
/// The most bytes that reading one block gives.
pub(super) const MAX_READ: usize = BLOCK + CHECKSUM + PADDING;

/// The values in a block, as a power of two.
const fn block_shift(width: usize) -> u32 {
    (BLOCK / width.next_power_of_two()).ilog2()
}

/// The bytes of values in a full block.
pub(super) fn block_bytes(width: usize) -> usize {
    width << block_shift(width)
}

/// It starts from the block's offset in its file, so that a sound block in the wrong place fails too.
pub(super) fn checksum(offset: u64, values: &[u8]) -> [u8; CHECKSUM] {
    let mut hasher = crc32fast::Hasher::new_with_initial(offset as u32);
    hasher.update(values);
    hasher.finalize().to_le_bytes()
}

/// Where a column lies in its file.
pub(super) struct Extent {
    pub offset: u64,
    pub len: usize,
    pub width: usize,
    /// Of all its values.
    pub checksum: u32,
    /// The number of its first checksum, among those of the file.
    pub first_checksum: usize,
    block_shift: u32,
    /// The values that one checksum covers, as a power of two.
    checksum_shift: u32,
}

impl Extent {
    pub const EMPTY: Self = Self::new(0, 1, 0, true);

    /// The first column of a file.
    pub const fn new(len: usize, width: usize, checksum: u32, has_block_checksums: bool) -> Self {
        let block_shift = block_shift(width);
        let checksum_shift = if has_block_checksums { block_shift } else { usize::BITS - 1 };
        Self { offset: 0, len, width, checksum, first_checksum: 0, block_shift, checksum_shift }
    }

    pub fn after(self, previous: &Self) -> Self {
        let offset = previous.offset + previous.stored_bytes() as u64;
        Self { offset, first_checksum: previous.first_checksum + previous.checksums(), ..self }
    }

    pub fn has_block_checksums(&self) -> bool {
        self.checksum_shift == self.block_shift
    }

    pub fn blocks(&self) -> usize {
        self.len.div_ceil(1 << self.block_shift)
    }

    pub fn checksums(&self) -> usize {
        if self.has_block_checksums() { self.blocks() } else { 1 }
    }

    pub fn stored_bytes(&self) -> usize {
        self.len * self.width + if self.has_block_checksums() { self.blocks() * CHECKSUM } else { 0 }
    }

    #[inline(always)]
    pub fn block(&self, index: usize) -> usize {
        index >> self.block_shift
    }

    /// The first index of the block after that of `index`.
    #[inline]
    pub fn block_end(&self, index: usize) -> usize {
        (self.block(index) + 1) << self.block_shift
    }

    /// The number of the checksum that covers the value at `index`.
    #[inline(always)]
    pub fn checksum_number(&self, index: usize) -> usize {
        self.first_checksum + (index >> self.checksum_shift)
    }

    /// The offset of a value from the start of the column.
    #[inline(always)]
    pub fn position(&self, index: usize) -> usize {
        index * self.width + (index >> self.checksum_shift) * CHECKSUM
    }

    /// The offset in the file of the block that has the value at `index`, and that of the value in the block.
    #[inline]
    pub fn place_in_block(&self, index: usize) -> (u64, usize) {
        let first = self.block(index) << self.block_shift;
        (self.offset + self.position(first) as u64, (index - first) * self.width)
    }

    /// Where those of `blocks` that exist lie in the column, with their checksums.
    #[inline]
    pub fn bytes_of(&self, blocks: Range<usize>) -> Range<usize> {
        let [start, end] = [blocks.start, blocks.end].map(|block| block << self.block_shift);
        self.position(start)..if end < self.len { self.position(end) } else { self.stored_bytes() }
    }

    /// Cuts a range of indexes where blocks end.
    #[inline]
    pub fn by_block(&self, mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let part = range.start..self.block_end(range.start).min(range.end);
            range.start = part.end;
            (!part.is_empty()).then_some(part)
        })
    }
}

/// The bytes of all [`Checked`] sets of the process.
static CHECKED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// A bit for each checksum of a file, which is set once that has been compared.
#[derive(Debug)]
pub(super) struct Checked(Box<[AtomicU64]>);

impl Checked {
    pub fn new(checksums: usize) -> Self {
        let bits: Box<[_]> = (0..checksums.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        CHECKED_BYTES.fetch_add(size_of_val(&*bits), Relaxed);
        Self(bits)
    }

    /// Whether the set may outlive its mapping, so that a file that is mapped again is not checked again. A mebibyte
    /// of them covers 6 GB of files. A single word costs less than the file's name does.
    pub fn may_be_kept(&self) -> bool {
        self.0.len() <= 1 || CHECKED_BYTES.load(Relaxed) <= 1 << 20
    }

    #[inline]
    pub fn bits(&self) -> &[AtomicU64] {
        &self.0
    }

    pub fn set(&self, number: usize) {
        if let Some(word) = self.0.get(number / 64) {
            word.fetch_or(1 << (number % 64), Relaxed);
        }
    }
}

impl Drop for Checked {
    fn drop(&mut self) {
        CHECKED_BYTES.fetch_sub(size_of_val(&*self.0), Relaxed);
    }
}

#[inline(always)]
pub(super) fn is_set(bits: &[AtomicU64], number: usize) -> bool {
    bits.get(number / 64).is_some_and(|word| word.load(Relaxed) >> (number % 64) & 1 != 0)
}
