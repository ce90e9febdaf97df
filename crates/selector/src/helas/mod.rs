//! Dias (2003): Mutual Expectation of words and of tags, combined, and elected by GenLocalMaxs.
//!
//! `Count` writes every repeated word-tag ngram to a table. `election` then scores each and lets it meet
//! its competitors, and `List` spells out those that none has beaten.

mod election;
pub(crate) mod explain;
mod masks;
pub(crate) mod sweep;

use std::sync::Arc;

use mwu_index_core::ngrams::{
    Chunk, Ngram, Occurrences, Partitions, Scope, Table, TableParts, TableWriter, TagKey, Visitor,
};
use mwu_index_core::{Mask, Snapshot, TagId, Tags, WordId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, Stage, Tally, Workspace};
use serde::{Deserialize, Serialize};

use self::election::{Election, Rules};
use self::masks::Role;
use crate::listed::{Listed, Texts};
use crate::listing::Listing;
use crate::measures::log_combined;
use crate::row_writer::{RowWriter, RowWriterShares};
use crate::rows::Sorted;
use crate::{HelasOptions, Value};

pub(crate) const COLUMNS: &[&str] = &["unit", "tags", "freq", "score", "me_words", "me_tags"];

pub(crate) fn extract(
    job: &Job,
    listing: Arc<Listing>,
    options: &HelasOptions,
    keep_punctuation: bool,
) -> Result<Vec<Sorted>> {
    let election = elect(job, &listing.snapshot, options, keep_punctuation, &[options.alpha])?;
    let sizes = election.table.sizes();
    job.run(&List { election, listing }, &sizes)
}

/// Holds an election for each of `alphas`, from one count.
fn elect(
    job: &Job,
    snapshot: &Arc<Snapshot>,
    options: &HelasOptions,
    keep_punctuation: bool,
    alphas: &[f64],
) -> Result<Election> {
    let window = options.window;
    let rules = Arc::new(Rules {
        snapshot: snapshot.clone(),
        alphas: alphas.iter().map(|&alpha| if snapshot.is_tagged() { alpha } else { 1.0 }).collect(),
        window,
        keep_punctuation,
        roles: masks::roles(window, options.gaps),
    });
    let scope = Scope {
        masks: Mask::all(window).filter(|&mask| rules.role(mask) != Role::Unused).collect(),
        min_freq: options.min_freq,
        keep_punctuation,
        stretch_size: None,
    };
    let partitions = Partitions::write(job, snapshot, scope)?;
    let sizes = partitions.sizes();
    let parts = TableParts::new(job.workspace(), sizes.len());
    let chunks = job.run(&Count { partitions, rules: rules.clone(), table: parts.clone() }, &sizes)?;
    let table = Arc::new(Table::new(parts, chunks));
    Election::hold(job, rules, table)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Count {
    partitions: Partitions,
    rules: Arc<Rules>,
    table: TableParts,
}

struct Counter<'a> {
    rules: &'a Rules,
    min_freq: u64,
    taggings: Tally<{ size_of::<TagKey>() }>,
    table: TableWriter,
}

impl Visitor for Counter<'_> {
    #[inline]
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let role = self.rules.role(ngram.mask);
        let mut is_repeated = false;
        occurrences.for_each_tagging(&mut self.taggings, self.min_freq, |tags, freq| {
            is_repeated = true;
            if role == Role::Unused {
                return Ok(());
            }
            self.table.push(ngram, tags, occurrences.count(), |payload| {
                if role == Role::Listed {
                    payload.put_var(freq);
                }
            })
        })?;
        Ok(is_repeated)
    }
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count { WALK = Partitions, TAGGINGS = 1 / 8, TABLE = TableWriter });

impl Stage for Count {
    const STEP: &str = "Counting ngrams";
    const UNIT: &str = "words";
    type Report = Vec<Chunk>;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Vec<Chunk>> {
        let mut counter = Counter {
            rules: &self.rules,
            min_freq: self.partitions.scope().min_freq,
            taggings: Tally::new(workspace, workspace.share(Self::TAGGINGS)),
            table: TableWriter::new(&self.table, partition, workspace)?,
        };
        self.partitions.walk(partition, workspace, &mut counter)?;
        counter.table.finish()
    }
}

struct Elected {
    ngram: Ngram,
    tags: Tags,
    freq: u64,
    score: f64,
    log_expectations: [f64; 2],
}

impl Listed for Elected {
    fn words(&self) -> &[WordId] {
        &self.ngram.words[..self.ngram.mask.span()]
    }

    fn tags(&self) -> &[TagId] {
        &self.tags[..self.ngram.mask.span()]
    }

    fn rank(&self) -> f64 {
        self.score
    }

    fn cells(&self, _: &Texts, put: impl FnMut(Value)) {
        let [words, tags] = self.log_expectations.map(|log| Value::Number(log.exp()));
        let tags = if self.tags[0] == TagId::NONE { Value::Empty } else { tags };
        [Value::Count(self.freq), Value::Number(self.score), words, tags].into_iter().for_each(put);
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct List {
    election: Election,
    listing: Arc<Listing>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { WINNERS = Election, ROWS = RowWriterShares });

impl Stage for List {
    const STEP: &str = "Electing units";
    const UNIT: &str = "ngrams";
    type Report = Sorted;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<Sorted> {
        let rules = &self.election.rules;
        let mut rows = RowWriter::new(&self.listing, workspace)?;
        self.election.for_each_winner(chunk, workspace, |node, log_expectations @ [words, tags], _| {
            let (freq, score) =
                ({ node.payload }.take_var(), log_combined(words, tags, rules.alphas[0]).exp());
            rows.push(Elected { ngram: *node.ngram, tags: *node.tags, freq, score, log_expectations })
        })?;
        rows.finish()
    }
}
