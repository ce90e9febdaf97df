//! Joins the listed ngrams that still stand with the defeats that they met at their other occurrences.
//!
//! Both go to one of many boxes by the hash of their words. There they are known by a name: their mask, words and
//! tags.

use hashbrown::HashTable;
use mwu_index_core::ngrams::{Ngram, Window};
use mwu_index_core::{Mask, TagId, Tags, WordId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Sender, Workspace};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::rules::{Alphas, Scores};

/// A box for this many positions holds few enough ngrams to stay near the processor.
const POSITIONS_PER_BOX: u64 = 1 << 20;
const MOST_BOXES: u64 = 256;

/// A listed ngram that nothing has beaten at every α.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub wins: Alphas,
    pub freq: u64,
    pub scores: Scores,
}

/// The values of α at which an ngram has lost.
struct Defeat;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ballot {
    pub boxes: usize,
    is_tagged: bool,
    standing: Exchange<Standing, ByHand>,
    defeats: Exchange<Defeat, ByHand>,
}

mwu_runtime::shares!(Ballot { STANDING = 1 / 3 });

impl Ballot {
    pub fn new(job: &Job, senders: usize, positions: u64, is_tagged: bool) -> Self {
        let boxes = (positions / POSITIONS_PER_BOX).min(MOST_BOXES).max(job.least_tasks() / 2) as usize;
        let workspace = job.workspace();
        let (standing, defeats) =
            (Exchange::new(workspace, senders, boxes), Exchange::new(workspace, senders, boxes));
        Self { boxes, is_tagged, standing, defeats }
    }

    pub fn writer(&self, sender: usize, workspace: &Workspace) -> Result<BallotWriter<'_>> {
        Ok(BallotWriter {
            ballot: self,
            standing: self.standing.sender(sender, BallotWriter::STANDING, workspace)?,
            defeats: self.defeats.sender(sender, BallotWriter::DEFEATS, workspace)?,
            name: Vec::new(),
        })
    }

    /// Calls `each` with every ngram of one box that is elected at any α.
    pub fn for_each_winner(
        &self,
        number: usize,
        workspace: &Workspace,
        mut each: impl FnMut(Ngram, Tags, Standing) -> Result<()>,
    ) -> Result<()> {
        // Those that fit meet all the defeats. Buffers that double hold three times as much for a moment.
        let (mut names, mut entries) = (Vec::new(), Vec::<(u32, Standing)>::new());
        let most = workspace.share(Self::STANDING) / 3;
        let mut decide = |names: &[u8], entries: &mut [(u32, Standing)]| {
            self.strike(number, names, entries, workspace)?;
            entries.iter().filter(|(_, standing)| standing.wins != 0).try_for_each(|&(start, standing)| {
                let (ngram, tags) = self.parse((&names[start as usize..]).take_bytes());
                each(ngram, tags, standing)
            })
        };
        self.standing.frames(number, |mut frame| {
            while !frame.is_empty() {
                let start = names.len() as u32;
                names.put_bytes(frame.take_bytes());
                let (wins, freq, words) = (frame.take_var() as Alphas, frame.take_var(), frame.take_f64());
                let scores = [words, if self.is_tagged { frame.take_f64() } else { 0.0 }];
                entries.push((start, Standing { wins, freq, scores }));
                if names.len() + size_of_val(&entries[..]) > most {
                    decide(&names, &mut entries)?;
                    names.clear();
                    entries.clear();
                }
            }
            Ok(())
        })?;
        decide(&names, &mut entries)
    }

    /// Takes the defeats of one box off the wins of `entries`.
    fn strike(
        &self,
        number: usize,
        names: &[u8],
        entries: &mut [(u32, Standing)],
        workspace: &Workspace,
    ) -> Result<()> {
        let name = |start: u32| (&names[start as usize..]).take_bytes();
        let mut table = HashTable::with_capacity(entries.len());
        for (place, &(start, _)) in (0u32..).zip(&*entries) {
            table.insert_unique(xxh3_64(name(start)), (start, place), |&(start, _)| xxh3_64(name(start)));
        }
        self.defeats.frames(number, |mut frame| {
            while !frame.is_empty() {
                let (loser, alphas) = (frame.take_bytes(), frame.take_var() as Alphas);
                if let Some(&(_, place)) = table.find(xxh3_64(loser), |&(start, _)| name(start) == loser) {
                    entries[place as usize].1.wins &= !alphas;
                }
            }
            workspace.check()
        })
    }

    fn parse(&self, mut name: &[u8]) -> (Ngram, Tags) {
        let (mut ngram, mut tags) = (Ngram::default(), Tags::default());
        for offset in Mask(name.take_var() as u16).offsets() {
            ngram.fill(offset, WordId(name.take_u32()));
            tags[offset] = TagId(if self.is_tagged { name.take_var() as u16 } else { 0 });
        }
        (ngram, tags)
    }
}

pub(super) struct BallotWriter<'a> {
    ballot: &'a Ballot,
    standing: Sender<Standing, ByHand>,
    defeats: Sender<Defeat, ByHand>,
    name: Vec<u8>,
}

mwu_runtime::shares!(BallotWriter<'_> { STANDING = 1 / 48, DEFEATS = 1 / 48 });

impl BallotWriter<'_> {
    /// Writes the name of an ngram, and returns its box.
    #[inline]
    fn address(&mut self, window: Window, mask: Mask) -> usize {
        self.name.clear();
        self.name.put_var(mask.0.into());
        let mut hash = 0u32;
        for offset in mask.offsets() {
            hash = (hash.rotate_left(16) ^ window.word(offset).0).wrapping_mul(0x9e37_79b9);
            self.name.put_u32(window.word(offset).0);
            if self.ballot.is_tagged {
                self.name.put_var(window.tag(offset).0.into());
            }
        }
        ((u64::from(hash) * self.ballot.boxes as u64) >> 32) as usize
    }

    pub fn nominate(
        &mut self,
        window: Window,
        mask: Mask,
        Standing { wins, freq, scores }: Standing,
    ) -> Result<()> {
        let number = self.address(window, mask);
        self.standing.send_packed(number, |record| {
            record.put_bytes(&self.name);
            record.put_var(wins.into());
            record.put_var(freq);
            scores[..1 + usize::from(self.ballot.is_tagged)].iter().for_each(|&score| record.put_f64(score));
        })
    }

    pub fn defeat(&mut self, window: Window, mask: Mask, alphas: Alphas) -> Result<()> {
        let number = self.address(window, mask);
        self.defeats.send_packed(number, |record| {
            record.put_bytes(&self.name);
            record.put_var(alphas.into());
        })
    }

    pub fn finish(self) -> Result<()> {
        self.standing.finish().and_then(|()| self.defeats.finish())
    }
}
