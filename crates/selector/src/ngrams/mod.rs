//! Every sequence that passes some thresholds, with no measure to select among them, and its keyness.

mod distinct;
mod list;

use std::path::PathBuf;
use std::sync::Arc;

use mwu_index_core::ngrams::{Partitions, Scope};
use mwu_index_core::{Condition, Excerpt, Index, MAX_WINDOW, Mask, Purpose};
use mwu_runtime::{Error, Job, Opt, Result, message};

use self::list::{Corpus, ListNgrams, Thresholds};
use crate::{Rows, reference};

/// A window also holds the word after its ngram.
const MAX_LENGTH: usize = MAX_WINDOW - 1;
const USUAL_LENGTHS: [usize; 2] = [2, 5];

/// Which sequences to list.
#[derive(Clone, Debug)]
pub struct NgramOptions {
    /// In tokens, a gap included, from 1 to 10. They are 2 and 5, unless one lies beyond what the other would be.
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub min_freq: u64,
    pub min_documents: u64,
    /// List phrase frames instead: sequences with any one word at one place within them.
    pub gaps: bool,
    /// Count tags instead of words.
    pub tags: bool,
    /// Treat punctuation as words, not as boundaries.
    pub keep_punctuation: bool,
    /// Another index. Only what is commoner here than there is listed, by its log-likelihood.
    pub reference: Option<PathBuf>,
    /// As `reference`, for the documents of the same index that meet these conditions.
    pub reference_where: Vec<Condition>,
    /// Only the first rows.
    pub top: Option<u64>,
}

impl Default for NgramOptions {
    fn default() -> Self {
        Self {
            min_length: None,
            max_length: None,
            min_freq: 2,
            min_documents: 1,
            gaps: false,
            tags: false,
            keep_punctuation: false,
            reference: None,
            reference_where: Vec::new(),
            top: None,
        }
    }
}

impl NgramOptions {
    fn lengths(&self) -> [usize; 2] {
        let [least, most] = USUAL_LENGTHS;
        let most = self.max_length.unwrap_or(most.max(self.min_length.unwrap_or(0)));
        [self.min_length.unwrap_or(least.min(most)), most]
    }

    fn compares(&self) -> bool {
        self.reference.is_some() || !self.reference_where.is_empty()
    }

    /// What a temporary index must hold for them.
    pub fn purpose(&self) -> Purpose {
        if self.tags { Purpose::OneView } else { Purpose::Words }.with_conditions(&self.reference_where)
    }

    /// The columns of the rows.
    pub fn columns(&self) -> Vec<&'static str> {
        let keyness =
            ["reference_freq", "log_likelihood", "log_ratio"].into_iter().filter(|_| self.compares());
        ["unit", "freq", "documents"]
            .into_iter()
            .chain(self.gaps.then_some("fillers"))
            .chain(keyness)
            .collect()
    }

    /// Refuses values that mean nothing, as a listing does, before an index is built.
    pub fn validate(&self) -> Result<()> {
        let [least, most] = self.lengths();
        let problem = if least == 0 || least > most || most > MAX_LENGTH {
            message!(
                "{} and {} must ascend from 1 to {MAX_LENGTH}, not from {least} to {most}",
                Opt::MinLength,
                Opt::MaxLength
            )
        } else if self.gaps && most < 3 {
            message!("a frame has a word on each side of its gap; give a {} of at least 3", Opt::MaxLength)
        } else if self.min_freq == 0 {
            message!("{} must be at least 1", Opt::MinFreq)
        } else {
            return reference::validate(self.reference.as_deref(), &self.reference_where);
        };
        Err(Error::Usage(problem))
    }

    fn masks(&self) -> Vec<Mask> {
        let [least, most] = self.lengths();
        let whole = (least..=most).map(Mask::contiguous);
        match self.gaps {
            true => whole.flat_map(|mask| (1..mask.span() - 1).map(move |gap| mask.without(gap))).collect(),
            false => whole.collect(),
        }
    }

    /// An index whose words are what is counted, and whether its punctuation is among those.
    fn sequence(&self, index: &Index) -> Result<(Index, bool)> {
        let Self { tags, keep_punctuation, .. } = *self;
        if tags && !index.snapshot().is_tagged() {
            return Err(Error::Input(message!(
                "{} needs a tagged corpus; name its language with {}, or tag it",
                Opt::Tags,
                Opt::Language
            )));
        }
        Ok(match tags || index.is_subcorpus() {
            true => (index.excerpt(Excerpt::Sequence { tags, keep_punctuation })?, true),
            false => (index.with_resources(index.resources()), keep_punctuation),
        })
    }
}

/// Lists the sequences of an index, the most frequent first, or with a reference the most key.
pub fn ngrams(index: &Index, options: &NgramOptions) -> Result<Rows> {
    options.validate()?;
    let reference = reference::open(options.reference.as_deref(), &options.reference_where, index)?;
    let reference = reference.map(|reference| options.sequence(&reference)).transpose()?;
    let own = options.sequence(index)?;
    let corpus = |(index, keep_punctuation): &(Index, bool)| Corpus {
        snapshot: Arc::new(index.snapshot().words_alone()),
        keep_punctuation: *keep_punctuation,
    };
    let (corpus, reference) = (corpus(&own), reference.as_ref().map(corpus));
    // A task that queries an index maps as much of it as its own memory holds.
    let start = if reference.is_some() { Job::new } else { Job::with_pool };
    let job = start(index.resources(), &index.scratch_parent())?;
    let NgramOptions { min_freq, min_documents, gaps, tags, top, .. } = *options;
    let has_documents = corpus.snapshot.totals().documents > 1;
    let scope = Scope {
        masks: options.masks(),
        // Words that are too rare read as one, and only if each of them occurs once does that tell their number.
        min_freq: if gaps { min_freq.min(2) } else { min_freq },
        keep_punctuation: corpus.keep_punctuation,
        stretch_size: (has_documents || gaps).then(|| corpus.words().max(1)),
        merger: None,
    };
    let sorted = {
        let (partitions, job) = Partitions::new(&job, &corpus.snapshot, scope)?;
        let thresholds = Thresholds { min_length: options.lengths()[0], min_freq, min_documents, top };
        let stage = ListNgrams { partitions, corpus, reference, thresholds, has_documents, gaps, tags };
        job.run(&stage, &stage.partitions.sizes())?
    };
    Rows::new(job, sorted, options.columns(), list::KEY_LEN, top, Vec::new())
}
