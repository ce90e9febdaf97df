//! The frequency and the occurrences of any sequence of words, tags and gaps.

mod count;
mod finder;
mod narrow;
mod occurrences;
mod parse;
mod pattern;
mod positions;
mod reader;
mod readings;
mod seam;
mod search;
mod shards;
mod sizes;
mod syntax;
mod term;
mod unspaced;
mod visits;

use std::sync::Arc;

use mwu_runtime::{Error, Message, Result, message};

pub use self::count::QueryBatch;
pub use self::finder::{Anchors, Finder, Span};
pub use self::occurrences::{Bookmark, Marks, Occurrence, Passage, Token};
use self::pattern::Pattern;
pub use self::positions::Flow;
pub(crate) use self::shards::{OpenShards, QueryShares};
pub use self::visits::ShardView;
use crate::Index;
use crate::store::shard::{Class, HashedText};

/// What one token of a match must be. With neither a word nor a tag, it is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    /// The dictionary entry of the word.
    pub word: Option<HashedText>,
    pub tag: Option<String>,
}

impl Slot {
    fn of_word(word: &str) -> Self {
        Self { word: Some(Class::of(word).entry(word).into()), tag: None }
    }
}

/// A parsed query, made by [`Index::parse_query`].
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) slots: Vec<Slot>,
    pub(crate) keep_punctuation: bool,
    caveat: Option<Message>,
    finder: Option<Arc<dyn Finder>>,
    /// What it matches, if that is more than slots can say. They then only tell its gaps from its words.
    pattern: Option<Arc<Pattern>>,
}

impl Query {
    fn new(slots: Vec<Slot>, keep_punctuation: bool) -> Self {
        Self { slots, keep_punctuation, caveat: None, finder: None, pattern: None }
    }

    /// Words that are normalised as the corpus was, where `None` is a gap.
    pub fn of_words<'a>(words: impl IntoIterator<Item = Option<&'a str>>, keep_punctuation: bool) -> Self {
        let slots = words.into_iter().map(|word| word.map(Slot::of_word).unwrap_or_default()).collect();
        Self::new(slots, keep_punctuation)
    }

    /// A normalised word, a tag, both or neither for each token.
    pub fn of_slots<'a>(
        slots: impl IntoIterator<Item = (Option<&'a str>, Option<&'a str>)>,
        keep_punctuation: bool,
    ) -> Self {
        let slot = |(word, tag): (Option<&str>, Option<&str>)| Slot {
            tag: tag.map(String::from),
            ..word.map(Slot::of_word).unwrap_or_default()
        };
        Self::new(slots.into_iter().map(slot).collect(), keep_punctuation)
    }

    /// The same query, with the matches that `finder` finds in one index. Those are counted one by one.
    pub fn found_by(self, finder: Arc<dyn Finder>) -> Self {
        Self { finder: Some(finder), ..self }
    }

    /// The same query, where what its caveat says is no longer so.
    pub fn without_caveat(self) -> Self {
        Self { caveat: None, ..self }
    }

    /// Whether it matches other words than its own.
    pub fn has_variants(&self) -> bool {
        self.finder.is_some()
    }

    /// Whether its [`slots`](Self::slots) say all that it matches.
    pub fn is_plain(&self) -> bool {
        self.finder.is_none() && self.pattern.is_none()
    }

    /// Refuses wildcards, lemmas, alternatives and ranges, in the name of a `user` that takes one sequence.
    pub fn require_plain(&self, user: &Message) -> Result<()> {
        match self.pattern {
            None => Ok(()),
            Some(_) => Err(Error::usage(message!(
                "{} takes one sequence of words; leave out wildcards, lemmas, classes, alternatives and ranges",
                *user
            ))),
        }
    }

    /// The bytes of its regular expressions.
    pub fn pattern_memory(&self) -> usize {
        self.pattern.as_ref().map_or(0, |pattern| pattern.memory)
    }

    /// Whether other words may stand between those of a match.
    pub fn splits(&self) -> bool {
        self.finder.as_ref().is_some_and(|finder| finder.splits())
    }

    /// The normalised word and the tag that each token of a match must have.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (Option<&str>, Option<&str>)> + Clone {
        self.slots.iter().map(|slot| (slot.word.as_ref().map(|word| &word.text[1..]), slot.tag.as_deref()))
    }

    pub fn keeps_punctuation(&self) -> bool {
        self.keep_punctuation
    }

    /// Why the query may not mean what its author thinks.
    pub fn caveat(&self) -> Option<&Message> {
        self.caveat.as_ref()
    }
}

impl Index {
    /// Whether the documents that it answers for have a normalised word.
    pub fn has_word(&self, word: &str) -> Result<bool> {
        Ok(self.count(&[Query::of_words([Some(word)], true)])? != [0])
    }

    /// Whether they have a normalised lemma. The index must have lemmas.
    pub fn has_lemma(&self, lemma: &str) -> Result<bool> {
        Ok(self.count(&[self.lemma_query(lemma)?])? != [0])
    }

    /// Fails once the progress callback has asked to stop.
    pub fn check_cancelled(&self) -> Result<()> {
        let progress = self.resources().progress.as_ref();
        if progress.is_some_and(|progress| progress.cancelled()) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
