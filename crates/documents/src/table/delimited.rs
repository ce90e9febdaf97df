//! CSV and TSV, as spreadsheets and data frames save them.

use std::io::{Chain, Cursor, Read};

use csv::{ReaderBuilder, StringRecord};

use super::{Columns, take_sample, words};
use crate::metered::Meter;
use crate::{Error, Options, Result, Sink};

/// The bytes that say how cells are separated and quoted.
const START: u64 = 64 << 10;
/// The header is looked for among so many lines.
const MAX_TITLE: usize = 20;

/// A table with a header, a row at a time.
pub struct Records<R> {
    reader: csv::Reader<Chain<Cursor<Vec<u8>>, R>>,
    row: StringRecord,
    /// The lines before the header.
    skipped: u64,
    pub names: Vec<String>,
}

/// The separator that gives the header the most cells. With one column, a row is one cell, whatever it holds.
fn separator(start: &[u8]) -> u8 {
    let cells = |separator: u8| {
        let mut reader = ReaderBuilder::new().delimiter(separator).from_reader(start);
        reader.byte_headers().map_or(0, |header| header.len())
    };
    Some(*b"|;,\t".iter().max_by_key(|&&separator| cells(separator)).expect("there are four"))
        .filter(|&separator| cells(separator) > 1)
        .unwrap_or(0)
}

/// Whether quotes are text, as in a TSV that a script wrote: each line is a row, and some cell has quotes as no writer of
/// CSV would leave them.
fn has_plain_quotes(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&start[..memchr::memrchr(b'\n', start).unwrap_or(start.len())]);
    let tabs = |line: &str| line.matches('\t').count();
    let is_quoted = |cell: &str| {
        let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.is_some_and(|inside| !inside.replace("\"\"", "").contains('"'))
    };
    let mut lines = start.lines().filter(|line| !line.is_empty());
    let header = lines.next().map_or(0, tabs);
    lines.clone().all(|line| tabs(line) == header)
        && lines.flat_map(|line| line.split('\t')).any(|cell| cell.contains('"') && !is_quoted(cell))
}

/// The lines of a title: those above the first that has the cell `column`, if each has fewer filled cells than that.
fn title_lines<'a>(start: &'a [u8], column: &str) -> Vec<&'a [u8]> {
    let cells = |line: &'a [u8]| {
        let cells = line.split(|byte| b"|;,\t\"".contains(byte)).map(<[u8]>::trim_ascii);
        cells.filter(|cell| !cell.is_empty())
    };
    let mut lines: Vec<_> = start.split_inclusive(|&byte| byte == b'\n').take(MAX_TITLE).collect();
    let header =
        lines.iter().position(|line| cells(line).any(|cell| cell.eq_ignore_ascii_case(column.as_bytes())));
    let is_title = |&header: &usize| {
        lines[..header].iter().all(|line| cells(line).count() < cells(lines[header]).count())
    };
    lines.truncate(header.filter(is_title).unwrap_or(0));
    lines
}

impl<R: Read> Records<R> {
    /// A title above the header is passed over if that has the `expected` column.
    pub fn new(mut text: R, expected: &str) -> Result<Self> {
        let mut start = Vec::new();
        text.by_ref().take(START).read_to_end(&mut start)?;
        // Excel takes the separator from such a line, so some programs write one.
        let named = if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = start[..] {
            Some(named)
        } else {
            None
        };
        start.drain(..named.map_or(0, |_| memchr::memchr(b'\n', &start).map_or(6, |at| at + 1)));
        let title = title_lines(&start, expected);
        let skipped = u64::from(named.is_some()) + title.len() as u64;
        start.drain(..title.concat().len());
        let separator = named.unwrap_or_else(|| separator(&start));
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .quoting(separator != b'\t' || !has_plain_quotes(&start))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(START as usize)
            .from_reader(Cursor::new(start).chain(text));
        let mut records = Self { reader, row: StringRecord::new(), skipped, names: Vec::new() };
        if records.advance()? {
            records.names = records.cells().map(|name| name.trim().to_owned()).collect();
        }
        Ok(records)
    }

    /// Goes on to the next row that is not blank, and returns whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            match self.reader.read_record(&mut self.row) {
                Ok(true) if self.cells().all(|cell| cell.trim_start().is_empty()) => {}
                Ok(has_row) => return Ok(has_row),
                Err(error) => {
                    let cause = error.to_string();
                    return Err(match error.into_kind() {
                        csv::ErrorKind::Io(error) => error.into(),
                        _ => Error::damaged(cause),
                    });
                }
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.row.iter()
    }

    /// The line on which the row starts.
    pub fn line(&self) -> u64 {
        self.row.position().map_or(1, csv::Position::line) + self.skipped
    }

    /// Fails if the row's cells may stand under the wrong names. Some programs leave out the empty cells that end a row.
    pub fn check_width(&self, least: usize) -> Result<()> {
        let (cells, columns) = (self.row.len(), self.names.len());
        if cells >= least && self.cells().skip(columns).all(str::is_empty) {
            return Ok(());
        }
        let cause = format!("this row has {cells} cells, and the header {columns}");
        Err(Error::Damaged { line: Some(self.line()), cause })
    }
}

/// Whether the first row is data, or a title above the header: the text column has no name or one of prose, or it is
/// the only one and a header of several columns follows.
fn lacks_header(columns: &Columns, sample: &[Vec<String>]) -> bool {
    let name = &columns.names[columns.text];
    let is_header = |row: &Vec<String>| separator(row[0].as_bytes()) != 0 && !row[0].contains(' ');
    name.is_empty()
        || (words(name) >= super::PROSE_WORDS && !name.ends_with(['?', ':']))
        || (columns.names.len() == 1
            && !name.eq_ignore_ascii_case("text")
            && sample.iter().take(5).any(is_header))
}

/// Goes on to the next sound row.
fn next_row(records: &mut Records<impl Read>, meter: &Meter, sink: &mut dyn Sink) -> Result<bool> {
    loop {
        meter.reset();
        match records.advance() {
            Err(Error::Io(error)) => return Err(meter.explain(error)),
            Ok(true) => {}
            other => return other,
        }
        match records.check_width(records.names.len()) {
            Ok(()) => return Ok(true),
            Err(error) => sink.fault(error)?,
        }
    }
}

pub(crate) fn read(text: &mut dyn Read, options: &Options, sink: &mut dyn Sink) -> Result<()> {
    let meter = Meter::new(options);
    let mut records =
        Records::new(meter.on(text), options.text_field.unwrap_or("text")).map_err(|error| match error {
            Error::Io(error) => meter.explain(error),
            other => other,
        })?;
    let sample = take_sample(|| {
        Ok(next_row(&mut records, &meter, sink)?.then(|| records.cells().map(String::from).collect()))
    })?;
    if sample.is_empty() {
        return Ok(());
    }
    let columns = Columns::new(records.names.clone(), &sample, options.text_field)?;
    if options.text_field.is_none() && lacks_header(&columns, &sample) {
        return Err(Error::NoHeader);
    }
    sample.into_iter().try_for_each(|row| columns.write(row.iter().map(String::as_str), sink))?;
    while next_row(&mut records, &meter, sink)? {
        columns.write(records.cells(), sink)?;
    }
    Ok(())
}
