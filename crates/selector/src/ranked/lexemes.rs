//! Finds which words of the corpus are forms of one another, without holding the vocabulary.
//!
//! `Tally` counts the lemmas and tags of each word, a shard a task. `Decide` holds the vote on each word, `Group`
//! brings the words of one lemma together under a head, and `Reply` tells each shard about its own words.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use mwu_expression::{Readings, Slot};
use mwu_grammar::Role;
use mwu_index_core::ngrams::Merger;
use mwu_index_core::scan::MARGIN;
use mwu_index_core::{Snapshot, TagId, View, WordId};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Error, Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::RankedPlan;
use super::verbal::{VerbFact, partition_of};

/// What extraction needs to know of a word.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub head: WordId,
    /// That of the head, so that it is the same for all words that are merged.
    pub role: Role,
    /// The id of its lemma among the lemmas, if it may be a verb.
    pub verb: WordId,
    /// Whether it is spelled as that lemma.
    pub is_base: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Lexemes {
    pub merger: Merger,
    /// Each shard receives all its words.
    pub entries: Exchange<(WordId, Entry)>,
    /// These two have a receiver for each partition of the verbal expressions.
    pub verbs: Exchange<VerbFact>,
    pub totals: Exchange<(WordId, u64)>,
}

/// How many of a word's tokens have one lemma and one tag. Its bytes sort by those three.
struct Reading {
    word: WordId,
    lemma: WordId,
    tag: TagId,
    count: u64,
}

impl Packed for Reading {
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.word.0);
        record.put_u32(self.lemma.0);
        record.put_var(self.tag.0.into());
        record.put_var(self.count);
    }

    fn take(record: &mut &[u8]) -> Self {
        let (word, lemma) = (WordId(record.take_u32()), WordId(record.take_u32()));
        Self { word, lemma, tag: TagId(record.take_var() as u16), count: record.take_var() }
    }
}

/// A word on its way to those that it is merged with. Its bytes sort by `group`, and put the head first.
struct Member {
    /// A slot, a lemma or the word itself, told apart by the high half.
    group: u64,
    /// Whether it is spelled as the lemma of its group.
    is_lemma: bool,
    word: WordId,
    count: u64,
    entry: Entry,
}

impl Packed for Member {
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u64(self.group);
        record.push((!self.is_lemma).into());
        record.put_u32(self.word.0);
        record.put_var(self.count);
        record.put_var(self.entry.verb.0.into());
        record.extend([self.entry.role as u8, self.entry.is_base.into()]);
    }

    fn take(record: &mut &[u8]) -> Self {
        let (group, is_lemma, word) = (record.take_u64(), record.take_u8() == 0, WordId(record.take_u32()));
        let (count, verb, [role, is_base]) =
            (record.take_var(), WordId(record.take_var() as u32), record.take_array());
        let entry = Entry { head: word, role: Role::ALL[usize::from(role)], verb, is_base: is_base == 1 };
        Self { group, is_lemma, word, count, entry }
    }
}

/// What all four stages share.
#[derive(Serialize, Deserialize)]
struct Shared {
    plan: Arc<RankedPlan>,
    lemmas: Snapshot,
    /// The vocabulary is divided into `ranges` of `range_len` ids.
    ranges: usize,
    range_len: u32,
    partitions: usize,
    readings: Exchange<Reading, ByHand>,
    members: Exchange<Member, ByHand>,
    /// Each word with its entry, and a head with the frequency of its group.
    grouped: Exchange<(WordId, Entry, u64)>,
    found: Arc<Lexemes>,
}

impl Shared {
    fn range_of(&self, word: WordId) -> usize {
        (word.0 / self.range_len) as usize
    }

    fn words(&self, range: usize) -> Range<u32> {
        let start = range as u32 * self.range_len;
        start.max(WordId::RARE.0 + 1)
            ..start.saturating_add(self.range_len).min(self.plan.listing.snapshot.word_limit())
    }
}

impl Lexemes {
    pub fn find(job: &Job, plan: &Arc<RankedPlan>, partitions: usize) -> Result<Arc<Self>> {
        let (snapshot, workspace) = (&plan.listing.snapshot, job.workspace());
        let lemmas = snapshot.with_view(View::Lemmas)?;
        if u64::from(snapshot.word_limit()) + u64::from(lemmas.word_limit())
            > crate::listed::ELLIPSIS.0.into()
        {
            return Err(Error::capacity(
                "the corpus has too many distinct words and lemmas to merge their forms",
            ));
        }
        let most = workspace.share(Reply::WORDS) / size_of::<Held>();
        let range_len = (snapshot.word_limit() as usize).div_ceil(partitions).min(most).max(1) as u32;
        let (ranges, shard_sizes) =
            (snapshot.word_limit().div_ceil(range_len) as usize, snapshot.shard_sizes());
        let shards = shard_sizes.len();
        let found = Arc::new(Self {
            merger: Merger {
                members: Exchange::new(workspace, ranges, shards),
                totals: Exchange::new(workspace, ranges, 1),
            },
            entries: Exchange::new(workspace, ranges, shards),
            verbs: Exchange::new(workspace, ranges, partitions),
            totals: Exchange::new(workspace, ranges, partitions),
        });
        let shared = Arc::new(Shared {
            plan: plan.clone(),
            lemmas,
            ranges,
            range_len,
            partitions,
            readings: Exchange::new(workspace, shards, ranges),
            members: Exchange::new(workspace, ranges, ranges),
            grouped: Exchange::new(workspace, ranges, ranges),
            found: found.clone(),
        });
        let sizes: Vec<u64> = (0..ranges).map(|range| shared.words(range).len() as u64).collect();
        job.run(&Tally(shared.clone()), &shard_sizes)?;
        job.run(&Decide(shared.clone()), &sizes)?;
        job.run(&Group(shared.clone()), &sizes)?;
        job.run(&Reply(shared), &sizes)?;
        Ok(found)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tally(Arc<Shared>);

mwu_runtime::register!(Tally);
mwu_runtime::shares!(Tally { IDS = 1 / 2, BLOCKS = 1 / 16, RECENT = 1 / 16, COUNTS = 1 / 4, OUTPUT = 1 / 8 });

/// A word with its lemma and its tag.
type Token = (WordId, WordId, TagId);

fn is_word(&((word, ..), _): &(Token, u64)) -> bool {
    word != WordId::NONE
}

impl Stage for Tally {
    const STEP: &str = "Reading the lemmas";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let (shared, snapshot) = (&*self.0, &self.0.plan.listing.snapshot);
        let mut output = shared.readings.sender(shard, Self::OUTPUT, workspace)?;
        let mut send = |(word, lemma, tag), count| {
            output.send(shared.range_of(word), &Reading { word, lemma, tag, count })
        };
        // Most tokens have the reading that their place here had last, and never reach the table.
        let recent_len =
            1 << (workspace.share(Self::RECENT) / size_of::<(Token, u64)>()).clamp(1, 1 << 14).ilog2();
        let (mut recent, mut counts) =
            (vec![(Token::default(), 0); recent_len], HashMap::<Token, u64>::new());
        let scans = (
            snapshot.scan_words(shard, 0, true)?,
            shared.lemmas.scan_words(shard, 0, true)?,
            snapshot.scan_tags(shard, true)?,
        );
        let (mut words, mut lemmas, mut tags) = (Vec::new(), Vec::new(), Vec::new());
        for block in scans.0.blocks((workspace.share(Self::BLOCKS) / 10).min(1 << 15)) {
            workspace.check()?;
            scans.0.read(&block, &mut words)?;
            scans.1.read(&block, &mut lemmas)?;
            scans.2.read(&block, &mut tags)?;
            for ((&word, &lemma), &tag) in words.iter().zip(&lemmas).zip(&tags).skip(MARGIN).take(block.len())
            {
                let place = &mut recent[(word.0 as usize + 1021 * usize::from(tag.0)) & (recent_len - 1)];
                if place.0 != (word, lemma, tag) {
                    let (token, count) = std::mem::replace(place, ((word, lemma, tag), 0));
                    *counts.entry(token).or_default() += count;
                }
                place.1 += 1;
            }
            // A table that doubles holds over three times its entries for a moment.
            if counts.len() * 4 * size_of::<(Token, u64)>() > workspace.share(Self::COUNTS) {
                counts.drain().filter(is_word).try_for_each(|(token, count)| send(token, count))?;
            }
        }
        counts.into_iter().chain(recent).filter(is_word).try_for_each(|(token, count)| send(token, count))?;
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Decide(Arc<Shared>);

mwu_runtime::register!(Decide);
mwu_runtime::shares!(Decide { SORTER = 1 / 2, SPELLED_ALIKE = 1 / 8, MEMBERS = 1 / 8, VERBS = 1 / 8 });

impl Stage for Decide {
    const STEP: &str = "Choosing lemmas";
    const UNIT: &str = "words";
    type Report = ();

    fn run(&self, range: usize, workspace: &Workspace) -> Result<()> {
        let (shared, listing, words) = (&*self.0, &self.0.plan.listing, self.0.words(range));
        let spelled_alike = listing.snapshot.ids_in(&shared.lemmas, words.clone())?;
        let mut members = shared.members.sender(range, Self::MEMBERS, workspace)?;
        let mut verbs = shared.found.verbs.sender(range, Self::VERBS, workspace)?;
        let mut decide = |(word, readings): (WordId, Readings<WordId>)| {
            let (lexeme, own) = (readings.finish(), spelled_alike[(word.0 - words.start) as usize]);
            let (own, verb) = (Some(own).filter(|&own| own != WordId::NONE), lexeme.verb);
            if let Some(verb) = verb {
                verbs.send(partition_of(verb, shared.partitions), &VerbFact::Tokens(verb, lexeme.as_verb))?;
            }
            if let Some(own) = own {
                let fact =
                    if Some(own) == verb { VerbFact::HasBase(own) } else { VerbFact::BaseIsOtherWord(own) };
                verbs.send(partition_of(own, shared.partitions), &fact)?;
            }
            let slot = listing.roles.listed(word).and_then(|listed| Slot::of(listing.roles.family, listed));
            let (group, is_lemma) = match (slot, lexeme.lemma.or(own)) {
                (Some(slot), _) => (2 << 32 | slot as u64, false),
                (None, Some(lemma)) => (1 << 32 | u64::from(lemma.0), Some(lemma) == own),
                (None, None) => (word.0.into(), false),
            };
            let is_base = verb.is_some() && verb == own;
            let entry = Entry { head: word, role: lexeme.role, verb: verb.unwrap_or_default(), is_base };
            let member = Member { group, is_lemma, word, count: lexeme.count, entry };
            members.send(group as u32 as usize % shared.ranges, &member)
        };
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        shared.readings.receive(range, workspace, |_, reading| sorter.push(|record| reading.put(record)))?;
        let (mut merge, mut open) = (sorter.into_merge()?, None);
        while let Some(mut record) = merge.next_record()? {
            let Reading { word, lemma, tag, count } = Reading::take(&mut record);
            open.take_if(|(open, _)| *open != word).map_or(Ok(()), &mut decide)?;
            let (_, readings) = open.get_or_insert_with(|| (word, Readings::new(listing.roles.family)));
            readings.add(&lemma, listing.roles.of(word, tag), count);
        }
        open.map_or(Ok(()), decide)?;
        members.finish()?;
        verbs.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Group(Arc<Shared>);

mwu_runtime::register!(Group);
mwu_runtime::shares!(Group { SORTER = 1 / 2, OUTPUT = 1 / 4 });

impl Stage for Group {
    const STEP: &str = "Grouping forms";
    const UNIT: &str = "words";
    type Report = ();

    fn run(&self, task: usize, workspace: &Workspace) -> Result<()> {
        let shared = &*self.0;
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        shared.members.receive(task, workspace, |_, member| sorter.push(|record| member.put(record)))?;
        let mut output = shared.grouped.sender(task, Self::OUTPUT, workspace)?;
        let mut send = |word: WordId, entry, total| output.send(shared.range_of(word), &(word, entry, total));
        let (mut merge, mut head) = (sorter.into_merge()?, None::<Member>);
        while let Some(mut record) = merge.next_record()? {
            let member = Member::take(&mut record);
            if let Some(head) = head.as_mut().filter(|head| head.group == member.group) {
                head.count += member.count;
                send(member.word, Entry { head: head.word, role: head.entry.role, ..member.entry }, 0)?;
            } else if let Some(head) = head.replace(member) {
                send(head.word, head.entry, head.count)?;
            }
        }
        head.map_or(Ok(()), |head| send(head.word, head.entry, head.count))?;
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply(Arc<Shared>);

mwu_runtime::register!(Reply);
mwu_runtime::shares!(Reply { WORDS = 1 / 4, ENTRIES = 1 / 8, MEMBERS = 1 / 8, IN_ORDER = 1 / 8, TOTALS = 1 / 8 });

#[derive(Clone, Copy, Default)]
struct Held {
    entry: Entry,
    total: u64,
    /// The number of shards up to the last that was told of it.
    told: usize,
}

impl Stage for Reply {
    const STEP: &str = "Merging forms";
    const UNIT: &str = "words";
    type Report = ();

    fn run(&self, range: usize, workspace: &Workspace) -> Result<()> {
        let (shared, found, words) = (&*self.0, &*self.0.found, self.0.words(range));
        let mut held = vec![Held::default(); words.len()];
        shared.grouped.receive(range, workspace, |_, (word, entry, total)| {
            held[(word.0 - words.start) as usize] = Held { entry, total, told: 0 };
            Ok(())
        })?;
        let mut in_order = found.merger.totals.sender(range, Self::IN_ORDER, workspace)?;
        let mut totals = found.totals.sender(range, Self::TOTALS, workspace)?;
        for &Held { entry: Entry { head, .. }, total, .. } in held.iter().filter(|held| held.total > 0) {
            in_order.send(0, &(head, total))?;
            if total >= shared.plan.min_freq {
                totals.send(partition_of(head, shared.partitions), &(head, total))?;
            }
        }
        let mut entries = found.entries.sender(range, Self::ENTRIES, workspace)?;
        let mut members = found.merger.members.sender(range, Self::MEMBERS, workspace)?;
        shared.readings.receive(range, workspace, |shard, Reading { word, .. }| {
            let Held { entry, total, told } = &mut held[(word.0 - words.start) as usize];
            if std::mem::replace(told, shard + 1) > shard {
                return Ok(());
            }
            // A head that occurs once is no longer rare if another word joins it.
            if *total != 1 {
                members.send(shard, &(word, entry.head))?;
            }
            entries.send(shard, &(word, *entry))
        })?;
        in_order.finish()?;
        totals.finish()?;
        entries.finish()?;
        members.finish()
    }
}
