//! One pass over the occurrences of some words, which finds their taggings and the ngrams one slot longer.

use hashbrown::HashMap;
use mwu_index_core::{Flow, Index, Query, TagId, WordId};
use mwu_runtime::bytes::{Put, Take, descending};
use mwu_runtime::{Error, Job, Opt, Result, Tally, message};

use super::sequence::Pattern;

/// A tagging of the words, with one more word and its tag.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    /// Its place in [`Survey::taggings`].
    pub tagging: u32,
    pub offset: i8,
    pub word: WordId,
    pub tag: TagId,
}

impl Extension {
    /// Bytes that sort all extensions with the same words together.
    pub fn key(self) -> [u8; 11] {
        let [a, b, c, d] = self.word.0.to_be_bytes();
        let [e, f, g, h] = self.tagging.to_be_bytes();
        let [i, j] = self.tag.0.to_be_bytes();
        [self.offset as u8, a, b, c, d, e, f, g, h, i, j]
    }

    pub fn take(key: &mut &[u8]) -> Self {
        let (offset, word, tagging) = (key.take_u8() as i8, WordId(key.take_u32()), key.take_u32());
        Self { offset, word, tagging, tag: TagId(u16::from_be_bytes(key.take_array())) }
    }

    /// Appends a record that sorts by `rank`, and then by the greatest `bound`.
    pub fn put(self, rank: u32, bound: f64, record: &mut Vec<u8>) {
        record.put_u32(rank);
        record.put_u64(descending(bound));
        record.put_f64(bound);
        record.extend(self.key());
    }
}

pub(super) struct Survey {
    /// The tags of the filled slots, and how often the words have them.
    pub taggings: Vec<(Vec<TagId>, u64)>,
    extensions: Tally<11>,
}

mwu_runtime::shares!(Survey {
    EXTENSIONS = 1 / 2,
    /// Puts the extensions in the order of their bounds, as they are drained.
    pub SORTER = 1 / 2,
});

impl Survey {
    pub fn take(
        index: &Index,
        words: &Pattern,
        keep_punctuation: bool,
        window: usize,
        job: &Job,
    ) -> Result<Self> {
        let (span, workspace) = (words.0.len() as isize, job.workspace());
        let reach = if words.competes(window) { window - words.0.len() } else { 0 };
        let is_filled = |offset: isize| (0..span).contains(&offset) && words.0[offset as usize].is_some();
        let open: Vec<isize> = (-(reach as isize)..span + reach as isize)
            .filter(|&offset| {
                words.competes(window) && !is_filled(offset) && words.with(offset, "").competes(window)
            })
            .collect();
        let mut survey = Self {
            taggings: Vec::new(),
            extensions: Tally::new(workspace, workspace.share(Self::EXTENSIONS)),
        };
        let (mut places, mut tags, mut others) = (HashMap::<Vec<TagId>, u32>::new(), Vec::new(), Vec::new());
        // Each tagging becomes a case, which holds it and a competitor as text.
        let most = (index.resources().data_memory() as usize / 8 / (512 + 256 * words.0.len())).max(256);
        let query = Query::of_words(words.0.iter().map(Option::as_deref), keep_punctuation);
        index.for_each_occurrence(&query, |occurrence| {
            tags.clear();
            occurrence.for_each_token([reach; 2], |offset, word, tag| {
                if is_filled(offset) {
                    tags.push(tag);
                } else if open.contains(&offset) {
                    others.push((offset as i8, word, tag));
                }
                Ok(())
            })?;
            let tagging = *places.entry_ref(&tags[..]).or_insert_with(|| {
                survey.taggings.push((tags.clone(), 0));
                survey.taggings.len() as u32 - 1
            });
            if survey.taggings.len() > most {
                return Err(Error::capacity(message!(
                    "these words have more than {most} taggings, too many for this budget; raise {}",
                    Opt::Memory
                )));
            }
            survey.taggings[tagging as usize].1 += 1;
            for (offset, word, tag) in others.drain(..) {
                survey.extensions.add(Extension { tagging, offset, word, tag }.key())?;
            }
            Ok(Flow::Continue(()))
        })?;
        Ok(survey)
    }

    /// Calls `each` with every extension that competes, and the count of its words under any tags.
    pub fn for_each_extension(
        &mut self,
        min_freq: u64,
        mut each: impl FnMut(Extension, u64) -> Result<()>,
    ) -> Result<()> {
        let (mut words, mut count, mut repeated) = (None, 0, Vec::new());
        self.extensions.drain(1, |key, freq| {
            let extension = Extension::take(&mut &key[..]);
            let own = (extension.offset, extension.word);
            if words.replace(own) != Some(own) {
                repeated.drain(..).try_for_each(|extension| each(extension, count))?;
                count = 0;
            }
            count += freq;
            repeated.extend((freq >= min_freq).then_some(extension));
            Ok(())
        })?;
        repeated.into_iter().try_for_each(|extension| each(extension, count))
    }
}
