//! Aligned columns for people.

use unicode_width::UnicodeWidthStr;

use crate::Value;
use crate::cells::{put_number, put_plain};

/// Rows that are aligned together. A longer table is written in pieces, whose columns only ever widen.
const PAGE: usize = 1000;
/// A longer cell pushes its own row out of line, not all the others.
const MAX_WIDTH: usize = 60;

/// With a comma between groups of three digits.
fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// "1 document", "2,000 documents".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A cell as people read it.
pub fn readable(value: Value) -> String {
    let mut text = Vec::new();
    match value {
        Value::Count(count) => text.extend(grouped(count).bytes()),
        Value::Number(number) => put_number(number, 4, &mut text),
        _ => put_plain(value, true, &mut text),
    }
    String::from_utf8(text).expect("cells are text")
}

#[derive(Default)]
pub(super) struct Aligned {
    rows: Vec<Vec<String>>,
    /// The width of each column, and whether it is aligned on the right.
    columns: Vec<(usize, bool)>,
}

impl Aligned {
    pub fn row<'a>(&mut self, values: impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) {
        let cell = |(index, value): (usize, Value)| {
            let text = readable(value);
            self.columns.resize(self.columns.len().max(index + 1), (0, false));
            let (width, is_number) = &mut self.columns[index];
            *width = text.width().min(MAX_WIDTH).max(*width);
            *is_number |= matches!(value, Value::Count(_) | Value::Number(_));
            text
        };
        let row = values.enumerate().map(cell).collect();
        self.rows.push(row);
        if self.rows.len() == PAGE {
            self.flush(out);
        }
    }

    pub fn flush(&mut self, out: &mut Vec<u8>) {
        for row in self.rows.drain(..) {
            let cells = row.iter().zip(&self.columns).map(|(text, &(width, is_right))| {
                let padding = " ".repeat(width.saturating_sub(text.width()));
                if is_right { padding + text } else { format!("{text}{padding}") }
            });
            out.extend(cells.collect::<Vec<_>>().join("  ").trim_end().bytes().chain([b'\n']));
        }
    }
}
