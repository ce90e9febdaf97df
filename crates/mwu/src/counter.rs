//! Counts any number of typed queries.

use std::path::Path;

use mwu_corpus::Lines;
use mwu_runtime::Opt;

use crate::{Encoding, Error, Index, Query, Result, Value, ValueCount, Variants};

/// The bytes of queries that are answered in one visit to each shard.
const BATCH: usize = 256 << 10;
/// A parsed query takes about so many times its text.
const GROWTH: usize = 40;

/// One answer of a [`Counter`].
#[derive(Clone, Copy, Debug)]
pub struct Counted<'a> {
    /// The query as it was typed.
    pub text: &'a str,
    /// How it was read.
    pub query: &'a Query,
    /// How often it matches.
    pub freq: u64,
    /// Where the counter goes [by a field](Counter::by), the value that this answer is for.
    pub by: Option<ValueCount<'a>>,
}

impl<'a> Counted<'a> {
    /// The answer as a row under [`Index::count_columns`].
    pub fn cells(self) -> impl Iterator<Item = Value<'a>> {
        let value = self.by.map(|by| if by.value.is_empty() { Value::Empty } else { Value::Text(by.value) });
        let rate = self.by.map(|by| Value::Number(by.per_million()));
        [Some(Value::Text(self.text)), value, Some(Value::Count(self.freq)), rate].into_iter().flatten()
    }
}

/// Counts typed queries in batches, and so in a fixed amount of memory.
///
/// ```
/// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
/// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
/// let mut counts = Vec::new();
/// let mut counter = mwu::Counter::new(&index, false, |counted| Ok(counts.push(counted.freq)));
/// ["wind farm", "farm wind"].into_iter().try_for_each(|text| counter.add(text))?;
/// counter.finish()?;
/// assert_eq!(counts, [5, 0]);
/// # Ok::<(), mwu::Error>(())
/// ```
pub struct Counter<'a, F> {
    index: &'a Index,
    keep_punctuation: bool,
    variants: Option<Variants>,
    field: Option<&'a str>,
    each: F,
    texts: Vec<String>,
    queries: Vec<Query>,
    bytes: usize,
}

impl Index {
    /// The header of a table of [`Counted`] rows. It fails if no document has the field `by`.
    pub fn count_columns(&self, by: Option<&str>) -> Result<Vec<String>> {
        let Some(field) = by else { return Ok(vec!["query".into(), "freq".into()]) };
        let field = self.core.snapshot().field(field, Opt::By)?;
        let own = ["query", "freq", "per_million"];
        let name =
            if own.contains(&field.name()) { format!("field:{}", field.name()) } else { field.name().into() };
        Ok(vec![own[0].into(), name, own[1].into(), own[2].into()])
    }
}

impl<'a, F: FnMut(Counted) -> Result<()>> Counter<'a, F> {
    /// `each` hears the answers in the order in which their queries are added.
    pub fn new(index: &'a Index, keep_punctuation: bool, each: F) -> Self {
        let (texts, queries) = (Vec::new(), Vec::new());
        Self { index, keep_punctuation, variants: None, field: None, each, texts, queries, bytes: 0 }
    }

    /// With `variants`, each count is that of all variants of its query.
    pub fn with_variants(self, variants: Option<Variants>) -> Self {
        Self { variants, ..self }
    }

    /// With a `field`, each query has an answer for each of its values, as in [`Index::count_by`].
    pub fn by(self, field: Option<&'a str>) -> Self {
        Self { field, ..self }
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
        self.bytes += text.len() + 8 + query.pattern_memory() / GROWTH;
        self.texts.push(text.to_owned());
        self.queries.push(query);
        // A query with variants also holds the groups of its words.
        if self.bytes >= BATCH >> usize::from(self.variants.is_some()) { self.answer() } else { Ok(()) }
    }

    fn answer(&mut self) -> Result<()> {
        let Self { index, variants, field, each, texts, queries, .. } = self;
        if let Some(variants) = variants {
            *queries = variants.widen(index, std::mem::take(queries))?;
        }
        let mut give = |place: usize, freq, by: Option<ValueCount>| {
            each(Counted { text: &texts[place], query: &queries[place], freq, by })
        };
        match field {
            Some(field) => {
                index.count_by(queries, field, |place, count| give(place, count.freq, Some(count)))?
            }
            None => {
                (0..).zip(index.count_all(queries)?).try_for_each(|(place, freq)| give(place, freq, None))?
            }
        }
        texts.clear();
        queries.clear();
        self.bytes = 0;
        Ok(())
    }
}
