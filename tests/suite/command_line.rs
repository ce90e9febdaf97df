//! Flags, messages, exit statuses and output formats.

use std::io::Read;
use std::process::Stdio;

use crate::common::{Sandbox, column};

const TEA: &str = "Green/JJ tea/NN is/VBZ hot/JJ ./.\nI/PRP like/VBP green/JJ tea/NN\n";

#[cfg(unix)]
#[test]
fn a_corpus_an_index_and_standard_input_give_one_list() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    let list = sandbox.ok("extract i --method helas --gaps");
    assert!(column(&list, "unit").contains(&"wind farm") && column(&list, "unit").contains(&"either _ or"));
    assert_eq!(sandbox.ok("extract HARBOUR --method helas --gaps --memory 64M --threads 1"), list);
    let piped = format!("cat {}/* | mwu-index extract - --method helas --gaps", crate::common::HARBOUR);
    assert_eq!(sandbox.shell(&piped), list);
    assert_eq!(sandbox.list(""), ["i"]);
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1() {
    let sandbox = Sandbox::new();
    sandbox.write("tea.txt", TEA).write("empty.txt", " \n\n").write("notes/plan.txt", "keep me");
    sandbox.fails("extract tea.txt --method helas --alpha 2", 2, &["--alpha", "0 to 1"]);
    sandbox.fails("extract tea.txt --method helas --alpha NaN", 2, &["--alpha"]);
    sandbox.fails("extract tea.txt --method helas --window 4", 2, &["--window", "3, 5, 7, 9 or 11"]);
    sandbox.fails("extract tea.txt --min-freq 0", 2, &["--min-freq"]);
    sandbox.fails("extract tea.txt --memory 1M", 2, &["64M"]);
    sandbox.fails("extract tea.txt --format word", 2, &["tagged"]);
    sandbox.fails("extract tea.txt -o tea.txt", 2, &["tea.txt", "would replace"]);
    sandbox.fails("build tea.txt", 2, &["--output"]);
    sandbox.fails("build missing.txt -o i", 1, &["missing.txt"]);
    sandbox.fails("build empty.txt -o i", 1, &["empty.txt", "empty"]);
    sandbox.fails("build tea.txt -o i --append", 1, &["no index to append to"]);
    sandbox.fails("count notes tea", 1, &["notes", "not an index"]);
    sandbox.fails("extract tea.txt -o missing/units.tsv", 1, &["missing/units.tsv"]);
    sandbox.fails("extract tea.txt --temp-dir missing", 1, &["missing"]);
    assert_eq!(sandbox.list(""), ["empty.txt", "notes", "tea.txt"]);
    assert_eq!(sandbox.read("tea.txt"), TEA);
}

#[test]
fn only_force_replaces_an_index_and_nothing_replaces_other_files() {
    let sandbox = Sandbox::new();
    sandbox.write("tea.txt", TEA).write("site/manifest.json", "{}").ok("build HARBOUR -o i");
    sandbox.fails("build tea.txt -o i", 1, &["--force"]);
    assert_eq!(sandbox.count("wind farm"), 5);
    sandbox.write("i/notes.txt", "mine").ok("build tea.txt -o i --force");
    assert_eq!((sandbox.count("wind farm"), sandbox.count("green tea")), (0, 2));
    assert_eq!(sandbox.list("i"), ["generation-2", "manifest.json", "notes.txt", "read.lock", "write.lock"]);
    for path in ["site", "tea.txt"] {
        sandbox.fails(&format!("build HARBOUR -o {path} --force"), 1, &[path, "not an index"]);
    }
    assert_eq!(sandbox.list("site"), ["manifest.json"]);
}

#[test]
fn queries_take_words_tags_gaps_and_escapes() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", format!("{TEA}1/2/CD cup/NN //SYM _/SYM tea/VB\n")).ok("build c.txt -o i");
    let queries = [
        "GREEN TEA",
        "/JJ tea/NN",
        "/jj /nn",
        "tea/NN",
        "tea",
        "green _ is",
        "1/2 cup",
        "1/2/CD",
        r"1\/2",
        "hot _",
    ];
    assert_eq!(queries.map(|query| sandbox.count(query)), [2, 2, 2, 2, 3, 1, 1, 1, 1, 0]);
    let found = sandbox.ok(r"count i 'hot _' 'cup / \_' 'cup \_' '/SYM' --keep-punctuation");
    assert_eq!(column(&found, "freq"), ["1", "1", "0", "2"]);
    assert!(sandbox.succeed("count i 'hot .'").1.contains("--keep-punctuation"));
    assert!(sandbox.succeed("count i /XYZ").1.contains("no tag \"XYZ\""));
    sandbox.write("q.txt", "\u{feff}green tea\r\n\r\n  tea \r\nhot");
    assert_eq!(sandbox.ok("count i --queries q.txt"), "query\tfreq\ngreen tea\t2\ntea\t3\nhot\t1\n");
    sandbox.fails("count i ' '", 2, &["a query has"]);
}

#[test]
fn keep_case_holds_for_queries_and_appends() {
    let sandbox = Sandbox::new();
    sandbox.write("tea.txt", TEA).write("plain.txt", "green tea\n").ok("build tea.txt -o i --keep-case");
    sandbox.write("more.txt", TEA).ok("build more.txt -o i --append");
    assert_eq!((sandbox.count("Green tea"), sandbox.count("GREEN tea")), (2, 0));
    sandbox.fails("build plain.txt -o i --append", 1, &["plain.txt", "no tags"]);
    sandbox.fails("extract i --keep-case", 2, &["`build`"]);
}

#[test]
fn each_output_format_holds_the_same_row() {
    let sandbox = Sandbox::new();
    sandbox.write("tea.txt", TEA);
    let extract = |flags: &str| sandbox.ok(&format!("extract tea.txt --method helas {flags}"));
    // ME(words) = 2/8 × 2/2, and ME(tags) = 2/8 × 2/2.5.
    let tsv = "unit\ttags\tfreq\tscore\tme_words\tme_tags\ngreen tea\tJJ NN\t2\t0.223606798\t0.25\t0.2\n";
    assert_eq!(extract(""), tsv);
    extract("-o units.CSV");
    assert_eq!(
        sandbox.read("units.CSV"),
        format!("\u{feff}{}", tsv.replace('\t', ",").replace('\n', "\r\n"))
    );
    let json: serde_json::Value = serde_json::from_str(&extract("--output-format jsonl")).unwrap();
    assert_eq!((&json["unit"], &json["freq"]), (&serde_json::json!(["green", "tea"]), &2.into()));
    assert!(
        extract("--output-format table").ends_with("green tea  JJ NN     2  0.2236      0.25      0.2\n")
    );
    assert_eq!(extract("--min-freq 3").lines().count(), 1);
    assert_eq!(sandbox.succeed("extract tea.txt --quiet").1, "");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("extract HARBOUR --method helas --gaps --min-freq 1 --quiet");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(sandbox.list("").is_empty());
}

#[cfg(unix)]
#[test]
fn open_files_stay_few_however_many_shards_there_are() {
    let sandbox = Sandbox::new();
    (0..3000).for_each(|number| _ = sandbox.write(&format!("c/{number}.txt"), "a b\n"));
    let script = "ulimit -n 64; mwu-index build c -o i --task-memory 5000 --threads 2; mwu-index verify i
        mwu-index extract i --method helas --threads 2 | cut -f 1,3; mwu-index count i 'a b'";
    assert_eq!(sandbox.shell(script), "unit\tfreq\na b\t3000\nquery\tfreq\na b\t3000\n");
    assert!(sandbox.total("shards") > 100);
}
