//! Marks the units of a list in running text.
//!
//! [`Units`] finds them in lists of tokens, and [`annotate`] in whole corpora.

mod finder;
mod joins;
mod options;
mod pipeline;
mod prose;
mod recorder;
mod sheet;
mod short;
mod trie;
mod units;
mod write;

pub use finder::{Match, MatchBuffers};
pub use joins::undo;
pub use options::{AnnotateOptions, MatchOptions, OutputFormat};
pub use pipeline::{Summary, annotate};
pub use prose::MarkedProse;
pub use units::Units;
