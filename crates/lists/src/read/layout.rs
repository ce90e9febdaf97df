//! From the first lines of a list to its delimiter and columns.

use csv::StringRecord;

use super::cells::{Splitter, is_empty_row, is_filled};
use super::fields::{self, excerpt};
use super::headings::Field;
use super::marks::Mark;
use super::review::{Review, column_name};
use super::{Line, json};

pub(super) enum Layout {
    Json,
    Table(Box<Table>),
}

/// A plain list is a table with one column.
pub(super) struct Table {
    pub splitter: Splitter,
    pub columns: Vec<Field>,
    /// The columns as messages name them.
    pub names: Vec<String>,
    pub header: Option<StringRecord>,
}

impl Table {
    fn new(splitter: Splitter, columns: Vec<Field>, header: Option<StringRecord>) -> Self {
        let name = |at| column_name(header.as_ref().map_or("", |header| &header[at]), at);
        Self { splitter, names: (0..columns.len()).map(name).collect(), columns, header }
    }
}

/// The number of a line, and what is wrong with it.
type Problem = (u64, String);

/// The layout, and how many of `lines` come before the first entry. None of them is an empty row.
pub(super) fn detect(lines: &[Line]) -> Result<(Layout, usize), Problem> {
    if lines.first().is_some_and(|line| json::is_likely(&line.text))
        || lines.iter().any(|line| json::entry(&line.text, line.number, &mut Review::default()).is_ok())
    {
        return Ok((Layout::Json, 0));
    }
    if let Some(line) = lines.first().filter(|line| is_markup(&line.text)) {
        return Err((
            line.number,
            "this is TBX or a web page, not a list; give the units as CSV, or the page's download".into(),
        ));
    }
    let declared = lines.first().and_then(|line| declared_delimiter(&line.text));
    let start = usize::from(declared.is_some());
    let delimiters = declared.map_or(b"\t;,".to_vec(), |delimiter| vec![delimiter]);
    let mut splitters: Vec<_> = delimiters.into_iter().map(Splitter::new).collect();
    let (table, skipped) = match with_header(&lines[start..], &mut splitters)? {
        Some(found) => found,
        None => (without_header(&lines[start..], splitters)?, 0),
    };
    Ok((Layout::Table(Box::new(table)), start + skipped))
}

pub(super) fn is_markup(line: &str) -> bool {
    ["<?xml", "<!doctype html"].iter().any(|start| line.to_lowercase().starts_with(start))
}

/// `term<TAB>12` is an entry.
pub(super) fn is_header(cells: &StringRecord, columns: &[Field]) -> bool {
    columns.contains(&Field::Unit) && !cells.iter().any(|cell| cell.parse::<u64>().is_ok())
}

/// Excel's `sep=;`.
fn declared_delimiter(line: &str) -> Option<u8> {
    let rest = line.trim_start_matches('"').strip_prefix("sep=")?;
    rest.bytes().next().filter(u8::is_ascii)
}

fn with_header(lines: &[Line], splitters: &mut [Splitter]) -> Result<Option<(Table, usize)>, Problem> {
    for (at, line) in lines.iter().enumerate() {
        for splitter in &mut *splitters {
            let cells = splitter.split(&line.text);
            let mut columns: Vec<_> = cells.iter().map(Field::named).collect();
            if !is_header(&cells, &columns) {
                continue;
            }
            let follows_entries = at > 0 && lines[at - 1].number + 1 == line.number;
            if follows_entries && columns.iter().filter(|&&field| field != Field::Unknown).count() == 1 {
                let problem = format!(
                    "{} could be a header or a unit; start the file with its header, such as \"unit\"",
                    excerpt(&line.text)
                );
                return Err((line.number, problem));
            }
            settle_repeats(&cells, &mut columns).map_err(|problem| (line.number, problem))?;
            let splitter = Splitter::new(splitter.delimiter);
            return Ok(Some((Table::new(splitter, columns, Some(cells)), at + 1)));
        }
    }
    Ok(None)
}

/// Leaves one column for each field that describes the unit. Our own name wins over a synonym, as `unit` does over `term`.
fn settle_repeats(names: &StringRecord, columns: &mut [Field]) -> Result<(), String> {
    let is_own = |at: usize| !["term", "terms", "units", "frequency", "count"].contains(&&*lower(&names[at]));
    for at in 0..columns.len() {
        let Some(earlier) = columns[..at]
            .iter()
            .position(|&field| field == columns[at] && field.is_ours() && field != Field::Unused)
        else {
            continue;
        };
        if is_own(earlier) == is_own(at) {
            let (first, second) = (earlier + 1, at + 1);
            return Err(format!(
                "columns {first} and {second} both mean {}; rename one",
                excerpt(&names[at])
            ));
        }
        columns[if is_own(at) { earlier } else { at }] = Field::Unused;
    }
    Ok(())
}

fn lower(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Units alone, or each with a frequency or a decision.
fn without_header(lines: &[Line], splitters: Vec<Splitter>) -> Result<Table, Problem> {
    for mut splitter in splitters {
        let rows: Vec<_> = lines.iter().map(|line| splitter.split(&line.text)).collect();
        // Units may hold commas and semicolons, so those must be in most rows, and not as words.
        let is_delimited = match splitter.delimiter {
            b'\t' => rows.iter().any(|row| row.len() > 1),
            _ => 2 * rows.iter().filter(|row| row.len() > 1 && !row[0].ends_with(' ')).count() > rows.len(),
        };
        if !is_delimited {
            continue;
        }
        let seconds = || rows.iter().map(|row| row.get(1).unwrap_or_default().trim());
        let is_verdict = |cell| matches!(Mark::of(cell), Some(Mark::Verdict(_)) | None);
        let second = match seconds().enumerate().find(|(_, cell)| !is_empty_row(cell)) {
            None => None,
            // `phrase,rejected` above yes and no is a header, and one that turns them round.
            Some((0, cell))
                if !Field::named(cell).is_ours()
                    && Field::named(cell) != Field::Unknown
                    && !matches!(Mark::of(cell), Some(Mark::Verdict(_)) if seconds().all(is_verdict)) =>
            {
                return Err(unnamed_columns(&lines[0]));
            }
            Some((_, cell))
                if Mark::of(cell).is_some_and(Mark::is_word) || cell.eq_ignore_ascii_case("undecided") =>
            {
                Some(Field::Decision)
            }
            Some((0, cell)) if cell.starts_with(|c: char| c.is_ascii_digit()) => Some(Field::Freq),
            Some((_, cell)) if fields::count(cell).is_ok() => {
                let problem =
                    "has no frequency, so it could be a title or a unit; delete it, or add a header";
                return Err((lines[0].number, format!("{} {problem}", excerpt(&lines[0].text))));
            }
            Some((at, _)) => return Err(unnamed_columns(&lines[at])),
        };
        if let Some(at) = rows.iter().position(|row| row.iter().skip(2).any(is_filled)) {
            return Err(unnamed_columns(&lines[at]));
        }
        let columns = [Field::Unit].into_iter().chain(second).collect();
        return Ok(Table::new(splitter, columns, None));
    }
    Ok(Table::new(Splitter::new(b'\t'), vec![Field::Unit], None))
}

fn unnamed_columns(line: &Line) -> Problem {
    let problem = format!(
        "{} has several columns, and no header says which holds the units; name that column \"unit\" in the \
         first line",
        excerpt(&line.text)
    );
    (line.number, problem)
}
