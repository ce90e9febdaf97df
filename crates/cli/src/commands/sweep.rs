use std::path::PathBuf;

use clap::Args;
use mwu::{Progress, Purpose, Result, SWEEP_NOTE, SweepOptions, TableFile};

use super::Context;
use crate::args::{InputArgs, OutputArgs};

#[derive(Args)]
pub struct SweepArgs {
    /// An index of a tagged corpus; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
    /// Weights of words against tags, from 0 to 1, with commas between them [default: 0,0.1 … 1]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse_alpha)]
    alphas: Option<Vec<f64>>,
    /// Most words that a unit spans: 3, 5, 7, 9 or 11
    #[arg(long, value_name = "W", default_value_t = SweepOptions::default().window)]
    window: usize,
    /// Least number of occurrences
    #[arg(long, value_name = "N", default_value_t = SweepOptions::default().min_freq)]
    min_freq: u64,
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
    let target = args.output.target();
    let mut output =
        TableFile::open(&target, args.output.output_format, &context.sources(&args.inputs, &args.input))?;
    let sweep =
        context.open_or_build(&args.inputs, &args.input, &target, Purpose::OneView)?.sweep(&options)?;
    context.terminal.clear();
    sweep.write(&mut output)?;
    output.finish()?;
    context.terminal.note(SWEEP_NOTE);
    Ok(())
}
