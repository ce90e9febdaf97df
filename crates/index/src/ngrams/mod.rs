//! Every repeated ngram of the corpus, in a fixed amount of memory.
//!
//! 1. [`Partitions`] sends the window that starts at each word to the partition of that word.
//! 2. [`Partitions::walk`] refines a partition slot by slot, and shows each repeated ngram with its
//!    occurrences to a [`Visitor`], which may write it to a [`Table`].
//! 3. [`Table::join`] links each ngram of the table to its parts, and [`PatternCounts`] counts its tag
//!    patterns.

mod context;
mod histogram;
mod links;
mod partitions;
mod patterns;
mod radix;
mod refine;
mod routes;
mod shuffle;
mod table;
mod trie;
mod window;

pub use context::{Context, Place};
pub use links::{Link, Linking, Links, Loaded, NodeId};
pub use partitions::{Partitions, Scope};
pub use patterns::PatternCounts;
pub use refine::{Occurrences, Visitor};
pub use table::{Chunk, Ngram, Node, Table, TableParts, TableWriter};
pub use window::{TagKey, Window};
