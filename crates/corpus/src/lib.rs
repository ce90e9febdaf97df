//! Corpus files to sentences of tokens.
//!
//! A [`Reader`] turns inputs into [`Block`]s of text, one after another. Blocks are then parsed
//! independently, on any thread, into calls on a [`Sink`].

mod block;
mod detect;
mod error;
mod formats;
mod inputs;
mod lines;
mod normalise;
mod options;
mod reader;
mod source;

pub use block::{Block, Sink, Skipped, Token};
pub use error::{Error, Result};
pub use inputs::Input;
pub use lines::Lines;
pub use normalise::{Normaliser, is_punctuation};
pub use options::{Format, ReadOptions};
pub use reader::{Reader, Survey};

/// The most bytes in a token.
pub const MAX_TOKEN: usize = 32 << 10;
/// The most bytes in a tag.
pub const MAX_TAG: usize = 255;
