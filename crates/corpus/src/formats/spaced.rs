//! `tokens` and `tagged`: a sentence a line, split at white space.

use crate::output::Output;
use crate::{Result, Sink, Span, Token};

/// Whether `c` separates tokens. A byte order mark does, since files are joined with theirs left in.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The span of every item between white space, and `None` at every line end.
#[inline]
pub(crate) fn items(text: &str) -> impl Iterator<Item = Option<Span>> {
    // The bytes that can start a space.
    const SUSPECT: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = matches!(byte, 0x09..=0x0d | 0x20 | 0xc2 | 0xe1..=0xe3 | 0xef);
            byte += 1;
        }
        table
    };
    let (bytes, mut start, mut ends_line) = (text.as_bytes(), 0, false);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let mut end = start;
            while !std::mem::take(&mut ends_line) {
                while end < bytes.len() && !SUSPECT[bytes[end] as usize] {
                    end += 1;
                }
                let width = match bytes.get(end) {
                    None if start == end => return None,
                    None => 0,
                    Some(&byte @ ..0x80) => {
                        ends_line = matches!(byte, b'\n' | b'\r');
                        1
                    }
                    Some(_) => match text[end..].chars().next().filter(|&c| is_space(c)) {
                        Some(space) => space.len_utf8(),
                        None => {
                            end += 1;
                            continue;
                        }
                    },
                };
                let span = Span { start, end };
                (start, end) = (end + width, end + width);
                if span.start < span.end {
                    return Some(Some(span));
                }
            }
            Some(None)
        },
    )
}

/// The word and the tag of an item, split at the last separator. The tag is empty where there is none.
#[inline]
pub(crate) fn split_tag(item: &str, separator: u8) -> (&str, &str) {
    match item.bytes().rposition(|byte| byte == separator) {
        Some(at) if at > 0 => (&item[..at], &item[at + 1..]),
        // Where the word is missing, the separator stands in, and keeps its neighbours apart.
        Some(_) if item.len() > 1 => item.split_at(1),
        _ => (item, ""),
    }
}

pub(super) fn parse(text: &str, separator: Option<u8>, output: &mut Output<impl Sink>) -> Result<()> {
    for span in items(text) {
        let Some(span) = span else {
            output.end_sentence()?;
            continue;
        };
        let item = &text[span.range()];
        let (form, tag) = separator.map_or((item, ""), |separator| split_tag(item, separator));
        output.token(Token { form, tag, span, ..Token::default() })?;
    }
    Ok(())
}
