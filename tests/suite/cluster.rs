//! Every stage through its file, as executors run it: backwards, and each task twice.

use std::path::Path;
use std::sync::{Arc, Mutex};

use mwu_corpus::{Input, ReadOptions};
use mwu_index_core::{BuildOptions, Index};
use mwu_runtime::cluster::{Cluster, LoadedStage, Outcome};
use mwu_runtime::{Resources, Result};
use mwu_selector::{
    AffinityOptions, ExtractOptions, Method, MethodChoices, MethodName, RankedOptions, SweepOptions, sweep,
};

use crate::common::{HARBOUR, Sandbox};
use crate::properties::cells;

struct Twice;

impl Cluster for Twice {
    fn slots(&self) -> usize {
        2
    }

    fn run(&self, _: &str, file: &Path, sizes: &[u64]) -> Result<Vec<Outcome>> {
        let stage = LoadedStage::open(file)?;
        let first: Vec<_> = (0..sizes.len()).rev().map(|task| stage.run(task).to_bytes()).collect();
        (0..sizes.len()).for_each(|task| _ = stage.run(task));
        first.iter().rev().map(|bytes| Outcome::from_bytes(bytes)).collect()
    }
}

/// Every task writes files, and those of the least tasks are too many for Wine.
const ROOM: usize = if cfg!(windows) { 6 } else { 1 };

pub fn on_cluster() -> Resources {
    Resources { cluster: Some(Arc::new(Twice)), task_memory: Some(100_000 * ROOM), ..Resources::default() }
}

fn build(sandbox: &Sandbox, corpus: &Path, options: &BuildOptions, resources: &Resources) -> Result<Index> {
    Index::temporary(vec![Input::Path(corpus.into())], &sandbox.path(""), options, resources)
        .map(|built| built.0)
}

fn harbour_lines() -> Vec<String> {
    let mut files: Vec<_> =
        Path::new(HARBOUR).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let text: String = files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    text.lines().map(String::from).collect()
}

fn documents(index: &Index) -> Vec<(String, u64)> {
    let mut all = Vec::new();
    let each = |name: &str, tokens| {
        all.push((name.to_owned(), tokens));
        Ok(())
    };
    index.snapshot().for_each_document(each).unwrap();
    all
}

#[test]
fn every_method_gives_what_one_machine_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("lexicon.txt", "wind farm\ncar park\n").write("map.txt", "NN NOUN\n");
    sandbox.write("odd.txt", harbour_lines().join("\n").replace('/', "/Z").repeat(2));
    sandbox.write("general.tok", "wind farm\nof course\n").ok("build general.tok -o general");
    let (lexicon, reference) = (Some(sandbox.path("lexicon.txt")), Some(sandbox.path("general")));
    let methods = [
        Method::Ranked(RankedOptions { gaps: true, ..Default::default() }).into(),
        ExtractOptions {
            lexicon,
            sort: Some("freq".into()),
            ..Method::Ranked(RankedOptions { reference, ..Default::default() }).into()
        },
        ExtractOptions { pattern: Some(". .+".into()), ..Method::Helas(Default::default()).into() },
        Method::Affinity(AffinityOptions { min_freq: 3, ..Default::default() }).into(),
    ];
    for (corpus, dedupe) in [(Path::new(HARBOUR), false), (&sandbox.path("odd.txt"), true)] {
        let options = BuildOptions { dedupe, ..Default::default() };
        let [here, there] = [Resources::default(), on_cluster()]
            .map(|resources| build(&sandbox, corpus, &options, &resources).unwrap());
        assert!(there.info().unwrap().shards > 10 / ROOM);
        assert_eq!(
            (there.snapshot().totals(), documents(&there)),
            (here.snapshot().totals(), documents(&here))
        );
        for options in &methods {
            let rows = cells(&here, options);
            assert!(rows.len() > 10 && cells(&there, options) == rows, "{options:?}");
        }
        let units = |index| sweep(index, &SweepOptions::default()).unwrap().units;
        assert_eq!(units(&there), units(&here));
    }
}

#[test]
fn a_file_that_was_read_in_splits_is_known_again() {
    let sandbox = Sandbox::new();
    let (text, path) = (harbour_lines().join("\n"), sandbox.path("all.txt"));
    sandbox.write("all.txt", &text);
    Index::build(vec![(&path).into()], &sandbox.path("i"), &BuildOptions::default(), &on_cluster()).unwrap();
    sandbox.fails("build all.txt -o i --append", 1, &["all.txt", "already holds"]);
    let middle = text.len() / 2 + text[text.len() / 2..].find(" the/").unwrap();
    sandbox.write("all.txt", [&text[..middle], " one", &text[middle + 4..]].concat());
    sandbox.ok("build all.txt -o i --append");
}

/// Runs each task once, and keeps the sizes of those that count ngrams.
#[derive(Default)]
struct Watch(Mutex<Vec<Vec<u64>>>);

impl Cluster for Watch {
    fn slots(&self) -> usize {
        2
    }

    fn run(&self, step: &str, file: &Path, sizes: &[u64]) -> Result<Vec<Outcome>> {
        if ["Finding candidates", "Counting ngrams"].contains(&step) {
            self.0.lock().unwrap().push(sizes.to_vec());
        }
        let stage = LoadedStage::open(file)?;
        Ok((0..sizes.len()).map(|task| stage.run(task)).collect())
    }
}

#[test]
fn a_common_word_is_shared_among_tasks() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut token = |at: usize| match random.usize(..40) {
        _ if at % 3 == 1 => format!("the/{}", ["DT", "RB"][usize::from(random.u8(..9) == 0)]),
        word => format!("w{word}/{}{}", ["NN", "JJ", "IN"][word % 3], if at % 9 == 8 { "\n" } else { "" }),
    };
    let text = (0..6000).map(&mut token).collect::<Vec<_>>().join(" ");
    let (sandbox, watch) = (Sandbox::new(), Arc::new(Watch::default()));
    let corpus = sandbox.write("c.txt", text).path("c.txt");
    let shared =
        Resources { cluster: Some(watch.clone()), task_memory: Some(20_000 * ROOM), ..Resources::default() };
    let [here, there] = [Resources::default(), shared]
        .map(|resources| build(&sandbox, &corpus, &BuildOptions::default(), &resources).unwrap());
    for (method, gaps) in [(MethodName::Ranked, false), (MethodName::Ranked, true), (MethodName::Helas, true)]
    {
        let options: ExtractOptions =
            MethodChoices { method, gaps, ..Default::default() }.resolve().unwrap().into();
        let rows = cells(&here, &options);
        assert!(rows.len() > 10 && cells(&there, &options) == rows, "{options:?}");
        let sizes = watch.0.lock().unwrap().pop().unwrap();
        assert!(sizes.iter().all(|&size| size < 1000), "`the` has 2,000 windows: {sizes:?}");
    }
}

#[test]
fn files_are_cut_only_where_the_cut_does_not_show() {
    let lines = harbour_lines();
    let tokens = |line: &'_ String| -> Vec<(String, String)> {
        line.split(' ')
            .map(|item| item.rsplit_once('/').unwrap())
            .map(|(word, tag)| (word.into(), tag.into()))
            .collect()
    };
    let words = |line| tokens(line).into_iter().map(|token| token.0).collect::<Vec<_>>().join(" ");
    let columns =
        |line, row: &dyn Fn(&(String, String)) -> String| tokens(line).iter().map(row).collect::<String>();
    let all = |each: &dyn Fn(usize) -> String| (0..lines.len()).map(each).collect::<String>();
    let tagged = lines.join("\r\n");
    let files: [(&str, Vec<u8>, bool); 7] = [
        ("c.txt", format!("\u{feff}{tagged}").into(), true),
        (
            "c.vrt",
            all(&|at| format!("<doc id=\"{at}\">\n{}", columns(&lines[at], &|(w, t)| format!("{w}\t{t}\n"))))
                .into(),
            true,
        ),
        (
            "c.conllu",
            all(&|at| columns(&lines[at], &|(w, t)| format!("1\t{w}\t_\t{t}\t_\t_\t_\t_\t_\t_\n")) + "\n")
                .into(),
            true,
        ),
        (
            "c.jsonl",
            all(&|at| serde_json::json!({"id": at, "text": words(&lines[at])}).to_string() + "\n").into(),
            true,
        ),
        ("raw.txt", all(&|at| words(&lines[at]).replace(" .", ".").replace(" ,", ",") + "\n").into(), false),
        (
            "c16.txt",
            "\u{feff}".encode_utf16().chain(tagged.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
            false,
        ),
        ("c.txt.zst", zstd::encode_all(tagged.as_bytes(), 1).unwrap(), false),
    ];
    for (name, bytes, is_cut) in files {
        let sandbox = Sandbox::new();
        let path = sandbox.write(name, bytes).path(name);
        let mut reader = mwu_corpus::Reader::new(
            vec![Input::Path(path.clone())],
            ReadOptions::default(),
            &Resources::default(),
        )
        .unwrap();
        let mut splits = Vec::new();
        let keep = |split| -> Result<()> {
            splits.push(split);
            Ok(())
        };
        reader.split(2000, keep).unwrap();
        assert_eq!(splits.len() > 1, is_cut, "{name}");
        let [here, there] = [Resources::default(), on_cluster()]
            .map(|resources| build(&sandbox, &path, &BuildOptions::default(), &resources).unwrap());
        assert_eq!(
            (there.snapshot().totals(), documents(&there)),
            (here.snapshot().totals(), documents(&here)),
            "{name}"
        );
        assert!(
            cells(&there, &ExtractOptions::default()) == cells(&here, &ExtractOptions::default()),
            "{name}"
        );
    }
}

#[test]
fn bad_input_gives_the_same_error_and_leaves_no_index() {
    let sandbox = Sandbox::new();
    let rows = "1\ttea\t_\tNN\t_\t_\t_\t_\t_\t_\r\n\r\n".repeat(12_000);
    sandbox.write("malformed/c.conllu", format!("{rows}2\tbroken\n{rows}3\tbroken\n"));
    sandbox.write("undecodable/c.conllu", [rows.as_bytes(), b"\xff\n", rows.as_bytes()].concat());
    sandbox.write("mixed/a.conllu", &rows).write("mixed/b.tok", "green tea\n").write("empty/a.txt", "\n");
    for corpus in ["malformed", "undecodable", "mixed", "empty"] {
        let [here, there] = [Resources::default(), on_cluster()].map(|resources| {
            let inputs = vec![Input::Path(sandbox.path(corpus))];
            Index::build(inputs, &sandbox.path("i"), &BuildOptions::default(), &resources)
                .unwrap_err()
                .to_string()
        });
        assert_eq!(there, here);
        assert_eq!(sandbox.list(""), ["empty", "malformed", "mixed", "undecodable"]);
    }
}
