//! A regular language over tags and word classes, matched against whole units.

mod bind;
mod matcher;
mod parse;

use mwu_runtime::Result;

pub use matcher::Matcher;

use crate::glob::Glob;
use crate::{Classes, WordClasses};

/// A pattern that is well formed, but not yet tied to a corpus.
#[derive(Clone, Debug)]
pub struct Pattern(Node);

/// Describes a run of slots.
#[derive(Clone, Debug)]
enum Node {
    Slot(Test),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// `max` is never 0.
    Repeat {
        node: Box<Node>,
        min: usize,
        max: Option<usize>,
    },
}

/// Describes one slot: a word or a gap.
#[derive(Clone, Debug)]
enum Test {
    Gap,
    Class(Classes),
    Tag { glob: Glob, written: String },
    Not(Box<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
}

impl Pattern {
    /// A pattern has at most 4,096 bytes, 32 levels of nesting, and 64 items with `{m,n}` written out.
    pub fn parse(text: &str) -> Result<Self> {
        parse::parse(text).map(Self)
    }

    /// Ties the pattern to the tags of a corpus, where the empty tag is that of untagged tokens. The number of tags
    /// plus the index of one stands for that tag on a word that is known to be a verb particle.
    pub fn bind(&self, tags: &[&str], classes: &WordClasses) -> Result<Matcher> {
        let corpus = bind::Tags::new(tags, classes)?;
        Matcher::new(&self.0, corpus.len(), &|test| corpus.passing(test))
    }
}

/// Each preset's name and text.
fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
    crate::entries(include_str!("../../data/presets.txt"))
}

/// How often a repeated node is written out. Without a maximum, the last copy loops.
fn copies(min: usize, max: Option<usize>) -> usize {
    max.unwrap_or(min.max(1))
}
