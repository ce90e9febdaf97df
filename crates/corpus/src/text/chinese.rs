//! The tagger of raw Chinese, which also finds its words.

use std::path::Path;

use jieba_rs::Jieba;
use mwu_values::script::{is_han, is_kana};

use super::segmenter::{self, Words};
use crate::normalise::is_letter_or_digit;
use crate::tagging::{Segmenter, Tagged};
use crate::{Encoding, Lines, Normaliser, Result, Token};

/// The resident memory of the Chinese model, and what each word of a user's dictionary adds.
const MODEL_MEMORY: u64 = 46 << 20;
const WORD_MEMORY: u64 = 256;

/// Whether much of the text is Han characters, with too few kana for Japanese.
pub(crate) fn looks_chinese(sample: &str) -> bool {
    let count = |test: fn(char) -> bool| sample.chars().take(50_000).filter(|&c| test(c)).count();
    !sample.is_ascii()
        && 5 * count(is_han) > count(char::is_alphabetic)
        && 10 * count(is_kana) < count(is_han)
}

pub(crate) struct Chinese {
    jieba: Jieba,
    model: String,
}

impl Chinese {
    pub fn new() -> Self {
        Self { jieba: Jieba::new(), model: "jieba".into() }
    }

    /// The model with the user's words, if it fits in `memory`, and the bytes that it needs.
    pub fn load(dictionary: Option<&Path>, encoding: Encoding, memory: u64) -> Result<(Option<Self>, u64)> {
        if memory < MODEL_MEMORY {
            return Ok((None, MODEL_MEMORY));
        }
        let (Self { mut jieba, mut model }, mut needed) = (Self::new(), MODEL_MEMORY);
        if let Some(path) = dictionary {
            let (mut lines, mut normaliser) = (Lines::open(path.into(), encoding)?, Normaliser::new(true));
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
                    let (word, frequency) =
                        (normaliser.normalise(word), frequencies.first().and_then(|text| text.parse().ok()));
                    let tag = tags.first().copied().or((!jieba.has_word(word)).then_some("n"));
                    jieba.add_word(word, frequency, tag);
                }
            }
            model += &format!(" with dictionary {:08x}", checksum.finalize());
        }
        Ok(((needed <= memory).then_some(Self { jieba, model }), needed))
    }

    fn segment(&self, run: &str, each: Words) -> Result<()> {
        let jieba = &self.jieba;
        // The model makes a word of each full-width digit and each accented letter.
        let words = jieba.tag(run, true);
        for group in words.chunk_by(|a, b| !a.word.contains(is_han) && !b.word.contains(is_han)) {
            let word = &run[group[0].byte_start..group[group.len() - 1].byte_end];
            each(
                word,
                if word.contains(is_han) || jieba.has_word(word) { group[0].tag } else { foreign_tag(word) },
            )?;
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
        let run = Token { tag: foreign_tag(token.form), ..token };
        segmenter::split(run, source, &|text, words| self.segment(text, words), each)
    }
}

/// The Chinese model's tag for a number, or for a word in another script.
fn foreign_tag(word: &str) -> &'static str {
    if word.contains(char::is_alphabetic) { "eng" } else { "m" }
}
