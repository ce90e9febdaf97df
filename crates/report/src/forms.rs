//! How the page tells that a unit of a list or of an earlier review is a form of one of its rows.
//!
//! Where rows are expressions, the block `forms` has a line `[identity, [words, …]]` for each, with the forms that the
//! corpus has. An entry of the lexicon has an identity too, since it may be a form that never occurs.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use mwu_evidence::Examples;
use mwu_expression::{Expression, Variants};
use mwu_index_core::Index;
use mwu_runtime::{IoContext, Result};
use mwu_selector::ExtractOptions;
use serde_json::{Value as Json, json};

use crate::page::Page;

/// Nothing, if each row of the list is one form.
pub(crate) fn variants(index: &Index, options: &ExtractOptions) -> Result<Option<Variants>> {
    let classes = index.snapshot().word_classes(options.tagset.as_deref())?;
    let merges = options.method.merges_forms() && mwu_selector::can_merge(index.snapshot(), &classes);
    merges.then(|| Variants::new(index, &classes)).transpose()
}

pub(crate) fn identity(expression: &Expression) -> Option<String> {
    expression.identity().map(|[half, _]| format!("{half:x}"))
}

/// The lines of the block, which wait on disk while that of the evidence is written.
pub(crate) struct Forms {
    path: PathBuf,
    file: BufWriter<File>,
}

impl Forms {
    pub fn new(scratch: &Path) -> Result<Self> {
        let path = scratch.join("forms");
        Ok(Self { file: BufWriter::new(File::create(&path).at(&path)?), path })
    }

    /// Adds the lines of some rows.
    pub fn add(&mut self, index: &Index, identities: &[Option<String>], examples: &[Examples]) -> Result<()> {
        let words = examples.iter().flat_map(|found| &found.wordings).flatten().copied();
        let spelled = index.snapshot().spell_words(words, usize::MAX)?.expect("there is no limit");
        for (identity, found) in identities.iter().zip(examples) {
            let forms =
                found.wordings.iter().map(|words| words.iter().map(|word| spelled.get(word.0)).collect());
            writeln!(self.file, "{}", json!([identity, forms.collect::<Vec<Vec<_>>>()])).at(&self.path)?;
        }
        Ok(())
    }

    pub fn write(mut self, page: &mut Page) -> Result<()> {
        self.file.flush().at(&self.path)?;
        let lines =
            serde_json::Deserializer::from_reader(BufReader::new(File::open(&self.path).at(&self.path)?));
        lines.into_iter::<Json>().try_for_each(|line| page.line(&line.at(&self.path)?))
    }
}
