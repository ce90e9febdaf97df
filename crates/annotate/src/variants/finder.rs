//! Finds every variant in a sentence, and chooses among those that share a word.

use std::cmp::Reverse;

use mwu_corpus::Normaliser;
use mwu_expression::Slot;
use mwu_grammar::verbal::{self, Category, Neighbour, REACH};
use mwu_grammar::{Family, Role};

use super::{LEADS, Variants, Verbal};
use crate::Match;
use crate::finder::Finder;
use crate::trie::{GAP, NodeId, Trie};

/// How many adverbs may part an auxiliary from its verb.
const MAX_ADVERBS: usize = 3;

/// The ids that a token's keys have in a trie.
type Keys = [Option<NodeId>; 2];

#[derive(Clone, Copy, Default)]
struct Token {
    adjacent: Keys,
    /// As one of the words beside a verb, and as the verb.
    part: Keys,
    verb: Keys,
    is_light: bool,
    /// Whether it is French `de`, which is also an article, though seldom tagged as one: `avoir de la chance`.
    is_partitive: bool,
}

/// How far the words at the first `len` places of a walk have come in the trie.
#[derive(Clone, Copy)]
struct Step {
    len: usize,
    node: NodeId,
    /// The place of a partitive that the list leaves out.
    skipped: Option<usize>,
}

pub(crate) struct VariantFinder<'a> {
    variants: &'a Variants,
    /// The first `settled` of these two are the end of what an earlier call settled of the sentence, without keys.
    neighbours: Vec<Neighbour>,
    tokens: Vec<Token>,
    settled: usize,
    candidates: Vec<Match>,
    steps: Vec<Step>,
}

fn keys(trie: &Trie, first: &str, second: Option<&str>) -> Keys {
    [trie.word(first), second.filter(|&second| second != first).and_then(|second| trie.word(second))]
}

impl<'a> VariantFinder<'a> {
    pub fn new(variants: &'a Variants) -> Self {
        let (neighbours, tokens, candidates, steps) = Default::default();
        Self { variants, neighbours, tokens, settled: 0, candidates, steps }
    }

    /// As [`Finder::find`], for tokens with their forms and lemmas.
    pub fn find<'t>(
        &mut self,
        finder: &mut Finder,
        tokens: impl Iterator<Item = ([&'t str; 2], Neighbour)> + Clone,
        first: usize,
        is_whole: bool,
        matches: &mut Vec<Match>,
    ) -> usize {
        let (settled, options) = (self.settled, finder.units.options);
        self.neighbours.extend(tokens.clone().map(|(_, neighbour)| neighbour));
        self.look_up(tokens.clone().map(|(words, _)| words), options.normaliser(false));
        self.candidates.clear();
        for at in settled..self.tokens.len() {
            self.follow_adjacent(Match::new(at..at, 0, 0), None, options.keep_punctuation);
            self.follow_verb(at);
        }
        let as_listed = finder.candidates(tokens.map(|([form, _], _)| form));
        self.candidates.extend(as_listed.iter().map(|found| found.moved(settled)));

        let mut horizon = self.tokens.len();
        if !is_whole {
            let longest = finder.units.trie.longest.max(self.variants.adjacent.longest);
            horizon = horizon.saturating_sub(longest + 2 * (REACH + MAX_ADVERBS)).max(settled);
            self.candidates.sort_unstable_by_key(|found| Reverse(found.start));
            for found in &self.candidates {
                horizon = if found.end > horizon { horizon.min(found.start) } else { horizon };
            }
            self.candidates.retain(|found| found.end <= horizon);
        }
        self.choose();
        let placed = |found: &Match| {
            Match { start: found.start - settled, end: found.end - settled, ..*found }.moved(first)
        };
        matches.extend(self.candidates.iter().map(placed));

        self.settled = if is_whole { 0 } else { horizon.min(REACH) };
        self.neighbours.truncate(horizon);
        self.neighbours.drain(..horizon - self.settled);
        horizon - settled
    }

    fn role(&self, at: usize) -> Role {
        self.neighbours.get(at).map_or(Role::End, |token| token.role)
    }

    /// Whether it only helps the verb after it, as `a` does in `y a grandi` but not in `y a lieu`.
    fn is_auxiliary(&self, at: usize) -> bool {
        let mut after = self.neighbours[at + 1..].iter().take(MAX_ADVERBS + 1);
        self.role(at) == Role::Aux
            && after.find(|token| !token.is_adverb()).is_some_and(|token| token.role.is_verb())
    }

    fn look_up<'t>(&mut self, words: impl Iterator<Item = [&'t str; 2]>, mut forms: Normaliser) {
        let (Variants { grammar, adjacent, by_verb, language, .. }, mut lemmas) =
            (self.variants, forms.clone());
        self.tokens.clear();
        self.tokens.resize(self.settled, Token::default());
        for (at, [form, lemma]) in (self.settled..).zip(words) {
            let (role, form) = (self.role(at), forms.normalise(form));
            let lemma = (!lemma.is_empty() && role != Role::End && !self.is_auxiliary(at))
                .then(|| lemmas.normalise(lemma));
            // A list of lemmas has those of pronouns too.
            let merged = lemma.filter(|_| grammar.inflects(role) || matches!(role, Role::Pron | Role::Poss));
            let (own, merged) = (grammar.slot_or(form), merged.map(|lemma| grammar.slot_or(lemma)));
            self.neighbours[at].is_reflexive |= merged == Some(Slot::Reflexive.name());
            let is_verb = role.is_verb() || (role == Role::Aux && lemma.is_some());
            self.tokens.push(Token {
                adjacent: keys(adjacent, own, merged),
                // German `eine` is no form of the particle `ein`.
                part: keys(by_verb, own, merged.filter(|_| role != Role::Art)),
                verb: if is_verb { keys(by_verb, form, lemma) } else { Keys::default() },
                is_partitive: matches!(form, "de" | "d'" | "du" | "des") && language.code() == "fr",
                is_light: is_verb && grammar.is_light(lemma.unwrap_or(form)),
            });
        }
    }

    /// Goes on from the tokens of `found`, which lead to `node`.
    fn follow_adjacent(&mut self, found: Match, node: Option<NodeId>, keep_punctuation: bool) {
        let (trie, at) = (&self.variants.adjacent, found.end);
        let Some(&Token { adjacent: [first, second], .. }) = self.tokens.get(at) else { return };
        let gap = (trie.has_gaps && (keep_punctuation || self.role(at) != Role::End)).then_some(GAP);
        for key in [first, second, gap].into_iter().flatten() {
            let Some(next) = node.map_or(Some(key), |node| trie.follow(node, key)) else { continue };
            let gaps = found.gaps | u128::from(key == GAP) << (at - found.start);
            let longer = Match::new(found.start..at + 1, trie.node(next).rank as usize, gaps);
            self.candidates.extend((longer.rank != 0).then_some(longer));
            if trie.node(next).goes_on {
                self.follow_adjacent(longer, Some(next), keep_punctuation);
            }
        }
    }

    fn follow_verb(&mut self, verb: usize) {
        let (trie, earlier) = (&self.variants.by_verb, self.candidates.len());
        for key in self.tokens[verb].verb.into_iter().flatten().filter(|&key| trie.node(key).goes_on) {
            for (lead, label) in LEADS.iter().enumerate() {
                if let Some(node) = trie.word(label).and_then(|label| trie.follow(key, label)) {
                    self.walk(verb, lead, node, earlier);
                }
            }
        }
    }

    /// Adds the nearest occurrence of each unit to the candidates from `earlier` on.
    fn walk(&mut self, verb: usize, lead: usize, node: NodeId, earlier: usize) {
        let Variants { by_verb: trie, verbals, grammar, .. } = self.variants;
        let (mut steps, mut candidates) =
            (std::mem::take(&mut self.steps), std::mem::take(&mut self.candidates));
        let mut end_at = |step: Step, places: &[usize]| {
            let Some(&verbal) = verbals.get((trie.node(step.node).rank as usize).wrapping_sub(1)) else {
                return;
            };
            let parts: Vec<usize> = places.iter().copied().filter(|&at| Some(at) != step.skipped).collect();
            if candidates[earlier..].iter().all(|other| other.rank != verbal.rank as usize) {
                candidates.push(self.occurrence(verb, &parts, verbal));
            }
        };
        steps.clear();
        steps.push(Step { len: 0, node, skipped: None });
        end_at(steps[0], &[]);
        let mut visit = |places: &[usize], is_whole: bool| {
            let (len, at) = (places.len(), places[places.len() - 1]);
            steps.truncate(steps.partition_point(|step| step.len < len));
            let shorter = steps.partition_point(|step| step.len + 1 < len)..steps.len();
            for number in shorter.clone().filter(|_| !self.belongs_to_next_verb(verb, at)) {
                let step = Step { len, ..steps[number] };
                for node in
                    self.tokens[at].part.into_iter().flatten().filter_map(|key| trie.follow(step.node, key))
                {
                    if is_whole && (step.skipped.is_none() || self.neighbours[at].is_noun()) {
                        end_at(Step { node, ..step }, places);
                    }
                    steps.extend(trie.node(node).goes_on.then_some(Step { node, ..step }));
                }
                let follows_verb =
                    || at > verb && self.neighbours[verb + 1..at].iter().all(|token| token.is_adverb());
                if len == 1 && self.tokens[at].is_partitive && follows_verb() {
                    steps.push(Step { skipped: Some(at), ..step });
                }
            }
            steps.len() > shorter.end
        };
        match lead {
            0 => verbal::walk(grammar.family, &self.neighbours, verb, &mut visit),
            _ => verbal::walk_from_before(grammar.family, &self.neighbours, verb, lead, &mut visit),
        }
        (self.steps, self.candidates) = (steps, candidates);
    }

    /// As `se` does in `peut se prévaloir`.
    fn belongs_to_next_verb(&self, verb: usize, at: usize) -> bool {
        let next = self.role(at + 1);
        self.variants.grammar.family == Family::Romance
            && at > verb
            && self.neighbours[at].is_reflexive
            && (next.is_verb() || matches!(next, Role::Aux | Role::Pron))
    }

    fn occurrence(&self, verb: usize, parts: &[usize], Verbal { rank, determiners }: Verbal) -> Match {
        let mut words: Vec<usize> = parts.iter().copied().chain([verb]).collect();
        for (_, &part) in parts.iter().enumerate().filter(|&(number, _)| determiners >> number & 1 == 1) {
            let before = (verb.saturating_sub(REACH).max(self.settled)..part).rev();
            let mut modifiers =
                before.take_while(|&at| self.neighbours[at].modifies() && !words.contains(&at));
            let determiner = modifiers.find(|&at| self.neighbours[at].is_optional);
            words.extend(determiner);
        }
        words.sort_unstable();
        let (start, end) = (words[0], words[words.len() - 1] + 1);
        let gaps = (start..end).filter(|at| !words.contains(at)).map(|at| 1 << (at - start)).sum();
        Match {
            is_split: true,
            category: Some(self.category(verb, parts)),
            ..Match::new(start..end, rank as usize, gaps)
        }
    }

    fn category(&self, verb: usize, parts: &[usize]) -> Category {
        let family = self.variants.grammar.family;
        let is_germanic = family == Family::Germanic;
        let role = |&at: &usize| {
            let next = self.neighbours.get(at + 1).copied().unwrap_or_default();
            let governs = next.starts_phrase() || next.role.is_verb() || next.role == Role::Other;
            match self.role(at) {
                _ if self.neighbours[at].is_reflexive => Role::Refl,
                Role::P
                    if !governs
                        && Some(&at) == parts.last()
                        && (is_germanic || family == Family::English) =>
                {
                    Role::Prt
                }
                role => role,
            }
        };
        match parts {
            // A verb by itself is listed for its prefix, as `teilnehmen` is.
            [] if is_germanic => Category::Particle,
            _ => Category::of(&parts.iter().map(role).collect::<Vec<_>>(), self.tokens[verb].is_light),
        }
    }

    /// Leaves the candidates that win all their words, by their first tokens.
    fn choose(&mut self) {
        let is_pronoun = |&at: &usize| matches!(self.neighbours[at].role, Role::Pron | Role::Refl);
        self.candidates.sort_by_cached_key(|found| {
            let (words, pronouns) = (found.tokens().count(), found.tokens().filter(is_pronoun).count());
            (
                Reverse(words),
                pronouns,
                found.end - found.start,
                found.rank,
                found.start,
                found.category.is_none(),
                found.gaps,
            )
        });
        if self.candidates.len() < 2 {
            return;
        }
        let mut is_taken = vec![false; self.tokens.len()];
        self.candidates.retain(|found| {
            let is_free = found.tokens().all(|at| !is_taken[at]);
            found.tokens().for_each(|at| is_taken[at] |= is_free);
            is_free
        });
        self.candidates.sort_unstable_by_key(|found| found.start);
    }
}
