//! The index of a general corpus, with which frequencies are compared.

use std::path::Path;

use mwu_index_core::{Index, Query, QueryBatch};
use mwu_runtime::{Error, Opt, Result, message};

pub(crate) fn open(path: &Path, index: &Index) -> Result<Index> {
    let refuse =
        |problem: mwu_runtime::Message| Err(Error::Input(message!("{}: {}", path.display(), problem)));
    let reference = Index::open(path, index.resources())?;
    let (ours, theirs) = (index.snapshot(), reference.snapshot());
    if !theirs.has_view(ours.view()) {
        return refuse(message!(
            "only one of the corpus and the reference counts lemmas; build both with {}, or neither",
            Opt::Lemmas
        ));
    }
    if theirs.keeps_case() && !ours.keeps_case() {
        return refuse(message!(
            "the reference keeps case and the corpus does not; build it without {}",
            Opt::KeepCase
        ));
    }
    reference.with_view(ours.view())
}

/// The frequency of each unit, which is given as the words of our corpus and whether it may hold punctuation.
pub(crate) fn count<'a>(
    reference: &Index,
    units: impl Iterator<Item = (impl Iterator<Item = Option<&'a str>>, bool)>,
) -> Result<Vec<u64>> {
    let mut normaliser = reference.snapshot().normaliser();
    let mut batch = QueryBatch::default();
    for (words, keep_punctuation) in units {
        let words: Vec<_> = words.map(|word| Some(normaliser.normalise(word?).to_owned())).collect();
        batch.push(&Query::of_words(words.iter().map(Option::as_deref), keep_punctuation));
    }
    reference.count_batch(&batch)
}
