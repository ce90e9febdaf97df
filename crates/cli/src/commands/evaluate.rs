use std::path::PathBuf;

use clap::Args;
use mwu::{Encoding, EvaluateOptions, Progress, Result};

use super::Context;
use crate::args::OutputArgs;

#[derive(Args)]
#[command(after_help = "Examples:
  mwu-index evaluate units.tsv --gold dictionary.txt
  mwu-index extract corpus.mwu | mwu-index evaluate - --gold terms.csv --index corpus.mwu --at 50,500")]
pub struct EvaluateArgs {
    /// Units, best first: a unit a line, TSV, CSV or JSON Lines; - for standard input
    list: PathBuf,
    /// The units that are right, in any of those forms
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// Score the first K units, as well as the whole list [default: 100,1000,5000]
    #[arg(long, value_name = "K,...", value_delimiter = ',')]
    at: Option<Vec<u64>>,
    /// Leave the units of this list out of both the list and the gold
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// Measure recall only on the gold units that occur in this corpus
    #[arg(long, value_name = "INDEX")]
    index: Option<PathBuf>,
    /// How often they must occur
    #[arg(long, value_name = "N", default_value_t = EvaluateOptions::default().min_freq, requires = "index")]
    min_freq: u64,
    /// Let them hold punctuation
    #[arg(long, requires = "index")]
    keep_punctuation: bool,
    /// Keep upper and lower case apart
    #[arg(long)]
    keep_case: bool,
    /// The encoding of the lists [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The encoding of the gold, if it has another
    #[arg(long, value_name = "NAME")]
    gold_encoding: Option<Encoding>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &EvaluateArgs, context: &Context) -> Result<()> {
    let EvaluateArgs { min_freq, keep_punctuation, keep_case, gold_encoding, .. } = *args;
    let options = EvaluateOptions {
        at: args.at.clone().unwrap_or(EvaluateOptions::default().at),
        exclude: args.exclude.clone(),
        min_freq,
        keep_punctuation,
        keep_case,
        encoding: args.encoding.unwrap_or_default(),
        gold_encoding,
    };
    let mut output = context
        .table(&args.output, [&args.list, &args.gold].into_iter().chain(&args.exclude).chain(&args.index))?;
    let index = args.index.as_ref().map(|path| context.open(path)).transpose()?;
    let evaluated = mwu::evaluate(&args.list, &args.gold, index.as_ref(), &options, &context.resources)?;
    context.terminal.clear();
    evaluated.scores.write(&mut output)?;
    output.finish()?;
    context.terminal.notes(&evaluated.notes);
    Ok(())
}
