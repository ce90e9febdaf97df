//! The `mwu-index` command: flags, progress and output. Only this crate prints.

mod args;
mod commands;
mod kwic;

mod progress;
mod selection;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::Parser;
use mwu::{Error, Mention, Opt};

use crate::args::Cli;

/// Runs a command line, and returns its exit status: 0 for success, 1 for a failure and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error),
    };
    mwu::clean_up_on_signals();
    match commands::run(cli) {
        Ok(()) => 0,
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            progress::say(&format!("error: {}", error.message().spelled(as_flag)));
            if matches!(error, Error::Usage(_)) { 2 } else { 1 }
        }
    }
}

/// How the command line writes an option that a message of the library names.
pub fn as_flag(mention: &Mention) -> String {
    let flag = match mention.option {
        Opt::Output => "-o".into(),
        Opt::TagList => "`mwu-index info --tags`".into(),
        option => format!("--{}", option.name().replace('_', "-")),
    };
    mention.value.as_ref().map_or(flag.clone(), |value| format!("{flag} {value}"))
}

/// Prints help as it is, and a mistake as one line.
fn report_usage(error: &clap::Error) -> u8 {
    if !error.use_stderr() || error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    {
        let _ = error.print();
    } else {
        progress::say(&format!("{} (see --help)", one_line(error)));
    }
    error.exit_code() as u8
}

fn one_line(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
