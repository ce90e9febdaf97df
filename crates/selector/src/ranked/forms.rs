//! The forms in which an expression occurs.

use mwu_index_core::{MAX_WINDOW, WordId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Result, Tally, Workspace};
use serde::{Deserialize, Serialize};

/// A row shows so many of the commonest.
const MOST: usize = 12;

/// Words from the first place on. [`WordId::NONE`] is a gap, or follows the last word.
pub(super) type Words = [WordId; MAX_WINDOW];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Form {
    pub words: Words,
    pub count: u64,
}

impl Form {
    pub fn words(&self) -> &[WordId] {
        &self.words[..self.words.iter().rposition(|&word| word != WordId::NONE).map_or(0, |last| last + 1)]
    }

    /// Writes `forms` as they differ from `heads`.
    pub fn put_all(forms: &[Self], heads: &Words, record: &mut Vec<u8>) {
        record.push(forms.len() as u8);
        for form in forms {
            let differing = (0..MAX_WINDOW).filter(|&at| form.words[at] != heads[at]);
            record.put_var(form.count);
            record.put_var(differing.clone().map(|at| 1 << at).sum());
            differing.for_each(|at| record.put_var(form.words[at].0.into()));
        }
    }

    pub fn take_all(heads: &Words, record: &mut &[u8]) -> Vec<Self> {
        let (len, take) = (record.take_u8(), |_| {
            let (count, differing) = (record.take_var(), record.take_var());
            let word = |at: usize| {
                if differing >> at & 1 == 1 { WordId(record.take_var() as u32) } else { heads[at] }
            };
            Self { words: std::array::from_fn(word), count }
        });
        (0..len).map(take).collect()
    }
}

/// Counts the forms of one expression at a time.
pub(super) struct FormTally(Tally<{ 4 * MAX_WINDOW }>);

impl FormTally {
    pub fn new(workspace: &Workspace, memory: usize) -> Self {
        Self(Tally::new(workspace, memory))
    }

    #[inline]
    pub fn add(&mut self, words: Words) -> Result<()> {
        self.0.add(bytemuck::cast(words.map(|word| word.0.to_be_bytes())))
    }

    /// Adds what was counted to `forms`, which keep only the commonest, in that order.
    pub fn drain(&mut self, forms: &mut Vec<Form>) -> Result<()> {
        self.0.drain(1, |key, count| {
            let words = std::array::from_fn(|at| WordId(u32::from_be_bytes(key.as_chunks().0[at])));
            forms.insert(forms.partition_point(|form| form.count >= count), Form { words, count });
            forms.truncate(MOST);
            Ok(())
        })
    }
}
