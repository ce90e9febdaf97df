//! Links each ngram of a table to its parts, without a random look-up on disk.
//!
//! A part is found in the chunk that holds it. Most lie in the chunk of the whole; for the others a
//! request is sent there. Since every part is known to be in the table, a fingerprint names it
//! exactly as long as no two ngrams of its chunk share one. That is checked, and a new seed is tried if not.

use std::sync::Arc;

use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::table::MAX_CHUNK;
use super::{Node, Table};
use crate::{MAX_WINDOW, Mask, WordId};

const BATCH: usize = 128;

/// Asks the chunk of a part to link it to a whole in the sender's chunk.
struct Request {
    fingerprint: u64,
    whole: u32,
    whole_mask: Mask,
    /// The part's place among the wanted parts of that mask.
    part: u8,
}

impl Packed for Request {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u64(self.fingerprint);
        record.put_u32(self.whole << 8 | u32::from(self.part));
        record.put_var(self.whole_mask.0.into());
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let (fingerprint, place) = (record.take_u64(), record.take_u32());
        Self { fingerprint, whole: place >> 8, whole_mask: Mask(record.take_var() as u16), part: place as u8 }
    }
}

/// An ngram of a table.
#[derive(Clone, Copy)]
pub struct NodeId {
    pub chunk: usize,
    pub index: u32,
}

/// An ngram and one of its parts, as the chunk of the part sees them.
pub struct Link {
    pub whole: NodeId,
    pub whole_mask: Mask,

    /// The offsets of the whole that the part keeps.
    pub kept: Mask,
    /// The part's index in this chunk.
    pub part: u32,
    fingerprint: u64,
}

/// The links of a [`Table`], ready to be read chunk by chunk.
#[derive(Serialize, Deserialize)]
pub struct Links {
    table: Arc<Table>,
    /// For each of [`Mask::all`], the offsets that each wanted part keeps.
    parts: Vec<Vec<Mask>>,
    /// The first word of each chunk.
    first_words: Vec<WordId>,
    hasher: Hasher,
    requests: Exchange<Request, ByHand>,
}

impl Table {
    /// Runs the stage that `make` returns, a task for each chunk, which calls [`Links::load`] and reports
    /// whether that returned anything. Returns the stage whose tasks all did. An ngram with a payload is linked to
    /// the `parts` of its mask.
    pub fn join<S: Stage<Report = bool>>(
        self: &Arc<Self>,
        job: &Job,
        parts: &[Vec<Mask>],
        make: impl Fn(Links) -> S,
    ) -> Result<S> {
        // Under seed 0 a fingerprint is a plain sum, so runs that tests force tiny take the second try.
        let mut seed = u64::from(job.workspace().memory >= 1 << 20);
        loop {
            let first_words = self.chunks.iter().map(|chunk| chunk.first.words[0]).collect();
            let hasher = Hasher::new(seed, parts.len().ilog2() as usize + 1);
            let requests = Exchange::new(job.workspace(), self.chunks(), self.chunks());
            let links = Links { table: self.clone(), parts: parts.into(), first_words, hasher, requests };
            job.run(&links, &self.sizes())?;
            let stage = make(links);
            if !job.run(&stage, &self.sizes())?.contains(&false) {
                return Ok(stage);
            }
            seed += 1;
        }
    }
}

/// A fingerprint is a polynomial in a random odd number, with a term for each offset, so that a part's is a
/// sum of the whole's terms, moved to offset 0.
#[derive(Serialize, Deserialize)]
struct Hasher {
    window: usize,

    powers: [u64; MAX_WINDOW],
    inverse_powers: [u64; MAX_WINDOW],
}

impl Hasher {
    fn new(seed: u64, window: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let base = if seed == 0 { 1 } else { random.u64(..) << 3 | 5 };
        // Newton's iteration doubles the number of right bits.
        let inverse = (0..5).fold(base, |x, _| x.wrapping_mul(2u64.wrapping_sub(base.wrapping_mul(x))));
        Self {
            window,

            powers: std::array::from_fn(|offset| base.wrapping_pow(offset as u32 + 1)),
            inverse_powers: std::array::from_fn(|offset| inverse.wrapping_pow(offset as u32)),
        }
    }

    /// Empty offsets add nothing. The loop has the same length for all masks, which spares a branch miss.
    #[inline]
    fn fingerprint(&self, node: &Node, kept: Mask) -> u64 {
        let sum = (0..self.window.min(MAX_WINDOW)).fold(0, |sum: u64, offset| {
            let term = u64::from(node.ngram.words[offset].0).wrapping_mul(self.powers[offset]);
            sum.wrapping_add(term & u64::from(kept.has(offset)).wrapping_neg())
        });
        sum.wrapping_mul(self.inverse_powers[kept.first()])
    }
}

impl Links {
    pub fn table(&self) -> &Table {
        &self.table
    }

    #[inline]
    fn parts_of(&self, node: &Node) -> &[Mask] {
        if node.payload.is_empty() { &[] } else { &self.parts[node.ngram.mask.index()] }
    }

    /// The chunk that holds a part of `node`, which is in chunk `here`.
    #[inline]
    fn home(&self, here: usize, node: &Node, kept: Mask) -> usize {
        let word = node.ngram.words[kept.first()];
        let chunk = match self.first_words.get(here + 1) {
            next if self.first_words[here] <= word && next.is_none_or(|&next| word < next) => here,
            _ => self.first_words.partition_point(|&first| first <= word) - 1,
        };
        if self.first_words[chunk] < word || self.table.chunks[chunk].earlier_with_word == 0 {
            chunk
        } else {
            self.home_within_word(chunk, node, kept)
        }
    }

    /// As [`home`](Self::home), where the ngrams of the part's first word end in chunk `last`.
    fn home_within_word(&self, last: usize, node: &Node, kept: Mask) -> usize {
        let from = |offset: usize| Some(offset + kept.first()).filter(|&offset| kept.has(offset));
        let words: [WordId; MAX_WINDOW] = std::array::from_fn(|offset| {
            from(offset).map_or(WordId::NONE, |offset| node.ngram.words[offset])
        });
        let start = last - self.table.chunks[last].earlier_with_word;
        start + self.table.chunks[start + 1..=last].partition_point(|chunk| chunk.first.words <= words)
    }

    /// Shows `each` every ngram of a chunk, and makes ready to find parts among them, in 32 bytes an ngram.
    /// Returns nothing if two fingerprints are equal.
    pub fn load<'a>(
        &'a self,
        chunk: usize,
        workspace: &'a Workspace,
        mut each: impl FnMut(&Node),
    ) -> Result<Option<Loaded<'a>>> {
        let mut fingerprints = Vec::with_capacity(self.table.len(chunk));
        self.table.for_each(chunk, |node| {
            fingerprints.push(self.hasher.fingerprint(node, node.ngram.mask));
            each(node);
            Ok(())
        })?;
        Ok(Fingerprints::new(&fingerprints).map(|fingerprints| Loaded {
            links: self,
            chunk,
            fingerprints,
            workspace,
        }))
    }
}

mwu_runtime::register!(Links);
mwu_runtime::shares!(Links { CHUNK = Table, OUTPUT = 1 / 8 });

impl Stage for Links {
    const STEP: &str = "Asking for parts";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let mut output = self.requests.sender(chunk, Self::OUTPUT, workspace)?;
        self.table.for_each(chunk, |node| {
            for (number, &kept) in self.parts_of(node).iter().enumerate() {
                let home = self.home(chunk, node, kept);
                if home != chunk {
                    let request = Request {
                        fingerprint: self.hasher.fingerprint(node, kept),
                        whole: node.index,
                        whole_mask: node.ngram.mask,

                        part: number as u8,
                    };
                    output.send(home, &request)?;
                }
            }
            Ok(())
        })?;
        output.finish()
    }
}

/// A hash table from fingerprint to index, with linear probing. The high bits of a fingerprint choose the
/// place. An entry holds its low bits, above the index plus one.
struct Fingerprints(Vec<u64>);

impl Fingerprints {
    const INDEX_BITS: u32 = MAX_CHUNK.ilog2() + 1;

    /// A look-up passes only entries that its insertion passed, so a table that could be built is exact.
    fn new(fingerprints: &[u64]) -> Option<Self> {
        let mut table = Self(vec![0; 3 * fingerprints.len() + 1]);
        for (first, batch) in (1..).step_by(BATCH).zip(fingerprints.chunks(BATCH)) {
            table.prefetch(batch.iter());
            for (number, &fingerprint) in (first..).zip(batch) {
                let place = table.place(fingerprint);
                if std::mem::replace(&mut table.0[place], fingerprint << Self::INDEX_BITS | number) != 0 {
                    return None;
                }
            }
        }
        Some(table)
    }

    #[inline]
    fn home(&self, fingerprint: u64) -> usize {
        ((u128::from(fingerprint) * self.0.len() as u128) >> 64) as usize
    }

    /// A loop that only loads lets its cache misses overlap.
    #[inline]
    fn prefetch<'a>(&self, fingerprints: impl Iterator<Item = &'a u64>) {
        std::hint::black_box(fingerprints.fold(0, |sum, &fingerprint| sum ^ self.0[self.home(fingerprint)]));
    }

    #[inline]
    fn place(&self, fingerprint: u64) -> usize {
        let mut place = self.home(fingerprint);
        while let entry @ 1.. = self.0[place]
            && (entry ^ fingerprint << Self::INDEX_BITS) >> Self::INDEX_BITS != 0
        {
            place = if place + 1 == self.0.len() { 0 } else { place + 1 };
        }
        place
    }

    /// Finds the parts of a batch of links.
    fn resolve(&self, batch: &mut Vec<Link>, each: &mut impl FnMut(&[Link]) -> Result<()>) -> Result<()> {
        self.prefetch(batch.iter().map(|link| &link.fingerprint));
        for link in batch.iter_mut() {
            let number = self.0[self.place(link.fingerprint)] as u32 & ((1 << Self::INDEX_BITS) - 1);
            link.part = number.checked_sub(1).expect("every part is in the table");
        }
        each(batch).map(|()| batch.clear())
    }
}

/// One chunk, in which parts can be found.
pub struct Loaded<'a> {
    links: &'a Links,
    chunk: usize,
    fingerprints: Fingerprints,
    workspace: &'a Workspace,
}

mwu_runtime::shares!(Loaded<'_> { CHUNK = Table, FINGERPRINTS = 1 / 6 });

impl Loaded<'_> {
    /// Calls `each` with all links whose parts are in this chunk, a batch at a time.
    pub fn for_each_link(self, mut each: impl FnMut(&[Link]) -> Result<()>) -> Result<()> {
        let Self { links, chunk, fingerprints, workspace } = self;
        let mut batch = Vec::new();
        let mut add = |fingerprint, whole, whole_mask, kept| {
            batch.push(Link { whole, whole_mask, kept, part: 0, fingerprint });
            if batch.len() == BATCH { fingerprints.resolve(&mut batch, &mut each) } else { Ok(()) }
        };
        links.table.for_each(chunk, |node| {
            let (parts, whole) = (links.parts_of(node), NodeId { chunk, index: node.index });
            let mut local = parts.iter().filter(|&&kept| links.home(chunk, node, kept) == chunk);
            local
                .try_for_each(|&kept| add(links.hasher.fingerprint(node, kept), whole, node.ngram.mask, kept))
        })?;
        links.requests.receive(chunk, workspace, |sender, request| {
            let Request { fingerprint, whole, whole_mask, part } = request;
            let kept = links.parts[whole_mask.index()][usize::from(part)];
            add(fingerprint, NodeId { chunk: sender, index: whole }, whole_mask, kept)
        })?;
        fingerprints.resolve(&mut batch, &mut each)
    }
}
