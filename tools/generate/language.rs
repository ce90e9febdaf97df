//! An endless run of ordinary tokens: the grammar's chain, with collocations and stock phrases.
//!
//! Neither is stored. Each is what the grammar draws from a seed that recurs, so memory stays constant
//! and the tags follow the same chain inside a phrase as outside.

use crate::grammar::{Grammar, Token};
use crate::random::Rng;
use crate::zipf::Zipf;

/// The chance that a token outside a phrase is one that the token before it prefers.
const COLLOCATION_RATE: f64 = 0.3;

/// Phrases that recur. Each tag has its own, to follow it.
struct Stock {
    /// The chance that one starts at a token outside any phrase.
    rate: f64,
    /// The fewest and the most tokens.
    lengths: (u64, u64),
    ranks: Zipf,
}

pub struct Language<'a> {
    grammar: &'a Grammar,
    stocks: [Stock; 2],
    collocation_ranks: Zipf,
    rng: Rng,
    previous: Token,
    phrase: Rng,
    phrase_left: u64,
}

impl<'a> Language<'a> {
    pub fn new(grammar: &'a Grammar, rng: Rng) -> Self {
        let idioms = Stock { rate: 0.06, lengths: (2, 5), ranks: Zipf::endless(30.0, 1e5, 0.5) };
        // Long and seldom repeated, these supply the many ngrams that real text has just 2 to 4 times.
        let quotations = Stock { rate: 0.04, lengths: (8, 24), ranks: Zipf::endless(1e3, 1e5, 0.5) };
        Self {
            grammar,
            stocks: [idioms, quotations],
            collocation_ranks: Zipf::endless(1.0, 20.0, 1.0),
            rng,
            previous: Token::FULL_STOP,
            phrase: Rng::keyed(0, 0),
            phrase_left: 0,
        }
    }

    pub fn token(&mut self) -> Token {
        if self.phrase_left == 0 {
            self.maybe_start_phrase();
        }
        let tag = self.previous.tag;
        self.previous = if self.phrase_left > 0 {
            self.phrase_left -= 1;
            self.grammar.after(tag, &mut self.phrase)
        } else if self.rng.fraction() < COLLOCATION_RATE {
            let rank = self.collocation_ranks.draw(&mut self.rng);
            self.grammar.after(tag, &mut Rng::keyed(self.previous.key(), rank.into()))
        } else {
            self.grammar.after(tag, &mut self.rng)
        };
        self.previous
    }

    fn maybe_start_phrase(&mut self) {
        for (index, stock) in (0..).zip(&self.stocks) {
            if self.rng.fraction() < stock.rate {
                // Inverted, to keep these seeds apart from those of collocations.
                let key = !(index << 8 | self.previous.tag.key());
                self.phrase = Rng::keyed(key, stock.ranks.draw(&mut self.rng).into());
                let (fewest, most) = stock.lengths;
                self.phrase_left = fewest + self.phrase.below(most - fewest + 1);
                return;
            }
        }
    }

    /// The next token that is not punctuation, which no gap may span.
    pub fn word(&mut self) -> Token {
        loop {
            let token = self.token();
            if !self.grammar.is_punctuation(token) {
                return token;
            }
        }
    }
}
