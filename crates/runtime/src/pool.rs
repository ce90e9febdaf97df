//! The part of a job's budget in which records wait between stages, instead of on disk.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

/// Bytes that are yet to be lent. The default has none.
#[derive(Default)]
pub(crate) struct Pool {
    free: AtomicUsize,
    /// A pool that this one is a part of, and that is charged too.
    within: Weak<Pool>,
}

impl Pool {
    pub fn new(bytes: usize) -> Arc<Self> {
        Arc::new(Self { free: bytes.into(), within: Weak::new() })
    }

    /// A pool that lends up to `bytes` of this one's.
    pub fn part(self: &Arc<Self>, bytes: usize) -> Arc<Self> {
        Arc::new(Self { free: bytes.into(), within: Arc::downgrade(self) })
    }

    pub fn free(&self) -> usize {
        self.free.load(Ordering::Relaxed)
    }

    fn take(&self, bytes: usize) -> bool {
        if self.free.try_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(bytes)).is_err()
        {
            return false;
        }
        let is_granted = self.within.upgrade().is_none_or(|within| within.take(bytes));
        if !is_granted {
            self.free.fetch_add(bytes, Ordering::Relaxed);
        }
        is_granted
    }

    fn give_back(&self, bytes: usize) {
        self.free.fetch_add(bytes, Ordering::Relaxed);
        if let Some(within) = self.within.upgrade() {
            within.give_back(bytes);
        }
    }
}

/// Bytes of a [`Pool`], which return to it on drop.
pub(crate) struct Lease {
    pool: Arc<Pool>,
    bytes: usize,
}

impl Lease {
    pub fn new(pool: &Arc<Pool>) -> Self {
        Self { pool: pool.clone(), bytes: 0 }
    }

    /// Returns whether the pool had room.
    pub fn grow(&mut self, bytes: usize) -> bool {
        let is_granted = self.pool.take(bytes);
        self.bytes += if is_granted { bytes } else { 0 };
        is_granted
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.give_back(self.bytes);
    }
}
