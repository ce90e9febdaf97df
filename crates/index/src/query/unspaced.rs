//! Queries in Chinese and other scripts without spaces, typed as they are written.
//!
//! The corpus may have been segmented by any tool, so its own words and counts decide the split.

use mwu_corpus::is_unspaced;
use mwu_runtime::Result;

use super::Query;
use crate::Index;

/// The most characters in a word that is tried.
const MAX_WORD: usize = 16;
/// The most splits that are kept for each prefix.
const MAX_SPLITS: usize = 8;

impl Index {
    /// The commonest way in which the corpus writes `text` as several words, unless it is commoner as one.
    pub(super) fn segment(&self, text: &str) -> Result<Option<Vec<String>>> {
        if text.is_ascii() || !text.contains(is_unspaced) {
            return Ok(None);
        }
        let ends: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        // For each prefix, the splits that occur, the commonest first. No other can start a match.
        let mut splits: Vec<Vec<Vec<&str>>> = vec![vec![Vec::new()]];
        for (length, &end) in ends.iter().enumerate().skip(1) {
            let extend = |start: usize| splits[start].iter().map(move |split| (split, start));
            let starts = (0..length).filter(|&start| start == 0 || length - start <= MAX_WORD);
            let candidates: Vec<Vec<&str>> = starts
                .flat_map(extend)
                .map(|(split, start)| [&split[..], &[&text[ends[start]..end]]].concat())
                .collect();
            let query = |words: &Vec<&str>| Query::of_words(words.iter().copied().map(Some), true);
            let counts = self.count(&candidates.iter().map(query).collect::<Vec<_>>())?;
            let mut found: Vec<_> =
                counts.into_iter().zip(candidates).filter(|&(count, _)| count > 0).collect();
            found.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
            splits.push(found.into_iter().take(MAX_SPLITS).map(|(_, split)| split).collect());
        }
        let best = splits.pop().and_then(|whole| whole.into_iter().next());
        Ok(best.filter(|words| words.len() > 1).map(|words| words.into_iter().map(String::from).collect()))
    }
}
