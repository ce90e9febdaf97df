//! Lists that users write, such as queries and stop words, read as corpora are.

use crate::formats::spaced::is_space;
use crate::source::Source;
use crate::{Encoding, Error, Input, Result};

/// The most bytes in a line of a list.
const MAX_LINE: usize = 1 << 20;

/// The lines of one file that are not blank, without the space around them.
pub struct Lines {
    source: Source,
    /// Where the unread part of the source's text starts.
    start: usize,
    /// Where the last line started.
    last: usize,
}

impl Lines {
    pub fn open(input: Input, encoding: Encoding) -> Result<Self> {
        Ok(Self { source: Source::new(input.name(), input.open()?, encoding, 16 << 20)?, start: 0, last: 0 })
    }

    pub fn next_line(&mut self) -> Result<Option<String>> {
        while let Some(line) = self.next_untrimmed()? {
            let line = line.trim_matches(is_space);
            if !line.is_empty() {
                return Ok(Some(line.to_owned()));
            }
        }
        Ok(None)
    }

    /// The next line even if it is blank, with all but its line end.
    pub fn next_untrimmed(&mut self) -> Result<Option<&str>> {
        loop {
            let rest = &self.source.text[self.start..];
            let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).filter(|&end| end + 1 < rest.len());
            if end.is_none() && !self.source.ended {
                self.source.take(std::mem::take(&mut self.start));
                if self.source.text.len() > MAX_LINE {
                    return Err(self
                        .source
                        .error_at(0, "a line is longer than 1 MiB; write one item a line".into()));
                }
                self.source.fill(self.source.text.len() + 1)?;
                continue;
            }
            if rest.is_empty() {
                return Ok(None);
            }
            let len = end.map_or(rest.len(), |end| end + if rest[end..].starts_with("\r\n") { 2 } else { 1 });
            (self.last, self.start) = (self.start, self.start + len);
            return Ok(Some(self.source.text[self.last..self.start].trim_end_matches(['\n', '\r'])));
        }
    }

    /// An error on the line that was read last.
    pub fn error(&self, problem: impl Into<mwu_runtime::Message>) -> Error {
        self.source.error_at(self.last, problem.into())
    }
}
