//! An expression as the groups of its words, and its matches among some tokens.

use std::ops::Range;
use std::sync::Arc;

use mwu_grammar::Role;
use mwu_grammar::verbal::{Neighbour, REACH, is_verbal_use, walk};
use mwu_index_core::{Anchors, Finder, Query, Span, TagId, WordId};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::Roles;
use crate::groups::Group;

/// Stands for the words between the parts of a split occurrence.
pub const ELLIPSIS: &str = "…";

/// What all forms of one expression share, in one index.
pub type Identity = [u64; 2];

/// That of an expression with these heads, among which [`WordId::NONE`] is a gap. `verb` is the id of its verb among the
/// lemmas, or `NONE` if it is not verbal.
pub fn identity(verb: WordId, heads: impl IntoIterator<Item = WordId>) -> Identity {
    let mut bytes = Vec::with_capacity(64);
    [verb].into_iter().chain(heads).for_each(|id| bytes.extend_from_slice(&id.0.to_le_bytes()));
    let hash = xxh3_128(&bytes);
    [(hash >> 64) as u64, hash as u64]
}

type Token = (WordId, TagId);

/// What one token of a match must be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Place {
    /// Nothing for a gap.
    pub group: Option<Group>,
    pub tag: Option<TagId>,
    /// Whether the query has an article or a possessive before it. Any that a match has there is then no filler.
    pub has_determiner: bool,
}

impl Place {
    #[inline]
    fn admits(&self, (word, tag): Token) -> bool {
        self.group.as_ref().is_none_or(|group| group.has(word)) && self.tag.is_none_or(|wanted| wanted == tag)
    }

    fn count(&self) -> Option<u64> {
        self.group.as_ref().map(|group| group.count)
    }
}

/// A query as [`Variants`](crate::Variants) has read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expression {
    pub(crate) verb: Option<Place>,
    /// Those beside the verb, without articles and possessives, or else all.
    pub(crate) places: Vec<Place>,
}

impl Expression {
    pub fn is_verbal(&self) -> bool {
        self.verb.is_some()
    }

    /// Nothing, if the corpus has no form of one of its words.
    pub fn identity(&self) -> Option<Identity> {
        let groups = self.verb.iter().chain(&self.places).filter_map(|place| place.group.as_ref());
        let name = |place: &Place| place.group.as_ref().map_or(WordId::NONE, |group| group.name);
        let is_known = groups.into_iter().all(|group| !group.words.is_empty());
        is_known
            .then(|| identity(self.verb.as_ref().map_or(WordId::NONE, name), self.places.iter().map(name)))
    }

    /// Some of the words of one that is not verbal.
    pub fn part(&self, words: Range<usize>) -> Self {
        Self { verb: None, places: self.places[words].to_vec() }
    }

    /// Makes `query`, which it was read from, match all its variants.
    pub fn apply(self, query: Query, roles: &Arc<Roles>) -> Query {
        self.apply_to_use(query, roles, None)
    }

    /// With `is_verbal`, only the matches of which that is so. Words that are apart always are a verbal expression.
    pub(crate) fn apply_to_use(self, query: Query, roles: &Arc<Roles>, is_verbal: Option<bool>) -> Query {
        let counts = self.verb.iter().chain(&self.places).map(Place::count).enumerate();
        let counts = counts.filter_map(|(at, count)| Some((count?, at)));
        let Some((_, mut anchor)) = counts.clone().min() else {
            return query;
        };
        // Two adjacent words are a narrower range of the suffix array than either.
        let has_word = |at: usize| self.places.get(at).is_some_and(|place| place.group.is_some());
        if !self.is_verbal() && !has_word(anchor + 1) && has_word(anchor.wrapping_sub(1)) {
            anchor -= 1;
        }
        let companion = counts.filter(|&(_, at)| self.is_verbal() && at != anchor).min().map(|(_, at)| at);
        query.found_by(Arc::new(Matcher {
            expression: self,
            anchor,
            companion,
            roles: roles.clone(),
            is_verbal,
        }))
    }
}

struct Matcher {
    expression: Expression,
    /// The place from which matches are found, where any verb counts as the first.
    anchor: usize,
    /// The rarest other place of a verbal expression.
    companion: Option<usize>,
    roles: Arc<Roles>,
    is_verbal: Option<bool>,
}

impl std::fmt::Debug for Matcher {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.expression.fmt(formatter)
    }
}

impl Matcher {
    fn has_wanted_use(&self, tokens: &[Token], span: Range<usize>) -> bool {
        self.is_verbal.is_none_or(|wanted| {
            let role = |at: usize| tokens.get(at).map_or(Role::End, |&(word, tag)| self.roles.of(word, tag));
            let roles: Vec<Role> = span.clone().map(role).collect();
            wanted
                == is_verbal_use(self.roles.family, role(span.start.wrapping_sub(1)), &roles, role(span.end))
        })
    }

    fn side_by_side(&self, tokens: &[Token], anchor: usize) -> Option<Span> {
        let (places, start) = (&self.expression.places, anchor.checked_sub(self.anchor)?);
        let span = start..start + places.len();
        let is_match =
            places.iter().zip(tokens.get(span.clone())?).all(|(place, &token)| place.admits(token));
        (is_match && self.has_wanted_use(tokens, span)).then_some(Span {
            lead: self.anchor as u16,
            len: places.len() as u16,
            fillers: 0,
        })
    }

    /// The match of the verb at `verb`, if it has one, and `anchor` is in the place from which matches are found.
    fn around(&self, tokens: &[Token], neighbours: &[Neighbour], verb: usize, anchor: usize) -> Option<Span> {
        let (places, mut first) = (&self.expression.places, None);
        walk(self.roles.family, neighbours, verb, &mut |path, is_whole| {
            let last = path.len() - 1;
            let fits = first.is_none() && places[last].admits(tokens[path[last]]);
            if fits && is_whole && path.len() == places.len() {
                first = Some(path.to_vec());
            }
            fits && path.len() < places.len()
        });
        let path = first.filter(|path| self.anchor == 0 || path[self.anchor - 1] == anchor)?;
        let span = path[0].min(verb)..path[path.len() - 1].max(verb) + 1;
        let is_wanted = match span.len() > path.len() + 1 {
            true => self.is_verbal != Some(false),
            false => self.has_wanted_use(tokens, span.clone()),
        };
        let is_own = |at: usize| {
            let next = path.partition_point(|&place| place < at);
            let is_determined = places.get(next).is_some_and(|place| place.has_determiner);
            at == verb || path.get(next) == Some(&at) || (neighbours[at].is_optional && is_determined)
        };
        let fillers = span.clone().filter(|&at| !is_own(at)).map(|at| 1u32 << (at - span.start)).sum();
        is_wanted.then_some(Span { lead: (anchor - span.start) as u16, len: span.len() as u16, fillers })
    }
}

impl Finder for Matcher {
    fn anchors(&self) -> Anchors<'_> {
        let Expression { verb, places } = &self.expression;
        let words = |at: usize| Some(&verb.iter().chain(places).nth(at)?.group.as_ref()?.words[..]);
        let (followers, reach) = match verb {
            Some(_) => (None, [if self.anchor == 0 { REACH } else { 2 * REACH }; 2]),
            None => (words(self.anchor + 1), [self.anchor + 1, places.len() - self.anchor]),
        };
        let companions = self.companion.and_then(words);
        Anchors { words: words(self.anchor).expect("the anchor is no gap"), followers, companions, reach }
    }

    fn find(&self, tokens: &[Token], anchor: usize, found: &mut Vec<Span>) {
        let Expression { verb: Some(verb), places } = &self.expression else {
            return found.extend(self.side_by_side(tokens, anchor));
        };
        if !places.iter().all(|place| tokens.iter().any(|&token| place.admits(token))) {
            return;
        }
        let (reach, mut neighbours) = (if self.anchor == 0 { 0 } else { REACH }, Vec::new());
        let near = anchor.saturating_sub(reach)..tokens.len().min(anchor + reach + 1);
        for at in near.filter(|&at| verb.admits(tokens[at])) {
            if neighbours.is_empty() {
                neighbours.extend(
                    tokens
                        .iter()
                        .map(|&(word, tag)| self.roles.neighbour(word, self.roles.listed(word), tag)),
                );
            }
            found.extend(self.around(tokens, &neighbours, at, anchor));
        }
    }

    fn splits(&self) -> bool {
        self.expression.is_verbal()
    }
}
