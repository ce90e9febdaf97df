//! Word classes across tagsets, and patterns over them.
