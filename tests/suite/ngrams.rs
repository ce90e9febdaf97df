//! Exhaustive lists of ngrams, frames and keywords.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mwu::{NgramOptions, View};

use crate::cluster::on_cluster;
use crate::common::{Sandbox, column};
use crate::properties::random_resources;
use crate::toy_corpus::{Document, index, random_documents, rows, runs};

/// The frequency, the documents and the fillers of each unit.
type Counts<'a> = BTreeMap<String, (u64, BTreeSet<&'a str>, BTreeSet<&'a str>)>;

/// `layer` is the place of what is counted in a token.
fn count<'a>(documents: &'a [Document], layer: usize, options: &NgramOptions) -> Counts<'a> {
    let mut counts = Counts::new();
    for document in documents {
        let lengths = options.min_length.unwrap()..=options.max_length.unwrap();
        for tokens in runs(document, options.keep_punctuation)
            .flat_map(|run| lengths.clone().flat_map(|len| run.windows(len)))
        {
            let gaps: Vec<_> =
                if options.gaps { (1..tokens.len() - 1).map(Some).collect() } else { vec![None] };
            for gap in gaps {
                let word = |at: usize| {
                    if gap == Some(at) {
                        "_".into()
                    } else {
                        ["", "", "/"][layer].to_owned() + tokens[at][layer]
                    }
                };
                let (freq, names, fillers) =
                    counts.entry((0..tokens.len()).map(word).collect::<Vec<_>>().join(" ")).or_default();
                *freq += 1;
                names.insert(&document.name);
                fillers.extend(gap.map(|gap| tokens[gap][layer]));
            }
        }
    }
    counts
}

#[test]
fn ngrams_equal_brute_force_whatever_the_resources() {
    let mut listed = 0;
    for seed in 0..36 {
        let random = &mut Rng::with_seed(seed);
        let mut documents = random_documents(random);
        documents.truncate(if seed % 9 == 2 { 1 } else { 10 });
        let (layer, gaps, least) = (seed as usize % 3, random.u8(..3) == 0, random.usize(1..4));
        let options = NgramOptions {
            min_length: Some(least),
            max_length: Some(if gaps { random.usize(3..6) } else { least + [0, 0, 2, 7][random.usize(..4)] }),
            min_freq: random.u64(1..5),
            min_documents: random.u64(..4),
            gaps,
            tags: layer == 2,
            keep_punctuation: random.bool(),
            ..Default::default()
        };
        let counts = count(&documents, layer, &options);
        let passing = counts.iter().filter(|(_, (freq, names, _))| {
            *freq >= options.min_freq && names.len() as u64 >= options.min_documents
        });
        let row = |(unit, (freq, names, fillers)): (&String, &(u64, BTreeSet<_>, BTreeSet<_>))| {
            [unit.clone(), freq.to_string(), names.len().to_string()]
                .into_iter()
                .chain(gaps.then(|| fillers.len().to_string()))
                .collect()
        };
        let expected: BTreeSet<Vec<String>> = passing.map(row).collect();
        let view = if layer == 1 { View::Lemmas } else { View::Forms };
        let whole = index(&documents, &Default::default()).with_view(view).unwrap();
        let found = rows(whole.ngrams(&options));
        assert!(found.is_sorted_by_key(|row| !row[1].parse::<u64>().unwrap()), "seed {seed}");
        assert_eq!(
            (found.len(), BTreeSet::from_iter(found.clone())),
            (expected.len(), expected),
            "seed {seed}"
        );
        for row in found.iter().take(20) {
            let query = whole.query(&row[0], options.keep_punctuation).unwrap();
            assert_eq!(whole.count_all(&[query]).unwrap()[0].to_string(), row[1], "seed {seed}: {row:?}");
        }
        let resources = if seed % 5 == 0 { on_cluster() } else { random_resources(random) };
        let divided = index(&documents, &resources).with_view(view).unwrap();
        assert_eq!(rows(divided.ngrams(&options)), found, "seed {seed}");
        let first = divided.ngrams(&NgramOptions { top: Some(7), ..options });
        assert_eq!(first.as_ref().unwrap().total(), found.len() as u64, "seed {seed}");
        assert_eq!(rows(first), found[..found.len().min(7)], "seed {seed}");
        listed += found.len();
    }
    assert!(listed > 1000, "{listed}");
}

#[test]
fn keywords_have_the_published_measures() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/a/1.tok", "tea tea tea tea cup cup the the the the")
        .write("c/b/1.tok", "tea ".to_owned() + &"the ".repeat(19));
    sandbox.ok("build c -o i");
    sandbox.ok("build c/b -o b");
    let table = sandbox.ok("ngrams i --max-length 1 --where folder=a --reference-where folder=b");
    assert_eq!(
        ["unit", "freq", "reference_freq", "log_ratio"].map(|name| column(&table, name).join(" ")),
        ["tea cup", "4 2", "1 0", "3 3"]
    );
    // The table of `tea` is 4, 1, 6 and 19.
    let cells: [(f64, f64); 4] = [(4.0, 5.0 / 3.0), (1.0, 10.0 / 3.0), (6.0, 25.0 / 3.0), (19.0, 50.0 / 3.0)];
    let expected: f64 = cells.iter().map(|(seen, expected)| 2.0 * seen * (seen / expected).ln()).sum();
    assert!((column(&table, "log_likelihood")[0].parse::<f64>().unwrap() - expected).abs() < 1e-6);
    assert_eq!(sandbox.ok("ngrams c/a --max-length 1 --reference b"), table);
    assert_eq!(sandbox.ok("ngrams c --max-length 1 --where folder=a --reference-where folder!=a"), table);
    sandbox.fails("ngrams i --reference b --reference-where folder=b", 2, &["not both"]);
    sandbox.fails(
        "ngrams i --reference-where folder=a --reference-where folder=b",
        1,
        &["no document", "--reference-where"],
    );
}

#[test]
fn a_corpus_gives_what_its_index_gives() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", "The boats don't leave. The boat left, and the boats don't return. A boat leaves.");
    sandbox.ok("build a.txt -o i --language en");
    for flags in ["", "--lemmas", "--tags", "--gaps"] {
        let table = sandbox.ok(&format!("ngrams i {flags}"));
        assert!(
            table.lines().count() > 1 && sandbox.ok(&format!("ngrams a.txt --language en {flags}")) == table,
            "{flags}"
        );
    }
    sandbox.fails("ngrams i --max-length 11", 2, &["1 to 10"]);
    sandbox.fails("ngrams i --gaps --max-length 2", 2, &["at least 3"]);
    sandbox.fails("ngrams a.txt --no-tags --tags", 1, &["tagged corpus"]);
}
