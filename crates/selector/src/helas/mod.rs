//! Dias (2003): Mutual Expectation of words and of tags, combined, and elected by GenLocalMaxs.
//!
//! `count` counts every repeated ngram and leaves the counts as `notes` at its occurrences. `contests` walks the
//! corpus, scores each ngram once from those notes, and lets it meet its parts. What stands and what lost meet in
//! the `ballot`, and `List` spells out the winners. No gapped ngram is written unless it may be listed.

mod ballot;
mod batch;
mod contests;
mod count;
mod election;
pub(crate) mod explain;
mod giants;
mod lookup;
mod masks;
mod notes;
mod pairs;
mod rules;
pub(crate) mod sweep;
mod tag_scores;

use std::ops::RangeInclusive;
use std::sync::Arc;

use mwu_index_core::ngrams::{Ngram, Scope};
use mwu_index_core::{Mask, Snapshot, TagId, Tags, WordId};
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use self::ballot::{Ballot, Standing};
use self::masks::Role;
use self::rules::Rules;
use crate::listed::{Listed, Named, Texts};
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
    let rules = rules(&listing.snapshot, options, keep_punctuation, &listing.lengths, &[options.alpha]);
    let ballot = election::hold(job, &rules)?;
    let sizes = vec![1; ballot.boxes];
    job.run(&List { ballot, alpha: rules.alphas[0], listing }, &sizes)
}

/// The rules of one election for each of `alphas`, among the units whose number of words is in `lengths`.
fn rules(
    snapshot: &Arc<Snapshot>,
    options: &HelasOptions,
    keep_punctuation: bool,
    lengths: &RangeInclusive<usize>,
    alphas: &[f64],
) -> Arc<Rules> {
    let roles = masks::roles(options.window, options.gaps, lengths);
    let scope = Scope {
        masks: Mask::all(options.window).filter(|mask| roles[mask.index()] != Role::Unused).collect(),
        min_freq: options.min_freq,
        keep_punctuation,
        stretch_size: None,
        merger: None,
    };
    let alphas = alphas.iter().map(|&alpha| if snapshot.is_tagged() { alpha } else { 1.0 }).collect();
    Arc::new(Rules { snapshot: snapshot.clone(), alphas, scope, roles, is_terse: false })
}

struct Elected {
    ngram: Ngram,
    tags: Tags,
    freq: u64,
    score: f64,
    log_expectations: [f64; 2],
}

impl Named for Elected {
    fn words(&self) -> &[WordId] {
        &self.ngram.words[..self.ngram.mask.span()]
    }
}

impl Listed for Elected {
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
    ballot: Ballot,
    alpha: f64,
    listing: Arc<Listing>,
}

mwu_runtime::register!(List);
mwu_runtime::shares!(List { WINNERS = Ballot, ROWS = RowWriterShares });

impl Stage for List {
    const STEP: &str = "Electing units";
    const UNIT: &str = "parts";
    type Report = Sorted;

    fn run(&self, number: usize, workspace: &Workspace) -> Result<Sorted> {
        let mut rows = RowWriter::new(&self.listing, workspace)?;
        self.ballot.for_each_winner(number, workspace, |ngram, tags, Standing { freq, scores, .. }| {
            let score = log_combined(scores[0], scores[1], self.alpha).exp();
            rows.push(Elected { ngram, tags, freq, score, log_expectations: scores })
        })?;
        rows.finish()
    }
}
