//! Tokens in memory, in the ids of the whole index, and the window that starts at one of them.

use std::ops::Range;
use std::sync::Mutex;

use mwu_runtime::os::{prefer_large_pages, prefetch};
use mwu_runtime::{Job, Result};

use super::places::Places;
use super::{Place, Scope, TagPattern};
use crate::scan::Scan;
use crate::store::shard::Layer;
use crate::{Mask, Snapshot, SpellingId, TagId, WordId};

/// The tokens that follow the last start of a window, so that fields can be read with loads of a fixed size.
pub(super) const PADDING: usize = 16;

/// The words from the start of a window on.
pub(super) type Words = [WordId; PADDING];

/// The word at `offset`, or [`WordId::NONE`] if a boundary comes between `from` and it.
#[inline]
pub(super) fn word_after(words: &Words, from: usize, offset: usize) -> WordId {
    let is_reached = words[from..offset].iter().fold(true, |all, &gap| all & (gap != WordId::NONE));
    WordId(words[offset].0 * u32::from(is_reached))
}

/// A window is asked for this many windows before it is read.
pub(super) const AHEAD: usize = 24;

/// How a window knows where in the corpus it stands.
pub(super) enum Origin {
    /// The text is the corpus from this position on, after the one token before it.
    Positions(u64),
    /// Likewise, for a scope with contexts.
    Places(Places),
    /// The text is windows of `stride` tokens each, the one before included, and these are their marks.
    Marks { stride: u32, marks: Vec<[u64; 2]> },
}

/// A run of the corpus, or windows that were cut from it. A boundary is a token whose ids are all 0.
pub struct Text {
    pub(super) words: Vec<WordId>,
    /// Empty in a corpus without tags.
    pub(super) tags: Vec<TagId>,
    /// Empty unless the scope has contexts, and some token is not written as its word.
    pub(super) spellings: Vec<SpellingId>,
    /// Empty unless the scope merges words. A head has [`WordId::NONE`].
    pub(super) forms: Vec<WordId>,
    pub(super) origin: Origin,
    /// The most tokens that are read from the start of a window on.
    pub(super) reach: usize,
}

/// Room for `len` tokens with one before and the padding after, or nothing.
fn zeros<T: Clone + Default>(len: usize, is_held: bool) -> Vec<T> {
    let len = if is_held { 1 + len + PADDING } else { 0 };
    let mut values = Vec::with_capacity(len);
    // Large pages cost more to come by, which only a text beyond the reach of the processor's table of pages repays.
    if len >= 1 << 22 {
        prefer_large_pages(values.spare_capacity_mut());
    }
    values.resize(len, T::default());
    values
}

/// One shard's part of a text that is being read.
struct Piece<'a> {
    shard: usize,
    start: usize,
    words: &'a mut [WordId],
    tags: &'a mut [TagId],
    spellings: &'a mut [SpellingId],
    forms: &'a mut [WordId],
}

impl Text {
    pub(super) fn has_spellings(snapshot: &Snapshot, scope: &Scope) -> bool {
        scope.has_context() && snapshot.id_limit(Layer::Spellings) > WordId::FIRST
    }

    /// The bytes that a run of the corpus takes for each 2 positions.
    pub(super) fn size_of_two(snapshot: &Snapshot, scope: &Scope) -> u64 {
        let parts = [
            (8, true),
            (4, snapshot.is_tagged()),
            (8, Self::has_spellings(snapshot, scope)),
            (8, scope.merger.is_some()),
        ];
        parts.iter().map(|&(bytes, is_held)| bytes * u64::from(is_held)).sum::<u64>()
            + u64::from(scope.has_context())
    }

    /// The windows that start at the positions `range` of the corpus. All the workers of a `job` share the reading.
    pub fn read(snapshot: &Snapshot, scope: &Scope, range: Range<u64>, job: Option<&Job>) -> Result<Self> {
        let len = (range.end - range.start) as usize;

        let mut text = Self {
            words: zeros(len, true),
            tags: zeros(len, snapshot.is_tagged()),
            spellings: zeros(len, Self::has_spellings(snapshot, scope)),
            forms: zeros(len, scope.merger.is_some()),
            origin: Origin::Positions(range.start),
            reach: scope.window(),
        };
        let mut rest =
            (&mut text.words[..], &mut text.tags[..], &mut text.spellings[..], &mut text.forms[..]);
        let mut cut = |shard, positions: Range<usize>| {
            fn front<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
                rest.split_off_mut(..len).unwrap_or_default()
            }
            let (start, len) = (positions.start, positions.len());
            let (words, tags) = (front(&mut rest.0, len), front(&mut rest.1, len));
            Piece {
                shard,
                start,
                words,
                tags,
                spellings: front(&mut rest.2, len),
                forms: front(&mut rest.3, len),
            }
        };
        // Nothing stands before the first token of the corpus.
        cut(0, 0..usize::from(range.start == 0));
        let shards = snapshot.shards_within(range.start.saturating_sub(1)..range.end + PADDING as u64);
        let pieces = Mutex::new(shards.map(|(shard, positions)| cut(shard, positions)).collect::<Vec<_>>());
        let next = || pieces.lock().expect("no pop panics").pop();
        let work = || std::iter::from_fn(next).try_for_each(|piece| piece.read(snapshot, scope));
        job.map_or_else(work, |job| job.on_each_worker(work))?;
        drop(pieces);
        if let Some(size) = scope.stretch_size {
            let places = Places::new(snapshot, range, &text.words[1..=len], size, scope.keep_punctuation)?;
            text.origin = Origin::Places(places);
        }
        Ok(text)
    }

    /// In a run of the corpus, the window at its position `at`, counted from its own start.
    #[inline]
    pub fn window(&self, at: u32) -> Window<'_> {
        Window { text: self, at: at as usize + 1 }
    }

    /// Starts to load a window. It may straddle two lines of the cache in each layer, so both its ends are asked for.
    #[inline]
    pub(super) fn prefetch(&self, at: u32) {
        #[inline(always)]
        fn both_ends<T>(layer: &[T], first: usize, last: usize) {
            if !layer.is_empty() {
                prefetch(layer, first);
                prefetch(layer, last);
            }
        }
        let (before, last) = (at as usize, at as usize + self.reach);
        both_ends(&self.words, before, last);
        both_ends(&self.tags, before, last);
        both_ends(&self.spellings, before + 1, last);
        both_ends(&self.forms, before + 1, last);
        if let Origin::Marks { stride, marks } = &self.origin {
            prefetch(marks, (at / stride) as usize);
        }
    }

    /// Starts to load the places of some windows, for a reader that needs every one.
    #[inline]
    pub(super) fn prefetch_places(&self, starts: &[u32]) {
        if let Origin::Places(places) = &self.origin {
            starts.iter().for_each(|&at| places.prefetch(at as usize));
        }
    }

    /// The windows of `items`, whose low halves are their starts, each loaded ahead of its turn.
    #[inline]
    pub(super) fn windows<T: Copy + Into<u64>>(
        &self,
        items: &[T],
    ) -> impl Iterator<Item = (Window<'_>, u32)> {
        let start = |item: &T| (*item).into() as u32;
        // A few items are an ngram's, which were loaded when they were split from the others.
        if items.len() > 2 * AHEAD {
            items[..AHEAD].iter().for_each(|item| self.prefetch(start(item)));
        }
        items.iter().enumerate().map(move |(index, item)| {
            if let Some(later) = items.get(index + AHEAD) {
                self.prefetch(start(later));
            }
            (self.window(start(item)), start(item))
        })
    }
}

impl Piece<'_> {
    fn read(self, snapshot: &Snapshot, scope: &Scope) -> Result<()> {
        fn copy<T: Copy + Default>(
            scan: impl FnOnce() -> Result<Scan<T>>,
            start: usize,
            values: &mut [T],
        ) -> Result<()> {
            if values.is_empty() { Ok(()) } else { scan()?.copy(start, values) }
        }
        let Self { shard, start, words, tags, spellings, forms } = self;
        if let Some(merger) = &scope.merger {
            copy(
                || merger.scan_heads(snapshot, shard, scope.min_freq, scope.keep_punctuation),
                start,
                words,
            )?;
            copy(|| merger.scan_forms(snapshot, shard), start, forms)?;
        } else {
            copy(|| snapshot.scan_words(shard, scope.min_freq, scope.keep_punctuation), start, words)?;
        }
        copy(|| snapshot.scan_tags(shard, scope.keep_punctuation), start, tags)?;
        copy(|| snapshot.scan_spellings(shard), start, spellings)
    }
}

/// One occurrence of an ngram, with the tokens around it. Nothing past its first boundary means anything.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    text: &'a Text,
    at: usize,
}

impl<'a> Window<'a> {
    #[inline]
    pub fn word(self, offset: usize) -> WordId {
        self.text.words[self.at + offset]
    }

    #[inline]
    pub fn words(self) -> &'a [WordId; PADDING] {
        self.text.words[self.at..].first_chunk().expect("a text is padded")
    }

    /// All are [`TagId::NONE`] in a corpus without tags.
    #[inline]
    pub fn tags(self) -> &'a [TagId; PADDING] {
        self.text.tags.get(self.at..).and_then(<[_]>::first_chunk).unwrap_or(&[TagId::NONE; PADDING])
    }

    #[inline]
    pub fn tag(self, offset: usize) -> TagId {
        self.text.tags.get(self.at + offset).copied().unwrap_or_default()
    }

    /// The corpus must be tagged.
    #[inline]
    pub fn pattern(self, mask: Mask) -> TagPattern {
        TagPattern::new(self.text.tags[self.at..].first_chunk().expect("a text is padded"), mask)
    }

    /// The token before the window, in a scope with contexts.
    #[inline]
    pub fn previous(self) -> (WordId, TagId) {
        (self.text.words[self.at - 1], self.text.tags.get(self.at - 1).copied().unwrap_or_default())
    }

    /// The offsets within `mask` that are not written just as their words, with their spellings.
    #[inline]
    pub fn spellings(self, mask: Mask) -> impl Iterator<Item = (usize, SpellingId)> {
        let spellings = self.text.spellings.get(self.at..).unwrap_or_default();
        let mask = if spellings.is_empty() { Mask(0) } else { mask };
        let spelled = mask.offsets().map(move |offset| (offset, spellings[offset]));
        spelled.filter(|&(_, spelling)| spelling != SpellingId::PLAIN)
    }

    /// The word itself, where [`word`](Self::word) gives its head.
    #[inline]
    pub fn form(self, offset: usize) -> WordId {
        self.text
            .forms
            .get(self.at + offset)
            .copied()
            .filter(|&form| form != WordId::NONE)
            .unwrap_or(self.word(offset))
    }

    /// The scope must merge words.
    #[inline]
    pub(super) fn all_forms(self) -> &'a [WordId; PADDING] {
        self.text.forms[self.at..].first_chunk().expect("a text is padded")
    }

    /// The text must have spellings.
    #[inline]
    pub(super) fn all_spellings(self) -> &'a [SpellingId; PADDING] {
        self.text.spellings[self.at..].first_chunk().expect("a text is padded")
    }

    /// Its position, or the two numbers of its place.
    #[inline(always)]
    pub(super) fn mark(self) -> [u64; 2] {
        match &self.text.origin {
            Origin::Positions(first) => [first + self.at as u64 - 1, 0],
            Origin::Places(places) => {
                let Place { stretch, document } = places.get(self.at - 1);
                [stretch, document]
            }
            Origin::Marks { stride, marks } => marks[(self.at as u32 / stride) as usize],
        }
    }

    /// The tokens and sentence ends before it in the corpus, in a scope without contexts.
    #[inline]
    pub fn position(self) -> u64 {
        self.mark()[0]
    }

    /// In a scope with contexts.
    #[inline]
    pub fn place(self) -> Place {
        let [stretch, document] = self.mark();
        Place { stretch, document }
    }
}
