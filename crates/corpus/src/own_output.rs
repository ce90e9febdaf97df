//! Knows this program's own results by their first bytes, so that one saved beside a corpus does not join it.

use std::io::{self, Read};

/// The columns with which our tables start.
const HEADERS: [&[&str]; 7] = [
    &["unit", "tags", "freq"],
    &["unit", "decision"],
    &["statistic", "group"],
    &["query", "freq"],
    &["document", "left", "node", "right"],
    &["collocate", "freq", "corpus_freq"],
    &["by", "group", "units", "correct"],
];

/// As many of the first bytes as [`is_own_output`] looks at.
pub(crate) fn read_start(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(1024);
    bytes.take(1024).read_to_end(&mut start).map(|_| start)
}

/// Whether a file that starts so is a list in any format, a table of another command, or a review page.
pub(crate) fn is_own_output(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let start = start.trim_start_matches('\u{feff}');
    let first_line = start.lines().next().unwrap_or_default();
    // A spreadsheet may have saved the table again, with other separators and quotes.
    let columns: Vec<&str> =
        first_line.split(['\t', ',', ';', ' ', '"']).filter(|name| !name.is_empty()).collect();
    HEADERS.iter().any(|header| columns.starts_with(header))
        || ["{\"unit\":[", "{\"statistic\":\""].iter().any(|key| start.starts_with(key))
        || (start.starts_with("<?xml") && start.contains("Multiword units found by mwu-index"))
        || (start.starts_with("<!doctype html>") && start.contains("<title>Multiword units</title>"))
}
