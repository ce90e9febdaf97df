//! A parser for each format.

mod batch;
mod cells;
pub(crate) mod conllu;
pub(crate) mod jsonl;
pub(crate) mod pku;
pub(crate) mod spaced;
pub(crate) mod vertical;

use mwu_documents::Kind;

use crate::block::Content;
use crate::output::Output;
use crate::{Block, Format, Result, Sink, text};

/// A format, with what had to be found out about one file.
#[derive(Clone)]
pub(crate) enum Dialect {
    Text,
    Tokens,
    Tagged {
        separator: u8,
    },
    Conllu(conllu::ConlluLayout),
    Vertical(vertical::VerticalLayout),
    Pku,
    Jsonl {
        field: String,
    },
    /// What an adapter turns into batches of prose.
    Document(Kind),
}

impl Dialect {
    pub fn format(&self) -> Format {
        match self {
            Self::Text => Format::Text,
            Self::Tokens => Format::Tokens,
            Self::Tagged { .. } => Format::Tagged,
            Self::Conllu(_) => Format::Conllu,
            Self::Vertical(_) => Format::Vertical,
            Self::Pku => Format::Pku,
            Self::Jsonl { .. } => Format::Jsonl,
            Self::Document(kind) => Format::of(*kind),
        }
    }

    /// What the input was taken for, in a summary.
    pub fn describe(&self) -> String {
        match self {
            Self::Vertical(layout) => format!("vertical ({})", layout.describe()),
            _ => self.format().to_string(),
        }
    }

    pub fn has_tags(&self) -> bool {
        match self {
            Self::Text | Self::Jsonl { .. } | Self::Document(_) | Self::Tokens => false,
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

    /// Whether a line is one token, so that a sentence takes several.
    pub fn has_token_lines(&self) -> bool {
        matches!(self, Self::Conllu(_) | Self::Vertical(_))
    }

    /// Whether no sentence goes on past `line`, whatever stands around it.
    pub fn ends_sentence(&self, line: &str) -> bool {
        match self {
            Self::Text | Self::Conllu(_) => line.trim().is_empty(),
            Self::Vertical(layout) => layout.ends_sentence(line.trim_end_matches(' ')),
            Self::Tokens | Self::Tagged { .. } | Self::Pku | Self::Jsonl { .. } | Self::Document(_) => true,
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
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    lines_at(text).map(|(_, line)| line)
}

/// The same as [`lines`], each after its offset in `text`.
pub(crate) fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let (line, after) = (!rest.is_empty()).then(|| rest.split_at(end))?;
        let line = line.trim_start_matches('\u{feff}');
        rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or(after);
        Some((text.len() - after.len() - line.len(), line.trim_end_matches(' ')))
    })
}

pub(crate) fn parse(block: &Block, output: &mut Output<impl Sink>) -> Result<()> {
    let text = match &block.content {
        Content::Text(text) => text,
        Content::Batch(batch) => return batch::parse(batch, &block.origin, output),
        Content::Packed(packed) => {
            let (batches, errors) = packed.convert()?;
            output.count_errors(errors);
            return batches.into_iter().try_for_each(|batch| batch::parse(&batch, &block.origin, output));
        }
    };
    match &block.origin.dialect {
        Dialect::Text => text::parse(block.seams.is_glued, output),
        Dialect::Tokens => spaced::parse(text, None, output),
        Dialect::Tagged { separator } => spaced::parse(text, Some(*separator), output),
        Dialect::Conllu(layout) => conllu::parse(text, layout, output),
        Dialect::Vertical(layout) => vertical::parse(text, layout, output),
        Dialect::Pku => pku::parse(text, &block.seams.previous_document, output),
        Dialect::Jsonl { field } => jsonl::parse(text, field, output),
        Dialect::Document(_) => unreachable!("a document comes packed, or in batches"),
    }
}
