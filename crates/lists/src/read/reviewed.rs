//! Whether a file holds someone's review. Unlike the reader, it passes over whatever is broken.

use std::collections::HashMap;
use std::path::Path;

use csv::StringRecord;
use mwu_corpus::Lines;
use serde_json::{Map, Value};

use super::cells::{Splitter, is_empty_row};
use super::headings::Field;
use super::marks::{Census, Mark};
use super::{HEAD, json, layout};

/// A file is read to its end if it has a column that a person added, and otherwise for so many rows.
const ROWS_WITHOUT_A_SIGN: u64 = 100_000;

/// Whether the file is a list in which a person has recorded any decision, even one that the reader refuses.
///
/// It is false for a list as `extract` wrote it, and for what is no list, no regular file or unreadable.
pub fn holds_decisions(path: &Path) -> bool {
    // Any bytes are text in this encoding, delimiters are the same in it, and a byte order mark overrules it.
    let encoding = "windows-1252".parse().expect("it is a standard label");
    let Some(Ok(mut lines)) = path.is_file().then(|| Lines::open(path.into(), encoding)) else {
        return false;
    };
    let mut lines = std::iter::from_fn(|| lines.next_untrimmed().ok()?.map(String::from))
        .filter(|line| !is_empty_row(line))
        .fuse();
    let head: Vec<String> = lines.by_ref().take(HEAD).collect();
    let Some(first) = head.first() else { return false };
    if json::is_likely(first) {
        return objects_hold_decisions(head.into_iter().chain(lines));
    }
    if layout::is_markup(first) {
        return false;
    }
    let (mut tables, skipped) = tables(&head);
    let has_sign =
        skipped > 0 && tables.iter().any(|table| !table.fields.iter().all(|field| field.is_ours()));
    let limit = if has_sign { u64::MAX } else { ROWS_WITHOUT_A_SIGN };
    let mut rows = 0;
    for line in head.into_iter().skip(skipped).chain(lines) {
        rows += 1;
        if tables.iter_mut().any(|table| table.add(&line)) {
            return true;
        }
        if rows == limit {
            break;
        }
    }
    tables.iter().flat_map(|table| &table.censuses).any(|census| census.is_decisions(rows))
}

/// One way to split the rows.
struct Table {
    splitter: Splitter,
    fields: Vec<Field>,
    has_header: bool,
    censuses: Vec<Census>,
}

impl Table {
    /// Returns true for a row that certainly has a decision.
    fn add(&mut self, line: &str) -> bool {
        let cells = split(&mut self.splitter, line);
        // A delimiter after a space is a word of tokenised text.
        if !self.has_header && (cells.len() > self.fields.len() || cells[0].ends_with(' ')) {
            return false;
        }
        self.censuses.resize(self.censuses.len().max(cells.len()), Census::default());
        cells.iter().zip(&mut self.censuses).enumerate().any(|(at, (cell, census))| {
            let field = self.fields.get(at).copied().unwrap_or(Field::Unknown);
            if self.has_header {
                return is_decision(field, cell.trim_matches('"'), census);
            }
            // In a wide table that names no units, ones and zeros are counts.
            let mark = Mark::of(cell.trim_matches('"'))
                .filter(|mark| self.fields.len() == 2 || !matches!(mark, Mark::Digit(_)));
            if field == Field::Unknown {
                census.add_as(0, cell, mark);
            }
            false
        })
    }
}

/// Quotes in our TSV are words.
fn split(splitter: &mut Splitter, line: &str) -> StringRecord {
    if splitter.delimiter == b'\t' { splitter.literal(line) } else { splitter.split(line) }
}

/// The table that a header names and the lines up to its first row, or else a table for each delimiter.
fn tables(head: &[String]) -> (Vec<Table>, usize) {
    let table = |delimiter, line: &str| {
        let mut splitter = Splitter::new(delimiter);
        let cells = split(&mut splitter, line);
        let fields: Vec<_> = cells.iter().map(|name| Field::named(name.trim_matches('"'))).collect();
        let has_header = fields.len() > 1 && layout::is_header(&cells, &fields);
        (Table { splitter, fields, has_header, censuses: Vec::new() }, cells)
    };
    let readings = |line| b"\t;,|".map(|delimiter| table(delimiter, line));
    // The words of a concordance and the scores of an evaluation may be anything.
    if readings(&head[0]).iter().any(|(_, cells)| cells.iter().any(|name| matches!(name, "node" | "correct")))
        && !readings(&head[0]).iter().any(|(table, _)| table.fields[0] == Field::Unit)
    {
        return (Vec::new(), 0);
    }
    for (at, line) in head.iter().enumerate() {
        if let Some((table, _)) = readings(line).into_iter().find(|(table, _)| table.has_header) {
            return (vec![table], at + 1);
        }
    }
    let unnamed = |(mut table, _): (Table, _)| {
        table.fields.resize(table.fields.len().max(2), Field::Unknown);
        table.fields[0] = Field::Unit;
        table.fields.iter_mut().filter(|field| !field.is_ours()).for_each(|field| *field = Field::Unknown);
        table
    };
    (readings(&head[0]).map(unnamed).into(), 0)
}

/// Returns true for a cell that certainly is a decision, and counts one that may be.
fn is_decision(field: Field, cell: &str, census: &mut Census) -> bool {
    let cell = cell.trim();
    match field {
        Field::Lexicon => !matches!(cell, "" | "accepted" | "rejected" | "lexicon"),
        Field::Unknown => {
            // A short word that is not ASCII may be a yes or a no in any encoding.
            let may_be_mark = !cell.is_ascii() && cell.chars().count() <= 9;
            census.add_as(0, cell, Mark::of(cell).or(may_be_mark.then_some(Mark::Cross)));
            false
        }
        _ => !field.is_ours() && !cell.is_empty(),
    }
}

fn objects_hold_decisions(lines: impl Iterator<Item = String>) -> bool {
    let (mut censuses, mut rows) = (HashMap::<String, Census>::new(), 0);
    for (line, number) in lines.zip(0..) {
        if number >= ROWS_WITHOUT_A_SIGN && censuses.is_empty() {
            break;
        }
        let Ok(object) = serde_json::from_str::<Map<String, Value>>(&line) else { continue };
        let is_unit = |(name, value): (&String, &Value)| {
            Field::named(name) == Field::Unit && (value.is_string() || value[0].is_string())
        };
        if !object.iter().any(is_unit) {
            continue;
        }
        rows += 1;
        for (name, value) in &object {
            let (field, mut unused) = (Field::named(name), Census::default());
            let is_followed = !field.is_ours() && (censuses.len() < 1024 || censuses.contains_key(name));
            let census = if is_followed { censuses.entry(name.clone()).or_default() } else { &mut unused };
            if is_decision(field, &json::text(value), census) {
                return true;
            }
        }
    }
    censuses.values().any(|census| census.is_decisions(rows))
}
