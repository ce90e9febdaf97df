use std::path::{Path, PathBuf};

use clap::Args;
use mwu_corpus::{Input, Skipped, Survey};
use mwu_index_core::{BuildReport, Existing, Index};
use mwu_runtime::{Error, Result, disk, format_size};

use super::Context;
use crate::args::InputArgs;

use crate::progress::counted;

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
    /// Add to the index that is there
    #[arg(long)]
    append: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn inputs(paths: &[PathBuf], context: &Context) -> Result<Vec<Input>> {
    match paths.iter().find(|path| Index::exists(path)) {
        Some(index) => Err(Error::Input(format!(
            "{}: this is an index, not a corpus; give text, or one index alone",
            index.display()
        ))),
        None => {
            let stream = |path: &Path| if path == Path::new("-") { context.host.stream() } else { None };
            Ok(paths.iter().map(|path| stream(path).unwrap_or_else(|| path.as_path().into())).collect())
        }
    }
}

pub(super) fn run(args: &BuildArgs, context: &Context) -> Result<()> {
    let existing = match (args.force, args.append) {
        (true, _) => Existing::Replace,
        (_, true) => Existing::Append,
        _ => Existing::Refuse,
    };
    let report = Index::build(
        inputs(&args.inputs, context)?,
        &args.output,
        &args.input.options(existing),
        &context.resources,
    )?;
    let index = Index::open(&args.output, &context.resources)?;
    summarise(&report, &index, context)?;
    context.host.note(&format!("Wrote {} ({}).", args.output.display(), format_size(index.info()?.bytes)));
    Ok(())
}

/// The index that `paths` name, or a temporary one of the corpus that they name, beside `output`.
pub(super) fn open_or_build(
    paths: &[PathBuf],
    input: &InputArgs,
    output: Option<&Path>,
    context: &Context,
) -> Result<Index> {
    if let [path] = paths
        && Index::exists(path)
    {
        if *input != InputArgs::default() {
            let problem =
                "an index is read as it was built, so the input flags belong to `build`; leave them out";
            return Err(Error::Usage(format!("{}: {problem}", path.display())));
        }
        return context.open(path);
    }
    let folder = output.filter(|path| path.is_file() || !path.exists()).map_or(Path::new("."), disk::parent);
    let options = input.options(Existing::Refuse);
    let (index, report) = Index::temporary(inputs(paths, context)?, folder, &options, &context.resources)?;
    summarise(&report, &index, context)?;
    Ok(index)
}

pub(super) fn summarise_reading(survey: &Survey, skipped: Skipped, context: &Context) {
    let note = |line: String| context.host.note(&line);
    let formats: Vec<String> = survey
        .formats
        .iter()
        .map(|(format, &files)| format!("{} as {format}", counted(files, "file")))
        .collect();
    if !formats.is_empty() {
        note(format!("Read {}.", formats.join(", ")));
    }
    for (files, what) in [(&survey.skipped, ""), (&survey.repeated, " that had been read already")] {
        if files.count > 0 {
            let more = if files.count > files.names.len() as u64 { ", …" } else { "" };
            note(format!("Skipped {}{what}: {}{more}", counted(files.count, "file"), files.names.join(", ")));
        }
    }
    if skipped.untagged_tokens > 0 {
        note(format!("Kept {} without a tag.", counted(skipped.untagged_tokens, "token")));
    }
    if skipped.errors > 0 {
        note(format!("Skipped {} (malformed lines or overlong tokens).", counted(skipped.errors, "error")));
    }
    if survey.ignored_dictionary {
        note("No input was raw Chinese, so --dictionary was not used.".into());
    }
}

fn summarise(report: &BuildReport, index: &Index, context: &Context) -> Result<()> {
    let (info, note) = (index.info()?, |line: String| context.host.note(&line));
    summarise_reading(&report.survey, report.skipped, context);
    if report.duplicates > 0 {
        note(format!("Dropped {}.", counted(report.duplicates, "repeated sentence")));
    }
    let totals = info.totals;
    let sizes = [
        (totals.documents, "document"),
        (totals.sentences, "sentence"),
        (totals.tokens, "token"),
        (info.tags as u64, "tag"),
    ];
    note(format!("The corpus has {}.", sizes.map(|(count, noun)| counted(count, noun)).join(", ")));
    Ok(())
}
