//! The rows: a line `[key, cell, …]` for each. Rows with the same key share a decision, as in a lexicon.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use mwu_index_core::Index;
use mwu_lists::unit_key;
use mwu_runtime::{IoContext, Result};
use mwu_selector::{MethodName, Rows};
use mwu_values::Value;
use serde_json::{Value as Json, json};

use crate::ReportOptions;
use crate::page::Page;

fn cell(value: Value) -> Json {
    match value {
        Value::Empty => Json::Null,
        Value::Count(count) => json!(count),
        // Seven digits are more than the page shows, and half of the bytes.
        Value::Number(number) => json!(format!("{number:.6e}").parse().unwrap_or(number)),
        Value::Text(text) => json!(text),
        Value::Flag(flag) => json!(flag),
        // A gap is null.
        Value::Unit(unit) => json!(unit.words().collect::<Vec<_>>()),
        Value::Tokens(tokens) => json!(tokens.iter().collect::<Vec<_>>()),
    }
}

/// Writes the rows up to the cut, and then those that the lexicon decides, whose ranks it returns.
/// Also writes the file `queries`, with the word and tag of each slot of each row.
pub(crate) fn write(
    index: &Index,
    mut rows: Rows,
    options: &ReportOptions,
    queries: &Path,
    page: &mut Page,
) -> Result<Vec<u64>> {
    let mut file = BufWriter::new(File::create(queries).at(queries)?);
    let mut normaliser = index.snapshot().normaliser();

    let (mut rank, mut later_ranks) = (0, Vec::new());
    while later_ranks.len() < options.most_later_rows()
        && let Some(row) = rows.next_row()?
    {
        rank += 1;
        if rank > options.top() {
            match row.get("lexicon") {
                Some(Value::Text("accepted" | "rejected")) => later_ranks.push(rank),
                _ => continue,
            }
        }

        // A row of helas is one tagging, and its examples should be those that its frequency counts.
        let (unit, tags) = (row.unit(), row.tags());
        let tags = tags.words().filter(|_| options.extract.method.name() == MethodName::Helas);
        let slots: Vec<_> = unit.words().zip(tags.chain(std::iter::repeat(None))).collect();
        writeln!(file, "{}", json!(slots)).at(queries)?;

        let key = json!(unit_key(unit.words(), &mut normaliser));
        page.line(&std::iter::once(key).chain(row.cells().map(cell)).collect::<Vec<_>>())?;
    }
    file.flush().at(queries)?;
    Ok(later_ranks)
}
