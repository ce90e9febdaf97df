//! The counts that travel with an occurrence, from its partition to its place in the corpus.
//!
//! A note belongs to one position, which may have several. It has an entry for each repeated ngram that starts
//! there, unless its count is implied: every part of a repeated ngram is repeated, so a missing entry can stand for
//! one likely count. That is the one among the [giants](super::giants), or else the count of its
//! [prefix](super::rules::Rules::counted_prefix), or else the one among the [common pairs](super::pairs), or else the
//! least. One occurrence of each ngram that takes part in a contest stands for it, and its entry says so.
//!
//! A note is 24 bits of offset in its slice, 7 of length, one that is set if it stands for any ngram, and its
//! entries. An entry is 10 bits of mask, one that says
//! whether it stands for its ngram, and five for its count above the least: that number, or its length in bytes.

use std::ops::Range;

use mwu_index_core::{MAX_WINDOW, Mask};
use mwu_runtime::os::prefetch;
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Workspace};
use serde::{Deserialize, Serialize};

const HEADER: usize = 4;
/// The bytes in which a note is put together.
const ROOM: usize = 32;
/// That leaves 48 bits for a count.
const LONGEST_ENTRY: usize = 8;
const STANDS: u8 = 1 << 7;
/// Counts from this code on follow their entry, in one byte and more.
const FIRST_LONG: u64 = 26;
/// For each code, the bits that it keeps of the bytes after it, and the count that it is itself.
const CODES: [[u64; 2]; 32] = {
    let (mut codes, mut code) = ([[0; 2]; 32], 0);
    while code < 32 {
        codes[code as usize] =
            if code < FIRST_LONG { [0, code] } else { [(1 << (8 * (code + 1 - FIRST_LONG))) - 1, 0] };
        code += 1;
    }
    codes
};

/// The notes and the text of a slice this long stay near the processor.
const CACHED_SLICE: u64 = 1 << 17;
/// Slices grow beyond that rather than outnumber this, so that what a partition sends to each is worth a write.
const SLICES: u64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub mask: Mask,
    /// Whether this occurrence stands for the ngram. In a tagged corpus the count is then of its words and tags
    /// together, and another entry has that of its words.
    pub stands_for: bool,
    /// Its count, less the least.
    pub excess: u64,
}

/// A note that is being put together, from the last byte of its header on.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Note([u8; ROOM]);

impl Note {
    pub const EMPTY: Self = Self([0; ROOM]);

    #[inline]
    fn len(&self) -> usize {
        usize::from(self.0[0]) % ROOM
    }

    /// Adds the entry if it `is_needed`, without a branch. Returns whether the note must be sent before the next.
    #[inline(always)]
    pub fn add(&mut self, Entry { mask, stands_for, excess }: Entry, is_needed: bool) -> bool {
        let is_long = excess >= FIRST_LONG;
        let bytes = u64::from((excess | 1).ilog2() / 8 + 1) * u64::from(is_long);
        let code = std::hint::select_unpredictable(is_long, FIRST_LONG - 1 + bytes, excess);
        let entry = u64::from(mask.0 & !1 | u16::from(stands_for)) | code << 11 | excess << 16;
        let (len, added) = (self.len(), (2 + bytes as u8) * u8::from(stands_for | is_needed));
        self.0[1 + len..][..LONGEST_ENTRY].copy_from_slice(&entry.to_le_bytes());
        self.0[0] = (self.0[0] + added) | (STANDS * u8::from(stands_for));
        1 + len + usize::from(added) + LONGEST_ENTRY > ROOM
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0[0] == 0
    }
}

/// The notes of a corpus, by slices of equal length.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notes {
    /// The logarithm of a slice's length.
    shift: u32,
    positions: u64,
    window: usize,
    notes: Exchange<Note, ByHand>,
}

mwu_runtime::shares!(Notes { pub BYTES = 1 / 4, ORDER = 1 / 6 });

impl Notes {
    /// A slice has at most `most` positions, and at least `least` where the corpus is long enough for all workers.
    pub fn new(job: &Job, senders: usize, positions: u64, window: usize, [least, most]: [u64; 2]) -> Self {
        let len =
            (positions / SLICES).max(CACHED_SLICE).max(least).min(positions / job.least_tasks()).min(most);
        let shift = len.max(MAX_WINDOW.next_power_of_two() as u64).ilog2().min(23);
        let notes = Exchange::new(job.workspace(), senders, positions.div_ceil(1 << shift) as usize);
        Self { shift, positions, window, notes }
    }

    pub fn slice(&self, slice: usize) -> Range<u64> {
        (slice as u64) << self.shift..self.positions.min((slice as u64 + 1) << self.shift)
    }

    pub fn sizes(&self) -> Vec<u64> {
        let slices = (0..self.positions.div_ceil(1 << self.shift) as usize).map(|slice| self.slice(slice));
        slices.map(|slice| slice.end - slice.start).collect()
    }

    pub fn writer(&self, sender: usize, memory: usize, workspace: &Workspace) -> Result<NoteWriter> {
        // A buffer for each slice should stay near the processor.
        let memory = memory.min((self.positions >> self.shift).max(64) as usize * (32 << 10));
        let output = self.notes.sender_within(sender, memory, workspace)?;
        Ok(NoteWriter { output, shift: self.shift, window: self.window as u64 })
    }

    /// The notes of a slice that ngrams starting at its `offsets` need, or none if they are too many.
    pub fn load(&self, slice: usize, offsets: Range<u32>, workspace: &Workspace) -> Result<Option<Loaded>> {
        let wanted = offsets.start..offsets.end + self.window as u32 - 1;
        let limits = [workspace.share(Self::BYTES), workspace.share(Self::ORDER) / (2 * size_of::<u32>())];
        let [most_bytes, most_notes] = limits.map(|most| if offsets.len() > 1 { most } else { usize::MAX });
        let (mut bytes, mut ends, mut notes) = (Vec::new(), vec![0u32; wanted.len() + 1], 0);
        bytes.reserve_exact(limits[0].min(20 * wanted.len()));
        self.notes.frames(slice, |frame| {
            // The notes to keep are copied a run at a time, and most frames are one run.
            let (mut kept, mut at) = (0, 0);
            while at < frame.len() && bytes.len() <= most_bytes && notes <= most_notes {
                let (offset, len) = header(frame, at);
                if wanted.contains(&offset) {
                    ends[(offset - wanted.start) as usize + 1] += 1;
                    notes += 1;
                } else {
                    bytes.extend_from_slice(&frame[kept..at]);
                    kept = at + len;
                }
                at += len;
            }
            bytes.extend_from_slice(&frame[kept..at]);
            workspace.check()
        })?;
        if bytes.len() > most_bytes || notes > most_notes {
            return Ok(None);
        }
        (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
        let (mut starts, mut stands, mut at) = (vec![0; notes], vec![0; wanted.len()], 0);
        while at < bytes.len() {
            let (offset, len) = header(&bytes, at);
            let end = &mut ends[(offset - wanted.start) as usize];
            starts[*end as usize] = at as u32;
            stands[(offset - wanted.start) as usize] |= bytes[at + HEADER - 1];
            (*end, at) = (*end + 1, at + len);
        }
        ends.rotate_right(1);
        ends[0] = 0;
        bytes.extend([0; LONGEST_ENTRY]);
        Ok(Some(Loaded { first: wanted.start, bytes, starts, firsts: ends, stands }))
    }
}

/// The offset of the note at `at`, and its length with its header.
#[inline]
fn header(bytes: &[u8], at: usize) -> (u32, usize) {
    let header = u32::from_le_bytes(*bytes[at..].first_chunk().expect("a whole note"));
    (header & 0xff_ffff, HEADER + (header >> 24) as usize % ROOM)
}

pub(super) struct NoteWriter {
    output: Sender<Note, ByHand>,
    shift: u32,
    window: u64,
}

impl NoteWriter {
    /// Sends a note and empties it. One near the start of its slice goes to the slice before too.
    #[inline]
    pub fn send(&mut self, position: u64, note: &mut Note) -> Result<()> {
        let (slice, offset) = ((position >> self.shift) as usize, position & ((1 << self.shift) - 1));
        if offset < self.window && slice > 0 {
            self.put(slice - 1, offset + (1 << self.shift), note)?;
        }
        self.put(slice, offset, note).map(|()| note.0[0] = 0)
    }

    #[inline]
    fn put(&mut self, slice: usize, offset: u64, note: &Note) -> Result<()> {
        self.output.send_packed(slice, |record| {
            // Copies of a fixed size, cut back afterwards, are faster than those of the right size.
            let start = record.len();
            record.extend_from_slice(&(offset as u32).to_le_bytes());
            record.truncate(start + HEADER - 1);
            record.extend_from_slice(&note.0);
            record.truncate(start + HEADER + note.len());
        })
    }

    pub fn finish(self) -> Result<()> {
        self.output.finish()
    }
}

/// The notes of some consecutive offsets of a slice.
pub(super) struct Loaded {
    first: u32,
    bytes: Vec<u8>,
    /// Where each note starts, in the order of their offsets.
    starts: Vec<u32>,
    /// For each offset, the first of its `starts`.
    firsts: Vec<u32>,
    /// For each offset, the last bytes of its notes' headers, joined.
    stands: Vec<u8>,
}

impl Loaded {
    /// Whether the occurrence at an offset stands for any ngram.
    #[inline]
    pub fn stands(&self, offset: u32) -> bool {
        self.stands[(offset - self.first) as usize] & STANDS != 0
    }

    /// Starts to load the notes that a walk backwards reaches some time after those of `offset`.
    #[inline]
    pub fn prefetch(&self, offset: u32) {
        let first = (self.firsts[(offset - self.first) as usize] as usize).saturating_sub(32);
        for &start in self.starts[first..].first_chunk::<3>().into_iter().flatten() {
            prefetch(&self.bytes, start as usize + HEADER);
        }
    }

    /// Calls `each` with every entry at one offset.
    #[inline]
    pub fn for_each(&self, offset: u32, mut each: impl FnMut(Entry)) {
        let [first, end] = [0, 1].map(|next| self.firsts[(offset - self.first) as usize + next] as usize);
        for &start in &self.starts[first..end] {
            let (mut at, end) =
                (start as usize + HEADER, start as usize + header(&self.bytes, start as usize).1);
            while at < end {
                let entry =
                    u64::from_le_bytes(*self.bytes[at..].first_chunk().expect("the bytes are padded"));
                let (code, head) = (entry >> 11 & 31, entry as u16);
                let [long, short] = CODES[code as usize];
                each(Entry {
                    mask: Mask(head & 0x7ff | 1),
                    stands_for: head & 1 == 1,
                    excess: entry >> 16 & long | short,
                });
                at += 2 + code.saturating_sub(FIRST_LONG - 1) as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_of_every_length_survive() {
        let folder = tempfile::tempdir().unwrap();
        let job = Job::new(&mwu_runtime::Resources::default(), folder.path()).unwrap();
        let notes = Notes::new(&job, 1, 100, 7, [0, 16]);
        let counts = [0, 1, 25, 26, 255, 256, 1 << 24, (1 << 32) + 1, (1 << 48) - 1];
        let (mut writer, mut note) = (notes.writer(0, 1 << 20, job.workspace()).unwrap(), Note::EMPTY);
        for excess in counts {
            if note.add(Entry { mask: Mask(0x7ff), stands_for: true, excess }, true) {
                writer.send(17, &mut note).unwrap();
            }
        }
        writer.send(17, &mut note).and_then(|()| writer.finish()).unwrap();
        for (slice, offset) in [(0, 17), (1, 1)] {
            let mut found = Vec::new();
            let loaded = notes.load(slice, 0..16, job.workspace()).unwrap().unwrap();
            loaded.for_each(offset, |entry| found.push((entry.mask, entry.stands_for, entry.excess)));
            assert_eq!(found, counts.map(|excess| (Mask(0x7ff), true, excess)));
        }
    }
}
