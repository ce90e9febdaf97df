//! Takes the running text and the fields out of documents and tables.
//!
//! Each format is an adapter over a library, which gives paragraphs to a [`Sink`]. None opens a file or a connection:
//! what a document refers to stays unread. Text comes in as UTF-8, so the caller decodes it.

mod error;
mod html;
mod markdown;
mod metered;
mod package;
mod panics;
mod pdf;
mod prose;
mod sniff;
mod table;
mod xml;

use std::io::Read;

pub use bytes::Bytes;
pub use error::{Error, Result};
use prose::Prose;
pub use sniff::{Binary, binary_kind, declared_encoding, holds_no_prose, markup_kind};
pub use table::parquet::{Parquet, row_group_starts};
pub use table::{delimited::Records, text_column};

/// The most bytes to which the parts of one document may unpack.
pub const MAX_UNPACKED: u64 = 1 << 30;
/// How deep the elements of XML may nest.
pub const MAX_DEPTH: usize = 512;

/// A format of documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Html,
    Markdown,
    Pdf,
    Docx,
    Odt,
    Epub,
    /// TEI, and any other XML.
    Xml,
    Tmx,
    Xliff,
    /// With a header, and any of the usual separators.
    Csv,
    Parquet,
}

impl Kind {
    /// Whether its bytes are no text, and so are not to be decoded.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pdf | Self::Docx | Self::Odt | Self::Epub | Self::Parquet)
    }

    /// Whether [`stream`] reads it without holding it.
    pub fn streams(self) -> bool {
        !self.is_binary() && self != Self::Markdown
    }

    /// About the least that [`read`] needs for a file of `len` bytes. Markdown becomes a tree and then a page.
    pub fn least_memory(self, len: usize) -> usize {
        len.saturating_mul(if self == Self::Markdown { 12 } else { 2 })
    }
}

/// Receives what a file holds. An error from it ends the reading, and is returned as it is.
pub trait Sink {
    /// A document starts. Its name is empty if it has none but that of its file.
    fn document(&mut self, name: &str, fields: &[(&str, &str)]) -> Result<()>;
    /// Raw prose that no sentence runs into or out of.
    fn text(&mut self, text: &str) -> Result<()>;
    /// A row or a page cannot be read. The rest is read, unless this fails.
    fn fault(&mut self, error: Error) -> Result<()>;
    /// The reading of a Parquet file has come to a part that ends at this byte.
    fn reaches(&mut self, _offset: u64) {}
}

/// Says whether a language tag, such as `en-GB`, is that of the wanted language.
pub type LanguageTest<'a> = &'a dyn Fn(&str) -> bool;

/// How to read.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The bytes that the adapter may hold, its input included.
    pub memory: usize,
    /// The column of a table that holds the text.
    pub text_field: Option<&'a str>,
    /// The side of a translation to read, if not the source.
    pub language: Option<LanguageTest<'a>>,
    /// Whether some text from here and there will do.
    pub is_sample: bool,
}

impl Options<'_> {
    fn require(&self, bytes: usize) -> Result<()> {
        if bytes > self.memory { Err(Error::Memory(bytes)) } else { Ok(()) }
    }

    /// A paragraph or a row is held several times over: by its library, by the adapter, and by the sink.
    fn max_piece(&self) -> usize {
        self.memory / 4
    }
}

/// Reads a file that is in memory. A panic of a library becomes an error.
pub fn read(kind: Kind, bytes: Bytes, options: &Options, sink: &mut dyn Sink) -> Result<()> {
    let mut with_prose = |adapter: fn(&[u8], &Options, &mut Prose) -> Result<()>| {
        panics::contained(|| Prose::run(sink, options, |prose| adapter(&bytes, options, prose)))
    };
    match kind {
        Kind::Markdown => with_prose(markdown::read),
        Kind::Pdf => with_prose(pdf::read),
        Kind::Docx => with_prose(package::docx::read),
        Kind::Odt => with_prose(package::odt::read),
        Kind::Epub => with_prose(package::epub::read),
        Kind::Parquet => Parquet::InMemory(bytes).read(0..u64::MAX, options, sink),
        _ => stream(kind, &mut &bytes[..], options, sink),
    }
}

/// Reads a format that [`streams`](Kind::streams), and holds only a paragraph or a row at a time.
pub fn stream(kind: Kind, text: &mut dyn Read, options: &Options, sink: &mut dyn Sink) -> Result<()> {
    assert!(kind.streams());
    panics::contained(|| match kind {
        Kind::Csv => table::delimited::read(text, options, sink),
        _ => Prose::run(sink, options, |prose| match kind {
            Kind::Html => html::read(text, options, prose),
            Kind::Xml => xml::tei::read(text, options, prose),
            _ => xml::translations::read(text, options, prose),
        }),
    })
}

/// Whether `word` is one of `words`, which have spaces between them.
fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}
