//! Rows to a terminal, a pipe or a file.

mod cells;
mod destination;
mod kwic;
mod table;
mod tbx;

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use mwu_index_core::Snapshot;
use mwu_runtime::{Error, Result};
use mwu_selector::Value;

pub use self::cells::printable;
pub use self::destination::{Destination, Sources};
pub use self::kwic::Kwic;
use self::table::Table;
pub use self::table::readable;
use self::tbx::Tbx;
use crate::args::OutputArgs;
use crate::host::RowSink;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OutputFormat {
    /// Aligned columns
    Table,
    /// Tab-separated, with a header and no quoting
    Tsv,
    /// For spreadsheets
    Csv,
    /// One JSON object a line, with tokens as arrays
    Jsonl,
    /// TBX-Basic version 2, which translation tools read; only from extract
    Tbx,
    /// TBX-Basic version 3; only from extract
    Tbx3,
}

/// Writes rows in one format.
pub struct Output {
    destination: Destination,
    sink: Option<Arc<dyn RowSink>>,
    format: OutputFormat,
    /// Whether a person is watching who did not ask for a format.
    is_preview: bool,
    is_terminal: bool,
    columns: Vec<String>,
    table: Table,
    tbx: Tbx,
    buffer: Vec<u8>,
}

impl Output {
    /// Rows that are not bound for a file go to `sink`, if there is one.
    pub fn open(args: &OutputArgs, sources: &Sources, sink: Option<Arc<dyn RowSink>>) -> Result<Self> {
        let output = Self::open_for_units(args, sources, sink)?;
        if output.is_tbx() {
            let problem = "TBX holds a list of units, which only `extract` writes; use tsv, csv or jsonl";
            return Err(Error::Usage(problem.into()));
        }
        Ok(output)
    }

    /// As [`open`](Self::open), with TBX among the formats.
    pub fn open_for_units(
        args: &OutputArgs,
        sources: &Sources,
        sink: Option<Arc<dyn RowSink>>,
    ) -> Result<Self> {
        let is_standard = args.output.as_ref().is_none_or(|path| path == Path::new("-"));
        let sink = sink.filter(|_| is_standard);
        let is_terminal = is_standard && sink.is_none() && std::io::stdout().is_terminal();
        let extension = args.output.as_ref().and_then(|path| path.extension()?.to_str()).unwrap_or_default();
        let format = match (args.output_format, extension.to_ascii_lowercase().as_str()) {
            (Some(format), _) => format,
            (None, "csv") => OutputFormat::Csv,
            (None, "tbx") => OutputFormat::Tbx,
            (None, "jsonl" | "ndjson" | "json") => OutputFormat::Jsonl,
            (None, "xlsx" | "xls" | "ods" | "gz" | "zst" | "xz" | "bz2" | "zip" | "parquet" | "html") => {
                return Err(Error::Usage(format!(
                    "cannot write .{extension}; use .tsv, .jsonl, or .csv for a spreadsheet"
                )));
            }
            (None, _) if is_terminal => OutputFormat::Table,
            (None, _) => OutputFormat::Tsv,
        };
        let (destination, is_preview) = (
            Destination::open(args.output.as_deref(), args.force, sources)?,
            is_terminal && args.output_format.is_none(),
        );
        Ok(Self {
            destination,
            sink,
            format,
            is_preview,
            is_terminal,
            columns: Vec::new(),
            table: Table::default(),
            tbx: Tbx::new(format == OutputFormat::Tbx3),
            buffer: Vec::new(),
        })
    }

    /// Whether only the first rows of a long result should be shown.
    pub fn is_preview(&self) -> bool {
        self.is_preview
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    fn is_tbx(&self) -> bool {
        matches!(self.format, OutputFormat::Tbx | OutputFormat::Tbx3)
    }

    /// Tells a TBX output about the corpus. `language` is what the user typed, if anything.
    pub fn describe_terms(&mut self, snapshot: &Snapshot, language: Option<&str>) -> Result<()> {
        if self.is_tbx() {
            let told = mwu_selector::language(snapshot)?.or(snapshot.is_korean()?.then_some("ko"));
            self.tbx.language = language.or(told).unwrap_or("und").into();
            self.tbx.has_lemmas = snapshot.has_lemmas();
        }
        Ok(())
    }

    pub fn header(&mut self, columns: &[impl AsRef<str>]) -> Result<()> {
        self.columns = columns.iter().map(|column| column.as_ref().to_owned()).collect();
        if let Some(sink) = &self.sink {
            sink.header(&self.columns);
            return Ok(());
        }
        match self.format {
            OutputFormat::Jsonl => return Ok(()),
            OutputFormat::Tbx | OutputFormat::Tbx3 => {
                self.tbx.header(&mut self.buffer);
                return Ok(());
            }
            // Without the mark, Excel reads the file in the local code page.
            OutputFormat::Csv => self.buffer.extend("\u{feff}".as_bytes()),
            _ => {}
        }
        self.row(columns.iter().map(|column| Value::Text(column.as_ref())))
    }

    pub fn row<'a>(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Result<()> {
        let mut values = values.into_iter();
        if let Some(sink) = &self.sink {
            return sink.row(&mut values);
        }
        match self.format {
            OutputFormat::Table => self.table.row(values, &mut self.buffer),
            OutputFormat::Tsv => cells::tsv_row(values, self.is_terminal, &mut self.buffer),
            OutputFormat::Csv => cells::csv_row(values, self.is_terminal, &mut self.buffer),
            OutputFormat::Tbx | OutputFormat::Tbx3 => self.tbx.row(&self.columns, values, &mut self.buffer),
            OutputFormat::Jsonl => cells::json_row(&self.columns, values, &mut self.buffer),
        }
        self.flush_if_full()
    }

    /// Whether the output is for people, so that a command may lay it out in [`line`](Self::line)s.
    pub fn is_table(&self) -> bool {
        self.format == OutputFormat::Table
    }

    /// Writes a line as it is. The caller has made it [`printable`].
    pub fn line(&mut self, line: &str) -> Result<()> {
        self.buffer.extend(line.bytes().chain([b'\n']));
        self.flush_if_full()
    }

    fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= 64 << 10 { self.flush() } else { Ok(()) }
    }

    /// Passes on what has been laid out so far.
    pub fn flush(&mut self) -> Result<()> {
        self.destination.put(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.table.flush(&mut self.buffer);
        if self.is_tbx() {
            self.tbx.finish(&mut self.buffer);
        }
        self.destination.put(&self.buffer)?;
        self.destination.finish()
    }
}
