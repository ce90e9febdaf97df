//! Queries of indexes that have many blocks or many shards, under budgets that map, cache or only read them.

use fastrand::Rng;
use mwu_corpus::Input;
use mwu_index_core::{Flow, Index, Query};
use mwu_runtime::Resources;

use crate::common::{Sandbox, column};

/// Sentences of a few very frequent words, many rare ones and commas.
fn sentences(random: &mut Rng, count: usize) -> Vec<Vec<String>> {
    let word = |random: &mut Rng| match 2000f64.powf(random.f64()) as u32 {
        2 => ",".into(),
        rank => format!("w{rank}"),
    };
    (0..count).map(|_| (0..random.usize(8..30)).map(|_| word(random)).collect()).collect()
}

fn text(sentences: &[Vec<String>]) -> String {
    sentences.iter().map(|sentence| sentence.join(" ") + "\n").collect()
}

#[test]
fn counts_are_the_same_mapped_cached_and_read() {
    let (random, sandbox) = (&mut Rng::with_seed(2), Sandbox::new());
    let sentences = sentences(random, 5000);
    sandbox.write("c.txt", text(&sentences));
    let (mut queries, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..300 {
        let words = &sentences[random.usize(..sentences.len())][..random.usize(1..6)];
        let slots: Vec<_> = words.iter().map(|word| (random.u8(..3) > 0).then_some(&**word)).collect();
        let keep_punctuation = random.bool();
        let fits = |(slot, word): (&Option<&str>, &String)| {
            slot.is_none_or(|wanted| wanted == word) && (keep_punctuation || word != ",")
        };
        let windows = sentences.iter().flat_map(|sentence| sentence.windows(slots.len()));
        expected.push(windows.filter(|window| slots.iter().zip(*window).all(fits)).count() as u64);
        queries.push(Query::of_words(slots, keep_punctuation));
    }
    for task_memory in [None, Some(150_000)] {
        let mut options = mwu_index_core::BuildOptions::default();
        options.read.format = Some(mwu_corpus::Format::Tokens);
        let (input, resources) =
            (Input::Path(sandbox.path("c.txt")), Resources { task_memory, ..Default::default() });
        let (built, _) = Index::temporary(vec![input], &sandbox.path(""), &options, &resources).unwrap();
        assert_eq!(built.shard_count() > 16, task_memory.is_some(), "{} shards", built.shard_count());
        for memory in [1 << 30, 400_000, 0] {
            let index = built.with_resources(&Resources::for_data(memory));
            assert_eq!(index.count(&queries).unwrap(), expected, "{memory}");
            for (query, &expected) in queries.iter().zip(&expected).take(100) {
                let mut seen = 0;
                let count = |_: &mwu_index_core::Occurrence| {
                    seen += 1;
                    Ok(Flow::Continue(()))
                };
                index.for_each_occurrence(query, count).unwrap();
                let by_shard = index.count_by_shard(query).unwrap().iter().sum();
                assert_eq!([seen, by_shard], [expected; 2], "{memory}: {query:?}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn more_shards_than_the_budget_maps_need_few_open_files() {
    let sandbox = Sandbox::new();
    sandbox.write("c.txt", "green tea or black tea\n".repeat(12_000));
    let resources = Resources { task_memory: Some(4000), ..Default::default() };
    Index::build(
        vec![Input::Path(sandbox.path("c.txt"))],
        &sandbox.path("i"),
        &Default::default(),
        &resources,
    )
    .unwrap();
    assert!(sandbox.total("shards") > 300, "{}", sandbox.total("shards"));
    let counts = sandbox.shell("ulimit -n 32; mwu-index count i 'green tea' 'tea _ black' --memory 64M");
    assert_eq!(column(&counts, "freq"), ["12000"; 2]);
}

#[test]
fn long_words_sort_by_all_their_bytes_with_or_without_a_top() {
    let (sandbox, start) = (Sandbox::new(), "-".repeat(5000));
    let mut words = ["b", "", "~", "a", "!", "ab"].map(|end| format!("{start}{end}")).to_vec();
    words.extend([127, 128, 129].map(|len| "-".repeat(len)));
    sandbox.write("c.txt", words.iter().map(|word| format!("tea {word}\n")).collect::<String>());
    sandbox.ok("build c.txt --format tokens -o i");
    words.sort();
    assert!(column(&sandbox.ok("concordance i tea --sort right --width 1"), "right") == words);
    assert!(column(&sandbox.ok("concordance i tea --sort right --width 1 --top 5"), "right") == words[..5]);
}

#[test]
fn a_report_shows_examples_with_long_tokens_whole() {
    let (sandbox, long) = (Sandbox::new(), "x".repeat(9000));
    sandbox
        .write("c.txt", format!("{long}1 green tea\n{long}2 green tea\n"))
        .ok("build c.txt --format tokens -o i");
    let page = sandbox.ok("report i -o -");
    assert!(page.contains(&format!(
        "[[\"c.txt\",\"{long}1 \",\"green tea\",\"\"],[\"c.txt\",\"{long}2 \",\"green tea\",\"\"]]"
    )));
}
