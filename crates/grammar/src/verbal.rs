//! Where the words of a verbal expression may stand around its verb.
//!
//! This is the one definition of a split match. Extraction follows every path that [`walk`] offers, and a query or an
//! annotator follows the one that spells its expression. [`walk_from_before`] adds the orders that only a list can ask for.

use serde::{Deserialize, Serialize};

use crate::{Classes, Family, Role};

/// Nothing further than this from the verb is looked at.
pub const REACH: usize = 10;
/// The most words between a verb and its particle, noun or preposition,
const MAX_OBJECT: usize = 4;
/// and where the verb's partner closes the clause.
const MAX_CLAUSE: usize = 8;
/// The most words before a noun that belong to it.
const MAX_MODIFIERS: usize = 3;

/// What is known of a token near a verb.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub role: Role,
    /// Whether its word is listed as an article or a possessive, whatever its tag. Such a word is no part of an
    /// expression, unless it is the last.
    pub is_optional: bool,
    /// Whether its word is listed as a reflexive, whatever its tag.
    pub is_reflexive: bool,
}

impl Neighbour {
    /// `listed` are its classes in the list of function words.
    pub fn new(role: Role, listed: Classes) -> Self {
        let is_determiner = listed.intersects(Classes::ART | Classes::POSS);
        // French `du` is mostly a preposition, but German `ein` is one only as a particle.
        let is_preposition = listed.contains(Classes::ADP) && !listed.contains(Classes::PRT);
        Self {
            role,
            is_optional: is_determiner && !is_preposition && !listed.intersects(Classes::WH | Classes::PART),
            is_reflexive: listed.contains(Classes::REFL),
        }
    }

    /// Whether it may stand before a noun and belong to it.
    pub fn modifies(self) -> bool {
        self.is_optional
            || self.role.is_determiner()
            || self.is_adverb()
            || matches!(self.role, Role::A | Role::Num | Role::Gen)
    }

    pub fn is_adverb(self) -> bool {
        matches!(self.role, Role::R | Role::Q)
    }

    fn is_pronoun(self) -> bool {
        matches!(self.role, Role::Pron | Role::Refl | Role::Poss)
    }

    pub fn is_noun(self) -> bool {
        self.role.is_noun() || self.role == Role::Time
    }

    /// Whether a preposition before it would govern it.
    pub fn starts_phrase(self) -> bool {
        self.is_noun() || self.is_pronoun() || (self.modifies() && !self.is_adverb())
    }

    fn ends_clause(self) -> bool {
        matches!(self.role, Role::End | Role::And | Role::Sub)
    }
}

/// Whether a token with the role `own` acts as a verb. In `the living room` it does not.
pub fn acts_as_verb(family: Family, before: Role, own: Role) -> bool {
    let is_attribute =
        before.is_determiner() || before == Role::Gen || (before == Role::A && !family.agrees());
    own.is_verb() && !is_attribute
}

/// Whether adjacent words with these roles are, in this one place, a verbal expression. A formula that stands alone and
/// names its person, such as `thank you`, is none: it does not inflect.
pub fn is_verbal_use(family: Family, before: Role, roles: &[Role], after: Role) -> bool {
    let acts = |at: usize| acts_as_verb(family, at.checked_sub(1).map_or(before, |at| roles[at]), roles[at]);
    let has_verb = acts(0)
        || (family == Family::Germanic && acts(roles.len() - 1))
        || (family.fronts_reflexives() && roles.len() > 1 && roles[0] == Role::Refl && acts(1));
    let is_formula = || [before, after] == [Role::End; 2] && roles.contains(&Role::Pron);
    has_verb && family.splits_verbs() && !roles.contains(&Role::End) && !is_formula()
}

/// Where verbs may stand last, whether a last word with these classes in the list of function words may be the verb.
pub fn may_stand_last(listed: Classes) -> bool {
    listed.is_empty() || listed == Classes::AUX
}

/// Offers `visit` every sequence of places in `tokens` at which the other words of an expression may stand, shorter
/// before longer and nearer before further. The flag says whether an expression may end there, and `visit` returns
/// whether it wants the longer sequences that start so. A reflexive that precedes the verb comes first.
pub fn walk(
    family: Family,
    tokens: &[Neighbour],
    verb: usize,
    visit: &mut impl FnMut(&[usize], bool) -> bool,
) {
    let mut walk = Walk::new(family, tokens, verb, visit);
    walk.around(verb.saturating_sub(REACH));
    if let Some(reflexive) = walk.reflexive_before() {
        walk.offer(reflexive, true, |walk| walk.around(reflexive + 1));
    }
}

/// As [`walk`], for an expression that a list gives with `lead` words before its verb, in a language whose verbs do not
/// stand last: `il y avoir`, or `decision make` for the passive. Extraction lists none of these.
pub fn walk_from_before(
    family: Family,
    tokens: &[Neighbour],
    verb: usize,
    lead: usize,
    visit: &mut impl FnMut(&[usize], bool) -> bool,
) {
    let mut walk = Walk::new(family, tokens, verb, visit);
    for at in (verb.saturating_sub(REACH)..verb).rev().take_while(|&at| tokens[at].role != Role::End) {
        walk.offer_leading(at, lead);
    }
}

struct Walk<'a, V> {
    family: Family,
    tokens: &'a [Neighbour],
    verb: usize,
    /// If the token is no verb here, only articles and possessives may stand between the words.
    is_active: bool,
    parts: [usize; 2 * REACH],
    len: usize,
    visit: &'a mut V,
}

impl<'a, V: FnMut(&[usize], bool) -> bool> Walk<'a, V> {
    #[inline]
    fn new(family: Family, tokens: &'a [Neighbour], verb: usize, visit: &'a mut V) -> Self {
        let before = tokens.get(verb.wrapping_sub(1)).map_or(Role::End, |token| token.role);
        let is_active = acts_as_verb(family, before, tokens[verb].role);
        Self { family, tokens, verb, is_active, parts: [0; 2 * REACH], len: 0, visit }
    }

    #[inline]
    fn get(&self, at: usize) -> Neighbour {
        self.tokens.get(at).filter(|_| at.abs_diff(self.verb) <= REACH).copied().unwrap_or_default()
    }

    #[inline]
    fn offer(&mut self, at: usize, is_whole: bool, go_on: impl FnOnce(&mut Self)) {
        self.parts[self.len] = at;
        self.len += 1;
        if (self.visit)(&self.parts[..self.len], is_whole) {
            go_on(self);
        }
        self.len -= 1;
    }

    /// The words after the verb, and where a verb may stand last, those from `least` up to it.
    fn around(&mut self, least: usize) {
        self.after(self.verb, true, false);
        if self.family == Family::Germanic {
            for at in (least..self.verb).rev() {
                if self.get(at).ends_clause() {
                    break;
                }
                if !(self.is_active && self.is_governed(at)) {
                    self.offer_before_verb(at);
                }
            }
        }
    }

    fn reflexive_before(&self) -> Option<usize> {
        let most = match self.family {
            Family::Romance | Family::Germanic if !self.is_active => 0,
            Family::Romance => 2,
            Family::Germanic => MAX_CLAUSE,
            _ => return None,
        };
        let is_between = |token: Neighbour| match self.family {
            Family::Romance => token.role == Role::Aux || token.is_adverb(),
            _ => !(token.ends_clause() || token.role.is_verb()),
        };
        let mut places = (self.verb.saturating_sub(most + 1)..self.verb).rev();
        places
            .find(|&at| self.get(at).is_reflexive || !is_between(self.get(at)))
            .filter(|&at| self.get(at).is_reflexive)
    }

    /// Whether the token is in the phrase of a preposition, and so no partner of the verb by itself.
    fn is_governed(&self, at: usize) -> bool {
        let mut before = (at.saturating_sub(MAX_MODIFIERS + 1)..at).rev().map(|at| self.get(at));
        self.get(at).starts_phrase()
            && before
                .find(|token| !token.modifies())
                .is_some_and(|token| matches!(token.role, Role::P | Role::Prt))
    }

    /// Whether `gap` may stand before `next` anywhere in an expression, and if so, whether that may end with `next`.
    #[inline]
    fn within_phrase(&self, gap: &[Neighbour], next: usize) -> Option<bool> {
        if gap.len() <= 2 && gap.iter().all(|token| token.is_optional) {
            return Some(true);
        }
        let is_modified = self.is_active
            && gap.len() <= MAX_MODIFIERS
            && (self.get(next).is_noun() || self.get(next).role == Role::A)
            && gap.iter().all(|token| token.modifies());
        is_modified.then(|| self.get(next).is_noun() && !self.get(next + 1).is_noun())
    }

    /// The same for what may stand straight after the verb: adverbs, and one short noun phrase.
    fn after_object(&self, gap: &[Neighbour], next: usize) -> Option<bool> {
        let (own, following) = (self.get(next), self.get(next + 1));
        let is_nominal = |token: &Neighbour| token.modifies() || token.is_pronoun() || token.is_noun();
        if gap.len() > MAX_OBJECT || !gap.iter().all(is_nominal) {
            return None;
        }
        let Some(head) = gap.iter().rfind(|token| !token.is_adverb()) else {
            return Some(!own.starts_phrase() || !following.is_noun());
        };
        let is_object = head.is_pronoun() || head.is_noun() || matches!(head.role, Role::D | Role::Num);
        let is_pronoun = gap.iter().all(|token| token.is_pronoun() || token.is_adverb());
        let governs = following.starts_phrase() || (own.role != Role::Prt && following.role.is_verb());
        match own.role {
            Role::Prt | Role::P if is_object => Some(!governs || (is_pronoun && own.role == Role::Prt)),
            Role::A | Role::R if is_object => Some(!following.is_noun() && following.role != Role::A),
            // The first of two objects is a pronoun, or the second has its own article.
            _ if own.is_noun() => {
                let has_article = gap[1..].iter().any(|token| token.role == Role::Art);
                (has_article || !gap.iter().any(|token| token.is_noun())).then_some(!following.is_noun())
            }
            _ => None,
        }
    }

    /// `is_first` says that at most a reflexive has been taken, and `must_close` that the expression must end its clause.
    fn after(&mut self, from: usize, is_first: bool, must_close: bool) {
        let is_loose = is_first && self.is_active;
        let most = match self.family {
            Family::Germanic if is_loose => MAX_CLAUSE,
            _ if is_loose => MAX_OBJECT,
            _ => MAX_MODIFIERS,
        };
        for next in from + 1..=from + 1 + most {
            let own = self.get(next);
            if own.role == Role::End {
                return;
            }
            let gap = &self.tokens[from + 1..next];
            let in_phrase = self.within_phrase(gap, next);
            let near = match in_phrase {
                Some(true) => in_phrase,
                _ => is_loose.then(|| self.after_object(gap, next)).flatten().max(in_phrase),
            };
            let is_far =
                is_loose && self.family == Family::Germanic && near != Some(true) && !self.is_governed(next);
            if near.is_some() || is_far {
                let must_close = must_close || near.is_none();
                let closes = self.get(next + 1).ends_clause();
                let is_whole =
                    (near == Some(true) && !must_close) || (closes && (is_far || near == Some(true)));
                let is_first = is_first && own.is_reflexive;
                self.offer(next, is_whole, |walk| walk.after(next, is_first, must_close));
            }
            let is_passed = match is_loose {
                true => !(own.ends_clause() || own.role.is_verb() || own.role == Role::Aux),
                false => self.is_active && own.modifies(),
            };
            if !(is_passed || own.is_optional) {
                return;
            }
        }
    }

    /// Whether only auxiliaries, adverbs, pronouns and one other verb part the token from the verb. A noun may first have
    /// its adjectives, a prepositional phrase and a relative word, as in `le travail qu'il a accompli`.
    fn leads_to_verb(&self, at: usize) -> bool {
        fn skip(gap: &[Neighbour], test: impl Fn(Neighbour) -> bool) -> &[Neighbour] {
            &gap[gap.iter().take_while(|&&token| test(token)).count()..]
        }
        let (own, mut gap) = (self.get(at), &self.tokens[at + 1..self.verb]);
        if gap.is_empty() || !self.is_active || !(own.is_noun() || own.is_pronoun() || own.is_adverb()) {
            return gap.is_empty();
        }
        if own.is_noun() {
            gap = skip(gap, |token| token.role == Role::A || token.is_adverb());
            if let [Neighbour { role: Role::P, .. }, phrase @ ..] = gap {
                gap = skip(phrase, |token| token.modifies() || token.is_noun());
            }
            if let [Neighbour { role: Role::Other | Role::Sub, .. }, clause @ ..] = gap {
                gap = clause;
            }
        }
        let others =
            gap.iter().filter(|token| !(token.role == Role::Aux || token.is_adverb() || token.is_pronoun()));
        gap.len() <= MAX_OBJECT
            && others.clone().count() <= 1
            && others.clone().all(|token| token.role.is_verb())
    }

    /// Offers the token as the first of `lead` words before the verb.
    fn offer_leading(&mut self, at: usize, lead: usize) {
        let is_near = self.leads_to_verb(at);
        if lead <= 1 {
            if is_near {
                self.offer(at, true, |walk| walk.after(walk.verb, true, false));
            }
            return;
        }
        self.offer(at, false, |walk| {
            for next in at + 1..walk.verb {
                let is_clitic = is_near && walk.get(at).is_pronoun();
                if is_clitic || walk.within_phrase(&walk.tokens[at + 1..next], next).is_some() {
                    walk.offer_leading(next, lead - 1);
                }
            }
        });
    }

    /// The words lead up to the verb, from which only `zu`, an auxiliary or a negation may part them.
    fn offer_before_verb(&mut self, at: usize) {
        let gap = &self.tokens[at + 1..self.verb];
        let is_between = |token: &Neighbour| matches!(token.role, Role::To | Role::Q | Role::Aux);
        let is_whole = gap.is_empty() || (self.is_active && gap.len() <= 2 && gap.iter().all(is_between));
        let takes_verb = !(self.is_active && matches!(self.get(at).role, Role::P | Role::To));
        self.offer(at, is_whole && takes_verb, |walk| {
            for next in at + 1..walk.verb.min(at + 2 + MAX_MODIFIERS) {
                if walk.within_phrase(&walk.tokens[at + 1..next], next).is_some() {
                    walk.offer_before_verb(next);
                }
            }
        });
    }
}

/// The kinds of verbal expression, by the names that the PARSEME corpora give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Category {
    /// A verb with its particle: `give up`.
    Particle,
    /// A verb that adds little to its noun: `make a decision`.
    LightVerb,
    /// `enjoy oneself`.
    Reflexive,
    /// A verb with its preposition: `rely on`.
    Adpositional,
    /// Any other: `take into account`.
    Idiom,
}

impl Category {
    /// That which has this [`name`](Self::name), or a finer one such as `LVC.cause`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let stem = |name: &str| name.split('.').next().unwrap_or_default().to_ascii_uppercase();
        let all = [Self::Particle, Self::LightVerb, Self::Reflexive, Self::Adpositional, Self::Idiom];
        all.into_iter().find(|category| stem(category.name()) == stem(name))
    }

    /// `parts` are the roles of the words beside the verb, without articles and possessives.
    pub fn of(parts: &[Role], is_light_verb: bool) -> Self {
        let core = match parts {
            [_] if parts[0].is_preposition() => return Self::Adpositional,
            [core @ .., last] if last.is_preposition() => core,
            _ => parts,
        };
        match core {
            [Role::Refl] => Self::Reflexive,
            [Role::Prt | Role::R] | [Role::Refl, Role::Prt] => Self::Particle,
            [Role::N] | [Role::A, Role::N] if is_light_verb => Self::LightVerb,
            _ => Self::Idiom,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Particle => "VPC.full",
            Self::LightVerb => "LVC.full",
            Self::Reflexive => "IRV",
            Self::Adpositional => "IAV",
            Self::Idiom => "VID",
        }
    }
}

#[cfg(test)]
mod tests;
