//! What every heavy command stands on: a memory budget, stages of independent tasks, and the exchanges
//! and sorters through which those tasks pass their records.

mod budget;
pub mod bytes;
pub mod cluster;
pub mod disk;
mod error;
mod exchange;
mod job;
pub mod message;
pub mod os;
mod pool;
mod scratch;
mod shares;
mod sort;
mod spill;
mod tally;
pub mod wire;

pub use budget::{MIN_MEMORY, Resources, format_size, parse_size};
pub use error::{Error, IoContext, Result};
pub use exchange::{Bincode, ByHand, Codec, Exchange, Sender};
pub use job::{Job, Progress, Stage, Workspace, on_threads};
pub use message::{Mention, Message, Opt, Spelling};
pub use scratch::{Provisional, Scratch, abandon_all, remove_abandoned};
pub use shares::{Share, Shares};
pub use sort::{Merge, Run, Sorter};
pub use tally::Tally;
