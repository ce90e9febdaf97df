//! The flags that say which units to extract.

use std::path::PathBuf;

use clap::Args;
use mwu::{Condition, Encoding, ExtractOptions, Kind, MethodChoices, MethodName, Only, Result};

use crate::args::one_of;

const FILTER: &str = "Filters and order";
const PUBLISHED: &str = "Published methods";

#[derive(Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// ranked puts the likeliest units first; helas is the method of Dias (2003), and affinity that of Piao et al. (2006)
    #[arg(long, default_value = "ranked", ignore_case = true, value_parser = one_of::<MethodName>())]
    method: MethodName,
    /// Most words that a unit spans [default: 10; for helas, 7]. For affinity, the width in which pairs are counted [default: 2]
    #[arg(long, value_name = "W")]
    window: Option<usize>,
    /// Least number of occurrences [default: 2; for affinity, 5 of each pair]
    #[arg(long, value_name = "N")]
    min_freq: Option<u64>,
    /// Least number of documents, which keeps one author's names and habits out [ranked]
    #[arg(long, value_name = "N")]
    min_documents: Option<u64>,
    /// Also list units with gaps, such as "either _ or"
    #[arg(long)]
    gaps: bool,
    /// Give each form of an expression a row of its own [ranked]
    #[arg(long)]
    by_form: bool,
    /// List the terms of a domain: noun phrases, also those seen once, ranked against general text. --min-length 1 adds single words [ranked]
    #[arg(long)]
    terms: bool,
    /// Treat punctuation as words, not as boundaries
    #[arg(long)]
    keep_punctuation: bool,
    /// Units that you have accepted or rejected: each is listed and marked, and ranked puts new ones like the accepted first
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// The index of a general corpus: units that are commoner here than there come first
    #[arg(long, value_name = "INDEX")]
    reference: Option<PathBuf>,
    /// As --reference, for the documents of this index that fit a condition; may be repeated
    #[arg(long, value_name = "COND")]
    reference_where: Vec<Condition>,
    /// What the tags mean: upos, penn, treetagger, brown, claws5, claws7, stts, pku, ctb or a file [default: what fits]
    #[arg(long, value_name = "NAME|FILE")]
    tagset: Option<String>,
    /// The encoding of --lexicon or --stopwords [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    list_encoding: Option<Encoding>,

    /// Only units whose tags match, such as '(ADJ|NOUN)+ NOUN', '!NUM+', piao or justeson-katz
    #[arg(long, value_name = "P", help_heading = FILTER)]
    pattern: Option<String>,
    /// Only these kinds, with commas between them
    #[arg(long, value_delimiter = ',', ignore_case = true, help_heading = FILTER)]
    #[arg(value_parser = one_of::<Kind>())]
    kind: Vec<Kind>,
    /// With --lexicon: only the units that it accepts, or only those that it has not decided
    #[arg(long, ignore_case = true, help_heading = FILTER)]
    #[arg(value_parser = one_of::<Only>())]
    only: Option<Only>,
    /// Only units of at least N words
    #[arg(long, value_name = "N", help_heading = FILTER)]
    min_length: Option<usize>,
    /// Only units of at most N words
    #[arg(long, value_name = "N", help_heading = FILTER)]
    max_length: Option<usize>,
    /// Sort by this column, greatest first, such as freq, npmi, log_likelihood, t_score or log_dice
    #[arg(long, value_name = "COLUMN", help_heading = FILTER)]
    sort: Option<String>,
    /// Only the first N rows
    #[arg(long, value_name = "N", help_heading = FILTER)]
    top: Option<u64>,

    /// For helas: weight of words against tags, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "A", allow_negative_numbers = true, help_heading = PUBLISHED)]
    alpha: Option<f64>,
    /// For affinity: least log-likelihood of a bond [default: 30]
    #[arg(long, value_name = "G2", allow_negative_numbers = true, help_heading = PUBLISHED)]
    min_log_likelihood: Option<f64>,
    /// For affinity: least t-score of a bond [default: 1.65]
    #[arg(long, value_name = "T", allow_negative_numbers = true, help_heading = PUBLISHED)]
    min_t_score: Option<f64>,
    /// For affinity: words that bond with nothing [default: the corpus's function words]
    #[arg(long, value_name = "FILE", help_heading = PUBLISHED)]
    stopwords: Option<PathBuf>,
}

impl SelectionArgs {
    pub fn options(&self) -> Result<ExtractOptions> {
        let choices = MethodChoices {
            method: self.method,
            window: self.window,
            min_freq: self.min_freq,
            gaps: self.gaps,
            by_form: self.by_form,
            terms: self.terms,
            reference: self.reference.clone(),
            reference_where: self.reference_where.clone(),
            min_documents: self.min_documents,
            alpha: self.alpha,
            min_log_likelihood: self.min_log_likelihood,
            min_t_score: self.min_t_score,
            stopwords: self.stopwords.clone(),
        };
        Ok(ExtractOptions {
            method: choices.resolve()?,
            keep_punctuation: self.keep_punctuation,
            lexicon: self.lexicon.clone(),
            list_encoding: self.list_encoding,
            tagset: self.tagset.clone(),
            pattern: self.pattern.clone(),
            kinds: self.kind.clone(),
            only: self.only,
            min_length: self.min_length,
            max_length: self.max_length,
            sort: self.sort.clone(),
            top: self.top,
        })
    }
}
