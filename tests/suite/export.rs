//! Lists for other tools, and completions for shells.

use roxmltree::{Document, NS_XML_URI, Node};

use crate::common::{Sandbox, column};

fn named<'a>(document: &'a Document, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.has_tag_name(name))
}

fn texts<'a>(document: &'a Document, name: &'a str) -> Vec<&'a str> {
    named(document, name).map(|node| node.text().unwrap()).collect()
}

#[test]
fn tbx_has_an_entry_for_each_unit() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    sandbox.write("seen.csv", "unit,decision\nport averly,accept\nset up,accept\ncar park,reject\n");
    sandbox.ok("extract i --lexicon seen.csv --only accepted --sort freq -o terms.TBX");
    let text = sandbox.read("terms.TBX");
    let document = Document::parse(&text).unwrap();
    assert_eq!(document.root_element().attribute("type"), Some("TBX-Basic"));
    assert_eq!(texts(&document, "term"), ["set up", "Port Averly"]);
    assert_eq!(texts(&document, "termNote"), ["verb", "noun"]);
    assert!(texts(&document, "note")[0].contains(&format!(
        "freq: {}; score: ",
        column(&sandbox.ok("extract i --lexicon seen.csv --only accepted --sort freq"), "freq")[0]
    )));
    let ids: Vec<_> = named(&document, "termEntry").map(|entry| entry.attribute("id").unwrap()).collect();
    assert_eq!(ids, ["unit-1", "unit-2"]);
    assert!(named(&document, "langSet").all(|section| section.attribute((NS_XML_URI, "lang")) == Some("en")));
    assert!(document.root_element().has_tag_name("martif") && named(&document, "langSet").count() == 2);

    let text = sandbox.ok("extract i --lexicon seen.csv --only accepted --sort freq --output-format tbx3");
    let document = Document::parse(&text).unwrap();
    assert!(document.root_element().has_tag_name(("urn:iso:std:iso:30042:ed-2", "tbx")));
    assert_eq!(texts(&document, "term"), ["set up", "Port Averly"]);
    assert_eq!(["conceptEntry", "langSec", "termSec"].map(|name| named(&document, name).count()), [2; 3]);

    let new = sandbox.ok("extract i --lexicon seen.csv --only new");
    assert!(new.contains("wind farm") && !new.contains("\nset up\t") && !new.contains("\ncar park\t"));
    sandbox.fails("extract i --only new", 2, &["--lexicon"]);
    sandbox.fails("count i tea -o counts.tbx", 2, &["extract"]);
    sandbox.fails("extract i -o t.tbx --term-language 'en gb'", 2, &["--term-language"]);
}

#[test]
fn an_empty_list_has_a_body_only_in_version_2() {
    for (format, bodies) in [("tbx", 1), ("tbx3", 0)] {
        let text = Sandbox::new()
            .write("c.tok", "green tea\n")
            .ok(&format!("extract c.tok --output-format {format}"));
        let document = Document::parse(&text).unwrap();
        assert_eq!((named(&document, "text").count(), named(&document, "body").count()), (1, bodies));
    }
}

#[test]
fn korean_terms_keep_their_spaces() {
    let sandbox = Sandbox::new();
    sandbox.write("c.tok", "經濟 성장\n大韓 民國\n풍력 발전 단지\n".repeat(2));
    let text = sandbox.ok("extract c.tok --format tokens --output-format tbx");
    let document = Document::parse(&text).unwrap();
    let terms = texts(&document, "term");
    assert!(
        ["經濟 성장", "大韓 民國", "풍력 발전 단지"].iter().all(|term| terms.contains(term)),
        "{terms:?}"
    );
    assert!(text.contains("xml:lang=\"ko\""));
}

#[test]
fn corpus_text_stays_text_in_every_format() {
    let lines = ["a</script> x<img/onerror=y>", "=SUM(A1) b]]>&amp;", "c\u{1b}[31m d\u{1}\u{ffff}", "绿 茶"];
    let sandbox = Sandbox::new();
    sandbox.write("c.tok", (lines.join("\n") + "\n").repeat(2)).ok("build c.tok --format tokens -o i");
    for method in ["ranked", "helas"] {
        let text =
            sandbox.ok(&format!("extract i --method {method} --output-format tbx --term-language zh-Hans"));
        let document = Document::parse(&text).unwrap();
        let mut terms: Vec<String> =
            texts(&document, "term").iter().map(|term| term.to_lowercase()).collect();
        terms.sort();
        assert_eq!(terms, ["=sum(a1) b]]>&amp;", lines[0], "c\\u{1b}[31m d\\u{1}\u{fffd}", "绿茶"]);
        assert!(text.contains("xml:lang=\"zh-Hans\""));
    }
    assert!(sandbox.ok("extract i --output-format csv").contains(",\"'=SUM(A1) b]]>&amp;\","));
    assert!(!sandbox.ok("extract i --output-format table").contains(['\u{1b}', '\u{1}']));
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("complete", sandbox.ok("completions bash"));
    let complete = |words: &str| {
        let script = format!(
            "source ./complete; COMP_WORDS=(mwu-index {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             $(complete -p mwu-index | grep -o '_mwu[^ ]*') mwu-index ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; \
             echo ${{COMPREPLY[*]}}"
        );
        sandbox.write("try", script).shell("bash try")
    };
    assert_eq!(complete("ext"), "extract\n");
    assert_eq!(complete("extract --lex"), "--lexicon\n");
    assert_eq!(complete("extract --method aff"), "affinity\n");
    assert!(sandbox.ok("completions zsh").starts_with("#compdef mwu-index"));
}

#[test]
fn a_printed_unit_means_the_same_in_a_query_and_in_a_list() {
    let sandbox = Sandbox::new();
    let pairs = [["học sinh", "Hà Nội"], [r"a\_b", r"end\"], ["1/2", "x_y"], ["10\u{a0}000", r"c\/d"]];
    let sentence = |[first, second]: [&str; 2]| format!("{first}\tNN\n{second}\tNN\n\n");
    sandbox.write("c.vrt", pairs.map(sentence).concat().repeat(2)).ok("build c.vrt --columns word,tag -o i");
    for format in ["tsv", "csv", "jsonl"] {
        sandbox.ok(&format!("extract i --method helas -o units.{format}"));
        let again = sandbox.ok(&format!("extract i --lexicon units.{format} --only accepted"));
        assert_eq!(column(&again, "freq"), ["2"; 4], "{format}");
        assert!(
            sandbox.succeed(&format!("annotate --units units.{format} c.vrt")).1.contains("Marked 8 units")
        );
    }
    let list = sandbox.read("units.tsv");
    assert!(column(&list, "unit").contains(&r"học\ sinh hà\ nội"), "{list}");
    sandbox.write("queries", column(&list, "unit").join("\n"));
    assert_eq!(column(&sandbox.ok("count i --queries queries"), "freq"), ["2"; 4]);
}
