//! What the corpus shows of a word or a unit: its occurrences in context, and the words around it.

mod examples;
mod running_text;

pub use examples::{ExampleOptions, Examples, Line, examples};
pub use running_text::{running_text, space_between};
