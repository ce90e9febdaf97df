//! Explanations against whole elections.

use std::collections::BTreeSet;

use fastrand::Rng;
use mwu_runtime::Resources;
use mwu_selector::{ExplainOptions, ExtractOptions, HelasOptions, Method, explain};

use crate::brute_force::Corpus;
use crate::common::{Sandbox, column};
use crate::concordance::{collect, random_index};
use crate::properties::cells;

#[test]
fn explain_agrees_with_extract() {
    let (mut reasons, mut compared) = (BTreeSet::new(), 0);
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let (corpus, keep_punctuation) = (Corpus::random(random, 25), random.bool());
        let (alpha, window) =
            ([0.0, 0.5, 1.0, random.f64()][random.usize(..4)], [3, 5, 7][random.usize(..3)]);
        let options = ExplainOptions { alpha, window, min_freq: random.u64(1..4), top: None };
        let (index, whole) = (random_index(&corpus, random), corpus.index(&Resources::default()));
        let election = ExtractOptions {
            method: Method::Helas(HelasOptions { alpha, window, min_freq: options.min_freq, gaps: true }),
            keep_punctuation,
            ..Default::default()
        };
        let (elected, tokens) = (cells(&whole, &election), corpus.documents.concat().concat());
        for round in 0..16 {
            let unit = match random.choice(&elected).filter(|_| round % 3 == 0) {
                Some(row) => row[0].clone(),
                None => {
                    let words: Vec<_> =
                        tokens[random.usize(..tokens.len())..].iter().take(random.usize(2..6)).collect();
                    let is_gap =
                        |at: usize, random: &mut Rng| at > 0 && at + 1 < words.len() && random.bool();
                    let item = |at: usize| if is_gap(at, random) { "_" } else { &words[at].0 };
                    (0..words.len()).map(item).collect::<Vec<_>>().join(" ")
                }
            };
            let query = index.parse_query(&unit, keep_punctuation).unwrap();
            let rows = collect(|each| {
                explain(&index, &query, &options, |verdict| verdict.write(mwu::Mention::as_field, each))
            });
            assert_eq!(
                rows,
                collect(|each| explain(&whole, &query, &options, |verdict| verdict
                    .write(mwu::Mention::as_field, each))),
                "seed {seed}: {unit}"
            );
            let found: BTreeSet<_> = rows
                .iter()
                .filter(|row| row[3] == "yes")
                .map(|row| [&row[..3], &row[4..7]].concat())
                .collect();
            let wanted: BTreeSet<_> = elected.iter().filter(|row| row[0] == unit).cloned().collect();
            assert_eq!(found, wanted, "seed {seed}: {unit}");
            compared += found.len();
            reasons.extend(rows.into_iter().map(|mut row| row.remove(12)));
        }
    }
    assert!(compared > 100 && reasons.len() >= 9, "only {compared} units, for {reasons:?}");
}

#[test]
fn an_explanation_names_the_competitor() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "in/P spite/N of/P\n".repeat(3) + "in/R spite/N\n").ok("build a --format tagged -o i");
    let rows = sandbox.ok("explain i 'in spite'");
    assert_eq!(column(&rows, "tags"), ["P N", "R N"]);
    assert_eq!(column(&rows, "reason")[1], "it is rarer than --min-freq");
    assert_eq!(column(&sandbox.ok("explain i 'in/R spite'"), "freq"), ["1"]);
    assert_eq!(
        column(&sandbox.ok("explain i 'in/N spite'"), "reason"),
        ["it does not occur with these tags"]
    );
    let view = sandbox.ok("explain i 'spite of' --output-format table");
    for part in ["--method helas", "\"spite of\" (N P) is not elected", "Beaten by  \"in spite of\" (P N P)"]
    {
        assert!(view.contains(part), "{view}");
    }
    sandbox.fails("explain i 'in /N'", 2, &["word/TAG"]);
    sandbox.fails("explain i 'in spite _'", 2, &["outer gaps"]);
    sandbox.fails("explain i 'in spite' --window 4", 2, &["--window"]);
}

#[test]
fn more_taggings_than_the_budget_holds_are_refused() {
    let lines: String =
        (0..10_000).map(|number| format!("a/T{} b/T{}\n", number / 100, number % 100)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("c", lines).ok("build c --format tagged -o i");
    sandbox.fails("explain i 'a b' --top 1 --memory 64M", 1, &["taggings", "--memory"]);
    assert_eq!(column(&sandbox.ok("explain i 'a b' --top 1 --memory 128M"), "freq"), ["1"]);
}
