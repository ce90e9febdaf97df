//! The rows: a line `[key, cell, …]` for each. Rows with the same key share a decision, as in a lexicon.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use mwu_corpus::Normaliser;
use mwu_index_core::Index;
use mwu_lists::unit_key;
use mwu_runtime::{IoContext, Result};
use mwu_selector::{Method, Rows, Value};
use serde_json::{Value as Json, json};

use crate::ReportOptions;
use crate::page::Page;

/// `None` is a gap.
fn tokens(value: Value<'_>) -> Vec<Option<&str>> {
    let Value::Tokens(text) = value else { return Vec::new() };
    let token = |token| match token {
        "_" => None,
        "\\_" => Some("_"),
        token => Some(token),
    };
    text.split_terminator('\t').map(token).collect()
}

fn cell(value: Value) -> Json {
    match value {
        Value::Empty => Json::Null,
        Value::Count(count) => json!(count),
        // Seven digits are more than the page shows, and half of the bytes.
        Value::Number(number) => json!(format!("{number:.6e}").parse().unwrap_or(number)),
        Value::Text(text) => json!(text),
        Value::Tokens(_) => json!(tokens(value)),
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
    let mut normaliser = Normaliser::new(index.snapshot().keeps_case());
    let verdict = rows.columns().iter().position(|&column| column == "lexicon");
    let (mut rank, mut later_ranks) = (0, Vec::new());
    while later_ranks.len() < options.most_later_rows()
        && let Some(row) = rows.next_row()?
    {
        rank += 1;
        if rank > options.top() {
            match verdict.and_then(|at| row.clone().nth(at)) {
                Some(Value::Text("accepted" | "rejected")) => later_ranks.push(rank),
                _ => continue,
            }
        }
        let cells: Vec<Value> = row.collect();
        let words = tokens(cells[0]);
        // A row of helas is one tagging, and its examples should be those that its frequency counts.
        let tags = if options.extract.method == Method::Helas { tokens(cells[1]) } else { Vec::new() };
        let slots: Vec<_> = words.iter().zip(tags.into_iter().chain(std::iter::repeat(None))).collect();
        writeln!(file, "{}", json!(slots)).at(queries)?;

        let key = json!(unit_key(words.iter().copied(), &mut normaliser));
        page.line(&std::iter::once(key).chain(cells.into_iter().map(cell)).collect::<Vec<_>>())?;
    }
    file.flush().at(queries)?;
    Ok(later_ranks)
}
