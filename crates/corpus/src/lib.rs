//! The reading pipeline: from inputs to documents, to sentences of tokens, through a tagger, to a sink.
//!
//! A [`Reader`] cuts the inputs into [`Block`]s, in order. That is all that happens on one thread at a time.
//! [`Block::parse`] does the rest on any thread: it finds the [`Document`]s and [`Token`]s, has each sentence tagged
//! if the input has a tagger, and calls a [`Sink`]. A [`Pipeline`] runs both on several threads.

mod batch;
mod block;
mod decompress;
mod detect;
mod documents;
mod error;
mod fingerprint;
mod formats;
mod input;
mod language;
mod lines;
mod listing;
mod metadata;
mod normalise;
mod options;
mod output;
mod own_output;
mod pipeline;
mod reader;
mod sink;
mod source;
mod split;
mod tagging;
mod text;
mod walk;

pub use batch::{Batch, Batches};
pub use block::Block;
pub use error::{Error, Result};
pub use fingerprint::{FileKey, Fingerprint};
pub use input::Input;
pub use language::Language;
pub use lines::Lines;
pub use metadata::MetadataUse;
pub use mwu_tagger::Model;
pub use normalise::{Folding, Normaliser, is_punctuation};
pub use options::{Columns, Encoding, Format, ReadOptions};
pub use output::Skipped;
pub use pipeline::{Pipeline, Turn, TurnSize};
pub use reader::{Named, Needs, Plan, Precedent, Reader, Setup, Survey};
pub use sink::{Document, Field, Sink, Span, Token, folder_of};
pub use split::Split;
pub use text::{is_elided, is_unspaced, prose_sentences, split_prose, with_elisions_joined};
pub use walk::{Overlap, is_excluded, overlap};

/// The most bytes in a token.
pub const MAX_TOKEN: usize = 32 << 10;
/// The most bytes in a tag.
pub const MAX_TAG: usize = 255;
/// The most bytes in a line of CoNLL-U, vertical or JSON Lines input.
pub const MAX_RECORD: usize = 128 << 20;

/// The most that is ever set aside for a [`Reader`].
const MAX_READER_MEMORY: u64 = 4 * MAX_RECORD as u64;

/// The share of a memory budget that is set aside for a [`Reader`]. At 256M it fits the largest xz preset.
fn reader_memory(budget: u64) -> u64 {
    (budget / 32 * 9).min(MAX_READER_MEMORY)
}

/// The least budget that sets `bytes` aside.
fn budget_for(bytes: u64) -> u64 {
    bytes.div_ceil(9) * 32
}
