//! Looks at the occurrences of an ngram, and gathers the evidence for it unless it cannot be a unit.

use mwu_expression::Roles;
use mwu_grammar::{Classes, Family, Role};
use mwu_index_core::ngrams::{Ngram, Occurrences, TagKey, Window};
use mwu_index_core::{MAX_WINDOW, Mask, SpellingId, TagId, Tags, WordId};
use mwu_runtime::{Result, Tally, Workspace};

use super::evidence::{Evidence, FILLERS, Filler, MAX_GAP};
use super::forms::{Form, Words};
use super::inflections::{Inflections, form_of};
use super::score::NEARLY_ALL;
use super::spread::Spread;
use super::{RankedPlan, compounds, score};
use crate::shapes::{Kind, Shapes};

/// A frame needs at least this many different fillers.
const LEAST_FILLERS: u64 = 3;

const RECENT_ROLES: usize = 1 << 12;

/// The roles of recent words with their tags, by a hash of both.
pub(super) struct RecentRoles(Vec<(WordId, TagId, Role)>);

impl RecentRoles {
    #[inline]
    pub fn of(&mut self, roles: &Roles, word: WordId, tag: TagId) -> Role {
        let known = &mut self.0[(word.0 as usize + 257 * usize::from(tag.0)) % RECENT_ROLES];
        if (known.0, known.1) != (word, tag) {
            *known = (word, tag, roles.of(word, tag));
        }
        known.2
    }
}

/// Counts the words on one side of an ngram, with their tags.
struct Neighbours(Tally<6>);

impl Neighbours {
    /// A word that occurs once in the corpus is a neighbour like no other, and is only counted in `distinct`.
    #[inline]
    fn add(&mut self, word: WordId, tag: TagId, distinct: &mut u64) -> Result<()> {
        *distinct += u64::from(word == WordId::RARE);
        let ([a, b, c, d], [e, f]) = (word.0.to_be_bytes(), tag.0.to_be_bytes());
        if word > WordId::RARE { self.0.add([a, b, c, d, e, f]) } else { Ok(()) }
    }

    /// Calls `each` with every word, its commonest tag and its count.
    fn drain(&mut self, mut each: impl FnMut(WordId, TagId, u64)) -> Result<()> {
        let (mut word, mut total, mut best) = (WordId::NONE, 0, (TagId::NONE, 0));
        self.0.drain(1, |&[a, b, c, d, e, f], count| {
            let next = WordId(u32::from_be_bytes([a, b, c, d]));
            if next != word && total > 0 {
                each(word, std::mem::take(&mut best).0, std::mem::take(&mut total));
            }
            (word, total) = (next, total + count);
            if count > best.1 {
                best = (TagId(u16::from_be_bytes([e, f])), count);
            }
            Ok(())
        })?;
        if total > 0 {
            each(word, best.0, total);
        }
        Ok(())
    }
}

pub(super) struct Observer<'a> {
    plan: &'a RankedPlan,
    shapes: Shapes,
    roles: RecentRoles,
    inflections: Inflections<'a>,
    taggings: Tally<{ size_of::<TagKey>() }>,
    neighbours: [Neighbours; 2],
    spellings: Tally<{ 4 * MAX_WINDOW }>,
    fillers: Tally<{ 4 * MAX_GAP }>,
    spread: Spread,
}

mwu_runtime::shares!(Observer<'_> {
    TAGGINGS = 1 / 24,
    LEFT = 1 / 24,
    RIGHT = 1 / 24,
    SPELLINGS = 1 / 24,
    GAPS = 1 / 24,
    SPREAD = Spread,
    INFLECTIONS = Inflections,
});

impl<'a> Observer<'a> {
    pub fn new(plan: &'a RankedPlan, workspace: &Workspace) -> Self {
        Self {
            plan,
            shapes: Shapes::new(plan.listing.roles.family),
            roles: RecentRoles(vec![(WordId::NONE, TagId::NONE, Role::End); RECENT_ROLES]),
            inflections: Inflections::new(plan, workspace),
            taggings: Tally::new(workspace, workspace.share(Self::TAGGINGS)),
            neighbours: [Self::LEFT, Self::RIGHT]
                .map(|side| Neighbours(Tally::new(workspace, workspace.share(side)))),
            spellings: Tally::new(workspace, workspace.share(Self::SPELLINGS)),
            fillers: Tally::new(workspace, workspace.share(Self::GAPS)),
            spread: Spread::new(workspace),
        }
    }

    /// Whether an ngram that occurs once may be a part of a listed unit. Few are, where only terms are listed.
    pub fn may_start_unit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let mut may = true;
        if self.plan.terms && !self.plan.has_lexicon {
            occurrences.for_each(|window| {
                let mut roles = ngram
                    .mask
                    .offsets()
                    .map(|at| self.roles.of(&self.plan.listing.roles, window.word(at), window.tag(at)));
                may = roles.all(|role| {
                    (role <= Role::Num && role != Role::R) || matches!(role, Role::P | Role::Art | Role::And)
                });
                Ok(())
            })?;
        }
        Ok(may)
    }

    /// Those of the ngram that was observed last, and then its citation.
    pub fn forms(&self) -> &[Form] {
        &self.inflections.forms
    }

    /// The commonest tags of an ngram, and the evidence for it.
    #[inline]
    pub fn observe(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<Option<(Tags, Evidence)>> {
        let (plan, grammar, span) = (self.plan, &self.plan.listing.roles, ngram.mask.span());
        let may_be_compound = span == 1 && compounds::are_sought(plan);
        let halves = if may_be_compound {
            compounds::halves(plan, ngram.words[0], occurrences.count())?
        } else {
            None
        };
        if span == 1 && halves.is_none() && *plan.lengths.start() > 1 {
            return Ok(None);
        }
        let (mut tags, mut most, mut may_be_verbal) = (Tags::default(), 0, false);
        occurrences.for_each_tagging(&mut self.taggings, 1, |tagging, count| {
            let tagging = tagging.tags();
            may_be_verbal |= self.inflections.may_be_verbal(ngram.mask, &tagging);
            if count > most {
                (tags, most) = (tagging, count);
            }
            Ok(())
        })?;
        // Verbal expressions are found across gaps, by stages of their own.
        if may_be_verbal && self.inflections.is_mostly_verbal(span, occurrences, &mut self.roles, |_| true)? {
            return Ok(None);
        }
        let mut roles = [Role::Other; MAX_WINDOW];
        for (role, offset) in roles.iter_mut().zip(ngram.mask.offsets()) {
            *role = self.roles.of(grammar, ngram.words[offset], tags[offset]);
        }
        let roles = &mut roles[..ngram.mask.slots()];
        if plan.merges && grammar.family == Family::English && roles[0] == Role::V {
            roles[0] = Role::Ing;
        }
        let roles = &*roles;
        if [roles[0], roles[roles.len() - 1]].contains(&Role::Alien) {
            return Ok(None);
        }
        let shape = if halves.is_some() {
            compounds::shape(roles[0])
        } else {
            self.shape(ngram.mask, roles, occurrences)?
        };
        let Some((weight, kind)) = shape else {
            return Ok(None);
        };
        let is_phrase = matches!(kind, Some(Kind::Compound | Kind::Name | Kind::Word));
        if plan.terms && !is_phrase {
            return Ok(None);
        }
        let mut cited = None;
        if plan.merges {
            if kind == Some(Kind::Verbal) && grammar.family.splits_verbs() {
                return Ok(None);
            }

            let form = self.inflections.find(ngram, if is_phrase { roles } else { &[] }, occurrences)?;
            let is_typed = |window: Window| {
                (0..span).all(|at| window.form(at) == form[at] || plan.slot(form[at]).is_some())
            };
            if may_be_verbal
                && self.inflections.is_mostly_verbal(span, occurrences, &mut self.roles, is_typed)?
            {
                return Ok(None);
            }
            cited = (self.inflections.forms.len() > 2).then_some(form);
        }
        let mut weight = weight;
        if plan.terms {
            // `du` is counted as `de`, but holds an article.
            let mut roles = roles.to_vec();
            let has_article =
                |word: &WordId| grammar.listed(*word).is_some_and(|listed| listed.contains(Classes::ART));
            roles.extend(
                self.inflections
                    .forms
                    .last()
                    .filter(|cited| cited.words().iter().any(has_article))
                    .map(|_| Role::Art),
            );
            weight *= score::term_weight(grammar.family, &roles);
        }
        let is_phrasal = kind == Some(Kind::Verbal) && score::is_phrasal(roles);
        let mut evidence = Evidence {
            kind,
            is_phrasal,
            halves: halves.unwrap_or_default(),
            is_unlikely: weight == score::UNLIKELY,
            ..Evidence::default()
        };
        self.scan(ngram.mask, roles, cited, occurrences, &mut evidence)?;
        // Both run, since each empties tallies.
        let stands_alone = self.measure_nesting(roles, occurrences.count(), &mut evidence)?
            && !self.always_governs_alike(ngram.mask, roles, occurrences)?;
        let is_open = ngram.mask.is_contiguous() || self.find_fillers(occurrences.count(), &mut evidence)?;
        let noun_share = self.plan.listing.roles.noun_share.filter(|_| ngram.mask.is_contiguous());
        evidence.prior =
            score::prior(weight, if halves.is_some() { &compounds::ROLES } else { roles }, noun_share) as f32;
        evidence.needs_decision =
            !(stands_alone && is_open && (self.plan.gaps || ngram.mask.is_contiguous()));
        if evidence.needs_decision && !self.plan.keeps_fragments() {
            return Ok(None);
        }
        occurrences.for_each(|window| self.spread.add(window.place()))?;
        [evidence.stretches, evidence.documents] = self.spread.drain()?;
        Ok(Some((tags, evidence)))
    }

    /// The weight and the kind of an ngram that may be a unit.
    #[inline]
    fn shape(
        &mut self,
        mask: Mask,
        roles: &[Role],
        occurrences: &Occurrences,
    ) -> Result<Option<(f64, Option<Kind>)>> {
        if !mask.is_contiguous() {
            let weight = score::frame_weight(mask.span(), roles);
            return Ok((occurrences.count() >= LEAST_FILLERS || self.plan.has_lexicon)
                .then_some((weight, Some(Kind::Frame))));
        }
        if let &[role] = roles {
            return Ok(score::word_weight(role).map(|weight| (weight, Some(Kind::Word))));
        }
        if let Some(shape) = self.shapes.of(roles) {
            return Ok(Some((
                shape.weight,
                shape.kind.filter(|_| self.plan.listing.roles.noun_share.is_some()),
            )));
        }
        if self.plan.terms {
            return Ok(None);
        }
        let mut alone = 0;
        occurrences.for_each(|window| {
            let is_alone = window.word(roles.len()) == WordId::NONE && window.previous().0 == WordId::NONE;
            alone += u64::from(is_alone);
            Ok(())
        })?;
        let weight = match () {
            () if 2 * alone > occurrences.count() && roles.iter().any(|&role| role != Role::Num) => {
                score::FORMULA
            }
            () if roles[0].is_content() && roles[roles.len() - 1].is_content() => score::SHAPELESS,
            () if self.plan.has_lexicon => score::UNLIKELY,
            () => return Ok(None),
        };
        Ok(Some((weight, None)))
    }

    /// One pass over the occurrences, which also fills the tallies of neighbours and fillers. If there are several
    /// forms, the spelling is that of the `cited` one.
    fn scan(
        &mut self,
        mask: Mask,
        roles: &[Role],
        cited: Option<Words>,
        occurrences: &Occurrences,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let (span, grammar) = (mask.span(), &self.plan.listing.roles);
        let gap = Mask(!mask.0).before(span);
        let ends_in_noun = mask.is_contiguous() && roles[roles.len() - 1].is_noun();
        let takes_modifier = ends_in_noun && roles[0].is_content();
        let (mut free, mut plain) = (0, 0);
        occurrences.for_each(|window: Window| {
            let sides = &mut evidence.sides;
            let around = [window.previous(), (window.word(span), window.tag(span))];
            for ((side, neighbours), (word, tag)) in sides.iter_mut().zip(&mut self.neighbours).zip(around) {
                side.bounded += u64::from(word == WordId::NONE);
                neighbours.add(word, tag, &mut side.neighbours)?;
            }
            let [left, right] = around.map(|(_, tag)| grammar.of_tag(tag).is_noun());
            let right =
                right || (grammar.family == Family::Romance && grammar.of_tag(around[1].1) == Role::A);
            free += u64::from(!(takes_modifier && left || ends_in_noun && right));

            let (mut key, mut is_plain) = ([0; 4 * MAX_WINDOW], true);
            for (offset, spelling) in window.spellings(mask) {
                key[4 * offset..][..4].copy_from_slice(&spelling.0.to_be_bytes());
                sides[0].respelled += u64::from(offset == 0);
                sides[1].respelled += u64::from(offset == span - 1);
                is_plain = false;
            }
            match cited {
                Some(cited) if form_of(window, mask) != cited => {}
                _ if is_plain => plain += 1,
                _ => self.spellings.add(key)?,
            }

            if gap != Mask(0) {
                let mut key = [0; 4 * MAX_GAP];
                for (bytes, offset) in key.as_chunks_mut().0.iter_mut().zip(gap.offsets()) {
                    *bytes = window.word(offset).0.to_be_bytes();
                }
                self.fillers.add(key)?;
            }
            Ok(())
        })?;

        evidence.free = (free as f64 / occurrences.count() as f64) as f32;
        let mut most = plain;
        self.spellings.drain(plain + 1, |key, count| {
            if count > most {
                let spelling = |offset: usize| SpellingId(u32::from_be_bytes(key.as_chunks().0[offset]));
                (evidence.spellings, most) = (std::array::from_fn(spelling), count);
            }
            Ok(())
        })
    }

    /// Returns false for a fragment: an ngram that never occurs without the same further word of a longer unit.
    fn measure_nesting(&mut self, roles: &[Role], freq: u64, evidence: &mut Evidence) -> Result<bool> {
        let is_preposition = |role| matches!(role, Role::P | Role::To | Role::F);
        let (opens, closes) = (
            is_preposition(roles[0]) || matches!(roles[0], Role::R | Role::Q),
            is_preposition(roles[roles.len() - 1]),
        );
        let (mut nesting, mut is_fragment, mut after_verbs, mut aliens) = (0.0, false, 0, 0);
        // The words that occur once in the corpus have been counted already, and their tags are not kept.
        let after_rare_words = evidence.sides[0].neighbours;
        for (end, (side, neighbours)) in evidence.sides.iter_mut().zip(&mut self.neighbours).enumerate() {
            neighbours.drain(|word, tag, count| {
                side.neighbours += 1;
                after_verbs +=
                    if end == 0 && self.plan.listing.roles.of_tag(tag).is_verb() { count } else { 0 };
                let grammar = &self.plan.listing.roles;
                let is_alien =
                    grammar.family != Family::English && self.roles.of(grammar, word, tag) == Role::Alien;
                aliens += count * u64::from(is_alien);
                let share = score::nesting(count, freq);
                if share <= nesting && share < NEARLY_ALL {
                    return;
                }
                // `the` before a noun phrase or after a preposition makes no longer unit, but `of` after
                // `in spite` does.
                let role = self.roles.of(&self.plan.listing.roles, word, tag);
                let continues = opens && !(closes && end == 1);
                nesting = nesting.max(if role.is_content() || continues { share } else { share / 2.0 });
                is_fragment |= (share == 1.0 && role.compounds()) || (share >= NEARLY_ALL && continues);
                // As `up with` is of `put up with`.
                is_fragment |= share >= NEARLY_ALL && closes && end == 0 && role.is_verb();
            })?;
        }
        evidence.nesting = nesting as f32;
        // `rid of` follows only the forms of `get`, unlike `fond of`, which follows auxiliaries.
        is_fragment |= self.plan.merges
            && roles == [Role::A, Role::P]
            && after_verbs > 1
            && after_verbs + after_rare_words == freq;
        Ok((!is_fragment || roles.len() == 1) && !score::is_untranslated(aliens, freq))
    }

    /// Whether it is a pair that ends in a preposition after which the same two words always stand, as `out of` may before `the question`.
    fn always_governs_alike(&self, mask: Mask, roles: &[Role], occurrences: &Occurrences) -> Result<bool> {
        let (span, mut first) = (mask.span(), None);
        let mut is_alike = span == 2 && roles[1..] == [Role::P] && self.plan.looks_past_pairs();
        if is_alike && occurrences.count() > 1 {
            occurrences.for_each(|window| {
                let next = [window.word(span), window.word(span + 1)];
                is_alike &=
                    next.iter().all(|&word| word > WordId::RARE) && next == *first.get_or_insert(next);
                Ok(())
            })?;
        }
        Ok(is_alike && first.is_some())
    }

    /// Returns false if the gap has too few fillers for a frame.
    fn find_fillers(&mut self, freq: u64, evidence: &mut Evidence) -> Result<bool> {
        let (mut distinct, fillers) = (0, &mut evidence.fillers);
        self.fillers.drain(1, |key, count| {
            let words = std::array::from_fn(|slot| WordId(u32::from_be_bytes(key.as_chunks().0[slot])));
            if words.contains(&WordId::RARE) {
                distinct += count;
                return Ok(());
            }
            distinct += 1;
            if let Some(place) = fillers.iter().position(|filler| filler.count < count) {
                fillers.copy_within(place..FILLERS - 1, place + 1);
                fillers[place] = Filler { words, count };
            }
            Ok(())
        })?;
        evidence.nesting = evidence.nesting.max(score::nesting(fillers[0].count, freq) as f32);
        Ok(distinct >= LEAST_FILLERS)
    }
}
