//! Windows that are not loaded: those of one stream, wherever it is kept, that hold an ngram.

use std::borrow::Borrow;
use std::ops::Range;

use mwu_runtime::{Result, Workspace};

use super::staged::{Previous, ROOM, WindowFormat, Windows};
use super::suffixes::Resident;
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
    pub stream: usize,
    /// The most windows in the stream.
    pub stream_len: u64,
    /// The most that are wanted of them.
    pub len: u64,
    pub format: WindowFormat,
    pub workspace: &'a Workspace,
}

/// The text in which some loaded windows lie.
pub(super) enum Backing<'a> {
    Shared(&'a Text),
    Own(Text),
}

impl Borrow<Text> for Backing<'_> {
    fn borrow(&self) -> &Text {
        match self {
            Self::Shared(text) => text,
            Self::Own(text) => text,
        }
    }
}

#[inline]
fn holds(window: Window, ngram: &Ngram) -> bool {
    let fits = |offset: usize| match ngram.words[offset] {
        WordId::NONE => window.word(offset) != WordId::NONE,
        word => window.word(offset) == word,
    };
    (0..ngram.mask.span()).all(fits)
}

impl<'a> Source<'a> {
    /// The bytes that a window takes while it is loaded, with its item and that item's place in a sort.
    pub fn loaded_size(is_resident: bool, format: WindowFormat) -> usize {
        2 * size_of::<u64>() + if is_resident { 0 } else { format.loaded_size() }
    }

    /// Reading a window this often costs about as much as writing it once more, with fewer others.
    pub fn passes(&self) -> u64 {
        if matches!(self.store, Store::Resident(..)) { 12 } else { 4 }
    }

    /// Calls `each` with every window that holds `ngram`.
    #[inline]
    pub fn for_each(&self, ngram: &Ngram, mut each: impl FnMut(Window) -> Result<()>) -> Result<()> {
        let mut each =
            |window: Window, _| if holds(window, ngram) { each(window).map(|()| false) } else { Ok(false) };
        self.read(&mut self.format.text(1), &mut each)
    }

    /// The windows that hold `ngram` and one of `words` at `offset`, as items: that word above their starts.
    pub fn load(&self, ngram: &Ngram, offset: usize, words: Range<u32>) -> Result<(Backing<'a>, Vec<u64>)> {
        let is_resident = matches!(self.store, Store::Resident(..));
        let mut text = self.format.text(if is_resident { 0 } else { self.len as usize + 1 });
        let (mut items, span) = (Vec::with_capacity(self.len as usize), ngram.mask.span());
        self.read(&mut text, |window, start| {
            let word = window.word_after(span, offset).0;
            let is_wanted = words.contains(&word) && holds(window, ngram);
            if is_wanted {
                items.push(u64::from(word) << 32 | u64::from(start));
            }
            Ok(is_wanted)
        })?;
        match self.store {
            Store::Resident(resident, _) => Ok((Backing::Shared(&resident.text), items)),
            Store::Staged(_) => Ok((Backing::Own(text), items)),
        }
    }

    /// Calls `keep` with every window of the stream and its start. A staged one stays in `text` if that is true.
    #[inline]
    fn read(&self, text: &mut Text, mut keep: impl FnMut(Window, u32) -> Result<bool>) -> Result<()> {
        self.workspace.check()?;
        match self.store {
            Store::Resident(resident, snapshot) => resident.for_each(snapshot, self.stream, |starts| {
                resident.text.windows(starts).try_for_each(|(window, start)| keep(window, start).map(drop))
            }),
            Store::Staged(windows) => {
                let (mut previous, mut kept, mut padded) = (Previous::default(), 0, Vec::new());
                windows.frames(self.stream, |frame| {
                    frame.clone_into(&mut padded);
                    padded.extend([0; ROOM + 7]);
                    let mut rest = &padded[..];
                    while let Some(record) = rest.first_chunk() {
                        let (start, len) = self.format.take(record, &mut previous, text, kept);
                        rest = &rest[len..];
                        kept += usize::from(keep(text.window(start), start)?);
                    }
                    self.workspace.check()
                })
            }
        }
    }
}
