//! Looks at the occurrences of an ngram, and gathers the evidence for it unless it cannot be a unit.

use mwu_index_core::ngrams::{Ngram, Occurrences, TagKey, Window};
use mwu_index_core::{MAX_WINDOW, Mask, SpellingId, TagId, Tags, WordId};
use mwu_runtime::{Result, Tally, Workspace};

use super::evidence::{Evidence, FILLERS, Filler, MAX_GAP};
use super::spread::Spread;
use super::{RankedPlan, score};
use crate::syntax::{Kind, Role, Roles, Shapes};

/// A frame needs at least this many different fillers.
const LEAST_FILLERS: u64 = 3;

/// A locution is a fragment if this share of it goes on alike: `in spite` once stands without `of`.
const NEARLY_ALL: f64 = 0.95;

const RECENT_ROLES: usize = 1 << 12;

/// The role of a word, from `recent` if it is there.
#[inline]
fn role_of(recent: &mut [(WordId, TagId, Role)], roles: &Roles, word: WordId, tag: TagId) -> Role {
    let known = &mut recent[(word.0 as usize + 257 * usize::from(tag.0)) % RECENT_ROLES];
    if (known.0, known.1) != (word, tag) {
        *known = (word, tag, roles.of(word, tag));
    }
    known.2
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
    /// The roles of recent words with their tags, by a hash of both.
    roles: Vec<(WordId, TagId, Role)>,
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
});

impl<'a> Observer<'a> {
    pub fn new(plan: &'a RankedPlan, workspace: &Workspace) -> Self {
        Self {
            plan,
            shapes: Shapes::new(),
            roles: vec![(WordId::NONE, TagId::NONE, Role::Other); RECENT_ROLES],
            taggings: Tally::new(workspace, workspace.share(Self::TAGGINGS)),
            neighbours: [Self::LEFT, Self::RIGHT]
                .map(|side| Neighbours(Tally::new(workspace, workspace.share(side)))),
            spellings: Tally::new(workspace, workspace.share(Self::SPELLINGS)),
            fillers: Tally::new(workspace, workspace.share(Self::GAPS)),
            spread: Spread::new(workspace),
        }
    }

    /// The commonest tags of an ngram of two words or more, and the evidence for it.
    #[inline]
    pub fn observe(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<Option<(Tags, Evidence)>> {
        let (mut tags, mut most) = (Tags::default(), 0);
        occurrences.for_each_tagging(&mut self.taggings, 1, |tagging, count| {
            if count > most {
                (tags, most) = (tagging.tags(), count);
            }
            Ok(())
        })?;
        let mut roles = [Role::Other; MAX_WINDOW];
        for (role, offset) in roles.iter_mut().zip(ngram.mask.offsets()) {
            *role = role_of(&mut self.roles, &self.plan.roles, ngram.words[offset], tags[offset]);
        }
        let roles = &roles[..ngram.mask.slots()];
        let Some((weight, kind)) = self.shape(ngram.mask, roles, occurrences)? else {
            return Ok(None);
        };
        let mut evidence = Evidence { kind, is_unlikely: weight == score::UNLIKELY, ..Evidence::default() };
        self.scan(ngram.mask, roles, occurrences, &mut evidence)?;
        // Both run, since each empties tallies.
        let stands_alone = self.measure_nesting(roles, occurrences.count(), &mut evidence)?;
        let is_open = ngram.mask.is_contiguous() || self.find_fillers(occurrences.count(), &mut evidence)?;
        let noun_share = self.plan.roles.noun_share.filter(|_| ngram.mask.is_contiguous());
        evidence.prior = score::prior(weight, roles, noun_share) as f32;
        evidence.needs_decision =
            !(stands_alone && is_open && (self.plan.gaps || ngram.mask.is_contiguous()));
        if evidence.needs_decision && !self.plan.has_lexicon {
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
        if let Some(shape) = self.shapes.of(roles) {
            return Ok(Some((shape.weight, shape.kind.filter(|_| self.plan.roles.noun_share.is_some()))));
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

    /// One pass over the occurrences, which also fills the tallies of neighbours and fillers.
    fn scan(
        &mut self,
        mask: Mask,
        roles: &[Role],
        occurrences: &Occurrences,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let (span, grammar) = (mask.span(), &self.plan.roles);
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
            let [left, right] = around.map(|(_, tag)| grammar.is_noun(tag));
            free += u64::from(!(takes_modifier && left || ends_in_noun && right));

            let (mut key, mut is_plain) = ([0; 4 * MAX_WINDOW], true);
            for (offset, spelling) in window.spellings(mask) {
                key[4 * offset..][..4].copy_from_slice(&spelling.0.to_be_bytes());
                sides[0].respelled += u64::from(offset == 0);
                sides[1].respelled += u64::from(offset == span - 1);
                is_plain = false;
            }
            if is_plain {
                plain += 1
            } else {
                self.spellings.add(key)?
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
        let (mut nesting, mut is_fragment) = (0.0, false);
        for (end, (side, neighbours)) in evidence.sides.iter_mut().zip(&mut self.neighbours).enumerate() {
            neighbours.drain(|word, tag, count| {
                side.neighbours += 1;
                let share = score::nesting(count, freq);
                if share <= nesting && share < NEARLY_ALL {
                    return;
                }
                // `the` before a noun phrase or after a preposition makes no longer unit, but `of` after
                // `in spite` does.
                let role = role_of(&mut self.roles, &self.plan.roles, word, tag);
                let continues = opens && !(closes && end == 1);
                nesting = nesting.max(if role.is_content() || continues { share } else { share / 2.0 });
                is_fragment |= (share == 1.0 && role.compounds()) || (share >= NEARLY_ALL && continues);
            })?;
        }
        evidence.nesting = nesting as f32;
        Ok(!is_fragment)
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
