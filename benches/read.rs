//! The speed at which inputs are read and tokenised, on all cores, as `build` does it.
//!
//!     cargo bench --bench read -- CORPUS

use std::path::Path;
use std::time::Instant;

use mwu_corpus::{Document, Pipeline, ReadOptions, Reader, Sink, Token, Turn, TurnSize};
use mwu_runtime::{Resources, Result};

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

fn main() -> Result<()> {
    let Some(corpus) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("usage: cargo bench --bench read -- CORPUS");
        return Ok(());
    };
    let resources = Resources { memory: 1 << 30, ..Resources::default() };
    let threads = resources.threads;
    let pipeline = Pipeline {
        workers: threads,
        turn_size: &|_| TurnSize { bytes: 1 << 20, blocks: 256 },
        alone_above: u64::MAX,
        turns_ahead: 64 * threads,
        results_ahead: 1,
        progress: None,
    };
    for _ in 0..3 {
        let (start, mut tokens) = (Instant::now(), 0);
        let mut reader = Reader::new(vec![Path::new(&corpus).into()], ReadOptions::default(), &resources)?;
        pipeline.run(&mut reader, count, |count| {
            tokens += count;
            Ok(())
        })?;
        let rate = reader.consumed() as f64 / 1e6 / start.elapsed().as_secs_f64();
        println!("{:?}: {tokens} tokens, {rate:.0} MB/s on {threads} threads", reader.survey().formats);
    }
    Ok(())
}
