//! How often a query matches in the documents of each value of a field.

use std::collections::BTreeMap;

use mwu_index_core::{DocumentField, Flow, Index, Query, ShardValues, ShardView, natural_key};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Result, Sorter};

/// The matches of a query in the documents that have one value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueCount<'a> {
    /// It is empty for the documents that lack the field.
    pub value: &'a str,
    pub freq: u64,
    /// The size of those documents, with their punctuation if the query keeps that.
    pub words: u64,
}

impl ValueCount<'_> {
    pub fn per_million(self) -> f64 {
        1e6 * self.freq as f64 / self.words as f64
    }
}

/// For each number of `values`, the matches in its documents.
fn matches_by(shard: &ShardView, values: &ShardValues, query: &Query) -> Result<Vec<u32>> {
    let mut counts = vec![0; values.numbers()];
    let count = |occurrence: &mwu_index_core::Occurrence| {
        counts[occurrence.value_among(values)] += 1;
        Ok(Flow::Continue(()))
    };
    shard.for_each(query, count).map(|_| counts)
}

/// Calls `each` with the place of each query, and its count for each value in their natural order. It reads the words of
/// all documents once, and sorts what does not fit in scratch files.
pub fn count_by(
    index: &Index,
    queries: &[Query],
    field: &DocumentField,
    mut each: impl FnMut(usize, ValueCount) -> Result<()>,
) -> Result<()> {
    let job = index.query_job()?;
    let mut sorter = Sorter::new(job.workspace(), job.workspace().memory);
    for number in (0..index.shard_count()).filter(|_| !queries.is_empty()) {
        let values = index.snapshot().shard_values(number, field)?;
        index.view_shard(number, |shard| {
            let mut sizes = [None, None];
            for (place, query) in (0..).zip(queries) {
                let sizes = match &mut sizes[usize::from(query.keeps_punctuation())] {
                    Some(sizes) => sizes,
                    none => none.insert(shard.sizes(&values, query.keeps_punctuation())?),
                };
                let counts = matches_by(shard, &values, query)?;
                values.for_each(|number, value| match sizes[number] {
                    0 => Ok(()),
                    words => sorter.push(|record| {
                        record.put_u32(place);
                        record.extend(natural_key(value).into_iter().chain(value.bytes()).chain([0]));
                        [value.len() as u32, counts[number], words]
                            .into_iter()
                            .for_each(|number| record.put_u32(number));
                    }),
                })?;
            }
            Ok(())
        })?;
    }
    let (mut merge, mut key, mut sums) = (sorter.into_merge()?, Vec::new(), [0; 2]);
    loop {
        // A key ends with the length of its value.
        let next = merge.next_record()?.map(|record| record.split_at(record.len() - 8));
        if !key.is_empty() && next.is_none_or(|(next, _)| next != key) {
            let (mut start, mut len) = key.split_at(key.len() - 4);
            let value = &start[start.len() - 1 - len.take_u32() as usize..start.len() - 1];
            let ([freq, words], value) =
                (std::mem::take(&mut sums), str::from_utf8(value).expect("it was text"));
            each(start.take_u32() as usize, ValueCount { value, freq, words })?;
        }
        let Some((next, mut numbers)) = next else { return Ok(()) };
        next.clone_into(&mut key);
        sums = sums.map(|sum| sum + u64::from(numbers.take_u32()));
    }
}

/// A field with so few values that each can have a bar in a plot.
#[derive(Clone, Debug)]
pub struct Facet {
    pub field: DocumentField,
    /// In their natural order, each with the words of its documents.
    pub values: Vec<(String, u64)>,
}

impl Facet {
    pub const MAX_VALUES: usize = 200;

    /// Nothing, if the field has more values than that.
    pub fn new(index: &Index, field: DocumentField, keep_punctuation: bool) -> Result<Option<Self>> {
        let mut all = BTreeMap::<_, u64>::new();
        for number in 0..index.shard_count() {
            let values = index.snapshot().shard_values(number, &field)?;
            let sizes = index.view_shard(number, |shard| shard.sizes(&values, keep_punctuation))?;
            values.for_each(|number, value| {
                if sizes[number] > 0 && all.len() <= Self::MAX_VALUES {
                    *all.entry((natural_key(value), value.to_owned())).or_default() +=
                        u64::from(sizes[number]);
                }
                Ok(())
            })?;
            if all.len() > Self::MAX_VALUES {
                return Ok(None);
            }
        }
        Ok(Some(Self { field, values: all.into_iter().map(|((_, value), words)| (value, words)).collect() }))
    }

    /// The documents of a shard, and for each of their numbers the place of its value here.
    pub(crate) fn in_shard<'a>(
        &'a self,
        index: &'a Index,
        shard: usize,
    ) -> Result<(ShardValues<'a>, Vec<u8>)> {
        let (values, mut places) = (index.snapshot().shard_values(shard, &self.field)?, Vec::new());
        values.for_each(|_, value| {
            places.push(
                self.values.iter().position(|(known, _)| known == value).map_or(u8::MAX, |place| place as u8),
            );
            Ok(())
        })?;
        Ok((values, places))
    }
}
