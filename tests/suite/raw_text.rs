//! Sentences and words of raw prose.

use mwu_corpus::{Document, Format, Input, ReadOptions, Reader, Sink, Token};
use mwu_runtime::Resources;

use crate::common::Sandbox;
use crate::input_cases::built;

/// Tokens between spaces, and `|` after each sentence.
#[derive(Default)]
pub struct Transcript(pub String);

impl Sink for Transcript {
    fn document(&mut self, _: Document) {}

    fn token(&mut self, token: Token) {
        assert!(!token.form.is_empty() && !token.form.contains(['\0', '\t', '\n', '\r']), "{token:?}");
        self.0 += &format!("{} ", token.form);
    }

    fn end_sentence(&mut self) {
        if self.0.ends_with(' ') {
            self.0.pop();
            self.0.push('|');
        }
    }
}

pub fn transcribe(bytes: &[u8], options: ReadOptions) -> mwu_corpus::Result<String> {
    let input = Input::Stream("input".into(), Box::new(std::io::Cursor::new(bytes.to_vec())));
    let (mut reader, mut transcript) = (
        Reader::new(vec![input], options, &Resources { memory: 256 << 20, ..Resources::default() })?,
        Transcript::default(),
    );
    while let Some(block) = reader.next_block()? {
        block.parse(&mut transcript)?;
    }
    Ok(transcript.0)
}

fn assert_reads(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let options = ReadOptions { format: Some(Format::Text), ..Default::default() };
        assert_eq!(transcribe(text.as_bytes(), options).unwrap(), *expected);
    }
}

#[test]
fn words_stay_whole_and_abbreviations_end_no_sentence() {
    assert_reads(&[
        ("Dr. Ray left the U.S. Navy. He didn't stay.", "Dr. Ray left the U.S. Navy .|He didn't stay .|"),
        (
            "A well-known fee--$1,200.50, e.g. at 9:30...",
            "A well-known fee -- $ 1,200.50 , e.g. at 9:30 ...|",
        ),
        ("\"Go!\" she said. 'So do I.' End.Next", "\" Go ! \" she said .|' So do I . '|End . Next|"),
        ("See https://example.org/a?b=1. Co\u{ad}operate", "See https://example.org/a?b=1 .|Cooperate|"),
        ("यह किताब है। Это книга.", "यह किताब है ।|Это книга .|"),
    ]);
}

#[test]
fn a_hard_wrap_goes_on_and_a_heading_or_a_list_does_not() {
    assert_reads(&[
        ("We drank green\ntea in New\nYork all day.", "We drank green tea in New York all day .|"),
        ("Green Tea\nCups break when dropped.", "Green Tea|Cups break when dropped .|"),
        ("A Short History of Tea\nCups break.", "A Short History of Tea|Cups break .|"),
        ("About tea\nCups break when they are dropped.", "About tea|Cups break when they are dropped .|"),
        ("green tea\nblack coffee\nmilk", "green tea|black coffee|milk|"),
        ("green tea\n\ncups break.", "green tea|cups break .|"),
        ("Buy these today\n- green tea\n- milk.", "Buy these today|- green tea|- milk .|"),
    ]);
}

#[test]
fn scripts_without_spaces_are_segmented() {
    assert_reads(&[
        ("他说我们非常喜欢北\n京。他有１２本书。", "他 说 我们 非常 喜欢 北京 。|他 有 １２ 本书 。|"),
        ("私は猫が好きです。", "私 は 猫 が 好き です 。|"),
        ("中文\u{ad}。", "中文 。|"),
        ("ฉันชอบแมว", "ฉัน ชอบ แมว|"),
    ]);
}

#[test]
fn raw_chinese_is_tagged_takes_a_dictionary_and_is_queried_as_written() {
    let text = "我们研究多词单元。经济发展很快，经济发展很好。";
    let sandbox = built("c", text, "");
    assert_eq!(["经济/n 发展", "经济发展", "多词单元/nz"].map(|query| sandbox.count(query)), [2, 2, 0]);
    sandbox.write("words", "\u{feff}多词单元 nz\r\n").ok("build c -o i --force --dictionary words");
    assert_eq!(sandbox.count("研究 多词单元/nz"), 1);

    let sandbox = Sandbox::new();
    sandbox
        .write("c/1", text)
        .write("c/2", "Green tea, please.")
        .write("c/3", "black tea\n")
        .ok("build c -o i");
    assert_eq!(sandbox.count("green/eng tea"), 1);
}

#[test]
fn a_query_is_split_as_raw_text_was() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c.txt", "The I/O device runs C++ code in Washington, D.C. today.\n")
        .ok("build c.txt -o i");
    let queries = "count i 'I/O device' 'C++ code' 'Washington, D.C.'";
    let counts = sandbox.ok(&format!("{queries} --keep-punctuation"));
    assert_eq!(crate::common::column(&counts, "freq"), ["1"; 3]);
    assert!(sandbox.succeed(queries).1.contains("\"i / o\", whose punctuation only --keep-punctuation"));
}
