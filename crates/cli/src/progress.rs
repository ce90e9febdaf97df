//! Bars and summaries on standard error.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};
use mwu::{Message, Progress, format_size, printable};

/// Prints one line on standard error. A closed one is no reason to stop.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

pub struct Reporter {
    quiet: bool,
    bar: Mutex<Option<(ProgressBar, String, Instant)>>,
}

impl Reporter {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, bar: Mutex::new(None) }
    }

    /// Prints summaries and warnings, a line each.
    pub fn notes<'a>(&self, notes: impl IntoIterator<Item = &'a Message>) {
        self.clear();
        notes.into_iter().filter(|_| !self.quiet).for_each(|note| say(&note.spelled(crate::as_flag)));
    }

    pub fn note(&self, note: impl Into<Message>) {
        self.notes([&note.into()]);
    }
}

impl Progress for Reporter {
    /// With `MWU_TIMINGS` set, says how long its step took.
    fn clear(&self) {
        if let Some((bar, step, start)) = self.bar.lock().expect("no bar panics").take() {
            bar.finish_and_clear();
            if std::env::var_os("MWU_TIMINGS").is_some() {
                say(&format!(
                    "{:8.3} s  {step} ({})",
                    start.elapsed().as_secs_f64(),
                    HumanCount(bar.position())
                ));
            }
        }
    }

    fn begin(&self, step: &str, total: Option<u64>, unit: &str) {
        self.clear();
        let mut bar = ProgressBar::hidden();
        if !self.quiet && std::io::stderr().is_terminal() {
            let template = match total {
                Some(_) => "{msg:24} {wide_bar} {percent:>3}%  {rate}  {eta} left",
                None => "{msg:24} {spinner} {bytes}  {rate}  {elapsed}",
            };
            let unit = unit.to_owned();
            let rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let rate = (state.pos() as f64 / state.elapsed().as_secs_f64()) as u64;
                let _ = match unit.as_str() {
                    "bytes" => write!(out, "{}/s", format_size(rate)),
                    _ => write!(out, "{} {unit}/s", HumanCount(rate)),
                };
            };
            let style =
                ProgressStyle::with_template(template).expect("a valid template").with_key("rate", rate);
            bar = total
                .map_or_else(ProgressBar::no_length, ProgressBar::new)
                .with_style(style)
                .with_message(step.to_owned());
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        *self.bar.lock().expect("no bar panics") = Some((bar, step.to_owned(), Instant::now()));
    }

    fn advance(&self, amount: u64) {
        if let Some((bar, ..)) = &*self.bar.lock().expect("no bar panics") {
            bar.inc(amount);
        }
    }
}
