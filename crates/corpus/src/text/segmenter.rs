//! Finds the words in scripts that are written without spaces.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use jieba_rs::Jieba;
use mwu_values::script::{is_han, is_kana, is_unspaced};

use crate::{Encoding, Lines, Normaliser, Result};

/// The resident memory of the Chinese model, and what each word of a user's dictionary adds.
const MODEL_MEMORY: u64 = 46 << 20;
const WORD_MEMORY: u64 = 256;
/// A run of characters without any punctuation is segmented in parts of this many bytes.
const MAX_RUN: usize = 12 << 10;

/// Whether much of the text is Han characters, with too few kana for Japanese.
pub(crate) fn looks_chinese(sample: &str) -> bool {
    let count = |test: fn(char) -> bool| sample.chars().take(50_000).filter(|&c| test(c)).count();
    !sample.is_ascii()
        && 5 * count(is_han) > count(char::is_alphabetic)
        && 10 * count(is_kana) < count(is_han)
}

#[derive(Clone)]
pub(crate) enum Segmenter {
    Chinese(Arc<Jieba>),
    Dictionary,
}

impl Segmenter {
    /// The Chinese model with the user's words, if it fits in `memory`, and the bytes that it needs.
    pub fn chinese(
        dictionary: Option<&Path>,
        encoding: Encoding,
        memory: u64,
    ) -> Result<(Option<Self>, u64)> {
        if memory < MODEL_MEMORY {
            return Ok((None, MODEL_MEMORY));
        }
        let (mut jieba, mut needed) = (Jieba::new(), MODEL_MEMORY);
        if let Some(path) = dictionary {
            let (mut lines, mut normaliser) = (Lines::open(path.into(), encoding)?, Normaliser::new(true));
            while let Some(line) = lines.next_line()? {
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
        }
        Ok(((needed <= memory).then(|| Self::Chinese(Arc::new(jieba))), needed))
    }

    pub fn tags(&self) -> bool {
        matches!(self, Self::Chinese(_))
    }

    pub fn punctuation_tag(&self) -> &'static str {
        if self.tags() { "x" } else { "" }
    }

    /// Calls `each` with the words and tags of a run of letters and digits.
    #[inline]
    pub fn split(&self, mut run: &str, mut each: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        if run.is_ascii() || !run.contains(is_unspaced) {
            return each(run, if self.tags() { foreign_tag(run) } else { "" });
        }
        while !run.is_empty() {
            let part;
            (part, run) = run.split_at(run.floor_char_boundary(MAX_RUN));
            self.split_unspaced(part, &mut each)?;
        }
        Ok(())
    }

    fn split_unspaced(&self, run: &str, each: &mut dyn FnMut(&str, &str) -> Result<()>) -> Result<()> {
        static DICTIONARY: LazyLock<WordSegmenterBorrowed> =
            LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
        // Kana and Thai with their marks apart are in no dictionary.
        let run = &*icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(run);
        let Self::Chinese(jieba) = self else {
            let mut start = 0;
            return DICTIONARY
                .segment_str(run)
                .skip(1)
                .try_for_each(|end| each(&run[std::mem::replace(&mut start, end)..end], ""));
        };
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

/// The Chinese model's tag for a number, or for a word in another script.
fn foreign_tag(word: &str) -> &'static str {
    if word.contains(char::is_alphabetic) { "eng" } else { "m" }
}
