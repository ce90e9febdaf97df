//! Cuts a run of letters and digits into words, in scripts that are written without spaces.

use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use super::is_unspaced;
use super::spans::locate;
use crate::tagging::Tagged;
use crate::{Result, Span, Token};

/// A run of characters without any punctuation is segmented this many bytes at a time.
const MAX_RUN: usize = 12 << 10;

/// Takes each word of a text, with its tag.
pub(super) type Words<'a> = &'a mut dyn FnMut(&str, &str) -> Result<()>;

/// Finds the words of a text in a script without spaces.
pub(super) type Segment<'a> = &'a dyn Fn(&str, Words) -> Result<()>;

/// Calls `each` with the words of `run`, each with its own span in `source`. A run in a script with spaces is one word,
/// and keeps its tag.
pub(super) fn split(run: Token, source: &str, segment: Segment, each: Tagged) -> Result<()> {
    let (mut rest, mut space_before) = (run.span, run.space_before);
    let mut word = |form: &str, tag: &str| {
        // A soft hyphen only says where a word may be broken.
        let unbroken = form.contains('\u{ad}').then(|| form.replace('\u{ad}', ""));
        let form = unbroken.as_deref().unwrap_or(form);
        if form.is_empty() {
            return Ok(());
        }
        let span = locate(form, source, rest);
        rest = Span { start: span.end, ..rest };
        each(Token { form, lemma: "", tag, span, space_before: space_before.replace(false) })
    };
    let mut text = run.form;
    if !text.contains(is_unspaced) {
        return word(text, run.tag);
    }
    while !text.is_empty() {
        let head;
        (head, text) = text.split_at(text.floor_char_boundary(MAX_RUN));
        // Kana and Thai with their marks apart are in no dictionary.
        segment(&ComposingNormalizerBorrowed::new_nfc().normalize(head), &mut word)?;
    }
    Ok(())
}

/// Whether [`split`] could do anything to a run but hand it back.
#[inline]
pub(super) fn may_change(run: &str) -> bool {
    !run.is_ascii() && run.contains(|c| c == '\u{ad}' || is_unspaced(c))
}

/// Segments with ICU's dictionaries, which give no tags.
pub(super) fn by_dictionary(text: &str, each: Words) -> Result<()> {
    static DICTIONARY: LazyLock<WordSegmenterBorrowed> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    let mut start = 0;
    DICTIONARY
        .segment_str(text)
        .skip(1)
        .try_for_each(|end| each(&text[std::mem::replace(&mut start, end)..end], ""))
}
