//! The stored index of a corpus: building it, asking it for any ngram's frequency, and streaming its
//! repeated ngrams.
//!
//! ```
//! use mwu_corpus::Input;
//! use mwu_index_core::{BuildOptions, Index};
//! use mwu_runtime::Resources;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("index");
//! let text = Input::Stream("example".into(), Box::new(&b"either tea or coffee\neither red or blue\n"[..]));
//! let resources = Resources::default();
//! Index::build(vec![text], &path, &BuildOptions::default(), &resources)?;
//!
//! let index = Index::open(&path, &resources)?;
//! assert_eq!(index.count(&[index.parse_query("either _ or", false)?])?, [2]);
//! # Ok::<(), mwu_runtime::Error>(())
//! ```

mod build;
mod ids;
mod index;
mod info;
pub mod ngrams;
mod query;
pub mod scan;
mod store;
mod subcorpus;

pub use build::{BuildOptions, BuildReport, Excerpt, Existing, Purpose};
pub use ids::{MAX_WINDOW, Mask, SpellingId, TagId, Tags, WordId};
pub use index::Index;
pub use info::Info;
pub use query::{
    Anchors, Bookmark, Finder, Flow, Marks, Occurrence, Passage, Query, QueryBatch, ShardView, Span, Token,
};
pub use store::{
    DocumentField, DocumentInfo, FieldValues, Reading, ShardValues, Snapshot, Spelled, Tagset, Totals, View,
};
pub use subcorpus::{Condition, is_number_or_date, natural_key};
