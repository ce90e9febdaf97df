use std::path::PathBuf;

use clap::Args;
use mwu::{Existing, Index, Result};

use super::Context;
use crate::args::InputArgs;

#[derive(Args)]
pub struct BuildArgs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder of the index
    #[arg(long, short, value_name = "INDEX")]
    output: PathBuf,
    /// Replace the index that is there
    #[arg(long, conflicts_with = "append")]
    force: bool,
    /// Add to the index that is there, reading the new text as its own was read
    #[arg(long)]
    append: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &BuildArgs, context: &Context) -> Result<()> {
    let existing = match (args.force, args.append) {
        (true, _) => Existing::Replace,
        (_, true) => Existing::Append,
        _ => Existing::Refuse,
    };
    let index = Index::build(&args.inputs, &args.output, &args.input.options(existing), &context.resources)?;
    context.terminal.notes(&index.notes()?);
    Ok(())
}
