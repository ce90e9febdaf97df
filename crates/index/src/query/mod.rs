//! The frequency and the occurrences of any sequence of words, tags and gaps.

mod occurrences;
mod parse;
mod positions;
mod reader;
mod seam;
mod search;
mod unspaced;

use mwu_runtime::{Error, Result};

pub(crate) use self::occurrences::QueryShares;
pub use self::occurrences::{Marks, Occurrence, Passage, ShardView, Token};
pub use self::positions::Flow;
use self::search::Search;
use crate::Index;
use crate::store::shard::{Class, HashedText, Shard};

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
    caveat: Option<mwu_runtime::Message>,
}

impl Query {
    /// Words that are normalised as the corpus was, where `None` is a gap.
    pub fn of_words<'a>(words: impl IntoIterator<Item = Option<&'a str>>, keep_punctuation: bool) -> Self {
        let slots = words.into_iter().map(|word| word.map(Slot::of_word).unwrap_or_default()).collect();
        Self { slots, keep_punctuation, caveat: None }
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
        Self { slots: slots.into_iter().map(slot).collect(), keep_punctuation, caveat: None }
    }

    /// The normalised word and the tag that each token of a match must have.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (Option<&str>, Option<&str>)> + Clone {
        self.slots.iter().map(|slot| (slot.word.as_ref().map(|word| &word.text[1..]), slot.tag.as_deref()))
    }

    pub fn keeps_punctuation(&self) -> bool {
        self.keep_punctuation
    }

    /// Why the query may not mean what its author thinks.
    pub fn caveat(&self) -> Option<&mwu_runtime::Message> {
        self.caveat.as_ref()
    }
}

impl Index {
    /// How often each query matches. Shards are visited once for the whole batch.
    pub fn count(&self, queries: &[Query]) -> Result<Vec<u64>> {
        let mut counts = vec![0; queries.len()];
        for number in 0..self.shard_count() {
            self.check_cancelled()?;
            let shard = self.shard(number)?;
            for (query, count) in queries.iter().zip(&mut counts) {
                *count += self.count_in(number, &shard, query)?;
            }
        }
        Ok(counts)
    }

    /// The matches that start in one shard.
    #[inline]
    fn count_in(&self, number: usize, shard: &Shard, query: &Query) -> Result<u64> {
        let within = Search::new(shard, query)?.map_or(Ok(0), |search| search.count())?;
        Ok(within + self.matches_across_seam(number, shard, query)?.len() as u64)
    }

    /// Fails once the progress callback has asked to stop.
    pub fn check_cancelled(&self) -> Result<()> {
        let progress = self.resources().progress.as_ref();
        if progress.is_some_and(|progress| progress.cancelled()) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
