use clap::Args;
use mwu::{CollocateOptions, Progress, Result, RowSink, collocates_note, counted};

use super::concordance::{MatchArgs, QueryArgs};
use super::{Context, PAGE};
use crate::args::{OutputArgs, QUERIES};

#[derive(Args)]
#[command(
    after_help = format!("{QUERIES}

The columns l1 and r1 count the nearest word on the left and on the right, and slot2 the word that fills
the query's second item. Like a query, the window stops at punctuation and at the end of a sentence.

Examples:
  mwu-index collocates corpus.mwu tea
  mwu-index collocates corpus.mwu 'in spite of' --right 2 --sort freq
  mwu-index collocates corpus.mwu 'either _ or'               the fillers of the gap
  mwu-index collocates corpus.mwu '/JJ tea' --window 3        the adjectives and the words around
  mwu-index collocates corpus.mwu heart --lemmas --word-class ADJ")
)]
pub struct CollocatesArgs {
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    matching: MatchArgs,
    /// Words on each side [default: 5; none if there are fillers to list, or --left or --right is given]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Words on the left
    #[arg(long, value_name = "N")]
    left: Option<usize>,
    /// Words on the right
    #[arg(long, value_name = "N")]
    right: Option<usize>,
    /// Leave out the words that fill gaps and /TAG items, or stand between the parts of a variant
    #[arg(long)]
    no_fillers: bool,
    /// Only collocates with this word class or tag, such as ADJ, NOUN,PROPN or 'V*'
    #[arg(long, value_name = "CLASS", aliases = ["class", "pos", "tag"])]
    word_class: Option<String>,
    /// Least count of a collocate, over all positions [default: 2; 1 if there are fillers to list]
    #[arg(long, value_name = "N")]
    min_freq: Option<u64>,
    /// Sort by this column, greatest first, such as freq, npmi, log_likelihood, t_score or r1
    #[arg(long, value_name = "COLUMN", default_value_t = CollocateOptions::default().sort)]
    sort: String,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &CollocatesArgs, context: &Context) -> Result<()> {
    let CollocatesArgs { window, left, right, no_fillers, min_freq, .. } = *args;
    let mut output = context.table(&args.output, &args.matching.sources(&args.query.index))?;
    let is_preview = args.output.is_preview() && args.top.is_none();
    let (sort, top) = (args.sort.clone(), args.top.or(is_preview.then_some(PAGE)));
    let options = CollocateOptions {
        window,
        left,
        right,
        fillers: !no_fillers,
        word_class: args.word_class.clone(),
        min_freq,
        sort,
        top,
    };
    let (index, query) = args.query.open_with(&args.matching, context)?;
    output.header(&options.columns(&query)?)?;
    let totals = index.collocates(&query, &options, |collocate| {
        context.terminal.clear();
        output.row(collocate.cells())
    })?;
    context.terminal.clear();
    output.finish()?;
    context.terminal.note(match is_preview && totals.collocates > PAGE {
        true => format!(
            "The first {PAGE} of {} in {}. For more, use --top N, -o FILE or a pipe.",
            counted(totals.collocates, "collocate"),
            counted(totals.occurrences, "occurrence")
        )
        .into(),
        false => collocates_note(totals),
    });
    Ok(())
}
