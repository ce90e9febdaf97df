//! `evaluate`, against values worked by hand.

use crate::common::Sandbox;

/// Five distinct units, of which the first, third and fifth are gold.
const LIST: &str = "unit\ttags\tfreq
of course\tIN NN\t8
of the\tIN AT\t120
Of Course\tIN RB\t2
new york\tNP NP\t3
in spite\tIN NN\t3
either _ or\tCC _ CC\t2
";
/// Five distinct units. The list has a part of one that it lacks.
const GOLD: &str = "of course\nNew York\nnew york\neither _ or\nin spite of\ngive up\n";

fn example() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("list.tsv", LIST).write("gold.txt", GOLD);
    sandbox
}

/// The rows of one breakdown, with spaces between their cells.
fn rows(tsv: &str, by: &str) -> Vec<String> {
    let rows = tsv.lines().filter_map(|line| line.strip_prefix(by)?.strip_prefix('\t'));
    rows.map(|row| row.trim_end().replace('\t', " ")).collect()
}

#[test]
fn scores_are_those_worked_by_hand() {
    let (found, note) = example().succeed("evaluate list.tsv --gold gold.txt --at 10,2,4,2");
    // Average precision is (1/1 + 2/3 + 3/5) / 5 in the end.
    let expected = [
        "2 2 1 0.5 5 0.2 0.2 0.2",
        "4 4 2 0.5 5 0.4 0.6 0.333333333",
        "10 5 3 0.3 5 0.6 0.8 0.453333333",
        "all 5 3 0.6 5 0.6 0.8 0.453333333",
    ];
    assert_eq!(rows(&found, "top"), expected);
    assert!(note.contains("has 5 distinct units"), "{note}");
    assert_eq!(rows(&found, "freq"), ["2 1 1 1", "3 to 9 2 1 0.5", "10 to 29 1 1 1", "100 or more 1 0 0"]);
    assert_eq!(rows(&found, "length"), ["2 5 3 0.6"]);
    assert_eq!(rows(&found, "tags"), ["IN NN 2 1 0.5", "CC _ CC 1 1 1", "IN AT 1 0 0", "NP NP 1 1 1"]);
}

#[test]
fn case_can_be_kept_and_units_excluded() {
    let sandbox = example();
    let found = sandbox.ok("evaluate list.tsv --gold gold.txt --keep-case --at 3");
    assert_eq!(rows(&found, "top")[0], "3 3 1 0.333333333 6 0.166666667 0.166666667 0.166666667");
    // "of the", "new york" and "either _ or" remain, and three gold units: (1/2 + 2/3) / 3.
    sandbox.write("known.tsv", "unit\tdecision\nOF COURSE\tyes\nin spite\tno\ngive up\tyes\n");
    let found = sandbox.ok("evaluate list.tsv --gold gold.txt --exclude known.tsv --at 1");
    let expected = ["1 1 0 0 3 0 0 0", "all 3 2 0.666666667 3 0.666666667 0.666666667 0.388888889"];
    assert_eq!(rows(&found, "top"), expected);
}

#[test]
fn only_accepted_entries_are_gold() {
    let sandbox = example();
    sandbox.write(
        "review.csv",
        "\u{feff}\"Unit\";\"Decision\"\r\nof course;No\r\nof the;\r\nnew york;Accept\r\n",
    );
    let found = sandbox.ok("evaluate list.tsv --gold review.csv --at 2");
    assert_eq!(rows(&found, "top"), ["2 2 0 0 1 0 0 0", "all 5 1 0.2 1 1 1 0.333333333"]);
}

#[test]
fn an_index_limits_recall_but_not_precision() {
    let sandbox = example();
    sandbox.write("gold.txt", format!("{GOLD}a/b \\_c\n"));
    sandbox.write("c.txt", format!("of course\n{}", "new york give up a/b _c either x or\n".repeat(2)));
    sandbox.ok("build c.txt --format tokens -o i");
    let whole = |flags| rows(&sandbox.ok(&format!("evaluate list.tsv --gold gold.txt {flags}")), "top").pop();
    // (2/3 + 3/5) / 4, and then (1 + 2/3 + 3/5) / 5.
    assert_eq!(whole("--index i").unwrap(), "all 5 3 0.6 4 0.5 0.5 0.316666667");
    assert_eq!(whole("--index i --min-freq 1").unwrap(), "all 5 3 0.6 5 0.6 0.6 0.453333333");
    assert_eq!(whole("--index i --min-freq 3").unwrap(), "all 5 3 0.6 0");
}

#[test]
fn spaces_are_ignored_only_in_unspaced_scripts() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "经济 发展\n经济发展\n维生素 B 12\nice cream\n网球 运动\n北京\n");
    sandbox.write("gold", "经济发展\n维生素b12\nicecream\n网球运动发展计划\n北京大学\n");
    let found = sandbox.ok("evaluate list --gold gold --at 2");
    assert_eq!(rows(&found, "top"), ["2 2 2 1 5 0.4 0.4 0.4", "all 5 2 0.4 5 0.4 0.6 0.4"]);
}

#[cfg(unix)]
#[test]
fn every_output_of_extract_scores_alike_in_any_budget() {
    let sandbox = Sandbox::new();
    let tagged: String =
        (0..40).map(|n| format!("=a{n}/X{n} \"b,{n}/Y\n\"/Q _/U \"/Q\n").repeat(2 + n % 3)).collect();
    sandbox.write("c.txt", tagged).ok("build c.txt --format tagged -o i");
    for name in ["u.tsv", "u.csv", "u.jsonl"] {
        sandbox.ok(&format!("extract i --method helas --keep-punctuation --gaps -o {name}"));
    }
    let saved = sandbox.read("u.tsv").replace('"', "\"\"").replace('\t', "\";\"").replace('\n', "\";;\r\n\"");
    let saved = saved.replacen("unit", "UNIT ", 1).replace('.', ",");
    sandbox.write("saved.csv", format!("\u{feff}Units of 2024;;\r\n;;\r\n\"{saved}\""));

    let expected = sandbox.ok("evaluate u.tsv --gold u.tsv");
    let units = crate::common::column(&sandbox.read("u.tsv"), "unit").len();
    assert_eq!(rows(&expected, "top")[3], format!("all {units} {units} 1 {units} 1 1 1"));
    assert_eq!(rows(&expected, "tags")[15], format!("(other) {0} {0} 1", units - 15));
    for name in ["u.csv", "u.jsonl", "saved.csv"] {
        assert_eq!(
            sandbox.ok(&format!("evaluate {name} --gold u.tsv --task-memory 500")),
            expected,
            "{name}"
        );
    }
    assert_eq!(sandbox.shell("gzip <u.csv | mwu-index evaluate - --gold saved.csv"), expected);
}

#[test]
fn an_empty_list_scores_nothing() {
    let found = example().write("empty", "").ok("evaluate empty --gold gold.txt --at 1");
    assert_eq!(rows(&found, "top"), ["1 0 0 0 5 0 0 0", "all 0 0 0 5 0 0 0"]);
}

#[test]
fn bad_input_is_refused_in_one_line() {
    let sandbox = example();
    sandbox.write("bad.csv", "unit,freq\n\na b,many\n").write("none.csv", "unit,decision\na b,no\n");
    sandbox.write("latin.txt", b"of course\ncaf\xe9 noir\n").write("huge.txt", "a\n".repeat(500_000));
    for (arguments, status, expected) in [
        ("bad.csv --gold gold.txt", 1, ["bad.csv:3", "whole number"]),
        ("list.tsv --gold none.csv", 1, ["none.csv", "no accepted unit"]),
        ("list.tsv --gold latin.txt", 1, ["latin.txt:2", "--encoding"]),
        ("list.tsv --gold huge.txt --memory 64M", 1, ["huge.txt", "raise --memory"]),
        ("list.tsv --gold gold.xlsx", 1, ["gold.xlsx", "save it as CSV"]),
        ("missing --gold gold.txt", 1, ["missing", "check the path"]),
        ("- --gold -", 2, ["standard input", "name a file"]),
        ("list.tsv --gold gold.txt --at 0", 2, ["--at", "1 or more"]),
        ("list.tsv --gold gold.txt -o gold.txt", 2, ["gold.txt", "would replace"]),
    ] {
        sandbox.fails(&format!("evaluate {arguments}"), status, &expected);
    }
    let found = sandbox.ok("evaluate list.tsv --gold latin.txt --gold-encoding windows-1252 --at 1");
    assert_eq!(rows(&found, "top")[0], "1 1 1 1 2 0.5 0.5 0.5");
}
