use std::path::PathBuf;
use std::str::FromStr;

use mwu_corpus::Encoding;
use mwu_grammar::Pattern;
use mwu_index_core::{Index, MAX_WINDOW};
use mwu_runtime::{Error, IoContext, Result};
use serde::{Deserialize, Serialize};

use crate::{Kind, affinity, helas, ranked};

/// The columns that hold no number.
const TEXT_COLUMNS: [&str; 6] = ["unit", "tags", "kind", "spelling", "fillers", "lexicon"];

/// A way of selecting units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Every unit on one scale, by its shape, association, spread and independence.
    #[default]
    Ranked,
    /// Mutual Expectation of words and tags, with GenLocalMaxs (Dias 2003).
    Helas,
    /// Longest runs of neighbours that log-likelihood and t-score bond (Piao et al. 2006).
    Affinity,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["ranked", "helas", "affinity"][self as usize]
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [Self::Ranked, Self::Helas, Self::Affinity]
            .into_iter()
            .find(|method| method.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| "the methods are ranked, helas and affinity".into())
    }
}

/// The rows to keep, by what a lexicon says of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Only {
    Accepted,
    /// Neither accepted nor rejected.
    New,
}

/// What to extract. Whatever is left out takes the method's default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExtractOptions {
    pub method: Method,
    /// The weight of words against tags, from 0 to 1, for helas.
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
    /// A list of accepted and rejected units. Each that occurs has a row, and ranked learns from them.
    pub lexicon: Option<PathBuf>,
    /// The name of the encoding of those two files, where it is not UTF-8 and has no byte order mark.
    pub list_encoding: Option<String>,
    /// The index of a general corpus to compare with, for ranked.
    pub reference: Option<PathBuf>,
    /// The name of a built-in tagset, or a file that gives each tag its classes.
    pub tagset: Option<String>,
    /// Only units whose tags match this [`Pattern`].
    pub pattern: Option<String>,
    /// If there are any, only units of these kinds.
    pub kinds: Vec<Kind>,
    /// Needs a lexicon.
    pub only: Option<Only>,
    /// In words, without gaps.
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    /// A column to sort by, greatest first, before the score.
    pub sort: Option<String>,
    /// Only the first rows.
    pub top: Option<u64>,
}

impl ExtractOptions {
    /// The columns of the rows.
    pub fn columns(&self) -> Vec<&'static str> {
        let mut columns = match self.method {
            Method::Ranked => ranked::columns(self),
            Method::Helas => helas::COLUMNS.to_vec(),
            Method::Affinity => affinity::COLUMNS.to_vec(),
        };
        columns.extend(self.lexicon.as_ref().map(|_| "lexicon"));
        columns.extend(self.reference.iter().flat_map(|_| ["reference_freq", "keyness"]));
        columns
    }

    /// Whether any option leaves out some of the method's units.
    pub fn filters(&self) -> bool {
        let lengths = self.min_length.or(self.max_length);
        self.pattern.is_some()
            || !self.kinds.is_empty()
            || self.only.is_some()
            || lengths.is_some()
            || self.reference.is_some()
    }

    /// Refuses values that mean nothing. [`extract`](crate::extract) does so too, but an index may take
    /// hours to build first.
    pub fn validate(&self) -> Result<()> {
        self.validate_flags()?;
        self.validate_numbers().map_err(Error::Usage)?;
        self.pattern.as_deref().map(Pattern::parse).transpose()?;
        self.sort_column()?;
        self.parsed_list_encoding()?;
        // The files are not opened yet, since a pipe can be read only once.
        let files = [&self.stopwords, &self.lexicon, &self.reference].into_iter().flatten();
        files
            .filter(|path| path.as_os_str() != "-")
            .try_for_each(|path| path.metadata().at(path).map(drop))?;
        match self.reference.as_ref().filter(|path| !Index::exists(path)) {
            Some(path) => Err(Error::Input(format!(
                "{}: --reference needs an index; make one with `mwu-index build`",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn validate_flags(&self) -> Result<()> {
        use Method::{Affinity, Helas, Ranked};
        let owners: [(_, _, &[Method]); 6] = [
            ("--alpha", self.alpha.is_some(), &[Helas]),
            ("--gaps", self.gaps, &[Ranked, Helas]),
            ("--min-log-likelihood", self.min_log_likelihood.is_some(), &[Affinity]),
            ("--min-t-score", self.min_t_score.is_some(), &[Affinity]),
            ("--stopwords", self.stopwords.is_some(), &[Affinity]),
            ("--reference", self.reference.is_some(), &[Ranked]),
        ];
        let misplaced =
            owners.iter().find(|(_, is_given, owners)| *is_given && !owners.contains(&self.method));
        if let Some((flag, _, owners)) = misplaced {
            let (name, owner) = (self.method.name(), owners[0].name());
            return Err(Error::Usage(format!(
                "{flag} is no option of {name}; leave it out, or use --method {owner}"
            )));
        }
        if self.list_encoding.is_some() && self.stopwords.is_none() && self.lexicon.is_none() {
            let problem =
                "--list-encoding is the encoding of --stopwords or --lexicon; for a corpus, use --encoding";
            return Err(Error::Usage(problem.into()));
        }
        if self.only.is_some() && self.lexicon.is_none() {
            return Err(Error::Usage("--only needs --lexicon".into()));
        }
        if self.kinds.contains(&Kind::Frame) && !self.gaps {
            return Err(Error::Usage("--kind frame needs --gaps".into()));
        }
        Ok(())
    }

    fn validate_numbers(&self) -> Result<(), String> {
        let (windows, allowed): (_, fn(usize) -> bool) = match self.method {
            Method::Ranked => ("from 2 to 10", |window| window <= ranked::MAX_LENGTH),
            Method::Helas => ("3, 5, 7, 9 or 11", |window| window % 2 == 1),
            Method::Affinity => ("from 2 to 11", |_| true),
        };
        if let Some(window) =
            self.window.filter(|&window| !allowed(window) || !(2..=MAX_WINDOW).contains(&window))
        {
            return Err(format!("--window must be {windows} for {}, not {window}", self.method.name()));
        }
        if let Some(alpha) = self.alpha.filter(|alpha| !(0.0..=1.0).contains(alpha)) {
            return Err(format!("--alpha must be from 0 to 1, not {alpha}"));
        }
        if self.min_freq == Some(0) {
            return Err("--min-freq must be at least 1".into());
        }
        if let Some(least) = self.min_log_likelihood.filter(|least| !(0.0..f64::INFINITY).contains(least)) {
            return Err(format!("--min-log-likelihood must be a number from 0 up, not {least}"));
        }
        if let Some(least) = self.min_t_score.filter(|least| !least.is_finite()) {
            return Err(format!("--min-t-score must be a number, not {least}"));
        }
        match self.max_length.filter(|&most| most < self.min_length.unwrap_or(2).max(2)) {
            Some(most) => {
                Err(format!("--max-length must be at least 2 and at least --min-length, not {most}"))
            }
            None => Ok(()),
        }
    }

    /// The place of the column to sort by.
    pub(crate) fn sort_column(&self) -> Result<Option<usize>> {
        let Some(typed) = &self.sort else { return Ok(None) };
        let plain = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
        let columns = self.columns();
        let numbers = columns.iter().enumerate().filter(|(_, name)| !TEXT_COLUMNS.contains(name));
        match numbers.clone().find(|(_, name)| plain(name) == plain(typed)) {
            Some((place, _)) => Ok(Some(place)),
            None => {
                let names: Vec<&str> = numbers.map(|(_, &name)| name).collect();
                Err(Error::Usage(format!("--sort takes one of {} here, not {typed}", names.join(", "))))
            }
        }
    }

    /// The encoding of the lexicon and the stop words.
    pub fn parsed_list_encoding(&self) -> Result<Encoding> {
        let parsed = self.list_encoding.as_deref().map_or(Ok(Encoding::default()), str::parse);
        parsed.map_err(|problem| Error::Usage(format!("--list-encoding: {problem}")))
    }
}
