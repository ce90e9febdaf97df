//! The fields of the documents that start in a shard.
//!
//! The distinct pairs of a name and a value are a sorted dictionary, in which those of one name are adjacent. A
//! condition is therefore tried once on each value, and a document is a short list of ids.

use std::ops::Range;

use mwu_corpus::Field;
use mwu_runtime::{Error, Result};

use super::column::{Column, Strings};
use super::file::StoreFile;
use super::shard::Class;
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

    pub fn pair(&self, id: usize) -> Result<Pair> {
        let entry =
            entry_text(self.file, &self.pairs, id.checked_sub(1).ok_or_else(|| self.ids.out_of_range())?)?;
        let pair = entry.split_once(SEPARATOR).map(|(name, value)| (name.to_owned(), value.to_owned()));
        pair.ok_or_else(|| Error::damaged(&self.file.path, "a field has no value"))
    }

    /// The ids of the pairs that have this name.
    pub fn ids_of(&self, name: &str) -> Result<Range<usize>> {
        self.pairs.ids_starting_with(Class::Word.entry(&format!("{name}{SEPARATOR}")).as_bytes())
    }

    /// The first of a document's pairs that has one of `ids`.
    pub fn first_among(&self, document: usize, ids: &Range<usize>) -> Result<Option<usize>> {
        let mut own = self.starts.between(document)?.map(|at| self.ids.get(at));
        own.find(|id| id.as_ref().map_or(true, |id| ids.contains(id))).transpose()
    }

    /// Calls `each` with every pair that any of the shard's first `documents` has, and how many have it.
    pub fn count_pairs(&self, documents: usize, mut each: impl FnMut(Pair, u64)) -> Result<()> {
        let mut counts = vec![0u32; self.pairs.len() + 1];
        self.ids.for_each(0..self.starts.get(documents)?, |id| {
            *counts.get_mut(id).ok_or_else(|| self.ids.out_of_range())? += 1;
            Ok(())
        })?;
        let mut used = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
        used.try_for_each(|(id, count)| self.pair(id).map(|pair| each(pair, count.into())))
    }

    /// The fields of a document, by its number in the shard.
    pub fn of_document(&self, document: usize) -> Result<Vec<Pair>> {
        self.starts.between(document)?.map(|at| self.pair(self.ids.get(at)?)).collect()
    }
}
