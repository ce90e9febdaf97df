//! Streams a synthetic tagged corpus of any size in constant memory, with planted units of known frequency.
//!
//! It is calibrated to cost an index about what English does. Repeated ngrams are the distinct word-tag
//! ngrams of 2 or more slots, over all masks in a window of 7, that span no punctuation. Measured with
//! seed 0, with real text of the same size in brackets:
//!
//! | Tokens | Distinct words | Repeated ngrams a word, at frequency 2 | At frequency 5 |
//! |--:|--:|--:|--:|
//! | 1.16M | 58,118 | 0.71 (0.84) | 0.10 |
//! | 23M | 313,197 | 1.54 (1.56) | 0.25 (0.21) |
//! | 100M | 697,171 | 1.76 | 0.39 |
//!
//! There are 45 tags, "the" is 5.6% of the tokens and punctuation 11.4%, and a sentence averages 22 tokens.

mod corpus;
mod grammar;
mod language;
mod lexicon;
mod planted;
mod random;
mod spelling;
#[cfg(test)]
mod tests;
mod zipf;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

/// Streams a synthetic tagged corpus to standard output: word/TAG, a sentence a line.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// How many tokens to write, punctuation included: 5000, 20K, 1.16M, 1B
    #[arg(long, value_name = "N", value_parser = parse_count)]
    tokens: u64,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write the planted units and their frequencies here as TSV, once the corpus is complete
    #[arg(long, value_name = "FILE")]
    planted: Option<PathBuf>,
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    let (number, zeros) = [(['K', 'k'], 3usize), (['M', 'm'], 6), (['B', 'b'], 9)]
        .into_iter()
        .find_map(|(suffix, zeros)| Some((text.strip_suffix(suffix)?, zeros)))
        .unwrap_or((text, 0));
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    format!("{whole}{decimals:0<zeros$}")
        .parse()
        .ok()
        .filter(|_| !whole.is_empty() && decimals.len() <= zeros)
        .ok_or("expected a whole number of tokens, such as 5000, 20K, 1.16M or 1B")
}

fn run(args: &Args) -> Result<(), String> {
    let failed = |path: &Path, error| format!("cannot write {}: {error}", path.display());
    // Created first, so that a bad path fails at once and an unfinished run leaves no stale counts.
    let tsv = match &args.planted {
        Some(path) => Some((path, File::create(path).map_err(|error| failed(path, error))?)),
        None => None,
    };
    let planted = match corpus::write(args.tokens, args.seed, io::stdout().lock()) {
        Ok(planted) => planted,
        Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
        Err(error) => return Err(format!("cannot write the corpus: {error}")),
    };
    tsv.map_or(Ok(()), |(path, file)| planted.write_tsv(file).map_err(|error| failed(path, error)))
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
