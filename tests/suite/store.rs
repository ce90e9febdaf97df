//! The stored files: damage, versions, and readers beside writers.

use std::fs;

use mwu_index_core::Index;
use mwu_runtime::Resources;
use mwu_selector::{ExtractOptions, Method};

use crate::common::{Sandbox, with_slashes};
use crate::properties::cells;

const TEXT: &str = "Green/JJ tea/NN ,/, green/JJ tea/NN or/CC black/JJ tea/NN\n";

fn built() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", TEXT).ok("build c.txt -o i");
    sandbox
}

#[test]
fn opening_names_a_file_that_is_cut_short_or_missing() {
    let sandbox = built();
    assert_eq!(sandbox.files("i").len(), 8);
    for file in sandbox.files("i") {
        let bytes = fs::read(sandbox.path(&file)).unwrap();
        for len in [0, bytes.len() / 2, bytes.len() - 1] {
            sandbox.write(&file, &bytes[..len]).fails("count i tea", 1, &[&file, "damaged"]);
        }
        fs::remove_file(sandbox.path(&file)).unwrap();
        sandbox.fails("info i", 1, &[if file.ends_with("json") { "build again" } else { &file }]);
        sandbox.write(&file, bytes);
    }
}

#[test]
fn verify_names_a_file_with_any_byte_changed_and_no_answer_is_wrong() {
    let sandbox = built();
    let helas = ExtractOptions { method: Method::Helas(Default::default()), ..Default::default() };
    let open = || Index::open(&sandbox.path("i"), &Resources { threads: 1, ..Resources::default() });
    let (expected, mut random) = (cells(&open().unwrap(), &helas), fastrand::Rng::with_seed(5));
    for file in sandbox.files("i") {
        let bytes = fs::read(sandbox.path(&file)).unwrap();
        for at in (0..bytes.len()).step_by(if cfg!(windows) { 29 } else { 1 }) {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << random.u8(..8);
            sandbox.write(&file, damaged);
            let message = open().and_then(|index| index.verify()).unwrap_err().to_string();
            assert!(with_slashes(&message).contains(&file), "byte {at} of {file}: {message}");
            let Ok(index) = open() else { continue };
            for (query, count) in [("green tea", 2), ("tea _ black", 1), ("/JJ _ /CC", 1), ("_ tea/NN", 3)] {
                match index.parse_query(query, false).and_then(|query| index.count(&[query])) {
                    Ok(counts) => assert_eq!(counts, [count], "byte {at} of {file}"),
                    Err(error) => {
                        assert!(with_slashes(&error).contains(&file), "byte {at} of {file}: {error}")
                    }
                }
            }
            if mwu_selector::extract(&index, &helas).is_ok() {
                assert_eq!(cells(&index, &helas), expected, "byte {at} of {file}");
            }
        }
        sandbox.write(&file, bytes);
    }
}

#[test]
fn a_later_format_is_refused_by_its_number() {
    let sandbox = built();
    sandbox
        .write("i/manifest.json", sandbox.read("i/manifest.json").replace("\"version\":2", "\"version\":7"));
    sandbox.fails("info i", 1, &["version 7", "upgrade"]);
}

#[test]
fn force_replaces_a_damaged_index() {
    let sandbox = built();
    sandbox.write("i/manifest.json", "").ok("build c.txt -o i --force");
    assert_eq!(sandbox.count("green tea"), 2);
}

#[test]
fn a_reader_keeps_its_index_through_a_rebuild() {
    let sandbox = built();
    let index = Index::open(&sandbox.path("i"), &Resources::default()).unwrap();
    sandbox.ok("build HARBOUR -o i --force");
    assert_eq!(index.count(&[index.parse_query("green tea", false).unwrap()]).unwrap(), [2]);
    index.verify().unwrap();
    drop(index);
    sandbox.ok("build c.txt -o i --force");
    assert_eq!(sandbox.list("i"), ["generation-3", "manifest.json", "read.lock", "write.lock"]);
}

#[test]
fn an_append_leaves_the_old_shards_alone() {
    let sandbox = built();
    let shard = sandbox.path("i/generation-1/00001-0.words");
    let written = shard.metadata().unwrap().modified().unwrap();
    sandbox.write("d.txt", TEXT).ok("build d.txt -o i --append");
    assert_eq!((shard.metadata().unwrap().modified().unwrap(), sandbox.count("green tea")), (written, 4));
}

/// Each released format version keeps a small index in tests/stored, which must open in every later release.
#[cfg(unix)]
#[test]
fn the_stored_index_of_version_1_is_whole() {
    let sandbox = Sandbox::new();
    sandbox.shell(concat!("cp -r '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/version-1' i"));
    sandbox.ok("verify i");
    assert_eq!(["green tea", "either _ or", "/JJ tea/NN"].map(|query| sandbox.count(query)), [4, 2, 6]);
    assert_eq!(sandbox.ok("info i --documents"), "document\ttokens\ntea.txt\t16\ntea.txt\t16\n");
    assert!(sandbox.ok("extract i --method helas --min-freq 4").contains("\ngreen tea\tJJ NN\t4\t"));
    assert_eq!(sandbox.total("format_version"), 1);
    sandbox.write("c.txt", TEXT).fails("build c.txt -o i --append", 1, &["version 1", "--force"]);
}

/// It has two generations, and was built from a treebank with lemmas, spacing and fields, and `--xpos`.
#[cfg(unix)]
#[test]
fn the_stored_index_of_version_2_is_whole() {
    let sandbox = Sandbox::new();
    sandbox.shell(concat!("cp -r '", env!("CARGO_MANIFEST_DIR"), "/tests/stored/version-2' i"));
    sandbox.ok("verify i");
    assert_eq!(["green tea", "either _ or", "/JJ teas/NNS"].map(|query| sandbox.count(query)), [2, 2, 2]);
    assert!(sandbox.ok("count i 'green tea' --lemmas").ends_with("\t4\n"));
    assert_eq!(sandbox.ok("info i --fields"), "document\tfield\tvalue\ntea\tyear\t1999\nmore\tyear\t2004\n");
    assert!(sandbox.ok("count i '{tea}' --by folder --where year>2000").contains("\tnew\t2\t"));
    let line = sandbox.ok("concordance i either --top 1 --output-format table");
    assert!(line.contains("Green teas:  either  hot or \"iced\" green tea."), "{line}");
    assert!(sandbox.ok("extract i --method helas --lemmas").contains("\ngreen tea\t"));

    let more = "1\tgreen\tgreen\tADJ\tJJ\t_\t_\t_\t_\t_\n2\tteas\ttea\tNOUN\tNNS\t_\t_\t_\t_\t_\n";
    sandbox.write("c.conllu", more).ok("build c.conllu -o i --append");
    assert_eq!(sandbox.count("/JJ teas/NNS"), 3);
}
