//! Relates the tokens of raw prose to the way it is typed.

use std::borrow::Cow;

use super::is_unspaced;
use super::words::is_separator;
use crate::Span;
use crate::formats::lines_at;
use crate::normalise::is_invisible;

/// Where one line starts in a passage, and in the source.
struct LineStart {
    joined: usize,
    source: usize,
}

/// Text that no sentence runs out of. Line ends between characters of a script without spaces are taken out of it,
/// since they may split a word.
pub(super) struct Passage<'a> {
    pub text: Cow<'a, str>,
    /// Its offset in the source.
    start: usize,
    /// Empty if the text is as the source has it.
    lines: Vec<LineStart>,
}

impl<'a> Passage<'a> {
    pub fn new(source: &'a str, span: Span) -> Self {
        let (text, start, mut lines) = (&source[span.range()], span.start, Vec::new());
        if text.is_ascii()
            || memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none()
            || !text.contains(is_unspaced)
        {
            return Self { text: text.into(), start, lines };
        }
        let mut joined = String::with_capacity(text.len() + 1);
        for (at, line) in lines_at(text) {
            let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
            joined
                .extend((!(joined.ends_with(is_unspaced) && line.starts_with(is_unspaced))).then_some('\n'));
            lines.push(LineStart { joined: joined.len(), source: start + at + indent });
            joined.push_str(line);
        }
        Self { text: joined.into(), start, lines }
    }

    /// Where the source has the `len` bytes from `at` on.
    #[inline]
    pub fn span(&self, at: usize, len: usize) -> Span {
        if self.lines.is_empty() {
            Span { start: self.start + at, end: self.start + at + len }
        } else {
            Span { start: self.in_source(at), end: self.in_source(at + len - 1) + 1 }
        }
    }

    fn in_source(&self, at: usize) -> usize {
        let line = &self.lines[self.lines.partition_point(|line| line.joined <= at) - 1];
        line.source + at - line.joined
    }
}

/// Where `form` is written at the start of `within`, a span of `source`. The source may write it with invisible
/// marks, or over a line end.
pub(super) fn locate(form: &str, source: &str, within: Span) -> Span {
    let typed = &source[within.range()];
    if typed.starts_with(form) {
        return Span::of(form, within.start);
    }
    let is_dropped = |c: char| is_separator(c) || is_invisible(c);
    let typed = typed.trim_start_matches(is_dropped);
    let start = within.end - typed.len();
    let kept = typed.char_indices().filter(|&(_, c)| !is_dropped(c));
    let last = kept.take(form.chars().filter(|&c| !is_dropped(c)).count()).last();
    Span { start, end: last.map_or(start, |(at, c)| start + at + c.len_utf8()) }
}
