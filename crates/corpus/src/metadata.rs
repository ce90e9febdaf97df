//! The user's table of fields, with a row for a document or for all documents of a file.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mwu_documents::{Error as Fault, Records};
use mwu_runtime::{Opt, message};
use serde::{Deserialize, Serialize};

use crate::detect::uncompressed;
use crate::source::{Decoded, Source};
use crate::{Document, Encoding, Error, Field, Input, Named, Result};

/// The column that names the documents.
const KEY: &str = "document";
/// What a row takes beside its text.
const ROW_MEMORY: usize = 128;

pub(crate) struct Metadata {
    /// The names of the fields, of which that of the key is empty.
    names: Vec<String>,
    /// The cells of each row, with NULs between them.
    rows: Vec<Box<str>>,
    by_document: HashMap<Box<str>, usize>,
    /// A bit for each row that has been used.
    matched: Vec<AtomicU64>,
    pub memory: usize,
}

/// A name as it is compared, whichever system wrote it.
fn key(name: &str) -> String {
    name.trim().replace('\\', "/").trim_start_matches("./").to_owned()
}

impl Metadata {
    pub fn read(path: &Path, encoding: Encoding, memory: usize) -> Result<Self> {
        let input = Input::Path(path.to_owned());
        let mut source =
            Source::new(input.name(), input.open()?, encoding.chosen_by(Opt::MetadataEncoding), 16 << 20)?;
        let name = source.name.clone();
        if mwu_documents::binary_kind("", &source.peek()?).is_some() {
            return Err(Error::in_file(&name, "it is no table of text; save it as CSV"));
        }
        let mut text = Decoded::new(&mut source);
        // No row may be so long that reading it breaks the budget.
        let table = Self::parse(&name, std::io::Read::take(&mut text, memory as u64), memory);
        text.error.map_or(table, Err)
    }

    fn parse(name: &str, mut text: std::io::Take<impl std::io::Read>, memory: usize) -> Result<Self> {
        let refuse = |fault| match fault {
            Fault::Damaged { line, cause } => {
                Error { line, ..Error::in_file(name, format!("{cause}; mend it")) }
            }
            other => crate::documents::worded(name, other),
        };
        let too_large = || Error::in_file(name, message!("the table is too large; raise {}", Opt::Memory));
        let mut records = Records::new(&mut text, KEY).map_err(refuse)?;
        let mut names = records.names.clone();
        let Some(column) = names.iter().position(|name| name.eq_ignore_ascii_case(KEY)) else {
            let found: String = names.join(", ").chars().take(120).filter(|c| !c.is_control()).collect();
            let problem = format!(
                "no column is called \"{KEY}\" among {found}; give that name to the one with file names"
            );
            return Err(Error::in_file(name, problem));
        };
        names[column].clear();
        let (mut rows, mut by_document, mut held) = (Vec::new(), HashMap::new(), 0);
        while records.advance().map_err(refuse)? {
            records.check_width(column + 1).map_err(refuse)?;
            let cells: Vec<&str> = records.cells().map(str::trim).collect();
            let (row, document) = (cells.join("\0"), key(cells[column]));
            held += ROW_MEMORY + row.len() + document.len();
            if held > memory {
                return Err(too_large());
            }
            let problem = match by_document.get(&*document) {
                _ if document.is_empty() => "this row names no document; name one, or delete the row".into(),
                Some(&earlier) if rows[earlier] == row.as_str().into() => continue,
                Some(_) => format!("{document:?} has another row above; keep only one"),
                None => {
                    by_document.insert(document.into_boxed_str(), rows.len());
                    rows.push(row.into_boxed_str());
                    continue;
                }
            };
            return Err(Error::at_line(name, records.line(), problem));
        }
        if text.limit() == 0 {
            return Err(too_large());
        }
        let matched = std::iter::repeat_with(AtomicU64::default).take(rows.len().div_ceil(64)).collect();
        Ok(Self { names, rows, by_document, matched, memory: held })
    }

    /// A row may have the file's path or any end of that, with or without its extensions. The longest wins.
    pub fn of_file(self: &Arc<Self>, name: &str) -> FileMetadata {
        let path = key(name);
        let mut ends = std::iter::successors(Some(&*path), |end| Some(end.split_once('/')?.1));
        let row = ends.find_map(|end| {
            let stem = uncompressed(end).rsplit_once('.').map_or(end, |(stem, _)| stem);
            [end, uncompressed(end), stem].iter().find_map(|&name| self.by_document.get(name).copied())
        });
        FileMetadata { table: self.clone(), row }
    }
}

/// The table, and the row of one input.
#[derive(Clone)]
pub(crate) struct FileMetadata {
    table: Arc<Metadata>,
    row: Option<usize>,
}

impl FileMetadata {
    /// The fields of a document. Its own row wins over that of its file, and both over what it says itself.
    pub fn fields<'a>(&'a self, document: Document<'a>) -> Vec<Field<'a>> {
        let Metadata { names, rows, by_document, matched, .. } = &*self.table;
        let own_row = by_document.get(&*key(document.name)).copied();
        let given = own_row.into_iter().chain(self.row).flat_map(|row| {
            matched[row / 64].fetch_or(1 << (row % 64), Relaxed);
            names.iter().zip(rows[row].split('\0')).filter_map(|(name, value)| Field::new(name, value))
        });
        let mut fields: Vec<Field> = Vec::new();
        for field in given.chain(document.fields.iter().cloned()) {
            if fields.iter().all(|known| known.name != field.name) {
                fields.push(field);
            }
        }
        fields
    }
}

/// Which rows of [`ReadOptions::metadata`](crate::ReadOptions::metadata) have found their document.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MetadataUse {
    /// Only the bits travel between the processes of a cluster.
    #[serde(skip)]
    table: Option<Arc<Metadata>>,
    matched: Vec<u64>,
}

impl MetadataUse {
    pub(crate) fn of(table: &Arc<Metadata>) -> Self {
        Self {
            table: Some(table.clone()),
            matched: table.matched.iter().map(|bits| bits.load(Relaxed)).collect(),
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.matched.iter_mut().zip(&other.matched).for_each(|(bits, more)| *bits |= more);
    }

    /// The documents that have a row, but were not met.
    pub fn unmatched(&self) -> Named {
        let mut unmatched = Named::default();
        for (document, row) in self.table.iter().flat_map(|table| &table.by_document) {
            if self.matched[row / 64] & (1 << (row % 64)) == 0 {
                unmatched.insert(document.replace(char::is_control, " "));
            }
        }
        unmatched
    }
}

impl fmt::Debug for MetadataUse {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("MetadataUse").field("unmatched", &self.unmatched()).finish()
    }
}
