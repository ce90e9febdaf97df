//! What extraction and queries agree on about an index: the role of each token, and which words are forms of one
//! another. docs/expressions.md has the definitions.

mod expression;
mod groups;
mod language;
mod readings;
mod roles;
mod variants;

pub use expression::{ELLIPSIS, Expression, Identity, identity};
pub use language::{function_words, language};
pub use readings::{Lexeme, Readings, Slot};
pub use roles::{Knowledge, Roles};
pub use variants::Variants;
