use std::path::PathBuf;

use mwu_corpus::Encoding;
use mwu_index_core::MAX_WINDOW;
use mwu_runtime::{Error, IoContext, Result};
use serde::{Deserialize, Serialize};

/// A way of selecting units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Mutual Expectation of words and tags, with GenLocalMaxs (Dias 2003).
    #[default]
    Helas,
    /// Longest runs of neighbours that log-likelihood and t-score bond (Piao et al. 2006).
    Affinity,
}

/// What to extract. Whatever is left out takes the method's default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExtractOptions {
    pub method: Method,
    /// The weight of words against tags, from 0 to 1.
    pub alpha: Option<f64>,
    pub window: Option<usize>,
    pub min_freq: Option<u64>,
    /// Also list units with gaps.
    pub gaps: bool,
    pub keep_punctuation: bool,
    /// The least G² of a bond, for affinity.
    pub min_log_likelihood: Option<f64>,
    /// The least t-score of a bond, for affinity.
    pub min_t_score: Option<f64>,
    /// A file of words that bond with nothing, for affinity.
    pub stopwords: Option<PathBuf>,
    /// The name of the encoding of that file, where it is not UTF-8 and has no byte order mark.
    pub list_encoding: Option<String>,
    /// Only the first rows.
    pub top: Option<u64>,
}

impl ExtractOptions {
    /// Refuses values that mean nothing. [`extract`](crate::extract) does so too, but an index may take
    /// hours to build first.
    pub fn validate(&self) -> Result<()> {
        let refuse = |problem: String| Err(Error::Usage(problem));
        let (name, windows, allowed): (_, _, fn(usize) -> bool) = match self.method {
            Method::Helas => ("helas", "3, 5, 7, 9 or 11", |window| window % 2 == 1),
            Method::Affinity => ("affinity", "from 2 to 11", |_| true),
        };
        let is_affinity = self.method == Method::Affinity;
        let misplaced = [
            ("--alpha", self.alpha.is_some() && is_affinity, "helas"),
            ("--gaps", self.gaps && is_affinity, "helas"),
            ("--min-log-likelihood", self.min_log_likelihood.is_some() && !is_affinity, "affinity"),
            ("--min-t-score", self.min_t_score.is_some() && !is_affinity, "affinity"),
            ("--stopwords", self.stopwords.is_some() && !is_affinity, "affinity"),
        ];
        if let Some((flag, _, owner)) = misplaced.into_iter().find(|&(_, is_misplaced, _)| is_misplaced) {
            return refuse(format!("{flag} is no option of {name}; leave it out, or use --method {owner}"));
        }
        if let Some(alpha) = self.alpha.filter(|alpha| !(0.0..=1.0).contains(alpha)) {
            return refuse(format!("--alpha must be from 0 to 1, not {alpha}"));
        }
        if let Some(window) =
            self.window.filter(|&window| !allowed(window) || !(2..=MAX_WINDOW).contains(&window))
        {
            return refuse(format!("--window must be {windows} for {name}, not {window}"));
        }
        if self.min_freq == Some(0) {
            return refuse("--min-freq must be at least 1".into());
        }
        if let Some(least) = self.min_log_likelihood.filter(|least| !(0.0..f64::INFINITY).contains(least)) {
            return refuse(format!("--min-log-likelihood must be a number from 0 up, not {least}"));
        }
        if let Some(least) = self.min_t_score.filter(|least| !least.is_finite()) {
            return refuse(format!("--min-t-score must be a number, not {least}"));
        }
        if self.list_encoding.is_some() && self.stopwords.is_none() {
            return refuse(
                "--list-encoding is the encoding of --stopwords; for a corpus, use --encoding".into(),
            );
        }
        self.parsed_list_encoding()?;
        // The file is not opened yet, since a pipe can be read only once.
        self.stopwords.iter().try_for_each(|path| path.metadata().at(path).map(drop))
    }

    pub(crate) fn parsed_list_encoding(&self) -> Result<Encoding> {
        let parsed = self.list_encoding.as_deref().map_or(Ok(Encoding::default()), str::parse);
        parsed.map_err(|problem| Error::Usage(format!("--list-encoding: {problem}")))
    }
}
