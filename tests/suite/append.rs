//! An append gives what one build would, or is refused.

use crate::common::Sandbox;

const CONLLU: &str =
    "1\tGreen\tgreen\tADJ\tJJ\t_\t2\tamod\t_\t_\n2\tteas\ttea\tNOUN\tNNS\t_\t0\troot\t_\t_\n\n";
const CHINESE: &str = "我们研究多词单元抽取。\n";

/// Builds `i` from one copy of a text, and leaves another as `b`.
fn started(text: &[u8], flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a", text).write("b", text).write("words", "多词单元 20 n\n");
    sandbox.ok(&format!("build a -o i {flags}"));
    sandbox
}

#[test]
fn the_options_of_the_first_build_apply_and_are_shown() {
    for (text, flags, query, shown) in [
        (CONLLU.as_bytes(), "--xpos", "/JJ /NNS", "xpos\tyes"),
        (CONLLU.as_bytes(), "--lemmas", "green tea", "lemmas\tyes"),
        (CHINESE.as_bytes(), "--dictionary words", "多词单元/n", "model\tjieba with dictionary"),
        (CHINESE.as_bytes(), "--language ja", "我们", "language\tja"),
        (b"Green tea, please.", "--format tokens", "green tea,", "format\ttokens"),
        (b"caf\xe9 noir", "--encoding latin1", "café noir", "encoding\twindows-1252"),
        (b"x\tgreen\nx\ttea\n", "--columns _,word", "green tea", "columns\tword=2"),
        (br#"{"text": "no", "body": "green tea"}"#, "--text-field body", "green tea", "text_field\tbody"),
        (b"{\"text\": \"green tea\"}\noops\n", "--skip-errors", "green tea", "skip_errors\tyes"),
    ] {
        let sandbox = started(text, flags);
        sandbox.ok("build b -o i --append");
        assert_eq!(sandbox.count(query), 2, "{flags}");
        assert!(sandbox.ok("info i").contains(&format!("\n{shown}")), "{flags}");
    }
}

#[test]
fn options_that_would_give_other_tokens_are_refused() {
    for (text, first, second, named) in [
        (CONLLU, "", "--xpos", "--xpos"),
        (CHINESE, "", "--dictionary words", "--dictionary"),
        (CHINESE, "--language zh", "--language ja", "--language zh"),
        ("Green tea, please.", "", "--format tokens", "--format text"),
        ("Green tea, please.", "--format tokens", "--format text", "--format tokens"),
    ] {
        started(text.as_bytes(), first).fails(
            &format!("build b -o i --append {second}"),
            1,
            &[named, "--force"],
        );
    }
}

#[test]
fn a_dictionary_may_move_but_not_change() {
    let sandbox = started(CHINESE.as_bytes(), "--dictionary words");
    std::fs::rename(sandbox.path("words"), sandbox.path("moved")).unwrap();
    sandbox.fails("build b -o i --append", 1, &["words", "--dictionary"]);
    sandbox.write("words", "单元抽取\n").fails("build b -o i --append", 1, &["the same --dictionary"]);
    sandbox.ok("build b -o i --append --dictionary moved");
    assert_eq!(sandbox.count("多词单元/n"), 2);
}

#[test]
fn new_files_may_have_another_encoding_or_layout() {
    let sandbox = started(b"x\tcaf\xe9\tNN\n", "--encoding latin1 --columns _,word,tag");
    sandbox.write("c", "café/NN\n").ok("build c -o i --append --encoding utf-8 --format tagged");
    sandbox.ok("build b -o i --append");
    assert_eq!(sandbox.count("café/NN"), 3);
}

#[test]
fn what_was_excluded_stays_out_unless_it_is_named() {
    let sandbox = Sandbox::new();
    for name in ["old/a.txt", "old/a.bak", "new/b.txt", "new/b.bak"] {
        sandbox.write(name, "green tea\n");
    }
    sandbox.ok("build old -o i --exclude *.bak");
    sandbox.ok("build new -o i --append");
    assert_eq!(sandbox.count("green tea"), 2);
    sandbox.ok("build old/a.bak -o i --append");
    assert_eq!(sandbox.count("green tea"), 3);
}

#[test]
fn a_file_that_the_index_holds_is_refused_until_it_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.txt", "green tea\n").ok("build c -o i --dedupe");
    // These appends merge the first shard with others, and write some again without their repeats.
    for number in 0..8 {
        sandbox.write(&format!("{number}.txt"), format!("green tea\nw{number} tea\n"));
        sandbox.ok(&format!("build {number}.txt -o i --append"));
    }
    sandbox.write("c/a.txt", "green tea\n").write("c/b.txt", "white tea\n");
    for (input, named) in [("c", "c/a.txt"), ("c/../c/a.txt", "a.txt"), ("./3.txt", "3.txt")] {
        sandbox.fails(&format!("build {input} -o i --append"), 1, &[named, "already holds", "--exclude"]);
    }
    sandbox.write("c/a.txt", "black tea\n").ok("build c -o i --append");
    assert_eq!(sandbox.count("_ tea"), 11);
}

#[test]
fn many_appends_leave_few_shards() {
    let sandbox = started(b"green tea\n", "");
    for number in 0..40 {
        sandbox.write("b", format!("green tea {number}\n")).ok("build b -o i --append");
        assert!(sandbox.total("shards") <= 9, "append {number}");
    }
    assert_eq!((sandbox.count("green tea"), sandbox.total("documents")), (41, 41));
}

#[test]
fn text_without_lemmas_leaves_an_index_without_them() {
    let sandbox = started(CONLLU.as_bytes(), "");
    let (_, notes) = sandbox.write("c", "green/ADJ teas/NOUN\n").succeed("build c -o i --append");
    assert!(notes.contains("no lemmas, since c has none"), "{notes}");
    sandbox.fails("count i tea --lemmas", 1, &["no lemmas"]);
    assert_eq!(sandbox.count("green teas"), 2);
    for inputs in ["a c", "c a"] {
        assert!(sandbox.succeed(&format!("build {inputs} -o i --force")).1.contains("since c has none"));
    }
}
