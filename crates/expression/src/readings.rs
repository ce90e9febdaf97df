//! What a word is a form of. All its tokens vote, so that a tagger's slip on one of them splits no expression.

use mwu_grammar::verbal::Neighbour;
use mwu_grammar::{Classes, Family, Role};

/// A word is merged with its lemma if one of this many of its tokens inflects as that,
const MERGED_SHARE: u64 = 10;
/// and may be a verb if one of this many is.
const VERB_SHARE: u64 = 100;

/// A place in an expression that any word of a closed class fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Possessive,
    Reflexive,
}

impl Slot {
    /// That of a word with these classes in the list of function words. The possessives of languages other than
    /// English have lemmas that do the same.
    pub fn of(family: Family, listed: Classes) -> Option<Self> {
        let word = Neighbour::new(Role::Other, listed);
        let is_possessive = family == Family::English && word.is_optional && listed.contains(Classes::POSS);
        word.is_reflexive.then_some(Self::Reflexive).or(is_possessive.then_some(Self::Possessive))
    }

    /// How an English dictionary shows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Possessive => "one's",
            Self::Reflexive => "oneself",
        }
    }
}

/// The outcome of the vote on one word. `L` names a lemma.
#[derive(Clone, Debug, PartialEq)]
pub struct Lexeme<L> {
    /// Outside the verb of a verbal expression, it matches all words that have this lemma here or are spelled as it.
    /// Without one, its own spelling takes that place.
    pub lemma: Option<L>,
    /// As the verb, it matches all words that have this.
    pub verb: Option<L>,
    /// Its commonest, unless a quarter of its tokens are nouns.
    pub role: Role,
    pub count: u64,
    /// How many of its tokens are tagged as verbs.
    pub as_verb: u64,
}

/// The commonest of some lemmas that come in order, or of several the first.
struct Commonest<L> {
    current: Option<(L, u64)>,
    best: Option<(L, u64)>,
    total: u64,
}

impl<L: PartialEq + Clone> Commonest<L> {
    const EMPTY: Self = Self { current: None, best: None, total: 0 };

    fn add(&mut self, lemma: &L, count: u64) {
        let earlier = self.current.take().filter(|(current, _)| current == lemma).map_or(0, |(_, sum)| sum);
        self.current = Some((lemma.clone(), earlier + count));
        if self.best.as_ref().is_none_or(|&(_, most)| earlier + count > most) {
            self.best.clone_from(&self.current);
        }
        self.total += count;
    }

    fn if_one_in(self, share: u64, all: u64) -> Option<L> {
        self.best.filter(|_| self.total * share >= all).map(|(lemma, _)| lemma)
    }
}

/// The lemmas and roles of the tokens of one word.
pub struct Readings<L> {
    family: Family,
    merged: Commonest<L>,
    verbs: Commonest<L>,
    roles: [u64; Role::ALL.len()],
}

impl<L: PartialEq + Clone> Readings<L> {
    pub fn new(family: Family) -> Self {
        Self { family, merged: Commonest::EMPTY, verbs: Commonest::EMPTY, roles: [0; _] }
    }

    /// Lemmas must come in the order of their bytes.
    pub fn add(&mut self, lemma: &L, role: Role, count: u64) {
        // In English `living` is no form of `live` within a compound, nor `higher` one of `high`.
        let agrees = role.is_verb() || role.is_determiner() || matches!(role, Role::A | Role::P);
        if role.is_noun() || matches!(role, Role::Time | Role::Art) || (agrees && self.family.agrees()) {
            self.merged.add(lemma, count);
        }
        if role.is_verb() && self.family.splits_verbs() {
            self.verbs.add(lemma, count);
        }
        self.roles[role as usize] += count;
    }

    pub fn finish(self) -> Lexeme<L> {
        let count = self.roles.iter().sum();
        let role = Role::ALL.iter().min_by_key(|&&role| u64::MAX - self.roles[role as usize]);
        Lexeme {
            as_verb: self.verbs.total,
            lemma: self.merged.if_one_in(MERGED_SHARE, count),
            verb: self.verbs.if_one_in(VERB_SHARE, count),
            role: if 4 * self.roles[Role::N as usize] >= count {
                Role::N
            } else {
                *role.expect("there are roles")
            },
            count,
        }
    }
}
