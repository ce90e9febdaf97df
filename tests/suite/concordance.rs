//! Concordances, examples and collocates against brute force, and as users see them.

use std::collections::BTreeMap;

use fastrand::Rng;
use mwu::{RowSink, Value};
use mwu_evidence::{
    CollocateOptions, ConcordanceOptions, ExampleOptions, Side, collocates, concordance, examples,
};
use mwu_index_core::{Index, Query};
use mwu_runtime::{Error, Resources, Result};
use mwu_selector::measures::Contingency;

use crate::brute_force::{Corpus, Slot, Token, is_word};
use crate::common::{Sandbox, column};
use crate::properties::{random_query, random_resources};

/// The rows of a table, as text.
pub struct Collected(Vec<Vec<String>>);

impl RowSink for Collected {
    fn header(&mut self, _: &[impl AsRef<str>]) -> Result<()> {
        Ok(())
    }

    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Value<'a>>) -> Result<()> {
        self.0.push(cells.into_iter().map(crate::properties::cell).collect());
        Ok(())
    }
}

pub fn collect<T>(run: impl FnOnce(&mut Collected) -> Result<T>) -> Vec<Vec<String>> {
    let mut rows = Collected(Vec::new());
    run(&mut rows).unwrap();
    rows.0
}

/// Often in tiny shards, which are then read instead of mapped half of the time.
pub fn random_index(corpus: &Corpus, random: &mut Rng) -> Index {
    let mut resources = random_resources(random);
    if resources.task_memory.is_some() && random.bool() {
        resources.memory = 0;
    }
    corpus.index(&resources)
}

/// Capitalises some words, so that spellings differ from words.
fn respelled(corpus: &Corpus, random: &mut Rng) -> Corpus {
    let mut documents = corpus.documents.clone();
    for (word, _) in documents.iter_mut().flatten().flatten().filter(|_| random.u8(..6) == 0) {
        word.make_ascii_uppercase();
    }
    Corpus { documents, tagged: corpus.tagged }
}

fn fits(slots: &[Slot], tokens: &[Token], keep_punctuation: bool) -> bool {
    slots.iter().zip(tokens).all(|((word, tag), token)| {
        (keep_punctuation || is_word(&token.0))
            && word.is_none_or(|word| word.eq_ignore_ascii_case(&token.0))
            && tag.is_none_or(|tag| tag == token.1)
    })
}

/// Each match's row, and the ordinal of its first token.
fn lines(
    corpus: &Corpus,
    slots: &[Slot],
    keep_punctuation: bool,
    width: usize,
) -> (Vec<Vec<String>>, Vec<usize>) {
    let (mut found, mut before_document) = (Vec::new(), 0);
    for (number, document) in corpus.documents.iter().enumerate() {
        let (words, mut before): (Vec<_>, _) =
            (document.iter().flatten().map(|token| &*token.0).collect(), 0);
        for sentence in document {
            for (start, window) in (before..).zip(sentence.windows(slots.len())) {
                let end = start + slots.len();
                let cells =
                    [start.saturating_sub(width)..start, start..end, end..words.len().min(end + width)];
                let row = [format!("d{number}")].into_iter().chain(cells.map(|range| words[range].join(" ")));
                found.extend(
                    fits(slots, window, keep_punctuation).then(|| (row.collect(), before_document + start)),
                );
            }
            before += sentence.len();
        }
        before_document += words.len();
    }
    found.into_iter().unzip()
}

fn rows(index: &Index, query: &Query, options: &ConcordanceOptions) -> Vec<Vec<String>> {
    collect(|each| concordance(index, query, options, |row| each.row(row.cells())))
}

#[test]
fn concordances_and_examples_equal_brute_force() {
    let (mut compared, mut thinned) = (0, 0);
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let plain = Corpus::random(random, 30);
        let corpus = respelled(&plain, random);
        let (index, whole) = (random_index(&corpus, random), corpus.index(&Resources::default()));
        for _ in 0..12 {
            let ((slots, text), keep_punctuation, width) =
                (random_query(&plain, random), random.bool(), random.usize(1..9));
            let (query, context) =
                (index.parse_query(&text, keep_punctuation).unwrap(), format!("seed {seed}: {text}"));
            let (mut wanted, starts) = lines(&corpus, &slots, keep_punctuation, width);
            let options = ConcordanceOptions { width, ..Default::default() };
            assert_eq!(rows(&index, &query, &options), wanted, "{context}");
            assert_eq!(
                index.count(std::slice::from_ref(&query)).unwrap(),
                [wanted.len() as u64],
                "{context}"
            );
            compared += wanted.len();

            let sampled = ConcordanceOptions { sample: Some(4), seed, ..options.clone() };
            let (sample, mut all) = (rows(&index, &query, &sampled), wanted.iter());
            assert_eq!(sample, rows(&whole, &query, &sampled), "{context}");
            assert!(
                sample.len() == wanted.len().min(4) && sample.iter().all(|row| all.any(|other| other == row))
            );

            let (bins, tokens) = (random.usize(1..40), corpus.documents.concat().concat().len());
            let wishes = ExampleOptions { per_query: 3, width, bins, ..Default::default() };
            // So many are shared among threads, where there is memory for those.
            let mut batch = examples(&index, &vec![query.clone(); 64], &wishes).unwrap();
            let (found, mut spread) = (batch.remove(0), vec![0; bins]);
            assert!(batch.iter().all(|same| *same == found), "{context}");
            starts.iter().for_each(|start| spread[start * bins / tokens] += 1);
            assert_eq!((found.freq, &found.spread), (wanted.len() as u64, &spread), "{context}");
            let shown = wanted.len().min(3);
            let lines: Vec<_> = found.into_lines(&index, &query, &wishes).map(Result::unwrap).collect();
            assert_eq!(lines.len(), shown, "{context}");
            for (place, line) in lines.into_iter().enumerate() {
                let row = [line.document, line.left, line.node.concat(), line.right];
                let unspaced =
                    |row: &[String]| row.iter().map(|cell| cell.replace(' ', "")).collect::<Vec<_>>();
                let stride = wanted.len().div_ceil(32 * 3).next_power_of_two();
                let middle = &wanted[(2 * place + 1) * wanted.len() / (2 * shown) / stride * stride];
                thinned += usize::from(stride > 1);
                // An example stops at the ends of its sentence.
                let (wanted, found) = (unspaced(middle), unspaced(&row));
                assert_eq!([&wanted[0], &wanted[2]], [&found[0], &found[2]], "{context}");
                assert!(wanted[1].ends_with(&found[1]) && wanted[3].starts_with(&found[3]), "{context}");
            }

            let (side, top) = ([Side::Left, Side::Right][random.usize(..2)], random.usize(..60));
            wanted.sort_by_key(|row| match side {
                Side::Left => row[1].split_whitespace().rev().map(str::to_lowercase).collect::<Vec<_>>(),
                Side::Right => row[3].split_whitespace().map(str::to_lowercase).collect(),
            });
            wanted.truncate(top);
            let options = ConcordanceOptions { sort: Some(side), top: Some(top as u64), ..options };
            assert_eq!(rows(&index, &query, &options), wanted, "{context}");
        }
    }
    assert!(
        compared > 1000 && thinned > 0,
        "only {compared} rows were compared, {thinned} of frequent queries"
    );
}

#[test]
fn collocates_equal_brute_force() {
    let mut compared = 0;
    for seed in 0..25 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus::random(random, 30);
        let index = random_index(&corpus, random);
        for _ in 0..12 {
            let ((slots, text), keep_punctuation) = (random_query(&corpus, random), random.bool());
            let (left, right, fillers, min_freq) =
                (random.usize(..4), random.usize(1..4), random.bool(), random.u64(1..3));
            let is_counted = |place: &usize| {
                place
                    .checked_sub(left)
                    .and_then(|at| slots.get(at))
                    .is_none_or(|slot| fillers && slot.0.is_none())
            };
            let places: Vec<usize> = (0..left + slots.len() + right).filter(is_counted).collect();
            let mut counts: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
            for segment in corpus.segments(keep_punctuation) {
                for (start, _) in
                    segment.windows(slots.len()).enumerate().filter(|(_, window)| fits(&slots, window, true))
                {
                    for (position, place) in places.iter().enumerate() {
                        if let Some((word, _)) =
                            (start + place).checked_sub(left).and_then(|at| segment.get(at))
                        {
                            counts.entry(word).or_insert(vec![0; places.len()])[position] += 1;
                        }
                    }
                }
            }
            let (first, positions) = (counts.values().flatten().sum(), places.len() as u64);
            let total = positions * corpus.count(&[(None, None)], keep_punctuation);
            let mut wanted = Vec::new();
            for (word, counts) in counts.iter().filter(|(_, counts)| counts.iter().sum::<u64>() >= min_freq) {
                let (both, freq) =
                    (counts.iter().sum(), corpus.count(&[(Some(word), None)], keep_punctuation));
                let table = Contingency { both, first, second: freq * positions, total };
                assert!(
                    both <= table.second && first + table.second - both <= total,
                    "{table:?} is no table"
                );
                let measures = [table.log_dice(), table.npmi(), table.log_likelihood(), table.t_score()];
                let numbers = [both as f64, freq as f64]
                    .into_iter()
                    .chain(measures)
                    .chain(counts.iter().map(|&count| count as f64));
                wanted.push((word, numbers.collect::<Vec<_>>()));
            }
            let (sort, at) = [("freq", 0), ("log_dice", 2), ("t_score", 5)][random.usize(..3)];
            wanted.sort_by(|(_, a), (_, b)| (b[at], b[0]).partial_cmp(&(a[at], a[0])).unwrap());
            let wanted: Vec<Vec<String>> = wanted
                .iter()
                .map(|(word, numbers)| {
                    [word.to_string()].into_iter().chain(numbers.iter().map(f64::to_string)).collect()
                })
                .collect();
            let (left, right, min_freq, sort) = (Some(left), Some(right), Some(min_freq), sort.into());
            let options = CollocateOptions { left, right, fillers, min_freq, sort, ..Default::default() };
            let query = index.parse_query(&text, keep_punctuation).unwrap();
            assert_eq!(
                collect(|each| collocates(&index, &query, &options, |row| each.row(row.cells()))),
                wanted,
                "seed {seed}: {text}"
            );
            compared += wanted.len();
        }
    }
    assert!(compared > 500, "only {compared} rows were compared");
}

#[test]
fn a_concordance_stops_when_it_is_cancelled() {
    struct Stopped;
    impl mwu_runtime::Progress for Stopped {
        fn begin(&self, _: &str, _: Option<u64>, _: &str) {}
        fn advance(&self, _: u64) {}
        fn cancelled(&self) -> bool {
            true
        }
    }
    let built = Corpus::random(&mut Rng::with_seed(1), 5).index(&Resources::default());
    let resources = Resources { progress: Some(std::sync::Arc::new(Stopped)), ..Default::default() };
    let index = Index::of_snapshot(built.snapshot().clone(), &resources);
    let result = concordance(&index, &Query::of_words([None], true), &Default::default(), |_| Ok(()));
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn hostile_text_stays_text() {
    let sandbox = Sandbox::new();
    // Windows allows no control character in a name.
    let name = if cfg!(windows) { "a b.txt" } else { "a\tb\x1b.txt" };
    sandbox.write(name, "=SUM(A1) tea @x\x1b[2J\x07 y\u{202e}z\n").write("b.txt", "=SUM(A1) tea\n");
    sandbox.ok(&format!("build '{name}' b.txt --format tokens -o i"));
    assert!(sandbox.ok("concordance i tea --output-format csv").contains(",\"'=SUM(A1)\",tea,\"'@x"));
    assert!(sandbox.ok("collocates i tea --output-format csv").contains("\n\"'=sum(a1)\",2,"));
    assert!(sandbox.ok("concordance i tea").lines().all(|line| line.split('\t').count() == 4));
    for command in ["concordance i tea", "collocates i tea --min-freq 1", "explain i 'tea @x\x1b[2J\x07'"] {
        let view = sandbox.ok(&format!("{command} --output-format table"));
        assert!(view.contains("@x\\u{1b}[2"), "{view}");
        assert!(!view.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{view}");
    }
}

#[cfg(unix)]
#[test]
fn chinese_is_aligned_on_the_node_and_fits_the_screen() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "我们 大家 每天 早上 都 喜欢 喝 绿 茶 。 他们 每天 晚上 都 不 喜欢 喝\n")
        .write("b", "OK ， 绿 茶\n");
    sandbox.ok("build a b --format tokens -o i");
    let view = sandbox.shell("COLUMNS=40 mwu-index concordance i 绿茶 --output-format table");
    assert_eq!(view, "a   …早上都喜欢喝  绿茶  。他们每天晚上…\nb            OK，  绿茶\n");
}

#[test]
fn an_index_of_lemmas_shows_the_forms() {
    let sandbox = Sandbox::new();
    let line = |id, form, lemma| format!("{id}\t{form}\t{lemma}\tX\t_\t_\t0\t_\t_\t_\n");
    sandbox.write("a.conllu", line(1, "She", "she") + &line(2, "gave", "give") + &line(3, "up", "up"));
    sandbox.ok("build a.conllu --lemmas -o i");
    let rows = sandbox.ok("concordance i 'give up'");
    assert_eq!([column(&rows, "left"), column(&rows, "node")], [["She"], ["gave up"]]);
}

#[test]
fn a_gapped_query_lists_its_fillers_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "take either tea or milk\neither tea or water\n").ok("build a --format tokens -o i");
    let words = |flags: &str| {
        column(&sandbox.ok(&format!("collocates i 'either _ or' {flags}")), "collocate").join(" ")
    };
    assert_eq!(words(""), "tea");
    assert_eq!(words("--window 1"), "tea milk take water");
    assert_eq!(words("--no-fillers --left 1"), "");
    assert_eq!(words("--no-fillers --left 1 --min-freq 1"), "take");
    sandbox.fails("collocates i tea --sort size", 2, &["--sort", "log_dice"]);
    sandbox.fails("collocates i tea --window 0", 2, &["--window"]);
    sandbox.fails("concordance i tea --width 1000", 2, &["--width", "200"]);
}
