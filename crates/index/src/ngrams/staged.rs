//! Windows on their way to their partitions, where the corpus is too large to be held.
//!
//! They come in the order of their suffixes, so each is written without the words that it shares with the one
//! before. A record is the number of shared words and of all words, in one byte; the lengths of the two numbers of
//! its mark, in another; those numbers; the other words; the tags; and the context, if any.
//!
//! Fields are copied in a fixed size and number, of which only some count. Loops of the right length would mostly be
//! mispredicted.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use mwu_runtime::bytes::width_of;
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::suffixes::Suffixes;
use super::text::{Origin, PADDING, zeros};
use super::{Scope, Text, Window};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, SpellingId, WordId};

/// More bytes than any record has, or than is read past its end.
pub(super) const ROOM: usize = 256;
/// Among the lengths of a mark: that its numbers are whole, as the first of each sender are, and no differences.
const WHOLE: u8 = 1 << 7;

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
    len: usize,
    mark: Option<[u64; 2]>,
}

/// Writes a number in more bytes than its field has. The next field replaces the rest.
#[inline(always)]
fn write(record: &mut [u8; ROOM + 8], at: usize, value: impl Into<u64>) {
    record[at % ROOM..][..8].copy_from_slice(&value.into().to_le_bytes());
}

#[inline(always)]
fn read(record: &[u8; ROOM + 8], at: usize, width: usize) -> u64 {
    u64::from_le_bytes(*record[at % ROOM..].first_chunk().expect("eight bytes to spare"))
        & !(u64::MAX << (8 * width))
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

    /// How many numbers a mark has.
    fn marks(self) -> usize {
        1 + usize::from(self.has_context)
    }

    /// Appends a record. `buffer` is any that can be reused.
    #[inline]
    pub fn put(
        self,
        window: Window,
        previous: &mut Previous,
        buffer: &mut [u8; ROOM + 8],
        record: &mut Vec<u8>,
    ) {
        let (words, count) = (window.words(), self.window.min(PADDING));
        let (mut ends, mut differences) = (1u32 << (count - 1), 0u32);
        for (offset, (&word, &earlier)) in words.iter().zip(&previous.words).enumerate() {
            ends |= u32::from(word <= self.last_word) << offset;
            differences |= u32::from(word != earlier) << offset;
        }
        let last = ends.trailing_zeros() as usize;
        let len = last + usize::from(words[last] != WordId::NONE);
        let shared = (differences | 1 << len.min(previous.len)).trailing_zeros() as usize;
        (previous.words, previous.len) = (*words, len);

        let (mark, mut lens, mut at) = (window.mark(), if previous.mark.is_none() { WHOLE } else { 0 }, 2);
        let earlier = previous.mark.replace(mark).unwrap_or_default();
        for place in 0..self.marks() {
            let difference = mark[place].wrapping_sub(earlier[place]) as i64;
            let folded = (difference << 1 ^ difference >> 63) as u64;
            write(buffer, at, folded);
            (lens, at) = (lens | (width_of(folded) as u8) << (4 * place), at + width_of(folded));
        }
        buffer[..2].copy_from_slice(&[(shared << 4 | len) as u8, lens]);
        (0..count).for_each(|next| write(buffer, at + next * self.word, words[(shared + next) % PADDING].0));
        at += (len - shared) * self.word;
        if self.tag > 0 {
            (0..count).for_each(|offset| write(buffer, at + offset * self.tag, window.tag(offset).0));
            at += len * self.tag;
        }
        if self.has_context {
            let (word, tag) = window.previous();
            write(buffer, at, u64::from(word.0) | u64::from(tag.0) << (8 * self.word));
            at += self.word + self.tag;
        }
        if self.spelling > 0 {
            let (start, mut spelled) = (at, 0u16);
            at += 2;
            for (offset, &spelling) in window.all_spellings()[..count].iter().enumerate() {
                let is_spelled = (spelling != SpellingId::PLAIN) & (offset < len);
                write(buffer, at, spelling.0);
                (at, spelled) =
                    (at + self.spelling * usize::from(is_spelled), spelled | u16::from(is_spelled) << offset);
            }
            buffer[start..start + 2].copy_from_slice(&spelled.to_le_bytes());
        }
        record.extend_from_slice(&buffer[..at]);
    }

    /// A text with room for `windows` of them.
    pub fn text(self, windows: usize) -> Text {
        let len = windows * self.stride();
        Text {
            words: zeros(len, true),
            tags: zeros(len, self.tag > 0),
            spellings: zeros(len, self.spelling > 0),
            origin: Origin::Marks { stride: self.stride() as u32, marks: zeros(windows, true) },
        }
    }

    /// Reads a record into the window `number` of a text that [`text`](Self::text) made. Returns the window's start,
    /// and the record's length.
    #[inline]
    pub fn take(
        self,
        record: &[u8; ROOM + 8],
        previous: &mut Previous,
        text: &mut Text,
        number: usize,
    ) -> (u32, usize) {
        let (shared, len, lens) = (usize::from(record[0] >> 4), usize::from(record[0] & 15), record[1]);
        let (start, count, mut at) = (number * self.stride(), self.window.min(PADDING), 2);
        let mut mark = previous.mark.filter(|_| lens & WHOLE == 0).unwrap_or_default();
        for (place, number) in mark[..self.marks()].iter_mut().enumerate() {
            let width = usize::from(lens >> (4 * place) & 7);
            let folded = read(record, at, width);
            (*number, at) = (number.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg()), at + width);
        }
        previous.mark = Some(mark);
        if let Origin::Marks { marks, .. } = &mut text.origin {
            marks[number] = mark;
        }
        let words = text.words[start + 1..][..count].iter_mut().zip(&mut previous.words);
        for (offset, (word, earlier)) in words.enumerate() {
            let own =
                read(record, at.wrapping_add(offset.wrapping_sub(shared).wrapping_mul(self.word)), self.word)
                    as u32;
            earlier.0 =
                select_unpredictable(offset < shared, earlier.0, select_unpredictable(offset < len, own, 0));
            *word = *earlier;
        }
        at += (len - shared) * self.word;
        if self.tag > 0 {
            for (offset, tag) in text.tags[start + 1..][..count].iter_mut().enumerate() {
                tag.0 = select_unpredictable(
                    offset < len,
                    read(record, at + offset * self.tag, self.tag) as u16,
                    0,
                );
            }
            at += len * self.tag;
        }
        if self.has_context {
            text.words[start].0 = read(record, at, self.word) as u32;
            if let Some(tag) = text.tags.get_mut(start) {
                tag.0 = read(record, at + self.word, self.tag) as u16;
            }
            at += self.word + self.tag;
        }
        if self.spelling > 0 {
            let spelled = Mask(read(record, at, 2) as u16);
            at += 2;
            for (offset, spelling) in text.spellings[start + 1..][..count].iter_mut().enumerate() {
                spelling.0 =
                    select_unpredictable(spelled.has(offset), read(record, at, self.spelling) as u32, 0);
                at += self.spelling * usize::from(spelled.has(offset));
            }
        }
        (start as u32, at)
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
        let mut buffer = [0; ROOM + 8];
        for ranks in ranks.windows(2) {
            workspace.check()?;
            let (stream, mut previous) = (output.add_receiver(), Previous::default());
            suffixes.for_each(ranks[0]..ranks[1], slice, |starts| {
                let mut windows = text
                    .windows(starts)
                    .map(|(window, _)| window)
                    .filter(|window| window.word(0) > WordId::RARE);
                windows.try_for_each(|window| {
                    output
                        .send_packed(stream, |record| format.put(window, &mut previous, &mut buffer, record))
                })
            })?;
            output.close(stream)?;
        }
        output.finish()
    }
}
