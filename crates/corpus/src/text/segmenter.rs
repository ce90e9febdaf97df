//! Cuts a run of letters and digits into words, in scripts that are written without spaces.

use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use mwu_values::script::is_han;

use super::is_unspaced;
use super::spans::locate;
use crate::normalise::{is_ideograph, is_mark, plain_letters};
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
    if !run.form.contains(is_unspaced) {
        return each(Token { lemma: "", ..run });
    }
    let (mut text, mut rest, mut space_before) = (run.form, run.span, run.space_before);
    let mut word = |form: &str, tag: &str| {
        if form.is_empty() {
            return Ok(());
        }
        let span = locate(form, source, rest);
        rest = Span { start: span.end, ..rest };
        each(Token { form, lemma: "", tag, span, space_before: space_before.replace(false) })
    };
    while !text.is_empty() {
        let head;
        (head, text) = text.split_at(text.floor_char_boundary(MAX_RUN));
        if head.chars().all(is_ideograph) || plain_letters(head) == head {
            segment(head, &mut word)?;
        } else {
            segment_plain_copy(head, segment, &mut word)?;
        }
    }
    Ok(())
}

/// Half-width kana, and kana or Thai with their marks apart, are in no dictionary. So this cuts `text` where `segment`
/// cuts a copy in ordinary letters.
fn segment_plain_copy(text: &str, segment: Segment, each: Words) -> Result<()> {
    let starts = text.char_indices().skip(1).filter(|&(_, c)| !is_mark(c) && !matches!(c, 'ﾞ' | 'ﾟ'));
    // Where each character with its marks ends in the copy, and in the text.
    let (mut copy, mut ends, mut start) = (String::new(), Vec::new(), 0);
    for end in starts.map(|(at, _)| at).chain([text.len()]) {
        copy.push_str(&plain_letters(&text[std::mem::replace(&mut start, end)..end]));
        ends.push((copy.len(), end));
    }
    let (mut copied, mut start) = (0, 0);
    segment(&copy, &mut |word, tag| {
        copied += word.len();
        let end =
            ends.get(ends.partition_point(|&(end, _)| end < copied)).map_or(text.len(), |&(_, end)| end);
        each(&text[std::mem::replace(&mut start, end)..end], tag)
    })
}

/// Segments with ICU's dictionaries, which give no tags.
pub(super) fn by_dictionary(text: &str, each: Words) -> Result<()> {
    static DICTIONARY: LazyLock<WordSegmenterBorrowed> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    // The dictionary takes the longest word that it has, and so would cut `の内容` after `の内`.
    let particles = text.match_indices(['の', 'を', 'は', 'が', 'に', 'へ', 'と', 'で', 'も']);
    let ends =
        particles.map(|(at, particle)| at + particle.len()).filter(|&end| text[end..].starts_with(is_han));
    let mut start = 0;
    for end in ends.chain([text.len()]) {
        let (phrase, mut from) = (&text[std::mem::replace(&mut start, end)..end], 0);
        for to in DICTIONARY.segment_str(phrase).skip(1) {
            each(&phrase[std::mem::replace(&mut from, to)..to], "")?;
        }
    }
    Ok(())
}
