//! The tests that use the whole product, in one program so that they link once.

mod brute_force;
mod command_line;
mod common;
mod crashes;
mod properties;
mod store;
