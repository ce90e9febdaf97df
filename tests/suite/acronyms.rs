//! The acronyms in a list of terms, and Chinese compounds in one token.

use crate::common::{Sandbox, column};

const TEXT: &str =
    "They signed a power purchase agreement (PPA) last year. Both power purchase agreements (PPAs) ended.
The WTG (wind turbine generator) is new. A sea wall (see below) protects the car park (EU).
The cost of energy (\"COE\") fell.\n";

#[test]
fn a_term_has_the_acronym_that_the_corpus_defines() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", TEXT.repeat(20));
    let command = "extract a.txt --language en --format text --terms";
    let list = sandbox.ok(command);
    let mut found: Vec<_> = column(&list, "unit").into_iter().zip(column(&list, "acronym")).collect();
    found.retain(|(_, acronym)| !acronym.is_empty());
    found.sort_unstable();
    assert_eq!(
        found,
        [("cost of energy", "COE"), ("power purchase agreement", "PPA"), ("wind turbine generator", "WTG")]
    );
    assert_eq!(sandbox.ok(&format!("{command} --task-memory 4000")), list);

    for (format, group) in [("tbx", "tig"), ("tbx3", "termSec")] {
        let text = sandbox.ok(&format!("{command} --output-format {format}"));
        let document = roxmltree::Document::parse(&text).unwrap();
        let term =
            document.descendants().find(|node| node.has_tag_name("term") && node.text() == Some("PPA"));
        let groups =
            term.unwrap().ancestors().nth(2).unwrap().children().filter(|node| node.has_tag_name(group));
        let types =
            groups.flat_map(|node| node.children()).filter(|node| node.attribute("type") == Some("termType"));
        assert_eq!(types.map(|node| node.text().unwrap()).collect::<Vec<_>>(), ["fullForm", "acronym"]);
    }
}

#[test]
fn a_chinese_token_that_two_words_spell_is_a_unit() {
    let sandbox = Sandbox::new();
    let lines = [
        "金融危机/n 来/v 了/u",
        "他/r 研究/v 金融危机/n",
        "金融/n 很/d 难/a",
        "危机/n 过去/v 了/u",
        "布宜诺斯/ns 很/d 远/a",
        "去/v 布宜诺斯/ns",
    ];
    sandbox.write("a.txt", (lines.join(" 。/w\n") + " 。/w\n").repeat(10));
    sandbox.ok("build a.txt --language zh -o i");
    let list = sandbox.ok("extract i --tagset pku");
    let rows = column(&list, "unit").into_iter().zip(column(&list, "freq"));
    assert_eq!(rows.filter(|(unit, _)| !unit.contains(' ')).collect::<Vec<_>>(), [("金融危机", "20")]);
    assert_eq!(sandbox.count("金融危机"), 20);
    assert_eq!(sandbox.ok("extract i --tagset pku --task-memory 2000"), list);
}
