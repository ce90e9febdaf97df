//! What the page says of the corpus and of the whole list: one line. It holds no path and no date.

use mwu_evidence::Facet;
use mwu_index_core::{Index, WordId};
use mwu_runtime::Result;
use mwu_selector::Sweep;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::page::Page;
use crate::{ReportOptions, Summary};

/// The most words whose text goes into a fingerprint.
const SAMPLE: u64 = 512;

/// What a browser knows a corpus by. It comes from the frequency of every word and the text of some, so it is
/// the same wherever the corpus lies and however its index is divided into shards. Stored decisions are filed
/// under it, so its definition must not change.
fn fingerprint(index: &Index) -> Result<String> {
    let (snapshot, step) = (index.snapshot(), index.info()?.vocabulary.div_ceil(SAMPLE).max(1));
    let (mut hash, mut sample) = (Xxh3::new(), Vec::<WordId>::new());
    snapshot.for_each_frequency(|word, freq| {
        hash.update(&freq.to_le_bytes());
        sample.extend(u64::from(word.0).is_multiple_of(step).then_some(word));
    })?;
    let spelled = snapshot.spell_words(sample.iter().copied(), usize::MAX)?.expect("there is no limit");
    sample.iter().for_each(|word| hash.update(spelled.get(word.0).as_bytes()));
    Ok(format!("{:016x}", hash.digest()))
}

/// What writing the other blocks has found.
pub(crate) struct About<'a> {
    pub summary: &'a Summary,
    pub columns: &'a [&'a str],
    pub later_ranks: &'a [u64],
    pub facets: &'a [Facet],
    pub sweep: Option<Sweep>,
}

pub(crate) fn write(index: &Index, options: &ReportOptions, about: About, page: &mut Page) -> Result<()> {
    let About { summary, columns, later_ranks, facets, sweep } = about;
    let totals = index.snapshot().totals();
    page.line(&json!({
        "title": options.title,
        "corpus": fingerprint(index)?,
        "tokens": totals.tokens,
        "documents": totals.documents,
        "tagged": index.snapshot().is_tagged(),
        "keeps_case": index.snapshot().keeps_case(),
        "folding": index.snapshot().folding(),
        "has_lemmas": index.snapshot().has_lemmas(),
        "has_lexicon": options.extract.lexicon.is_some(),
        "method": options.extract.method.name().to_string(),
        "columns": columns,
        "listed": summary.listed,
        "later_ranks": later_ranks,
        "total": summary.total,
        "notes": summary.notes.iter().map(|note| note.spelled(options.spelling)).collect::<Vec<_>>(),
        "facets": facets.iter().map(|facet| (facet.field.name(), &facet.values)).collect::<Vec<_>>(),
        "sweep": sweep,
    }))
}
