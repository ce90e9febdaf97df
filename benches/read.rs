//! The speed at which inputs are read and tokenised, on all cores, as `build` does it.
//!
//!     cargo bench --bench read -- CORPUS

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use mwu_corpus::{ReadOptions, Reader, Result, Sink, Token};

struct Count(u64);

impl Sink for Count {
    fn document(&mut self, _: &str) {}

    fn token(&mut self, token: Token) {
        std::hint::black_box(token);
        self.0 += 1;
    }

    fn end_sentence(&mut self) {}
}

fn main() -> Result<()> {
    let Some(corpus) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("usage: cargo bench --bench read -- CORPUS");
        return Ok(());
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    for _ in 0..3 {
        let start = Instant::now();
        let reader =
            Mutex::new(Reader::new(vec![Path::new(&corpus).into()], ReadOptions::default(), 1 << 30)?);
        let work = || {
            let mut count = Count(0);
            while let Some(block) = { reader.lock().expect("no read panics").next_block() }? {
                block.parse(&mut count)?;
            }
            Ok(count.0)
        };
        let tokens: u64 = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers.into_iter().map(|worker| worker.join().expect("no worker panics")).sum::<Result<u64>>()
        })?;
        let reader = reader.into_inner().expect("no read panics");
        let rate = reader.consumed() as f64 / 1e6 / start.elapsed().as_secs_f64();
        println!("{:?}: {tokens} tokens, {rate:.0} MB/s on {threads} threads", reader.survey().formats);
    }
    Ok(())
}
