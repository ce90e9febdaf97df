//! Finds the multiword units of a corpus: compounds, terms, phrasal verbs, idioms, names and gapped frames.
//!
//! This is the library under the `mwu-index` command and the Python package. Counts are exact. Every call stays
//! within the memory budget of its [`Resources`], and gives the same result at any budget and thread count.
//!
//! ```
//! use mwu::{BuildOptions, ExtractOptions, Index, Resources};
//!
//! # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("harbour.mwu");
//! let index = Index::build([corpus], &path, &BuildOptions::default(), &Resources::default())?;
//! assert_eq!(index.count("wind farm")?, 5);
//!
//! let mut units = index.extract(&ExtractOptions { top: Some(10), ..Default::default() })?;
//! while let Some(row) = units.next_row()? {
//!     println!("{}\t{}", row.unit(), row.freq());
//! }
//! # Ok::<(), mwu::Error>(())
//! ```
//!
//! | To | Call |
//! |---|---|
//! | Index a corpus | [`Index::build`], [`Index::temporary`], [`Index::open`] |
//! | Count by lemma | [`Index::with_view`] |
//! | Find an expression in any form | [`Index::variants`] |
//! | List its units | [`Index::extract`], or [`extract`] straight from text |
//! | List all its ngrams, or its keywords | [`Index::ngrams`] |
//! | Keep to some documents, or compare them | [`Index::subcorpus`], [`Index::count_by`] |
//! | Look at one sequence | [`Index::count`], [`Index::concordance`], [`Index::collocates`], [`Index::explain`] |
//! | Review a list | [`Index::report`], [`evaluate`], [`Index::sweep`] |
//! | Mark units in text | [`annotate`], [`Annotator`] |
//! | Write text with its tags and lemmas | [`tag`] |
//! | Make a model of another language | [`train`] |
//! | Write a result | [`Units::save`], [`TableFile`], [`Destination`] |
//!
//! Nothing here prints. Long calls report to a [`Progress`], which may also stop them. An [`Error`] and the notes of
//! a result are [`Message`]s, which name options by their identity, so that a program can spell them as it offers
//! them to its own users.

#![deny(missing_docs)]

mod annotate;
mod counter;
mod destination;
mod evaluate;
mod extract;
mod index;
mod queries;
mod report;
mod sources;
mod subcorpus;
mod table_file;
mod tag;
mod train;
mod variants;

#[doc(hidden)]
pub use mwu_runtime::os::ReadAt;

pub use mwu_annotate::{
    MarkedProse, Match, MatchBuffers, MatchOptions, OutputFormat as Markup, Units as Annotator, undo,
    words_with_units,
};
pub use mwu_corpus::{
    Batch, Batches, Columns, Encoding, Field, Format, Input, Language, MetadataUse, Named, ReadOptions,
    Skipped, Survey,
};
pub use mwu_evidence::{
    Collocate, CollocateOptions, CollocateTotals, ConcordanceLine, ConcordanceOptions, Side, ValueCount,
    running_text,
};
pub use mwu_index_core::{
    BuildOptions, BuildReport, Condition, DocumentInfo, Existing, FieldValues, Info, Purpose, Query, Reading,
    Totals, View,
};
pub use mwu_lists::{Breakdown, Cutoff, Decision, Entry, Evaluation, Group, ListReader, Tally};
pub use mwu_report::ReportOptions;
pub use mwu_runtime::{
    Error, Mention, Message, Opt, Progress, Resources, Result, Spelling, cluster, format_size, message,
    parse_size,
};
pub use mwu_selector::measures::Contingency;
pub use mwu_selector::{
    AffinityOptions, Band, ExplainOptions, Explained, Explanation, ExtractOptions, Factor, HelasOptions,
    Kind, Method, MethodChoices, MethodName, NgramOptions, Only, RankExplanation, RankedOptions, Rival,
    Sweep, SweepOptions, UnitRow,
};
pub use mwu_train::MODEL_CREDITS;
pub use mwu_values::{Cells, RowSink, TableFormat, Terms, Tokens, Unit, Value, counted, printable, readable};

pub use self::annotate::{AnnotateOptions, Annotated, annotate};
pub use self::counter::{Counted, Counter};
pub use self::destination::{Destination, Target};
pub use self::evaluate::{EvaluateOptions, Evaluated, evaluate};
pub use self::extract::{Units, extract};
pub use self::index::Index;
pub use self::queries::{SWEEP_NOTE, collocates_note, concordance_note};
pub use self::sources::Sources;
pub use self::table_file::{TableFile, language_tag};
pub use self::tag::{Tagged, tag};
pub use self::train::{TrainOptions, train};
pub use self::variants::Variants;

/// Has Ctrl-C, SIGTERM and SIGHUP remove all scratch files and unfinished outputs, and then end the process. It is
/// for a program's `main`. Where signals cannot be caught, the next run removes what they leave.
pub fn clean_up_on_signals() {
    let _ =
        mwu_runtime::os::on_request_to_end(|status| mwu_runtime::abandon_all(|| std::process::exit(status)));
}
