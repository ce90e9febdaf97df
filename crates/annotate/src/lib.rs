//! Marks the units of a list in running text.
//!
//! [`Units`] finds them in lists of tokens, and [`annotate`] in whole corpora. [`tag`] writes a corpus with its tags
//! and lemmas.

mod finder;
mod joins;
mod listing;
mod matches;
mod options;
mod pipeline;
mod prose;
mod recorder;
mod sheet;
mod short;
mod tag;
mod trie;
mod units;
mod variants;
mod write;

pub use finder::MatchBuffers;
pub use joins::undo;
pub use matches::{Match, words_with_units};
pub use options::{AnnotateOptions, MatchOptions, OutputFormat};
pub use pipeline::{Summary, annotate};
pub use prose::MarkedProse;
pub use tag::{TagSummary, tag};
pub use units::Units;
