//! What a lexicon does to the list of each method, and how its decisions are found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use mwu_index_core::Index;
use mwu_runtime::cluster::{Cluster, LoadedStage, Outcome};
use mwu_runtime::{Resources, Result};
use mwu_selector::{ExtractOptions, MethodChoices, MethodName, Only};

use crate::brute_force::{Corpus, Slot, is_word};
#[cfg(unix)]
use crate::common::HARBOUR;
use crate::common::{Sandbox, column};
use crate::properties::{cells, random_resources};
use crate::ranked::check_row;

const METHODS: [&str; 3] = ["ranked", "helas", "affinity"];

/// Runs each task from its file, and again after that.
struct Repeating;

impl Cluster for Repeating {
    fn slots(&self) -> usize {
        3
    }

    fn run(&self, _: &str, file: &Path, sizes: &[u64]) -> Result<Vec<Outcome>> {
        let stage = LoadedStage::open(file)?;
        Ok((0..sizes.len()).map(|task| (stage.run(task), stage.run(task)).0).collect())
    }
}

/// Stretches of the corpus of any length, some with gaps or a word that it lacks, and whether each is accepted.
fn random_decisions(corpus: &Corpus, random: &mut Rng) -> BTreeMap<String, bool> {
    let sentences = corpus.documents.concat();
    let decision = |_| {
        let sentence = &sentences[random.usize(..sentences.len())];
        let tokens = sentence[random.usize(..sentence.len())..].iter().take(random.usize(1..15));
        let word = |(at, token): (usize, &(String, String))| match random.u8(..20) {
            0 => "absent".to_owned(),
            1..5 if at > 0 => "_".to_owned(),
            _ => token.0.clone(),
        };
        let words: Vec<_> = tokens.enumerate().map(word).collect();
        (words.join(" ").trim_end_matches(" _").to_owned(), random.u8(..4) > 0)
    };
    (0..25).map(decision).collect()
}

fn count(corpus: &Corpus, unit: &str, keep_punctuation: bool) -> u64 {
    let slots: Vec<Slot> = unit.split(' ').map(|word| ((word != "_").then_some(word), None)).collect();
    corpus.count(&slots, keep_punctuation)
}

#[test]
fn every_decided_unit_that_occurs_has_a_row_and_no_other_row_is_lost() {
    let (sandbox, mut added) = (Sandbox::new(), 0);
    for seed in 0..45 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 40);
        let mut decisions = random_decisions(&corpus, random);
        // A row of nothing but commas is an empty row.
        decisions.retain(|unit, _| unit.split(' ').any(is_word));
        decisions.insert("a".into(), true);
        let lines: String = decisions.iter().map(|(unit, yes)| format!("{unit}\t{yes}\n")).collect();
        sandbox.write("l.tsv", format!("unit\tapproved\n{lines}"));
        let method = [MethodName::Ranked, MethodName::Helas, MethodName::Affinity][seed as usize % 3];
        let choices = MethodChoices {
            method,
            window: random.bool().then_some(3),
            min_freq: Some(random.u64(2..4)),
            gaps: method != MethodName::Affinity && random.bool(),
            min_log_likelihood: (method == MethodName::Affinity).then_some(0.0),
            ..Default::default()
        };
        let plain = ExtractOptions { keep_punctuation: random.bool(), ..choices.resolve().unwrap().into() };
        let options = ExtractOptions { lexicon: Some(sandbox.path("l.tsv")), ..plain.clone() };
        let index = corpus.index(&Resources::default());
        let (before, rows) = (cells(&index, &plain), cells(&index, &options));
        let last = rows.first().map_or(0, |row| row.len() - 1);

        let marked = rows.iter().filter(|row| !row[last].is_empty());
        let marked: BTreeMap<_, _> = marked.map(|row| (row[0].clone(), row[last] == "accepted")).collect();
        decisions.retain(|unit, _| count(&corpus, unit, true) > 0);
        assert_eq!(marked, decisions, "seed {seed}");
        let (unscored, scored): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row[3].is_empty());
        if method == MethodName::Ranked {
            assert!(before.iter().all(|old| scored.iter().any(|row| row[..3] == old[..3])), "seed {seed}");
        } else {
            assert!(
                scored.iter().map(|row| &row[..last]).eq(before.iter().map(Vec::as_slice)),
                "seed {seed}"
            );
        }
        for row in unscored {
            assert_eq!(rows.iter().filter(|other| other[0] == row[0]).count(), 1, "seed {seed}");
            let keep_punctuation = plain.keep_punctuation || count(&corpus, &row[0], false) == 0;
            assert_eq!(row[2], count(&corpus, &row[0], keep_punctuation).to_string(), "seed {seed}");
            if method == MethodName::Ranked && row[0].contains(' ') {
                check_row(&corpus, row, keep_punctuation);
            }
            added += 1;
        }
        for (only, mark) in [(Only::Accepted, "accepted"), (Only::New, "")] {
            let kept = cells(&index, &ExtractOptions { only: Some(only), ..options.clone() });
            assert!(kept.iter().eq(rows.iter().filter(|row| row[last] == mark)), "seed {seed}");
        }
        let mut resources = random_resources(random);
        resources.task_memory = resources.task_memory.map(|bytes| 2 * bytes);
        let sharded = corpus.index(&resources);
        resources.cluster = random.bool().then(|| Arc::new(Repeating) as _);
        let elsewhere = Index::of_snapshot(sharded.snapshot().clone(), &resources);
        assert_eq!(cells(&elsewhere, &options), rows, "seed {seed}");
    }
    assert!(added > 300, "only {added} added rows were checked");
}

#[cfg(unix)]
#[test]
fn decisions_remove_no_candidate_whatever_the_tags() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!(
        r"cat {HARBOUR}/* > known.txt; sed -E 's#/([^/ ]+)( |$)#/Z\1\2#g' known.txt > odd.txt"
    ));
    sandbox.ok("build known.txt -o general");
    for corpus in ["known.txt", "odd.txt --format tagged"] {
        let plain = sandbox.ok(&format!("extract {corpus}"));
        let units = column(&plain, "unit");
        let decided =
            units.iter().zip(["yes", "no"].repeat(12)).map(|(unit, mark)| format!("{unit}\t{mark}\n"));
        let list =
            sandbox.write("l", decided.collect::<String>()).ok(&format!("extract {corpus} --lexicon l"));
        let kept = BTreeSet::from_iter(column(&list, "unit"));
        assert_eq!(units.iter().find(|unit| !kept.contains(*unit)), None, "{corpus}");
        assert_ne!(column(&list, "unit")[..24], units[..24]);
    }
    // No unit is commoner than in the corpus itself, so only the decided ones are left.
    let list = sandbox.ok("extract known.txt --lexicon l --reference general --sort reference_freq");
    assert_eq!((column(&list, "freq").len(), column(&list, "freq")), (24, column(&list, "reference_freq")));
    assert!(column(&list, "freq").is_sorted_by_key(|freq| -freq.parse::<i64>().unwrap()));
}

/// The units and frequencies of a glossary, which are the same with every method, and the summary.
fn glossary(sandbox: &Sandbox, corpus: &str) -> (String, String) {
    let [ranked, helas, affinity] = METHODS.map(|method| {
        let (list, notes) =
            sandbox.succeed(&format!("extract {corpus} --method {method} --lexicon l --only accepted"));
        let rows = column(&list, "unit").into_iter().zip(column(&list, "freq"));
        let rows: BTreeSet<_> = rows.map(|(unit, freq)| format!("{unit}: {freq}")).collect();
        (Vec::from_iter(rows).join("; "), notes)
    });
    assert_eq!([&helas.0, &affinity.0], [&ranked.0; 2]);
    affinity
}

#[test]
fn a_unit_is_found_however_the_corpus_splits_it() {
    let sandbox = Sandbox::new();
    sandbox.write("en.txt", "He left Paris, Texas. She likes green tea.\n");
    let absent: String = (1..8).map(|number| format!("absent {number}\n")).collect();
    sandbox.write("l", format!("unit\nParis, Texas\nTea\nshe _ _ tea\n{absent}"));
    let (units, notes) = glossary(&sandbox, "en.txt");
    assert_eq!(units, "paris , texas: 1; she _ _ tea: 1; tea: 1");
    assert!(notes.contains("not in the corpus (7 of 10): \"absent 1\", "), "{notes}");
    assert!(notes.contains("\"absent 5\" and 2 more."), "{notes}");
    let (list, notes) = sandbox.succeed("extract en.txt --lexicon l --only accepted --min-length 2 --gaps");
    assert_eq!(column(&list, "spelling"), ["Paris , Texas", "She _ _ tea"]);
    assert_eq!(column(&list, "fillers"), ["", "likes green (1)"]);
    assert!(notes.contains("--max-length: 1 of 10."), "{notes}");

    sandbox
        .write("zh.tok", "经济 发展 很 快\n改革开放 以来\n")
        .write("l", "经济发展\n改革 开放\n发展 _ 快\n");
    assert_eq!(glossary(&sandbox, "zh.tok").0, "发展 _ 快: 1; 改革开放: 1; 经济 发展: 1");

    let tokens = [("United", "united"), ("States", "state"), ("New York", "new york"), ("Times", "times")];
    let rows = tokens
        .iter()
        .zip(1..)
        .map(|((word, lemma), id)| format!("{id}\t{word}\t{lemma}\tX{}\n", "\t_".repeat(6)));
    sandbox.write("c.conllu", rows.collect::<String>() + "\n").write("l", "United States\nNew York Times\n");
    let (units, notes) = glossary(&sandbox, "c.conllu --lemmas");
    assert!(units.ends_with("times: 1; united state: 1") && !notes.contains("not in"), "{units} {notes}");
}

#[test]
fn a_rejected_unit_is_never_applied() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", "A wind farm and a car park.\n");
    let review = |heading| format!("unit,freq,{heading}\nwind farm,3,yes\ncar park,2,no\n");
    let marked = sandbox.write("l.csv", review("approved")).ok("annotate --units l.csv text.txt");
    assert!(marked.contains("wind_farm") && marked.contains("car park"), "{marked}");
    sandbox.write("l.csv", review("Anna"));
    for command in [
        "annotate --units l.csv text.txt",
        "annotate --units l.csv text.txt --top 1",
        "extract text.txt --lexicon l.csv",
        "evaluate l.csv --gold l.csv",
    ] {
        sandbox.fails(command, 1, &["l.csv:2", "column 3 (\"Anna\")", "\"decision\""]);
    }
}

#[test]
fn our_own_outputs_are_read_and_hold_no_decisions() {
    let sandbox = Sandbox::new();
    sandbox.write("l", "wind farm\tyes\ncar park\tno\nharbour\tyes\n").ok("build HARBOUR -o i");
    for format in ["tsv", "csv", "jsonl"] {
        // A file with decisions would not be replaced.
        let write_twice = |command: &str| [(); 2].map(|()| sandbox.ok(&format!("{command} -o out.{format}")));
        for command in [
            "extract i --lexicon l --gaps --keep-punctuation --reference i",
            "extract i --lexicon l --method helas --keep-punctuation --top 500",
            "explain i 'wind farm'",
        ] {
            write_twice(command);
            assert!(column(&sandbox.ok(&format!("evaluate out.{format} --gold l")), "units")[0] != "0");
        }
        for command in
            ["concordance i no", "collocates i harbour", "evaluate l --gold l", "info i", "count i no"]
        {
            write_twice(command);
        }
    }
}
