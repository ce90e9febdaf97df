//! The units of one string of raw prose.

use std::ops::Range;

use mwu_corpus::{Language, prose_sentences};

use crate::finder::Finder;
use crate::joins::after_joiner;
use crate::units::join;
use crate::{Match, Units};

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
        let (mut finder, mut tokens, mut matches) = (Finder::new(self), Vec::new(), Vec::new());
        for sentence in prose_sentences(text, language) {
            finder.find(sentence.iter().map(|(form, _)| form.as_str()), tokens.len(), true, &mut matches);
            tokens.extend(sentence);
        }
        MarkedProse { text, tokens, matches }
    }
}

impl MarkedProse<'_> {
    /// The bytes that each unit spans, and its rank, from left to right.
    pub fn units(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let span = |found: &Match| self.tokens[found.start].1.start..self.tokens[found.end - 1].1.end;
        self.matches.iter().map(move |found| (span(found), found.rank))
    }

    /// The text as it was typed, but for the joins.
    pub fn joined(&self, joiner: &str) -> String {
        let (mut joined, mut copied) = (String::with_capacity(self.text.len()), 0);
        for pair in self.matches.iter().flat_map(|found| self.tokens[found.start..found.end].windows(2)) {
            let (start, end) = (pair[0].1.end, pair[1].1.start);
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
