//! Windows that are not loaded: those of one stream, wherever it is kept, that hold an ngram.

use std::ops::Range;

use mwu_runtime::{Result, Workspace};

use super::staged::{ROOM, Skimmed, WindowFormat, Windows};
use super::streams::Branch;
use super::suffixes::Resident;
use super::text::{Words, word_after};
use super::{Ngram, Text, Window};
use crate::{Snapshot, WordId};

#[derive(Clone, Copy)]
pub(super) enum Store<'a> {
    Resident(&'a Resident, &'a Snapshot),
    Staged(&'a Windows),
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub store: Store<'a>,
    /// The stream, or that of its first branch.
    pub stream: usize,
    /// Empty, unless it is one word's and was staged in several.
    pub branches: &'a [Branch],
    /// The most windows in the stream.
    pub stream_len: u64,
    /// The most that are wanted of them.
    pub len: u64,
    pub format: WindowFormat<'a>,
    pub workspace: &'a Workspace,
}

#[inline]
fn holds(words: &Words, ngram: &Ngram) -> bool {
    let fits = |(&own, &wanted): (&WordId, &WordId)| {
        if wanted == WordId::NONE { own != WordId::NONE } else { own == wanted }
    };
    words.iter().zip(&ngram.words[..ngram.mask.span()]).all(fits)
}

/// The word at `offset` of a window that holds `ngram`, if it is one of `wanted`.
#[inline(always)]
fn next_word(words: &Words, ngram: &Ngram, offset: usize, wanted: &Range<u32>) -> Option<WordId> {
    let word = word_after(words, ngram.mask.span(), offset);
    (word.0.wrapping_sub(wanted.start) < wanted.len() as u32 && holds(words, ngram)).then_some(word)
}

impl<'a> Source<'a> {
    /// The bytes that a window takes while it is loaded, with its item and that item's place in a sort.
    pub fn loaded_size(is_resident: bool, format: WindowFormat) -> usize {
        2 * size_of::<u64>() + if is_resident { 0 } else { format.loaded_size() }
    }

    /// The text in which its windows lie, unless they must be loaded into one.
    pub fn shared_text(&self) -> Option<&'a Text> {
        if let Store::Resident(resident, _) = self.store { Some(&resident.text) } else { None }
    }

    /// Reading a window this often costs about as much as writing it once more, with fewer others.
    pub fn passes(&self) -> u64 {
        if self.shared_text().is_some() { 12 } else { 6 }
    }

    /// Calls `each` with every window that holds `ngram`.
    #[inline]
    pub fn for_each(&self, ngram: &Ngram, mut each: impl FnMut(Window) -> Result<()>) -> Result<()> {
        self.read(None, |words| holds(words, ngram).then_some(()), |window, _, ()| each(window))
    }

    /// Calls `each` with the word at `offset` of every window that holds `ngram`, which may be none.
    #[inline]
    pub fn for_each_word(&self, ngram: &Ngram, offset: usize, mut each: impl FnMut(WordId)) -> Result<()> {
        let span = ngram.mask.span();
        let look = |words: &Words| {
            if holds(words, ngram) {
                each(word_after(words, span, offset));
            }
            None
        };
        self.read(None, look, |_, _, ()| Ok(()))
    }

    /// Calls `each` with every window that holds `ngram` and one of `words` at `offset`, and with that word.
    #[inline]
    pub fn for_each_with(
        &self,
        ngram: &Ngram,
        offset: usize,
        words: Range<u32>,
        mut each: impl FnMut(Window, WordId) -> Result<()>,
    ) -> Result<()> {
        self.read(None, |own| next_word(own, ngram, offset, &words), |window, _, word| each(window, word))
    }

    /// Replaces `items` with those same windows, each as its word above its start. Staged ones are copied to `text`.
    pub fn load(
        &self,
        ngram: &Ngram,
        offset: usize,
        words: Range<u32>,
        text: &mut Text,
        items: &mut Vec<u64>,
    ) -> Result<()> {
        if self.shared_text().is_none() {
            self.format.make_room(text, self.len as usize);
        }
        items.clear();
        items.reserve_exact(self.len as usize);
        let keep = |_: Window, start, word: WordId| {
            items.push(u64::from(word.0) << 32 | u64::from(start));
            Ok(())
        };
        self.read(Some(text), |own| next_word(own, ngram, offset, &words), keep)
    }

    /// Calls `each` with every window of the stream that `pick` takes, with its start and what `pick` found. Staged
    /// ones stay in `kept`, if it is given.
    #[inline]
    fn read<T>(
        &self,
        kept: Option<&mut Text>,
        mut pick: impl FnMut(&Words) -> Option<T>,
        mut each: impl FnMut(Window, u32, T) -> Result<()>,
    ) -> Result<()> {
        self.workspace.check()?;
        let windows = match self.store {
            Store::Staged(windows) => windows,
            Store::Resident(resident, snapshot) => {
                return resident.for_each(snapshot, self.stream, |starts| {
                    resident.text.windows(starts).try_for_each(|(window, start)| {
                        pick(window.words()).map_or(Ok(()), |found| each(window, start, found))
                    })
                });
            }
        };
        let (format, mut passing, step) = (self.format, self.format.text(), usize::from(kept.is_some()));
        format.make_room(&mut passing, 1);
        let text = kept.unwrap_or(&mut passing);
        let (mut skimmed, mut number, mut padded) = (Skimmed::default(), 0, Vec::new());
        windows.frames_of(self.stream..self.stream + self.branches.len().max(1), |frame| {
            frame.clone_into(&mut padded);
            padded.extend([0; ROOM + 7]);
            let mut rest = &padded[..];
            while let Some(record) = rest.first_chunk() {
                rest = &rest[format.skim(record, &mut skimmed)..];
                if let Some(found) = pick(&skimmed.words) {
                    let start = format.take(record, &skimmed, text, number);
                    number += step;
                    each(text.window(start), start, found)?;
                }
            }
            self.workspace.check()
        })
    }
}
