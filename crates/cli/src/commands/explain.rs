use clap::Args;
use mwu::{
    ExplainOptions, Explained, Explanation, MethodChoices, MethodName, RankExplanation, Result, RowSink,
    TableFormat, Unit, Value, counted, readable,
};

use super::Context;
use super::concordance::QueryArgs;
use crate::args::{OutputArgs, one_of};
use crate::as_flag;

/// The taggings that a terminal shows unless more are asked for.
const PREVIEW: u64 = 4;

#[derive(Args)]
#[command(
    after_help = "It explains `extract --gaps` with the same method and flags. For helas, a query without tags is explained for
each of its taggings. For ranked, it takes as long as an extraction.

Examples:
  mwu-index explain corpus.mwu 'give up' --method ranked
  mwu-index explain corpus.mwu 'in spite'
  mwu-index explain corpus.mwu 'either/CC _ or/CC' --alpha 0.8"
)]
pub struct ExplainArgs {
    #[command(flatten)]
    query: QueryArgs,
    /// ranked gives the factors of a score, and helas the outcome of its election [default: helas; with --terms or --by-form, ranked]
    #[arg(long, ignore_case = true, value_parser = one_of::<MethodName>())]
    method: Option<MethodName>,
    /// Weight of words against tags, from 0 to 1 [helas; default: 0.5]
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// Most words that a unit spans [default: that of the method]
    #[arg(long, value_name = "W")]
    window: Option<usize>,
    /// Least number of occurrences [default: that of the method]
    #[arg(long, value_name = "N")]
    min_freq: Option<u64>,
    /// Explain the row of this form alone [ranked]
    #[arg(long)]
    by_form: bool,
    /// Explain its row in a list of terms [ranked]
    #[arg(long)]
    terms: bool,
    /// Only the N commonest taggings
    #[arg(long, value_name = "N")]
    top: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &ExplainArgs, context: &Context) -> Result<()> {
    let ExplainArgs { alpha, window, min_freq, by_form, terms, .. } = *args;
    let mut output = context.table(&args.output, [&args.query.index])?;
    let is_preview = args.output.is_preview() && args.top.is_none();
    let method = args.method.unwrap_or(if by_form || terms { MethodName::Ranked } else { MethodName::Helas });
    let choices =
        MethodChoices { method, alpha, window, min_freq, by_form, terms, ..MethodChoices::default() };
    let explained = choices.explained(args.top.or(is_preview.then_some(PREVIEW)))?;
    let (index, query) = args.query.open(context)?;
    let is_table = output.format() == TableFormat::Table;
    let options = match explained {
        Explained::Election(options) => options,
        Explained::Rank(options) => {
            let explanation = index.explain_rank(&query, &options)?;
            if is_table {
                factors(&explanation).iter().try_for_each(|line| output.line(line))?;
            } else {
                output.header(&RankExplanation::columns().iter().map(String::as_str).collect::<Vec<_>>())?;
                explanation.write(as_flag, &mut output)?;
            }
            return output.finish();
        }
    };
    let ExplainOptions { alpha, window, min_freq, .. } = options;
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
    if is_preview && args.method.is_none() {
        context.terminal.note("For its place in the default list, use --method ranked.");
    }
    if is_preview && taggings > PREVIEW {
        let all = counted(taggings, "tagging");
        context
            .terminal
            .note(format!("The commonest {PREVIEW} of {all}. For more, use --top N, -o FILE or a pipe."));
    }
    Ok(())
}

/// The lines that tell a person about a score.
fn factors(explanation: &RankExplanation) -> Vec<String> {
    let RankExplanation { unit, freq, rank, score, factors, reason } = explanation;
    let (unit, number) = (readable(Value::Text(unit)), |number| readable(Value::Number(number)));
    let outcome = rank
        .map_or_else(|| format!("has no row: {}", reason.spelled(as_flag)), |rank| format!("is row {rank}"));
    let mut lines = vec![format!("\"{unit}\", with {}, {outcome}.", counted(*freq, "occurrence"))];
    lines.extend(score.map(|score| format!("Its score, {}, is the product of:", number(score))));
    let named = RankExplanation::FACTORS.iter().zip(factors);
    lines.extend(named.map(|((name, meaning), factor)| {
        format!("  {:>8}  {name} {}: {meaning}", number(factor.value), number(factor.measure))
    }));
    lines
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
