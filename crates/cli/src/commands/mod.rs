//! What each command does with its flags.

mod annotate;
mod build;
mod collocates;
mod completions;
mod concordance;
mod count;
mod evaluate;
mod explain;
mod extract;
mod info;
mod ngrams;
mod report;
mod sweep;
mod tag;
mod train;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mwu::{
    Error, Existing, Index, Input, Progress, Purpose, Resources, Result, Sources, TableFile, Target, Units,
    View, counted, format_size, message,
};

pub use self::annotate::AnnotateArgs;
pub use self::build::BuildArgs;
pub use self::collocates::CollocatesArgs;
pub use self::completions::CompletionsArgs;
pub use self::concordance::ConcordanceArgs;
pub use self::count::CountArgs;
pub use self::evaluate::EvaluateArgs;
pub use self::explain::ExplainArgs;
pub use self::extract::ExtractArgs;
pub use self::info::InfoArgs;
pub use self::ngrams::NgramsArgs;
pub use self::report::ReportArgs;
pub use self::sweep::SweepArgs;
pub use self::tag::TagArgs;
pub use self::train::TrainArgs;
use crate::args::{Cli, Command, InputArgs, OutputArgs, WhereArgs};
use crate::progress::Reporter;

/// The rows that a terminal shows unless more are asked for.
const PAGE: u64 = 40;

/// What all commands share.
struct Context {
    resources: Resources,
    terminal: Arc<Reporter>,
}

impl Context {
    fn open(&self, path: &Path) -> Result<Index> {
        Index::open(path, &self.resources)
    }

    /// An index that answers as it was built to, or with `lemmas` by lemma.
    fn open_view(&self, path: &Path, lemmas: bool) -> Result<Index> {
        let index = self.open(path)?;
        if lemmas { index.with_view(View::Lemmas) } else { Ok(index) }
    }

    /// The documents of `index` that `--where` selects.
    fn select(&self, index: Index, args: &WhereArgs) -> Result<Index> {
        let selected = index.subcorpus(&args.conditions)?;
        self.terminal.notes(selected.subcorpus_note()?.as_slice());
        Ok(selected)
    }

    /// Writes a list with its summary. A preview is a first page, of which the summary says how to get the rest.
    fn write_list(
        &self,
        mut units: Units,
        mut output: TableFile,
        target: &Target,
        is_preview: bool,
    ) -> Result<()> {
        self.terminal.notes(units.notes());
        if !target.is_terminal() {
            self.terminal.begin("Writing", Some(units.len()), "rows");
        }
        units.write(&mut output)?;
        output.finish()?;
        self.terminal.note(match is_preview && units.total() > PAGE {
            true => message!(
                "The first {PAGE} of {}. For more, use --top N, -o FILE or a pipe.",
                counted(units.total(), "unit")
            ),
            false => units.summary(),
        });
        Ok(())
    }

    /// What a command reads that takes an index or a corpus.
    fn sources(&self, paths: &[PathBuf], input: &InputArgs) -> Sources {
        let inputs: Vec<Input> = paths.iter().map(Input::from).collect();
        Sources::new(&self.resources).with_corpus(&inputs, &input.options(Existing::Refuse).read)
    }

    /// The table of a command that reads `paths`.
    fn table<'a>(
        &self,
        args: &OutputArgs,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<TableFile> {
        TableFile::open(&args.target(), args.output_format, &Sources::new(&self.resources).with(paths))
    }

    /// The index that `paths` name, or a temporary one of the corpus that they name, beside the target.
    fn open_or_build(
        &self,
        paths: &[PathBuf],
        input: &InputArgs,
        target: &Target,
        purpose: Purpose,
    ) -> Result<Index> {
        match paths {
            [path] if Index::exists(path) && input.suits_an_index() => self.open_view(path, input.lemmas),
            [path] if Index::exists(path) => Err(Error::usage(format!(
                "{}: an index is read as it was built, so the input flags belong to `build`; leave them out",
                path.display()
            ))),
            _ => {
                let index = Index::temporary_for(
                    purpose,
                    paths,
                    target.folder(),
                    &input.options(Existing::Refuse),
                    &self.resources,
                )?;
                self.terminal.notes(&index.notes()?);
                Ok(index)
            }
        }
    }
}

pub fn run(cli: Cli) -> Result<()> {
    let terminal = Arc::new(Reporter::new(cli.resources.quiet));
    let context = Context {
        resources: Resources { progress: Some(terminal.clone()), ..cli.resources.into() },
        terminal,
    };
    let result = match cli.command {
        Command::Build(args) => build::run(&args, &context),
        Command::Extract(args) => extract::run(&args, &context),
        Command::Ngrams(args) => ngrams::run(&args, &context),
        Command::Sweep(args) => sweep::run(&args, &context),
        Command::Count(args) => count::run(&args, &context),
        Command::Concordance(args) => concordance::run(&args, &context),
        Command::Collocates(args) => collocates::run(&args, &context),
        Command::Explain(args) => explain::run(&args, &context),
        Command::Report(args) => report::run(&args, &context),
        Command::Annotate(args) => annotate::run(&args, &context),
        Command::Tag(args) => tag::run(&args, &context),
        Command::Evaluate(args) => evaluate::run(&args, &context),
        Command::Train(args) => train::run(&args, &context),
        Command::Info(args) => info::run(&args, &context),
        Command::Completions(args) => completions::run(&args, &context),
        Command::Verify { index } => context.open(&index).and_then(|opened| {
            opened.verify()?;
            context.terminal.note(format!(
                "{}: all {} are intact.",
                index.display(),
                format_size(opened.info()?.bytes)
            ));
            Ok(())
        }),
    };
    context.terminal.clear();
    result
}
