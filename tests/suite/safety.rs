//! No command destroys a user's file, shows it to others, or counts it twice.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};
use std::time::Duration;

use mwu_corpus::{Input, ReadOptions, Reader};

use crate::common::Sandbox;

const TEXT: &str = "Green tea is hot. We like green tea.\n";

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Starts a command that waits for standard input, and returns the name of the file that it has begun in `folder`.
fn start(sandbox: &Sandbox, line: &str, folder: &str, prefix: &str) -> (Child, String) {
    let before = sandbox.list(folder);
    let child = sandbox.command(line).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let name = loop {
        let is_new = |name: &String| name.starts_with(prefix) && !before.contains(name);
        if let Some(name) = sandbox.list(folder).into_iter().find(is_new) {
            break name;
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    (child, format!("{folder}/{name}"))
}

#[test]
fn no_output_replaces_an_input_however_it_is_reached() {
    let sandbox = Sandbox::new();
    let files = [
        ("raw/a.txt", TEXT),
        ("real/b.txt", TEXT),
        ("columns/a.tsv", "Green\tJJ\tgreen\ntea\tNN\ttea\n"),
        ("dictionary", "多词单元 20 n\n"),
        ("units", "green tea\n"),
        ("map", "NN NOUN\n"),
    ];
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    symlink("../real/b.txt", sandbox.path("raw/b.txt")).unwrap();
    symlink("raw", sandbox.path("alias")).unwrap();
    fs::hard_link(sandbox.path("raw/a.txt"), sandbox.path("hard")).unwrap();
    sandbox.ok("build raw -o i");
    for line in [
        "annotate --units units raw -o raw/a.txt",
        "annotate --units units raw -o units",
        "extract raw -o alias/a.txt",
        "extract raw -o hard",
        "extract raw -o real/b.txt",
        "extract columns -o columns/a.tsv",
        "extract raw --dictionary dictionary -o dictionary",
        "extract raw --tagset map -o map",
        "extract i --lexicon units -o units",
        "extract i --method affinity --stopwords units -o units",
        "report raw -o raw/a.txt",
        "sweep columns -o columns/a.tsv",
        "count i --queries units -o units",
        "evaluate units --gold map -o map",
    ] {
        sandbox.fails(&format!("{line} --force"), 2, &["would replace this input"]);
    }
    for line in
        ["info i -o i/manifest.json", "extract raw -o i/read.lock", "extract i -o i/generation-1/u.tsv"]
    {
        sandbox.fails(&format!("{line} --force"), 2, &["part of an index"]);
    }
    for line in [
        "extract - -o raw/a.txt < raw/a.txt",
        "extract /dev/stdin -o raw/a.txt < raw/a.txt",
        "extract raw >> raw/a.txt",
        "info i >> i/manifest.json",
    ] {
        assert_eq!(sandbox.shell(&format!("mwu-index {line} || echo $?")), "2\n", "{line}");
    }
    files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text));
    sandbox.shell("mwu-index info i -o i/info.tsv; mwu-index info i -o i/info.tsv; mwu-index verify i");
}

#[test]
fn no_output_becomes_corpus() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.txt", TEXT).write("units", "is hot\n");
    let outputs = [
        "u[1].tsv",
        "u.csv",
        "u.txt",
        "u.jsonl",
        "u.tbx",
        "u3.tbx --output-format tbx3",
        "t --output-format table",
    ];
    let lines = outputs.map(|output| format!("extract c -o c/{output}"));
    for line in lines.iter().map(String::as_str).chain(["report c -o c/r.html"]) {
        let name = line.split(' ').nth(3).unwrap();
        let [first, second] = [(); 2].map(|()| {
            sandbox.ok(line);
            sandbox.read(name)
        });
        assert!(first.contains("green") && first == second, "{line}");
    }
    for flags in ["", "--format text --force"] {
        assert!(sandbox.succeed(&format!("build c -o i {flags}")).1.contains("Skipped 8 files"));
        assert_eq!((sandbox.count("green tea"), sandbox.total("documents")), (2, 1));
    }
    symlink("c", sandbox.path("alias")).unwrap();
    for output in ["c/joined.txt", "alias/joined.txt", "c/u.txt"] {
        sandbox.fails(&format!("annotate --units units c -o {output}"), 2, &[output, "put it outside c"]);
    }
    assert_eq!(sandbox.shell("mwu-index annotate --units units c > c/joined.txt || echo $?"), "2\n");
    (0..2).for_each(|_| _ = sandbox.ok("annotate --units units c --exclude joined.txt -o c/joined.txt"));
    assert_eq!(sandbox.read("c/joined.txt").matches("is_hot").count(), 1);
}

#[test]
fn only_force_replaces_decisions_or_a_read_only_file() {
    let sandbox = Sandbox::new();
    let review = "unit,decision\ngreen tea,accept\n";
    sandbox.write("a.txt", TEXT).write("review.csv", review).write("locked.tsv", "mine\n");
    set_mode(&sandbox, "locked.tsv", 0o400);
    sandbox.fails("extract a.txt -o review.csv", 2, &["review.csv", "decisions", "--force"]);
    sandbox.fails("extract a.txt -o locked.tsv", 2, &["locked.tsv", "read-only", "--force"]);
    assert_eq!([sandbox.read("review.csv"), sandbox.read("locked.tsv")], [review, "mine\n"]);
    (0..2).for_each(|_| _ = sandbox.ok("extract a.txt --lexicon review.csv -o round-2.csv"));
    for name in ["review.csv", "locked.tsv"] {
        sandbox.ok(&format!("extract a.txt -o {name} --force"));
        assert!(sandbox.read(name).contains("score"));
    }
    assert_eq!(mode(&sandbox, "locked.tsv"), 0o400);
}

#[test]
fn a_review_that_is_saved_while_the_command_runs_is_kept() {
    let sandbox = Sandbox::new();
    let (mut child, _) = start(&sandbox, "extract - -o units.csv", ".", ".mwu-scratch-");
    sandbox.write("units.csv", "unit,decision\ngreen tea,reject\n");
    child.stdin.take().unwrap().write_all(TEXT.as_bytes()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(sandbox.read("units.csv").contains("reject"));
}

#[test]
fn an_output_keeps_permissions_links_and_what_the_shell_opened() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", TEXT).write("private.html", "");
    set_mode(&sandbox, "private.html", 0o600);
    sandbox.ok("report a.txt -o private.html");
    assert_eq!(mode(&sandbox, "private.html"), 0o600);
    symlink("target.tsv", sandbox.path("link.tsv")).unwrap();
    sandbox.ok("extract a.txt -o link.tsv");
    let list = sandbox.read("target.tsv");
    sandbox.shell(
        "echo earlier > log; mwu-index extract a.txt -o /dev/stdout >> log
        mwu-index extract a.txt -o /dev/fd/3 3>> log",
    );
    assert_eq!(sandbox.read("log"), format!("earlier\n{list}{list}"));
}

#[test]
fn a_file_that_is_reached_twice_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox.write("c/v2/a.txt", "Green tea is hot.\n");
    let check = |inputs: &str| {
        let summary = sandbox.shell(&format!("mwu-index build -o i --force {inputs} 2>&1"));
        assert!(summary.contains("read already"), "{inputs}: {summary}");
        assert_eq!(sandbox.count("green tea"), 1, "{inputs}");
    };
    ["c c/v2/a.txt", "c/v2/a.txt c", "c ./c", "c/v2 c", "c - < c/v2/a.txt", "- c < c/v2/a.txt"]
        .into_iter()
        .for_each(check);
    for (name, target) in [("c/latest", "v2"), ("c/z", "v2"), ("c/z.txt", "v2/a.txt"), ("c/v2/up", "..")] {
        symlink(target, sandbox.path(name)).unwrap();
        check("c");
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    fs::hard_link(sandbox.path("c/v2/a.txt"), sandbox.path("c/b.txt")).unwrap();
    check("c");
}

#[test]
fn pipes_and_devices_in_a_folder_are_skipped_and_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.txt", TEXT).shell("mkfifo c/pipe; ln -s /dev/zero c/zeros");
    assert!(sandbox.succeed("build c -o i").1.contains("Skipped 2 files: c/pipe, c/zeros"));
    assert_eq!(sandbox.count("green tea"), 2);
}

#[test]
fn an_input_that_shrinks_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tok", "green tea\n".repeat(100_000));
    let mut reader =
        Reader::new(vec![Input::Path(sandbox.path("a.tok"))], ReadOptions::default(), &Default::default())
            .unwrap();
    assert!(reader.next_block().unwrap().is_some());
    sandbox.write("a.tok", "green tea\n");
    let error =
        std::iter::from_fn(|| reader.next_block().transpose()).find_map(Result::err).unwrap().to_string();
    assert!(error.contains("a.tok") && error.contains("shrank"), "{error}");
}

#[test]
fn scratch_is_private() {
    let sandbox = Sandbox::new();
    let (mut child, scratch) = start(&sandbox, "extract -", ".", ".mwu-scratch-");
    assert_eq!(mode(&sandbox, &scratch), 0o700);
    child.wait().unwrap();
}

#[test]
fn a_partial_output_goes_on_a_hangup_and_after_a_kill() {
    let sandbox = Sandbox::new();
    sandbox.write("units", "green tea\n").write("a.txt", TEXT).write("out/keep", "");
    let line = "annotate --units units - -o out/joined.txt";
    let (mut killed, left) = start(&sandbox, line, "out", ".mwu-partial-");
    killed.kill().and_then(|()| killed.wait()).unwrap();
    assert!(sandbox.path(&left).exists());

    let (mut living, partial) = start(&sandbox, line, "out", ".mwu-partial-");
    // More than a pipe holds, so the command is past opening its output.
    let mut input = living.stdin.take().unwrap();
    input.write_all(TEXT.repeat(10_000).as_bytes()).unwrap();
    sandbox.ok("extract a.txt -o out/units.tsv");
    assert!(!sandbox.path(&left).exists() && sandbox.path(&partial).exists());
    // Under nohup, the tests' children ignore hangups too.
    sandbox.shell(&format!("kill -HUP {0}; sleep 0.3; kill -TERM {0} || true", living.id()));
    let hangups_are_ignored = sandbox.shell("sh -c 'kill -HUP $$; echo ignored' || true") == "ignored\n";
    assert_eq!(living.wait().unwrap().code(), Some(if hangups_are_ignored { 143 } else { 129 }));
    assert_eq!(sandbox.list("out"), ["keep", "units.tsv"]);
}
