//! From an index to a list of units.

use std::path::Path;

use mwu_runtime::{Opt, message};
use mwu_selector::Rows;
use mwu_values::counted;

use crate::{
    BuildOptions, ExtractOptions, Index, Input, Language, Message, NgramOptions, Query, Resources, Result,
    RowSink, Sources, TableFile, Target, Terms, UnitRow,
};

/// A list of units, best first. Its rows wait in scratch files, and are merged as they are read.
pub struct Units {
    rows: Rows,
    /// What a row is.
    noun: &'static str,
    is_filtered: bool,
    sources: Sources,
    /// Dropped after the rows, whose files may lie among those of a temporary index.
    index: Index,
}

/// Goes from a corpus to its units, through a temporary index in the current folder or in the `temp_dir` of
/// `resources`. It costs what [`Index::build`] and [`Index::extract`] do.
///
/// ```
/// use mwu::{Input, Resources};
///
/// let text = Input::Stream("notes".into(), Box::new(&b"green/JJ tea/NN\nmore/JJR green/JJ tea/NN\n"[..]));
/// let resources = Resources { temp_dir: Some(std::env::temp_dir()), ..Resources::default() };
/// let mut units = mwu::extract([text], &Default::default(), &Default::default(), &resources)?;
/// assert_eq!(units.next_row()?.unwrap().unit().to_string(), "green tea");
/// # Ok::<(), mwu::Error>(())
/// ```
pub fn extract(
    inputs: impl IntoIterator<Item: Into<Input>>,
    building: &BuildOptions,
    options: &ExtractOptions,
    resources: &Resources,
) -> Result<Units> {
    options.validate()?;
    Index::temporary_for(options.method.purpose(), inputs, ".", building, resources)?.extract(options)
}

impl Index {
    /// Finds the multiword units. All rows are found and sorted before it returns, whatever `top` is.
    ///
    /// It makes a few passes over the corpus, on all threads or on the cluster. What does not fit the budget goes to
    /// scratch files beside the index.
    ///
    /// ```
    /// use mwu::{ExtractOptions, HelasOptions, Method};
    ///
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let method = Method::Helas(HelasOptions { gaps: true, ..Default::default() });
    /// let mut units = index.extract(&ExtractOptions { method, min_length: Some(3), ..Default::default() })?;
    /// let best = units.next_row()?.unwrap();
    /// assert!(best.unit().words().flatten().count() >= 3 && best.get("me_tags").is_some());
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn extract(&self, options: &ExtractOptions) -> Result<Units> {
        Ok(Units {
            rows: mwu_selector::extract(&self.core, options)?,
            noun: "unit",
            is_filtered: options.filters(),
            sources: self.sources().clone().with(options.paths()),
            index: self.with_resources(self.resources()),
        })
    }

    /// Lists every sequence that passes the thresholds, the most frequent first, with the columns `unit`, `freq` and
    /// `documents`. With a reference it lists keywords and key ngrams.
    ///
    /// It makes one pass over the suffix arrays, on all threads or on the cluster, and sorts the rows within the budget.
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let index = mwu::Index::temporary([corpus], std::env::temp_dir(), &Default::default(), &Default::default())?;
    /// let mut words = index.ngrams(&mwu::NgramOptions { max_length: Some(1), ..Default::default() })?;
    /// let commonest = words.next_row()?.unwrap();
    /// assert_eq!((&*commonest.unit().to_string(), commonest.freq()), ("the", index.count("the")?));
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn ngrams(&self, options: &NgramOptions) -> Result<Units> {
        Ok(Units {
            rows: mwu_selector::ngrams(&self.core, options)?,
            noun: if options.gaps { "frame" } else { "ngram" },
            is_filtered: false,
            sources: self.sources().clone().with(&options.reference),
            index: self.with_resources(self.resources()),
        })
    }

    /// What TBX says of this corpus's units. Where the index records no language, it is told from some hundreds of its words.
    pub fn terms(&self) -> Result<Terms> {
        let snapshot = self.core.snapshot();
        let recorded = snapshot.language();
        let language = match recorded {
            Language::UNDETERMINED => mwu_expression::language(snapshot)?
                .map(|list| list.language)
                .or(snapshot.is_korean()?.then_some("ko")),
            _ => Some(recorded.code()),
        };
        let spacing = snapshot.has_spacing().then(|| -> mwu_values::Spacing {
            let index = self.core.with_resources(&Resources { progress: None, ..self.resources().clone() });
            std::sync::Arc::new(move |unit, spelling| {
                let words: Vec<_> = unit.words().collect();
                let query = Query::of_words(words.iter().map(Option::as_deref), true);
                mwu_evidence::usual_spacing(&index, &query, spelling)
            })
        });
        Ok(Terms { language: language.unwrap_or("und").into(), are_lemmas: snapshot.has_lemmas(), spacing })
    }
}

impl Units {
    /// The next row, which borrows a buffer of the list.
    pub fn next_row(&mut self) -> Result<Option<UnitRow<'_>>> {
        self.rows.next_row()
    }

    /// The names of a row's cells. Those of an extraction start with `unit`, `tags`, `freq` and `score`.
    pub fn columns(&self) -> &[&'static str] {
        self.rows.columns()
    }

    /// The number of rows, read or not.
    pub fn len(&self) -> u64 {
        self.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The number of rows that there would be without `top`.
    pub fn total(&self) -> u64 {
        self.rows.total()
    }

    /// The index that it came from.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// What a file of this list must not replace.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What a user should know about the list.
    pub fn notes(&self) -> &[Message] {
        self.rows.notes()
    }

    /// How many units were found, or why none was.
    pub fn summary(&self) -> Message {
        match self.total() {
            0 if self.is_filtered => message!(
                "Found no unit that passes the filters; loosen them. A gap in a pattern needs {}, and {} lists the tags.",
                Opt::Gaps,
                Opt::TagList
            ),
            0 => message!("Found no {}: nothing that the options allow is repeated often enough.", self.noun),
            total => message!("Found {}.", counted(total, self.noun)),
        }
    }

    /// Writes the header and the rows that have not been read.
    pub fn write(&mut self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(self.columns())?;
        while let Some(row) = self.next_row()? {
            sink.row(row.cells())?;
        }
        Ok(())
    }

    /// Writes the list to a file, as TSV or in the format of its extension: `.csv`, `.jsonl` or `.tbx`. For other
    /// choices, [`write`](Self::write) it to a [`TableFile`].
    ///
    /// ```
    /// # let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/harbour");
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let index = mwu::Index::temporary([corpus], folder.path(), &Default::default(), &Default::default())?;
    /// let glossary = folder.path().join("glossary.tbx");
    /// index.extract(&Default::default())?.save(&glossary)?;
    /// assert!(std::fs::read_to_string(glossary).unwrap().contains("<term>wind farm</term>"));
    /// # Ok::<(), mwu::Error>(())
    /// ```
    pub fn save(mut self, path: impl AsRef<Path>) -> Result<()> {
        let mut file = TableFile::for_units(&Target::file(path), None, &self.sources)?;
        file.describe_terms(|| self.index.terms(), None)?;
        self.write(&mut file)?;
        file.finish()
    }
}
