use mwu_index_core::MAX_WINDOW;
use mwu_runtime::{Error, Result};
use serde::{Deserialize, Serialize};

/// A way of selecting units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Mutual Expectation of words and tags, with GenLocalMaxs (Dias 2003).
    #[default]
    Helas,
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
    /// Only the first rows.
    pub top: Option<u64>,
}

impl ExtractOptions {
    /// Refuses values that mean nothing. [`extract`](crate::extract) does so too, but an index may take
    /// hours to build first.
    pub fn validate(&self) -> Result<()> {
        let refuse = |problem: String| Err(Error::Usage(problem));
        if let Some(alpha) = self.alpha.filter(|alpha| !(0.0..=1.0).contains(alpha)) {
            return refuse(format!("--alpha must be from 0 to 1, not {alpha}"));
        }
        if let Some(window) =
            self.window.filter(|window| window % 2 == 0 || !(3..=MAX_WINDOW).contains(window))
        {
            return refuse(format!("--window must be 3, 5, 7, 9 or 11 for helas, not {window}"));
        }
        if self.min_freq == Some(0) {
            return refuse("--min-freq must be at least 1".into());
        }
        Ok(())
    }
}
