use std::path::PathBuf;

use clap::Args;
use mwu::{Result, TableFile, language_tag};

use super::{Context, PAGE};
use crate::args::{InputArgs, OutputArgs, WhereArgs};
use crate::selection::SelectionArgs;

#[derive(Args)]
pub struct ExtractArgs {
    /// An index; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    subcorpus: WhereArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// The language that TBX gives the terms, such as en or pt-BR [default: that of the corpus]
    #[arg(long, value_name = "CODE")]
    term_language: Option<String>,
}

pub(super) fn run(args: &ExtractArgs, context: &Context) -> Result<()> {
    let (mut options, target) = (args.selection.options()?, args.output.target());
    options.validate()?;
    let language = args.term_language.as_deref().map(language_tag).transpose()?;
    let sources = context.sources(&args.inputs, &args.input).with(options.paths());
    let mut output = TableFile::for_units(&target, args.output.output_format, &sources)?;
    let is_preview = args.output.is_preview() && options.top.is_none();
    options.top = options.top.or(is_preview.then_some(PAGE));
    let purpose = options.method.purpose().with_conditions(&args.subcorpus.conditions);
    let index = context
        .select(context.open_or_build(&args.inputs, &args.input, &target, purpose)?, &args.subcorpus)?;
    let units = index.extract(&options)?;
    output.describe_terms(|| index.terms(), language.as_deref())?;
    context.write_list(units, output, &target, is_preview)
}
