//! The documents that meet some conditions.
//!
//! Queries skip the positions of all other documents. Work that reads a whole corpus runs on an
//! [excerpt](crate::Index::excerpt).

mod condition;
mod filter;
mod point;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use mwu_runtime::Result;

pub use self::condition::Condition;
pub(crate) use self::filter::Filter;
pub use self::point::{is_number_or_date, natural_key};
use crate::Snapshot;

/// Which positions of a shard belong to a subcorpus.
pub(crate) enum Kept {
    All,
    Nothing,
    /// A bit for each position.
    Some(Box<[u64]>),
}

impl Kept {
    fn new(snapshot: &Snapshot, shard: usize, filter: &Filter) -> Result<Self> {
        let (passes, len) = (filter.documents(snapshot, shard)?, snapshot.manifest.shards[shard].positions);
        if !passes.contains(&true) {
            return Ok(Self::Nothing);
        }
        if passes.iter().skip(usize::from(shard == 0)).all(|&passes| passes) {
            return Ok(Self::All);
        }
        let (mut bits, mut start) = (vec![0u64; len as usize / 64 + 1], 0);
        for (end, passes) in snapshot.document_starts(shard)?.into_iter().chain([len]).zip(passes) {
            while passes && start < end.min(len) {
                let count = (64 - start % 64).min(end - start);
                bits[start as usize / 64] |= (u64::MAX >> (64 - count)) << (start % 64);
                start += count;
            }
            start = end;
        }
        Ok(Self::Some(bits.into()))
    }

    #[inline]
    pub fn has(&self, position: usize) -> bool {
        match self {
            Self::All => true,
            Self::Nothing => false,
            Self::Some(bits) => bits.get(position / 64).is_some_and(|bits| bits >> (position % 64) & 1 == 1),
        }
    }

    pub fn is_all(&self) -> bool {
        matches!(self, Self::All)
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nothing)
    }

    /// The kept positions below `len`, in runs.
    pub fn runs(&self, len: usize) -> impl Iterator<Item = Range<usize>> {
        let next = move |mut position: usize, is_kept: bool| {
            let Self::Some(bits) = self else { return if self.is_all() == is_kept { position } else { len } };
            while position < len {
                match (if is_kept { bits[position / 64] } else { !bits[position / 64] }) >> (position % 64) {
                    0 => position = (position + 1).next_multiple_of(64),
                    rest => return len.min(position + rest.trailing_zeros() as usize),
                }
            }
            len
        };
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = next(end, true);
            end = next(start, false);
            (start < len).then_some(start..end)
        })
    }
}

/// A filter, and the positions that it keeps in as many of the first shards as its memory holds.
pub(crate) struct Selection {
    pub filter: Filter,
    known: Vec<OnceLock<Arc<Kept>>>,
}

impl Selection {
    pub fn new(snapshot: &Snapshot, filter: Filter, memory: usize) -> Self {
        let fitting = snapshot
            .shard_ranges()
            .zip(1..)
            .take_while(|(positions, shards)| positions.end / 8 + 64 * shards <= memory as u64);
        Self { filter, known: fitting.map(|_| OnceLock::new()).collect() }
    }

    pub fn kept(&self, snapshot: &Snapshot, shard: usize) -> Result<Arc<Kept>> {
        let slot = self.known.get(shard);
        if let Some(kept) = slot.and_then(OnceLock::get) {
            return Ok(kept.clone());
        }
        let kept = Arc::new(Kept::new(snapshot, shard, &self.filter)?);
        Ok(slot.map_or(kept.clone(), |slot| slot.get_or_init(|| kept).clone()))
    }
}
