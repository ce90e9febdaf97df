//! A parser for each format.

mod batch;
pub(crate) mod conllu;
pub(crate) mod jsonl;
pub(crate) mod pku;
pub(crate) mod spaced;
pub(crate) mod vertical;

use crate::block::Output;
use crate::text::{self, Segmenter};
use crate::{Block, Format, Result, Sink};

/// A format, with what had to be found out about one file.
pub(crate) enum Dialect {
    Text(Segmenter),
    Tokens,
    Tagged { separator: u8 },
    Conllu(conllu::Layout),
    Vertical(vertical::Layout),
    Pku,
    Jsonl { field: String, segmenter: Segmenter },
}

impl Dialect {
    pub fn format(&self) -> Format {
        match self {
            Self::Text(_) => Format::Text,
            Self::Tokens => Format::Tokens,
            Self::Tagged { .. } => Format::Tagged,
            Self::Conllu(_) => Format::Conllu,
            Self::Vertical(_) => Format::Vertical,
            Self::Pku => Format::Pku,
            Self::Jsonl { .. } => Format::Jsonl,
        }
    }

    /// What the input was taken for, in a summary.
    pub fn describe(&self) -> String {
        match self {
            Self::Text(segmenter) | Self::Jsonl { segmenter, .. } if segmenter.tags() => {
                format!("Chinese {}", self.format())
            }
            Self::Vertical(layout) => format!("vertical ({})", layout.describe()),
            _ => self.format().to_string(),
        }
    }

    pub fn is_tagged(&self) -> bool {
        match self {
            Self::Text(segmenter) | Self::Jsonl { segmenter, .. } => segmenter.tags(),
            Self::Tokens => false,
            Self::Tagged { .. } | Self::Pku => true,
            Self::Conllu(layout) => layout.is_tagged,
            Self::Vertical(layout) => layout.columns.tag.is_some(),
        }
    }

    pub fn has_lemmas(&self) -> bool {
        match self {
            Self::Conllu(layout) => layout.has_lemmas,
            Self::Vertical(layout) => layout.columns.lemma.is_some(),
            _ => false,
        }
    }

    /// Whether a line is a record, which no block may split.
    pub fn has_records(&self) -> bool {
        matches!(self, Self::Conllu(_) | Self::Vertical(_) | Self::Jsonl { .. })
    }

    /// The last place in `text` where a block may end.
    pub fn cut(&self, text: &str) -> Option<usize> {
        match self {
            Self::Text(_) => text::cut(text),
            Self::Jsonl { .. } => text.rfind('\n').map(|at| at + 1),
            Self::Conllu(_) | Self::Vertical(_) => after_last_line(text),
            Self::Tokens | Self::Tagged { .. } | Self::Pku => {
                after_last_line(text).or_else(|| after_last_space(text))
            }
        }
    }
}

/// A CR that ends `text` may be half of a CRLF, so it does not count.
pub(crate) fn after_last_line(text: &str) -> Option<usize> {
    let text = text.strip_suffix('\r').unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map(|at| at + 1)
}

pub(crate) fn after_last_space(text: &str) -> Option<usize> {
    text.char_indices().rfind(|&(_, c)| c != '\r' && c.is_whitespace()).map(|(at, c)| at + c.len_utf8())
}

/// The lines of `text`, which end at LF, CRLF or CR, without a byte order mark or trailing spaces.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
        let (line, rest) = (!text.is_empty()).then(|| text.split_at(end))?;
        text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(rest);
        Some(line.trim_start_matches('\u{feff}').trim_end_matches(' '))
    })
}

pub(crate) fn parse(block: &Block, output: &mut Output<impl Sink>) -> Result<()> {
    if let Some(batch) = &block.batch {
        return batch::parse(batch, &block.origin.dialect, block.origin.max_record, output);
    }
    let text = &block.text;
    match &block.origin.dialect {
        Dialect::Text(segmenter) => text::parse(text, None, segmenter, output),
        Dialect::Tokens => spaced::parse(text, None, output),
        Dialect::Tagged { separator } => spaced::parse(text, Some(*separator), output),
        Dialect::Conllu(layout) => conllu::parse(text, layout, output),
        Dialect::Vertical(layout) => vertical::parse(text, layout, output),
        Dialect::Pku => pku::parse(text, &block.previous_document, output),
        Dialect::Jsonl { field, segmenter } => jsonl::parse(text, field, segmenter, output),
    }
}
