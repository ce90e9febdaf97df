//! A small index with any bytes changed: opened, queried and verified.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use mwu_corpus::Input;
use mwu_index_core::{BuildOptions, Existing, Index};
use mwu_runtime::{Resources, Result};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzzed.mwu");

/// Two shards, which one sentence spans.
static RESOURCES: LazyLock<Resources> = LazyLock::new(|| Resources { threads: 1, task_memory: Some(1600), ..Resources::default() });

static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let text = &b"Green/JJ tea/NN ,/, green/JJ tea/NN or/CC black/JJ tea/NN is/VBZ hot/JJ green/JJ tea/NN\n"[..];
    let options = BuildOptions { existing: Existing::Replace, ..Default::default() };
    Index::build(vec![Input::Stream("text".into(), Box::new(text))], Path::new(ROOT), &options, &RESOURCES).unwrap();
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = list(Path::new(ROOT)).flat_map(|path| list(&path).chain([path.clone()]).collect::<Vec<_>>()).collect();
    paths.sort();
    paths.into_iter().filter_map(|path| Some((path.clone(), fs::read(path).ok().filter(|bytes| !bytes.is_empty())?))).collect()
});

fn use_index() -> Result<()> {
    let index = Index::open(Path::new(ROOT), &RESOURCES)?;
    let _ = index.info();
    let _ = index.snapshot().for_each_document(|_, _| Ok(()));
    for query in ["green tea", "tea _ black", "/JJ _ /CC", "_ tea/NN _ _ _"] {
        let _ = index.parse_query(query, false).and_then(|query| index.count(&[query]));
    }
    index.verify()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, edits)) = data.split_first() else { return };
    let (path, original) = &FILES[usize::from(choice) % FILES.len()];
    let mut bytes = original.clone();
    for &[high, low, value] in edits.as_chunks().0 {
        bytes[usize::from(u16::from_be_bytes([high, low])) % original.len()] = value;
    }
    let overwrite = |bytes: &[u8]| std::io::Write::write_all(&mut fs::File::options().write(true).open(path).unwrap(), bytes).unwrap();
    overwrite(&bytes);
    assert_eq!(use_index().is_ok(), bytes == *original);
    overwrite(original);
});
