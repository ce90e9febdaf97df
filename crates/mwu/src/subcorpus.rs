//! Some of an index's documents, and counts by the values of a field.

use mwu_runtime::Opt;

use crate::{Condition, Index, Message, Query, Result, ValueCount};

impl Index {
    /// The documents that meet all `conditions`. Its queries and lists equal those of an index of only these, while
    /// [`info`](Self::info) and its kin still describe the whole. It fails if no document has a field or a value that
    /// they name.
    ///
    /// It reads those fields. A query then skips the other documents, and a list first copies the ids of these into a
    /// temporary index.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let part = index.subcorpus(&["folder=harbour".parse()?])?;
    /// assert_eq!(part.count("wind farm")?, 5);
    /// assert!(index.subcorpus(&["year>1900".parse()?]).is_err());
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn subcorpus(&self, conditions: &[Condition]) -> Result<Self> {
        Ok(self.with_core(self.core.select(conditions, Opt::Where)?))
    }

    /// What a user should know about a subcorpus: that it is empty, if it is.
    pub fn subcorpus_note(&self) -> Result<Option<Message>> {
        let is_empty = self.core.is_subcorpus() && self.core.selects_nothing()?;
        Ok(is_empty.then(|| crate::message!("No document meets all conditions of {}.", Opt::Where)))
    }

    /// Calls `each` with the place of each query, and its count under each value of `field`. Numbers and dates come in
    /// their order. It reads every occurrence, and once all words, for the sizes.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let mut total = 0;
    /// index.count_by(&[index.query("wind farm", false)?], "document", |_, count| Ok(total += count.freq))?;
    /// assert_eq!(total, 5);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn count_by(
        &self,
        queries: &[Query],
        field: &str,
        each: impl FnMut(usize, ValueCount) -> Result<()>,
    ) -> Result<()> {
        mwu_evidence::count_by(&self.core, queries, &self.core.snapshot().field(field, Opt::By)?, each)
    }
}
