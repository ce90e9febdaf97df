//! What the corpus shows of a word or a unit: its occurrences in context, and the words around it.
//!
//! Results are exact, and the same at any budget and however the index is cut into shards.

mod breakdown;
mod collocates;
mod concordance;
mod examples;
mod running_text;
mod sample;
mod shortlist;

pub use breakdown::{Facet, ValueCount, count_by};
pub use collocates::{Collocate, CollocateOptions, CollocateTotals, collocates};
pub use concordance::{ConcordanceLine, ConcordanceOptions, Side, concordance};
pub use examples::{ExampleOptions, Examples, Line, examples};
pub use running_text::{running_text, usual_spacing};
