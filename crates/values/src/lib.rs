//! Units, the cells of a table, and the writers of TSV, CSV, JSON Lines and TBX.

#![deny(missing_docs)]

mod aligned;
mod cells;
pub mod script;
mod tbx;
mod unit;
mod value;
mod writer;

pub use aligned::{counted, readable};
pub use cells::printable;
pub use tbx::{Spacing, Terms};
pub use unit::{Item, Unit, items};
pub use value::{Cells, RowSink, Tokens, Value};
pub use writer::{TableFormat, TableWriter};
