//! The one reader of lists of units.

mod cells;
mod fields;
mod headings;
mod json;
mod layout;
mod marks;
mod review;
mod reviewed;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::Path;

use csv::StringRecord;
use mwu_corpus::{Encoding, Input, Lines};
use mwu_runtime::{Error, Message, Result};

use self::cells::{Quoting, is_empty_row, is_filled, unguarded};
use self::fields::excerpt;
use self::headings::Field;
use self::layout::{Layout, Table};
use self::marks::Mark;
use self::review::{Cell, Review};
pub use self::reviewed::holds_decisions;
use crate::Entry;

/// The filled lines among which a header is sought.
const HEAD: usize = 20;
/// The most bytes in a row, over all its lines.
const MAX_ROW: usize = 128 << 10;

struct Line {
    number: u64,
    text: String,
}

/// The lines that are not empty rows.
struct Rows {
    name: String,
    lines: Lines,
    read: u64,
    /// Lines that were read to find the layout.
    ahead: VecDeque<Line>,
}

impl Rows {
    fn read(&mut self) -> Result<Option<Line>> {
        while let Some(text) = self.lines.next_untrimmed()? {
            self.read += 1;
            // Files are joined with their byte order marks left in.
            let text = text.trim_start_matches('\u{feff}');
            if text.len() > MAX_ROW {
                return Err(self.error(self.read, "a line is longer than 128 KiB; write a unit a line"));
            }
            if !is_empty_row(text) {
                return Ok(Some(Line { number: self.read, text: text.to_owned() }));
            }
        }
        Ok(None)
    }

    fn next(&mut self) -> Result<Option<Line>> {
        self.ahead.pop_front().map_or_else(|| self.read(), |line| Ok(Some(line)))
    }

    fn error(&self, line: u64, problem: impl Into<Message>) -> Error {
        mwu_corpus::Error::at_line(&self.name, line, problem).into()
    }

    /// The cells of the row that starts with `line`.
    fn cells(&mut self, mut line: Line, table: &mut Table) -> Result<StringRecord> {
        let splitter = &mut table.splitter;
        if !line.text.contains('"') {
            return Ok(splitter.literal(&line.text));
        }
        // TSV and plain lists have no quoting unless a spreadsheet saved them, and their units may hold
        // quotes as words.
        if splitter.delimiter == b'\t' {
            let cells = splitter.literal(&line.text);
            let unit = table.columns.iter().position(|&field| field == Field::Unit);
            let unit = unit.and_then(|at| cells.get(at)).unwrap_or_default();
            let is_literal = match splitter.quoting(&line.text) {
                Quoting::Closed => unit.starts_with("\" "),
                Quoting::Open(_) if cells.len() < table.columns.len() => false,
                Quoting::Open(column) => {
                    splitter.quoting(unit) != Quoting::Closed
                        || unit.starts_with("\" ")
                        || table
                            .columns
                            .get(column)
                            .is_none_or(|field| !matches!(field, Field::Unknown | Field::Unused))
                }
                Quoting::Stray => true,
            };
            if is_literal {
                return Ok(cells);
            }
        }
        let mut quoting = splitter.quoting(&line.text);
        while matches!(quoting, Quoting::Open(_))
            && line.text.len() <= MAX_ROW
            && let Some(more) = self.next()?
        {
            line.text.extend(["\n", &more.text]);
            if more.text.contains('"') {
                quoting = splitter.quoting(&line.text);
            }
        }
        if quoting != Quoting::Closed {
            let problem = "a quote does not close at the end of its cell; close it, and double those inside";
            return Err(self.error(line.number, problem));
        }
        Ok(splitter.split(&line.text))
    }
}

/// Streams the entries of a plain list, of TSV, CSV or JSON Lines, or of a spreadsheet's copy of those.
///
/// It holds some 20 lines, of at most 128 KiB each, and a decompressor's window of at most 16 MiB.
///
/// ```
/// use mwu_corpus::{Encoding, Input};
/// use mwu_lists::{Decision, ListReader};
///
/// let text = "Unit;Decision\r\neither _ or;No\r\n";
/// let input = Input::Stream("review.csv".into(), Box::new(text.as_bytes()));
/// let entry = ListReader::new(input, Encoding::default())?.next_entry()?.unwrap();
/// assert_eq!(entry.unit.to_string(), "either _ or");
/// assert_eq!(entry.decision, Decision::Rejected);
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
pub struct ListReader {
    rows: Rows,
    layout: Layout,
    review: Review,
    /// Where the last entry started.
    line: u64,
    /// Of the frequencies so far.
    sum: u64,
}

impl ListReader {
    /// `-` is standard input.
    pub fn open(path: &Path, encoding: Encoding) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let problem = match extension.to_str() {
            _ if path.is_dir() => "this is a folder; name a file with a list of units",
            Some("xlsx" | "xls" | "ods" | "numbers") => "this is a workbook; save it as CSV",
            _ => return Self::new(path.into(), encoding),
        };
        Err(Error::input(format!("{}: {problem}", path.display())))
    }

    pub fn new(input: Input, encoding: Encoding) -> Result<Self> {
        let mut rows = Rows {
            name: input.name(),
            lines: Lines::open(input, encoding)?,
            read: 0,
            ahead: VecDeque::new(),
        };
        let head: Vec<Line> =
            std::iter::from_fn(|| rows.read().transpose()).take(HEAD).collect::<Result<_>>()?;
        let (layout, skipped) = layout::detect(&head).map_err(|(line, problem)| rows.error(line, problem))?;
        rows.ahead.extend(head.into_iter().skip(skipped));
        Ok(Self { rows, layout, review: Review::default(), line: 1, sum: 0 })
    }

    /// The name of the list in messages.
    pub fn name(&self) -> &str {
        &self.rows.name
    }

    /// Whether a later row could overrule an earlier one, or show that the list must be refused. A caller that
    /// wants only the first entries must then read on to the end.
    pub fn may_reject(&self) -> bool {
        match &self.layout {
            Layout::Json => true,
            Layout::Table(table) => {
                table.header.is_none()
                    || table.columns.iter().any(|&field| field == Field::Lexicon || !field.is_ours())
            }
        }
    }

    /// A column of decisions under an unknown heading is an error in place of the end of the list.
    pub fn next_entry(&mut self) -> Result<Option<Entry>> {
        while let Some(line) = self.rows.next()? {
            self.line = line.number;
            let entry = match &mut self.layout {
                Layout::Json => json::entry(&line.text, self.line, &mut self.review),
                Layout::Table(table) => {
                    let cells = self.rows.cells(line, table)?;
                    // Lists that were joined repeat their header.
                    if table.header.as_ref() == Some(&cells) && cells.len() > 1
                        || !cells.iter().any(is_filled)
                    {
                        continue;
                    }
                    table_entry(table, &cells, self.line, &mut self.review)
                }
            };
            let entry = entry.map_err(|problem| self.error(problem))?;
            if !is_total(&entry, self.sum) {
                self.sum = self.sum.saturating_add(entry.freq.unwrap_or(0));
                return Ok(Some(entry));
            }
        }
        self.review.finish().map_err(|(line, problem)| self.rows.error(line, problem))?;
        Ok(None)
    }

    /// An error on the line of the entry that was read last.
    pub fn error(&self, problem: impl Into<Message>) -> Error {
        self.rows.error(self.line, problem)
    }
}

/// Whether it is the row in which a spreadsheet adds up those above it.
fn is_total(entry: &Entry, sum: u64) -> bool {
    entry.freq == Some(sum) && entry.unit.to_string().eq_ignore_ascii_case("total")
}

fn table_entry(table: &Table, cells: &StringRecord, line: u64, review: &mut Review) -> Result<Entry, String> {
    if cells.iter().skip(table.columns.len()).any(is_filled) {
        return Err(format!(
            "the row has more than the {} column(s) of the list; name every column in the first line, and \
             quote any cell that holds {:?}",
            table.columns.len(),
            char::from(table.splitter.delimiter)
        ));
    }
    if let [Field::Unit] = table.columns[..]
        && let Some((unit, last)) = cells[0].rsplit_once([',', ';'])
        && !last.starts_with(' ')
        && Mark::of(last).is_some_and(Mark::is_word)
    {
        return Err(format!(
            "{} seems to end in a decision on {}; start the list with the header \"unit{}decision\"",
            excerpt(&cells[0]),
            excerpt(unit),
            &cells[0][unit.len()..][..1]
        ));
    }
    // Editors drop the empty cells at the end of a row.
    let text = |at| unguarded(cells.get(at).unwrap_or_default());
    let mut entry = Entry::blank();
    table.columns.iter().enumerate().try_for_each(|(at, &field)| entry.set(field, text(at)))?;
    let cell = |(at, &field): (usize, &Field)| Cell {
        // Without a header, what was taken for frequencies may be ones and zeros for yes and no.
        field: if field == Field::Freq && table.header.is_none() { Field::Unknown } else { field },
        column: &table.names[at],
        text: text(at),
    };
    review.decide(line, table.columns.iter().enumerate().map(cell), &mut entry)?;
    entry.checked()
}
