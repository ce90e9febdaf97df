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

use std::sync::Arc;

use mwu_index_core::Index;
use mwu_runtime::{Resources, Result, format_size};

pub use self::annotate::AnnotateArgs;
pub use self::collocates::CollocatesArgs;
pub use self::completions::CompletionsArgs;
pub use self::concordance::ConcordanceArgs;
pub use self::evaluate::EvaluateArgs;
pub use self::explain::ExplainArgs;
pub use self::report::ReportArgs;
pub use self::sweep::SweepArgs;
use crate::args::{Cli, Command};
use crate::progress::Reporter;

/// What all commands share.
struct Context {
    resources: Resources,
    reporter: Arc<Reporter>,
}

pub fn run(cli: Cli) -> Result<()> {
    let reporter = Arc::new(Reporter::new(cli.resources.quiet));
    let resources = Resources { progress: Some(reporter.clone()), ..cli.resources.into() };
    let context = Context { resources, reporter };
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
        Command::Verify { index } => Index::open(&index, &context.resources).and_then(|opened| {
            opened.verify()?;
            context.reporter.note(&format!(
                "{}: all {} are intact.",
                index.display(),
                format_size(opened.info()?.bytes)
            ));
            Ok(())
        }),
    };
    context.reporter.clear();
    result
}
