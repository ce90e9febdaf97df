//! The tags and the Markov chain over them, as `grammar.txt` gives them.

use std::str::FromStr;

use crate::lexicon::Lexicon;
use crate::random::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct TagId(u8);

/// A tag, and the rank of a word among the words of that tag.
#[derive(Clone, Copy)]
pub struct Token {
    pub tag: TagId,
    rank: u32,
}

impl Token {
    pub const FULL_STOP: Self = Self { tag: TagId(0), rank: 0 };

    pub fn ends_sentence(self) -> bool {
        self.tag == Self::FULL_STOP.tag
    }

    /// A number that no other token has.
    pub fn key(self) -> u64 {
        u64::from(self.rank) << 8 | self.tag.key()
    }
}

impl TagId {
    pub fn key(self) -> u64 {
        self.0.into()
    }
}

struct Tag {
    lexicon: Lexicon,
    is_punctuation: bool,
    /// Each tag that may follow, as many times as its weight.
    successors: Vec<TagId>,
}

pub struct Grammar(Vec<Tag>);

impl Grammar {
    pub fn english() -> Self {
        let lines = include_str!("grammar.txt").lines().filter(|line| !line.starts_with("//"));
        let rows: Vec<Vec<Vec<_>>> = lines
            .map(|line| line.split('|').map(|field| field.split_whitespace().collect()).collect())
            .collect();
        let id = |name| TagId(rows.iter().position(|row| row[0] == [name]).expect("a tag with a row") as u8);
        let tags = rows.iter().map(|row| Tag {
            lexicon: lexicon(row[0][0], &row[1]),
            is_punctuation: !row[1].concat().contains(char::is_alphanumeric),
            successors: row[2].chunks(2).flat_map(|pair| vec![id(pair[0]); number(pair[1])]).collect(),
        });
        Self(tags.collect())
    }

    fn tag(&self, id: TagId) -> &Tag {
        &self.0[usize::from(id.0)]
    }

    /// Draws a token to follow one that has the tag `previous`.
    pub fn after(&self, previous: TagId, rng: &mut Rng) -> Token {
        let tag = *rng.pick(&self.tag(previous).successors);
        Token { tag, rank: self.tag(tag).lexicon.ranks.draw(rng) }
    }

    pub fn is_punctuation(&self, token: Token) -> bool {
        self.tag(token.tag).is_punctuation
    }

    /// Appends `word/TAG`.
    pub fn spell(&self, token: Token, out: &mut Vec<u8>) {
        self.tag(token.tag).lexicon.spell(token.rank, out);
    }
}

fn lexicon(tag: &str, words: &[&str]) -> Lexicon {
    match words[0].split_at(1) {
        ("*", suffix) => Lexicon::open(tag, suffix, number(words[1]), number(words[2])),
        ("^", exponent) => Lexicon::closed(tag, &words[1..], number(exponent)),
        _ => Lexicon::closed(tag, words, 1.0),
    }
}

fn number<T: FromStr>(field: &str) -> T {
    field.parse().unwrap_or_else(|_| panic!("{field} in grammar.txt is not a number"))
}
