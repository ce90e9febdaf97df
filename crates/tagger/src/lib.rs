//! Gives each token a part of speech and a lemma, and finds the words of a script without spaces.
//!
//! ```
//! use mwu_tagger::{Model, Tagger};
//!
//! let mut tagger = Tagger::new(Model::shipped("en").unwrap(), 1 << 20);
//! let mut found = Vec::new();
//! tagger.tag(&["She", "gave", "it", "up"], |_, tag, lemma| found.push(format!("{lemma}/{tag}")));
//! assert_eq!(found, ["she/PRON", "give/VERB", "it/PRON", "up/ADP"]);
//! ```
//!
//! A [`Model`] is all that is known of a language. Learning and tagging use only integers, so both give the same
//! result everywhere.

#![deny(missing_docs)]

mod cache;
mod edits;
mod features;
mod file;
mod hash;
mod learn;
mod lemmatiser;
mod lexicon;
mod model;
mod segmenter;
mod spelling;
mod tag;
mod tagger;
mod weights;

pub use file::{Error, Fault};
pub use learn::{Token, Word, learn};
pub use model::Model;
pub use spelling::fold;
pub use tag::Tag;
pub use tagger::Tagger;
