//! The tests that use the whole product, in one program so that they link once.

mod acronyms;
mod affinity;
mod annotate;
mod append;
mod brute_force;
mod cluster;
mod command_line;
mod common;
mod concordance;
mod crashes;
mod damaged_input;
#[cfg(unix)]
mod docs;
mod documents;
mod evaluate;
mod explain;
mod export;
mod expressions;
mod flipped_bits;
mod formats;
mod input_cases;
mod layers;
mod lexicon;
mod ngrams;
mod patterns;
mod properties;
mod queries;
mod ranked;
mod raw_text;
mod report;
#[cfg(unix)]
mod safety;
mod store;
mod subcorpora;
mod sweep;
mod tagging;
mod text_rules;
mod toy_corpus;
mod train;
mod variants;
