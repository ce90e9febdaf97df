//! The units of one string of raw prose.

use std::ops::Range;

use mwu_corpus::{Language, prose_sentences};

use crate::joins::after_joiner;
use crate::matches::{join, joins};
use crate::{Match, MatchBuffers, Units};

/// Raw prose with the units that were found in it.
pub struct MarkedProse<'a> {
    text: &'a str,
    /// Each with its form and its place in the text.
    tokens: Vec<(String, Range<usize>)>,
    matches: Vec<Match>,
}

impl Units {
    /// Splits `text` as a file of raw prose is split, and finds its units, on the calling thread. It holds all tokens
    /// in memory. Without a `language`, the script decides; Chinese loads a model of 46 MB once.
    ///
    /// ```
    /// let units = mwu_annotate::Units::from_lines(["new york"], Default::default())?;
    /// let prose = units.in_prose("Not new. York? New York!", None);
    /// assert_eq!(prose.joined("_"), "Not new. York? New_York!");
    /// assert_eq!(prose.units().collect::<Vec<_>>(), [(15..23, 1)]);
    /// # Ok::<(), mwu_runtime::Error>(())
    /// ```
    pub fn in_prose<'a>(&self, text: &'a str, language: Option<Language>) -> MarkedProse<'a> {
        let (mut buffers, mut tokens, mut matches) = (MatchBuffers::default(), Vec::new(), Vec::new());
        let language = language.or(self.variants.as_ref().map(|variants| variants.language));
        for sentence in prose_sentences(text, language) {
            let found = self.find_with(sentence.iter().map(|(form, _)| form.as_str()), &mut buffers);
            matches.extend(found.iter().map(|found| found.moved(tokens.len())));
            tokens.extend(sentence);
        }
        MarkedProse { text, tokens, matches }
    }
}

impl MarkedProse<'_> {
    /// The bytes that each unit spans, and its rank, from left to right.
    pub fn units(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        self.matches.iter().map(|found| (self.bytes(found.start..found.end), found.rank))
    }

    /// The same units, in tokens.
    pub fn matches(&self) -> &[Match] {
        &self.matches
    }

    /// The bytes that some tokens span, such as a [piece](Match::pieces) of a unit.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].1.start..self.tokens[tokens.end - 1].1.end
    }

    /// The text as it was typed, but for the joins.
    pub fn joined(&self, joiner: &str) -> String {
        let (mut joined, mut copied) = (String::with_capacity(self.text.len()), 0);
        for token in joins(&self.matches) {
            let (start, end) = (self.tokens[token].1.end, self.tokens[token + 1].1.start);
            if let Some(kept) = after_joiner(self.text, start, end, true) {
                joined.extend([&self.text[copied..start], joiner]);
                copied = end - kept.len();
            }
        }
        joined + &self.text[copied..]
    }

    /// Its tokens, with each unit as one.
    pub fn words(&self, joiner: &str) -> Vec<String> {
        let forms: Vec<_> = self.tokens.iter().map(|(form, _)| form.as_str()).collect();
        join(&forms, &self.matches, joiner)
    }
}
