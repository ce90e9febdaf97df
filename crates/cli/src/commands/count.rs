use std::path::PathBuf;

use clap::Args;
use mwu_corpus::Encoding;
use mwu_index_core::{Index, Query};
use mwu_runtime::{Error, Result};
use mwu_selector::Value;

use super::Context;
use crate::args::OutputArgs;
use crate::output::Output;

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
    #[command(flatten)]
    output: OutputArgs,
}

/// The bytes of queries that are answered in one visit to each shard. Parsed, they take some 40 times more.
const BATCH: usize = 256 << 10;
/// How many doubtful queries get a note.
const NOTES: usize = 5;

struct Batch<'a> {
    index: &'a Index,
    output: Output,
    texts: Vec<String>,
    queries: Vec<Query>,
    bytes: usize,
    notes: usize,
}

impl Batch<'_> {
    fn add(&mut self, text: &str, query: Query, context: &Context) -> Result<()> {
        if let Some(caveat) = query.caveat().filter(|_| self.notes < NOTES) {
            context.host.note(&format!("note: {text}: {caveat}"));
            self.notes += 1;
        }
        self.texts.push(text.to_owned());
        self.queries.push(query);
        self.bytes += text.len() + 8;
        if self.bytes >= BATCH { self.answer() } else { Ok(()) }
    }

    fn answer(&mut self) -> Result<()> {
        self.bytes = 0;
        let counts = self.index.count(&std::mem::take(&mut self.queries))?;
        self.texts
            .drain(..)
            .zip(counts)
            .try_for_each(|(text, count)| self.output.row([Value::Text(&text), Value::Count(count)]))
    }
}

pub(super) fn run(args: &CountArgs, context: &Context) -> Result<()> {
    let index = context.open(&args.index)?;
    let mut output = context.output(&args.output, args.queries.iter().chain([&args.index]))?;
    output.header(&["query", "freq"])?;
    let mut batch =
        Batch { index: &index, output, texts: Vec::new(), queries: Vec::new(), bytes: 0, notes: 0 };
    for text in &args.query {
        batch.add(text, index.parse_query(text, args.keep_punctuation)?, context)?;
    }
    if let Some(path) = &args.queries {
        let mut lines = mwu_corpus::Lines::open(path.as_path().into(), args.encoding.unwrap_or_default())?;
        while let Some(line) = lines.next_line()? {
            let query = index.parse_query(&line, args.keep_punctuation).map_err(|error| match error {
                Error::Usage(problem) => lines.error(problem).into(),
                other => other,
            })?;
            batch.add(&line, query, context)?;
        }
    }
    batch.answer()?;
    batch.output.finish()
}
