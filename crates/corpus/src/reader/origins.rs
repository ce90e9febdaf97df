//! Decides how each input is read, and by which model.

use std::sync::Arc;

use mwu_runtime::{Message, Opt, message};
use mwu_tagger::Model;
use serde::{Deserialize, Serialize};

use crate::block::Origin;
use crate::formats::{Dialect, conllu};
use crate::tagging::{Segmenter, Taggers, Tagging};
use crate::text::Chinese;
use crate::{Error, Format, Language, ReadOptions, Result, detect};

/// What the caller has a use for, and so what a model is run for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Needs {
    /// Only the words. Chinese still has the tags that come with them.
    Words,
    /// Tags, where the input has none.
    Tags,
    /// Tags and lemmas, where the input has none.
    #[default]
    Lemmas,
    /// The model's tags and lemmas, in place of any that the input has.
    Model,
}

/// What is decided once for a whole corpus.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub language: Language,
    /// Whether inputs without tags get them, if the language has a model.
    pub adds_tags: bool,
}

/// Finds the dialect and the models of each input, and loads the Chinese model once one needs it.
pub(super) struct Detector {
    pub options: ReadOptions,
    pub plan: Plan,
    needs: Needs,
    /// The most that the Chinese model may take, and what the models have taken.
    pub memory: u64,
    pub model_memory: u64,
    pub taggers: Option<Arc<Taggers>>,
    chinese: Option<Arc<dyn Segmenter>>,
}

/// The dialect of batches. They say what they hold, so `sample` is their rows of CoNLL-U, if they hold no prose.
pub(super) fn dialect_of_batches(format: Format, sample: &str) -> Dialect {
    match format {
        Format::Conllu => Dialect::Conllu(conllu::ConlluLayout::new(sample, false).expect("it has a FORM")),
        _ => Dialect::Jsonl { field: String::new() },
    }
}

impl Detector {
    pub fn new(options: ReadOptions, needs: Needs, memory: u64) -> Self {
        let needs = match needs {
            _ if options.no_tags => Needs::Words,
            Needs::Words | Needs::Tags if options.lemmas => Needs::Lemmas,
            needs => needs,
        };
        Self { options, plan: Plan::default(), needs, memory, model_memory: 0, taggers: None, chinese: None }
    }

    /// Takes the user's model, or else that of the language if it may be needed.
    pub fn follow(&mut self, plan: Plan, own_model: Option<Arc<Model>>) {
        self.plan = Plan { adds_tags: plan.adds_tags || self.needs == Needs::Model, ..plan };
        let is_needed =
            (self.plan.adds_tags && self.needs != Needs::Words) || plan.language == Language::JAPANESE;
        let model = own_model.or_else(|| is_needed.then(|| Model::shipped(plan.language.code())).flatten());
        self.model_memory = model.as_ref().map_or(0, |model| model.memory() as u64);
        self.taggers = model.map(|model| Arc::new(Taggers::new(model)));
    }

    /// The dialect of the file that starts with `sample`.
    pub fn dialect(&self, name: &str, sample: &str) -> Result<Dialect> {
        if self.plan.language == Language::CHINESE && self.plan.adds_tags {
            let options = ReadOptions { language: Some(Language::CHINESE), ..self.options.clone() };
            return detect::dialect(name, sample, &options);
        }
        detect::dialect(name, sample, &self.options)
    }

    pub fn origin(&mut self, name: String, dialect: Dialect, max_record: usize) -> Result<Origin> {
        let ReadOptions { lemmas, skip_errors, only_language, no_tags, .. } = self.options;
        let (language, tagging) = (self.plan.language, self.tagging(&dialect));
        let mut origin =
            Origin { name, tagging, lemmas, skip_errors, max_record, ..Origin::plain(dialect, language) };
        if origin.is_raw() {
            origin.segmenter = self.segmenter(&origin.name)?;
        }
        let is_tagged_by_jieba =
            origin.segmenter.is_some() && self.taggers.is_none() && self.plan.adds_tags && !no_tags;
        origin.is_tagged = origin.dialect.has_tags() || origin.gets_tags() || is_tagged_by_jieba;
        origin.only_language = language.as_told().filter(|_| only_language);
        let problem = if only_language && origin.only_language.is_none() {
            match language {
                Language::UNDETERMINED => {
                    message!("{} needs the language; name it with {}", Opt::OnlyLanguage, Opt::Language)
                }
                _ => message!(
                    "{} cannot be told from other languages; leave out {}",
                    language.name(),
                    Opt::OnlyLanguage
                ),
            }
        } else if self.needs == Needs::Model && !origin.gets_tags() && !is_tagged_by_jieba {
            self.why_no_model()
        } else if lemmas && !origin.has_lemmas() {
            let remedy = match origin.dialect.format() {
                _ if no_tags => message!("or {}", Opt::NoTags),
                Format::Vertical => message!("or check {}", Opt::Columns),
                _ => message!("or have them added with {} or {}", Opt::Language, Opt::Model),
            };
            message!("read as {}, it has no lemmas; leave out {}, {}", origin.describe(), Opt::Lemmas, remedy)
        } else {
            return Ok(origin);
        };
        Err(Error::in_file(&origin.name, problem))
    }

    fn why_no_model(&self) -> Message {
        match self.plan.language {
            Language::UNDETERMINED => message!("its language cannot be told; name it with {}", Opt::Language),
            Language::CHINESE => message!(
                "only raw Chinese can be tagged; use {}, or {}",
                Opt::Format.set_to("text"),
                Opt::Model
            ),
            language => message!(
                "no model for {} is built in; train one for {}, or name another language with {}",
                language.name(),
                Opt::Model,
                Opt::Language
            ),
        }
    }

    fn tagging(&self, dialect: &Dialect) -> Option<Tagging> {
        let (tags, lemmas) = match self.needs {
            _ if !self.plan.adds_tags => (false, false),
            Needs::Words => (false, false),
            Needs::Tags => (!dialect.has_tags(), false),
            Needs::Lemmas => (!dialect.has_tags(), !dialect.has_lemmas()),
            Needs::Model => (true, true),
        };
        Some(Tagging { taggers: self.taggers.clone().filter(|_| tags || lemmas)?, tags, lemmas })
    }

    /// The segmenter for raw prose, if its language has one.
    fn segmenter(&mut self, name: &str) -> Result<Option<Arc<dyn Segmenter>>> {
        if let Some(taggers) = &self.taggers {
            return Ok(taggers.model.segments().then(|| taggers.model.clone() as _));
        }
        if self.plan.language != Language::CHINESE {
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
