//! The frequency of any sequence of words, tags and gaps.

mod parse;
mod seam;
mod search;
mod unspaced;

use mwu_runtime::Result;

use self::search::Search;
use crate::Index;
use crate::store::shard::{Class, Entry};

/// What one token of a match must be. With neither a word nor a tag, it is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    /// The dictionary entry of the word.
    pub word: Option<Entry>,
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
    caveat: Option<String>,
}

impl Query {
    /// Words that are normalised as the corpus was, where `None` is a gap.
    pub fn of_words<'a>(words: impl IntoIterator<Item = Option<&'a str>>, keep_punctuation: bool) -> Self {
        let slots = words.into_iter().map(|word| word.map(Slot::of_word).unwrap_or_default()).collect();
        Self { slots, keep_punctuation, caveat: None }
    }

    /// Why the query may not mean what its author thinks.
    pub fn caveat(&self) -> Option<&str> {
        self.caveat.as_deref()
    }
}

impl Index {
    /// How often each query matches. Shards are visited once for the whole batch.
    pub fn count(&self, queries: &[Query]) -> Result<Vec<u64>> {
        let mut counts = vec![0; queries.len()];
        for number in 0..self.snapshot().manifest.shards.len() {
            let shard = self.shard(number)?;
            for (query, count) in queries.iter().zip(&mut counts) {
                *count += Search::new(&shard, query)?.map_or(Ok(0), |search| search.count())?;
                *count += self.matches_across_seam(number, &shard, query)?.len() as u64;
            }
        }
        Ok(counts)
    }
}
