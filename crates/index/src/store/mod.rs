//! The files of an index. docs/format.md describes their bytes.

mod blocks;
pub(crate) mod cache;
pub(crate) mod column;
pub(crate) mod documents;
mod field_values;
pub(crate) mod fields;
pub(crate) mod file;
pub(crate) mod folder;
pub(crate) mod manifest;
pub(crate) mod model;
pub(crate) mod shard;
mod shard_values;
pub(crate) mod spellings;
mod view;
pub(crate) mod vocabulary;

pub use documents::DocumentInfo;
pub use field_values::FieldValues;
pub use manifest::{Reading, Snapshot, Totals};
pub use shard_values::{DocumentField, ShardValues};
pub use view::View;
pub use vocabulary::{Spelled, Tagset};
