//! The default method: its columns against brute force, and its list on small corpora.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mwu_runtime::Resources;
use mwu_selector::measures::Contingency;
use mwu_selector::{ExtractOptions, MethodChoices};

use crate::brute_force::{Corpus, Slot};
use crate::common::{Sandbox, column};
use crate::properties::{cells, random_resources};

pub fn check_row(corpus: &Corpus, row: &[String], keep_punctuation: bool) {
    let slots: Vec<Slot> = row[0].split(' ').map(|word| ((word != "_").then_some(word), None)).collect();
    let count = |slots: &[Slot]| corpus.count(slots, keep_punctuation);
    assert_eq!(row[2], count(&slots).to_string(), "{row:?}");

    let alone = |document: &Vec<_>| Corpus { documents: vec![document.clone()], tagged: corpus.tagged };
    let documents =
        corpus.documents.iter().filter(|document| alone(document).count(&slots, keep_punctuation) > 0);
    assert_eq!(row[6], documents.count().to_string(), "{row:?}");

    let mut taggings = BTreeMap::<String, u64>::new();
    for tokens in corpus.segments(keep_punctuation).flat_map(|segment| segment.windows(slots.len())) {
        if slots.iter().zip(tokens).all(|(slot, token)| slot.0.is_none_or(|word| word == token.0)) {
            let tags = slots.iter().zip(tokens).map(|(slot, token)| slot.0.map_or("_", |_| &token.1));
            *taggings.entry(tags.collect::<Vec<_>>().join(" ")).or_default() += 1;
        }
    }
    let commonest = taggings.iter().rev().max_by_key(|(_, count)| **count).unwrap().0;
    assert_eq!(row[1], if corpus.tagged { commonest } else { "" }, "{row:?}");

    let filled: Vec<usize> = (0..slots.len()).filter(|&at| slots[at].0.is_some()).collect();
    let splits = filled.windows(2).map(|pair| (count(&slots[..=pair[0]]), count(&slots[pair[1]..])));
    let (first, second) = splits.rev().max_by_key(|(first, second)| first * second).unwrap();
    let total = corpus.segments(keep_punctuation).map(<[_]>::len).sum::<usize>() as u64;
    let table = Contingency { both: count(&slots), first, second, total };
    let measures = [table.npmi(), table.log_likelihood(), table.t_score(), table.log_dice()];
    assert_eq!(row[7..11], measures.map(|measure| measure.to_string()), "{row:?}");
}

#[test]
fn columns_equal_brute_force_whatever_the_resources() {
    let (sandbox, mut checked) = (Sandbox::new(), 0);
    sandbox.write("lexicon.tsv", "unit\tdecision\na b\taccept\nb a c\taccept\na _ b\taccept\nb a\treject\n");
    for seed in 0..180 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 40);
        let (window, min_freq) = (random.bool().then(|| random.usize(2..=10)), Some(random.u64(1..4)));
        let options = ExtractOptions {
            method: MethodChoices { window, min_freq, gaps: random.bool(), ..Default::default() }
                .resolve()
                .unwrap(),
            keep_punctuation: random.bool(),
            lexicon: (seed % 3 == 0).then(|| sandbox.path("lexicon.tsv")),
            ..Default::default()
        };
        let rows = cells(&corpus.index(&Resources::default()), &options);
        let scores = rows.iter().filter(|row| !row[3].is_empty()).map(|row| -row[3].parse::<f64>().unwrap());
        assert!(scores.is_sorted(), "seed {seed}");
        assert_eq!(rows.iter().map(|row| &row[0]).collect::<BTreeSet<_>>().len(), rows.len(), "seed {seed}");
        let scored = rows.iter().filter(|row| !row[3].is_empty());
        scored.for_each(|row| check_row(&corpus, row, options.keep_punctuation));
        let mut resources = random_resources(random);
        resources.task_memory =
            resources.task_memory.map(|bytes| bytes << if min_freq > Some(1) { 1 } else { 4 });
        assert_eq!(cells(&corpus.index(&resources), &options), rows, "seed {seed}");
        checked += rows.len();
    }
    assert!(checked > 1000, "only {checked} rows were checked");
}

fn harbour() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    sandbox
}

#[cfg(unix)]
fn assert_a_good_top(list: &str) {
    let units = column(list, "unit");
    for unit in ["wind farm", "harbour master", "on the other hand", "in spite of"] {
        assert!(units[..150].contains(&unit), "{unit} in {units:?}");
    }
    for junk in ["of the", "has been", "in spite", "on the other"] {
        assert!(!units.contains(&junk), "{junk}");
    }
}

#[cfg(unix)]
#[test]
fn units_come_first_with_known_unknown_or_no_tags() {
    let sandbox = harbour();
    assert_a_good_top(&sandbox.ok("extract i"));
    sandbox.shell(&format!(
        r"cat {0}/* | sed -E 's#/[^/ ]+( |$)#\1#g' > plain.tok; cat {0}/* | sed -E 's#/([^/ ]+)( |$)#/Z\1\2#g' > odd.txt",
        crate::common::HARBOUR
    ));
    assert_a_good_top(&sandbox.ok("extract plain.tok"));
    let (list, notes) = sandbox.succeed("extract odd.txt --format tagged");
    assert_a_good_top(&list);
    assert!(notes.contains("--tagset") && column(&list, "kind").iter().all(|kind| kind.is_empty()));
    sandbox.write("map.txt", "ZNN* NOUN\nZJJ ADJ\n");
    let list = sandbox.ok("extract odd.txt --format tagged --tagset map.txt --kind compound");
    assert!(column(&list, "unit").contains(&"wind farm"));
}

#[test]
fn a_row_shows_its_commonest_spelling_its_kind_and_its_fillers() {
    let sandbox = Sandbox::new();
    let lines =
        ["New/NNP York/NNP", "NEW/NNP YORK/NNP", "New/NNP York/NNP", "new/JJ york/NN", "gave/VBD up/RP"];
    let frames = ["tea", "tea", "milk", "wine"].map(|word| format!("either/CC {word}/NN or/CC\n"));
    sandbox.write("c/1", lines.join("\n") + "\n" + &frames.concat()).write("c/2", "gave/VBD up/RP\n");
    let list = sandbox.ok("extract c --gaps");
    let row = |unit| {
        let at = column(&list, "unit").iter().position(|&found| found == unit).unwrap();
        ["spelling", "kind", "documents", "fillers"].map(|name| column(&list, name)[at])
    };
    assert_eq!(row("new york"), ["New York", "name", "1", ""]);
    assert_eq!(row("gave up"), ["gave up", "verbal", "2", ""]);
    // A word that the corpus has only once is not remembered.
    assert_eq!(row("either _ or"), ["either _ or", "frame", "1", "tea (2)"]);
}

#[test]
fn scores_are_finite_where_tables_are_degenerate() {
    for (text, flags) in [("go on\ngo on\ngo on\n", ""), ("ha ha ha ha ha no\n", "--min-freq 1 --lexicon l")]
    {
        let sandbox = Sandbox::new();
        let list = sandbox
            .write("c.tok", text)
            .write("l", "ha ha\nha ha ha\n")
            .ok(&format!("extract c.tok {flags}"));
        let numbers = |name| column(&list, name).into_iter().map(|cell| cell.parse::<f64>().unwrap());
        assert!(numbers("npmi").count() > 0 && numbers("npmi").all(|npmi| npmi.abs() <= 1.0), "{list}");
        assert!(
            ["score", "log_likelihood", "t_score", "log_dice"]
                .into_iter()
                .flat_map(numbers)
                .all(f64::is_finite)
        );
    }
}

#[test]
fn every_method_filters_and_sorts() {
    let sandbox = harbour();
    for method in ["ranked", "helas", "affinity --min-freq 2 --min-log-likelihood 5 --min-t-score 0"] {
        let list = |flags: &str| sandbox.ok(&format!("extract i --method {method} {flags}"));
        let all = list("");
        let only = |keep: &dyn Fn(&[&str]) -> bool| {
            let kept = all.lines().skip(1).filter(|line| keep(&line.split('\t').collect::<Vec<_>>()));
            let kept: String = kept.flat_map(|line| [line, "\n"]).collect();
            assert!(!kept.is_empty(), "{method}");
            format!("{}\n{kept}", all.lines().next().unwrap())
        };
        assert_eq!(list("--min-length 3 --max-length 3"), only(&|row| row[0].split(' ').count() == 3));
        let pairs = only(&|row| row[1] == "JJ NN");
        assert_eq!(list("--pattern '/JJ /NN'"), pairs, "{method}");
        assert!(column(&list("--pattern '!NUM+'"), "tags").iter().all(|tags| !tags.contains("CD")));
        let names = list("--kind name");
        assert!(names.lines().count() > 1 && column(&names, "tags").iter().all(|tags| tags.contains("NNP")));
        let sorted = list("--sort FREQ");
        assert!(column(&sorted, "freq").is_sorted_by_key(|freq| -freq.parse::<i64>().unwrap()));
        assert_eq!(sorted.lines().collect::<BTreeSet<_>>(), all.lines().collect());
    }
    sandbox.fails("extract i --sort spelling", 2, &["--sort", "log_dice"]);
    sandbox.fails("extract i --pattern 'NOUN ('", 2, &["--pattern"]);
    sandbox.fails("extract i --kind frame", 2, &["--gaps"]);
    sandbox.fails("extract i --alpha 1", 2, &["--method helas"]);
    sandbox.write("c.tok", "a b\n").fails("extract c.tok --kind name", 2, &["tagged"]);
}

#[test]
fn a_lexicon_raises_units_like_its_own_and_marks_them() {
    // Two families of 60 units, alike in every count. The user knows half of one.
    let (mut text, mut lexicon) = (String::new(), String::from("\u{feff}Unit;Decision\r\n"));
    for number in 0..60 {
        text += &format!("n{number}/NN acid/NN\nm{number}/NN street/NN\n").repeat(3);
        lexicon += &if number < 30 { format!("N{number} Acid;accept\r\n") } else { String::new() };
    }
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", text).write("l.csv", lexicon + "m0 street;reject\r\nm1 street;\r\n");
    let (list, notes) = sandbox.succeed("extract c.txt --lexicon l.csv");
    assert!(notes.contains("30 accepted and 1 rejected"), "{notes}");
    let rows: Vec<_> = column(&list, "unit").into_iter().zip(column(&list, "lexicon")).collect();
    assert!(rows[..60].iter().all(|(unit, _)| unit.ends_with("acid")), "{rows:?}");
    assert_eq!(rows.iter().filter(|(_, mark)| *mark == "accepted").count(), 30);
    assert_eq!(rows.last(), Some(&("m0 street", "rejected")));

    let rejected: String = (0..30).map(|number| format!("m{number} street\tno\n")).collect();
    let list = sandbox.write("no.tsv", rejected).ok("extract c.txt --lexicon no.tsv");
    assert!(column(&list, "unit")[..60].iter().all(|unit| unit.ends_with("acid")), "{list}");
    sandbox.write("words.txt", "unit,ok\nn1 acid,\n").fails(
        "extract c.txt --lexicon words.txt",
        1,
        &["words.txt", "no accepted or rejected"],
    );
}

#[test]
fn a_reference_puts_the_domain_first() {
    let sandbox = Sandbox::new();
    sandbox.write("rare.tok", "green tea\n".repeat(9) + "tidal range\n");
    sandbox.write("domain.tok", "green tea\ngreen tea\ngreen tea\ntidal range\ntidal range\n");
    sandbox.ok("build rare.tok -o rare");
    let list = sandbox.ok("extract domain.tok --reference rare");
    assert_eq!((column(&list, "unit"), column(&list, "reference_freq")), (vec!["tidal range"], vec!["1"]));
    // 200,001 against 50,001 a million.
    assert_eq!(column(&list, "keyness"), ["3.99994"]);
    sandbox.ok("build rare.tok -o cased --keep-case");
    sandbox.fails("extract domain.tok --reference cased", 1, &["cased", "--keep-case"]);
    sandbox.fails("extract domain.tok --reference rare.tok", 1, &["rare.tok", "build"]);
}

#[test]
fn every_accepted_unit_reaches_the_glossary() {
    let sandbox = harbour();
    let wanted = ["either _ or", "in spite", "of the", "wind farm"];
    let rows = wanted.map(|unit| format!("{unit},yes\n")).concat();
    sandbox.write("l.csv", format!("unit,status\n{rows}absent unit,yes\ncar park,reject\n"));
    let accepted = |flags: &str| {
        let (list, notes) = sandbox.succeed(&format!("extract i --only accepted --lexicon {flags}"));
        let units: BTreeSet<String> = column(&list, "unit").into_iter().map(String::from).collect();
        assert_eq!(Vec::from_iter(units), wanted, "{flags}");
        notes
    };
    assert!(accepted("l.csv").contains("not in the corpus (1 of 5): \"absent unit\"."));
    accepted("l.csv --reference i");
    // Our own list, with its new rows, accepts no more than it was given.
    for name in ["all.csv", "all.jsonl"] {
        sandbox.ok(&format!("extract i --lexicon l.csv -o {name}"));
        accepted(name);
    }
    let new = sandbox.ok("extract i --lexicon l.csv --only new");
    assert!(column(&new, "unit").iter().all(|unit| !unit.contains('_') && *unit != "on the other"));
    sandbox.ok("extract i -o all.tbx");
    sandbox.fails("extract i --lexicon all.tbx", 1, &["all.tbx", "CSV"]);

    let states = "1\tUnited\tunited\tPROPN\t_\t_\t_\t_\t_\t_\n2\tStates\tstate\tPROPN\t_\t_\t_\t_\t_\t_\n\n";
    sandbox.write("c.conllu", states.repeat(2)).write("names.txt", "United States\n");
    let terms =
        sandbox.ok("extract c.conllu --lemmas --lexicon names.txt --only accepted --output-format tbx");
    assert!(terms.contains("<term>United States</term>"), "{terms}");
}
