//! Marks the units of a list in running text.
