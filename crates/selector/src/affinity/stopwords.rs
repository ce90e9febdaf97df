//! The words that bond with nothing.

use std::collections::BTreeSet;
use std::path::Path;

use mwu_corpus::{Encoding, Input, Lines};
use mwu_expression::{function_words, language};
use mwu_grammar::WordClasses;
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) enum Stopwords {
    /// In ascending order.
    Listed(Vec<WordId>),
    /// Whether each tag, by its id, is of a closed class. A word that has such a tag in most of its
    /// occurrences is a stop word, which is known only once its counts are summed.
    Closed(Vec<bool>),
}

impl Stopwords {
    /// The corpus's function words.
    pub fn usual(snapshot: &Snapshot, classes: &WordClasses) -> Result<Self> {
        if classes.name().is_some() {
            let of_tags = classes.by_index().iter().map(|classes| classes.is_closed());
            return Ok(Self::Closed([false].into_iter().chain(of_tags).collect()));
        }
        let listed = language(snapshot)?.map(|list| function_words(snapshot, &list)).transpose()?;
        Ok(Self::Listed(listed.into_iter().flatten().map(|(word, _)| word).collect()))
    }

    pub fn read(snapshot: &Snapshot, path: &Path, encoding: Encoding) -> Result<Self> {
        let mut lines = Lines::open(Input::Path(path.to_owned()), encoding)?;
        let (mut normaliser, mut ids) = (snapshot.normaliser(), BTreeSet::new());
        while let Some(line) = lines.next_line()? {
            for word in line.split_whitespace() {
                ids.extend(snapshot.word_id(normaliser.normalise(word))?);
            }
        }
        Ok(Self::Listed(Vec::from_iter(ids)))
    }

    pub fn lists(&self, word: WordId) -> bool {
        matches!(self, Self::Listed(words) if words.binary_search(&word).is_ok())
    }

    #[inline]
    pub fn is_closed(&self, tag: TagId) -> bool {
        matches!(self, Self::Closed(tags) if tags[usize::from(tag.0)])
    }
}
