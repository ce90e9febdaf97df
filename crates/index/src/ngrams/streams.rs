//! The ranges of first words whose windows are read together.

use std::ops::Range;

use mwu_runtime::Result;
use mwu_runtime::bytes::Take;
use serde::{Deserialize, Serialize};

use super::Scope;
use super::staged::Windows;
use crate::{Snapshot, WordId};

/// A range of first words. It has at most as many windows as are best loaded at once, or else one word.
#[derive(Serialize, Deserialize)]
pub(super) struct Stream {
    pub words: Range<u32>,
    pub len: u64,
    /// The ranges of second words in which it is staged. The order of a suffix array gives them for nothing.
    pub branches: usize,
    first_receiver: usize,
}

impl Stream {
    /// The receivers of its windows, one for each branch.
    pub fn receivers(&self) -> Range<usize> {
        self.first_receiver..self.first_receiver + self.branches
    }

    /// If it has several branches, the next receiver hears from each sender how many windows they have.
    pub fn receiver_of_lens(&self) -> Option<usize> {
        (self.branches > 1).then_some(self.receivers().end)
    }
}

/// The windows of one word that have one of `seconds` next, and some that have no word there.
pub(super) struct Branch {
    pub seconds: Range<u32>,
    pub len: u64,
}

/// All words, in order.
#[derive(Serialize, Deserialize)]
pub(super) struct Streams(Vec<Stream>);

impl Streams {
    /// Streams of at most `target` windows. A word with more than `unbranched` has branches of about half as many.
    pub fn new(snapshot: &Snapshot, scope: &Scope, target: u64, unbranched: u64) -> Result<Self> {
        let least = if scope.keep_punctuation { WordId::NONE } else { snapshot.first_word()? };
        let mut streams = Vec::<Stream>::new();
        let mut add = |word: WordId, count| match streams.last_mut() {
            _ if word < least => {}
            Some(Stream { words, len, .. }) if *len + count <= target => {
                (words.end, *len) = (word.0 + 1, *len + count)
            }
            _ => {
                streams.push(Stream { words: word.0..word.0 + 1, len: count, branches: 1, first_receiver: 0 })
            }
        };
        match &scope.merger {
            Some(merger) => merger.totals.for_each(0, |(head, count)| {
                add(head, count);
                Ok(())
            })?,
            None => snapshot.for_each_frequency(add)?,
        }
        let (most, mut next) = (streams.len(), 0);
        for stream in &mut streams {
            if stream.len > unbranched.max(target) {
                stream.branches = (2 * stream.len.div_ceil(target) as usize).min(most);
            }
            stream.first_receiver = next;
            next += stream.branches + usize::from(stream.branches > 1);
        }
        Ok(Self(streams))
    }

    pub fn all(&self) -> &[Stream] {
        &self.0
    }

    /// The least word of each.
    pub fn bounds(&self) -> Vec<WordId> {
        self.0.iter().map(|stream| WordId(stream.words.start)).collect()
    }

    /// All second words in `parts` ranges, or one for each stream. They are taken to be spread as first words are.
    pub fn seconds(&self, parts: usize) -> Vec<Range<u32>> {
        let parts = parts.min(self.0.len());
        let range = |part: usize| {
            let [start, end] = [part, part + 1].map(|part| part * self.0.len() / parts);
            self.0[start].words.start..self.0[end - 1].words.end
        };
        (0..parts).map(range).collect()
    }

    /// The branches of a stream that was staged, or none if it has only one.
    pub fn branches(&self, stream: &Stream, windows: &Windows) -> Result<Vec<Branch>> {
        let Some(receiver) = stream.receiver_of_lens() else { return Ok(Vec::new()) };
        let mut branches: Vec<_> =
            self.seconds(stream.branches).into_iter().map(|seconds| Branch { seconds, len: 0 }).collect();
        windows.frames(receiver, |mut lens| {
            branches.iter_mut().for_each(|branch| branch.len += lens.take_var());
            Ok(())
        })?;
        Ok(branches)
    }
}
