use std::path::PathBuf;

use clap::Args;
use mwu_runtime::Result;
use mwu_selector::{Band, Sweep, SweepOptions, Value};

use super::{Context, build};
use crate::args::{InputArgs, OutputArgs};
use crate::output::Output;

#[derive(Args)]
pub struct SweepArgs {
    /// An index of a tagged corpus; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
    /// Weights of words against tags, from 0 to 1, with commas between them [default: 0,0.1 … 1]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse_alpha)]
    alphas: Option<Vec<f64>>,
    /// Most words that a unit spans: 3, 5, 7, 9 or 11 [default: 7]
    #[arg(long, value_name = "W")]
    window: Option<usize>,
    /// Least number of occurrences [default: 2]
    #[arg(long, value_name = "N")]
    min_freq: Option<u64>,
    /// Also count units with gaps, such as "either _ or"
    #[arg(long)]
    gaps: bool,
    /// Treat punctuation as words, not as boundaries
    #[arg(long)]
    keep_punctuation: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn parse_alpha(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().map_err(|_| "write numbers with commas between them, such as 0,0.5,1")
}

pub(super) fn run(args: &SweepArgs, context: &Context) -> Result<()> {
    let SweepArgs { window, min_freq, gaps, keep_punctuation, .. } = *args;
    let alphas = args.alphas.clone().unwrap_or(SweepOptions::default().alphas);
    let options = SweepOptions { alphas, window, min_freq, gaps, keep_punctuation };
    options.validate()?;
    let mut output = Output::open(
        &args.output,
        &args.input.sources(&args.inputs, Vec::new(), &context.resources),
        context.host.sink(),
    )?;
    let index = build::open_or_build(&args.inputs, &args.input, args.output.output.as_deref(), context)?;
    let sweep = mwu_selector::sweep(&index, &options)?;
    context.host.clear();
    write(&sweep, &mut output)?;
    output.finish()?;
    context.host.note(
        "Each column is one α. The identical ratio is the units that two α share over those that only one has.",
    );
    Ok(())
}

fn write(sweep: &Sweep, output: &mut Output) -> Result<()> {
    let alphas: Vec<String> = sweep.alphas.iter().map(f64::to_string).collect();
    output.header(&[&["statistic".into(), "group".into()], &alphas[..]].concat())?;
    let mut row = |statistic: &str, group: &str, cells: Vec<Value>| {
        output.row([Value::Text(statistic), Value::Text(group)].into_iter().chain(cells))
    };
    let counts = |units: &[u64]| units.iter().copied().map(Value::Count).collect();
    row("units", "all", counts(&sweep.units))?;
    for (statistic, bands) in [("by_length", &sweep.by_length), ("by_freq", &sweep.by_frequency)] {
        bands.iter().try_for_each(|band| row(statistic, &label(band), counts(&band.units)))?;
    }
    for (alpha, ratios) in alphas.iter().zip(&sweep.identical_ratios) {
        row(
            "identical_ratio",
            alpha,
            ratios.iter().map(|ratio| ratio.map_or(Value::Empty, Value::Number)).collect(),
        )?;
    }
    Ok(())
}

/// Not `6-10`, which a spreadsheet would read as a date.
fn label(band: &Band) -> String {
    match band.most {
        Some(most) if most == band.least => most.to_string(),
        Some(most) => format!("{} to {most}", band.least),
        None => format!("{}+", band.least),
    }
}
