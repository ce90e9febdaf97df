//! What each command does with its flags.

mod build;
mod completions;
mod count;
mod evaluate;
mod extract;
mod info;
mod sweep;

use std::sync::Arc;

use mwu_index_core::Index;
use mwu_runtime::{Resources, Result, format_size};

pub use self::completions::CompletionsArgs;
pub use self::evaluate::EvaluateArgs;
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
