//! Runs a command inside another program, so that a binding has the same flags, checks and rows.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use mwu_corpus::Input;
use mwu_index_core::Snapshot;
use mwu_runtime::cluster::Cluster;
use mwu_runtime::{Error, Progress, Result};
use mwu_selector::Value;

use crate::args::{Cli, OutputArgs, parse_language_tag};
pub use crate::output::Output;
use crate::output::OutputFormat;

/// What a command runs in. On its own, that is the terminal.
pub trait Host: Progress {
    /// A summary or a warning, as one line.
    fn note(&self, line: &str);

    /// Takes any sign of progress off the screen, before results appear.
    fn clear(&self) {}

    /// What the input `-` stands for, if not standard input.
    fn stream(&self) -> Option<Input> {
        None
    }

    /// The index at `path` as the host opened it, which a later build does not change.
    fn snapshot(&self, _path: &Path) -> Option<Arc<Snapshot>> {
        None
    }

    /// Takes the rows that would go to standard output.
    fn sink(&self) -> Option<Arc<dyn RowSink>> {
        None
    }

    fn cluster(&self) -> Option<Arc<dyn Cluster>> {
        None
    }
}

pub trait RowSink {
    fn header(&self, columns: &[String]);
    fn row(&self, values: &mut dyn Iterator<Item = Value>) -> Result<()>;
}

/// `arguments` start with the name of the command.
pub fn run(arguments: Vec<OsString>, host: Arc<dyn Host>) -> Result<()> {
    let cli = Cli::try_parse_from(["mwu-index".into()].into_iter().chain(arguments));
    let cli =
        cli.map_err(|error| Error::Usage(crate::one_line(&error).trim_start_matches("error: ").into()))?;
    crate::commands::run(cli, host)
}

/// Starts a file of rows, as `-o` does. `terms` is given for a list of units: its index, and its language if the
/// user names one.
pub fn create(
    path: &Path,
    format: Option<&str>,
    force: bool,
    terms: Option<(&Snapshot, Option<&str>)>,
) -> Result<Output> {
    let unknown = |_| Error::Usage("the output formats are tsv, csv, jsonl, tbx, tbx3 and table".into());
    let output_format = format.map(|name| OutputFormat::from_str(name, true)).transpose().map_err(unknown)?;
    let args = OutputArgs { output: Some(path.to_owned()), output_format, force };
    let Some((snapshot, language)) = terms else { return Output::open(&args, &Default::default(), None) };
    let language = language.map(parse_language_tag).transpose();
    let language = language.map_err(|problem| Error::Usage(format!("--term-language: {problem}")))?;
    let mut output = Output::open_for_units(&args, &Default::default(), None)?;
    output.describe_terms(snapshot, language.as_deref())?;
    Ok(output)
}
