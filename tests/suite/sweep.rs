//! The α sweep against one extraction for each α.

use std::collections::BTreeSet;

use fastrand::Rng;
use mwu_runtime::Resources;
use mwu_selector::{Band, ExtractOptions, HelasOptions, Method, SweepOptions, sweep};

use crate::brute_force::Corpus;
use crate::common::{Sandbox, column};
use crate::properties::cells;

/// The length, frequency, words and tags of each unit.
type List = BTreeSet<(u64, u64, String, String)>;

fn assert_bands(bands: &[Band], alpha: usize, values: Vec<u64>, seed: u64) {
    for band in bands {
        let range = band.least..=band.most.unwrap_or(u64::MAX);
        let wanted = values.iter().filter(|value| range.contains(value)).count();
        assert_eq!(band.units[alpha], wanted as u64, "seed {seed}: {band:?}");
    }
    assert_eq!(bands.iter().map(|band| band.units[alpha]).sum::<u64>(), values.len() as u64, "seed {seed}");
}

#[test]
fn a_sweep_equals_an_extraction_for_each_alpha() {
    let mut ratios = 0;
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 40);
        if !corpus.tagged {
            continue;
        }
        let (window, min_freq) = ([3, 5, 7][random.usize(..3)], random.u64(2..4));
        let (gaps, keep_punctuation) = (random.bool(), random.bool());
        let alphas = match seed % 10 {
            0 => (0..32).map(|step| f64::from(step) / 31.0).collect(),
            _ => vec![1.0, random.f64(), 0.0],
        };
        let options = SweepOptions { alphas, window, min_freq, gaps, keep_punctuation };
        let task_memory = random.bool().then_some(30_000);
        let found =
            sweep(&corpus.index(&Resources { task_memory, ..Resources::default() }), &options).unwrap();

        let index = corpus.index(&Resources::default());
        let list = |&alpha: &f64| -> List {
            let options = ExtractOptions {
                method: Method::Helas(HelasOptions { alpha, window, min_freq, gaps }),
                keep_punctuation,
                ..Default::default()
            };
            let length = |unit: &str| unit.split(' ').filter(|&word| word != "_").count() as u64;
            let unit = |row: &Vec<String>| {
                (length(&row[0]), row[2].parse().unwrap(), row[0].clone(), row[1].clone())
            };
            cells(&index, &options).iter().map(unit).collect()
        };
        let lists: Vec<List> = options.alphas.iter().map(list).collect();
        for (alpha, list) in lists.iter().enumerate() {
            assert_eq!(found.units[alpha], list.len() as u64, "seed {seed}");
            assert_bands(&found.by_length, alpha, list.iter().map(|unit| unit.0).collect(), seed);
            assert_bands(&found.by_frequency, alpha, list.iter().map(|unit| unit.1).collect(), seed);
            for (other, &ratio) in lists.iter().zip(&found.identical_ratios[alpha]) {
                let (same, different) = ((list & other).len() as f64, (list ^ other).len() as f64);
                assert_eq!(ratio, (different > 0.0).then_some(same / different), "seed {seed}");
                ratios += usize::from(ratio.is_some());
            }
        }
    }
    assert!(ratios > 100, "only {ratios} ratios were compared");
}

#[test]
fn the_table_has_a_column_for_each_alpha() {
    let sandbox = Sandbox::new();
    let table = sandbox.ok("sweep HARBOUR");
    assert!(
        table
            .starts_with("statistic\tgroup\t0\t0.1\t0.2\t0.3\t0.4\t0.5\t0.6\t0.7\t0.8\t0.9\t1\nunits\tall\t")
    );
    let rows = sandbox.ok("extract HARBOUR --method helas --alpha 0.3").lines().count() - 1;
    assert_eq!(column(&table, "0.3")[0], rows.to_string());

    sandbox.write("tea.txt", "green/JJ tea/NN\n".repeat(7));
    assert_eq!(
        sandbox.ok("sweep tea.txt --alphas '1, 0.25'"),
        "statistic\tgroup\t1\t0.25\nunits\tall\t1\t1\nby_length\t2\t1\t1\nby_freq\t6 to 10\t1\t1\n\
         identical_ratio\t1\t\t\nidentical_ratio\t0.25\t\t\n"
    );
    assert_eq!(column(&sandbox.ok("sweep tea.txt --min-freq 8"), "0.5")[0], "0");
}

#[test]
fn a_sweep_that_means_nothing_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.txt", "green tea\ngreen tea\n");
    sandbox.fails("sweep plain.txt", 1, &["no tags", "tagged corpus"]);
    sandbox.fails("sweep HARBOUR --alphas 0,1.5", 2, &["--alphas", "1.5"]);
    sandbox.fails("sweep HARBOUR --alphas 0.5,0.50", 2, &["0.5 twice"]);
    sandbox.fails(&format!("sweep HARBOUR --alphas 0{}", ",1".repeat(32)), 2, &["1 to 32"]);
    sandbox.fails("sweep HARBOUR --window 4", 2, &["--window"]);
}
