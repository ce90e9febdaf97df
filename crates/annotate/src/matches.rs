//! An occurrence of a unit, and how the tokens of a sentence are joined by those that it has.

use std::ops::Range;

use mwu_grammar::verbal::Category;

/// A unit in a sentence. No token belongs to two, but one may stand among the words that split another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// Its first token.
    pub start: usize,
    /// The token after its last.
    pub end: usize,
    /// Its place among the units, from 1.
    pub rank: usize,
    /// A bit for each token from `start` on.
    pub(crate) gaps: u128,
    /// Whether its gaps hold words that merely split a variant. Those in a gap that its list has belong to it.
    pub(crate) is_split: bool,
    /// What the roles of its words make it, if it was found by its verb.
    pub(crate) category: Option<Category>,
}

impl Match {
    #[inline]
    pub(crate) fn new(tokens: Range<usize>, rank: usize, gaps: u128) -> Self {
        Self { start: tokens.start, end: tokens.end, rank, gaps, is_split: false, category: None }
    }

    #[inline]
    pub(crate) fn moved(self, by: usize) -> Self {
        Self { start: by + self.start, end: by + self.end, ..self }
    }

    /// Whether the token of that index fills one of its gaps, or splits it.
    #[inline]
    pub fn is_gap(&self, token: usize) -> bool {
        (self.start..self.end).contains(&token) && self.gaps >> (token - self.start) & 1 == 1
    }

    #[inline]
    pub(crate) fn owns(&self, token: usize) -> bool {
        (self.start..self.end).contains(&token) && !(self.is_split && self.is_gap(token))
    }

    /// The tokens that belong to it: its words, and those in the gaps that its list has.
    #[inline]
    pub fn tokens(&self) -> impl Iterator<Item = usize> + use<> {
        let found = *self;
        (self.start..self.end).filter(move |&token| found.owns(token))
    }

    /// The runs of its words between gaps.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (found, mut next) = (*self, self.start);
        std::iter::from_fn(move || {
            let start = (next..found.end).find(|&token| !found.is_gap(token))?;
            next = (start..found.end).find(|&token| found.is_gap(token)).unwrap_or(found.end);
            Some(start..next)
        })
    }
}

/// The indexes of a sentence of `len` tokens, in which each unit stands once, at its first token. The words that split
/// a unit thus follow it.
#[inline]
pub fn words_with_units(len: usize, matches: &[Match]) -> impl Iterator<Item = (usize, Option<&Match>)> {
    let (mut matches, mut taken) = (matches.iter().peekable(), 0u128);
    (0..len).filter_map(move |token| {
        taken >>= 1;
        let found = matches.next_if(|found| found.start == token);
        if let Some(found) = found {
            taken |= ((1 << (found.end - token)) - 1) & !(if found.is_split { found.gaps } else { 0 });
        }
        (found.is_some() || taken & 1 == 0).then_some((token, found))
    })
}

/// One sentence with each unit as one token.
pub(crate) fn join(tokens: &[&str], matches: &[Match], joiner: &str) -> Vec<String> {
    let joined = |found: &Match| found.tokens().map(|token| tokens[token]).collect::<Vec<_>>().join(joiner);
    let word =
        |(token, found): (usize, Option<&Match>)| found.map_or_else(|| tokens[token].to_owned(), joined);
    words_with_units(tokens.len(), matches).map(word).collect()
}

/// Each token that is joined to the next where the text must keep its order: all within a unit but its last.
#[inline]
pub(crate) fn joins(matches: &[Match]) -> impl Iterator<Item = usize> {
    let mut done = 0;
    matches.iter().flat_map(move |found| {
        let tokens = found.start.max(done)..found.end - 1;
        done = done.max(tokens.end);
        tokens
    })
}
