//! Decides how each input is read.

use std::sync::Arc;

use mwu_runtime::{Opt, message};

use crate::block::Origin;
use crate::formats::{Dialect, conllu, jsonl};
use crate::tagging::Tagger;
use crate::text::{Chinese, looks_chinese};
use crate::{Error, Format, Language, ReadOptions, Result, detect};

/// Finds the dialect and the tagger of each input, and loads the Chinese model once one needs it.
pub(crate) struct Detector {
    pub options: ReadOptions,
    /// The most that the Chinese model may take, and what it has taken.
    pub memory: u64,
    pub model_memory: u64,
    chinese: Option<Arc<dyn Tagger>>,
}

impl Detector {
    pub fn new(options: ReadOptions, memory: u64) -> Self {
        Self { options, memory, model_memory: 0, chinese: None }
    }

    /// How to read the file that starts with `sample`.
    pub fn origin(&mut self, name: String, sample: &str, max_record: usize) -> Result<Origin> {
        let dialect = detect::dialect(&name, sample, &self.options)?;
        let tagger = match &dialect {
            Dialect::Text => self.tagger(&name, sample)?,
            Dialect::Jsonl { field } => self.tagger(&name, &jsonl::sample_text(sample, field))?,
            _ => None,
        };
        self.assemble(name, dialect, tagger, max_record)
    }

    /// Batches say what they hold, so `sample` is their rows of CoNLL-U, or else their prose.
    pub fn origin_of_batches(
        &mut self,
        name: String,
        format: Format,
        sample: &str,
        max_record: usize,
    ) -> Result<Origin> {
        let (dialect, tagger) = match format {
            Format::Conllu => {
                (Dialect::Conllu(conllu::ConlluLayout::new(sample, false).expect("it has a FORM")), None)
            }
            _ => (Dialect::Jsonl { field: String::new() }, self.tagger(&name, sample)?),
        };
        self.assemble(name, dialect, tagger, max_record)
    }

    fn assemble(
        &self,
        name: String,
        dialect: Dialect,
        tagger: Option<Arc<dyn Tagger>>,
        max_record: usize,
    ) -> Result<Origin> {
        let (ReadOptions { lemmas, skip_errors, .. }, is_tagged) =
            (&self.options, dialect.has_tags() || tagger.is_some());
        let origin = Origin {
            name,
            dialect,
            language: self.options.language.unwrap_or(Language::UNDETERMINED),
            tagger,
            is_tagged,
            lemmas: *lemmas,
            skip_errors: *skip_errors,
            max_record,
        };
        if origin.lemmas && !origin.dialect.has_lemmas() {
            return Err(Error::in_file(
                &origin.name,
                message!(
                    "read as {}, it has no lemmas; leave out {}, or check {}",
                    origin.describe(),
                    Opt::Lemmas,
                    Opt::Columns
                ),
            ));
        }
        Ok(origin)
    }

    /// The tagger for raw prose that starts with `text`, if its language has one.
    fn tagger(&mut self, name: &str, text: &str) -> Result<Option<Arc<dyn Tagger>>> {
        if !self
            .options
            .language
            .map_or_else(|| looks_chinese(text), |language| language == Language::CHINESE)
        {
            return Ok(None);
        }
        if self.chinese.is_none() {
            let ReadOptions { dictionary, encoding, .. } = &self.options;
            let (chinese, memory) = Chinese::load(dictionary.as_deref(), *encoding, self.memory)?;
            (self.chinese, self.model_memory) = (chinese.map(|chinese| Arc::new(chinese) as _), memory);
        }
        let needed = || crate::budget_for(self.model_memory).div_ceil(1 << 20);
        self.chinese.clone().map(Some).ok_or_else(|| {
            Error::in_file(
                name,
                message!(
                    "segmenting Chinese needs more memory; use {}",
                    Opt::Memory.set_to(format!("{}M", needed()))
                ),
            )
        })
    }

    /// Whether a user dictionary was given, but no input had a use for it.
    pub fn ignored_dictionary(&self) -> bool {
        self.options.dictionary.is_some() && self.chinese.is_none()
    }
}
