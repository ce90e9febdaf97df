//! Finds the ngrams that may be units, with the counts on both sides of each split.
//!
//! `Count` writes the candidates and all that may be their suffixes to a table, and gives the candidates a payload: their evidence and the
//! counts of their prefixes. `SendSuffixes` then sends each candidate the counts of its suffixes.

use std::sync::Arc;

use mwu_grammar::verbal::Category;
use mwu_index_core::ngrams::{
    Chunk, Links, Loaded, Ngram, Node, Occurrences, Partitions, Scope, Table, TableParts, TableWriter,
    Visitor,
};
use mwu_index_core::{MAX_WINDOW, Mask, Tags, WordId};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::forms::{Form, Words};
use super::lexemes::Lexemes;
use super::observer::Observer;
use super::score::Factors;
use super::verbal::{self, Verbal};
use super::{RankedPlan, compounds, score};
use crate::measures::Contingency;

/// One gap, in a span of up to five words. Every prefix and suffix of one is another, or contiguous.
const FRAMES: [u16; 7] = [0b101, 0b1001, 0b1011, 0b1101, 0b10111, 0b11011, 0b11101];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Candidate {
    /// Its words as they are cited.
    pub ngram: Ngram,
    /// The heads of its words, unless it is verbal.
    pub heads: Words,
    /// What all its forms share, if it is.
    pub verbal: Option<mwu_expression::Identity>,
    pub tags: Tags,
    pub freq: u64,
    /// The commonest, or none if it has only the cited one.
    pub forms: Vec<Form>,
    pub category: Option<Category>,
    /// The place of a word that its occurrences show to be a verb particle.
    pub particle: Option<usize>,
    pub evidence: Evidence,
    /// Its two parts at the split where they are least associated.
    pub split: Contingency,
    /// The frequencies of its first and last words.
    pub ends: [u64; 2],
}

impl Candidate {
    /// Whether it has two words or more, if only within one token.
    pub fn has_parts(&self) -> bool {
        self.ngram.mask.slots() > 1 || self.evidence.halves != [0; 2]
    }

    pub fn factors(&self, plan: &RankedPlan) -> Factors {
        let Evidence { prior, stretches, nesting, free, varied, is_phrasal, .. } = self.evidence;
        Factors {
            shape: prior.into(),
            npmi: if self.has_parts() { self.split.npmi() } else { 1.0 },
            is_phrasal,
            // The terms of a domain gather where their subject is treated.
            spread: if plan.terms { self.freq } else { stretches },
            is_single: !self.has_parts(),
            nesting: nesting.into(),
            free: free.into(),
            varied: varied.into(),
        }
    }
}

/// The count of one suffix of a candidate in the receiving chunk.
struct SuffixCount {
    candidate: u32,
    /// The number of words before the suffix, less one.
    split: u32,
    count: u64,
}

impl Packed for SuffixCount {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.candidate << 4 | self.split);
        record.put_var(self.count);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let target = record.take_u32();
        Self { candidate: target >> 4, split: target & 15, count: record.take_var() }
    }
}

/// All candidates, chunk by chunk.
#[derive(Serialize, Deserialize)]
pub(super) struct Candidates {
    pub plan: Arc<RankedPlan>,
    table: Arc<Table>,
    suffixes: Exchange<SuffixCount, ByHand>,
    /// Its partitions are chunks that follow those of the table.
    verbal: Option<Verbal>,
    /// Every head in order, with the frequency of its forms.
    totals: Option<Exchange<(WordId, u64)>>,
    pub len: u64,
}

mwu_runtime::shares!(Candidates { CHUNK = Table, SUFFIXES = 1 / 3 });

impl Candidates {
    pub fn find(job: &Job, plan: Arc<RankedPlan>) -> Result<Self> {
        let frames =
            FRAMES.map(Mask).into_iter().filter(|mask| plan.counts_frames && mask.span() <= plan.window);
        let all = (1..=plan.window).map(Mask::contiguous).chain(frames);
        let longest = *plan.lengths.end().max(if plan.looks_past_pairs() { &3 } else { &0 });
        let masks: Vec<Mask> = all.filter(|mask| mask.slots() <= longest).collect();
        let suffixes = |mask: Mask| {
            let splits = mask.offsets().skip(1).filter(|_| masks.contains(&mask));
            splits.map(|offset| mask.starting_at(offset)).collect()
        };
        let parts: Vec<Vec<Mask>> = Mask::all(plan.window).map(suffixes).collect();
        let partitions = verbal::partitions(job, &plan);
        let lexemes = plan.merges.then(|| Lexemes::find(job, &plan, partitions)).transpose()?;
        let merger = lexemes.as_ref().map(|lexemes| lexemes.merger.clone());
        let totals = merger.as_ref().map(|merger| merger.totals.clone());
        let lexemes = lexemes.filter(|_| plan.listing.roles.family.splits_verbs() && !plan.terms);
        let verbal = lexemes.map(|lexemes| Verbal::find(job, &plan, lexemes, partitions)).transpose()?;
        let scope = Scope {
            merger,
            masks,
            // A higher one would hide neighbours, and so change scores.
            min_freq: plan.min_freq.min(2),
            keep_punctuation: plan.keep_punctuation,
            stretch_size: Some(score::stretch_size(plan.words())),
        };
        let workspace = job.workspace();
        let (table, counted) = {
            let (partitions, job) = Partitions::new(job, &plan.listing.snapshot, scope)?;
            let sizes = partitions.sizes();
            let table = TableParts::new(workspace, sizes.len());
            (table.clone(), job.run(&Count { partitions, plan: plan.clone(), table }, &sizes)?)
        };
        let len = counted
            .iter()
            .map(|counted| counted.candidates)
            .chain(verbal.iter().flat_map(|verbal| verbal.sizes.clone()))
            .sum();
        let table = Arc::new(Table::new(table, counted.into_iter().map(|counted| counted.chunks).collect()));
        let send = |links| SendSuffixes {
            links,
            suffixes: Exchange::new(workspace, table.chunks(), table.chunks()),
        };
        let suffixes = table.join(job, &parts, send)?.suffixes;
        Ok(Self { plan, table, suffixes, verbal, totals, len })
    }

    /// How often each of `heads`, which ascend, occurs in any form.
    pub fn frequencies(&self, heads: &[WordId]) -> Result<Vec<u64>> {
        let mut counts = Vec::with_capacity(heads.len());
        match &self.totals {
            Some(totals) => totals.for_each(0, |(head, count)| {
                counts.extend((heads.get(counts.len()) == Some(&head)).then_some(count));
                Ok(())
            })?,
            None => self.plan.listing.snapshot.look_up(heads, |_, count| {
                counts.push(count);
                Ok(())
            })?,
        }
        Ok(counts)
    }

    /// The sizes of the chunks.
    pub fn sizes(&self) -> Vec<u64> {
        self.table
            .sizes()
            .into_iter()
            .chain(self.verbal.iter().flat_map(|verbal| verbal.sizes.clone()))
            .collect()
    }

    /// Calls `each` with every candidate of one chunk.
    pub fn for_each(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(Candidate) -> Result<()>,
    ) -> Result<()> {
        if let Some((verbal, partition)) = self.verbal.as_ref().zip(chunk.checked_sub(self.table.chunks())) {
            return verbal.for_each(partition, workspace, workspace.share(Self::SUFFIXES), each);
        }
        // Each candidate has a place for the count of each of its suffixes.
        let (mut places, mut len) = (Vec::with_capacity(self.table.len(chunk)), 0);
        self.table.for_each(chunk, |node| {
            places.push(len as u32);
            len += if node.payload.is_empty() { 0 } else { node.ngram.mask.slots() - 1 };
            Ok(())
        })?;
        let mut suffixes = vec![0; len];
        self.suffixes.receive(chunk, workspace, |_, SuffixCount { candidate, split, count }| {
            suffixes[(places[candidate as usize] + split) as usize] = count;
            Ok(())
        })?;
        let total = self.plan.words();
        self.table.for_each(chunk, |&Node { index, ngram, tags, count, mut payload, .. }| {
            if payload.is_empty() {
                return Ok(());
            }
            let evidence = Evidence::take(ngram.mask, &mut payload);
            let (heads, mut ngram) = (ngram.words, *ngram);
            let mut forms = Vec::new();
            if self.plan.merges {
                forms = Form::take_all(&ngram.words, &mut payload);
                ngram.words = forms.pop().map_or(ngram.words, |cited| cited.words);
            }
            let suffixes = &suffixes[places[index as usize] as usize..][..ngram.mask.slots() - 1];
            let mut ends = evidence.halves;
            let mut split = Contingency { both: count, first: ends[0], second: ends[1], total };
            for &second in suffixes {
                let first = payload.take_var();
                ends = [ends[0].max(first), second];
                if u128::from(first) * u128::from(second) > u128::from(split.first) * u128::from(split.second)
                {
                    (split.first, split.second) = (first, second);
                }
            }
            each(Candidate {
                ngram,
                heads,
                tags: *tags,
                freq: count,
                forms,
                verbal: None,
                category: None,
                particle: None,
                evidence,
                split,
                ends,
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Count {
    partitions: Partitions,
    plan: Arc<RankedPlan>,
    table: TableParts,
}

/// What one partition holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Counted {
    chunks: Vec<Chunk>,
    candidates: u64,
}

struct Counter<'a> {
    observer: Observer<'a>,
    plan: &'a RankedPlan,
    /// The count of the ngram that was visited last with each number of words, from one up.
    prefixes: [u64; MAX_WINDOW],
    table: TableWriter,
    candidates: u64,
}

impl Counter<'_> {
    /// Whether a longer ngram may end in this one, and so need its count.
    #[inline]
    fn may_be_suffix(&self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        if ngram.mask.span() == self.plan.window {
            return Ok(false);
        }
        // Most ngrams occur twice, and a longer one repeats only if the same word precedes both.
        if occurrences.count() > 2 || self.plan.min_freq < 2 || self.plan.counts_frames {
            return Ok(true);
        }
        let mut previous = [WordId::NONE; 2];
        occurrences.for_each(|window| {
            previous = [previous[1], window.previous().0];
            Ok(())
        })?;
        Ok(previous[0] == previous[1] && previous[0] > WordId::RARE)
    }
}

impl Visitor for Counter<'_> {
    #[inline]
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let (count, splits) = (occurrences.count(), ngram.mask.slots() - 1);
        if count < self.plan.min_freq || (count == 1 && !self.observer.may_start_unit(ngram, occurrences)?) {
            return Ok(false);
        }
        self.prefixes[splits] = count;
        match if ngram.mask.slots() >= *self.plan.lengths.start()
            || (splits == 0 && compounds::are_sought(self.plan))
        {
            self.observer.observe(ngram, occurrences)?
        } else {
            None
        } {
            Some((tags, evidence)) => {
                self.candidates += u64::from(!evidence.needs_decision);
                self.table.push(ngram, &tags, count, |payload| {
                    evidence.put(ngram.mask, payload);
                    if self.plan.merges {
                        Form::put_all(self.observer.forms(), &ngram.words, payload);
                    }
                    self.prefixes[..splits].iter().for_each(|&count| payload.put_var(count));
                })?;
            }
            None if self.may_be_suffix(ngram, occurrences)? => {
                self.table.push(ngram, &Tags::default(), count, |_| {})?
            }
            None => {}
        }
        Ok(true)
    }

    fn resume(&mut self, count: u64) {
        self.prefixes[0] = count;
    }
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count { WALK = Partitions, OBSERVER = Observer, TABLE = TableWriter });

impl Stage for Count {
    const STEP: &str = "Finding candidates";
    const UNIT: &str = "words";
    type Report = Counted;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Self::Report> {
        let mut counter = Counter {
            observer: Observer::new(&self.plan, workspace),
            plan: &self.plan,
            prefixes: [0; MAX_WINDOW],
            table: TableWriter::new(&self.table, partition, workspace)?,
            candidates: 0,
        };
        self.partitions.walk(partition, workspace, &mut counter)?;
        Ok(Counted { chunks: counter.table.finish()?, candidates: counter.candidates })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SendSuffixes {
    links: Links,
    suffixes: Exchange<SuffixCount, ByHand>,
}

mwu_runtime::register!(SendSuffixes);
mwu_runtime::shares!(SendSuffixes { LINKS = Loaded, COUNTS = 1 / 24, OUTPUT = 1 / 8 });

impl Stage for SendSuffixes {
    const STEP: &str = "Counting parts";
    const UNIT: &str = "ngrams";
    type Report = bool;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<bool> {
        let mut counts = Vec::with_capacity(self.links.table().len(chunk));
        let Some(loaded) = self.links.load(chunk, workspace, |node| counts.push(node.count))? else {
            return Ok(false);
        };
        let mut output = self.suffixes.sender(chunk, Self::OUTPUT, workspace)?;
        loaded.for_each_link(|links| {
            links.iter().try_for_each(|link| {
                let split = link.whole_mask.before(link.kept.first()).slots() as u32 - 1;
                let count = counts[link.part as usize];
                output.send(link.whole.chunk, &SuffixCount { candidate: link.whole.index, split, count })
            })
        })?;
        output.finish().map(|()| true)
    }
}
