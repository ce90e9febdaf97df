use std::path::PathBuf;

use clap::Args;
use mwu::Result;

use super::Context;
use crate::args::OutputArgs;

#[derive(Args)]
pub struct InfoArgs {
    /// The folder of the index
    index: PathBuf,
    /// List the tags with their frequencies instead
    #[arg(long)]
    tags: bool,
    /// List the documents with their sizes instead
    #[arg(long, conflicts_with = "tags")]
    documents: bool,
    /// List the fields of each document instead
    #[arg(long, conflicts_with_all = ["tags", "documents"])]
    fields: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &InfoArgs, context: &Context) -> Result<()> {
    let index = context.open(&args.index)?;
    let mut output = context.table(&args.output, [&args.index])?;
    match args {
        InfoArgs { tags: true, .. } => index.write_tags(&mut output)?,
        InfoArgs { documents: true, .. } => index.write_documents(&mut output)?,
        InfoArgs { fields: true, .. } => index.write_fields(&mut output)?,
        _ => index.write_info(&mut output)?,
    }
    output.finish()
}
