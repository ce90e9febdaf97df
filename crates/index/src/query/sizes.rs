//! The sizes and frequencies that the vocabulary does not hold: those of some documents, or of some tags.

use mwu_runtime::Result;

use super::ShardView;
use crate::store::shard::Layer;
use crate::{ShardValues, WordId};

impl ShardView<'_> {
    fn least_id(&self, keep_punctuation: bool) -> usize {
        if keep_punctuation { 1 } else { self.0.first_word }
    }

    /// For each number of `values`, the words of its documents. It reads them all.
    pub fn sizes(&self, values: &ShardValues, keep_punctuation: bool) -> Result<Vec<u32>> {
        let (mut sizes, least) = (vec![0; values.numbers()], self.least_id(keep_punctuation));
        for (positions, number) in
            values.documents().filter(|(positions, _)| self.0.kept.has(positions.start))
        {
            let mut words = 0;
            self.0.words.for_each(positions, |id| {
                words += u32::from(id >= least);
                Ok(())
            })?;
            sizes[number] += words;
        }
        Ok(sizes)
    }

    /// Calls `each` with every word and how often the shard has it, and returns the number of all its words. Given
    /// `tags`, which says of each [`TagId`](crate::TagId) whether it is wanted, `each` hears only of such tokens.
    pub fn frequencies(
        &self,
        tags: Option<&[bool]>,
        keep_punctuation: bool,
        mut each: impl FnMut(WordId, u64) -> Result<()>,
    ) -> Result<u64> {
        let (reader, least) = (&self.0, self.least_id(keep_punctuation));
        let words = reader.global_ids(Layer::Words)?;
        let mut own_tags = Vec::new();
        if let Some(wanted) = tags {
            let tagset = reader.index.tagset()?;
            let is_wanted = |&id: &u32| id != 0 && wanted[usize::from(tagset.of_entry(id).0)];
            own_tags.extend(reader.global_ids(Layer::Tags)?.iter().map(is_wanted));
        }
        let (mut counts, mut size) = (vec![0u32; words.len()], 0);
        let tags = reader.tags.as_ref().filter(|_| tags.is_some());
        for run in reader.kept.runs(reader.words.len()) {
            let mut position = run.start;
            reader.words.for_each(run, |id| {
                let is_wanted = tags.map_or(Ok(true), |tags| {
                    tags.get(position).map(|tag| own_tags.get(tag) == Some(&true))
                })?;
                *counts.get_mut(id).ok_or_else(|| reader.words.out_of_range())? += u32::from(is_wanted);
                (position, size) = (position + 1, size + u64::from(id >= least));
                Ok(())
            })?;
        }
        let mut found = words.iter().zip(counts).skip(least).filter(|&(_, count)| count > 0);
        found.try_for_each(|(&word, count)| each(WordId(word), count.into())).map(|()| size)
    }
}
