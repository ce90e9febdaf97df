//! Finds the occurrences of all that may be a verbal expression, a shard a task.

use std::sync::Arc;

use mwu_grammar::verbal::{self, Neighbour, REACH};
use mwu_grammar::{Classes, Family, Role};
use mwu_index_core::ngrams::{Place, ShardPlaces};
use mwu_index_core::scan::MARGIN;
use mwu_index_core::{SpellingId, TagId, WordId};
use mwu_runtime::bytes::Put;
use mwu_runtime::{ByHand, Exchange, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::record::{Determiner, Gap, Key, MAX_PARTS, Match, Part};
use super::{Sortable, partition_of};
use crate::ranked::lexemes::{Entry, Lexemes};
use crate::ranked::{RankedPlan, score};

const _: () = assert!(REACH <= MARGIN);

/// How far the words beside a verb have come towards an expression. Only the roles of their heads count, so that an
/// expression is either never found, or found wherever it occurs.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    Reflexive,
    Particle,
    Preposition,
    /// `make sure`, or the start of `turn a blind eye`.
    Adjective,
    /// The start of `take to a new level`.
    InnerAdjective,
    /// `let go`.
    Verb,
    Object,
    ObjectPreposition,
    /// Any other noun.
    Noun,
    Done,
}

impl State {
    #[inline]
    fn after(self, role: Role) -> Option<Self> {
        use State::*;
        let is_start = matches!(self, Start | Reflexive);
        Some(match (self, role) {
            (Start, Role::Refl) => Reflexive,
            (_, Role::Prt | Role::R) if is_start => Particle,
            (Start | Reflexive | Particle, Role::P | Role::To) => Preposition,
            (_, Role::A) if is_start => Adjective,
            (_, Role::V | Role::Ing | Role::Ed) if is_start => Verb,
            (_, Role::N | Role::Time) if is_start => Object,
            (Preposition, Role::A) => InnerAdjective,
            (Particle | Preposition | Adjective | InnerAdjective, Role::N) => Noun,
            (Object, Role::P | Role::To) => ObjectPreposition,
            (Adjective | Verb | Noun, Role::P | Role::To) | (ObjectPreposition, Role::N) => Done,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// [`WordId::NONE`] for a boundary.
    form: WordId,
    entry: Entry,
    listed: Option<Classes>,
}

/// The places of the table in which a task remembers what it made of recent words with their tags.
const RECENT: usize = 1 << 12;

/// A run of a shard's tokens, with a margin on each side.
#[derive(Default)]
struct Block {
    family: Family,
    words: Vec<Word>,
    tags: Vec<TagId>,
    spellings: Vec<SpellingId>,
    tokens: Vec<Neighbour>,
}

impl Block {
    fn token(&self, at: usize) -> Neighbour {
        self.tokens.get(at).copied().unwrap_or_default()
    }

    fn gap(&self, previous: Option<usize>, at: usize) -> Gap {
        match previous.map_or(&[][..], |previous| &self.tokens[previous + 1..at]) {
            [] => Gap::None,
            [token] if token.is_optional => Gap::Determiner,
            _ => Gap::Other,
        }
    }

    /// `previous` is the place of the expression's word before it, and `verb` that of its verb.
    fn part(&self, previous: Option<usize>, at: usize, verb: usize, is_last: bool) -> Part {
        let (token, word, next) = (self.tokens[at], self.words[at], self.token(at + 1));
        let least = previous.map_or(at.saturating_sub(3).max(verb - REACH), |previous| previous + 1);
        let modifiers =
            (least..at).rev().take_while(|&at| token.role.is_content() && self.tokens[at].modifies());
        let determiner =
            modifiers.clone().find(|&at| self.tokens[at].is_optional).filter(|_| token.role != Role::R);
        let governs = at - verb.min(at) < REACH
            && (next.starts_phrase() || next.role.is_verb() || next.role == Role::Other);
        let is_particle = match token.role {
            Role::P => is_last && !governs,
            role => role == Role::R && word.listed.is_some_and(|listed| listed.contains(Classes::ADP)),
        };
        let modifier =
            (least..at).next_back().filter(|&at| self.tokens[at].is_adverb()).or(modifiers.clone().next());
        Part {
            form: word.form,
            spelling: self.spellings[at],
            tag: self.tags[at],
            role: if is_particle { Role::Prt } else { token.role },
            gap: self.gap(previous, at),
            passes_for_verb: word.entry.verb != WordId::NONE
                && verbal::may_stand_last(word.listed.unwrap_or_default()),
            determiner: determiner.map(|at| Determiner {
                form: self.words[at].form,
                head: self.words[at].entry.head,
                tag: self.tags[at],
            }),
            modifier: modifier.filter(|&at| !self.tokens[at].is_optional).map(|at| self.words[at].entry.head),
        }
    }

    fn describe(&self, verb: usize, places: &[usize], place: Place) -> Match {
        let verb_at = places.partition_point(|&at| at < verb);
        let (first, last) = (places[0].min(verb), places[places.len() - 1].max(verb));
        let mut parts = [Part::default(); MAX_PARTS];
        for (number, &at) in places.iter().enumerate() {
            let previous = if number == verb_at {
                Some(verb)
            } else {
                number.checked_sub(1).map(|number| places[number])
            };
            parts[number] = self.part(previous, at, verb, at == last);
        }
        // A reflexive that is always there belongs to the expression, as an adjective would. So does a verb just before
        // it, as `get` does to `rid of`.
        let governor = self.tokens[verb - 1].role.is_verb().then_some(self.words[verb - 1].entry.verb);
        let least = if self.family.fronts_reflexives() { first.min(verb - 2) } else { first };
        let reflexive = (least..last).find(|at| self.tokens[*at].is_reflexive && !places.contains(at));
        parts[0].modifier = reflexive.map(|at| self.words[at].entry.head).or(parts[0].modifier).or(governor);
        let verb_gap = self.gap(verb_at.checked_sub(1).map(|number| places[number]), verb);
        let is_tight = verb_gap == Gap::None && parts.iter().all(|part| part.gap != Gap::Other);
        let is_verbal_use = || {
            let mut roles = [Role::End; 2 * REACH + 1];
            roles.iter_mut().zip(&self.tokens[first..=last]).for_each(|(role, token)| *role = token.role);
            let around = [first.wrapping_sub(1), last + 1].map(|at| self.token(at).role);
            verbal::is_verbal_use(self.family, around[0], &roles[..=last - first], around[1])
        };
        let subject = (verb - 3..verb)
            .rev()
            .map(|at| self.tokens[at])
            .find(|token| !token.is_adverb())
            .unwrap_or_default();
        let next = if last - verb < REACH { self.token(last + 1) } else { Neighbour::default() };
        Match {
            place,
            verb: self.words[verb].form,
            verb_tag: self.tags[verb],
            verb_at,
            verb_gap,
            is_base: self.words[verb].entry.is_base,
            // A participle may follow a noun too, as in `a model based on`.
            has_subject: matches!(subject.role, Role::Pron | Role::Name)
                || (subject.is_noun() && !parts[0].role.is_preposition()),
            is_other_use: is_tight && !is_verbal_use(),
            is_free: !(self.tokens[last].role.compounds()
                && (next.is_noun() || (next.role == Role::A && self.tokens[last].role == Role::A))),
            parts,
        }
    }

    /// Calls `each` with every expression around the token at `verb`, once, and with the places of its other words.
    fn for_each_expression(&self, verb: usize, seen: &mut Vec<Key>, mut each: impl FnMut(&Key, &[usize])) {
        let (mut key, mut states) =
            (Key { verb: self.words[verb].entry.verb, ..Key::default() }, [State::Start; MAX_PARTS + 1]);
        seen.clear();
        verbal::walk(self.family, &self.tokens, verb, &mut |places, is_whole| {
            let last = places.len() - 1;
            let Entry { head, role, .. } = self.words[places[last]].entry;
            let Some(state) = states[last].after(role) else { return false };
            (states[last + 1], key.heads[last], key.roles[last], key.len) = (state, head, role, last + 1);
            if is_whole
                && state != State::InnerAdjective
                && !seen.iter().any(|seen| seen.len == key.len && key.starts_with(seen))
            {
                seen.push(key);
                each(&key, places);
            }
            state != State::Done && places.len() < MAX_PARTS
        });
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Scan {
    pub(super) plan: Arc<RankedPlan>,
    pub(super) lexemes: Arc<Lexemes>,
    pub(super) partitions: usize,
    pub(super) matches: Exchange<Sortable, ByHand>,
}

mwu_runtime::register!(Scan);
mwu_runtime::shares!(Scan { WORDS = 3 / 4, BLOCK = 1 / 16, OUTPUT = 1 / 8 });

impl Scan {
    fn words_in(&self, shard: usize) -> Result<Vec<Word>> {
        let (snapshot, roles) = (&self.plan.listing.snapshot, &self.plan.listing.roles);
        let least = if self.plan.keep_punctuation { WordId::NONE } else { snapshot.first_word()? };
        let ids = snapshot.words_in(shard)?;
        let mut words = vec![Word::default(); ids.len()];
        self.lexemes.entries.for_each(shard, |(form, entry)| {
            if form >= least {
                words[ids.binary_search(&form).expect("a word of the shard")] =
                    Word { form, entry, listed: roles.listed(form) };
            }
            Ok(())
        })?;
        Ok(words)
    }
}

impl Stage for Scan {
    const STEP: &str = "Following verbs";
    const UNIT: &str = "tokens";
    /// How many records each partition got.
    type Report = Vec<u64>;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Vec<u64>> {
        let (plan, snapshot, roles) = (&*self.plan, &self.plan.listing.snapshot, &self.plan.listing.roles);
        let words = snapshot.scan_as(shard, |shard| self.words_in(shard))?;
        let (tags, spellings) = (snapshot.scan_tags(shard, true)?, snapshot.scan_spellings(shard)?);
        let (places, stretch_size) =
            (ShardPlaces::new(snapshot, shard, plan.keep_punctuation)?, score::stretch_size(plan.words()));
        let (mut output, mut sent) =
            (self.matches.sender(shard, Self::OUTPUT, workspace)?, vec![0; self.partitions]);
        let mut recent = vec![((WordId::NONE, TagId::NONE), Neighbour::default()); RECENT];
        let mut block = Block { family: roles.family, ..Block::default() };
        let (mut seen, mut record, mut records, mut earlier_words) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for positions in words.blocks((workspace.share(Self::BLOCK) / (size_of::<Word>() + 10)).min(1 << 14))
        {
            workspace.check()?;
            words.read(&positions, &mut block.words)?;
            tags.read(&positions, &mut block.tags)?;
            spellings.read(&positions, &mut block.spellings)?;
            let tokens = block.words.iter().zip(&block.tags).map(|(word, &tag)| {
                if word.listed.is_none() {
                    return roles.neighbour(word.form, None, tag);
                }
                let known = &mut recent[(word.form.0 as usize + 257 * usize::from(tag.0)) % RECENT];
                if known.0 != (word.form, tag) {
                    *known = ((word.form, tag), roles.neighbour(word.form, word.listed, tag));
                }
                known.1
            });
            block.tokens.clear();
            block.tokens.extend(tokens);
            for (at, position) in (MARGIN..).zip(positions) {
                let Word { form, entry: Entry { verb, .. }, .. } = block.words[at];
                // Nothing follows many verbs, and only in some languages may their words precede them.
                if verb != WordId::NONE
                    && (block.tokens[at + 1].role != Role::End || block.family.fronts_reflexives())
                {
                    let (partition, place) = (
                        partition_of(verb, self.partitions),
                        places.get(position, earlier_words, stretch_size),
                    );
                    block.for_each_expression(at, &mut seen, |key, places| {
                        record.clear();
                        key.put(&mut record);
                        block.describe(at, places, place).put(key.len, &mut record);
                        records.put_bytes(&record);
                    });
                    if !records.is_empty() {
                        sent[partition] += seen.len() as u64;
                        output.send_packed(partition, |frame| frame.append(&mut records))?;
                    }
                }
                earlier_words += u64::from(form != WordId::NONE);
            }
        }
        output.finish().map(|()| sent)
    }
}
