//! The `mwu-index` command: flags, progress and output. Only this crate prints.

mod args;
mod commands;
pub mod host;
mod output;
mod overlap;
mod progress;
mod selection;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::sync::Arc;

use clap::Parser;
use mwu_runtime::Error;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::args::Cli;

/// Runs a command line, and returns its exit status: 0 for success, 1 for a failure and 2 for bad usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error),
    };
    clean_up_on_signals();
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

/// SIGHUP is left alone, so that `nohup` works. What it or a failure here leaves, the next run removes.
fn clean_up_on_signals() {
    // Once SIGXFSZ is caught, a write past `ulimit -f` fails like any other.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            mwu_runtime::abandon_all(|| std::process::exit(128 + signal));
        }
    });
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
