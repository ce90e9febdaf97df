//! The questions that an index answers about one sequence, and the α experiment.

use mwu_runtime::message;
use mwu_values::counted;

use crate::{
    Collocate, CollocateOptions, CollocateTotals, ConcordanceLine, ConcordanceOptions, ExplainOptions,
    Explanation, Index, Message, Purpose, Query, Result, Sweep, SweepOptions,
};

/// How to read the table of a [`Sweep`].
pub const SWEEP_NOTE: &str =
    "Each column is one α. The identical ratio is the units that two α share over those that only one has.";

impl Index {
    /// Reads a query: words, `_` for any one word, `word/TAG` and `/TAG`; `giv*`, `give|hand`, `{give}` for a lemma and
    /// `_{0,3}`; or tokens of CQL. Any [`Unit`](crate::Unit) as it prints is one. Unless `keep_punctuation` is set,
    /// nothing in it matches punctuation.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// assert_eq!(index.count("wind far*")?, index.count(r#"[word="wind"] [word="far.*"]"#)?);
    /// assert!(index.query("wind _{3,1} farm", false).is_err());
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn query(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        self.core.parse_query(text, keep_punctuation)
    }

    /// How often a [query](Self::query) matches. It searches the suffix arrays of each shard, which takes some
    /// microseconds a shard for adjacent words. Any other query looks at each occurrence of its rarest part.
    pub fn count(&self, query: &str) -> Result<u64> {
        Ok(self.count_all(&[self.query(query, false)?])?[0])
    }

    /// The count of each query, in one visit to each shard.
    pub fn count_all(&self, queries: &[Query]) -> Result<Vec<u64>> {
        self.core.count(queries)
    }

    /// Calls `each` with every occurrence of a query in its context, and returns their number. An error from `each`
    /// stops it.
    ///
    /// In corpus order, lines come as they are found. A sample first counts the occurrences, and a sort first reads
    /// them all.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let lines = index.concordance(&index.query("wind farm", false)?, &Default::default(), |line| {
    ///     println!("{}: {}", line.document, mwu::running_text(line.node.iter().chain(line.right.iter())));
    ///     Ok(())
    /// })?;
    /// assert_eq!(lines, 5);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn concordance(
        &self,
        query: &Query,
        options: &ConcordanceOptions,
        each: impl FnMut(ConcordanceLine) -> Result<()>,
    ) -> Result<u64> {
        mwu_evidence::concordance(&self.core, query, options, each)
    }

    /// Calls `each` with the words around a query or in its gaps, the strongest first. It reads every occurrence.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let mut fillers = Vec::new();
    /// index.collocates(&index.query("wind _", false)?, &Default::default(), |found| {
    ///     fillers.push((found.word.to_owned(), found.association.both));
    ///     Ok(())
    /// })?;
    /// assert!(fillers.contains(&("farm".into(), 5)));
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn collocates(
        &self,
        query: &Query,
        options: &CollocateOptions,
        each: impl FnMut(Collocate) -> Result<()>,
    ) -> Result<CollocateTotals> {
        mwu_evidence::collocates(&self.core, query, options, each)
    }

    /// Says why `helas` does or does not elect a sequence, for each of its taggings, and returns their number. It
    /// reads every occurrence and counts some competitors, but runs no extraction.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// index.explain(&index.query("in spite", false)?, &Default::default(), |verdict| {
    ///     assert!(!verdict.is_elected);
    ///     assert_eq!(verdict.competitor.unwrap().unit.to_string(), "in spite of");
    ///     Ok(())
    /// })?;
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn explain(
        &self,
        query: &Query,
        options: &ExplainOptions,
        each: impl FnMut(Explanation) -> Result<()>,
    ) -> Result<u64> {
        mwu_selector::explain(&self.core.standing_alone(Purpose::Queries)?, query, options, each)
    }

    /// Gives each factor of a unit's score under [`Method::Ranked`](crate::Method::Ranked), or says why it has no row.
    /// It takes about as long as an extraction.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let explanation = index.explain_rank(&index.query("wind farm", false)?, &Default::default())?;
    /// assert!(explanation.rank.is_some());
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn explain_rank(
        &self,
        query: &Query,
        options: &crate::RankedOptions,
    ) -> Result<crate::RankExplanation> {
        mwu_selector::explain_rank(&self.core.standing_alone(Purpose::Extraction)?, query, options)
    }

    /// Compares the lists of `helas` at several values of α, for about the cost of one extraction. The corpus must
    /// be tagged.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let sweep = index.sweep(&mwu::SweepOptions { alphas: vec![0.0, 1.0], ..Default::default() })?;
    /// assert!(sweep.shared[0][1] < sweep.units[0]);
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn sweep(&self, options: &SweepOptions) -> Result<Sweep> {
        mwu_selector::sweep(&self.core.standing_alone(Purpose::OneView)?, options)
    }
}

/// What a concordance of so many lines shows, in a sentence.
pub fn concordance_note(options: &ConcordanceOptions, lines: u64) -> Message {
    let occurrences = counted(lines, "occurrence");
    match () {
        () if options.top == Some(lines) => message!("The first {occurrences}."),
        () if options.sample == Some(lines) => {
            message!("A sample of {occurrences}, with seed {}.", options.seed)
        }
        () => message!("Found {occurrences}."),
    }
}

/// How many collocates were found, in a sentence.
pub fn collocates_note(totals: CollocateTotals) -> Message {
    message!(
        "Found {} in {}.",
        counted(totals.collocates, "collocate"),
        counted(totals.occurrences, "occurrence")
    )
}
