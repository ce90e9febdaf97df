//! Chooses where blocks end.

use mwu_runtime::{Opt, message};

use super::BLOCK;
use crate::block::Origin;
use crate::source::Source;
use crate::{MAX_RECORD, MAX_TOKEN, Result};

/// Where the next block ends, and whether a token or record before it was dropped for its length.
pub(super) fn find_cut(source: &mut Source, origin: &Origin, max_record: usize) -> Result<(usize, bool)> {
    let has_records = origin.dialect.has_records();
    let limit = if has_records { max_record } else { BLOCK };
    let mut len = BLOCK;
    loop {
        source.fill(len)?;
        let is_too_long = has_records
            && memchr::memchr2(b'\n', b'\r', source.text.as_bytes()).unwrap_or(source.text.len()) > limit;
        match origin.dialect.cut(&source.text) {
            _ if is_too_long => break,
            _ if source.ended => return Ok((source.text.len(), false)),
            Some(cut) => return Ok((cut, false)),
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
        return Ok((0, true));
    }
}
