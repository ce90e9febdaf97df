//! Words that a line end breaks: `treat-⏎ment` is `treatment`, and `long-⏎term` is `long-term`.

use std::ops::Range;

use super::{is_among, is_unspaced};
use crate::normalise::is_letter_or_digit;

const HYPHENS: [char; 3] = ['-', '‐', '‑'];
pub(super) const SOFT_HYPHEN: char = '\u{ad}';

/// How many bytes of its paragraph, each way, are searched for the same word unbroken.
const REACH: usize = 2048;

/// First and last parts of English and French words that are written with a hyphen.
const FIRST_PARTS: &str = "long short high low well self non half full cross large small fast slow best world \
    open real old first second third two three twenty thirty forty fifty sixty seventy eighty ninety \
    peut celui celle ceux celles lui eux elles vous nous";
const LAST_PARTS: &str = "term based known scale driven making related specific oriented free friendly level class \
    range speed quality owned called year old looking sized shaped effective efficient intensive wide \
    même mêmes être dessus dessous delà là il ils elle elles vous";
/// What makes one word with such a first part: `long-⏎er`, `high-⏎way`.
const ENDINGS: &str = "er ers est ly ness ing ings ed en ened ening ered ering ish less age ages ary ity ities ize \
    ized ise ised ization istic ism way ways light lights lighted land lands fare sense cut cuts hand fall \
    coming comings road roads wide time ment ments";
/// What follows a hyphen that waits for a later word: `Ein-⏎und Ausgang`.
const CONJUNCTIONS: &str = "and und oder bzw sowie";

fn is_spaced_letter(c: char) -> bool {
    is_letter_or_digit(c) && !is_unspaced(c)
}

/// Whether a line, without its trailing space, stops in the middle of a word.
pub(super) fn is_broken(line: &str) -> bool {
    line.strip_suffix(HYPHENS).or(line.strip_suffix(SOFT_HYPHEN)).is_some_and(|rest| {
        rest.ends_with(|c| is_spaced_letter(c) || crate::normalise::is_mark(c) || c == SOFT_HYPHEN)
    })
}

/// If a line end breaks `word`, which `after` follows: its hyphen, unless that is soft, and the text of the next line.
#[inline]
pub(super) fn next_line<'a>(word: &str, after: &'a str) -> Option<(&'a str, &'a str)> {
    let rest = after.strip_prefix(HYPHENS).or(word.ends_with(SOFT_HYPHEN).then_some(after))?;
    let next = rest.trim_start();
    let is_break = rest[..rest.len() - next.len()].contains(['\n', '\r'])
        && next.starts_with(is_spaced_letter)
        && !word.contains(is_unspaced);
    is_break.then_some((&after[..after.len() - rest.len()], next))
}

/// Whether the hyphen before `right` stands for a part that comes later.
pub(super) fn is_suspended(right: &str) -> bool {
    is_among(right, CONJUNCTIONS)
}

/// Whether the word of `left` and `right`, broken at byte `at` of `source`, has a hyphen of its own there.
pub(super) fn is_compound(left: &str, right: &str, source: &str, at: usize) -> bool {
    let [head, tail] = [left.rsplit(HYPHENS).next(), right.split(|c| !is_letter_or_digit(c)).next()]
        .map(Option::unwrap_or_default);
    let (hyphenated, solid) = count_spellings(head, tail, &source[paragraph_around(source, at)]);
    if hyphenated != solid {
        return hyphenated > solid;
    }
    let is_capitals = |part: &str| !part.contains(char::is_lowercase) && part.contains(char::is_uppercase);
    // No typesetter breaks after one letter, at a digit, or where the case changes.
    head.chars().nth(1).is_none()
        || head.ends_with(char::is_numeric)
        || tail.starts_with(char::is_numeric)
        || (if is_capitals(head) { !is_capitals(tail) } else { tail.starts_with(char::is_uppercase) })
        // `state-of-⏎the-art` and `day-⏎to-day`, but not `long-estab-⏎lished`
        || [(head != left, head), (right[tail.len()..].starts_with(HYPHENS), tail)]
            .iter()
            .any(|&(is_inner, part)| is_inner && is_among(part, "of the to in on and by for a à de en"))
        || (is_among(head, FIRST_PARTS) && !is_among(tail, ENDINGS))
        || (is_among(tail, LAST_PARTS) && head.len() > 2 && !is_among(head, "mid un pre nation world house"))
}

/// Blocks end between paragraphs, so this is the same text wherever they are cut.
fn paragraph_around(source: &str, at: usize) -> Range<usize> {
    let start = source.ceil_char_boundary(at.saturating_sub(REACH));
    let mut around = start..source.floor_char_boundary(at + REACH);
    for (line_start, line) in crate::formats::lines_at(&source[around.clone()]) {
        match start + line_start {
            _ if !line.trim_start().is_empty() => {}
            blank if blank < at => around.start = blank,
            blank => return around.start..blank,
        }
    }
    around
}

/// How often `text` has a word that starts with `head` and `tail`, with a hyphen between them and without.
fn count_spellings(head: &str, tail: &str, text: &str) -> (usize, usize) {
    let ends_with_head = |before: &str| {
        let mut chars = before.chars().rev();
        head.chars()
            .rev()
            .all(|c| chars.next().is_some_and(|other| other.to_lowercase().eq(c.to_lowercase())))
            && !chars.next().is_some_and(is_letter_or_digit)
    };
    memchr::memmem::find_iter(text.as_bytes(), tail).fold((0, 0), |(hyphenated, solid), at| {
        let has_hyphen = text[..at].strip_suffix(HYPHENS).is_some_and(ends_with_head);
        (hyphenated + usize::from(has_hyphen), solid + usize::from(ends_with_head(&text[..at])))
    })
}
