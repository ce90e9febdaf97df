//! Word classes across tagsets, and patterns over them.
//!
//! ```
//! use mwu_grammar::{Classes, Pattern, WordClasses};
//!
//! let classes = WordClasses::detect(&[("JJ", 70), ("NN", 140), ("NNP", 50)], None)?;
//! assert_eq!((classes.name(), classes.of("NNP")), (Some("penn"), Classes::PROPN));
//!
//! let matcher = Pattern::parse("(ADJ|NOUN)+ NOUN")?.bind(&["JJ", "NN", "NNP"], &classes)?;
//! assert!(matcher.matches([0, 2, 1].into_iter().map(Some)));
//! assert!(!matcher.matches([1, 0].into_iter().map(Some)));
//! # Ok::<(), mwu_runtime::Error>(())
//! ```

mod classes;
mod family;
mod function_words;
mod glob;
mod mapping;
mod mapping_file;
mod pattern;
mod role;
mod tagsets;
pub mod verbal;

pub use classes::Classes;
pub use family::Family;
pub use function_words::{FunctionWords, function_words};
pub use pattern::{Matcher, Pattern};
pub use role::{Role, TagDetail};
pub use tagsets::WordClasses;

/// The `name: value` lines of a built-in data file.
fn entries(data: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    data.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
}

/// Names as a message lists them.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}
