use mwu_runtime::{Error, Mention, Opt, Result, Spelling, message};
use mwu_selector::{ExtractOptions, Method, SweepOptions};

use crate::facets::MAX_FACETS;

const DEFAULT_UNITS: u64 = 20_000;
const DEFAULT_EXAMPLES: usize = 8;
/// These limits are the browser's, which holds the whole page in memory.
const MAX_UNITS: u64 = 100_000;
const MAX_EXAMPLES: usize = 100;
/// The most units times examples.
const MAX_LINES: u64 = 1_000_000;

/// What a page shows.
#[derive(Clone, Debug)]
pub struct ReportOptions {
    /// Without `top`, the first 20,000 are listed. So are those that the lexicon decides.
    pub extract: ExtractOptions,
    /// The most examples of each unit.
    pub examples: usize,
    /// The fields of its document that each example shows.
    pub fields: Vec<String>,
    /// The fields across whose values each unit is plotted, up to four. Without any, those with few values are.
    pub by: Vec<String>,
    /// Also show how the units of helas change with α. The corpus must be tagged.
    pub sweep: bool,
    /// The heading of the page.
    pub title: String,
    /// How the notes on the page write the options that they name.
    pub spelling: Spelling,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self {
            extract: Default::default(),
            examples: DEFAULT_EXAMPLES,
            fields: Vec::new(),
            by: Vec::new(),
            sweep: false,
            title: String::new(),
            spelling: Mention::as_field,
        }
    }
}

impl ReportOptions {
    /// Refuses values that mean nothing, as [`write`](crate::write) does, before an index is built.
    pub fn validate(&self) -> Result<()> {
        self.extract.validate()?;
        let (top, examples) = (self.top(), self.examples);
        let problem = if top > MAX_UNITS {
            message!(
                "{} must be at most {MAX_UNITS} for a page, not {top}; for a longer list, use `extract`",
                Opt::Top
            )
        } else if examples > MAX_EXAMPLES {
            message!(
                "{} must be at most {MAX_EXAMPLES}, not {examples}; for more, use `concordance`",
                Opt::Examples
            )
        } else if self.by.len() > MAX_FACETS {
            message!("{} takes up to {MAX_FACETS} fields", Opt::By)
        } else if top * examples as u64 > MAX_LINES {
            let most = MAX_LINES / examples as u64;
            message!(
                "a page holds {MAX_LINES} examples; with {}, use {} or less",
                Opt::Examples.set_to(examples),
                Opt::Top.set_to(most)
            )
        } else {
            return Ok(());
        };
        Err(Error::usage(problem))
    }

    pub(crate) fn top(&self) -> u64 {
        self.extract.top.unwrap_or(DEFAULT_UNITS)
    }

    /// The most decided units past the cut that get measures and examples. The page shows others by their words.
    pub(crate) fn most_later_rows(&self) -> usize {
        MAX_UNITS.min(MAX_LINES / self.examples.max(1) as u64) as usize
    }

    /// A decided unit may have any rank, so with a lexicon all rows are read.
    pub(crate) fn for_extract(&self) -> ExtractOptions {
        ExtractOptions { top: self.extract.lexicon.is_none().then(|| self.top()), ..self.extract.clone() }
    }

    pub(crate) fn for_sweep(&self) -> Option<SweepOptions> {
        let (method, usual) = (&self.extract.method, SweepOptions::default());
        // An option is passed on only where it means what it does to helas.
        let (window, min_freq) = match method {
            Method::Helas(own) => (own.window, own.min_freq),
            Method::Ranked(own) => (usual.window, own.min_freq),
            Method::Affinity(_) => (usual.window, usual.min_freq),
        };
        let (gaps, keep_punctuation) = (method.lists_gaps(), self.extract.keep_punctuation);
        self.sweep.then_some(SweepOptions { window, min_freq, gaps, keep_punctuation, ..usual })
    }
}
