//! Chooses where blocks end.

use mwu_runtime::{Opt, message};

use super::BLOCK;
use crate::block::Origin;
use crate::formats::{Dialect, after_last_line, after_last_space};
use crate::source::Source;
use crate::{MAX_RECORD, MAX_TOKEN, Result, text};

/// The end of the next block.
#[derive(Default)]
pub(super) struct Cut {
    pub len: usize,
    /// Whether a sentence ends there, though the text before does not show it.
    pub ends_sentence: bool,
    /// Whether a token or a record before the block was dropped for its length.
    pub follows_dropped: bool,
}

impl Cut {
    fn at(len: usize) -> Self {
        Self { len, ..Self::default() }
    }
}

/// The last place where a block may end in `text`, which is all that is left of the input if it `has_ended`.
fn last_cut(dialect: &Dialect, text: &str, has_ended: bool) -> Option<Cut> {
    match dialect {
        Dialect::Text | Dialect::Jsonl { .. } | Dialect::Pku if has_ended => Some(text.len()),
        Dialect::Text => match text::after_sentence_in_line(text) {
            Some(len) => return Some(Cut { ends_sentence: true, ..Cut::at(len) }),
            None => text::cut(text),
        },
        Dialect::Jsonl { .. } => text.rfind('\n').map(|at| at + 1),
        Dialect::Pku => after_last_token(dialect, text),
        _ => cut_alike_in_any_split(dialect, text, has_ended),
    }
    .map(Cut::at)
}

/// Cuts after a sentence. One that is longer than a block starts a block and is cut a fixed way into that, so that its
/// parts do not depend on where in the file the reading began.
fn cut_alike_in_any_split(dialect: &Dialect, text: &str, has_ended: bool) -> Option<usize> {
    let (head, all) = (&text[..text.floor_char_boundary(BLOCK)], has_ended.then_some(text.len()));
    if has_ended && text.len() <= BLOCK {
        return all;
    }
    match after_last_sentence(dialect, head) {
        Some(end) if text.len() - end > BLOCK => Some(end),
        Some(_) => all.or_else(|| after_last_sentence(dialect, text)),
        None => after_last_token(dialect, head).or(all).or_else(|| after_last_token(dialect, text)),
    }
}

fn after_last_sentence(dialect: &Dialect, text: &str) -> Option<usize> {
    let mut end = after_last_line(text)?;
    loop {
        let before = text[..end].strip_suffix("\r\n").unwrap_or(&text[..end - 1]);
        let start = memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map(|at| at + 1);
        if dialect.ends_sentence(&before[start.unwrap_or(0)..]) {
            return Some(end);
        }
        end = start?;
    }
}

fn after_last_token(dialect: &Dialect, text: &str) -> Option<usize> {
    after_last_line(text).or_else(|| if dialect.has_records() { None } else { after_last_space(text) })
}

/// Reads on until the source holds a block.
pub(super) fn find_cut(source: &mut Source, origin: &Origin) -> Result<Cut> {
    let max_record = origin.max_record;
    let has_records = origin.dialect.has_records();
    let limit = if has_records { max_record } else { BLOCK };
    let mut len = BLOCK;
    loop {
        source.fill(len)?;
        let is_too_long = has_records
            && memchr::memchr2(b'\n', b'\r', source.text.as_bytes()).unwrap_or(source.text.len()) > limit;
        match last_cut(&origin.dialect, &source.text, source.ended) {
            _ if is_too_long => break,
            Some(cut) => return Ok(cut),
            None if source.text.len() > limit => break,
            None => len = (2 * source.text.len()).min(limit + 1),
        }
    }
    if !origin.skip_errors {
        let (what, remedy) = match (has_records, max_record < MAX_RECORD) {
            (false, _) => {
                (format!("a token is longer than {} KiB", MAX_TOKEN >> 10), message!("check {}", Opt::Format))
            }
            (true, is_budget) => (
                format!("a line is longer than {} KiB", limit >> 10),
                if is_budget { message!("raise {}", Opt::Memory) } else { "split it".into() },
            ),
        };
        return Err(source.error_at(0, message!("{what}; {}, or use {}", remedy, Opt::SkipErrors)));
    }
    loop {
        match source.text.find(|c: char| c == '\n' || (!has_records && c.is_whitespace())) {
            Some(end) => source.text.replace_range(..end, ""),
            None if source.ended => source.text.clear(),
            None => {
                source.text.clear();
                source.fill(BLOCK)?;
                continue;
            }
        }
        return Ok(Cut { follows_dropped: true, ..Cut::at(0) });
    }
}
