//! Where an occurrence stands, what precedes it and how it is written.
//!
//! Its bytes are the word and the tag before the window; a mask of the tokens that have spellings of their
//! own; those spellings; and the numbers of its stretch and its document.

use std::ops::Range;

use mwu_runtime::Result;
use mwu_runtime::bytes::{Put, Take};

use super::window::{WindowLayout, field};
use crate::scan::{MARGIN, Scan};
use crate::{Mask, Snapshot, SpellingId, TagId, WordId};

/// Where an occurrence starts. Neither number falls as the corpus goes on, or depends on its shards.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub stretch: u64,
    pub document: u64,
}

/// The context of a [`Window`](super::Window).
#[derive(Clone, Copy)]
pub struct Context<'a> {
    bytes: &'a [u8],
    layout: WindowLayout,
}

impl<'a> Context<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8], layout: WindowLayout) -> Self {
        Self { bytes, layout }
    }

    /// Six bytes hold either number of a place, for a corpus of trillions of words.
    pub(super) fn greatest_size(layout: WindowLayout, len: usize) -> usize {
        layout.word + layout.tag + 2 + len * layout.spelling + 2 * 6
    }

    /// The token before the window. At a boundary its word is [`WordId::NONE`].
    #[inline]
    pub fn previous(self) -> (WordId, TagId) {
        let WindowLayout { word, tag, .. } = self.layout;
        (WordId(field(self.bytes, word)), TagId(field(&self.bytes[word..], tag) as u16))
    }

    /// The offsets with spellings of their own, and the bytes from the first of those spellings on.
    #[inline]
    fn spelled(self) -> (Mask, &'a [u8]) {
        let mut rest = &self.bytes[self.layout.word + self.layout.tag..];
        (Mask(u16::from_le_bytes(rest.take_array())), rest)
    }

    /// The offsets within `mask` that are not written just as their words, with their spellings.
    #[inline]
    pub fn spellings(self, mask: Mask) -> impl Iterator<Item = (usize, SpellingId)> {
        let ((spelled, bytes), width) = (self.spelled(), self.layout.spelling);
        let spelling =
            move |offset| SpellingId(field(&bytes[spelled.before(offset).slots() * width..], width));
        Mask(spelled.0 & mask.0).offsets().map(move |offset| (offset, spelling(offset)))
    }

    #[inline]
    pub fn place(self) -> Place {
        let (spelled, bytes) = self.spelled();
        let mut rest = &bytes[spelled.slots() * self.layout.spelling..];
        Place { stretch: rest.take_var(), document: rest.take_var() }
    }
}

/// Adds contexts to the windows of one shard, which must come in order.
pub(super) struct ContextWriter {
    layout: WindowLayout,
    scan: Scan<SpellingId>,
    spellings: Vec<SpellingId>,
    /// The starts of the documents that are still to come, the next one last.
    documents: Vec<u32>,
    stretch_size: u64,
    /// The words that the current stretch has had.
    filled: u64,
    place: Place,
    /// The place of each position of the block.
    places: Vec<Place>,
}

impl ContextWriter {
    pub fn new(
        snapshot: &Snapshot,
        shard: usize,
        layout: WindowLayout,
        stretch_size: u64,
        keep_punctuation: bool,
    ) -> Result<Self> {
        let (mut words, mut document) = (0, 0);
        for earlier in &snapshot.manifest.shards[..shard] {
            words += if keep_punctuation { earlier.totals.tokens } else { earlier.totals.words };
            document += earlier.totals.documents + u64::from(earlier.leaves_document_empty);
        }
        let mut documents = snapshot.document_starts(shard)?;
        documents.reverse();
        Ok(Self {
            layout,
            scan: snapshot.scan_spellings(shard)?,
            spellings: Vec::new(),
            documents,
            stretch_size,
            filled: words % stretch_size,
            place: Place { stretch: words / stretch_size, document },
            places: Vec::new(),
        })
    }

    /// Moves on to the next block, whose `words` come with their margins.
    pub fn read(&mut self, block: &Range<usize>, words: &[WordId]) -> Result<()> {
        self.places.clear();
        for (position, &word) in block.clone().zip(&words[MARGIN..]) {
            while self.documents.pop_if(|start| *start as usize <= position).is_some() {
                self.place.document += 1;
            }
            self.places.push(self.place);
            self.filled += u64::from(word != WordId::NONE);
            if self.filled == self.stretch_size {
                (self.filled, self.place.stretch) = (0, self.place.stretch + 1);
            }
        }
        self.scan.read(block, &mut self.spellings)
    }

    /// Ends the record of the `len` tokens from `start`, a place in the block with its margin.
    #[inline]
    pub fn put(&self, start: usize, len: usize, previous: (WordId, TagId), record: &mut Vec<u8>) {
        let put_field = |record: &mut Vec<u8>, value: u32, width: usize| {
            let end = record.len() + width;
            record.put_u32((u64::from(value) << (32 - 8 * width)) as u32);
            record.truncate(end);
        };
        let header = record.len();
        record.push(0);
        put_field(record, previous.0.0, self.layout.word);
        put_field(record, previous.1.0.into(), self.layout.tag);
        let spellings = &self.spellings[start..][..len];
        let spelled = spellings.iter().rfold(0, |mask, &id| mask << 1 | u16::from(id != SpellingId::PLAIN));
        record.extend_from_slice(&spelled.to_le_bytes());
        Mask(spelled)
            .offsets()
            .for_each(|offset| put_field(record, spellings[offset].0, self.layout.spelling));
        let place = self.places[start - MARGIN];
        record.put_var(place.stretch);
        record.put_var(place.document);
        record[header] = (record.len() - header - 1) as u8;
    }
}
