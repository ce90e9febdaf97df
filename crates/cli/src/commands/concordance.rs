use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mwu_evidence::{ConcordanceOptions, Side};
use mwu_index_core::{Index, Query};
use mwu_runtime::Result;

use super::Context;
use crate::args::OutputArgs;
use crate::output::Kwic;
use crate::progress::counted;

/// The rows that a terminal shows unless more are asked for.
pub(super) const PAGE: u64 = 40;
/// The rows that are written as soon as they are found, for a reader such as `head`.
const EAGER: u64 = 200;

/// What every command about one query takes.
#[derive(Args)]
pub(super) struct QueryArgs {
    /// The folder of the index
    pub index: PathBuf,
    /// In quotes, such as 'of course' or 'either _ or'
    query: String,
    /// Treat punctuation as words, not as boundaries
    #[arg(long)]
    keep_punctuation: bool,
}

impl QueryArgs {
    pub fn open(&self, context: &Context) -> Result<(Index, Query)> {
        let index = context.open(&self.index)?;
        let query = index.parse_query(&self.query, self.keep_punctuation)?;
        if let Some(caveat) = query.caveat() {
            context.host.note(&format!("note: {caveat}"));
        }
        Ok((index, query))
    }
}

#[derive(Args)]
#[command(
    after_help = "A query is words, `_` for any one word, `word/TAG`, or `/TAG` for any word with that tag.

Examples:
  mwu-index concordance corpus.mwu 'in spite of'
  mwu-index concordance corpus.mwu 'take _ into account' --sort right
  mwu-index concordance corpus.mwu '/JJ tea' --sample 100 --seed 7 -o tea.csv"
)]
pub struct ConcordanceArgs {
    #[command(flatten)]
    query: QueryArgs,
    /// Tokens of context on each side
    #[arg(long, value_name = "N", default_value_t = ConcordanceOptions::default().width)]
    width: usize,
    /// Sort by the context on this side, the nearest word first [default: corpus order]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["left", "right"]).try_map(|name| name.parse::<Side>()))]
    sort: Option<Side>,
    /// Only N occurrences, drawn at random
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// The same seed draws the same sample
    #[arg(long, value_name = "N", requires = "sample", default_value_t = 0)]
    seed: u64,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &ConcordanceArgs, context: &Context) -> Result<()> {
    let ConcordanceArgs { width, sort, sample, seed, top, .. } = *args;
    let mut output = context.output(&args.output, [&args.query.index])?;
    let is_preview = output.is_preview() && top.or(sample).is_none();
    // One row beyond the page says whether there are more, without a count of all.
    let options =
        ConcordanceOptions { width, sort, sample, seed, top: top.or(is_preview.then_some(PAGE + 1)) };
    options.validate()?;
    let (index, query) = args.query.open(context)?;
    let (mut kwic, mut seen) = (output.is_table().then(|| Kwic::new(&output)), 0);
    if kwic.is_none() {
        output.header(&options.columns())?;
    }
    let rows = mwu_evidence::concordance(&index, &query, &options, |row| {
        if seen == 0 {
            context.host.clear();
        }
        seen += 1;
        match &mut kwic {
            _ if is_preview && seen > PAGE => {}
            Some(kwic) => kwic.row(row, &mut output)?,
            None => output.row(row.iter().copied())?,
        }
        if seen <= EAGER { output.flush() } else { Ok(()) }
    })?;
    kwic.map_or(Ok(()), |mut kwic| kwic.flush(&mut output))?;
    output.finish()?;
    let occurrences = counted(rows, "occurrence");
    context.host.note(&match () {
        () if is_preview && rows > PAGE => {
            format!("The first {PAGE} occurrences. For more, use --top N, --sample N, -o FILE or a pipe.")
        }
        () if top == Some(rows) => format!("The first {occurrences}."),
        () if sample == Some(rows) => format!("A sample of {occurrences}, with seed {seed}."),
        () => format!("Found {occurrences}."),
    });
    Ok(())
}
