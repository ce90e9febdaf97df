//! Lists of units: reading them as users save them, and scoring them against a gold list.

mod entry;
mod evaluate;
mod read;

pub use entry::{Decision, Entry};
pub use evaluate::{Breakdown, Cutoff, Evaluation, Group, Lists, Occurs, Tally, evaluate, unit_key};
pub use read::{ListReader, holds_decisions};
