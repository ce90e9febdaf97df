//! What every heavy command stands on: a memory budget, stages of independent tasks, and the scratch
//! files through which those tasks exchange and sort their records.

mod budget;
pub mod bytes;
pub mod cluster;
pub mod disk;
mod error;
mod job;
pub mod message;
pub mod os;
mod scratch;
mod sort;
mod spill;
mod tally;
pub mod wire;

pub use budget::{MIN_MEMORY, Resources, format_size, parse_size};
pub use error::{Error, IoContext, Result};
pub use job::{Job, Progress, Stage, Workspace};
pub use message::{Mention, Message, Opt, Spelling};
pub use scratch::{Provisional, Scratch, abandon_all, remove_abandoned};
pub use sort::{Merge, Run, Sorter};
pub use spill::{Frames, Spill, SpillWriter};
pub use tally::Tally;
