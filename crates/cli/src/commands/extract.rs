use std::path::PathBuf;

use clap::Args;
use mwu::{Progress, Result, TableFile, counted, language_tag, message, purpose_of};

use super::{Context, PAGE};
use crate::args::{InputArgs, OutputArgs};
use crate::selection::SelectionArgs;

#[derive(Args)]
pub struct ExtractArgs {
    /// An index; or files, folders, or - for standard input
    #[arg(required = true, value_name = "INDEX|INPUT")]
    inputs: Vec<PathBuf>,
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
    let index = context.open_or_build(&args.inputs, &args.input, &target, purpose_of(&options.method))?;
    let mut units = index.extract(&options)?;
    context.terminal.notes(units.notes());
    if !target.is_terminal() {
        context.terminal.begin("Writing", Some(units.len()), "rows");
    }
    output.describe_terms(|| index.terms(), language.as_deref())?;
    units.write(&mut output)?;
    output.finish()?;
    context.terminal.note(match is_preview && units.total() > PAGE {
        true => message!(
            "The first {PAGE} of {}. For more, use --top N, -o FILE or a pipe.",
            counted(units.total(), "unit")
        ),
        false => units.summary(),
    });
    Ok(())
}
