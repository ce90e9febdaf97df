use std::path::PathBuf;

use clap::Args;
use mwu::{Counter, Encoding, Result, RowSink, message};

use super::Context;
use super::concordance::MatchArgs;
use crate::args::{OutputArgs, QUERIES};

#[derive(Args)]
#[command(after_help = format!("{QUERIES}

Examples:
  mwu-index count corpus.mwu 'of course' 'either _ or' '{{give}} _{{0,3}} up'
  mwu-index count corpus.mwu 'of course' --by year --where genre=fiction
  mwu-index count corpus.mwu --queries list.txt"))]
pub struct CountArgs {
    /// The folder of the index
    index: PathBuf,
    /// Each in quotes, such as 'either _ or'
    #[arg(required_unless_present = "queries")]
    query: Vec<String>,
    /// Read queries from this file, one a line; - for standard input
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// The encoding of that file [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Let words, tags and gaps match punctuation
    #[arg(long)]
    keep_punctuation: bool,
    /// Match lemmas, so that "give up" counts "gave up"
    #[arg(long)]
    lemmas: bool,
    /// A row for each value of this field, such as year, folder or document
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    #[command(flatten)]
    matching: MatchArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// How many doubtful queries get a note.
const NOTES: usize = 5;

pub(super) fn run(args: &CountArgs, context: &Context) -> Result<()> {
    let (index, variants) = args.matching.open(&args.index, args.lemmas, context)?;
    let sources = args.matching.sources(&args.index);
    let (mut output, mut noted) =
        (context.table(&args.output, args.queries.iter().chain(&sources))?, Vec::new());
    output.header(&index.count_columns(args.by.as_deref())?)?;
    let mut counter = Counter::new(&index, args.keep_punctuation, |counted| {
        let is_new = noted.len() < NOTES && noted.iter().all(|text| text != counted.text);
        if let Some(caveat) = counted.query.caveat().filter(|_| is_new) {
            context.terminal.note(message!("note: {}: {}", counted.text, *caveat));
            noted.push(counted.text.to_owned());
        }
        output.row(counted.cells())
    })
    .with_variants(variants)
    .by(args.by.as_deref());
    args.query.iter().try_for_each(|text| counter.add(text))?;
    if let Some(path) = &args.queries {
        counter.add_lines(path, args.encoding.unwrap_or_default())?;
    }
    counter.finish()?;
    output.finish()
}
