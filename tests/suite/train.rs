//! `train`, from a treebank to the file of a model.

use crate::common::Sandbox;

const TREEBANK: &str = include_str!("../../fixtures/farm.conllu");
const STORED: &[u8] = include_bytes!("../../crates/tagger/tests/stored/version-1.model");

/// On any system. A change to the learner or the tokeniser may change the bytes: then store them again, and run
/// tools/train-models.
#[test]
fn a_treebank_gives_the_same_bytes_however_it_is_saved() {
    let sandbox = Sandbox::new();
    let (first, second) = TREEBANK.split_once("\n\n").unwrap();
    sandbox
        .write("plain.conllu", TREEBANK)
        .write("windows.txt", format!("\u{feff}{}", TREEBANK.replace('\n', "\r\n")));
    sandbox.write("ud/a.conllu", first).write("ud/b.conllu", second).write("ud/README.md", "A treebank");
    for input in ["plain.conllu", "windows.txt --memory 64M", "ud --threads 1"] {
        let (_, summary) = sandbox.succeed(&format!("train {input} --language en -o m"));
        assert!(summary.contains("Trained en-"), "{summary}");
        assert!(std::fs::read(sandbox.path("m")).unwrap() == STORED, "{input}");
    }
}

#[test]
fn what_is_no_treebank_is_refused() {
    let sandbox = Sandbox::new();
    let row = |id: &str, form: &str, tag: &str| format!("{id}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n");
    for (text, expected) in [
        ("Plain prose.\n".into(), "t:1: expected the 10 columns"),
        (row("1", "a", "DET") + &row("2", "cat", "NN"), "t:2: the fourth column"),
        (row("1", "a", "DET") + &row("1", "cat", "NOUN"), "t:2: expected word 2"),
        (row("one", "a", "DET"), "t:1: the ID"),
        (row("1", "_", "NOUN"), "t: it has no words"),
        (String::new(), "t: it has no words"),
        ((row("1", "cat", "NOUN") + "\n").repeat(100_000), "raise --memory"),
    ] {
        sandbox.write("t", text).fails("train t --language en -o m --memory 64M", 1, &[expected]);
        assert!(!sandbox.path("m").exists());
    }
    sandbox.write("t", TREEBANK).fails("train t --language en -o t", 2, &["would replace this input"]);
    sandbox.write("ud/README.md", "").fails("train ud --language en -o m", 1, &["no .conllu file"]);
}
