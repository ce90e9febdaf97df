//! A parser for each format.

pub(crate) mod spaced;

use crate::block::Output;
use crate::{Block, Format, Result, Sink};

/// A format, with what had to be found out about one file.
#[derive(Clone, Debug)]
pub(crate) enum Dialect {
    Tokens,
    Tagged { separator: u8 },
}

impl Dialect {
    pub fn format(&self) -> Format {
        match self {
            Self::Tokens => Format::Tokens,
            Self::Tagged { .. } => Format::Tagged,
        }
    }

    pub fn is_tagged(&self) -> bool {
        matches!(self, Self::Tagged { .. })
    }

    /// The last place in `text` where a block may end.
    pub fn cut(&self, text: &str) -> Option<usize> {
        after_last_line(text).or_else(|| after_last_space(text))
    }
}

/// A CR that ends `text` may be half of a CRLF, so it does not count.
fn after_last_line(text: &str) -> Option<usize> {
    let text = text.strip_suffix('\r').unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map(|at| at + 1)
}

fn after_last_space(text: &str) -> Option<usize> {
    text.char_indices().rfind(|&(_, c)| c != '\r' && c.is_whitespace()).map(|(at, c)| at + c.len_utf8())
}

pub(crate) fn parse(block: &Block, output: &mut Output<impl Sink>) -> Result<()> {
    match block.origin.dialect {
        Dialect::Tokens => spaced::parse(&block.text, None, output),
        Dialect::Tagged { separator } => spaced::parse(&block.text, Some(separator), output),
    }
}
