//! Tells a hard wrap, which a sentence goes on over, from a line end that means something.

use std::collections::VecDeque;

use super::hyphens::is_broken;
use super::is_unspaced;
use super::stops::{is_closer, is_date, is_terminator, may_keep_stop};
use crate::Span;
use crate::formats::lines_at;

/// No one wraps text wider than this many columns.
const MAX_WRAP: usize = 160;
/// The lines after a line end that say whether it stands in prose.
const LOOK_AHEAD: usize = 10;

struct Line<'a> {
    /// Without the space around it.
    text: &'a str,
    span: Span,
    /// In columns, or any greater number if it is too wide to be wrapped.
    width: usize,
    ends_a_sentence: bool,
}

fn width(text: &str) -> usize {
    match text.len() {
        len if len > 4 * MAX_WRAP || text.is_ascii() => len,
        _ => text.chars().map(|c| if c >= '\u{2e80}' { 2 } else { 1 }).sum(),
    }
}

impl<'a> Line<'a> {
    /// `at` is the offset of `line` in the source.
    fn new(line: &'a str, at: usize) -> Self {
        let (unindented, width) = (line.trim_start(), width(line));
        let text = unindented.trim_end();
        let span = Span::of(text, at + line.len() - unindented.len());
        let is_end =
            |(at, mark): (usize, &str)| mark != "." || !text[at + 1..].starts_with(char::is_alphanumeric);
        let unnumbered = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let mut marks = text.match_indices(is_terminator).filter(|&(at, _)| at != unnumbered);
        Self { text, span, width, ends_a_sentence: width <= MAX_WRAP && marks.any(is_end) }
    }

    /// Whether it starts with a bullet, a number or a heading's mark.
    fn is_item(&self) -> bool {
        let rest = self.text.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = (1..3).contains(&(self.text.len() - rest.len()))
            && (rest.starts_with(") ") || (rest.starts_with(". ") && !is_date(&rest[1..])));
        is_numbered || ["- ", "* ", "+ ", "•", "#"].iter().any(|mark| self.text.starts_with(mark))
    }

    /// Whether all its words but short ones have capitals.
    fn is_title(&self) -> bool {
        let mut words = self.text.split_whitespace();
        let is_capital = |word: &str| word.starts_with(char::is_uppercase);
        words.clone().next_back().is_some_and(is_capital)
            && words.all(|word| word.len() <= 3 || !word.starts_with(char::is_lowercase))
    }
}

/// Whether the sentence on `line` goes on in the first of `ahead`. `previous` is the width of the line
/// before, if a sentence went on from that into `line`.
fn is_wrapped(line: &Line, previous: Option<usize>, ahead: &VecDeque<Line>) -> bool {
    let paragraph = || ahead.iter().take_while(|line| !line.text.is_empty());
    let Some(next) = paragraph().next() else { return false };
    if is_broken(line.text) && next.text.starts_with(char::is_alphanumeric) && !next.is_item() {
        return true;
    }
    let widest = paragraph().take(3).map(|line| line.width).chain(previous).fold(line.width, usize::max);
    let is_prose = previous.is_some() || line.ends_a_sentence || paragraph().any(|line| line.ends_a_sentence);
    if !is_prose || widest > MAX_WRAP || next.is_item() || line.text.starts_with('#') {
        return false;
    }
    // A wrapped line has no room for the next word.
    let word = next.text.split(|c: char| c.is_whitespace() || is_unspaced(c)).next().unwrap_or_default();
    let filled = line.width + 1 + width(word).max(2);
    // No heading holds the end of a sentence, or goes on from the line before.
    if next.text.starts_with(char::is_lowercase) || line.ends_a_sentence || previous.is_some() {
        5 * filled > 2 * widest
    } else {
        5 * filled > 4 * widest && !line.is_title()
    }
}

/// The spans of `text` that no sentence runs out of.
pub(super) fn passages(text: &str) -> impl Iterator<Item = Span> {
    const BREAKS: [char; 2] = ['\u{c}', '\u{2029}'];
    let mut lines = lines_at(text).flat_map(|(at, line)| {
        let mut rest = Some((at, line));
        std::iter::from_fn(move || {
            let (at, line) = rest.take()?;
            // Searching for the bytes that they start with is much faster, and mostly finds nothing.
            let mut suspects = memchr::memchr2_iter(0x0c, 0xe2, line.as_bytes());
            let end = suspects.find(|&end| line[end..].starts_with(BREAKS));
            rest = end
                .and_then(|end| line[end..].strip_prefix(BREAKS))
                .map(|after| (at + line.len() - after.len(), after));
            Some(Line::new(&line[..end.unwrap_or(line.len())], at))
        })
    });
    let mut ahead = VecDeque::new();
    std::iter::from_fn(move || {
        let (mut start, mut previous) = (None, None);
        loop {
            ahead.extend(lines.by_ref().take(LOOK_AHEAD + 1 - ahead.len()));
            let line = ahead.pop_front()?;
            let start = *start.get_or_insert(line.span.start);
            if line.text.is_empty() || !is_wrapped(&line, previous, &ahead) {
                return Some(Span { start, end: line.span.end });
            }
            previous =
                Some(line.width).filter(|_| !line.text.trim_end_matches(is_closer).ends_with(is_terminator));
        }
    })
}

/// The last line of a text that ends with a line end.
pub(super) fn last_line(text: &str) -> &str {
    let text = text.strip_suffix("\r\n").unwrap_or(&text[..text.len() - 1]);
    text[memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |at| at + 1)..].trim_end()
}

/// Whether the last line of `text` is prose that stops in the middle of a sentence.
pub(super) fn ends_at_wrap(text: &str) -> bool {
    !ends_for_certain(text) && Line::new(last_line(text), 0).ends_a_sentence
}

/// Whether the last line of `text` is blank, too long to be wrapped, or ends in a full stop.
pub(super) fn ends_for_certain(text: &str) -> bool {
    let line = last_line(text);
    let last = line.rsplit(' ').next().unwrap_or_default();
    let is_end = last.trim_end_matches(is_closer).ends_with(is_terminator)
        && !last.strip_suffix('.').is_some_and(may_keep_stop);
    line.is_empty() || is_end || (width(line) > MAX_WRAP && !is_broken(line))
}
