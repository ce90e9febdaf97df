//! Rows to a file, a pipe or a terminal.

use mwu_runtime::{Opt, message};
use mwu_values::TableWriter;

use crate::{Destination, Error, Result, RowSink, Sources, TableFormat, Target, Terms, Value};

/// The bytes that gather before they are passed on.
const BUFFER: usize = 64 << 10;

/// Checks a language such as `en` or `pt_BR`, and writes it as BCP 47 does.
pub fn language_tag(text: &str) -> Result<String> {
    let is_part =
        |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let tag = text.replace('_', "-");
    match tag.split('-').all(is_part) {
        true => Ok(tag),
        false => {
            Err(Error::Usage(message!("{} takes a code such as en, pt-BR or zh-Hans", Opt::TermLanguage)))
        }
    }
}

/// Writes a table to a [`Destination`], in a buffer of 64 KiB.
///
/// ```
/// use mwu::{RowSink, Sources, TableFile, Target, Value};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("counts.csv");
/// let mut file = TableFile::open(&Target::file(&path), None, &Sources::new(&Default::default()))?;
/// file.header(&["query", "freq"])?;
/// file.row([Value::Text("=tea"), Value::Count(2)])?;
/// file.finish()?;
/// assert_eq!(std::fs::read_to_string(path).unwrap(), "\u{feff}query,freq\r\n\"'=tea\",2\r\n");
/// # Ok::<(), mwu::Error>(())
/// ```
pub struct TableFile {
    destination: Destination,
    writer: TableWriter,
    buffer: Vec<u8>,
}

impl TableFile {
    /// Without a `format`, the file's extension decides. Otherwise it is TSV, or aligned columns on a terminal.
    pub fn open(target: &Target, format: Option<TableFormat>, sources: &Sources) -> Result<Self> {
        let file = Self::for_units(target, format, sources)?;
        if file.format().is_tbx() {
            return Err(Error::usage(
                "TBX holds a list of units, which only `extract` writes; use tsv, csv or jsonl",
            ));
        }
        Ok(file)
    }

    /// As [`open`](Self::open), for a list of units, which may also be TBX.
    pub fn for_units(target: &Target, format: Option<TableFormat>, sources: &Sources) -> Result<Self> {
        let format = match (format, target.path()) {
            (Some(format), _) => format,
            (None, Some(path)) => TableFormat::of_path(path)?.unwrap_or(TableFormat::Tsv),
            (None, None) if target.is_terminal() => TableFormat::Table,
            (None, None) => TableFormat::Tsv,
        };
        let writer = TableWriter::new(format, target.is_terminal());
        Ok(Self { destination: Destination::open(target, sources)?, writer, buffer: Vec::new() })
    }

    /// The format that it writes.
    pub fn format(&self) -> TableFormat {
        self.writer.format()
    }

    /// Tells TBX about the corpus, before the header. No other format calls `terms`. A `language` overrides theirs.
    pub fn describe_terms(
        &mut self,
        terms: impl FnOnce() -> Result<Terms>,
        language: Option<&str>,
    ) -> Result<()> {
        let language = language.map(language_tag).transpose()?;
        if self.format().is_tbx() {
            let terms = terms()?;
            self.writer.describe_terms(Terms { language: language.unwrap_or(terms.language), ..terms });
        }
        Ok(())
    }

    /// Writes a line as it is, for a caller that lays out its own view. It must be [`printable`](crate::printable).
    pub fn line(&mut self, line: &str) -> Result<()> {
        self.buffer.extend(line.bytes().chain([b'\n']));
        self.flush_if_full()
    }

    fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    /// Passes on what has been laid out so far.
    pub fn flush(&mut self) -> Result<()> {
        self.destination.put(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Ends the table and its [`Destination`].
    pub fn finish(mut self) -> Result<()> {
        self.writer.finish(&mut self.buffer);
        self.destination.put(&self.buffer)?;
        self.destination.finish()
    }
}

impl RowSink for TableFile {
    fn header(&mut self, columns: &[impl AsRef<str>]) -> Result<()> {
        self.writer.header(columns, &mut self.buffer);
        Ok(())
    }

    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Value<'a>>) -> Result<()> {
        self.writer.row(cells.into_iter(), &mut self.buffer)?;
        self.flush_if_full()
    }
}
