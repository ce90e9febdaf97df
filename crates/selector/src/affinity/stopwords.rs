//! The words that bond with nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mwu_corpus::{Encoding, Input, Lines, Normaliser};
use mwu_grammar::{FunctionWords, WordClasses, function_words};
use mwu_index_core::{Index, Snapshot, TagId, WordId};
use mwu_runtime::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::ExtractOptions;

#[derive(Serialize, Deserialize)]
pub(super) enum Stopwords {
    /// In ascending order.
    Listed(Vec<WordId>),
    /// Whether each tag, by its id, is of a closed class. A word that has such a tag in most of its
    /// occurrences is a stop word, which is known only once its counts are summed.
    Closed(Vec<bool>),
}

impl Stopwords {
    pub fn choose(index: &Index, options: &ExtractOptions) -> Result<Self> {
        match &options.stopwords {
            Some(path) => Self::read(index.snapshot(), path, options.parsed_list_encoding()?),
            None => Self::default_for(index),
        }
    }

    fn read(snapshot: &Snapshot, path: &Path, encoding: Encoding) -> Result<Self> {
        // The reader's advice names the flag for a corpus.
        let of_list = |error: mwu_corpus::Error| {
            Error::Input(error.to_string().replace(" --encoding", " --list-encoding"))
        };
        let mut lines = Lines::open(Input::Path(path.to_owned()), encoding).map_err(of_list)?;
        let (mut normaliser, mut ids) = (Normaliser::new(snapshot.keeps_case()), BTreeSet::new());
        while let Some(line) = lines.next_line().map_err(of_list)? {
            for word in line.split_whitespace() {
                ids.extend(snapshot.word_id(normaliser.normalise(word))?);
            }
        }
        Ok(Self::Listed(Vec::from_iter(ids)))
    }

    fn default_for(index: &Index) -> Result<Self> {
        let (snapshot, names) = (index.snapshot(), index.tagset()?.iter().map(|(_, name)| name));
        let classes = WordClasses::detect(&names.zip(snapshot.tag_counts()?).collect::<Vec<_>>(), None)?;
        if classes.name().is_some() {
            let of_tags = classes.by_index().iter().map(|classes| classes.is_closed());
            return Ok(Self::Closed([false].into_iter().chain(of_tags).collect()));
        }
        let mut ids = BTreeSet::new();
        for (word, _) in built_in_list(snapshot)?.into_iter().flat_map(|list| list.words) {
            // A corpus that keeps case has `The` and `THE` as well.
            let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
            let capitals =
                snapshot.keeps_case().then(|| [initial.to_uppercase() + rest, word.to_uppercase()]);
            for form in capitals.iter().flatten().map(String::as_str).chain([word]) {
                ids.extend(snapshot.word_id(form)?);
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

/// The function words of the corpus's language, if it has a list.
fn built_in_list(snapshot: &Snapshot) -> Result<Option<FunctionWords>> {
    // A dry run shows which words will be asked for, so that one pass over the vocabulary answers for all.
    // Queries would visit every shard for each, and leave mapped pages in the tasks' memory.
    let (mut frequencies, total) = (BTreeMap::new(), snapshot.size(false));
    let note = |word: &str| {
        frequencies.extend(snapshot.word_id(word)?.map(|id| (id, 0)));
        Ok(0)
    };
    function_words(note, total)?;
    snapshot.for_each_frequency(|id, count| {
        frequencies.entry(id).and_modify(|frequency| *frequency = count);
    })?;
    function_words(|word| Ok(snapshot.word_id(word)?.map_or(0, |id| frequencies[&id])), total)
}
