//! The latency of single counts, with a warm cache.
//!
//!     cargo bench --bench count -- english.tok
//!
//! The corpus is read as `tokens`. Queries are cut from it at random places, so frequent words are as
//! common among them as in the text. Each time covers parsing the query and counting it.

use std::path::Path;
use std::time::Instant;

use mwu_corpus::{Format, ReadOptions, is_punctuation};
use mwu_index_core::{BuildOptions, Index};
use mwu_runtime::{IoContext, Resources, Result};

const QUERIES: usize = 20_000;

fn draw(segments: &[&[&str]], random: &mut fastrand::Rng, gapped: bool) -> String {
    loop {
        let span = if gapped { random.usize(3..=7) } else { random.usize(1..=5) };
        let segment = segments[random.usize(..segments.len())];
        let Some(last) = segment.len().checked_sub(span) else { continue };
        let mut words = segment[random.usize(..=last)..][..span].to_vec();
        if gapped {
            let certain = random.usize(1..span - 1);
            (1..span - 1).filter(|&at| at == certain || random.bool()).for_each(|at| words[at] = "_");
        }
        return words.join(" ");
    }
}

fn report(index: &Index, name: &str, queries: &[String]) -> Result<()> {
    let time = |query: &String| {
        let start = Instant::now();
        std::hint::black_box(index.count(&[index.parse_query(query, false)?])?);
        Ok(start.elapsed().as_secs_f64() * 1e6)
    };
    let mut times = queries.iter().map(time).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    let [median, p99, max] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("| {name} | {median:.1} | {p99:.1} | {max:.0} |");
    Ok(())
}

fn main() -> Result<()> {
    let Some(corpus) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("usage: cargo bench --bench count -- CORPUS");
        return Ok(());
    };
    let corpus = Path::new(&corpus);
    let options = BuildOptions {
        read: ReadOptions { format: Some(Format::Tokens), ..Default::default() },
        ..Default::default()
    };
    let (index, _) = Index::temporary(
        vec![corpus.into()],
        Path::new(env!("CARGO_TARGET_TMPDIR")),
        &options,
        &Resources::default(),
    )?;
    let info = index.info()?;
    println!(
        "{} tokens in {} shards, {:.1} bytes a token\n",
        info.totals.tokens,
        info.shards,
        info.bytes as f64 / info.totals.tokens as f64
    );

    let text = std::fs::read_to_string(corpus).at(corpus)?;
    let words: Vec<&str> = text.lines().flat_map(|line| line.split_whitespace().chain(["."])).collect();
    let segments: Vec<&[&str]> = words.split(|word| is_punctuation(word)).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let mut sample = |gapped| (0..QUERIES).map(|_| draw(&segments, &mut random, gapped)).collect::<Vec<_>>();
    // Other queries than the timed ones bring the pages in.
    for query in [sample(false), sample(true)].concat() {
        index.count(&[index.parse_query(&query, false)?])?;
    }
    println!("| Queries | Median (µs) | 99th percentile (µs) | Slowest (µs) |\n|---|--:|--:|--:|");
    report(&index, "1 to 5 adjacent words", &sample(false))?;
    report(&index, "Gapped, spanning 3 to 7", &sample(true))?;
    for query in ["the _ of", "the _ _ of the", "of the _ of the", "the _ of _ the"] {
        report(&index, &format!("`{query}`"), &vec![query.to_owned(); 200])?;
    }
    Ok(())
}
