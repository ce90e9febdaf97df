//! Which fields a corpus has, and how many documents have each of their values.

use std::collections::BTreeMap;

use mwu_runtime::Result;

use super::fields::{Fields, Pair};
use super::file::Access;
use super::manifest::Snapshot;
use super::shard::{Layer, layer};

/// The most fields that are listed, and the most values of one that are counted. Both bound the memory.
const MAX_FIELDS: usize = 64;
const MAX_VALUES: usize = 1000;
/// How many values a description names.
const NAMED: usize = 5;

/// A field of the documents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldValues {
    pub name: String,
    /// How many documents have it.
    pub documents: u64,
    /// Each value with its number of documents, the commonest first. Nothing, if there are over 1,000.
    pub values: Option<Vec<(String, u64)>>,
}

impl FieldValues {
    /// Its commonest values, in a line for a user.
    pub fn describe(&self) -> String {
        let Some(values) = &self.values else {
            return format!("over {MAX_VALUES} values, in {} documents", self.documents);
        };
        let named = values.iter().take(NAMED).map(|(value, documents)| format!("{value} ({documents})"));
        let more = (values.len() > NAMED).then(|| format!("and {} more", values.len() - NAMED));
        named.chain(more).collect::<Vec<_>>().join("; ")
    }
}

/// By name: the documents, and those of each value. It stops taking values at one too many.
#[derive(Default)]
struct Tally(BTreeMap<String, (u64, BTreeMap<String, u64>)>);

impl Tally {
    fn add(&mut self, (name, value): Pair, documents: u64) {
        let (total, values) = self.0.entry(name).or_default();
        *total += documents;
        if values.len() <= MAX_VALUES {
            *values.entry(value).or_default() += documents;
        }
        if self.0.len() > MAX_FIELDS {
            self.0.pop_last();
        }
    }
}

impl Snapshot {
    /// The first 64 fields by name.
    pub fn field_values(&self) -> Result<Vec<FieldValues>> {
        // A document that starts where a shard ends counts only if it goes on in a later one.
        let (mut tally, mut waiting) = (Tally::default(), Vec::new());
        let shards = &self.manifest.shards;
        for (shard, entry) in shards.iter().enumerate().skip_while(|(_, entry)| entry.fields.is_none()) {
            let mut starts = self.document_starts(shard)?;
            let positions = self.open_layer(shard, Layer::Words)?.column(layer::IDS).len();
            if starts.first().map_or(positions, |&start| start as usize) > 0 {
                waiting.drain(..).for_each(|pair| tally.add(pair, 1));
            } else if !starts.is_empty() {
                waiting.clear();
            }
            let Some(file) = &entry.fields else { continue };
            let file = self.open(file, Access::Read)?;
            let fields = Fields::new(&file);
            if starts.pop_if(|start| *start as usize == positions).is_some() {
                waiting = fields.of_document(starts.len())?;
            }
            fields.count_pairs(starts.len(), |pair, documents| tally.add(pair, documents))?;
        }
        let listed = tally.0.into_iter().map(|(name, (documents, values))| {
            let mut values = Vec::from_iter(values);
            values.sort_by_key(|&(_, documents)| std::cmp::Reverse(documents));
            FieldValues { name, documents, values: Some(values).filter(|values| values.len() <= MAX_VALUES) }
        });
        Ok(listed.collect())
    }
}
