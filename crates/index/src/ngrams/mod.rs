//! Every repeated ngram of the corpus, in a fixed amount of memory.
//!
//! 1. [`Partitions`] gives each task a range of first words, whose occurrences are a range of every suffix array.
//! 2. [`Partitions::walk`] refines a partition slot by slot, and shows each repeated ngram with its
//!    occurrences to a [`Visitor`].
//! 3. A visitor may write ngrams to a [`Table`], which [`Table::join`] links to their parts, and may have tag
//!    patterns counted by [`PatternCounts`].

mod codes;
mod histogram;
mod links;
mod merger;
mod ngram;
mod occurrences;
mod partitions;
mod patterns;
mod places;
mod radix;
mod refine;
mod scope;
mod sieve;
mod source;
mod staged;
mod staging;
mod streams;
mod suffixes;
mod table;
mod text;
mod trie;
mod unloaded;

pub use links::{Link, Links, Loaded, NodeId};
pub use merger::Merger;
pub use ngram::{Ngram, TagKey, TagPattern};
pub use occurrences::{Groups, Occurrences};
pub use partitions::Partitions;
pub use patterns::{PatternCounts, PatternWriter, WantedPatterns};
pub use places::{Place, ShardPlaces};
pub use refine::Visitor;
pub use scope::Scope;
pub use table::{Chunk, Node, Table, TableParts, TableWriter};
pub use text::{Text, Window};
