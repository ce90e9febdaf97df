use mwu_runtime::{Error, Result};
use mwu_selector::{ExtractOptions, Method, SweepOptions};

pub const DEFAULT_UNITS: u64 = 20_000;
pub const DEFAULT_EXAMPLES: usize = 8;
/// These limits are the browser's, which holds the whole page in memory.
pub const MAX_UNITS: u64 = 100_000;
pub const MAX_EXAMPLES: usize = 100;
/// The most units times examples.
pub const MAX_LINES: u64 = 1_000_000;

/// What a page shows.
#[derive(Clone, Debug)]
pub struct ReportOptions {
    /// Without `top`, the first [`DEFAULT_UNITS`] are listed. So are those that the lexicon decides.
    pub extract: ExtractOptions,
    /// The most examples of each unit.
    pub examples: usize,
    /// Also show how the units of helas change with α. The corpus must be tagged.
    pub sweep: bool,
    pub title: String,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self { extract: Default::default(), examples: DEFAULT_EXAMPLES, sweep: false, title: String::new() }
    }
}

impl ReportOptions {
    /// Refuses values that mean nothing, as [`write`](crate::write) does, before an index is built.
    pub fn validate(&self) -> Result<()> {
        self.extract.validate()?;
        let (top, examples) = (self.top(), self.examples);
        let problem = if top > MAX_UNITS {
            format!(
                "--top must be at most {MAX_UNITS} for a page, not {top}; for a longer list, use `extract`"
            )
        } else if examples > MAX_EXAMPLES {
            format!("--examples must be at most {MAX_EXAMPLES}, not {examples}; for more, use `concordance`")
        } else if top * examples as u64 > MAX_LINES {
            let most = MAX_LINES / examples as u64;
            format!("a page holds {MAX_LINES} examples; with --examples {examples}, use --top {most} or less")
        } else {
            return Ok(());
        };
        Err(Error::Usage(problem))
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
        let ExtractOptions { method, window, min_freq, gaps, keep_punctuation, .. } = self.extract;
        self.sweep.then(|| SweepOptions {
            // To the other methods, these flags mean something else.
            window: window.filter(|_| method == Method::Helas),
            min_freq: min_freq.filter(|_| method != Method::Affinity),
            gaps,
            keep_punctuation,
            ..Default::default()
        })
    }
}
