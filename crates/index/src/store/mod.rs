//! The files of an index. docs/format.md describes their bytes.

mod blocks;
pub(crate) mod cache;
pub(crate) mod column;
pub(crate) mod documents;
pub(crate) mod file;
pub(crate) mod folder;
pub(crate) mod manifest;
pub(crate) mod shard;
pub(crate) mod vocabulary;

pub use manifest::{Snapshot, Totals};
pub use vocabulary::{Spelled, Tagset};

/// The version of the stored format.
pub(crate) const VERSION: u32 = 1;
