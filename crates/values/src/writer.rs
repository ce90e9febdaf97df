//! A table in any of the formats.

use std::path::Path;

use mwu_runtime::{Error, Result};

use crate::aligned::Aligned;
use crate::tbx::Tbx;
use crate::{Terms, Value, cells};

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum TableFormat {
    /// Aligned columns, for people.
    Table,
    /// Tab-separated, with a header and no quoting.
    Tsv,
    /// For spreadsheets.
    Csv,
    /// One JSON object a line, with tokens as arrays.
    Jsonl,
    /// TBX-Basic version 2, which translation tools read. It holds only lists of units.
    Tbx,
    /// TBX-Basic version 3.
    Tbx3,
}

impl TableFormat {
    /// The format that a file's extension asks for, if any. An extension that promises another kind of file is refused.
    pub fn of_path(path: &Path) -> Result<Option<Self>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match extension.to_ascii_lowercase().as_str() {
            "csv" => Ok(Some(Self::Csv)),
            "tbx" => Ok(Some(Self::Tbx)),
            "jsonl" | "ndjson" | "json" => Ok(Some(Self::Jsonl)),
            "xlsx" | "xls" | "ods" | "gz" | "zst" | "xz" | "bz2" | "zip" | "parquet" | "html" => {
                Err(Error::usage(format!(
                    "cannot write .{extension}; use .tsv, .jsonl, or .csv for a spreadsheet"
                )))
            }
            _ => Ok(None),
        }
    }

    /// Whether it is either version of TBX.
    pub fn is_tbx(self) -> bool {
        matches!(self, Self::Tbx | Self::Tbx3)
    }
}

/// Appends the bytes of one table to a buffer, which the caller may empty at any time.
pub struct TableWriter {
    format: TableFormat,
    is_terminal: bool,
    columns: Vec<String>,
    aligned: Aligned,
    tbx: Tbx,
}

impl TableWriter {
    /// For a terminal, control characters are spelled out.
    pub fn new(format: TableFormat, is_terminal: bool) -> Self {
        let tbx = Tbx::new(format == TableFormat::Tbx3);
        Self { format, is_terminal, columns: Vec::new(), aligned: Aligned::default(), tbx }
    }

    /// The format that it writes.
    pub fn format(&self) -> TableFormat {
        self.format
    }

    /// Says what TBX must know beside the rows. It comes before the header.
    pub fn describe_terms(&mut self, terms: Terms) {
        self.tbx.terms = terms;
    }

    /// Comes once, before any row.
    pub fn header(&mut self, columns: &[impl AsRef<str>], out: &mut Vec<u8>) {
        self.columns = columns.iter().map(|column| column.as_ref().to_owned()).collect();
        match self.format {
            TableFormat::Jsonl => return,
            TableFormat::Tbx | TableFormat::Tbx3 => return self.tbx.header(out),
            // Without the mark, Excel reads the file in the local code page.
            TableFormat::Csv => out.extend("\u{feff}".as_bytes()),
            TableFormat::Table | TableFormat::Tsv => {}
        }
        self.row(columns.iter().map(|column| Value::Text(column.as_ref())), out).expect("only TBX fails");
    }

    /// Adds a row. TBX fails if it cannot read how the corpus writes a term.
    pub fn row<'a>(
        &mut self,
        values: impl Iterator<Item = Value<'a>>,
        out: &mut Vec<u8>,
    ) -> mwu_runtime::Result<()> {
        match self.format {
            TableFormat::Table => self.aligned.row(values, out),
            TableFormat::Tsv => cells::tsv_row(values, self.is_terminal, out),
            TableFormat::Csv => cells::csv_row(values, self.is_terminal, out),
            TableFormat::Jsonl => cells::json_row(&self.columns, values, out),
            TableFormat::Tbx | TableFormat::Tbx3 => return self.tbx.row(&self.columns, values, out),
        }
        Ok(())
    }

    /// Adds what it has held back, and the end of the file.
    pub fn finish(mut self, out: &mut Vec<u8>) {
        self.aligned.flush(out);
        if self.format.is_tbx() {
            self.tbx.finish(out);
        }
    }
}
