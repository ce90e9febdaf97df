//! The one stage of a listing: it walks a partition, and sorts a row for each ngram.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use mwu_index_core::ngrams::{Ngram, Occurrences, Partitions, Visitor};
use mwu_index_core::{Index, Snapshot, WordId};
use mwu_runtime::bytes::{Put, descending};
use mwu_runtime::{Result, Sorter, Stage, Workspace};
use mwu_values::{Unit, Value};
use serde::{Deserialize, Serialize};

use super::distinct::Distinct;
use crate::batches::Batches;
use crate::listed::{Named, Texts};
use crate::measures::{Contingency, log_ratio};
use crate::reference;
use crate::rows::Sorted;

/// A row sorts by its frequency or its keyness, and then by when it was found, which is in the order of the words.
pub(super) const KEY_LEN: usize = 16;
/// The low bits of that second number count the rows of a partition.
const ROW_BITS: u32 = 40;
/// Where no more rows than this are wanted, those that cannot be among them are never spelled.
const MAX_SHORT_LIST: u64 = 10_000;

/// An index whose words are counted.
#[derive(Serialize, Deserialize)]
pub(super) struct Corpus {
    pub snapshot: Arc<Snapshot>,
    pub keep_punctuation: bool,
}

impl Corpus {
    pub fn words(&self) -> u64 {
        self.snapshot.size(self.keep_punctuation)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Thresholds {
    pub min_length: usize,
    pub min_freq: u64,
    pub min_documents: u64,
    pub top: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListNgrams {
    pub partitions: Partitions,
    pub corpus: Corpus,
    pub reference: Option<Corpus>,
    pub thresholds: Thresholds,
    /// Whether there is more than one.
    pub has_documents: bool,
    pub gaps: bool,
    /// Whether the words are tags, which are printed as a query has them.
    pub tags: bool,
}

mwu_runtime::register!(ListNgrams);
mwu_runtime::shares!(ListNgrams {
    WALK = Partitions,
    DOCUMENTS = 1 / 32,
    FILLERS = 1 / 32,
    BATCHES = 1 / 16,
    QUERIES = 1 / 32,
    REFERENCE = 7 / 32,
    SORTER = 1 / 8,
});

struct Found {
    ngram: Ngram,
    freq: u64,
    documents: u64,
    fillers: u64,
}

impl Named for Found {
    fn words(&self) -> &[WordId] {
        &self.ngram.words[..self.ngram.mask.span()]
    }
}

struct Writer<'a> {
    stage: &'a ListNgrams,
    reference: Option<(&'a Corpus, Index)>,
    queries: usize,
    sorter: Sorter,
    unit: Unit,
    /// The second number of the next row's key.
    next: u64,
    rows: u64,
}

impl Writer<'_> {
    fn write(&mut self, all: &[Found], texts: &Texts) -> Result<()> {
        let Some((other, reference)) = self.reference.take() else {
            return all.iter().try_for_each(|found| self.push(found, texts, !found.freq, &[]));
        };
        let (here, there) = (self.stage.corpus.words(), other.words());
        for some in all.chunks(self.queries) {
            let units = some
                .iter()
                .map(|found| (found.words().iter().map(|&word| texts.word(word)), other.keep_punctuation));
            let counts = reference::count(&reference, units)?;
            for (found, count) in some.iter().zip(counts) {
                if u128::from(found.freq) * u128::from(there) > u128::from(count) * u128::from(here) {
                    let table = Contingency {
                        both: found.freq,
                        first: found.freq + count,
                        second: here,
                        total: here + there,
                    };
                    let (keyness, ratio) =
                        (table.log_likelihood(), log_ratio(found.freq, here, count, there));
                    self.push(
                        found,
                        texts,
                        descending(keyness),
                        &[Value::Count(count), Value::Number(keyness), Value::Number(ratio)],
                    )?;
                }
            }
        }
        self.reference = Some((other, reference));
        Ok(())
    }

    #[inline]
    fn push(&mut self, found: &Found, texts: &Texts, key: u64, keyness: &[Value]) -> Result<()> {
        let words = found.words().iter().map(|&word| texts.word(word));
        match self.stage.tags {
            true => self.unit.set(words.map(|tag| tag.map(|tag| format!("/{tag}")))),
            false => self.unit.set(words),
        }
        (self.next, self.rows) = (self.next + 1, self.rows + 1);
        self.sorter.push(|record| {
            record.put_u64(key);
            record.put_u64(self.next);
            Value::Unit(self.unit.as_ref()).put(record);
            Value::Count(found.freq).put(record);
            Value::Count(found.documents).put(record);
            if self.stage.gaps {
                Value::Count(found.fillers).put(record);
            }
            keyness.iter().for_each(|value| value.put(record));
        })
    }
}

struct Lister<'a> {
    stage: &'a ListNgrams,
    documents: Distinct,
    fillers: Distinct,
    /// For a short list, its length and the greatest frequencies so far.
    best: Option<(usize, BinaryHeap<Reverse<u64>>)>,
    batches: Batches<'a, Found>,
    writer: Writer<'a>,
}

impl Lister<'_> {
    /// Whether a row with this frequency may be among the first. Of equal ones, the earlier come first.
    fn may_be_shown(&mut self, freq: u64) -> bool {
        let Some((len, best)) = &mut self.best else { return true };
        if best.len() == *len && best.peek().is_none_or(|least| least.0 >= freq) {
            return false;
        }
        best.push(Reverse(freq));
        if best.len() > *len {
            best.pop();
        }
        true
    }

    fn count_documents(&mut self, occurrences: &Occurrences) -> Result<u64> {
        if !self.stage.has_documents {
            return Ok(1);
        }
        occurrences.for_each(|window| self.documents.add(window.place().document))?;
        self.documents.finish()
    }

    fn count_fillers(&mut self, gap: usize, occurrences: &Occurrences) -> Result<u64> {
        let mut rare = 0;
        occurrences.for_each(|window| {
            rare += u64::from(window.word(gap) == WordId::RARE);
            if window.word(gap) == WordId::RARE {
                Ok(())
            } else {
                self.fillers.add(window.word(gap).0.into())
            }
        })?;
        Ok(rare + self.fillers.finish()?)
    }
}

impl Visitor for Lister<'_> {
    #[inline]
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let (Thresholds { min_length, min_freq, min_documents, .. }, freq) =
            (self.stage.thresholds, occurrences.count());
        let is_listed = ngram.mask.span() >= min_length && ngram.mask.is_contiguous() != self.stage.gaps;
        if freq < min_freq.max(min_documents) || !is_listed {
            return Ok(freq >= min_freq.max(min_documents));
        }
        let known = (min_documents > 1).then(|| self.count_documents(occurrences)).transpose()?;
        if known.is_some_and(|documents| documents < min_documents) {
            return Ok(false);
        }
        if !self.may_be_shown(freq) {
            self.writer.rows += 1;
            return Ok(true);
        }
        let documents = known.map_or_else(|| self.count_documents(occurrences), Ok)?;
        let fillers = if self.stage.gaps {
            self.count_fillers(ngram.mask.0.trailing_ones() as usize, occurrences)?
        } else {
            0
        };
        let found = Found { ngram: *ngram, freq, documents, fillers };
        self.batches.push(found, &mut |all, texts| self.writer.write(all, texts)).map(|()| true)
    }
}

impl Stage for ListNgrams {
    const STEP: &str = "Counting";
    const UNIT: &str = "words";
    type Report = Sorted;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Sorted> {
        let snapshot = &self.corpus.snapshot;
        let open =
            |other: &Corpus| Index::for_counts(other.snapshot.clone(), workspace.share(Self::REFERENCE));
        let top = self.thresholds.top.filter(|&top| top <= MAX_SHORT_LIST && self.reference.is_none());
        // A shard may end with the start of a document that has no token.
        let documents = snapshot.totals().documents + snapshot.shard_sizes().len() as u64 + 1;
        let fillers = if self.gaps { snapshot.word_limit() } else { 0 };
        let mut lister = Lister {
            stage: self,
            documents: Distinct::new(documents, workspace.share(Self::DOCUMENTS), workspace),
            fillers: Distinct::new(fillers.into(), workspace.share(Self::FILLERS), workspace),
            best: top.map(|top| (top as usize, BinaryHeap::new())),
            batches: Batches::new(snapshot, workspace.share(Self::BATCHES)),
            writer: Writer {
                stage: self,
                reference: self.reference.as_ref().map(|other| (other, open(other))),
                queries: workspace.share(Self::QUERIES).div_ceil(reference::QUERY_MEMORY),
                sorter: Sorter::new(workspace, workspace.share(Self::SORTER)),
                unit: Unit::default(),
                next: (partition as u64) << ROW_BITS,
                rows: 0,
            },
        };
        self.partitions.walk(partition, workspace, &mut lister)?;
        let Lister { mut batches, mut writer, .. } = lister;
        batches.flush(&mut |all, texts| writer.write(all, texts))?;
        Ok(Sorted { runs: writer.sorter.finish()?, rows: writer.rows })
    }
}
