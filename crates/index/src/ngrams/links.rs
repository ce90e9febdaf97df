//! Links each ngram of a table to its parts, without a random look-up on disk.
//!
//! A part is found in the chunk that holds it. Most lie in the chunk of the whole; for the others a
//! request is sent there. Since every part is known to be in the table, a 64-bit fingerprint names it
//! exactly as long as no two ngrams of its chunk share one. That is checked, and a new seed is tried if not.

use std::sync::Arc;

use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::{Ngram, Node, Table};
use crate::{MAX_WINDOW, Mask, Tags, WordId};

const REQUESTS: &str = "requests";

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
    pub whole_count: u64,
    /// The offsets of the whole that the part keeps.
    pub kept: Mask,
    /// The part's index in this chunk.
    pub part: u32,
}

/// The links of a [`Table`], ready to be read chunk by chunk.
#[derive(Serialize, Deserialize)]
pub struct Links {
    table: Arc<Table>,
    /// For each mask, the offsets that each wanted part keeps.
    parts: Vec<Vec<Mask>>,
    /// Whether an ngram's tags belong to its identity.
    by_tags: bool,
    /// The first word of each chunk.
    first_words: Vec<WordId>,
    seed: u64,
}

impl Table {
    /// Runs the stage that `make` returns, a task for each chunk, which calls [`Links::load`] and reports
    /// nothing if that returns nothing. `parts` holds, for each of [`Mask::all`], the subsets to link to.
    pub fn join<R, S: Stage<Report = Option<R>>>(
        self: &Arc<Self>,
        job: &Job,
        parts: &[Vec<Mask>],
        by_tags: bool,
        make: impl Fn(Links) -> S,
    ) -> Result<Vec<R>> {
        // Under seed 0 all fingerprints are equal, so runs that tests force tiny take the second try.
        let mut seed = u64::from(job.workspace().memory >= 1 << 20);
        loop {
            let first_words = self.chunks.iter().map(|chunk| chunk.first.0.words[0]).collect();
            let links = Links { table: self.clone(), parts: parts.to_vec(), by_tags, first_words, seed };
            job.run(&links, &self.sizes())?;
            let reports = job.run(&make(links), &self.sizes())?;
            job.discard(REQUESTS, self.chunks())?;
            match reports.into_iter().collect() {
                Some(reports) => return Ok(reports),
                None => seed += 1,
            }
        }
    }
}

#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

impl Links {
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// A number for the token at each offset.
    #[inline]
    fn terms(&self, node: &Node) -> [u64; MAX_WINDOW] {
        let mut terms = [0; MAX_WINDOW];
        for offset in node.ngram.mask.offsets() {
            let tag = if self.by_tags { node.tags[offset].0 } else { 0 };
            let token = u64::from(node.ngram.words[offset].0) | u64::from(tag) << 32;
            terms[offset] = mix(token ^ 0x243f_6a88_85a3_08d3, self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        }
        terms
    }

    #[inline]
    fn fingerprint(terms: &[u64; MAX_WINDOW], kept: Mask) -> u64 {
        const WEIGHTS: [u64; MAX_WINDOW] = {
            let (mut weights, mut offset, mut state) = ([0; MAX_WINDOW], 0, 1u64);
            while offset < MAX_WINDOW {
                state = (state ^ state >> 29)
                    .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                    .wrapping_add(0x94d0_49bb_1331_11eb);
                (weights[offset], offset) = (state | 1, offset + 1);
            }
            weights
        };
        kept.offsets().fold(0, |sum, offset| {
            sum.wrapping_add(terms[offset].wrapping_mul(WEIGHTS[offset - kept.first()]))
        })
    }

    /// The chunk that holds a part of `node`, which is in chunk `here`.
    #[inline]
    fn home(&self, here: usize, node: &Node, kept: Mask) -> usize {
        let word = node.ngram.words[kept.first()];
        let chunk = match self.first_words.get(here + 1) {
            next if self.first_words[here] <= word && next.is_none_or(|&next| word < next) => here,
            _ => self.first_words.partition_point(|&first| first <= word) - 1,
        };
        if self.first_words[chunk] < word || self.table.chunks[chunk].starts_word {
            chunk
        } else {
            self.home_within_word(chunk, node, kept)
        }
    }

    /// As [`home`](Self::home), where the ngrams of the part's first word end in chunk `last`.
    fn home_within_word(&self, last: usize, node: &Node, kept: Mask) -> usize {
        let (mut ngram, mut tags) = (Ngram::default(), Tags::default());
        for offset in kept.offsets() {
            ngram.fill(offset - kept.first(), node.ngram.words[offset]);
            tags[offset - kept.first()] = node.tags[offset];
        }
        let is_reached = |(first, first_tags): &(Ngram, Tags)| {
            first
                .words
                .cmp(&ngram.words)
                .then_with(|| if self.by_tags { first_tags.cmp(&tags) } else { std::cmp::Ordering::Equal })
                .is_le()
        };
        let start = self.first_words[..last].partition_point(|&first| first < ngram.words[0]);
        start + self.table.chunks[start..=last].partition_point(|chunk| is_reached(&chunk.first)) - 1
    }

    /// Shows `each` every ngram of a chunk, and makes ready to find parts among them, in 40 bytes an ngram.
    /// Returns nothing if two fingerprints are equal.
    pub fn load<'a>(
        &'a self,
        chunk: usize,
        workspace: &'a Workspace,
        mut each: impl FnMut(&Node),
    ) -> Result<Option<Loaded<'a>>> {
        let mut fingerprints = Vec::with_capacity(self.table.len(chunk));
        self.table.for_each(chunk, workspace, |node| {
            fingerprints.push(Self::fingerprint(&self.terms(node), node.ngram.mask));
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

impl Stage for Links {
    const STEP: &str = "Asking for parts";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let mut output = workspace.exchange(REQUESTS, chunk, self.table.chunks())?;
        self.table.for_each(chunk, workspace, |node| {
            for (number, &kept) in self.parts[node.ngram.mask.index()].iter().enumerate() {
                let home = self.home(chunk, node, kept);
                if home != chunk {
                    output.put(home, |record| {
                        record.put_u64(Self::fingerprint(&self.terms(node), kept));
                        record.put_u32(node.index << 8 | number as u32);
                        record.put_var(node.count << 10 | node.ngram.mask.index() as u64);
                    })?;
                }
            }
            Ok(())
        })?;
        output.finish()
    }
}

/// A hash table from fingerprint to index, with linear probing. An entry is the two halves of the
/// fingerprint, and the index plus one.
struct Fingerprints(Vec<[u32; 3]>);

impl Fingerprints {
    fn new(fingerprints: &[u64]) -> Option<Self> {
        let mut table = Self(vec![[0; 3]; 2 * fingerprints.len() + 1]);
        for (number, &fingerprint) in (1..).zip(fingerprints) {
            let place = table.place(fingerprint);
            if std::mem::replace(
                &mut table.0[place],
                [fingerprint as u32, (fingerprint >> 32) as u32, number],
            )[2] != 0
            {
                return None;
            }
        }
        Some(table)
    }

    #[inline]
    fn place(&self, fingerprint: u64) -> usize {
        let mut place = ((u128::from(fingerprint) * self.0.len() as u128) >> 64) as usize;
        while let [low, high, 1..=u32::MAX] = self.0[place]
            && u64::from(low) | u64::from(high) << 32 != fingerprint
        {
            place = if place + 1 == self.0.len() { 0 } else { place + 1 };
        }
        place
    }

    /// Finds the parts of a batch of links. The first loop only loads, so that its cache misses overlap.
    fn resolve(
        &self,
        batch: &mut Vec<(u64, Link)>,
        each: &mut impl FnMut(&Link) -> Result<()>,
    ) -> Result<()> {
        let home = |fingerprint: u64| ((u128::from(fingerprint) * self.0.len() as u128) >> 64) as usize;
        std::hint::black_box(
            batch.iter().fold(0, |sum, (fingerprint, _)| sum ^ self.0[home(*fingerprint)][2]),
        );
        for (fingerprint, link) in batch.iter_mut() {
            link.part =
                self.0[self.place(*fingerprint)][2].checked_sub(1).expect("every part is in the table");
        }
        batch.drain(..).try_for_each(|(_, link)| each(&link))
    }
}

/// One chunk, in which parts can be found.
pub struct Loaded<'a> {
    links: &'a Links,
    chunk: usize,
    fingerprints: Fingerprints,
    workspace: &'a Workspace,
}

impl Loaded<'_> {
    /// Calls `each` with every link whose part is in this chunk.
    pub fn for_each_link(self, mut each: impl FnMut(&Link) -> Result<()>) -> Result<()> {
        let Self { links, chunk, fingerprints, workspace } = self;
        let mut batch = Vec::new();
        let mut add = |fingerprint, whole, whole_mask, whole_count, kept| {
            batch.push((fingerprint, Link { whole, whole_mask, whole_count, kept, part: 0 }));
            if batch.len() == 256 { fingerprints.resolve(&mut batch, &mut each) } else { Ok(()) }
        };
        links.table.for_each(chunk, workspace, |node| {
            let (parts, whole) = (&links.parts[node.ngram.mask.index()], NodeId { chunk, index: node.index });
            if parts.is_empty() {
                return Ok(());
            }
            let terms = links.terms(node);
            let mut local = parts.iter().filter(|&&kept| links.home(chunk, node, kept) == chunk);
            local.try_for_each(|&kept| {
                add(Links::fingerprint(&terms, kept), whole, node.ngram.mask, node.count, kept)
            })
        })?;
        workspace.receive(REQUESTS, links.table.chunks(), chunk, |sender, record| {
            let (fingerprint, place, shape) = (record.take_u64(), record.take_u32(), record.take_var());
            let mask = Mask((shape as u16 & 0x3ff) << 1 | 1);
            let kept = links.parts[mask.index()][place as usize & 0xff];
            add(fingerprint, NodeId { chunk: sender, index: place >> 8 }, mask, shape >> 10, kept)
        })?;
        fingerprints.resolve(&mut batch, &mut each)
    }
}
