//! Kinds of input that other tools have got wrong.

use crate::common::{Sandbox, column};
use crate::formats::{CODECS, compress};

/// Builds the index `i` from one file.
pub fn built(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, bytes).ok(&format!("build {name} -o i {flags}"));
    sandbox
}

fn documents(sandbox: &Sandbox) -> String {
    sandbox.ok("info i --documents").lines().skip(1).collect::<Vec<_>>().join("|").replace('\t', " ")
}

#[test]
fn nothing_spans_files_sentences_or_records() {
    let sandbox = Sandbox::new();
    sandbox.write("c/1", "green tea").write("c/2", "cups break").ok("build c -o i");
    let records = "{\"text\":\"green tea\"}\n{\"text\":\"cups break\"}";
    for sandbox in [sandbox, built("c.jsonl", records, ""), built("c.txt", "Green tea. Cups break.", "")] {
        assert_eq!(["green tea", "tea cups", "tea _ cups"].map(|query| sandbox.count(query)), [1, 0, 0]);
    }
}

#[test]
fn empty_and_short_documents_change_no_count() {
    let records = ["warm bread", "", "warm bread", "hi"]
        .map(|text| format!("{{\"id\":\"{}\",\"text\":\"{text}\"}}\n", text.len()));
    let sandbox = built("c.json", records.concat(), "");
    assert_eq!((sandbox.count("warm bread"), sandbox.total("documents")), (2, 3));
    assert_eq!(documents(&sandbox), "10 2|10 2|2 1");
}

#[test]
fn gapped_nested_and_underscored_sequences_count_apart() {
    let sandbox = built("c", "either tea or coffee\neither red or blue\neither you or me", "");
    assert_eq!(sandbox.count("either _ or"), 3);
    assert_eq!(column(&sandbox.ok("extract i --method helas --gaps"), "unit"), ["either _ or"]);
    let sandbox = built("c", "deep sea fish\ndeep sea fish\n", "");
    assert_eq!(["deep sea", "sea fish", "deep sea fish"].map(|query| sandbox.count(query)), [2; 3]);
    let sandbox = built("c", "a_b c\na b_c\na b c", "");
    assert_eq!(["a_b c", "a b_c", "a b c"].map(|query| sandbox.count(query)), [1; 3]);
}

#[test]
fn one_line_counts_the_same_in_any_number_of_shards() {
    for (memory, shards) in [(40_000, 1), (16_000, 2), (4000, 7)] {
        let sandbox = built("c", "a ".repeat(1000), &format!("--task-memory {memory}"));
        assert_eq!(
            (sandbox.total("shards"), sandbox.count("a a"), sandbox.total("sentences")),
            (shards, 999, 1)
        );
    }
}

#[test]
fn every_score_is_finite() {
    for text in ["go on\ngo on\ngo on\n", "ha ha ha ha ha no"] {
        let list = built("c", text, "").ok("extract i --method helas");
        let scores: Vec<f64> = column(&list, "score").iter().map(|score| score.parse().unwrap()).collect();
        assert!(!scores.is_empty() && scores.iter().all(|score| score.is_normal()), "{list}");
    }
}

#[test]
fn tagged_items_split_at_the_last_separator() {
    let sandbox = built("c", "1/2/CD cup/NN //SYM 1-1/2/cd --/---hl not/* bare we're/ppss+ber\n", "");
    let found = sandbox.ok("count i '1/2/CD cup / 1-1/2 --/---hl not/* bare /ppss+ber' --keep-punctuation");
    assert_eq!(column(&found, "freq"), ["1"]);
    assert!(sandbox.succeed("build c -o i --force").1.contains("Kept 1 token without a tag"));
    assert_eq!(built("c", "snake_case_NN and/or_CC\n", "").count("snake_case/NN and/or"), 1);
}

#[test]
fn bytes_are_decoded_as_told_and_never_guessed() {
    let sandbox = built("c", b"tea\n\xc2\xcc\xb2\xe8 tea", "--encoding GBK --format tokens");
    assert_eq!(sandbox.count("绿茶"), 1);
    sandbox.fails("build c -o j", 1, &["c:2", "--encoding"]);
    sandbox.fails("count i --queries c", 1, &["c:2", "--encoding"]);
    assert_eq!(column(&sandbox.ok("count i --queries c --encoding gbk"), "freq"), ["2", "1"]);
    sandbox.write("photo", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").fails(
        "build photo -o j",
        1,
        &["photo", "binary"],
    );
    assert!(!sandbox.path("j").exists());
}

#[test]
fn accents_case_and_unicode_spaces_do_not_matter() {
    for format in ["tokens", "text"] {
        let text = "café noir\ncafe\u{301}\u{3000}noir\nCAFÉ\u{2028}NOIR\nit’s so\nit's so";
        let sandbox = built("c", text, &format!("--format {format}"));
        assert_eq!(["café noir", "CAFE\u{301} noir", "it’s so"].map(|query| sandbox.count(query)), [3, 3, 2]);
    }
}

#[test]
fn every_member_is_read_and_a_cut_one_is_an_error() {
    for codec in CODECS {
        let member = compress(codec, b"green tea\n");
        let sandbox = built("c", member.repeat(2), "");
        assert_eq!(sandbox.count("green tea"), 2, "{codec}");
        sandbox.write("cut", &member.repeat(2)[..2 * member.len() - 5]);
        sandbox.fails("build cut -o j --skip-errors", 1, &["cut", "cut short"]);
    }
}

const CONLLU: &str = "# newdoc id = first\n1-2\tgaveup\t_\t_\t_\t_\t_\t_\t_\t_\n1\tgave\tgive\tVERB\tVBD\t_\t0\t_\t_\t_\n\
    2\tup\tup\t_\tRP\t_\t1\t_\t_\t_\n2.1\tghost\t_\t_\t_\t_\t_\t_\t_\t_\n3\t10 000\t_\tNUM\tCD\t_\t1\t_\t_\t_\n\
    4\t#\t#\tSYM\tNN\t_\t1\t_\t_\t_\n5\t_\t_\tSYM\tNN\t_\t1\t_\t_\t_\n\n# newdoc id = second\n\
    1\tgives\tgive\tVERB\tVBZ\t_\t0\t_\t_\t_\n2\tup\tup\tADP\tRP\t_\t1\t_\t_\t_";

#[test]
fn conllu_has_words_tags_lemmas_and_documents() {
    let sandbox = built("c", CONLLU, "");
    assert_eq!(documents(&sandbox), "first 5|second 2");
    assert_eq!(sandbox.count(r"gave/VERB up/RP 10\ 000"), 1);
    let sandbox = built("c", CONLLU, "--lemmas --xpos");
    assert_eq!([sandbox.count("give up/RP"), sandbox.count("/VBZ up")], [2, 1]);
    assert!(sandbox.succeed("count i 'gave up'").1.contains("lemmas"));
    let plus = "# global.columns = ID UPOS FORM PARSEME:MWE\n1\tADJ\tgreen\t*\n2\tNOUN\ttea\t*\n";
    assert_eq!(built("c.cupt", plus, "").count("green/ADJ tea/NOUN"), 1);
    sandbox.write("plain", "green tea").fails("build plain -o j --lemmas", 1, &["plain", "no lemmas"]);
}

#[test]
fn a_malformed_line_is_named_or_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("c.conllu", CONLLU.replace("2.1\tghost\t", "3 ghost "));
    sandbox.fails("build c.conllu -o i", 1, &["c.conllu:5", "10 columns", "--skip-errors"]);
    assert!(!sandbox.path("i").exists());
    assert!(sandbox.succeed("build c.conllu -o i --skip-errors").1.contains("Skipped 1 error"));
    assert_eq!([sandbox.count("gave up"), sandbox.count("up /NUM")], [1, 0]);
    sandbox.write("c.jsonl", "{\"body\":\"a\u{2028}b\",\"head\":\"c\"}\r\n{\"body\":").fails(
        "build c.jsonl -o j",
        1,
        &["c.jsonl:1", "body", "--text-field"],
    );
    sandbox.fails("build c.jsonl -o j --text-field body", 1, &["c.jsonl:2", "JSON"]);
}

#[test]
fn vertical_has_markup_entities_and_columns_in_any_order() {
    let text = "<doc id=\"a&amp;b\">\n<s>\nR&amp;D\tNN\t<unknown>\n<g/>\nlabs\tNNS\tlab\n<b>\tSYM\t<b>\n</s>\n<s>\nopen\tVB\topen\n</s>\n";
    let sandbox = built("c", text, "--lemmas");
    assert_eq!(
        (sandbox.count("r&d/NN lab <b>"), sandbox.count("<b> open"), documents(&sandbox)),
        (1, 0, "a&b 4".into())
    );
    assert_eq!(built("c", "green\tgreen\tJJ\nteas\ttea\tNNS\n", "--lemmas").count("green/JJ tea/NNS"), 1);
    assert_eq!(built("c", "green JJ B-NP\ntea NN I-NP\n\ncups NNS B-NP\n", "").count("/JJ /NN"), 1);
    assert_eq!(built("c.tsv", "Word\tPOS\ngreen\tJJ\ntea\tNN\n", "").total("tokens"), 2);
    sandbox.write("n", "1\tgreen\tgreen\tJJ\n2\ttea\ttea\tNN\n").fails(
        "build n -o j",
        1,
        &["n:", "--columns"],
    );
    sandbox.ok("build n -o i --force --columns _,word,lemma,tag");
    assert_eq!(sandbox.count("green/JJ tea/NN"), 1);
}

#[test]
fn pku_drops_ids_pinyin_and_brackets() {
    let text = "19980101-01-001-001/m  [[中央/n  电台/n]nt  记者/n]nt  转{zhuan3}/v  [/w\n19980101-01-001-002/m  好/a\n19980101-01-002-001/m  好/a\n";
    let sandbox = built("c", text, "");
    assert_eq!(sandbox.count("中央/n 电台/n 记者/n 转/v"), 1);
    assert_eq!(documents(&sandbox), "19980101-01-001 6|19980101-01-002 1");
    assert_eq!(sandbox.count("中央电台记者"), 1);
}

#[test]
fn a_folder_may_hold_notes_but_no_other_prose() {
    let sandbox = Sandbox::new();
    for name in ["README", ".DS_Store", ".git/config"] {
        sandbox.write(&format!("c/{name}"), "Not part of it.\0");
    }
    let summary = sandbox.write("c/a.txt", "green/JJ tea/NN").succeed("build c -o i").1;
    assert!(
        summary.contains("1 file as tagged")
            && summary.contains("Skipped 3 files: c/.DS_Store, c/.git, c/README"),
        "{summary}"
    );
    sandbox.write("c/CONTENTS", "This corpus has one file.");
    for flags in ["", "--format tagged"] {
        sandbox.fails(&format!("build c -o j {flags}"), 1, &["c/CONTENTS", "--exclude GLOB"]);
    }
    sandbox.ok("build c -o j --exclude CONT*");
    sandbox.ok("extract HARBOUR -o c/units.txt");
    sandbox.fails("build c/units.txt -o k", 1, &["c/units.txt", "list of units"]);
    sandbox.write("half", "green/JJ tea/NN is hot").fails("build half -o k", 1, &["half", "--format"]);
}

#[test]
fn boilerplate_is_one_unit_and_dedupe_counts_it_once() {
    let records: String =
        (0..1000).map(|n| format!("{{\"text\":\"story{n}\\n\\nclick here to subscribe\"}}\n")).collect();
    assert_eq!(column(&built("c.jsonl", &records, "").ok("extract i"), "unit"), ["click here to subscribe"]);
    let sandbox = built("c.jsonl", records, "--dedupe");
    assert_eq!((sandbox.count("click here"), sandbox.total("sentences")), (1, 1001));
}

#[test]
fn overlong_tokens_and_records_are_refused_or_skipped() {
    let sandbox = Sandbox::new();
    for len in [40_000, 700_000] {
        sandbox.write("c", format!("green tea\nhot {} tea\n", "x".repeat(len)));
        sandbox.fails("build c -o j", 1, &["c:2", "32 KiB"]);
        assert!(sandbox.succeed("build c -o i --force --skip-errors").1.contains("Skipped 1 error"));
        assert_eq!([sandbox.count("tea"), sandbox.count("hot tea")], [2, 0]);
    }
    sandbox.write("c.jsonl", format!("{{\"text\":\"{}\"}}\n{{\"text\":\"tea\"}}", "tea ".repeat(1_300_000)));
    sandbox.fails("build c.jsonl -o j --memory 64M", 1, &["c.jsonl:1", "--memory"]);
    sandbox.ok("build c.jsonl -o i --force --memory 64M --skip-errors");
    assert_eq!(sandbox.count("tea"), 1);
}
