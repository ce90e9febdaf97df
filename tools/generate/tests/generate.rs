//! Runs the binary as a user would.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mwu-generate"));
    command.args(args);
    command
}

fn generate(args: &[&str]) -> String {
    let output = command(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_seed_decides_the_bytes() {
    let with_seed = |seed| generate(&["--tokens", "20K", "--seed", seed]);
    assert_eq!(with_seed("7"), with_seed("7"));
    assert_ne!(with_seed("7"), with_seed("8"));
}

#[test]
fn the_token_count_is_exact() {
    for (count, expected) in [("0", 0), ("1", 1), ("37", 37), ("2k", 2_000), ("0.11M", 110_000)] {
        let text = generate(&["--tokens", count]);
        assert_eq!(text.split_whitespace().count(), expected);
        assert!(text.is_empty() || text.ends_with('\n'));
    }
}

#[test]
fn bad_counts_are_refused() {
    for count in ["", "M", "1.5", "1.2345K", "ten", "99999999999B"] {
        assert_eq!(command(&["--tokens", count]).output().unwrap().status.code(), Some(2), "{count}");
    }
}

#[test]
fn planted_counts_equal_a_recount() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("planted.tsv");
    let text = generate(&["--tokens", "500K", "--seed", "3", "--planted", path.to_str().unwrap()]);
    // A full stop stands for each line end, which no unit may span.
    let tokens = text.lines().flat_map(|line| line.split(' ').chain(["./."]));
    let words: Vec<_> = tokens.map(|token| token.rsplit_once('/').unwrap().0).collect();
    let fits = |(&slot, &word): (&&str, &&str)| match slot {
        "_" => word.contains(char::is_alphanumeric),
        _ => slot == word,
    };

    let tsv = fs::read_to_string(path).unwrap();
    let rows = tsv.strip_prefix("query\tfreq\n").unwrap();
    let mut total = 0;
    for (query, freq) in rows.lines().map(|row| row.split_once('\t').unwrap()) {
        let slots: Vec<_> = query.split(' ').collect();
        let found = words.windows(slots.len()).filter(|window| slots.iter().zip(*window).all(fits)).count();
        assert_eq!(found.to_string(), freq, "{query}");
        total += found;
    }
    assert_eq!(rows.lines().count(), 40);
    assert!(total > 200, "only {total} occurrences");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child =
        command(&["--tokens", "1B"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
