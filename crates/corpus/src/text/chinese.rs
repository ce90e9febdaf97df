//! The tagger of raw Chinese, which also finds its words.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;
use jieba_rs::Jieba;
use mwu_values::script::{is_han, is_kana};

use super::segmenter::{self, Words};
use crate::normalise::{is_letter_or_digit, plain_letters};
use crate::tagging::{Segmenter, Tagged};
use crate::{Encoding, Lines, Result, Token};

/// The resident memory of the Chinese model, and what each word of a user's dictionary adds.
const MODEL_MEMORY: u64 = 46 << 20;
const WORD_MEMORY: u64 = 384;

/// Whether much of the text is Han characters, with too few kana for Japanese.
pub(crate) fn looks_chinese(sample: &str) -> bool {
    let count = |test: fn(char) -> bool| sample.chars().take(50_000).filter(|&c| test(c)).count();
    !sample.is_ascii()
        && 5 * count(is_han) > count(char::is_alphabetic)
        && 10 * count(is_kana) < count(is_han)
}

/// Writes traditional characters as the simplified ones that the model knows.
struct Simplifier {
    converter: OpenCC,
    /// For each character up to the end of the unified ideographs. Most text has none, and converting is slow.
    is_traditional: Vec<bool>,
}

impl Simplifier {
    fn new() -> Self {
        let [characters, converter] = [BuiltinConfig::T2s, BuiltinConfig::Tw2s]
            .map(|config| OpenCC::from_config(config).expect("the tables are built in"));
        let is_changed = |c: char| !characters.convert(c.encode_utf8(&mut [0; 4])).starts_with(c);
        Self { converter, is_traditional: ('\0'..='鿿').map(|c| is_han(c) && is_changed(c)).collect() }
    }

    /// It has a character for each of `text`.
    fn simplified<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let has_any = text.contains(|c| self.is_traditional.get(c as usize) == Some(&true));
        let copy = has_any.then(|| self.converter.convert(text));
        copy.filter(|copy| copy.chars().count() == text.chars().count()).map_or(text.into(), Cow::Owned)
    }
}

pub(crate) struct Chinese {
    jieba: Jieba,
    simplifier: Simplifier,
    /// The tags of the user's words, since the model keeps its own for a word that it has.
    user_tags: HashMap<Box<str>, Box<str>>,
    /// The lengths of those that hold a hyphen, which are found before the model sees the text.
    hyphenated_lens: BTreeSet<usize>,
    model: String,
}

impl Chinese {
    pub fn new() -> Self {
        let (user_tags, hyphenated_lens) = Default::default();
        Self {
            jieba: Jieba::new(),
            simplifier: Simplifier::new(),
            user_tags,
            hyphenated_lens,
            model: "jieba".into(),
        }
    }

    /// The model with the user's words, if it fits in `memory`, and the bytes that it needs.
    pub fn load(dictionary: Option<&Path>, encoding: Encoding, memory: u64) -> Result<(Option<Self>, u64)> {
        if memory < MODEL_MEMORY {
            return Ok((None, MODEL_MEMORY));
        }
        let (mut chinese, mut needed) = (Self::new(), MODEL_MEMORY);
        if let Some(path) = dictionary {
            let mut lines = Lines::open(path.into(), encoding)?;
            let mut checksum = crc32fast::Hasher::new();
            while let Some(line) = lines.next_line()? {
                [&line, "\n"].iter().for_each(|text| checksum.update(text.as_bytes()));
                let mut fields = line
                    .split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'))
                    .filter(|field| !field.is_empty());
                let Some(word) = fields.next() else { continue };
                let (frequencies, tags): (Vec<&str>, Vec<&str>) =
                    fields.partition(|field| field.parse::<u32>().is_ok());
                if frequencies.len() > 1 || tags.len() > 1 || tags.iter().any(|tag| !tag.is_ascii()) {
                    return Err(lines.error("write one word a line, with an optional frequency and tag"));
                }
                needed += WORD_MEMORY;
                if needed <= memory {
                    let frequency = frequencies.first().and_then(|text| text.parse().ok());
                    chinese.add_word(word, frequency, tags.first().copied());
                }
            }
            chinese.model += &format!(" with dictionary {:08x}", checksum.finalize());
        }
        Ok(((needed <= memory).then_some(chinese), needed))
    }

    fn add_word(&mut self, word: &str, frequency: Option<usize>, tag: Option<&str>) {
        let word = self.simplifier.simplified(&plain_letters(word)).into_owned();
        let tag = tag.or((!self.jieba.has_word(&word)).then_some("n"));
        if word.contains('-') {
            self.hyphenated_lens.insert(word.len());
        } else {
            self.jieba.add_word(&word, frequency, tag);
        }
        self.user_tags.extend(tag.map(|tag| (word.into(), tag.into())));
    }

    fn user_tag(&self, word: &str) -> Option<&str> {
        self.user_tags.get(word).map(|tag| &**tag)
    }

    /// Cuts `run` where its simplified copy is cut.
    fn segment(&self, run: &str, each: Words) -> Result<()> {
        let Cow::Owned(copy) = self.simplifier.simplified(run) else {
            return self.segment_simplified(run, each);
        };
        let mut rest = run;
        self.segment_simplified(&copy, &mut |word, tag| {
            let typed;
            (typed, rest) = rest.split_at(rest.chars().take(word.chars().count()).map(char::len_utf8).sum());
            each(typed, tag)
        })
    }

    fn segment_simplified(&self, mut run: &str, each: Words) -> Result<()> {
        while let Some((at, word)) = self.find_hyphenated(run) {
            self.segment_by_model(&run[..at], each)?;
            each(word, self.user_tag(word).expect("it was found by its tag"))?;
            run = &run[at + word.len()..];
        }
        self.segment_by_model(run, each)
    }

    /// The first of the user's words with a hyphen in `run`, and the longest there. `白介素-6` is not in `白介素-60`.
    fn find_hyphenated<'a>(&self, run: &'a str) -> Option<(usize, &'a str)> {
        if self.hyphenated_lens.is_empty() || !run.contains('-') {
            return None;
        }
        let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
        let is_edge =
            |at: usize| !(run[..at].ends_with(is_alphanumeric) && run[at..].starts_with(is_alphanumeric));
        run.char_indices().filter(|&(at, _)| is_edge(at)).find_map(|(at, _)| {
            let mut words = self.hyphenated_lens.iter().rev().filter_map(|len| run.get(at..at + len));
            words
                .find(|word| word.contains('-') && is_edge(at + word.len()) && self.user_tag(word).is_some())
                .map(|word| (at, word))
        })
    }

    fn segment_by_model(&self, run: &str, each: Words) -> Result<()> {
        // The model makes a word of each accented letter.
        let words = self.jieba.tag(run, true);
        for group in words.chunk_by(|a, b| !a.word.contains(is_han) && !b.word.contains(is_han)) {
            let word = &run[group[0].byte_start..group[group.len() - 1].byte_end];
            if word.contains(is_han) || self.jieba.has_word(word) {
                each(word, self.user_tag(word).unwrap_or(group[0].tag))?;
                continue;
            }
            // A hyphen beside a Chinese character is punctuation.
            let (start, inner) = (word.len() - word.trim_start_matches('-').len(), word.trim_matches('-'));
            let tag = self.user_tag(inner).unwrap_or(foreign_tag(inner));
            for (part, tag) in [(&word[..start], "x"), (inner, tag), (&word[start + inner.len()..], "x")] {
                if !part.is_empty() {
                    each(part, tag)?;
                }
            }
        }
        Ok(())
    }
}

impl Segmenter for Chinese {
    fn model(&self) -> &str {
        &self.model
    }

    fn split(&self, token: Token, source: &str, each: Tagged) -> Result<()> {
        if !token.form.starts_with(is_letter_or_digit) {
            return each(Token { tag: "x", ..token });
        }
        let own_tag =
            (!self.user_tags.is_empty()).then(|| self.user_tag(&plain_letters(token.form))).flatten();
        let run = Token { tag: own_tag.unwrap_or(foreign_tag(token.form)), ..token };
        segmenter::split(run, source, &|text, words| self.segment(text, words), each)
    }
}

/// The Chinese model's tag for a number, or for a word in another script.
fn foreign_tag(word: &str) -> &'static str {
    if word.contains(char::is_alphabetic) { "eng" } else { "m" }
}
