use std::path::{Path, PathBuf};

use clap::Args;
use mwu_corpus::Encoding;
use mwu_index_core::Index;
use mwu_lists::{Entry, EvaluateOptions, Evaluation, ListReader, Lists, Occurs};
use mwu_runtime::{Error, Result};
use mwu_selector::Value;

use super::Context;
use crate::args::OutputArgs;
use crate::output::Output;

use crate::progress::counted;

const COLUMNS: [&str; 9] =
    ["by", "group", "units", "correct", "precision", "gold", "recall", "partial_recall", "average_precision"];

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
    #[arg(long, value_name = "N", default_value = "2", requires = "index")]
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

impl EvaluateArgs {
    fn lists(&self) -> Result<Lists> {
        let paths = || [&self.list, &self.gold].into_iter().chain(&self.exclude);
        if paths().filter(|&path| path == Path::new("-")).count() > 1 {
            return Err(Error::Usage(
                "only one list can be standard input; name a file for the others".into(),
            ));
        }

        let encoding = self.encoding.unwrap_or_default();
        Ok(Lists {
            gold: ListReader::open(&self.gold, self.gold_encoding.unwrap_or(encoding))?,
            exclude: self.exclude.as_ref().map(|path| ListReader::open(path, encoding)).transpose()?,
            ranked: ListReader::open(&self.list, encoding)?,
        })
    }

    fn occur(&self, entries: &[Entry], index: &Index) -> Result<Vec<bool>> {
        let parse = |entry| {
            index.parse_query(&query(entry), self.keep_punctuation).map_err(|error| match error {
                Error::Usage(problem) => {
                    Error::Input(format!("{}: {problem}; write a unit a line", self.gold.display()))
                }
                other => other,
            })
        };
        let queries: Vec<_> = entries.iter().map(parse).collect::<Result<_>>()?;
        Ok(index.count(&queries)?.into_iter().map(|count| count >= self.min_freq).collect())
    }
}

/// The query for exactly the words of an entry.
fn query(entry: &Entry) -> String {
    let escape = |word: &String| word.replace('\\', "\\\\").replace('/', "\\/").replace('_', "\\_");
    entry.words.iter().map(|word| word.as_ref().map_or("_".into(), escape)).collect::<Vec<_>>().join(" ")
}

pub(super) fn run(args: &EvaluateArgs, context: &Context) -> Result<()> {
    let sources = [&args.list, &args.gold].into_iter().chain(&args.exclude).chain(&args.index);
    let (output, lists) = (context.output(&args.output, sources)?, args.lists()?);
    let index = args.index.as_ref().map(|path| context.open(path)).transpose()?;
    let mut occurs = index.as_ref().map(|index| |entries: &[Entry]| args.occur(entries, index));
    let at = args.at.clone().unwrap_or(EvaluateOptions::default().at);
    let evaluation = mwu_lists::evaluate(
        lists,
        occurs.as_mut().map(|occurs| occurs as Occurs),
        &EvaluateOptions { at, keep_case: args.keep_case },
        &context.resources,
    )?;
    context.host.clear();
    print(&evaluation, output)?;

    if let Some(short) = evaluation.cutoffs.iter().find(|cutoff| cutoff.depth > Some(cutoff.tally.units)) {
        context.host.note(&format!(
            "The list has {}. Precision at a greater depth counts the missing ones as wrong.",
            counted(short.tally.units, "distinct unit")
        ));
    }
    if evaluation.cutoffs.iter().all(|cutoff| cutoff.gold == 0) {
        context.host.note("No gold unit is left after --index and --exclude, so recall is not defined.");
    }
    Ok(())
}

fn print(evaluation: &Evaluation, mut output: Output) -> Result<()> {
    output.header(&COLUMNS)?;
    for cutoff in &evaluation.cutoffs {
        let depth = cutoff.depth.map_or("all".into(), |depth| depth.to_string());
        let counts = [cutoff.tally.units, cutoff.tally.correct].map(Value::Count);
        let recalls = [cutoff.recall(), cutoff.partial_recall(), cutoff.average_precision()]
            .map(|share| if cutoff.gold == 0 { Value::Empty } else { Value::Number(share) });
        let middle = [Value::Number(cutoff.precision()), Value::Count(cutoff.gold)];
        output.row([&[Value::Text("top"), Value::Text(&depth)], &counts, &middle, &recalls[..]].concat())?;
    }
    for group in &evaluation.groups {
        let cells = [
            Value::Text(group.by.name()),
            Value::Text(&group.name),
            Value::Count(group.tally.units),
            Value::Count(group.tally.correct),
            Value::Number(group.tally.precision()),
        ];
        output.row(cells.into_iter().chain(std::iter::repeat(Value::Empty)).take(COLUMNS.len()))?;
    }
    output.finish()
}
