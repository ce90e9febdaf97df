//! Concordances and collocates.
