//! The speed at which inputs are read and tokenised, on all cores, as `build --no-tags` does it.
//!
//!     cargo bench --bench read -- CORPUS...
//!
//! The corpora are read in turns, so that a drift in the machine's speed touches all alike. Each gets its median.

use std::path::Path;
use std::time::Instant;

use mwu_corpus::{Document, Pipeline, ReadOptions, Reader, Sink, Token, Turn, TurnSize};
use mwu_runtime::{Resources, Result};

const ROUNDS: usize = 9;

struct Count(u64);

impl Sink for Count {
    fn document(&mut self, _: Document) {}

    fn token(&mut self, token: Token) {
        std::hint::black_box(token);
        self.0 += 1;
    }

    fn end_sentence(&mut self) {}
}

fn count(turn: Turn, send: &mut dyn FnMut(u64)) -> Result<()> {
    let mut count = Count(0);
    for block in turn {
        block?.parse(&mut count)?;
    }
    send(count.0);
    Ok(())
}

/// One reading of a corpus.
struct Reading {
    seconds: f64,
    bytes: u64,
    tokens: u64,
}

fn read(corpus: &str) -> Result<Reading> {
    let resources = Resources { memory: 1 << 30, ..Resources::default() };
    let pipeline = Pipeline {
        workers: resources.threads,
        turn_size: &|_| TurnSize { bytes: 1 << 20, blocks: 256 },
        alone_above: u64::MAX,
        turns_ahead: 64 * resources.threads,
        results_ahead: 1,
        progress: None,
    };
    let (start, mut tokens) = (Instant::now(), 0);
    let options = ReadOptions { no_tags: true, ..ReadOptions::default() };
    let mut reader = Reader::new(vec![Path::new(corpus).into()], options, &resources)?;
    pipeline.run(&mut reader, count, |count| {
        tokens += count;
        Ok(())
    })?;
    Ok(Reading { seconds: start.elapsed().as_secs_f64(), bytes: reader.consumed(), tokens })
}

fn main() -> Result<()> {
    let corpora: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if corpora.is_empty() {
        println!("usage: cargo bench --bench read -- CORPUS...");
    }
    let mut readings: Vec<_> = corpora.iter().map(|_| Vec::new()).collect();
    for _ in 0..ROUNDS {
        for (corpus, readings) in corpora.iter().zip(&mut readings) {
            readings.push(read(corpus)?);
        }
    }
    for (corpus, mut readings) in corpora.iter().zip(readings) {
        readings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let Reading { seconds, bytes, tokens } = readings[ROUNDS / 2];
        println!("{corpus}: {tokens} tokens, {seconds:.3} s, {:.0} MB/s", bytes as f64 / 1e6 / seconds);
    }
    Ok(())
}
