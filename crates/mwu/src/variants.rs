//! Queries that find an expression in any inflection, and across what may stand between its words.

use std::sync::Arc;

use crate::{Index, Query, Result};

/// Reads the queries of one index as [`Index::extract`] counts expressions. It remembers the forms of the words that it
/// has met, within the budget. Threads may share one.
#[derive(Clone)]
pub struct Variants(Arc<mwu_expression::Variants>);

impl Index {
    /// What reads queries as expressions. It fails unless the index has the forms in view, and their lemmas and word
    /// classes. `tagset` is as in [`ExtractOptions`](crate::ExtractOptions).
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let queries = index.variants(None)?.widen(&index, vec![index.query("wind farms", false)?])?;
    /// assert!(index.count_all(&queries)?[0] >= index.count("wind farm")?);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn variants(&self, tagset: Option<&str>) -> Result<Variants> {
        let classes = self.core.snapshot().word_classes(tagset)?;
        Ok(Variants(Arc::new(mwu_expression::Variants::new(&self.core, &classes)?)))
    }
}

impl Variants {
    /// Makes each query match all its variants in `index`, which is the one that this came from. It reads the tokens of
    /// their words, and many queries at once cost less than each by itself.
    pub fn widen(&self, index: &Index, queries: Vec<Query>) -> Result<Vec<Query>> {
        self.0.widen(&index.core, queries)
    }

    /// As [`Index::query`], for a query that matches all its variants.
    pub fn query(&self, index: &Index, text: &str, keep_punctuation: bool) -> Result<Query> {
        Ok(self.widen(index, vec![index.query(text, keep_punctuation)?])?.remove(0))
    }
}
