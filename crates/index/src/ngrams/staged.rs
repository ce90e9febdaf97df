//! Windows on their way to their partitions, where the corpus is too large to be held.
//!
//! They come in the order of their suffixes, so each is written without the tokens that it shares with the one
//! before. A record is the number of shared tokens and of all tokens, in one byte; the lengths of the two numbers of
//! its mark, in another; those numbers; the [codes](super::codes) of the other tokens; and the context, if any.

use std::hint::select_unpredictable;

use mwu_runtime::bytes::width_of;
use mwu_runtime::{ByHand, Exchange};

use super::codes::{Codes, CommonTokens};
use super::text::{Origin, PADDING, Words};
use super::{Scope, Text, Window};
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, SpellingId, TagId, WordId};

/// More bytes than any record has, or than is read past its end.
pub(super) const ROOM: usize = 256;
/// Among the lengths of a mark: that its numbers are whole, as the first of each sender are, and no differences.
const WHOLE: u8 = 1 << 7;

/// Likewise: that some token is not written just as its word, or is not its own head. A mask of the former and their
/// spellings then follow, and where words are merged, a mask of the latter and their forms.
const SPELLED: u8 = 1 << 3;
const HEADER: usize = 2;

pub(super) type Windows = Exchange<Window<'static>, ByHand>;

/// What a record holds.
#[derive(Clone, Copy)]
pub(super) struct WindowFormat<'a> {
    codes: Codes<'a>,
    mean_size: f64,
    is_tagged: bool,
    /// The bytes of a spelling, or 0 if the windows have none.
    spelling: usize,
    /// Likewise, of a form.
    form: usize,
    window: usize,
    has_context: bool,
    /// The greatest word after which nothing is looked at. Only a gap reaches over a rare word.
    last_word: WordId,
}

/// The last record that was put into a stream.
#[derive(Clone, Copy, Default)]
pub(super) struct Previous {
    tokens: [u64; PADDING],
    len: usize,
    mark: Option<[u64; 2]>,
}

/// The last record of a stream that was skimmed.
#[derive(Default)]
pub(super) struct Skimmed {
    pub words: Words,
    tags: [TagId; PADDING],
    mark: [u64; 2],
    before: (WordId, TagId),
    /// Where its spellings start.
    spellings: usize,
}

/// A copy of a fixed size, cut back afterwards, is faster than one of the right size.
#[inline(always)]
fn write(record: &mut Vec<u8>, (value, width): (u64, usize)) {
    let end = record.len() + width;
    record.extend_from_slice(&value.to_le_bytes());
    record.truncate(end);
}

#[inline(always)]
fn eight(record: &[u8; ROOM + 8], at: usize) -> u64 {
    u64::from_le_bytes(*record[at % ROOM..].first_chunk().expect("eight bytes to spare"))
}

#[inline(always)]
fn read(record: &[u8; ROOM + 8], at: usize, width: usize) -> u64 {
    eight(record, at) & !(u64::MAX << (8 * width))
}

#[inline(always)]
fn write_marked(record: &mut Vec<u8>, marked: Mask, width: usize, id: impl Fn(usize) -> u32) {
    write(record, (marked.0.into(), 2 * width.min(1)));
    marked.offsets().for_each(|offset| write(record, (id(offset).into(), width)));
}

/// Calls `each` with the offsets and the ids that [`write_marked`] wrote from `at` on, and returns where they end.
#[inline(always)]
fn read_marked(record: &[u8; ROOM + 8], at: usize, width: usize, mut each: impl FnMut(usize, u32)) -> usize {
    let (marked, start) = (Mask(read(record, at, 2 * width.min(1)) as u16), at + 2 * width.min(1));
    for (index, offset) in marked.offsets().enumerate() {
        each(offset, read(record, start + index * width, width) as u32);
    }
    start + width * marked.slots()
}

impl<'a> WindowFormat<'a> {
    pub fn new(snapshot: &Snapshot, scope: &Scope, common: &'a CommonTokens) -> Self {
        let has_gaps = scope.masks.iter().any(|mask| !mask.is_contiguous());
        let spellings =
            if Text::has_spellings(snapshot, scope) { snapshot.id_limit(Layer::Spellings) } else { 0 };
        Self {
            codes: common.codes(),
            mean_size: common.mean_size,
            is_tagged: snapshot.is_tagged(),
            spelling: width_of(spellings.into()),
            form: scope.merger.as_ref().map_or(0, |_| width_of(snapshot.word_limit().into())),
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
        let token = 4 + 2 * usize::from(self.is_tagged) + 4 * self.spelling.min(1) + 4 * self.form.min(1);
        self.stride() * token + size_of::<[u64; 2]>()
    }

    /// The bytes of a short record.
    pub fn least_size(self) -> usize {
        HEADER + 2 + self.mean_size as usize
    }

    /// The mean bytes of records whose first `shared` tokens are those of the one before, or a little more.
    pub fn usual_size(self, shared: usize) -> usize {
        let tokens = 0.8 * (self.window - shared) as f64 + f64::from(u8::from(self.has_context));
        HEADER + 3 + self.spelling + 2 * self.form + (tokens * self.mean_size).ceil() as usize
    }

    /// The gaps of `mask`, unless what fills them is looked at.
    pub fn unseen(self, mask: Mask) -> Mask {
        if self.has_context { Mask(0) } else { Mask(!mask.0).before(mask.span()) }
    }

    /// How many numbers a mark has.
    fn marks(self) -> usize {
        1 + usize::from(self.has_context)
    }

    /// The offsets whose `id` is not 0. There are none if such ids have no `width`.
    #[inline(always)]
    fn marked(self, width: usize, id: impl Fn(usize) -> u32) -> Mask {
        let offsets = 0..if width > 0 { self.window } else { 0 };
        Mask(offsets.rev().fold(0, |all, offset| 2 * all + u16::from(id(offset) != 0)))
    }

    /// Appends a record, with a rare word at each `unseen` offset.
    #[inline(always)]
    pub fn put(self, window: Window, unseen: Mask, previous: &mut Previous, record: &mut Vec<u8>) {
        let (words, tags, start) = (window.words(), window.tags(), record.len());
        let token = |offset: usize| {
            let own = self.codes.token(words[offset % PADDING], tags[offset % PADDING]);
            select_unpredictable(unseen.has(offset), WordId::RARE.0.into(), own)
        };
        record.extend_from_slice(&[0; HEADER]);
        let (mark, mut lens) = (window.mark(), if previous.mark.is_none() { WHOLE } else { 0 });
        let earlier = previous.mark.replace(mark).unwrap_or_default();
        for place in 0..self.marks() {
            let difference = mark[place].wrapping_sub(earlier[place]) as i64;
            let folded = (difference << 1 ^ difference >> 63) as u64;
            write(record, (folded, width_of(folded)));
            lens |= (width_of(folded) as u8) << (4 * place);
        }
        let mut len = 0;
        while len < previous.len && token(len) == previous.tokens[len % PADDING] {
            len += 1;
        }
        let shared = len;
        while len < self.window && words[len % PADDING] != WordId::NONE {
            previous.tokens[len % PADDING] = token(len);
            write(record, self.codes.encode(token(len)));
            len += 1;
            if words[(len - 1) % PADDING] <= self.last_word {
                break;
            }
        }
        previous.len = len;
        if self.has_context {
            let (word, tag) = window.previous();
            write(record, self.codes.encode(self.codes.token(word, tag)));
        }
        if self.spelling + self.form > 0 {
            let spelling = |offset: usize| window.all_spellings()[offset % PADDING].0;
            let form = |offset: usize| window.all_forms()[offset % PADDING].0;
            let (spelled, merged) =
                (self.marked(self.spelling, spelling).before(len), self.marked(self.form, form).before(len));
            if spelled != Mask(0) || merged != Mask(0) {
                lens |= SPELLED;
                write_marked(record, spelled, self.spelling, spelling);
                write_marked(record, merged, self.form, form);
            }
        }
        record[start..][..HEADER].copy_from_slice(&[(shared << 4 | len) as u8, lens]);
    }

    /// Makes `text`, which only this format has filled, hold `windows` of them or more.
    pub fn make_room(self, text: &mut Text, windows: usize) {
        fn grow<T: Clone + Default>(values: &mut Vec<T>, len: usize) {
            values.reserve_exact(len.saturating_sub(values.len()));
            values.resize(len.max(values.len()), T::default());
        }
        let len = 1 + windows * self.stride() + PADDING;
        grow(&mut text.words, len);
        grow(&mut text.tags, len * usize::from(self.is_tagged));
        grow(&mut text.spellings, len * self.spelling.min(1));
        grow(&mut text.forms, len * self.form.min(1));
        if let Origin::Marks { marks, .. } = &mut text.origin {
            grow(marks, windows);
        }
    }

    /// A text without windows.
    pub fn text(self) -> Text {
        let origin = Origin::Marks { stride: self.stride() as u32, marks: Vec::new() };
        let (words, tags, spellings, forms) = Default::default();
        Text { words, tags, spellings, forms, origin, reach: self.window }
    }

    /// Reads what the next record depends on, which is enough to tell whether this one is wanted. Returns its length.
    #[inline(always)]
    pub fn skim(self, record: &[u8; ROOM + 8], skimmed: &mut Skimmed) -> usize {
        let (shared, len, lens) = (usize::from(record[0] >> 4), usize::from(record[0] & 15), record[1]);
        let mut at = HEADER;
        for (place, number) in skimmed.mark[..self.marks()].iter_mut().enumerate() {
            let width = usize::from(lens >> (4 * place) & 7);
            let (folded, earlier) = (read(record, at, width), if lens & WHOLE == 0 { *number } else { 0 });
            (*number, at) = (earlier.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg()), at + width);
        }
        for offset in shared..len {
            let (word, tag, width) = self.codes.decode(eight(record, at));
            (skimmed.words[offset], skimmed.tags[offset], at) = (word, tag, at + width);
        }
        (skimmed.words[len], skimmed.tags[len]) = (WordId::NONE, TagId::NONE);
        if self.has_context {
            let (word, tag, width) = self.codes.decode(eight(record, at));
            (skimmed.before, at) = ((word, tag), at + width);
        }
        skimmed.spellings = at;
        if lens & SPELLED != 0 {
            at = read_marked(record, at, self.spelling, |_, _| {});
            at = read_marked(record, at, self.form, |_, _| {});
        }
        at
    }

    /// Makes the record that was skimmed last the window `number` of a text, and returns its start. What lies after
    /// that window is lost.
    #[inline(always)]
    pub fn take(self, record: &[u8; ROOM + 8], skimmed: &Skimmed, text: &mut Text, number: usize) -> u32 {
        let (start, at) = (number * self.stride(), skimmed.spellings);
        if let Origin::Marks { marks, .. } = &mut text.origin {
            marks[number] = skimmed.mark;
        }
        text.words[start] = skimmed.before.0;
        text.words[start + 1..][..PADDING].copy_from_slice(&skimmed.words);
        if self.is_tagged {
            text.tags[start] = skimmed.before.1;
            text.tags[start + 1..][..PADDING].copy_from_slice(&skimmed.tags);
        }
        if self.spelling > 0 {
            text.spellings[start + 1..][..PADDING].fill(SpellingId::PLAIN);
        }
        if self.form > 0 {
            text.forms[start + 1..][..PADDING].fill(WordId::NONE);
        }
        if record[1] & SPELLED != 0 {
            let at = read_marked(record, at, self.spelling, |offset, id| {
                text.spellings[start + 1 + offset].0 = id
            });
            read_marked(record, at, self.form, |offset, id| text.forms[start + 1 + offset].0 = id);
        }
        start as u32
    }
}
