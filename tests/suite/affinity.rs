//! The affinity method against its definition.

use std::collections::{BTreeMap, HashMap, HashSet};

use fastrand::Rng;
use mwu_runtime::Resources;
use mwu_selector::measures::Contingency;
use mwu_selector::{AffinityOptions, ExtractOptions, Method};

use crate::brute_force::{Corpus, Units};
use crate::common::{Sandbox, column};
use crate::properties::{assert_units, cells, random_resources};

/// Thresholds that any two neighbours pass.
const ANY_BOND: &str = "--method affinity --min-freq 1 --min-log-likelihood 0 --min-t-score -1000000";

fn ordered_pairs<'a>(words: &[&'a str], window: usize) -> Vec<[&'a str; 2]> {
    let from = |at: usize| words[at + 1..].iter().take(window - 1).map(move |&second| [words[at], second]);
    (0..words.len()).flat_map(from).collect()
}

fn brute_force(corpus: &Corpus, options: &ExtractOptions, stopwords: &[&str]) -> Units {
    let Method::Affinity(own) = &options.method else { panic!("the options of another method") };
    let (window, mut total) = (own.window, 0);
    let mut with_word: HashMap<&str, u64> = HashMap::new();
    let [mut with_pair, mut pair_freq]: [HashMap<[&str; 2], u64>; 2] = Default::default();
    for segment in corpus.segments(options.keep_punctuation) {
        let words: Vec<&str> = segment.iter().map(|(word, _)| word.as_str()).collect();
        ordered_pairs(&words, window).into_iter().for_each(|pair| *pair_freq.entry(pair).or_default() += 1);
        for inside in words.windows(window.min(words.len())) {
            total += 1;
            inside
                .iter()
                .collect::<HashSet<_>>()
                .into_iter()
                .for_each(|word| *with_word.entry(word).or_default() += 1);
            let pairs: HashSet<_> = ordered_pairs(inside, window).into_iter().collect();
            pairs.into_iter().for_each(|pair| *with_pair.entry(pair).or_default() += 1);
        }
    }
    let bond = |pair: [&str; 2]| {
        let table = Contingency {
            both: with_pair[&pair],
            first: with_word[pair[0]],
            second: with_word[pair[1]],
            total,
        };
        let is_bonded = !pair.iter().any(|word| stopwords.contains(word))
            && pair_freq[&pair] >= own.min_freq
            && table.log_likelihood() >= own.min_log_likelihood
            && table.t_score() >= own.min_t_score;
        is_bonded.then(|| table.log_likelihood())
    };
    let mut found: BTreeMap<Vec<&str>, BTreeMap<String, u64>> = BTreeMap::new();
    for segment in corpus.segments(options.keep_punctuation) {
        for run in segment.chunk_by(|x, y| bond([&x.0, &y.0]).is_some()).filter(|run| run.len() > 1) {
            let (words, tags): (Vec<&str>, Vec<&str>) =
                run.iter().map(|(word, tag)| (&**word, &**tag)).unzip();
            *found.entry(words).or_default().entry(tags.join(" ").trim().into()).or_default() += 1;
        }
    }
    let row = |(words, taggings): (Vec<&str>, BTreeMap<String, u64>)| {
        let (commonest, _) = taggings.iter().rev().max_by_key(|&(_, count)| count).unwrap();
        let weakest = words.windows(2).filter_map(|pair| bond([pair[0], pair[1]])).reduce(f64::min).unwrap();
        ((words.join(" "), commonest.clone()), (taggings.values().sum(), weakest))
    };
    found.into_iter().map(row).collect()
}

#[test]
fn affinity_equals_brute_force_whatever_the_resources() {
    let (sandbox, mut units) = (Sandbox::new(), 0);
    for seed in 0..80 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 40);
        let stopwords: Vec<&str> =
            ["b", "d", "w3", ",", "absent"].into_iter().filter(|_| random.u8(..4) == 0).collect();
        sandbox.write("stop.txt", stopwords.join("\n"));
        let options = ExtractOptions {
            method: Method::Affinity(AffinityOptions {
                window: [2, 3, random.usize(4..=11)][random.usize(..3)],
                min_freq: random.u64(1..7),
                min_log_likelihood: [1e-6, 0.3, 3.0][random.usize(..3)],
                min_t_score: [-100.0, -100.0, -1.0, 0.2][random.usize(..4)],
                stopwords: Some(sandbox.path("stop.txt")),
            }),
            keep_punctuation: random.bool(),
            ..Default::default()
        };
        let rows = cells(&corpus.index(&Resources::default()), &options);
        assert_units(&rows, &brute_force(&corpus, &options, &stopwords), &format!("seed {seed}"));
        assert_eq!(cells(&corpus.index(&random_resources(random)), &options), rows, "seed {seed}");
        units += rows.len();
    }
    assert!(units > 500, "only {units} units were compared");
}

#[test]
fn the_default_thresholds_give_a_score_worked_by_hand() {
    let sandbox = Sandbox::new();
    // Of 100 windows, 5 are `green tea` and 4 are `black coffee`: G² = 2 (5 ln 20 + 95 ln (100 / 95)).
    let text =
        "green/JJ tea/NN\n".repeat(2) + &"green/NN tea/NN\n".repeat(3) + &"black/JJ coffee/NN\n".repeat(4);
    sandbox.write("c.txt", text + &"water/NN\n".repeat(91));
    assert_eq!(
        sandbox.ok("extract c.txt --method affinity"),
        "unit\ttags\tfreq\tscore\ngreen tea\tNN NN\t5\t39.7030487\n"
    );
}

#[test]
fn a_run_is_listed_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    let line = |word: &str, len: usize| format!("{word} ").repeat(len) + "\n";
    let wide = "w".repeat(30_000);
    let lines = [line("a", 10_000), line("b", 10_001), line("c", 25_000), line("c", 2), line(&wide, 18)];
    sandbox.write("c.txt", lines.concat().repeat(2)).write("none.txt", "");
    for resources in ["", "--task-memory 100000"] {
        let (list, notes) = sandbox
            .succeed(&format!("extract c.txt --format tokens {ANY_BOND} --stopwords none.txt {resources}"));
        assert!(notes.contains("Left out: 6."), "{notes}");
        let mut units = column(&list, "unit");
        units.sort_unstable();
        assert!(units == [lines[0].trim_end(), "c c"], "{} units with {resources:?}", units.len());
        assert_eq!(column(&list, "freq"), ["2", "2"]);
    }
}

#[test]
fn stop_words_are_read_as_the_corpus_was() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c.txt", "thé vert the green tea l'eau salée bien\n")
        .ok("build c.txt --format tokens -o i");
    sandbox
        .write("marked.txt", "\u{feff}THE\u{301}\r\n\r\nThe \t L’eau\r\n")
        .write("latin.txt", b"th\xe9 the l'eau");
    for list in ["marked.txt", "latin.txt --list-encoding latin1"] {
        let found = sandbox.ok(&format!("extract i {ANY_BOND} --stopwords {list}"));
        assert_eq!(HashSet::from_iter(column(&found, "unit")), HashSet::from(["green tea", "salée bien"]));
    }
    sandbox.fails(
        "extract i --method affinity --stopwords latin.txt",
        1,
        &["latin.txt:1", "--list-encoding"],
    );
    sandbox.fails("extract i --method affinity --stopwords absent.txt", 1, &["absent.txt", "check the path"]);
}

#[test]
fn without_a_list_function_words_bond_with_nothing() {
    let sandbox = Sandbox::new();
    let units = |arguments: &str| {
        let list = sandbox.ok(&format!("extract {arguments} {ANY_BOND}"));
        let mut units: Vec<String> = column(&list, "unit").into_iter().map(String::from).collect();
        units.sort();
        units
    };
    // `can` is mostly a modal, and `will` only half of the time.
    let tagged = "the/DT last/JJ will/NN of/IN kings/NNS\nwe/PRP can/MD\nwe/PRP will/MD\nwe/PRP can/MD\n\
                  old/JJ tin/NN can/NN opener/NN\n";
    sandbox.write("tagged.txt", tagged);
    assert_eq!(units("tagged.txt"), ["last will", "old tin"]);
    assert_eq!(units("tagged.txt --task-memory 900"), ["last will", "old tin"]);

    let plain = "The green tea of the old man is in a tin cup and it was for you\n";
    sandbox.write("plain.txt", plain).write("unknown.txt", plain.replace([' ', '\n'], "/Q7 "));
    for corpus in ["plain.txt", "plain.txt --keep-case", "unknown.txt --format tagged"] {
        assert_eq!(units(corpus), ["green tea", "old man", "tin cup"], "{corpus}");
    }
}

#[test]
fn flags_of_another_method_and_senseless_values_are_refused() {
    for flags in [
        "affinity --alpha 0.5",
        "affinity --gaps",
        "affinity --window 1",
        "affinity --window 12",
        "affinity --min-log-likelihood -1",
        "affinity --min-t-score nan",
        "affinity --list-encoding gbk",
        "helas --stopwords stop.txt",
        "helas --min-log-likelihood 10",
        "helas --min-t-score 2",
    ] {
        Sandbox::new().fails(
            &format!("extract HARBOUR --method {flags}"),
            2,
            &[flags.split(' ').nth(1).unwrap()],
        );
    }
}
