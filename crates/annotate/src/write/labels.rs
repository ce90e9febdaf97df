//! The column `PARSEME:MWE`: `1:VID` on the first word of a sentence's first unit, `1` on its other words, and `*`
//! elsewhere.

use mwu_corpus::Language;
use mwu_grammar::verbal::Category;
use mwu_values::Unit;

use super::push_number;
use crate::variants::Grammar;
use crate::{Match, Units};

pub(super) struct Labels<'a> {
    units: &'a Units,
    grammar: Grammar,
    /// The units of this sentence so far.
    count: usize,
    /// The start and the number of each unit that has further words.
    open: Vec<(usize, usize)>,
}

impl<'a> Labels<'a> {
    pub fn new(units: &'a Units, language: Language) -> Self {
        Self { units, grammar: Grammar::new(language), count: 0, open: Vec::new() }
    }

    pub fn end_sentence(&mut self) {
        self.count = 0;
    }

    /// PARSEME has categories only for verbal units.
    fn category(&self, found: &Match) -> &'a str {
        let listing = self.units.listing(found.rank);
        let by_words = || {
            let words: Vec<_> =
                Unit::parse(listing.unit()).words().flatten().map(|word| word.to_lowercase()).collect();
            self.grammar.category_of_words(&words)
        };
        let guessed = || found.category.or_else(|| (listing.is_verbal() == Some(true)).then(by_words));
        listing.category().or_else(|| guessed().map(Category::name)).unwrap_or("MWE")
    }

    /// Ends the row of a token.
    pub fn push(&mut self, token: usize, unit: Option<&Match>, out: &mut String) {
        let Some(unit) = unit.filter(|unit| !unit.is_gap(token)) else { return out.push_str("*\n") };
        match self.open.iter().position(|&(start, _)| start == unit.start) {
            Some(place) => push_number(self.open[place].1, out),
            None => {
                self.count += 1;
                self.open.push((unit.start, self.count));
                push_number(self.count, out);
                out.extend([":", self.category(unit)]);
            }
        }
        if (token + 1..unit.end).all(|later| unit.is_gap(later)) {
            self.open.retain(|&(start, _)| start != unit.start);
        }
        out.push('\n');
    }
}
