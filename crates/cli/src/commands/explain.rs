use clap::Args;
use mwu_runtime::Result;
use mwu_selector::{ExplainOptions, Value};

use super::Context;
use super::concordance::QueryArgs;
use crate::args::OutputArgs;
use crate::output::readable;
use crate::progress::counted;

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
    let mut output = context.output(&args.output, [&args.query.index])?;
    let is_preview = output.is_preview() && args.top.is_none();
    let options = ExplainOptions { alpha, window, min_freq, top: args.top.or(is_preview.then_some(PREVIEW)) };
    options.validate()?;
    let (index, query) = args.query.open(context)?;
    let columns = options.columns();
    if output.is_table() {
        output
            .line(&format!("By --method helas --alpha {alpha} --window {window} --min-freq {min_freq}:"))?;
    } else {
        output.header(&columns)?;
    }
    let taggings = mwu_selector::explain(&index, &query, &options, |row| match output.is_table() {
        true => paragraph(&columns, row).iter().try_for_each(|line| output.line(line)),
        false => output.row(row.iter().copied()),
    })?;
    output.finish()?;
    if is_preview && taggings > PREVIEW {
        let all = counted(taggings, "tagging");
        context
            .host
            .note(&format!("The commonest {PREVIEW} of {all}. For more, use --top N, -o FILE or a pipe."));
    }
    Ok(())
}

/// The lines that tell a person about one row.
fn paragraph(columns: &[&str], row: &[Value]) -> Vec<String> {
    let cell =
        |name: &str| readable(row[columns.iter().position(|&column| column == name).expect("a column")]);
    let unless_empty = |before: &str, name: &str, after: &str| match cell(name) {
        text if text.is_empty() => text,
        text => format!("{before}{text}{after}"),
    };
    let name = |unit: &str, tags: &str| format!("\"{}\"{}", cell(unit), unless_empty(" (", tags, ")"));
    let is_elected = cell("elected") == "yes";
    let verdict = if is_elected { "is elected" } else { "is not elected" };
    let mut lines = vec![String::new(), format!("{} {verdict}: {}.", name("unit", "tags"), cell("reason"))];
    let mut detail = |label: &str, text: String| lines.push(format!("  {label:11}{text}"));
    let layers = unless_empty(&format!(" (the words {}, the tags ", cell("freq_words")), "freq_tags", ")");
    detail("Frequency", cell("freq") + &layers);
    if !cell("score").is_empty() {
        let tags = unless_empty(", of the tags ", "me_tags", "");
        detail(
            "Score",
            format!("{} (Mutual Expectation of the words {}{tags})", cell("score"), cell("me_words")),
        );
    }
    if !cell("competitor").is_empty() {
        let competitor =
            format!("{}, with {}", name("competitor", "competitor_tags"), cell("competitor_score"));
        detail(if is_elected { "Closest" } else { "Beaten by" }, competitor);
    }
    lines
}
