//! Relates the tokens of raw prose to the way it is typed.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use icu_normalizer::ComposingNormalizerBorrowed;

use jieba_rs::Jieba;

use super::words::is_separator;
use super::{Segmenter, looks_chinese};
use crate::block::Origin;
use crate::formats::Dialect;
use crate::{Block, Language, Sink, Token};

/// Where `form`, the next token of raw prose, stands in `rest`, the text after the token before it. The text
/// may write it decomposed, with soft hyphens, or over a line end.
#[inline]
pub fn locate(form: &str, rest: &str) -> Range<usize> {
    match form.as_ptr().addr().checked_sub(rest.as_ptr().addr()) {
        Some(start) if start + form.len() <= rest.len() => start..start + form.len(),
        _ => locate_copy(form, rest),
    }
}

fn locate_copy(form: &str, rest: &str) -> Range<usize> {
    let is_dropped = |c: char| is_separator(c) || c == '\u{ad}';
    let start = rest.len() - rest.trim_start_matches(|c| is_dropped(c) && !form.starts_with(c)).len();
    if rest[start..].starts_with(form) {
        return start..start + form.len();
    }
    // Composing makes one character of at most four.
    let kept = rest[start..].char_indices().filter(|&(_, c)| !is_dropped(c)).take(4 * form.chars().count());
    let mut typed = String::new();
    for (at, c) in kept {
        typed.push(c);
        let is_composed =
            || !c.is_ascii() && ComposingNormalizerBorrowed::new_nfc().normalize(&typed) == form;
        if typed == form || is_composed() {
            return start..start + at + c.len_utf8();
        }
    }
    // An overlong token before it was skipped.
    rest.find(form).map_or(start..start, |at| at..at + form.len())
}

/// The tokens that `text` has as raw prose.
///
/// ```
/// assert_eq!(mwu_corpus::split_prose("Washington, D.C."), ["Washington", ",", "D.C."]);
/// ```
pub fn split_prose(text: &str) -> Vec<String> {
    let tokens = prose_sentences(text, Some(Language::Other)).into_iter().flatten();
    tokens.map(|(form, _)| form).collect()
}

/// The sentences of raw prose, in which each token has its form and its place in `text`. Without a `language`, the
/// script decides. The first Chinese text loads the segmenter's model, which then stays in memory.
pub fn prose_sentences(text: &str, language: Option<Language>) -> Vec<Vec<(String, Range<usize>)>> {
    static CHINESE: LazyLock<Segmenter> = LazyLock::new(|| Segmenter::Chinese(Arc::new(Jieba::new())));
    struct Sentences<'a> {
        text: &'a str,
        cursor: usize,
        open: Vec<(String, Range<usize>)>,
        ended: Vec<Vec<(String, Range<usize>)>>,
    }
    impl Sink for Sentences<'_> {
        fn document(&mut self, _: &str) {}
        fn token(&mut self, token: Token) {
            let found = locate(token.form, &self.text[self.cursor..]);
            self.open.push((token.form.to_owned(), self.cursor + found.start..self.cursor + found.end));
            self.cursor += found.end;
        }
        fn end_sentence(&mut self) {
            self.ended.extend((!self.open.is_empty()).then(|| std::mem::take(&mut self.open)));
        }
    }
    let is_chinese = language.map_or_else(|| looks_chinese(text), |language| language == Language::Chinese);
    let dialect = Dialect::Text(if is_chinese { CHINESE.clone() } else { Segmenter::Dictionary });
    let origin = Origin {
        name: String::new(),
        dialect,
        is_tagged: false,
        lemmas: false,
        skip_errors: true,
        max_record: 0,
    };
    let block = Block {
        origin: Arc::new(origin),
        text: text.to_owned(),
        batch: None,
        first_line: 1,
        starts_input: false,
        ends_input: true,
        previous_document: String::new(),
        dropped: false,
    };
    let mut sentences = Sentences { text: &block.text, cursor: 0, open: Vec::new(), ended: Vec::new() };
    block.parse(&mut sentences).expect("errors are skipped");
    sentences.ended
}
