use std::path::PathBuf;

use clap::Args;
use mwu::{Encoding, Language, Result, Target, TrainOptions};

use super::Context;

const EXAMPLES: &str = "Examples:
  mwu-index train UD_Polish-PDB/ --language pl -o pl.model
  mwu-index extract corpus/ --model pl.model";

#[derive(Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\n{}", mwu::MODEL_CREDITS))]
pub struct TrainArgs {
    /// CoNLL-U files with universal tags and lemmas, folders of them, or - for standard input
    #[arg(required = true, value_name = "TREEBANK")]
    treebanks: Vec<PathBuf>,
    /// The file of the model
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The language of the treebanks
    #[arg(long, value_name = "CODE")]
    language: Language,
    /// Their encoding [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &TrainArgs, context: &Context) -> Result<()> {
    let options = TrainOptions { language: args.language, encoding: args.encoding.unwrap_or_default() };
    let target = Target { output: Some(args.output.clone()), force: args.force };
    context.terminal.notes(&mwu::train(&args.treebanks, &options, &target, &context.resources)?);
    Ok(())
}
