//! The questions that an index answers about one sequence, and the α experiment.

use std::path::Path;

use mwu_corpus::Lines;
use mwu_runtime::message;
use mwu_values::counted;

use crate::{
    Collocate, CollocateOptions, CollocateTotals, ConcordanceLine, ConcordanceOptions, Encoding, Error,
    ExplainOptions, Explanation, Index, Message, Query, Result, Sweep, SweepOptions, Variants,
};

/// The bytes of queries that a [`Counter`] answers in one visit to each shard. Parsed, they take some 40 times more.
const BATCH: usize = 256 << 10;

/// How to read the table of a [`Sweep`].
pub const SWEEP_NOTE: &str =
    "Each column is one α. The identical ratio is the units that two α share over those that only one has.";

impl Index {
    /// Reads a query: words, `_` for any one word, `word/TAG`, and `/TAG` for any word with that tag. Any [`Unit`]
    /// as it prints is one. Unless `keep_punctuation` is set, nothing in it matches punctuation.
    ///
    /// [`Unit`]: crate::Unit
    pub fn query(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        self.core.parse_query(text, keep_punctuation)
    }

    /// How often a [query](Self::query) matches. It searches the suffix arrays of each shard, which takes some
    /// microseconds a shard for adjacent words.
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
        mwu_selector::explain(&self.core, query, options, each)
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
        mwu_selector::explain_rank(&self.core, query, options)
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
        mwu_selector::sweep(&self.core, options)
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

/// Counts any number of typed queries in batches, and so in a fixed amount of memory.
///
/// ```
/// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
/// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
/// let mut counts = Vec::new();
/// let mut counter = mwu::Counter::new(&index, false, |_text, _query, count| Ok(counts.push(count)));
/// ["wind farm", "farm wind"].into_iter().try_for_each(|text| counter.add(text))?;
/// counter.finish()?;
/// assert_eq!(counts, [5, 0]);
/// # Ok::<(), mwu::Error>(())
/// ```
pub struct Counter<'a, F> {
    index: &'a Index,
    keep_punctuation: bool,
    variants: Option<Variants>,
    each: F,
    texts: Vec<String>,
    queries: Vec<Query>,
    bytes: usize,
}

impl<'a, F: FnMut(&str, &Query, u64) -> Result<()>> Counter<'a, F> {
    /// `each` hears the text of every query, how it was read, and its count, in the order in which they are added.
    pub fn new(index: &'a Index, keep_punctuation: bool, each: F) -> Self {
        Self {
            index,
            keep_punctuation,
            variants: None,
            each,
            texts: Vec::new(),
            queries: Vec::new(),
            bytes: 0,
        }
    }

    /// With `variants`, each count is that of all variants of its query.
    pub fn with_variants(self, variants: Option<Variants>) -> Self {
        Self { variants, ..self }
    }

    /// Adds one query.
    pub fn add(&mut self, text: &str) -> Result<()> {
        self.push(text, self.index.query(text, self.keep_punctuation)?)
    }

    /// Adds a query for each line of a file, or of standard input for `-`.
    pub fn add_lines(&mut self, path: &Path, encoding: Encoding) -> Result<()> {
        let mut lines = Lines::open(path.into(), encoding)?;
        while let Some(line) = lines.next_line()? {
            let query = self.index.query(&line, self.keep_punctuation).map_err(|error| match error {
                Error::Usage(problem) => lines.error(problem).into(),
                other => other,
            })?;
            self.push(&line, query)?;
        }
        Ok(())
    }

    /// Answers the queries that still wait.
    pub fn finish(mut self) -> Result<()> {
        self.answer()
    }

    fn push(&mut self, text: &str, query: Query) -> Result<()> {
        self.texts.push(text.to_owned());
        self.queries.push(query);
        self.bytes += text.len() + 8;
        // A query with variants also holds the groups of its words.
        if self.bytes >= BATCH >> usize::from(self.variants.is_some()) { self.answer() } else { Ok(()) }
    }

    fn answer(&mut self) -> Result<()> {
        self.bytes = 0;
        if let Some(variants) = &self.variants {
            self.queries = variants.widen(self.index, std::mem::take(&mut self.queries))?;
        }
        let counts = self.index.count_all(&self.queries)?;
        let mut answers = self.texts.drain(..).zip(self.queries.drain(..)).zip(counts);
        answers.try_for_each(|((text, query), count)| (self.each)(&text, &query, count))
    }
}
