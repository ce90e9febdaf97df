//! The `mwu-index` command: flags, progress and output. Only this crate prints.

mod args;
mod commands;
pub mod host;
mod output;

mod progress;
mod selection;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::Arc;

use clap::Parser;
use mwu_runtime::Error;

use crate::args::Cli;

/// Runs a command line, and returns its exit status: 0 for success, 1 for a failure and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error),
    };
    // If signals cannot be caught, the next run removes what they leave.
    let _ =
        mwu_runtime::os::on_request_to_end(|status| mwu_runtime::abandon_all(|| std::process::exit(status)));
    let terminal = Arc::new(progress::Reporter::new(cli.resources.quiet));
    match commands::run(cli, terminal) {
        Ok(()) => 0,
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            progress::say(&format!("error: {error}"));
            if matches!(error, Error::Usage(_)) { 2 } else { 1 }
        }
    }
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
