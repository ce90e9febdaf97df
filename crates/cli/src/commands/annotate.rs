use std::path::PathBuf;

use clap::Args;
use mwu::{AnnotateOptions, BuildOptions, Encoding, Error, Existing, Markup, MatchOptions, Result, Target};

use super::Context;
use crate::args::InputArgs;

#[derive(Args)]
#[command(
    mut_arg("dedupe", |flag| flag.hide(true)),
    mut_arg("lemmas", |flag| flag.help("Match lemmas, so that \"give up\" marks \"gave up\"")),
    after_help = "Examples:
  mwu-index annotate --units units.tsv corpus.txt -o joined.txt
  mwu-index annotate --units units.tsv --top 5000 --words corpus/ -o word2vec.txt
  mwu-index annotate --units review.csv --variants treebank.conllu -o treebank.cupt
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
    /// Find the units in any inflection and across gaps, so that "give up" marks "gave it up"
    #[arg(long)]
    variants: bool,
    /// What the input's own tags mean, for --variants: a built-in tagset or a file [default: what fits]
    #[arg(long, value_name = "NAME|FILE")]
    tagset: Option<String>,
    /// Let a gap hold punctuation
    #[arg(long)]
    keep_punctuation: bool,
    #[command(flatten)]
    input: InputArgs,
    /// Write to this file, which appears whole or not at all; its extension picks the format
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// text, with units joined; jsonl, with their offsets; or conllu, as PARSEME's .cupt [default: text]
    #[arg(long, value_name = "FORMAT", value_parser = parse_markup, help_heading = "Output")]
    output_format: Option<Markup>,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long, help_heading = "Output")]
    force: bool,
    /// What joins the words of a unit
    #[arg(
        long,
        value_name = "TEXT",
        default_value_t = AnnotateOptions::default().joiner,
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

fn parse_markup(name: &str) -> Result<Markup, &'static str> {
    name.parse().map_err(|_| "the formats are text, jsonl and conllu")
}

pub(super) fn run(args: &AnnotateArgs, context: &Context) -> Result<()> {
    let BuildOptions { read, keep_case, dedupe, .. } = args.input.options(Existing::Refuse);
    if dedupe {
        return Err(Error::usage("annotate keeps every sentence; leave out --dedupe"));
    }
    let options = AnnotateOptions {
        read,
        matching: MatchOptions { keep_case, keep_punctuation: args.keep_punctuation, top: args.top },
        variants: args.variants,
        tagset: args.tagset.clone(),
        units_encoding: args.units_encoding.unwrap_or_default(),
        markup: args.output_format,
        joiner: args.joiner.clone(),
        words: args.words,
        escape: args.escape,
    };
    let target = Target { output: args.output.clone(), force: args.force };
    context
        .terminal
        .notes(&mwu::annotate(&args.inputs, &args.units, &options, &target, &context.resources)?.notes);
    Ok(())
}
