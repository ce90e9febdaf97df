//! What `report` writes. What the page does with it is tested in tests/browser.

use serde_json::{Value, json};

use crate::common::{Sandbox, column};

const TAGGED: &str = "they/PRP take/VB off/RP now/RB\nwe/PRP take/VB off/RP soon/RB\nplanes/NNS take/VB off/RP\n\
                      a/DT take/NN off/NN\nthe/DT take/NN off/NN\n";

fn block(page: &str, name: &str) -> Vec<Value> {
    let start = page.split_once(&format!("id=\"data-{name}\">\n")).unwrap().1;
    let lines = start.split_once("</script>").unwrap().0.lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_page_has_the_rows_of_extract_and_their_examples() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    for flags in ["--gaps", "--method helas --gaps", "--method affinity --min-freq 2"] {
        let list = sandbox.ok(&format!("extract i {flags}"));
        let page = sandbox.ok(&format!("report i {flags} --top 12 --examples 3 -o -"));
        let (units, evidence) = (block(&page, "units"), block(&page, "evidence"));
        assert_eq!((units.len(), evidence.len()), (12, 12), "{flags}");
        assert_eq!(block(&page, "about")[0]["total"], list.lines().count() - 1);
        for ((unit, found), expected) in units.iter().zip(&evidence).zip(column(&list, "unit")) {
            let words: Vec<_> =
                unit[1].as_array().unwrap().iter().map(|word| word.as_str().unwrap_or("_")).collect();
            assert_eq!(words.join(" "), expected);
            let freq = found[0].as_u64().unwrap();
            // Affinity counts only whole runs.
            assert!(unit[3] == freq || flags.contains("affinity"), "{expected}");
            assert_eq!(found[1].as_array().unwrap().iter().flat_map(Value::as_u64).sum::<u64>(), freq);
            assert_eq!(found[3].as_array().unwrap().len() as u64, freq.min(3));
        }
    }
}

#[test]
fn decided_units_have_rows_past_the_cut() {
    let sandbox = Sandbox::new();
    sandbox.write("l.csv", "unit,decision\nwind farm,reject\nharbour master,reject\n");
    let list = sandbox.ok("extract HARBOUR --lexicon l.csv");
    let page = sandbox.ok("report HARBOUR --lexicon l.csv --top 3 -o -");
    let (units, about) = (block(&page, "units"), &block(&page, "about")[0]);
    let (listed, total) = (column(&list, "unit"), list.lines().count() - 1);
    let keys: Vec<_> = units.iter().map(|unit| unit[0].as_str().unwrap()).collect();
    assert_eq!(keys, [&listed[..3], &listed[total - 2..]].concat());
    assert_eq!((&about["listed"], &about["later_ranks"]), (&json!(3), &json!([total - 1, total])));
    assert_eq!(block(&page, "evidence")[4][0], units[4][3]);
    for method in ["helas", "affinity"] {
        let page = sandbox.ok(&format!("report HARBOUR --method {method} --lexicon l.csv --top 1 -o -"));
        let units = block(&page, "units");
        assert!(units.iter().any(|unit| unit[0] == "harbour master"), "{method}");
    }
}

#[test]
fn a_row_of_helas_has_the_examples_of_its_tagging() {
    let sandbox = Sandbox::new();
    let page = sandbox.write("c.txt", TAGGED).ok("report c.txt --method helas --alpha 1 --sweep -o -");
    let (units, evidence) = (block(&page, "units"), block(&page, "evidence"));
    let row = units.iter().position(|unit| unit[2] == json!(["NN", "NN"])).unwrap();
    let lines = evidence[row][3].as_array().unwrap().iter();
    let before: Vec<_> = lines.flat_map(|line| line[1].as_str()?.split_whitespace().last()).collect();
    assert_eq!(before, ["a", "the"]);
    assert_eq!(block(&page, "about")[0]["sweep"]["units"][10], units.len());
}

#[cfg(unix)]
#[test]
fn neither_resources_nor_the_place_of_the_index_change_a_byte() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir elsewhere");
    sandbox.ok("build HARBOUR -o i");
    sandbox.ok("build HARBOUR -o elsewhere/i --memory 64M");
    sandbox.write("l.txt", "wind farm\n");
    let [index, lexicon] = ["elsewhere/i", "l.txt"].map(|name| sandbox.path(name).display().to_string());
    let page = sandbox.ok("report i --lexicon l.txt --examples 50 -o -");
    let flags = "--examples 50 --memory 64M --threads 1";
    assert!(page == sandbox.ok(&format!("report '{index}' --lexicon '{lexicon}' {flags} -o -")));
}

#[test]
fn corpora_with_the_same_counts_keep_their_decisions_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "green tea\ngreen tea\n").write("b.txt", "brown tea\nbrown tea\n");
    let corpus =
        |flags: &str| block(&sandbox.ok(&format!("report {flags} -o -")), "about")[0]["corpus"].clone();
    assert_ne!(corpus("a.txt"), corpus("b.txt"));
    assert_eq!(corpus("a.txt"), corpus("./a.txt --method helas --title Other"));
}

#[cfg(unix)]
#[test]
fn a_piped_lexicon_both_ranks_and_marks() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", TAGGED).write("l.csv", "unit,decision\nTake off,yes\nnot here,no\nleft open,\n");
    let page = sandbox.shell("cat l.csv | mwu-index report c.txt --lexicon - -o -");
    let expected =
        [json!(["take off", ["Take", "off"], "accept"]), json!(["not here", ["not", "here"], "reject"])];
    assert_eq!(block(&page, "lexicon"), expected);
    assert_eq!(block(&page, "units")[0].as_array().unwrap().last().unwrap(), "accepted");
}

#[test]
fn bad_options_leave_no_page() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "green tea\ngreen tea\n").write("l.csv", "unit,decision\ngreen tea,perhaps\n");
    sandbox.fails("report c.txt -o r.html --top 100001", 2, &["--top", "100000", "extract"]);
    sandbox.fails("report c.txt -o r.html --examples 101", 2, &["--examples", "100"]);
    sandbox.fails("report c.txt -o r.html --examples 100", 2, &["--top 10000"]);
    sandbox.fails("report c.txt -o r.html --sweep", 1, &["no tags"]);
    sandbox.fails("report c.txt -o r.html --lexicon l.csv", 1, &["l.csv", "perhaps"]);
    sandbox.write("l.txt", "green tea\n").fails(
        "report c.txt -o l.txt --lexicon l.txt",
        2,
        &["l.txt", "replace"],
    );
    sandbox.fails("report c.txt -o units.CSV", 2, &[".html", "extract"]);
    sandbox.fails("report c.txt -o c.txt", 2, &["c.txt", "replace"]);
    assert_eq!(sandbox.list("."), ["c.txt", "l.csv", "l.txt"]);
}
