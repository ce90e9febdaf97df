use std::path::PathBuf;

use clap::Args;
use mwu_runtime::Result;

use super::{Context, build};
use crate::args::{InputArgs, OutputArgs, parse_language_tag};
use crate::output::Output;

use crate::progress::counted;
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
    /// The language that TBX gives the terms, such as en or pt-BR [default: as the function words suggest]
    #[arg(long, value_name = "CODE", value_parser = parse_language_tag)]
    term_language: Option<String>,
}

/// The rows that a terminal shows unless more are asked for.
const PREVIEW: u64 = 40;

pub(super) fn run(args: &ExtractArgs, context: &Context) -> Result<()> {
    let mut options = args.selection.options();
    options.validate()?;
    let sources = args.input.sources(&args.inputs, args.selection.files(), &context.resources);
    let mut output = Output::open_for_units(&args.output, &sources, context.host.sink())?;
    let is_preview = output.is_preview() && options.top.is_none();
    options.top = options.top.or(is_preview.then_some(PREVIEW));
    let index = build::open_or_build(&args.inputs, &args.input, args.output.output.as_deref(), context)?;
    let mut rows = mwu_selector::extract(&index, &options)?;

    context.host.clear();
    rows.notes().iter().for_each(|note| context.host.note(note));
    if !output.is_terminal() {
        context.host.begin("Writing", Some(rows.len()), "rows");
    }
    output.describe_terms(index.snapshot(), args.term_language.as_deref())?;
    output.header(rows.columns())?;
    while let Some(row) = rows.next_row()? {
        output.row(row)?;
    }
    output.finish()?;
    let found = counted(rows.total(), "unit");
    context.host.note(&match rows.len() {
        0 if rows.total() == 0 && options.filters() => {
            "Found no unit that passes the filters; loosen them. A gap in a pattern needs --gaps, and `info --tags` \
             lists the tags."
                .into()
        }
        0 if rows.total() == 0 => {
            "Found no unit: nothing that the options allow is repeated often enough.".into()
        }
        shown if shown < rows.total() && is_preview => {
            format!("The first {shown} of {found}. For more, use --top N, -o FILE or a pipe.")
        }
        _ => format!("Found {found}."),
    });
    Ok(())
}
