//! The fields of the documents that start in a shard.
//!
//! The distinct pairs of a name and a value are a sorted dictionary, in which those of one name are adjacent. A
//! condition is therefore tried once on each value, and a document is a short list of ids.

use mwu_corpus::Field;
use mwu_runtime::{Error, Result};

use super::column::{Column, Strings};
use super::file::StoreFile;
use super::vocabulary::entry_text;

/// For each document, where its ids start; then the total.
pub(crate) const STARTS: usize = 2;
/// Document by document, the ids of its pairs, from 1.
pub(crate) const IDS: usize = 3;
/// It stands between a name and its value, neither of which holds a control character.
pub(crate) const SEPARATOR: char = '\t';

/// A name and a value.
pub(crate) type Pair = (String, String);

pub(crate) fn as_fields(pairs: &[Pair]) -> Vec<Field<'_>> {
    pairs.iter().map(|(name, value)| Field { name, value: value.into() }).collect()
}

/// Reads a file of fields. It holds none of them.
pub(crate) struct Fields<'a> {
    file: &'a StoreFile,
    pairs: Strings<'a>,
    starts: Column<'a>,
    ids: Column<'a>,
}

impl<'a> Fields<'a> {
    pub fn new(file: &'a StoreFile) -> Self {
        Self { file, pairs: Strings::of(file), starts: file.column(STARTS), ids: file.column(IDS) }
    }

    fn pair(&self, id: usize) -> Result<Pair> {
        let entry =
            entry_text(self.file, &self.pairs, id.checked_sub(1).ok_or_else(|| self.ids.out_of_range())?)?;
        let pair = entry.split_once(SEPARATOR).map(|(name, value)| (name.to_owned(), value.to_owned()));
        pair.ok_or_else(|| Error::damaged(&self.file.path, "a field has no value"))
    }

    /// The fields of a document, by its number in the shard.
    pub fn of_document(&self, document: usize) -> Result<Vec<Pair>> {
        self.starts.between(document)?.map(|at| self.pair(self.ids.get(at)?)).collect()
    }
}
