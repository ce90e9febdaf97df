//! Another corpus, or another part of the same, with which frequencies are compared.

use std::path::Path;

use mwu_index_core::{Condition, Index, Query, QueryBatch};
use mwu_runtime::{Error, IoContext, Opt, Result, message};

/// What a query takes in its batch, with a word that no other has.
pub(crate) const QUERY_MEMORY: usize = 160;

pub(crate) fn validate(path: Option<&Path>, conditions: &[Condition]) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    if !conditions.is_empty() {
        return Err(Error::Usage(message!("give {} or {}, not both", Opt::Reference, Opt::ReferenceWhere)));
    }
    path.metadata().at(path)?;
    match Index::exists(path) {
        true => Ok(()),
        false => Err(Error::Input(message!(
            "{}: {} needs an index; make one with `mwu-index build`",
            path.display(),
            Opt::Reference
        ))),
    }
}

/// The index at `path`, or the subcorpus that `conditions` select from all of which `index` may be a part.
pub(crate) fn open(path: Option<&Path>, conditions: &[Condition], index: &Index) -> Result<Option<Index>> {
    if conditions.is_empty() {
        return path.map(|path| open_other(path, index)).transpose();
    }
    let part = index.whole()?.select(conditions, Opt::ReferenceWhere)?;
    match part.selects_nothing()? {
        true => Err(Error::Input(message!(
            "no document meets all conditions of {}; loosen them",
            Opt::ReferenceWhere
        ))),
        false => Ok(Some(part)),
    }
}

fn open_other(path: &Path, index: &Index) -> Result<Index> {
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
