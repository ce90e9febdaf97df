use std::path::{Path, PathBuf};

use clap::Args;
use mwu::{Destination, Purpose, ReportOptions, Result, Target};

use super::Context;
use crate::args::{InputArgs, WhereArgs};
use crate::as_flag;
use crate::selection::SelectionArgs;

#[derive(Args)]
#[command(mut_arg("top", |top| top.help("Only the first N units, up to 100000 [default: 20000]")))]
#[command(after_help = "Examples:
  mwu-index report corpus/ -o review.html
  mwu-index report corpus.mwu --kind verbal --top 500 --examples 20 -o verbs.html
  mwu-index report corpus.mwu --lexicon corpus-decisions.csv -o round-2.html
  mwu-index report tagged.mwu --method helas --sweep -o helas.html")]
pub struct ReportArgs {
    /// An index; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// Let -o replace a list that holds decisions, or a read-only file; never an input
    #[arg(long)]
    force: bool,
    /// Most examples of each unit, up to 100
    #[arg(long, value_name = "N", default_value_t = ReportOptions::default().examples)]
    examples: usize,
    /// Show these fields of each example's document, such as author,year
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    fields: Vec<String>,
    /// Plot each unit across the values of these fields, such as genre,year [default: up to four that have few values]
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    by: Vec<String>,
    #[command(flatten)]
    subcorpus: WhereArgs,
    /// Also plot how the units of helas change with α; needs a tagged corpus
    #[arg(long)]
    sweep: bool,
    /// The heading of the page [default: the name of the first input]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// Without the folders above it, since pages are passed around.
fn name_of(input: &Path) -> String {
    input.file_stem().filter(|&name| name != "-").unwrap_or_default().to_string_lossy().into()
}

pub(super) fn run(args: &ReportArgs, context: &Context) -> Result<()> {
    let ReportArgs { examples, sweep, force, .. } = *args;
    let title = args.title.clone().unwrap_or_else(|| name_of(&args.inputs[0]));
    let options = ReportOptions {
        extract: args.selection.options()?,
        examples,
        fields: args.fields.clone(),
        by: args.by.clone(),
        sweep,
        title,
        spelling: as_flag,
    };
    options.validate()?;
    let target = Target { output: Some(args.output.clone()), force };
    let sources = context.sources(&args.inputs, &args.input).with(options.extract.paths());
    let destination = Destination::for_page(&target, &sources)?;
    let index = context.open_or_build(&args.inputs, &args.input, &target, Purpose::Queries)?;
    context.terminal.notes(&context.select(index, &args.subcorpus)?.report(&options, destination)?);
    Ok(())
}
