//! A row of text as cells.

use std::collections::VecDeque;

use csv::{Reader, ReaderBuilder, StringRecord};

/// How a row uses quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// As CSV does, or not at all.
    Closed,
    /// The cell in this column goes on in the next line.
    Open(usize),
    /// Text follows a closing quote.
    Stray,
}

/// Splits rows at one delimiter.
pub(super) struct Splitter {
    pub delimiter: u8,
    /// Fed a row at a time, since making a reader costs far more than a row does.
    reader: Reader<VecDeque<u8>>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        Self { delimiter, reader: builder.from_reader(VecDeque::new()) }
    }

    /// The `csv` crate accepts any quoting, so it would silently join all rows after a stray quote.
    pub fn quoting(&self, row: &str) -> Quoting {
        let (mut rest, mut column) = (row, 0);
        loop {
            if rest.starts_with('"') {
                while let Some(inside) = rest.strip_prefix('"') {
                    let Some((_, after)) = inside.split_once('"') else { return Quoting::Open(column) };
                    rest = after;
                }
                if rest.trim_start_matches(' ').bytes().next().is_some_and(|byte| byte != self.delimiter) {
                    return Quoting::Stray;
                }
            }
            let Some((_, after)) = rest.split_once(char::from(self.delimiter)) else {
                return Quoting::Closed;
            };
            (rest, column) = (after, column + 1);
        }
    }

    /// The cells, with quotes as ordinary characters.
    pub fn literal(&self, row: &str) -> StringRecord {
        let mut cells = StringRecord::with_capacity(row.len(), 16);
        cells.extend(row.split(char::from(self.delimiter)));
        cells
    }

    /// The cells without their quotes, unless those are not as in CSV.
    pub fn split(&mut self, row: &str) -> StringRecord {
        if !row.contains('"') || self.quoting(row) != Quoting::Closed {
            return self.literal(row);
        }
        let mut cells = StringRecord::new();
        self.reader.get_mut().extend(row.bytes().chain([b'\n']));
        self.reader.read_record(&mut cells).expect("a whole row of text is in memory");
        cells
    }
}

pub(super) fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// Whether a line is blank, the empty row of a spreadsheet, or the fence around pasted Markdown.
pub(super) fn is_empty_row(line: &str) -> bool {
    line.starts_with("```") || line.split([',', ';', '\t']).all(|cell| matches!(cell.trim(), "" | "\"\""))
}

/// Without the apostrophe that keeps a spreadsheet from running a cell as a formula.
pub(super) fn unguarded(cell: &str) -> &str {
    cell.trim_start().strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}
