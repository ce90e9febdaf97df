use std::path::PathBuf;

use clap::Args;
use mwu::{Counter, Encoding, Result, RowSink, Value, message};

use super::Context;
use super::concordance::VariantArgs;
use crate::args::OutputArgs;

#[derive(Args)]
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
    #[command(flatten)]
    variants: VariantArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// How many doubtful queries get a note.
const NOTES: usize = 5;

pub(super) fn run(args: &CountArgs, context: &Context) -> Result<()> {
    let (index, variants) = args.variants.open(&args.index, args.lemmas, context)?;
    let sources = args.variants.sources(&args.index);
    let (mut output, mut notes) = (context.table(&args.output, args.queries.iter().chain(&sources))?, 0);
    output.header(&["query", "freq"])?;
    let mut counter = Counter::new(&index, args.keep_punctuation, |text, query, count| {
        if let Some(caveat) = query.caveat().filter(|_| notes < NOTES) {
            context.terminal.note(message!("note: {text}: {}", *caveat));
            notes += 1;
        }
        output.row([Value::Text(text), Value::Count(count)])
    })
    .with_variants(variants);
    args.query.iter().try_for_each(|text| counter.add(text))?;
    if let Some(path) = &args.queries {
        counter.add_lines(path, args.encoding.unwrap_or_default())?;
    }
    counter.finish()?;
    output.finish()
}
