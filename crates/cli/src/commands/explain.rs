use clap::Args;
use mwu::{ExplainOptions, Explanation, Result, RowSink, TableFormat, Unit, Value, counted, readable};

use super::Context;
use super::concordance::QueryArgs;
use crate::args::OutputArgs;
use crate::as_flag;

/// The taggings that a terminal shows unless more are asked for.
const PREVIEW: u64 = 4;

#[derive(Args)]
#[command(
    after_help = "It explains `extract --method helas --gaps` with the same flags, and no other method.
A query without tags is explained for each of its taggings.

Examples:
  mwu-index explain corpus.mwu 'in spite'
  mwu-index explain corpus.mwu 'either/CC _ or/CC' --alpha 0.8"
)]
pub struct ExplainArgs {
    #[command(flatten)]
    query: QueryArgs,
    /// The only method that it explains; the columns of a ranked list explain its rows
    #[arg(long, value_parser = ["helas"], ignore_case = true)]
    method: Option<String>,
    /// Weight of words against tags, from 0 to 1
    #[arg(long, value_name = "A", allow_negative_numbers = true, default_value_t = ExplainOptions::default().alpha)]
    alpha: f64,
    /// Most words that a unit spans: 3, 5, 7, 9 or 11
    #[arg(long, value_name = "W", default_value_t = ExplainOptions::default().window)]
    window: usize,
    /// Least number of occurrences
    #[arg(long, value_name = "N", default_value_t = ExplainOptions::default().min_freq)]
    min_freq: u64,
    /// Only the N commonest taggings
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &ExplainArgs, context: &Context) -> Result<()> {
    let ExplainArgs { alpha, window, min_freq, .. } = *args;
    let mut output = context.table(&args.output, [&args.query.index])?;
    let is_preview = args.output.is_preview() && args.top.is_none();
    let options = ExplainOptions { alpha, window, min_freq, top: args.top.or(is_preview.then_some(PREVIEW)) };
    options.validate()?;
    let (index, query) = args.query.open(context)?;
    let is_table = output.format() == TableFormat::Table;
    if is_table {
        output
            .line(&format!("By --method helas --alpha {alpha} --window {window} --min-freq {min_freq}:"))?;
    } else {
        output.header(&Explanation::COLUMNS)?;
    }
    let taggings = index.explain(&query, &options, |verdict| match is_table {
        true => paragraph(&verdict).iter().try_for_each(|line| output.line(line)),
        false => verdict.write(as_flag, &mut output),
    })?;
    output.finish()?;
    if is_preview && taggings > PREVIEW {
        let all = counted(taggings, "tagging");
        context
            .terminal
            .note(format!("The commonest {PREVIEW} of {all}. For more, use --top N, -o FILE or a pipe."));
    }
    Ok(())
}

/// The lines that tell a person about one row.
fn paragraph(verdict: &Explanation) -> Vec<String> {
    let (count, number) = (|count| readable(Value::Count(count)), |number| readable(Value::Number(number)));
    let name = |unit: &Unit, tags: &Unit| match [unit, tags].map(|part| readable(Value::Unit(part.as_ref())))
    {
        [unit, tags] if tags.is_empty() => format!("\"{unit}\""),
        [unit, tags] => format!("\"{unit}\" ({tags})"),
    };
    let outcome = if verdict.is_elected { "is elected" } else { "is not elected" };
    let heading =
        format!("{} {outcome}: {}.", name(&verdict.unit, &verdict.tags), verdict.reason.spelled(as_flag));
    let mut lines = vec![String::new(), heading];
    let mut detail = |label: &str, text: String| lines.push(format!("  {label:11}{text}"));
    let layers = verdict
        .freq_tags
        .map(|tags| format!(" (the words {}, the tags {})", count(verdict.freq_words), count(tags)));
    detail("Frequency", count(verdict.freq) + &layers.unwrap_or_default());
    if let Some((score, words)) = verdict.score.zip(verdict.me_words) {
        let tags = verdict.me_tags.map(|tags| format!(", of the tags {}", number(tags))).unwrap_or_default();
        detail(
            "Score",
            format!("{} (Mutual Expectation of the words {}{tags})", number(score), number(words)),
        );
    }
    if let Some(rival) = &verdict.competitor {
        let label = if verdict.is_elected { "Closest" } else { "Beaten by" };
        detail(label, format!("{}, with {}", name(&rival.unit, &rival.tags), number(rival.score)));
    }
    lines
}
