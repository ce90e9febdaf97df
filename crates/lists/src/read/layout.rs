//! From the first lines of a list to its delimiter and columns.

use csv::StringRecord;

use super::cells::{Splitter, is_empty_row, is_filled};
use super::fields::{self, Field, excerpt};
use super::{Line, json};

pub(super) enum Layout {
    Json,
    Table(Box<Table>),
}

/// A plain list is a table with one column.
pub(super) struct Table {
    pub splitter: Splitter,
    pub columns: Vec<Option<Field>>,
    pub header: Option<StringRecord>,
}

/// The number of a line, and what is wrong with it.
type Problem = (u64, String);

/// The layout, and how many of `lines` come before the first entry. None of them is an empty row.
pub(super) fn detect(lines: &[Line]) -> Result<(Layout, usize), Problem> {
    if lines.first().is_some_and(|line| json::is_likely(&line.text))
        || lines.iter().any(|line| json::entry(&line.text).is_ok())
    {
        return Ok((Layout::Json, 0));
    }
    if let Some(line) = lines.first().filter(|line| {
        ["<?xml", "<!doctype html"].iter().any(|start| line.text.to_lowercase().starts_with(start))
    }) {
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
            // "term<TAB>12" is an entry.
            if !columns.contains(&Some(Field::Unit)) || cells.iter().any(|cell| cell.parse::<u64>().is_ok()) {
                continue;
            }
            let follows_entries = at > 0 && lines[at - 1].number + 1 == line.number;
            if follows_entries && columns.iter().flatten().count() == 1 {
                let problem = format!(
                    "{} could be a header or a unit; start the file with its header, such as \"unit\"",
                    excerpt(&line.text)
                );
                return Err((line.number, problem));
            }
            if columns.contains(&Some(Field::Decision)) {
                columns.iter_mut().for_each(|field| {
                    *field = field.filter(|&field| !matches!(field, Field::Lexicon | Field::Status))
                });
            }
            settle_repeats(&cells, &mut columns).map_err(|problem| (line.number, problem))?;
            let splitter = Splitter::new(splitter.delimiter);
            return Ok(Some((Table { splitter, columns, header: Some(cells) }, at + 1)));
        }
    }
    Ok(None)
}

/// Leaves one column for each field. Our own name wins over a synonym, as `unit` does over `term`.
fn settle_repeats(names: &StringRecord, columns: &mut [Option<Field>]) -> Result<(), String> {
    let is_own = |at: usize| !["term", "terms", "units", "frequency", "count"].contains(&&*lower(&names[at]));
    for at in 0..columns.len() {
        let Some(earlier) = columns[..at].iter().position(|&field| field.is_some() && field == columns[at])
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
        columns[if is_own(at) { earlier } else { at }] = None;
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
        let second = match seconds().enumerate().find(|(_, cell)| !is_empty_row(cell)) {
            None => None,
            Some((_, cell)) if fields::decision(cell).is_ok() => Some(Field::Decision),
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
        let columns = [Field::Unit].into_iter().chain(second).map(Some).collect();
        return Ok(Table { splitter, columns, header: None });
    }
    Ok(Table { splitter: Splitter::new(b'\t'), columns: vec![Some(Field::Unit)], header: None })
}

fn unnamed_columns(line: &Line) -> Problem {
    let problem = format!(
        "{} has several columns, and no header says which holds the units; name that column \"unit\" in the \
         first line",
        excerpt(&line.text)
    );
    (line.number, problem)
}
