//! The blocks that were read last from files that are too large to map, in a fixed amount of memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use hashbrown::HashMap;
use mwu_runtime::Result;
use mwu_runtime::os::{self, ReadAt};

use super::blocks::MAX_READ;

/// What a block takes beside its bytes: its key, and its place in a hash table that is growing.
const BOOKKEEPING: usize = 96;
/// Room for blocks is taken in pieces of this many, so that a few queries take little.
const SLAB: usize = 256;

/// The number of a file in the cache, and an offset in it.
type Key = [u32; 3];
/// Set beside a slot's number if its block has been used since the hand passed it.
const USED: u32 = 1 << 31;

#[derive(Default)]
struct Slots {
    of_key: HashMap<Key, u32>,
    /// The key in each slot.
    keys: Vec<Key>,
    slabs: Vec<Vec<u8>>,
    hand: usize,
}

impl Slots {
    #[inline]
    fn bytes(&mut self, slot: usize) -> &mut [u8] {
        &mut self.slabs[slot / SLAB][slot % SLAB * MAX_READ..][..MAX_READ]
    }

    /// A new slot while there is room, and then the next whose block has not been used again.
    fn claim(&mut self, key: Key, capacity: usize) -> usize {
        let mut slot = self.keys.len();
        if slot < capacity {
            if slot.is_multiple_of(SLAB) {
                self.slabs.push(vec![0; SLAB.min(capacity - slot) * MAX_READ]);
            }
            self.keys.push(key);
        } else {
            loop {
                (slot, self.hand) = (self.hand, (self.hand + 1) % capacity);
                match self.of_key.get_mut(&self.keys[slot]) {
                    Some(marked) if *marked & USED != 0 => *marked &= !USED,
                    _ => break,
                }
            }
            self.of_key.remove(&std::mem::replace(&mut self.keys[slot], key));
        }
        self.of_key.insert(key, slot as u32);
        slot
    }
}

pub(crate) struct BlockCache {
    capacity: usize,
    files: AtomicUsize,
    slots: Mutex<Slots>,
}

impl BlockCache {
    pub fn new(memory: usize) -> Self {
        let capacity = (memory / (MAX_READ + BOOKKEEPING)).clamp(1, USED as usize);
        Self { capacity, files: AtomicUsize::new(0), slots: Mutex::default() }
    }

    /// Gives back all its memory.
    pub fn clear(&self) {
        *self.slots() = Slots::default();
    }

    fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().expect("no read of a block panics")
    }
}

/// Looks at cached blocks under one lock, because taking it for each would keep their cache misses from overlapping.
/// Nothing may be read in any other way while it lives.
#[derive(Default)]
pub(crate) struct Peeker<'a>(Option<MutexGuard<'a, Slots>>);

/// How many more files the caches of the process may keep open. The rest of its limit is for scratch files, and for
/// the program that we may be a part of.
static SPARE_FILES: LazyLock<AtomicUsize> = LazyLock::new(|| AtomicUsize::new(os::max_open_files() / 4));

/// A file whose blocks pass through a cache.
pub(super) struct CachedFile {
    cache: Arc<BlockCache>,
    number: u32,
    /// Past the limit on open files there is none, and the file is opened for each read.
    kept: Option<File>,
}

impl CachedFile {
    pub fn new(cache: &Arc<BlockCache>, file: File) -> Self {
        let may_keep = SPARE_FILES.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1)).is_ok();
        let number = cache.files.fetch_add(1, Relaxed) as u32;
        Self { cache: cache.clone(), number, kept: may_keep.then_some(file) }
    }

    pub fn read_exact_at(&self, path: &Path, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        match &self.kept {
            Some(file) => file.read_exact_at(buffer, offset),
            None => File::open(path)?.read_exact_at(buffer, offset),
        }
    }

    #[inline]
    fn key(&self, offset: u64) -> Key {
        [self.number, offset as u32, (offset >> 32) as u32]
    }

    /// The block at `offset`, if the cache has it.
    #[inline]
    pub fn peek<'a, 'p>(&'a self, offset: u64, peeker: &'p mut Peeker<'a>) -> Option<&'p [u8]> {
        let slots = peeker.0.get_or_insert_with(|| self.cache.slots());
        let slot = *slots.of_key.get(&self.key(offset))? & !USED;
        Some(slots.bytes(slot as usize))
    }

    /// Lends the block at `offset` to `read`. If the cache lacks it, `load` reads it, while other threads go on.
    #[inline]
    pub fn with_block<T>(
        &self,
        offset: u64,
        load: impl FnOnce(&mut Vec<u8>) -> Result<()>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let (key, mut slots) = (self.key(offset), self.cache.slots());
        if let Some(marked) = slots.of_key.get_mut(&key) {
            *marked |= USED;
            let slot = *marked & !USED;
            return Ok(read(slots.bytes(slot as usize)));
        }
        drop(slots);
        let mut block = Vec::new();
        load(&mut block)?;
        let mut slots = self.cache.slots();
        if !slots.of_key.contains_key(&key) {
            let slot = slots.claim(key, self.cache.capacity);
            slots.bytes(slot)[..block.len()].copy_from_slice(&block);
        }
        Ok(read(&block))
    }
}

impl Drop for CachedFile {
    fn drop(&mut self) {
        SPARE_FILES.fetch_add(self.kept.is_some().into(), Relaxed);
    }
}
