use std::path::PathBuf;

use clap::Args;
use mwu::{BuildOptions, Error, Existing, Result, Target};

use super::Context;
use crate::args::InputArgs;

#[derive(Args)]
#[command(
    mut_arg("dedupe", |flag| flag.hide(true)),
    mut_arg("keep_case", |flag| flag.hide(true)),
    mut_arg("lemmas", |flag| flag.hide(true)),
    mut_arg("no_tags", |flag| flag.hide(true)),
    mut_arg("xpos", |flag| flag.hide(true)),
    after_help = "Examples:
  mwu-index tag corpus/ -o corpus.conllu
  echo 'She gave it up.' | mwu-index tag - --language en
  mwu-index tag tekst.txt --model polish.model"
)]
pub struct TagArgs {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    /// Write to this file, which appears whole or not at all
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long, help_heading = "Output")]
    force: bool,
}

pub(super) fn run(args: &TagArgs, context: &Context) -> Result<()> {
    let BuildOptions { read, dedupe, .. } = args.input.options(Existing::Refuse);
    if dedupe {
        return Err(Error::usage("tag keeps every sentence; leave out --dedupe"));
    }
    let target = Target { output: args.output.clone(), force: args.force };
    context.terminal.notes(&mwu::tag(&args.inputs, &read, &target, &context.resources)?.notes);
    Ok(())
}
