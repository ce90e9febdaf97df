//! Windows on their way to their partitions, where the corpus is too large to be held.
//!
//! They come in the order of their suffixes, so each is written without the words that it shares with the one
//! before. A record is the number of shared words and of all words, in one byte; the other words; the tags; the
//! context, if any; and the differences of its mark from the previous one.

use std::ops::Range;
use std::sync::Arc;

use mwu_runtime::bytes::{Put, Take, width_of};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::suffixes::Suffixes;
use super::text::{Origin, PADDING};
use super::{Scope, Text, Window};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, SpellingId, TagId, WordId};

/// The first byte of a record whose mark is a difference from 0, as the first of each sender is.
const RESTART: u8 = 0xf0;

pub(super) type Windows = Exchange<Window<'static>, ByHand>;

/// What a record holds. Widths are in bytes, and 0 for what the windows lack.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct WindowFormat {
    word: usize,
    tag: usize,
    spelling: usize,
    window: usize,
    has_context: bool,
    /// The greatest word after which nothing is looked at. Only a gap reaches over a rare word.
    last_word: WordId,
}

/// The previous record of a stream.
#[derive(Clone, Copy, Default)]
pub(super) struct Previous {
    words: [WordId; PADDING],
    mark: Option<[u64; 2]>,
}

#[inline]
fn put_narrow(record: &mut Vec<u8>, value: u32, width: usize) {
    let end = record.len() + width;
    record.extend_from_slice(&value.to_le_bytes());
    record.truncate(end);
}

#[inline]
fn take_narrow(record: &mut &[u8], width: usize) -> u32 {
    let value = match record.first_chunk() {
        Some(&four) => u32::from_le_bytes(four),
        None => record.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)),
    };
    *record = &record[width..];
    (u64::from(value) & !(u64::MAX << (8 * width))) as u32
}

impl WindowFormat {
    pub fn new(snapshot: &Snapshot, scope: &Scope) -> Self {
        let width = |layer, is_used| if is_used { width_of(snapshot.id_limit(layer).into()) } else { 0 };
        let has_gaps = scope.masks.iter().any(|mask| !mask.is_contiguous());
        Self {
            word: width(Layer::Words, true),
            tag: width(Layer::Tags, snapshot.is_tagged()),
            spelling: width(Layer::Spellings, Text::has_spellings(snapshot, scope)),
            window: scope.window(),
            has_context: scope.has_context(),
            last_word: if has_gaps { WordId::NONE } else { WordId::RARE },
        }
    }

    /// The tokens of a window in a [`Text`], the one before included.
    fn stride(self) -> usize {
        1 + self.window
    }

    /// The bytes that a window takes in a [`Text`].
    pub fn loaded_size(self) -> usize {
        let token = 4 + 2 * self.tag.min(1) + 4 * self.spelling.min(1);
        self.stride() * token + size_of::<[u64; 2]>()
    }

    /// The bytes of a short record.
    pub fn least_size(self) -> usize {
        3 + self.word + self.tag
    }

    #[inline]
    pub fn put(self, window: Window, previous: &mut Previous, record: &mut Vec<u8>) {
        let words = window.words();
        let bits =
            |test: &dyn Fn(usize) -> bool| (0..PADDING).fold(0, |bits, at| bits | u32::from(test(at)) << at);
        let last =
            (bits(&|at| words[at] <= self.last_word) | 1 << (self.window - 1)).trailing_zeros() as usize;
        let len = last + usize::from(words[last] != WordId::NONE);
        let shared = (bits(&|at| words[at] != previous.words[at]) | 1 << len).trailing_zeros() as usize;
        if previous.mark.is_none() {
            record.push(RESTART);
        }
        record.push((shared << 4 | len) as u8);
        words[shared..len].iter().for_each(|word| put_narrow(record, word.0, self.word));
        previous.words = std::array::from_fn(|at| if at < len { words[at] } else { WordId::NONE });
        if self.tag > 0 {
            (0..len).for_each(|offset| put_narrow(record, window.tag(offset).0.into(), self.tag));
        }
        if self.has_context {
            let (word, tag) = window.previous();
            put_narrow(record, word.0, self.word);
            put_narrow(record, tag.0.into(), self.tag);
        }
        if self.spelling > 0 {
            let spellings = || window.spellings(Mask::contiguous(len));
            record.put_var(spellings().map(|(offset, _)| 1 << offset).sum());
            spellings().for_each(|(_, spelling)| put_narrow(record, spelling.0, self.spelling));
        }
        let mark = window.mark();
        let earlier = previous.mark.replace(mark).unwrap_or_default();
        for (number, earlier) in mark.into_iter().zip(earlier).take(1 + usize::from(self.has_context)) {
            let difference = number.wrapping_sub(earlier) as i64;
            record.put_var((difference << 1 ^ difference >> 63) as u64);
        }
    }

    /// A text with room for `windows` of them.
    pub fn text(self, windows: usize) -> Text {
        let len = |is_held: bool| if is_held { windows * self.stride() + 1 + PADDING } else { 0 };
        Text {
            words: vec![WordId::NONE; len(true)],
            tags: vec![TagId::NONE; len(self.tag > 0)],
            spellings: vec![SpellingId::PLAIN; len(self.spelling > 0)],
            origin: Origin::Marks { stride: self.stride() as u32, marks: vec![[0; 2]; windows] },
        }
    }

    /// Reads a record into the window `number` of a text that [`text`](Self::text) made, and returns its start.
    #[inline]
    pub fn take(self, record: &mut &[u8], previous: &mut Previous, text: &mut Text, number: usize) -> u32 {
        let (mut header, start) = (record.take_u8(), number * self.stride());
        if header == RESTART {
            (header, previous.mark) = (record.take_u8(), None);
        }
        let (shared, len) = (usize::from(header >> 4), usize::from(header & 15));
        previous.words[shared..len].iter_mut().for_each(|word| word.0 = take_narrow(record, self.word));
        for (at, word) in text.words[start + 1..][..PADDING].iter_mut().enumerate() {
            *word = if at < len { previous.words[at] } else { WordId::NONE };
        }
        if self.tag > 0 {
            let tags = &mut text.tags[start..][..=PADDING];
            tags.fill(TagId::NONE);
            tags[1..=len].iter_mut().for_each(|tag| tag.0 = take_narrow(record, self.tag) as u16);
        }
        if self.has_context {
            text.words[start].0 = take_narrow(record, self.word);
            if self.tag > 0 {
                text.tags[start].0 = take_narrow(record, self.tag) as u16;
            }
        }
        if self.spelling > 0 {
            let spellings = &mut text.spellings[start + 1..][..PADDING];
            spellings.fill(SpellingId::PLAIN);
            let spelled = Mask(record.take_var() as u16).offsets();
            spelled.for_each(|offset| spellings[offset].0 = take_narrow(record, self.spelling));
        }
        let mark = previous.mark.get_or_insert_default();
        for number in &mut mark[..1 + usize::from(self.has_context)] {
            let difference = record.take_var();
            *number = number.wrapping_add(difference >> 1 ^ (difference & 1).wrapping_neg());
        }
        if let Origin::Marks { marks, .. } = &mut text.origin {
            marks[number] = *mark;
        }
        start as u32
    }
}

/// Writes the windows of each slice of a shard, stream by stream.
#[derive(Serialize, Deserialize)]
pub(super) struct Staging {
    snapshot: Arc<Snapshot>,
    scope: Scope,
    /// The least word of each stream.
    bounds: Vec<WordId>,
    /// Each with its shard. A shard is one slice, unless a larger budget built it.
    slices: Vec<(usize, Range<u64>)>,
    windows: Windows,
}

mwu_runtime::register!(Staging);
mwu_runtime::shares!(Staging { TEXT = 1 / 2, IDS = 1 / 4, OUTPUT = 1 / 16 });

impl Staging {
    pub fn run(job: &Job, snapshot: &Arc<Snapshot>, scope: &Scope, bounds: &[WordId]) -> Result<Windows> {
        let most = (2 * job.workspace().share(Self::TEXT) as u64 / Text::size_of_two(snapshot, scope)).max(1);
        let mut slices = Vec::new();
        for (shard, Range { start, end }) in snapshot.shard_ranges().enumerate() {
            let len = (end - start).div_ceil((end - start).div_ceil(most).max(1)).max(1);
            slices
                .extend((start..end).step_by(len as usize).map(|start| (shard, start..end.min(start + len))));
        }
        let sizes: Vec<u64> = slices.iter().map(|(_, slice)| slice.end - slice.start).collect();
        let windows = Windows::new(job.workspace(), slices.len(), 0);
        let staging =
            Self { snapshot: snapshot.clone(), scope: scope.clone(), bounds: bounds.into(), slices, windows };
        job.run(&staging, &sizes).map(|_| staging.windows)
    }
}

impl Stage for Staging {
    const STEP: &str = "Partitioning";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, task: usize, workspace: &Workspace) -> Result<()> {
        let Self { snapshot, scope, bounds, slices, windows } = self;
        let ((shard, slice), format) = (&slices[task], WindowFormat::new(snapshot, scope));
        let first = snapshot.shard_ranges().nth(*shard).expect("a shard of the index").start;
        let (ranks, suffixes) =
            (Suffixes::ranks(snapshot, *shard, bounds)?, Suffixes::open(snapshot, *shard, first)?);
        let text = Text::read(snapshot, scope, slice.clone(), None)?;
        let mut output: Sender<_, _> = windows.sender(task, Self::OUTPUT, workspace)?;
        for ranks in ranks.windows(2) {
            workspace.check()?;
            let (stream, mut previous) = (output.add_receiver(), Previous::default());
            suffixes.for_each(ranks[0]..ranks[1], slice, |starts| {
                let mut windows = text
                    .windows(starts)
                    .map(|(window, _)| window)
                    .filter(|window| window.word(0) > WordId::RARE);
                windows.try_for_each(|window| {
                    output.send_packed(stream, |record| format.put(window, &mut previous, record))
                })
            })?;
            output.close(stream)?;
        }
        output.finish()
    }
}
