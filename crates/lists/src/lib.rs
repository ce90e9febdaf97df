//! Lists of units: reading them as users save them, and scoring them against a gold list.

mod entry;
mod read;

pub use entry::{Decision, Entry};
pub use read::ListReader;
