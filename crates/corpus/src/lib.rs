//! Corpus files to sentences of tokens.
//!
//! A [`Reader`] turns inputs into [`Block`]s of text, one after another. Blocks are then parsed
//! independently, on any thread, into calls on a [`Sink`].

mod batch;
mod block;
mod decompress;
mod detect;
mod error;
mod formats;
mod input;
mod lines;
mod normalise;
mod options;
mod own_output;
mod reader;
mod source;
mod splits;
mod text;
mod walk;

pub use batch::{Batch, Batches};
pub use block::{Block, Sink, Skipped, Token};
pub use error::{Error, Result};
pub use input::Input;
pub use lines::Lines;
pub use normalise::{Normaliser, is_punctuation};
pub use options::{Columns, Encoding, Format, Language, ReadOptions};
pub use reader::{Named, Reader, Survey};
pub use splits::Split;
pub use text::{is_unspaced, locate, prose_sentences, split_prose};
pub use walk::{Overlap, overlap};

/// The most bytes in a token.
pub const MAX_TOKEN: usize = 32 << 10;
/// The most bytes in a tag.
pub const MAX_TAG: usize = 255;
/// The most bytes in a line of CoNLL-U, vertical or JSON Lines input.
pub const MAX_RECORD: usize = 128 << 20;

/// The share of a memory budget that is set aside for a [`Reader`]. At 256M it fits the largest xz preset.
fn reader_memory(budget: u64) -> u64 {
    (budget / 32 * 9).min(4 * MAX_RECORD as u64)
}

/// The least budget that sets `bytes` aside.
fn budget_for(bytes: u64) -> u64 {
    bytes.div_ceil(9) * 32
}
