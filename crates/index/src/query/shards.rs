//! How queries reach the shards within the budget: mapped if all fit, and otherwise through a cache of blocks.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use mwu_runtime::Result;

use super::search::TOGETHER;
use super::term::KnownWords;
use crate::store::cache::BlockCache;
use crate::store::file::{Access, StoreFile};
use crate::store::shard::{Shard, layer};
use crate::{Index, Snapshot};

/// Linux allows a process some 65,000 mappings.
const MAX_MAPPED: usize = 4096;
/// What an open shard holds: the names and the directories of its files.
const OPEN_SHARD: usize = 3 << 10;

/// How a command that visits occurrences divides the budget for data.
pub(crate) struct QueryShares;

mwu_runtime::shares!(QueryShares {
    /// All shards, if they can stay mapped. If not, the cache of blocks, or else one mapped shard.
    FILES = 1 / 2,
    OPEN_SHARDS = 1 / 64,
    KNOWN_WORDS = 1 / 32,
    /// The positions that a subcorpus keeps.
    pub SELECTION = 1 / 64,
    /// The positions and ids of the shard that is being read, for all threads that read it.
    pub SHARD = 3 / 16,
    pub JOB = 1 / 4,
});

/// What an index keeps from one query to the next.
pub(crate) struct OpenShards {
    /// The first shards, or all of them.
    kept: Vec<OnceLock<Box<Shard>>>,
    /// The layer of each shard that is not in view, if all of those can stay mapped too.
    others: Vec<OnceLock<Arc<StoreFile>>>,
    /// The spellings and the documents of each shard, if all shards stay mapped.
    beside: Vec<OnceLock<Arc<[StoreFile; 2]>>>,
    /// None if all shards stay mapped.
    cache: Option<Arc<BlockCache>>,
    /// The bytes of files that may be in memory.
    room: u64,
    pub(super) words: KnownWords,
}

impl OpenShards {
    /// `memory` is the budget for data.
    pub fn new(snapshot: &Snapshot, memory: usize) -> Self {
        Self::with_room(snapshot, memory, QueryShares::FILES.of(memory))
    }

    /// As [`new`](Self::new), where nothing but counts is asked, so that files can have the shares of occurrences too.
    pub fn for_counts(snapshot: &Snapshot, memory: usize) -> Self {
        let shares = [QueryShares::FILES, QueryShares::SHARD, QueryShares::JOB];
        Self::with_room(snapshot, memory, shares.iter().map(|share| share.of(memory)).sum())
    }

    fn with_room(snapshot: &Snapshot, memory: usize, room: usize) -> Self {
        let shards = &snapshot.manifest.shards;
        let kept = shards.len().min(QueryShares::OPEN_SHARDS.of(memory) / OPEN_SHARD);
        let fits = shards.len() <= kept.min(MAX_MAPPED)
            && shards.iter().map(|shard| shard.bytes()).sum::<u64>() <= room as u64;
        let others_fit = fits && shards.iter().map(|shard| shard.stored_bytes()).sum::<u64>() <= room as u64;
        Self {
            kept: (0..kept).map(|_| OnceLock::new()).collect(),
            others: (0..if others_fit { kept } else { 0 }).map(|_| OnceLock::new()).collect(),
            beside: (0..if fits { kept } else { 0 }).map(|_| OnceLock::new()).collect(),
            cache: (!fits).then(|| Arc::new(BlockCache::new(room))),
            room: room as u64,
            words: KnownWords::new(QueryShares::KNOWN_WORDS.of(memory)),
        }
    }
}

/// A shard that its index keeps open, or one that was opened for a moment.
pub(super) enum OpenShard<'a> {
    Kept(&'a Shard),
    Passing(Box<Shard>),
}

impl Deref for OpenShard<'_> {
    type Target = Shard;

    #[inline]
    fn deref(&self) -> &Shard {
        match self {
            Self::Kept(shard) => shard,
            Self::Passing(shard) => shard,
        }
    }
}

impl Index {
    pub fn shard_count(&self) -> usize {
        self.snapshot().manifest.shards.len()
    }

    /// The numbers of the shards, in groups that one query searches together. Shards that are not kept each hold their
    /// files open meanwhile, so they come alone.
    pub(super) fn shard_groups(&self) -> impl Iterator<Item = Range<usize>> {
        let kept = self.shards.kept.len();
        let groups = (0..kept).step_by(TOGETHER).map(move |first| first..kept.min(first + TOGETHER));
        groups.chain((kept..self.shard_count()).map(|number| number..number + 1))
    }

    /// A shard for a few reads here and there.
    #[inline]
    pub(super) fn shard(&self, number: usize) -> Result<OpenShard<'_>> {
        let Some(slot) = self.shards.kept.get(number) else {
            return self.passing_shard(number, Access::Read);
        };
        if let Some(shard) = slot.get() {
            return Ok(OpenShard::Kept(shard));
        }
        let shard = Shard::open(
            self.snapshot(),
            number,
            self.shards.cache.as_ref().map_or(Access::Map, Access::Cache),
        )?;
        Ok(OpenShard::Kept(slot.get_or_init(|| Box::new(shard))))
    }

    /// A shard for many reads. It is mapped, in place of all that is cached, if the budget can hold it.
    pub(super) fn busy_shard(&self, number: usize) -> Result<OpenShard<'_>> {
        match &self.shards.cache {
            Some(cache) if self.snapshot().manifest.shards[number].bytes() <= self.shards.room => {
                cache.clear();
                self.passing_shard(number, Access::Map)
            }
            _ => self.shard(number),
        }
    }

    /// A shard that is not mapped for this alone. On a cold disk, each fault of a mapping reads far more than a page.
    pub(super) fn unmapped_shard(&self, number: usize) -> Result<OpenShard<'_>> {
        if self.shards.cache.is_some() || self.shards.kept[number].get().is_some() {
            self.shard(number)
        } else {
            self.passing_shard(number, Access::Read)
        }
    }

    /// A shard's lemmas while the forms are in view, or the reverse. The index must have both.
    pub(super) fn other_layer(&self, number: usize) -> Result<Arc<StoreFile>> {
        let slot = self.shards.others.get(number);
        if let Some(file) = slot.and_then(OnceLock::get) {
            return Ok(file.clone());
        }
        let entry = self.snapshot().manifest.shards[number]
            .others
            .values()
            .next()
            .expect("a query checks its layers");
        let file =
            Arc::new(self.snapshot().open(entry, if slot.is_some() { Access::Map } else { Access::Read })?);
        Ok(slot.map_or(file.clone(), |slot| slot.get_or_init(|| file).clone()))
    }

    /// A shard's spellings and documents. They are mapped if its words are, since the budget then has room for all of it.
    pub(super) fn files_beside(&self, number: usize, shard: &Shard) -> Result<Arc<[StoreFile; 2]>> {
        let is_mapped = shard.words.column(layer::IDS).is_mapped();
        let slot = self.shards.beside.get(number).filter(|_| is_mapped);
        if let Some(files) = slot.and_then(OnceLock::get) {
            return Ok(files.clone());
        }
        let open = |file| self.snapshot().open(file, if is_mapped { Access::Map } else { Access::Read });
        let entry = &self.snapshot().manifest.shards[number];
        let files = Arc::new([open(&entry.spellings)?, open(&entry.documents)?]);
        Ok(slot.map_or(files.clone(), |slot| slot.get_or_init(|| files).clone()))
    }

    fn passing_shard(&self, number: usize, access: Access) -> Result<OpenShard<'_>> {
        Shard::open(self.snapshot(), number, access).map(|shard| OpenShard::Passing(Box::new(shard)))
    }
}
