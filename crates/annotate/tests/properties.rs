//! Random corpora and lists, cut into sheets of every size.

use std::cmp::Reverse;
use std::io::Cursor;
use std::sync::Arc;

use fastrand::Rng;
use mwu_annotate::{AnnotateOptions, MatchOptions, OutputFormat, Units, annotate, undo};
use mwu_corpus::{Format, Input, ReadOptions};
use mwu_runtime::{Error, Progress, Resources, Result};
use serde_json::{Value, json};

const PLAIN: [&str; 7] = ["a", "b", "c", "A", ",", "绿", "茶"];
const ODD: [&str; 12] =
    ["a", "b", "B", "a_b", "_", "\\", "a\\", "绿茶", "茶。", "か\u{3099}", "a\u{ad}b", "\"\u{1b}\u{9b}😀"];
const SPACES: [&str; 12] = [" ", " ", " ", " ", "", "  ", "\t", "\n", "\r\n", "\u{3000}", "\u{200b}", ". "];

fn pick<'a>(random: &mut Rng, items: &[&'a str]) -> &'a str {
    items[random.usize(..items.len())]
}

fn list(random: &mut Rng, words: &[&str]) -> Vec<String> {
    let unit = |random: &mut Rng| {
        let mut unit: Vec<_> = (0..random.usize(1..5)).map(|_| pick(random, words)).collect();
        if random.u8(..3) == 0 {
            unit.insert(random.usize(..=unit.len()), "_");
        }
        unit.join(" ")
    };
    (0..random.usize(1..25)).map(|_| unit(random)).collect()
}

fn odd_case(random: &mut Rng) -> (String, Units) {
    let text: String =
        (0..random.usize(..150)).flat_map(|_| [pick(random, &ODD), pick(random, &SPACES)]).collect();
    let list = list(random, &["a", "b", "a\\_b", "\\_", "\\\\", "绿", "茶", "が", "ab"]);
    (format!("a {text}"), Units::from_lines(list, MatchOptions::default()).unwrap())
}

fn options(input: Format, format: OutputFormat) -> AnnotateOptions {
    let read = ReadOptions { format: Some(input), language: "ja".parse().ok(), ..Default::default() };
    AnnotateOptions { read, format, ..Default::default() }
}

fn try_run(text: &str, units: &Units, options: &AnnotateOptions, resources: &Resources) -> Result<String> {
    let (input, mut out) = (Input::Stream("in".into(), Box::new(Cursor::new(text.to_owned()))), Vec::new());
    annotate(vec![input], units, options, resources, |bytes| {
        out.extend(bytes);
        Ok(())
    })?;
    Ok(String::from_utf8(out).unwrap())
}

/// The output, which must be the same from tiny sheets on several threads.
fn run(text: &str, units: &Units, options: &AnnotateOptions) -> String {
    let usual = Resources::for_data(50 << 20);
    let tiny = Resources {
        threads: 3,
        task_memory: Some(500 * (1 + text.len() % 7)),
        ..Resources::for_data(1 << 30)
    };
    let [usual, tiny] = [usual, tiny].map(|resources| try_run(text, units, options, &resources).unwrap());
    assert_eq!(usual, tiny);
    usual
}

/// Where `unit` ends, if it matches from `start` on.
fn end_of(unit: &str, tokens: &[&str], start: usize, keep_punctuation: bool) -> Option<usize> {
    let (unit, mut at) = (unit.to_lowercase(), start);
    for word in unit.split(' ') {
        let token = tokens.get(at)?.to_lowercase();
        (if word == "_" { keep_punctuation || token != "," } else { token == word }).then_some(())?;
        at += 1;
    }
    Some(at)
}

#[test]
fn matches_are_those_of_brute_force() {
    let (mut random, mut total) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let (list, keep_punctuation) = (list(&mut random, &PLAIN), random.bool());
        let units =
            Units::from_lines(&list, MatchOptions { keep_punctuation, ..Default::default() }).unwrap();
        let tokens: Vec<_> = (0..random.usize(1..120)).map(|_| pick(&mut random, &PLAIN)).collect();
        let mut all = Vec::new();
        for (place, unit) in list.iter().enumerate() {
            let ends = (0..tokens.len())
                .filter_map(|start| Some((start, end_of(unit, &tokens, start, keep_punctuation)?)));
            all.extend(ends.map(|(start, end)| (Reverse(end - start), place, start, end)));
        }
        all.sort();
        let mut chosen: Vec<(usize, usize, &str)> = Vec::new();
        for (_, place, start, end) in all {
            if chosen.iter().all(|other| other.1 <= start || end <= other.0) {
                chosen.push((start, end, &list[place]));
            }
        }
        chosen.sort();
        let found =
            units.find(&tokens).into_iter().map(|found| (found.start, found.end, units.unit(found.rank)));
        assert_eq!(found.collect::<Vec<_>>(), chosen);
        let streamed = run(&tokens.join(" "), &units, &options(Format::Tokens, OutputFormat::Text));
        assert_eq!(streamed, units.join(&tokens, "_").join(" "));
        total += chosen.len();
    }
    assert!(total > 3000);
}

#[test]
fn a_sentence_over_several_blocks_is_matched_as_a_whole() {
    let mut random = Rng::with_seed(2);
    let units =
        Units::from_lines(["b c", "a b", "c a", "a a", "b _ b", "c c c a"], MatchOptions::default()).unwrap();
    let tokens: Vec<_> = (0..400_000).map(|_| pick(&mut random, &PLAIN[..3])).collect();
    let (text, resources) = (tokens.join(" "), Resources { threads: 2, ..Resources::for_data(1 << 30) });
    for format in [Format::Tokens, Format::Text] {
        let joined = try_run(&text, &units, &options(format, OutputFormat::Text), &resources).unwrap();
        assert!(joined == units.join(&tokens, "_").join(" "));
    }
    let records = try_run(&text, &units, &options(Format::Tokens, OutputFormat::Jsonl), &resources).unwrap();
    assert!(records.lines().count() > 2);
    assert_eq!(records.matches("\"rank\"").count(), units.find(&tokens).len());
}

#[test]
fn undoing_gives_back_the_input() {
    let (mut random, mut changed) = (Rng::with_seed(3), 0);
    for _ in 0..300 {
        let ((text, units), escape) = (odd_case(&mut random), random.bool());
        let format = [Format::Text, Format::Tokens, Format::Tagged][random.usize(..3)];
        let with_tag = |item: &str| match item.split_at(item.trim_end().len()) {
            (word, space) if format == Format::Tagged && !word.is_empty() => format!("{word}/NN{space}"),
            _ => item.to_owned(),
        };
        let text: String = text.split_inclusive(char::is_whitespace).map(with_tag).collect();
        let joiner = if escape { '_' } else { '‿' };
        let options =
            AnnotateOptions { escape, joiner: joiner.into(), ..options(format, OutputFormat::Text) };
        let joined = run(&text, &units, &options);
        assert_eq!(undo(&joined, joiner, format == Format::Text, escape), text, "{joined:?}");
        changed += usize::from(joined.contains('‿'));
    }
    assert!(changed > 50);
}

#[test]
fn offsets_slice_back_to_the_unit() {
    let (mut random, mut total) = (Rng::with_seed(4), 0);
    let slice = |text: &str, start: &Value, end: u64| -> String {
        text.chars().take(end as usize).skip(start.as_u64().unwrap() as usize).collect()
    };
    for _ in 0..200 {
        let (text, units) = odd_case(&mut random);
        let format = [Format::Text, Format::Tokens, Format::Jsonl][random.usize(..3)];
        let input = if format == Format::Jsonl {
            format!("{}\n", json!({"text": text})).repeat(2)
        } else {
            text.clone()
        };
        run(&input, &units, &options(format, OutputFormat::Conllu));
        for line in run(&input, &units, &options(format, OutputFormat::Jsonl)).lines() {
            assert!(!line.contains(char::is_control));
            let record: Value = serde_json::from_str(line).unwrap();
            let sentence = record["text"].as_str().unwrap();
            let end = record["offset"].as_u64().unwrap() + sentence.chars().count() as u64;
            assert_eq!(slice(&text, &record["offset"], end), sentence);
            for unit in record["units"].as_array().unwrap() {
                let pieces = unit["pieces"].as_array().unwrap().iter();
                let typed: String =
                    pieces.map(|piece| slice(sentence, &piece[0], piece[1].as_u64().unwrap())).collect();
                let typed = typed.replace(|c: char| c.is_whitespace() || "\u{ad}\u{200b}".contains(c), "");
                let listed: String =
                    mwu_values::Unit::parse(unit["unit"].as_str().unwrap()).words().flatten().collect();
                assert_eq!(typed.to_lowercase().replace("か\u{3099}", "が"), listed, "{line}");
                total += 1;
            }
        }
    }
    assert!(total > 1000);
}

#[test]
fn the_caller_can_cancel() {
    struct Cancelled;
    impl Progress for Cancelled {
        fn begin(&self, _: &str, _: Option<u64>, _: &str) {}
        fn advance(&self, _: u64) {}
        fn cancelled(&self) -> bool {
            true
        }
    }
    let resources = Resources { progress: Some(Arc::new(Cancelled)), ..Resources::for_data(50 << 20) };
    let units = Units::from_lines(["a b"], MatchOptions::default()).unwrap();
    let result = try_run(&"a b\n".repeat(500_000), &units, &AnnotateOptions::default(), &resources);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn variants_do_not_depend_on_sheets_and_lose_no_text() {
    const PHRASES: [&str; 12] = [
        "she gave",
        "it",
        "up",
        "they made",
        "a",
        "hard",
        "decisions",
        "the wind farms",
        "took",
        "into account",
        "and",
        "off",
    ];
    let list = ["give up", "make a decision", "wind farm", "take into account", "take off", "and _ up"];
    let units = Units::from_lines(list, MatchOptions::default()).unwrap();
    let in_memory = units.clone().with_variants("en".parse().ok(), None).unwrap();
    let (mut random, mut split) = (Rng::with_seed(5), 0);
    for _ in 0..100 {
        let text =
            (0..random.usize(1..200)).map(|_| pick(&mut random, &PHRASES)).collect::<Vec<_>>().join(" ");
        let output = |format, words| {
            let mut options = AnnotateOptions { variants: true, words, ..options(Format::Tokens, format) };
            options.read.language = "en".parse().ok();
            run(&text, &units, &options)
        };
        assert_eq!(undo(&output(OutputFormat::Text, false), '_', false, false), text);
        let (mut tokens, words): (Vec<_>, _) = (text.split(' ').collect(), output(OutputFormat::Text, true));
        assert_eq!(words.trim_end(), in_memory.join(&tokens, "_").join(" "));
        let found = in_memory.find(&tokens);
        assert_eq!(output(OutputFormat::Jsonl, false).matches("\"rank\"").count(), found.len());
        let rows = output(OutputFormat::Conllu, false);
        let marked = rows.lines().filter(|line| line.contains('\t') && !line.ends_with('*')).count();
        assert_eq!(marked, found.iter().flat_map(|found| found.pieces()).flatten().count());
        let mut kept: Vec<_> = words.trim_end().split([' ', '_']).collect();
        kept.sort_unstable();
        tokens.sort_unstable();
        assert_eq!(kept, tokens);
        split += found.iter().filter(|found| found.tokens().count() < found.end - found.start).count();
    }
    assert!(split > 50, "{split}");
}
