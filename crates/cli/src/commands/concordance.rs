use std::path::{Path, PathBuf};

use clap::Args;
use mwu::{
    ConcordanceOptions, Index, Progress, Query, Result, RowSink, Side, TableFormat, Variants, View,
    concordance_note, message,
};

use super::{Context, PAGE};
use crate::args::{OutputArgs, QUERIES, WhereArgs, one_of};
use crate::kwic::Kwic;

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
    /// Match lemmas, so that "give up" finds "gave up"
    #[arg(long)]
    lemmas: bool,
}

/// Where the commands that find occurrences look, and whether for all variants.
#[derive(Args, Default)]
pub(super) struct MatchArgs {
    /// Match an expression as extract counts it, so that "give up" finds "gave it up"
    #[arg(long, conflicts_with = "lemmas")]
    variants: bool,
    /// The tagset that --variants goes by, as for extract [default: the one that fits]
    #[arg(long, value_name = "NAME|FILE", requires = "variants")]
    tagset: Option<String>,
    #[command(flatten)]
    subcorpus: WhereArgs,
}

impl MatchArgs {
    /// The index in the view that its queries need, and what reads them if they have variants.
    pub fn open(&self, path: &Path, lemmas: bool, context: &Context) -> Result<(Index, Option<Variants>)> {
        let index = context.select(context.open_view(path, lemmas)?, &self.subcorpus)?;
        let index = if self.variants { index.with_view(View::Forms)? } else { index };
        let variants = self.variants.then(|| index.variants(self.tagset.as_deref())).transpose()?;
        Ok((index, variants))
    }

    /// The index and the file of a tagset, which no output may replace.
    pub fn sources(&self, index: &Path) -> Vec<PathBuf> {
        self.tagset.iter().map(PathBuf::from).chain([index.to_owned()]).collect()
    }
}

impl QueryArgs {
    pub fn open(&self, context: &Context) -> Result<(Index, Query)> {
        self.open_with(&MatchArgs::default(), context)
    }

    pub fn open_with(&self, matching: &MatchArgs, context: &Context) -> Result<(Index, Query)> {
        let (index, variants) = matching.open(&self.index, self.lemmas, context)?;
        let query = match variants {
            Some(variants) => variants.query(&index, &self.query, self.keep_punctuation)?,
            None => index.query(&self.query, self.keep_punctuation)?,
        };
        if let Some(caveat) = query.caveat() {
            context.terminal.note(message!("note: {}", *caveat));
        }
        Ok((index, query))
    }
}

#[derive(Args)]
#[command(
    after_help = format!("{QUERIES}

Examples:
  mwu-index concordance corpus.mwu 'in spite of'
  mwu-index concordance corpus.mwu 'take _ into account' --sort right
  mwu-index concordance corpus.mwu 'give up' --variants
  mwu-index concordance corpus.mwu '/JJ tea' --sample 100 --seed 7 -o tea.csv")
)]
pub struct ConcordanceArgs {
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    matching: MatchArgs,
    /// Tokens of context on each side
    #[arg(long, value_name = "N", default_value_t = ConcordanceOptions::default().width)]
    width: usize,
    /// Sort by the context on this side, the nearest word first [default: corpus order]
    #[arg(long, value_name = "SIDE", ignore_case = true)]
    #[arg(value_parser = one_of::<Side>())]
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
    /// Also show these fields of each line's document, such as author,year
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    fields: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &ConcordanceArgs, context: &Context) -> Result<()> {
    let ConcordanceArgs { width, sort, sample, seed, top, .. } = *args;
    let mut output = context.table(&args.output, &args.matching.sources(&args.query.index))?;
    let is_preview = args.output.is_preview() && top.or(sample).is_none();
    // One row beyond the page says whether there are more, without a count of all.
    let options = ConcordanceOptions {
        width,
        sort,
        sample,
        seed,
        top: top.or(is_preview.then_some(PAGE + 1)),
        fields: args.fields.clone(),
    };
    options.validate()?;
    let (index, query) = args.query.open_with(&args.matching, context)?;
    let is_table = output.format() == TableFormat::Table;
    let (mut kwic, mut seen) = (is_table.then(|| Kwic::new(args.output.target().is_terminal())), 0);
    if kwic.is_none() {
        output.header(&options.columns(&query))?;
    }
    let rows = index.concordance(&query, &options, |row| {
        if seen == 0 {
            context.terminal.clear();
        }
        seen += 1;
        match &mut kwic {
            _ if is_preview && seen > PAGE => {}
            Some(kwic) => kwic.row(row, &mut output)?,
            None => output.row(row.cells())?,
        }
        if seen <= EAGER { output.flush() } else { Ok(()) }
    })?;
    kwic.map_or(Ok(()), |mut kwic| kwic.flush(&mut output))?;
    output.finish()?;
    context.terminal.note(match is_preview && rows > PAGE {
        true => {
            message!("The first {PAGE} occurrences. For more, use --top N, --sample N, -o FILE or a pipe.")
        }
        false => concordance_note(&options, rows),
    });
    Ok(())
}
