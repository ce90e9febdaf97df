use std::path::{Path, PathBuf};

use clap::Args;
use mwu_report::{DEFAULT_EXAMPLES, ReportOptions};
use mwu_runtime::{Error, Result};

use super::{Context, build};
use crate::args::InputArgs;
use crate::output::Destination;

use crate::progress::counted;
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
    #[arg(long, value_name = "N", default_value_t = DEFAULT_EXAMPLES)]
    examples: usize,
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
    let ReportArgs { examples, sweep, ref output, .. } = *args;
    let title = args.title.clone().unwrap_or_else(|| name_of(&args.inputs[0]));
    let options = ReportOptions { extract: args.selection.options(), examples, sweep, title };
    options.validate()?;

    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    if let Some(list @ ("csv" | "tsv" | "jsonl" | "json" | "tbx" | "xlsx")) = extension.to_str() {
        return Err(Error::Usage(format!(
            "report writes a web page, not .{list}; name it .html, or use `extract` for a list"
        )));
    }
    let sources = args.input.sources(&args.inputs, args.selection.files(), &context.resources);
    let mut destination = Destination::open(Some(output), args.force, &sources)?;
    let file = Some(output.as_path()).filter(|&path| path != Path::new("-"));
    let index = build::open_or_build(&args.inputs, &args.input, file, context)?;
    let summary = mwu_report::write(&index, &options, |bytes| destination.put(bytes))?;
    destination.finish()?;

    summary.notes.iter().for_each(|note| context.host.note(note));
    let (listed, found) = (summary.listed, counted(summary.total, "unit"));
    context.host.note(&match listed < summary.total {
        true => format!("Found {found}. The page lists the first {listed}; --top changes that."),
        false => format!("Found {found}."),
    });
    if let Some(file) = file {
        context.host.note(&format!("Wrote {}. Open it in a browser.", file.display()));
    }
    Ok(())
}
