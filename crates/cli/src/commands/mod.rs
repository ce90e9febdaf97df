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
mod report;
mod sweep;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mwu_index_core::Index;
use mwu_runtime::{Resources, Result, format_size};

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
pub use self::report::ReportArgs;
pub use self::sweep::SweepArgs;
use crate::args::{Cli, Command, OutputArgs};
use crate::host::Host;
use crate::output::{Output, Sources};

/// What all commands share.
struct Context {
    resources: Resources,
    host: Arc<dyn Host>,
}

impl Context {
    fn open(&self, path: &Path) -> Result<Index> {
        match self.host.snapshot(path) {
            Some(snapshot) => Ok(Index::of_snapshot(snapshot, &self.resources)),
            None => Index::open(path, &self.resources),
        }
    }

    /// The output of a command that reads `paths`.
    fn output<'a>(&self, args: &OutputArgs, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Output> {
        let paths = paths.into_iter().cloned().collect();
        Output::open(
            args,
            &Sources { paths, memory: self.resources.memory, ..Sources::default() },
            self.host.sink(),
        )
    }
}

pub fn run(cli: Cli, host: Arc<dyn Host>) -> Result<()> {
    let resources =
        Resources { progress: Some(host.clone()), cluster: host.cluster(), ..cli.resources.into() };
    let context = Context { resources, host };
    let result = match cli.command {
        Command::Build(args) => build::run(&args, &context),
        Command::Extract(args) => extract::run(&args, &context),
        Command::Sweep(args) => sweep::run(&args, &context),
        Command::Count(args) => count::run(&args, &context),
        Command::Concordance(args) => concordance::run(&args, &context),
        Command::Collocates(args) => collocates::run(&args, &context),
        Command::Explain(args) => explain::run(&args, &context),
        Command::Report(args) => report::run(&args, &context),
        Command::Annotate(args) => annotate::run(&args, &context),
        Command::Evaluate(args) => evaluate::run(&args, &context),
        Command::Info(args) => info::run(&args, &context),
        Command::Completions(args) => completions::run(&args),
        Command::Verify { index } => context.open(&index).and_then(|opened| {
            opened.verify()?;
            context.host.note(&format!(
                "{}: all {} are intact.",
                index.display(),
                format_size(opened.info()?.bytes)
            ));
            Ok(())
        }),
    };
    context.host.clear();
    result
}
