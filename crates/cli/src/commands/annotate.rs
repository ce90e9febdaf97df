use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use mwu_annotate::{AnnotateOptions, MatchOptions, OutputFormat, Summary, Units};
use mwu_corpus::Encoding;
use mwu_index_core::{BuildOptions, Existing};
use mwu_lists::ListReader;
use mwu_runtime::{Error, Result};

use super::Context;
use super::build::{inputs, summarise_reading};
use crate::args::InputArgs;
use crate::output::{Destination, Sources, printable};
use crate::progress::counted;

#[derive(Clone, Copy, ValueEnum)]
enum Marking {
    /// The input with its units joined
    Text,
    /// A record a sentence, with the character offsets of its units
    Jsonl,
    /// CoNLL-U Plus with a multiword column, as in PARSEME's .cupt
    #[value(alias = "cupt")]
    Conllu,
}

#[derive(Args)]
#[command(
    mut_arg("dedupe", |flag| flag.hide(true)),
    mut_arg("lemmas", |flag| flag.help("Match lemmas, so that \"give up\" marks \"gave up\"")),
    after_help = "Examples:
  mwu-index annotate --units units.tsv corpus.txt -o joined.txt
  mwu-index annotate --units units.tsv --top 5000 --words corpus/ -o word2vec.txt
  mwu-index annotate --units review.csv --lemmas treebank.conllu -o treebank.cupt
  echo 'We left New York.' | mwu-index annotate --units names.txt - --output-format jsonl"
)]
pub struct AnnotateArgs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Units, best first: a unit a line, TSV, CSV or JSON Lines; - for standard input
    #[arg(long, value_name = "FILE")]
    units: PathBuf,
    /// The encoding of that list [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    units_encoding: Option<Encoding>,
    /// Apply only the first N units
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Let a gap hold punctuation
    #[arg(long)]
    keep_punctuation: bool,
    #[command(flatten)]
    input: InputArgs,
    /// Write to this file, which appears whole or not at all; its extension picks the format
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// [default: text]
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Output")]
    output_format: Option<Marking>,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long, help_heading = "Output")]
    force: bool,
    /// What joins the words of a unit
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "_",
        allow_hyphen_values = true,
        help_heading = "Output"
    )]
    joiner: String,
    /// Write a sentence a line, with spaces between tokens and no tags, as word2vec reads it
    #[arg(long, help_heading = "Output")]
    words: bool,
    /// Put a backslash before each joiner and backslash of the input, so that the joins can be undone
    #[arg(long, help_heading = "Output")]
    escape: bool,
}

impl AnnotateArgs {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    fn format(&self) -> Result<OutputFormat> {
        let extension = self.file().and_then(|path| path.extension()?.to_str()).unwrap_or_default();
        match (self.output_format, extension.to_ascii_lowercase().as_str()) {
            (Some(Marking::Jsonl), _) | (None, "jsonl" | "ndjson" | "json") => Ok(OutputFormat::Jsonl),
            (Some(Marking::Conllu), _) | (None, "conllu" | "conllup" | "cupt") => Ok(OutputFormat::Conllu),
            (None, "gz" | "zst" | "xz" | "bz2" | "zip" | "xlsx" | "parquet") => Err(Error::Usage(format!(
                "cannot write .{extension}; use .txt, .jsonl or .conllu, or a pipe to a compressor"
            ))),
            _ => Ok(OutputFormat::Text),
        }
    }
}

pub(super) fn run(args: &AnnotateArgs, context: &Context) -> Result<()> {
    let BuildOptions { read, keep_case, dedupe, .. } = args.input.options(Existing::Refuse);
    if dedupe {
        return Err(Error::Usage("annotate keeps every sentence; leave out --dedupe".into()));
    }
    if args.units == Path::new("-") && args.inputs.contains(&args.units) {
        return Err(Error::Usage("the list and the text cannot both be standard input; name a file".into()));
    }
    let sources = args.input.sources(&args.inputs, vec![args.units.clone()], &context.resources);
    let (format, inputs) = (args.format()?, inputs(&args.inputs, context)?);
    let of_list = |error: Error| error.with_encoding_flag("--units-encoding");
    let list = ListReader::open(&args.units, args.units_encoding.unwrap_or_default()).map_err(of_list)?;
    let mut destination =
        Destination::open(args.file(), args.force, &Sources { output_is_corpus: true, ..sources })?;
    let matching = MatchOptions { keep_case, keep_punctuation: args.keep_punctuation, top: args.top };
    let units = Units::read(list, matching, &context.resources).map_err(of_list)?;
    let options =
        AnnotateOptions { read, format, joiner: args.joiner.clone(), words: args.words, escape: args.escape };
    let is_terminal = args.file().is_none() && std::io::stdout().is_terminal();
    let summary = mwu_annotate::annotate(inputs, &units, &options, &context.resources, |bytes| {
        if !is_terminal {
            return destination.put(bytes);
        }
        context.host.clear();
        destination.put(for_terminal(&String::from_utf8_lossy(bytes)).as_bytes())
    })?;
    destination.finish()?;
    summarise(&summary, &units, context);
    Ok(())
}

/// Keeps lines and tabs, and spells out other control characters.
fn for_terminal(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.replace("\r\n", "\n").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn summarise(summary: &Summary, units: &Units, context: &Context) {
    summarise_reading(&summary.survey, summary.skipped, context);
    context.host.note(&format!(
        "Marked {} in {}, from a list of {}.",
        counted(summary.marked, "unit"),
        counted(summary.tokens, "token"),
        counted(units.len() as u64, "accepted unit")
    ));
    if summary.holds_joiner {
        context
            .host
            .note("The input already holds the joiner; to tell the two apart, use --escape or --joiner.");
    }
}
