//! The engine against brute force, with shards, partitions and chunks from tiny to whole.

use fastrand::Rng;
use mwu::{ExtractOptions, HelasOptions, Method, Value};
use mwu_index_core::{Existing, Index};
use mwu_runtime::Resources;
use mwu_selector::extract;

use crate::brute_force::{Corpus, Slot, Units, is_word};

pub fn random_resources(random: &mut Rng) -> Resources {
    // The least tasks open a great many files, which is too slow under Wine.
    let (sizes, choices) =
        if cfg!(windows) { ([12_000, 30_000, 80_000], 12) } else { ([900, 2500, 12_000], 4) };
    let task_memory = sizes.get(random.usize(..choices)).copied();
    Resources { threads: random.usize(1..4), task_memory, ..Resources::default() }
}

/// A cell as text, with each bit of a number.
pub fn cell(value: Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        Value::Count(count) => count.to_string(),
        other => mwu::readable(other),
    }
}

/// Every cell of every row.
pub fn cells(index: &Index, options: &ExtractOptions) -> Vec<Vec<String>> {
    let (mut rows, mut all) = (extract(index, options).unwrap(), Vec::new());
    while let Some(row) = rows.next_row().unwrap() {
        all.push(row.cells().map(cell).collect());
    }
    assert_eq!(all.len() as u64, rows.len());
    all
}

pub fn assert_units(rows: &[Vec<String>], expected: &Units, context: &str) {
    assert!(rows.is_sorted_by_key(|row| -row[3].parse::<f64>().unwrap()), "{context}");
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort();
    let found: Vec<_> = rows.iter().map(|row| (&row[0], &row[1], row[2].parse::<u64>().unwrap())).collect();
    let wanted: Vec<_> = expected.iter().map(|((unit, tags), (freq, _))| (unit, tags, *freq)).collect();
    assert_eq!(found, wanted, "{context}");
    for (row, (_, score)) in rows.iter().zip(expected.values()) {
        assert!((row[3].parse::<f64>().unwrap() / score - 1.0).abs() < 1e-9, "{context}: {row:?}");
    }
}

#[test]
fn helas_equals_brute_force_whatever_the_resources() {
    let mut units = 0;
    for seed in 0..90 {
        let random = &mut Rng::with_seed(seed);
        let window = [3, 5, 7, 7, 9, 11][random.usize(..6)];
        let corpus = Corpus::random(random, if window > 7 { 12 } else { 40 });
        let (alpha, min_freq) =
            ([0.0, 0.5, 1.0, random.f64()][random.usize(..4)], random.u64(if window > 5 { 2 } else { 1 }..5));
        let (gaps, keep_punctuation) = (random.bool(), random.bool());
        let options = ExtractOptions {
            method: Method::Helas(HelasOptions { alpha, window, min_freq, gaps }),
            keep_punctuation,
            ..Default::default()
        };
        let rows = cells(&corpus.index(&Resources::default()), &options);
        assert_units(
            &rows,
            &corpus.helas(alpha, window, min_freq, gaps, keep_punctuation),
            &format!("seed {seed}"),
        );
        // Every chunk writes to every other, so wide windows get a little more room.
        let mut resources = random_resources(random);
        resources.task_memory =
            resources.task_memory.map(|bytes| bytes << (window.saturating_sub(5) / 2 * 2));
        assert_eq!(cells(&corpus.index(&resources), &options), rows, "seed {seed}");
        units += rows.len();
    }
    assert!(units > 500, "only {units} units were compared");
}

/// A query drawn from the corpus, so that most have matches, and its text.
pub fn random_query<'a>(corpus: &'a Corpus, random: &mut Rng) -> (Vec<Slot<'a>>, String) {
    let tokens: Vec<_> = corpus.documents.iter().flatten().flatten().collect();
    let (start, len, style) = (random.usize(..tokens.len()), random.usize(1..10), random.u8(..3));
    let slot = |token: &&'a (String, String)| {
        let (has_word, has_tag) =
            (style != 1 && random.u8(..5) < 3, style != 0 && corpus.tagged && random.bool());
        (has_word.then_some(token.0.as_str()), has_tag.then_some(token.1.as_str()))
    };
    let slots: Vec<_> = tokens[start..].iter().take(len).map(slot).collect();
    let item = |&(word, tag): &Slot| match tag {
        Some(tag) => format!("{}/{tag}", word.unwrap_or("")),
        None => word.unwrap_or("_").to_uppercase(),
    };
    let text = slots.iter().map(item).collect::<Vec<_>>().join(" ");
    (slots, text)
}

#[test]
fn count_equals_brute_force_whatever_the_resources() {
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 60);
        // With no memory to spare, shards are read instead of mapped.
        let mut resources = random_resources(random);
        if resources.task_memory.is_some() && random.bool() {
            resources.memory = 0;
        }
        let index = corpus.index(&resources);
        let (mut batch, mut counts) = (Vec::new(), Vec::new());
        for _ in 0..60 {
            let ((slots, text), keep_punctuation) = (random_query(&corpus, random), random.bool());
            let (query, count) =
                (index.parse_query(&text, keep_punctuation).unwrap(), corpus.count(&slots, keep_punctuation));
            assert_eq!(index.count(std::slice::from_ref(&query)).unwrap(), [count], "seed {seed}: {text}");
            batch.push(query);
            counts.push(count);
        }
        assert_eq!(index.count(&batch).unwrap(), counts, "seed {seed}");
        let (totals, sentences) = (index.snapshot().totals(), corpus.documents.concat());
        let words = sentences.iter().flatten().filter(|(word, _)| is_word(word)).count();
        let expected = [corpus.documents.len(), sentences.len(), sentences.concat().len(), words]
            .map(|count| count as u64);
        assert_eq!(
            [totals.documents, totals.sentences, totals.tokens, totals.words],
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn appending_equals_one_build() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let (corpus, folder) = (Corpus::random(random, 30), tempfile::tempdir().unwrap());
        let (path, mut options, mut inputs) =
            (folder.path().join("index"), corpus.options(), corpus.inputs());
        while !inputs.is_empty() {
            let batch = inputs.drain(..random.usize(1..=inputs.len())).collect();
            Index::build(batch, &path, &options, &random_resources(random)).unwrap();
            options.existing = Existing::Append;
        }
        let (appended, whole) =
            (Index::open(&path, &Resources::default()).unwrap(), corpus.index(&Resources::default()));
        let options = Method::Helas(HelasOptions { gaps: true, ..Default::default() }).into();
        assert_eq!(cells(&appended, &options), cells(&whole, &options), "seed {seed}");
        assert_eq!(appended.snapshot().totals(), whole.snapshot().totals(), "seed {seed}");
    }
}

#[test]
fn dedupe_equals_a_corpus_without_repeats() {
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let (mut corpus, folder) = (Corpus::random(random, 25), tempfile::tempdir().unwrap());
        corpus.documents.extend_from_within(..corpus.documents.len().div_ceil(2));
        let (path, mut options, mut inputs) =
            (folder.path().join("index"), corpus.options(), corpus.inputs());
        options.dedupe = true;
        for batch in [inputs.drain(..random.usize(1..inputs.len())).collect(), inputs] {
            Index::build(batch, &path, &options, &random_resources(random)).unwrap();
            (options.existing, options.dedupe) = (Existing::Append, false);
        }
        let mut seen = std::collections::HashSet::new();
        for document in &mut corpus.documents {
            document.retain(|sentence| {
                seen.insert(sentence.iter().map(|(word, _)| word.clone()).collect::<Vec<_>>())
            });
        }
        let (deduped, plain) =
            (Index::open(&path, &Resources::default()).unwrap(), corpus.index(&Resources::default()));
        let options = ExtractOptions {
            method: Method::Helas(Default::default()),
            keep_punctuation: true,
            ..Default::default()
        };
        assert_eq!(deduped.snapshot().totals(), plain.snapshot().totals(), "seed {seed}");
        assert_eq!(cells(&deduped, &options), cells(&plain, &options), "seed {seed}");
    }
}
