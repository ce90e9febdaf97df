//! What to extract: a method, and the options that all methods share.

use std::path::{Path, PathBuf};

use mwu_corpus::Encoding;
use mwu_grammar::Pattern;
use mwu_runtime::{Error, IoContext, Opt, Result, message};
use serde::{Deserialize, Serialize};

use crate::{Kind, Method, affinity, helas, ranked, reference};

/// The columns that hold no number.
const TEXT_COLUMNS: [&str; 9] =
    ["unit", "tags", "kind", "spelling", "fillers", "forms", "category", "acronym", "lexicon"];

/// The rows to keep, by what a lexicon says of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Only {
    Accepted,
    /// Neither accepted nor rejected.
    New,
}

/// What to extract.
#[derive(Clone, Debug, Default)]
pub struct ExtractOptions {
    pub method: Method,
    /// Treat punctuation as words, not as boundaries.
    pub keep_punctuation: bool,
    /// A list of accepted and rejected units. Each that occurs has a row, and ranked learns from them.
    pub lexicon: Option<PathBuf>,
    /// The encoding of the lexicon and the stop words, where it is not UTF-8 and has no byte order mark.
    pub list_encoding: Option<Encoding>,
    /// The name of a built-in tagset, or a file that gives each tag its classes.
    pub tagset: Option<String>,
    /// Only units whose tags match this pattern, such as `(ADJ|NOUN)+ NOUN`.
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

impl From<Method> for ExtractOptions {
    fn from(method: Method) -> Self {
        Self { method, ..Self::default() }
    }
}

impl ExtractOptions {
    /// The columns of the rows.
    pub fn columns(&self) -> Vec<&'static str> {
        let mut columns = match &self.method {
            Method::Ranked(options) => ranked::columns(options),
            Method::Helas(_) => helas::COLUMNS.to_vec(),
            Method::Affinity(_) => affinity::COLUMNS.to_vec(),
        };
        columns.extend(self.lexicon.as_ref().map(|_| "lexicon"));
        columns.extend(["reference_freq", "keyness"].into_iter().filter(|_| self.method.compares()));
        columns
    }

    /// Whether any option leaves out some of the method's units.
    pub fn filters(&self) -> bool {
        self.pattern.is_some()
            || !self.kinds.is_empty()
            || self.only.is_some()
            || self.min_length.or(self.max_length).is_some()
            || self.method.compares()
            || matches!(&self.method, Method::Ranked(own) if own.min_documents > 1)
    }

    /// The files and the index that these options name. The tagset may be a name instead.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.certain_paths().map(PathBuf::from).chain(self.tagset.iter().map(PathBuf::from)).collect()
    }

    fn certain_paths(&self) -> impl Iterator<Item = &Path> {
        [self.method.stopwords().map(PathBuf::as_path), self.lexicon.as_deref(), self.method.reference()]
            .into_iter()
            .flatten()
    }

    /// Refuses values that mean nothing. An extraction does so too, but an index may take hours to build first.
    pub fn validate(&self) -> Result<()> {
        self.validate_combinations()?;
        self.method.validate()?;
        self.pattern.as_deref().map(Pattern::parse).transpose()?;
        self.sort_column()?;
        // The files are not opened yet, since a pipe can be read only once.
        (self.certain_paths().filter(|path| path.as_os_str() != "-"))
            .try_for_each(|path| path.metadata().at(path).map(drop))?;
        reference::validate(self.method.reference(), self.method.reference_where())
    }

    fn validate_combinations(&self) -> Result<()> {
        let too_short = self.max_length.filter(|&most| {
            most < self.min_length.unwrap_or(2).max(if self.method.lists_terms() { 1 } else { 2 })
        });
        let problem =
            if self.list_encoding.is_some() && self.method.stopwords().is_none() && self.lexicon.is_none() {
                message!(
                    "{} is the encoding of {} or {}; for a corpus, use {}",
                    Opt::ListEncoding,
                    Opt::Stopwords,
                    Opt::Lexicon,
                    Opt::Encoding
                )
            } else if self.only.is_some() && self.lexicon.is_none() {
                message!("{} needs {}", Opt::Only, Opt::Lexicon)
            } else if self.kinds.contains(&Kind::Frame) && !self.method.lists_gaps() {
                message!("{} needs {}", Opt::Kind.set_to(Kind::Frame.name()), Opt::Gaps)
            } else if self.method.lists_terms() && self.method.lists_gaps() {
                message!("a term has no gaps; leave out {} or {}", Opt::Gaps, Opt::Terms)
            } else if self.kinds.contains(&Kind::Word)
                && !(self.method.lists_terms() && self.min_length == Some(1))
            {
                message!(
                    "{} needs {} and {}",
                    Opt::Kind.set_to(Kind::Word.name()),
                    Opt::Terms,
                    Opt::MinLength.set_to(1)
                )
            } else if let Some(most) = too_short {
                message!("{} must be at least 2 and at least {}, not {most}", Opt::MaxLength, Opt::MinLength)
            } else {
                return Ok(());
            };
        Err(Error::Usage(problem))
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
                Err(Error::Usage(message!(
                    "{} takes one of {} here, not {typed}",
                    Opt::Sort,
                    names.join(", ")
                )))
            }
        }
    }

    /// The encoding in which to read the lexicon and the stop words.
    pub fn encoding_of_lists(&self) -> Encoding {
        self.list_encoding.unwrap_or_default().chosen_by(Opt::ListEncoding)
    }
}
