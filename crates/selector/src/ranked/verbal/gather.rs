//! Brings the occurrences of each verbal expression together, and compares it with the longer ones that start with it.

use std::sync::Arc;

use mwu_grammar::verbal::may_stand_last;
use mwu_grammar::{Family, FunctionWords, Role};
use mwu_index_core::{View, WordId};
use mwu_runtime::bytes::Put;
use mwu_runtime::{Bincode, ByHand, Codec, Exchange, Result, Sender, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::record::Key;
use super::scan::Scan;
use super::summary::{Summary, Verb};
use super::{CANDIDATE, Sortable, TOTAL, VerbFact, partition_of, put_tail, sort};
use crate::measures::Contingency;
use crate::ranked::candidates::Candidate;
use crate::ranked::lexemes::Lexemes;
use crate::ranked::{RankedPlan, score};

#[derive(Serialize, Deserialize)]
pub(crate) struct Gather {
    plan: Arc<RankedPlan>,
    lexemes: Arc<Lexemes>,
    partitions: usize,
    matches: Exchange<Sortable, ByHand>,
    /// By their ids among the lemmas.
    light_verbs: Vec<WordId>,
    /// The lemmas that a query would take for function words if they stood last, as German `sein`.
    never_last: Vec<WordId>,
    pub(super) tails: Exchange<Sortable, ByHand>,
}

impl Gather {
    pub(super) fn new(
        Scan { plan, lexemes, partitions, matches }: Scan,
        tails: Exchange<Sortable, ByHand>,
    ) -> Result<Self> {
        let lemmas = plan.listing.snapshot.with_view(View::Lemmas)?;
        let listed = plan
            .listing
            .roles
            .language
            .as_deref()
            .and_then(FunctionWords::of)
            .into_iter()
            .flat_map(|list| list.light_verbs);
        let light_verbs = lemmas.word_ids(listed)?.into_iter().flatten().collect();
        let list = plan.listing.roles.language.as_deref().and_then(FunctionWords::of);
        let words =
            list.into_iter().filter(|list| list.family == Family::Germanic).flat_map(|list| list.words);
        let words = words.filter(|&(_, classes)| !may_stand_last(classes));
        let never_last = lemmas.word_ids(words.map(|(word, _)| word))?.into_iter().flatten().collect();
        Ok(Self { plan, lexemes, partitions, matches, light_verbs, never_last, tails })
    }
}

/// An expression whose longer ones have not all come yet.
struct Open {
    key: Key,
    count: u64,
    /// Most have none, and are moved about as they open and close.
    candidate: Option<Box<Candidate>>,
}

/// Takes the expressions of one verb after another, in the order of their keys.
struct Nest<'a> {
    stage: &'a Gather,
    verb: Verb,
    /// Each starts with the one before.
    open: Vec<Open>,
    output: Sender<Sortable, ByHand>,
    record: Vec<u8>,
    sent: Vec<u64>,
}

impl Nest<'_> {
    /// Sends a record to the partition of the last of the first `len` words beside the verb.
    fn send(&mut self, key: &Key, len: usize, put: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<usize> {
        let partition = partition_of(key.heads[len - 1], self.stage.partitions);
        self.record.clear();
        put_tail(key.heads[..len].iter().copied(), &mut self.record);
        put(&mut self.record)?;
        self.output.send_packed(partition, |frame| frame.put_bytes(&self.record)).map(|()| partition)
    }

    /// Sends the candidates that `next` does not start with.
    fn close(&mut self, next: &Key) -> Result<()> {
        while let Some(Open { key, count, candidate }) = self.open.pop_if(|open| !next.starts_with(&open.key))
        {
            let Some(mut candidate) = candidate else { continue };
            if candidate.evidence.needs_decision && !self.stage.plan.keeps_fragments() {
                continue;
            }
            let count_of =
                |len: usize| self.open.iter().find(|open| open.key.len == len).map_or(0, |open| open.count);
            let (mut len, mut both) = (key.len, count);
            if len > 1 && key.roles[len - 1].is_preposition() && score::belongs(count, count_of(len - 1)) {
                (len, both) = (len - 1, count.max(count_of(len - 1)));
            }
            let verb = self.verb.tokens.max(both);
            let first = if len == 1 { verb } else { count_of(len - 1).max(both) };
            candidate.split = Contingency { both, first, second: 0, total: self.stage.plan.words() };
            candidate.ends[0] = verb;
            let partition = self.send(&key, len, |record| {
                record.push(CANDIDATE);
                Bincode::put(&candidate, record)
            })?;
            self.sent[partition] += 1;
        }
        Ok(())
    }

    fn add(&mut self, key: Key, count: u64, candidate: Option<Box<Candidate>>) -> Result<()> {
        self.close(&key)?;
        if key.len > 1 {
            self.send(&key, key.len, |record| {
                record.push(TOTAL);
                record.put_var(count);
                Ok(())
            })?;
        }
        if let Some(Open { count: all, candidate: Some(shorter), .. }) = self.open.last_mut() {
            let nesting = score::nesting(count.min(*all), *all);
            shorter.evidence.nesting = shorter.evidence.nesting.max(nesting as f32);
            let is_preposition = key.roles[key.len - 1].is_preposition();
            let is_stump = nesting
                >= if is_preposition && key.roles[0] != Role::P { score::STUMP } else { score::NEARLY_ALL };
            shorter.evidence.needs_decision |= is_stump;
        }
        self.open.push(Open { key, count, candidate });
        Ok(())
    }
}

mwu_runtime::register!(Gather);
mwu_runtime::shares!(Gather { SORTER = 1 / 2, SUMMARY = Summary, OUTPUT = 1 / 8 });

impl Stage for Gather {
    const STEP: &str = "Finding verbal expressions";
    const UNIT: &str = "occurrences";
    /// How many candidates each partition got.
    type Report = Vec<u64>;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Vec<u64>> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.lexemes.verbs.receive(partition, workspace, |_, fact| {
            let (VerbFact::Tokens(verb, _) | VerbFact::HasBase(verb) | VerbFact::BaseIsOtherWord(verb)) =
                fact;
            let mut bytes = Vec::new();
            Key { verb, ..Key::default() }.put(&mut bytes);
            Bincode::put(&fact, &mut bytes)?;
            sorter.push(|record| record.append(&mut bytes))
        })?;
        sort(&self.matches, partition, &mut sorter)?;
        let output = self.tails.sender(partition, Self::OUTPUT, workspace)?;
        let (open, record, sent) = (Vec::new(), Vec::new(), vec![0; self.partitions]);
        let mut nest = Nest { stage: self, verb: Verb::default(), open, output, record, sent };
        let (mut merge, mut summary) = (sorter.into_merge()?, Summary::new(&self.plan, workspace));
        let (mut current, snapshot) = (Key::default(), &self.plan.listing.snapshot);
        let (lemmas, model) = (snapshot.with_view(View::Lemmas)?, snapshot.model()?);
        // A lemmatiser may guess a word that does not exist, which no citation should show.
        let is_known = |verb: WordId| -> Result<bool> {
            let mut is_known = model.is_none();
            lemmas.look_up(&[verb], |lemma, _| {
                is_known |= model.as_ref().is_some_and(|model| model.frequency(&lemma.to_lowercase()) > 0.0);
                Ok(())
            })?;
            Ok(is_known)
        };
        loop {
            let mut record = merge.next_record()?;
            let key = record.as_mut().map(Key::take).unwrap_or_default();
            if key != current && current.len > 0 {
                if nest.verb.has_base.is_none() && summary.count >= self.plan.min_freq {
                    nest.verb.has_base = Some(is_known(current.verb)?);
                }
                let (count, candidate) = summary.finish(&current, nest.verb)?;
                nest.add(current, count, candidate)?;
            }
            if key.verb != current.verb {
                workspace.check()?;
                nest.close(&key)?;
                nest.verb = Verb {
                    tokens: 0,
                    has_base: None,
                    is_light: self.light_verbs.contains(&key.verb),
                    is_never_last: self.never_last.contains(&key.verb),
                };
            }
            current = key;
            match record {
                None => return nest.output.finish().map(|()| nest.sent),
                Some(record) if key.len > 0 => summary.add(record, key.len)?,
                Some(mut record) => match Bincode::take(&mut record)? {
                    VerbFact::Tokens(_, tokens) => nest.verb.tokens += tokens,
                    VerbFact::HasBase(_) => nest.verb.has_base = Some(true),
                    VerbFact::BaseIsOtherWord(_) => nest.verb.has_base = Some(false),
                },
            }
        }
    }
}
