//! The methods, each with its own options and their defaults.

use std::path::{Path, PathBuf};

use mwu_index_core::{Condition, MAX_WINDOW, Purpose};
use mwu_runtime::{Error, Opt, Result, message};

/// A way of selecting units.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    /// Every unit on one scale, by its shape, association, spread and independence.
    Ranked(RankedOptions),
    /// Mutual Expectation of words and tags, with GenLocalMaxs (Dias 2003).
    Helas(HelasOptions),
    /// Longest runs of neighbours that log-likelihood and t-score bond (Piao et al. 2006).
    Affinity(AffinityOptions),
}

/// A [`Method`] without its options.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MethodName {
    #[default]
    Ranked,
    Helas,
    Affinity,
}

/// The options of [`Method::Ranked`].
#[derive(Clone, Debug, PartialEq)]
pub struct RankedOptions {
    /// The most words that a unit spans, from 2 to 10.
    pub window: usize,
    /// The fewest occurrences of a unit.
    pub min_freq: u64,
    /// The fewest documents that have a unit, unless a lexicon decides it.
    pub min_documents: u64,
    /// Also list frames, such as `either _ or`.
    pub gaps: bool,
    /// Give each form of an expression a row of its own, as an index without lemmas does.
    pub by_form: bool,
    /// List only noun phrases, and put those first whose words are commoner here than in general text.
    /// [`RankedOptions::terms`] has the other defaults that go with it.
    pub terms: bool,
    /// The index of a general corpus. Units that are commoner here than there come first.
    pub reference: Option<PathBuf>,
    /// As `reference`, for the documents of the same index that meet these conditions.
    pub reference_where: Vec<Condition>,
}

/// The longest unit of [`Method::Ranked`]. A window also holds the word after it.
const MAX_RANKED: usize = MAX_WINDOW - 1;

impl Default for RankedOptions {
    fn default() -> Self {
        Self {
            window: MAX_RANKED,
            min_freq: 2,
            min_documents: 1,
            gaps: false,
            by_form: false,
            terms: false,
            reference: None,
            reference_where: Vec::new(),
        }
    }
}

impl RankedOptions {
    /// The defaults for a list of terms, most of which a corpus has only once.
    pub fn terms() -> Self {
        Self { window: 6, min_freq: 1, terms: true, ..Self::default() }
    }
}

/// The options of [`Method::Helas`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HelasOptions {
    /// The weight of words against tags, from 0 to 1. A corpus without tags always has 1.
    pub alpha: f64,
    /// The most words that an ngram spans: 3, 5, 7, 9 or 11.
    pub window: usize,
    /// The fewest occurrences with which an ngram competes.
    pub min_freq: u64,
    /// Also list units with gaps. They compete either way.
    pub gaps: bool,
}

impl Default for HelasOptions {
    fn default() -> Self {
        Self { alpha: 0.5, window: 7, min_freq: 2, gaps: false }
    }
}

/// The options of [`Method::Affinity`].
#[derive(Clone, Debug, PartialEq)]
pub struct AffinityOptions {
    /// The width in which pairs are counted, from 2 to 11.
    pub window: usize,
    /// The fewest occurrences of a bonded pair.
    pub min_freq: u64,
    /// The least G² of a bond.
    pub min_log_likelihood: f64,
    /// The least t-score of a bond.
    pub min_t_score: f64,
    /// A file of words that bond with nothing. Without one, those are the corpus's function words.
    pub stopwords: Option<PathBuf>,
}

impl Default for AffinityOptions {
    fn default() -> Self {
        Self { window: 2, min_freq: 5, min_log_likelihood: 30.0, min_t_score: 1.65, stopwords: None }
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::Ranked(RankedOptions::default())
    }
}

impl Method {
    pub fn name(&self) -> MethodName {
        match self {
            Self::Ranked(_) => MethodName::Ranked,
            Self::Helas(_) => MethodName::Helas,
            Self::Affinity(_) => MethodName::Affinity,
        }
    }

    /// Whether it lists units with gaps.
    pub fn lists_gaps(&self) -> bool {
        matches!(
            self,
            Self::Ranked(RankedOptions { gaps: true, .. }) | Self::Helas(HelasOptions { gaps: true, .. })
        )
    }

    pub(crate) fn lists_terms(&self) -> bool {
        matches!(self, Self::Ranked(RankedOptions { terms: true, .. }))
    }

    /// What a temporary index must hold for it.
    pub fn purpose(&self) -> Purpose {
        match self {
            Self::Ranked(own) => Purpose::Extraction.with_conditions(&own.reference_where),
            Self::Helas(_) | Self::Affinity(_) => Purpose::OneView,
        }
    }

    pub(crate) fn reference(&self) -> Option<&Path> {
        if let Self::Ranked(options) = self { options.reference.as_deref() } else { None }
    }

    pub(crate) fn reference_where(&self) -> &[Condition] {
        if let Self::Ranked(options) = self { &options.reference_where } else { &[] }
    }

    pub(crate) fn compares(&self) -> bool {
        self.reference().is_some() || !self.reference_where().is_empty()
    }

    pub(crate) fn stopwords(&self) -> Option<&PathBuf> {
        if let Self::Affinity(options) = self { options.stopwords.as_ref() } else { None }
    }

    /// Refuses values that mean nothing.
    pub(crate) fn validate(&self) -> Result<()> {
        let (window, min_freq, is_allowed, allowed) = match *self {
            Self::Ranked(RankedOptions { window, min_freq, .. }) => {
                (window, min_freq, window <= MAX_RANKED, "from 2 to 10")
            }
            Self::Helas(HelasOptions { window, min_freq, .. }) => {
                (window, min_freq, window % 2 == 1, "3, 5, 7, 9 or 11")
            }
            Self::Affinity(AffinityOptions { window, min_freq, .. }) => {
                (window, min_freq, true, "from 2 to 11")
            }
        };
        Err(Error::Usage(match *self {
            _ if !is_allowed || !(2..=MAX_WINDOW).contains(&window) => {
                message!("{} must be {allowed} for {}, not {window}", Opt::Window, self.name())
            }
            Self::Helas(HelasOptions { alpha, .. }) if !(0.0..=1.0).contains(&alpha) => {
                message!("{} must be from 0 to 1, not {alpha}", Opt::Alpha)
            }
            _ if min_freq == 0 => message!("{} must be at least 1", Opt::MinFreq),
            Self::Affinity(AffinityOptions { min_log_likelihood: least, .. })
                if !(0.0..f64::INFINITY).contains(&least) =>
            {
                message!("{} must be a number from 0 up, not {least}", Opt::MinLogLikelihood)
            }
            Self::Affinity(AffinityOptions { min_t_score: least, .. }) if !least.is_finite() => {
                message!("{} must be a number, not {least}", Opt::MinTScore)
            }
            _ => return Ok(()),
        }))
    }
}

/// A method and its options as a user gives them: side by side, and most left out. Each field means what it does in
/// the options of the method.
#[derive(Clone, Debug, Default)]
pub struct MethodChoices {
    pub method: MethodName,
    pub window: Option<usize>,
    pub min_freq: Option<u64>,
    pub min_documents: Option<u64>,
    pub gaps: bool,
    pub by_form: bool,
    pub terms: bool,
    pub reference: Option<PathBuf>,
    pub reference_where: Vec<Condition>,
    pub alpha: Option<f64>,
    pub min_log_likelihood: Option<f64>,
    pub min_t_score: Option<f64>,
    pub stopwords: Option<PathBuf>,
}

/// What is to be explained.
#[derive(Clone, Debug)]
pub enum Explained {
    /// A score of [`Method::Ranked`].
    Rank(RankedOptions),
    /// An election of [`Method::Helas`].
    Election(crate::ExplainOptions),
}

impl MethodChoices {
    /// As [`resolve`](Self::resolve), for an explanation. `top` limits the taggings of an election.
    pub fn explained(self, top: Option<u64>) -> Result<Explained> {
        let method = self.resolve()?;
        method.validate()?;
        match method {
            Method::Ranked(options) => Ok(Explained::Rank(options)),
            Method::Helas(HelasOptions { alpha, window, min_freq, .. }) => {
                Ok(Explained::Election(crate::ExplainOptions { alpha, window, min_freq, top }))
            }
            Method::Affinity(_) => Err(Error::usage(message!(
                "affinity is not explained; use {}",
                Opt::Method.set_to(MethodName::Ranked)
            ))),
        }
    }

    /// Fills in the method's defaults, and refuses an option of another method.
    pub fn resolve(self) -> Result<Method> {
        use MethodName::{Affinity, Helas, Ranked};
        let Self {
            method,
            window,
            min_freq,
            gaps,
            by_form,
            terms,
            reference,
            reference_where,
            min_documents,
            alpha,
            min_log_likelihood,
            min_t_score,
            stopwords,
        } = self;
        let owners: [(_, _, &[MethodName]); 10] = [
            (Opt::Terms, terms, &[Ranked]),
            (Opt::ByForm, by_form, &[Ranked]),
            (Opt::Alpha, alpha.is_some(), &[Helas]),
            (Opt::Gaps, gaps, &[Ranked, Helas]),
            (Opt::MinLogLikelihood, min_log_likelihood.is_some(), &[Affinity]),
            (Opt::MinTScore, min_t_score.is_some(), &[Affinity]),
            (Opt::Stopwords, stopwords.is_some(), &[Affinity]),
            (Opt::Reference, reference.is_some(), &[Ranked]),
            (Opt::ReferenceWhere, !reference_where.is_empty(), &[Ranked]),
            (Opt::MinDocuments, min_documents.is_some(), &[Ranked]),
        ];
        if let Some((option, _, owners)) =
            owners.into_iter().find(|(_, is_given, owners)| *is_given && !owners.contains(&method))
        {
            let owner = Opt::Method.set_to(owners[0]);
            return Err(Error::Usage(message!(
                "{} is no option of {method}; leave it out, or use {}",
                option,
                owner
            )));
        }
        Ok(match method {
            Ranked => {
                let usual = if terms { RankedOptions::terms() } else { RankedOptions::default() };
                Method::Ranked(RankedOptions {
                    window: window.unwrap_or(usual.window),
                    min_freq: min_freq.unwrap_or(usual.min_freq),
                    gaps,
                    by_form,
                    terms,
                    reference,
                    reference_where,
                    min_documents: min_documents.unwrap_or(usual.min_documents),
                })
            }
            Helas => {
                let usual = HelasOptions::default();
                Method::Helas(HelasOptions {
                    alpha: alpha.unwrap_or(usual.alpha),
                    window: window.unwrap_or(usual.window),
                    min_freq: min_freq.unwrap_or(usual.min_freq),
                    gaps,
                })
            }
            Affinity => {
                let usual = AffinityOptions::default();
                Method::Affinity(AffinityOptions {
                    window: window.unwrap_or(usual.window),
                    min_freq: min_freq.unwrap_or(usual.min_freq),
                    min_log_likelihood: min_log_likelihood.unwrap_or(usual.min_log_likelihood),
                    min_t_score: min_t_score.unwrap_or(usual.min_t_score),
                    stopwords,
                })
            }
        })
    }
}

impl Method {
    /// Whether a row stands for all forms of an expression, if the index can tell them.
    pub fn merges_forms(&self) -> bool {
        matches!(self, Self::Ranked(own) if !own.by_form)
    }
}
