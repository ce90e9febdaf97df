//! Relates the tokens of raw prose to the way it is typed.

use std::ops::Range;
use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::Segmenter;
use super::words::is_separator;
use crate::block::Origin;
use crate::formats::Dialect;
use crate::{Block, Sink, Token};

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
    struct Forms(Vec<String>);
    impl Sink for Forms {
        fn document(&mut self, _: &str) {}
        fn token(&mut self, token: Token) {
            self.0.push(token.form.to_owned());
        }
        fn end_sentence(&mut self) {}
    }
    let dialect = Dialect::Text(Segmenter::Dictionary);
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
        ends_input: false,
        previous_document: String::new(),
        dropped: false,
    };
    let mut forms = Forms(Vec::new());
    block.parse(&mut forms).expect("errors are skipped");
    forms.0
}
