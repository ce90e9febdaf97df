//! `tokens` and `tagged`: a sentence a line, split at white space.

use crate::block::Output;
use crate::{Result, Sink};

/// Whether `c` separates tokens. A byte order mark does, since files are joined with theirs left in.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Calls `each` with every item between white space, and with `None` at every line end.
#[inline]
pub(crate) fn for_each_item(text: &str, mut each: impl FnMut(Option<&str>) -> Result<()>) -> Result<()> {
    // The bytes that can start a space.
    const SUSPECT: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = matches!(byte, 0x09..=0x0d | 0x20 | 0xc2 | 0xe1..=0xe3 | 0xef);
            byte += 1;
        }
        table
    };
    let mut start = 0;
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        if !SUSPECT[byte as usize] {
            continue;
        }
        let width = match byte {
            ..0x80 => 1,
            _ => match text[at..].chars().next().filter(|&c| is_space(c)) {
                Some(space) => space.len_utf8(),
                None => continue,
            },
        };
        if start < at {
            each(Some(&text[start..at]))?;
        }
        if matches!(byte, b'\n' | b'\r') {
            each(None)?;
        }
        start = at + width;
    }
    if start < text.len() { each(Some(&text[start..])) } else { Ok(()) }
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
    for_each_item(text, |item| match item {
        Some(item) => {
            let (form, tag) = separator.map_or((item, ""), |separator| split_tag(item, separator));
            output.token(form, "", tag, item)
        }
        None => {
            output.sink.end_sentence();
            Ok(())
        }
    })
}
