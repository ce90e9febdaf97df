//! The commands of the README and the tutorial, as a reader would type them.

use std::path::Path;

use crate::common::Sandbox;

/// Runs the `sh` blocks of a page in one shell, and returns what they print.
fn run_page(sandbox: &Sandbox, page: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    std::os::unix::fs::symlink(root.join("fixtures"), sandbox.path("fixtures")).unwrap();
    let text = std::fs::read_to_string(root.join(page)).unwrap();
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    // Only the installers are left out: this is `cargo test`, and tools/test-python installs the package.
    let is_run = |line: &&str| {
        !["cargo test", "cargo install", "pip install"].iter().any(|start| line.starts_with(start))
    };
    let lines: Vec<&str> = blocks.flat_map(str::lines).filter(is_run).collect();
    sandbox.shell(&lines.join("\n").replace("cargo run --release --", "mwu-index"))
}

#[test]
fn the_readme_works() {
    let sandbox = Sandbox::new();
    let printed = run_page(&sandbox, "README.md");
    let first = printed.split("\nquery\t").next().unwrap();
    assert!(
        ["\nclimate change\t", "\nset up\t", "\nin spite of\t"].iter().all(|unit| first.contains(unit)),
        "{first}"
    );
    assert!(printed.contains("\nwind farm\t5\n"), "{printed}");
    assert!(sandbox.read("review.html").contains("harbour master"));
}

#[test]
fn the_tutorial_leads_to_a_glossary_and_to_keywords() {
    let sandbox = Sandbox::new();
    let printed = run_page(&sandbox, "docs/tutorial.md");
    assert!(["\nset up\t", "\nin spite of\t", "\neither _ or\t"].iter().all(|unit| printed.contains(unit)));
    let (_, second) = printed.split_once("The Harbour_Master opposed the wind_farm.\n").unwrap();
    let expected = ["\nin spite of\t", "\tlog_ratio\n", "\nfishing\t", "\tset up\t", "\nfish*\tsea\t"];
    assert!(expected.iter().all(|text| second.contains(text)), "{second}");
    assert_eq!(sandbox.read("glossary.tbx").matches("<term>").count(), 4);
}
