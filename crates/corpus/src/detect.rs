//! What a file's name and first lines say about its format.

use std::sync::Arc;

use mwu_runtime::{Message, Opt, message};

use crate::block::Origin;
use crate::formats::spaced::{is_space, split_tag};
use crate::formats::{Dialect, conllu, jsonl, pku, vertical};
use crate::tagging::Tagger;
use crate::text::{Chinese, is_unspaced, looks_chinese};
use crate::{Error, Format, Language, ReadOptions, Result};

fn items(sample: &str) -> impl Iterator<Item = &str> + Clone {
    sample.split(is_space).filter(|item| !item.is_empty())
}

/// The separator that most items hold, and the share of items that hold it.
fn tag_separator(sample: &str) -> (u8, f64) {
    let items: Vec<&str> = items(sample).take(100).collect();
    let is_tagged = |item: &str, separator| {
        (1..=60).contains(&split_tag(item, separator).1.len())
            && !item.as_bytes().windows(3).any(|three| three == b"://")
    };
    let [slashes, underscores] =
        [b'/', b'_'].map(|separator| items.iter().filter(|item| is_tagged(item, separator)).count());
    (
        if slashes >= underscores { b'/' } else { b'_' },
        slashes.max(underscores) as f64 / items.len().max(1) as f64,
    )
}

/// Whether words and punctuation already stand apart.
fn is_tokenised(sample: &str) -> bool {
    let count = |test: fn(&str) -> bool| items(sample).take(2000).filter(|item| test(item)).count();
    let apart = count(|item| matches!(item, "," | "." | "!" | "?" | "，" | "。" | "、"));
    let joined = count(|item| {
        item.contains(char::is_alphanumeric)
            && item.ends_with([',', '.', '!', '?', ';', ':', ')', '"', '”', '।', '،'])
    });
    let unsegmented = count(|item| {
        item.chars().filter(|&c| is_unspaced(c)).count() > 7
            || (item.len() > 3 && item.contains(['，', '。']))
    });
    // Short lines of Chinese have no spaces to show that they are segmented.
    let has_spaces = crate::formats::lines(sample).take(200).any(|line| items(line).count() > 1);
    apart >= 3 * joined
        && 20 * unsegmented < count(|_| true)
        && (has_spaces || !items(sample).take(200).any(|item| item.contains(is_unspaced)))
}

fn format(name: &str, sample: &str, tagged_share: f64) -> Result<Format, Message> {
    let name = name.to_lowercase();
    let name =
        [".gz", ".zst", ".xz", ".bz2"].iter().find_map(|codec| name.strip_suffix(codec)).unwrap_or(&name);
    Ok(match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        _ if sample.starts_with("unit\ttags\tfreq\t") => {
            return Err(message!(
                "this is a list of units, not a corpus; leave it out with {}",
                Opt::Exclude.set_to("GLOB")
            ));
        }
        "conllu" | "cupt" | "conllup" => Format::Conllu,
        "jsonl" | "ndjson" | "json" => Format::Jsonl,
        "vrt" | "vert" | "tt" => Format::Vertical,
        "pku" => Format::Pku,
        _ if conllu::is_likely(sample) => Format::Conllu,
        _ if jsonl::is_likely(sample) => Format::Jsonl,
        _ if tagged_share >= 0.75 => {
            if pku::is_likely(sample) {
                Format::Pku
            } else {
                Format::Tagged
            }
        }
        _ if vertical::is_likely(sample) => Format::Vertical,
        "tok" => Format::Tokens,
        extension @ ("html" | "htm" | "xml" | "rtf" | "csv" | "tsv") => {
            return Err(message!(
                ".{extension} is no corpus format; extract its text, leave it out with {}, or read it as it is with {}",
                Opt::Exclude.set_to("GLOB"),
                Opt::Format.set_to("text")
            ));
        }
        _ if tagged_share >= 0.4 => {
            return Err(message!(
                "only some tokens look tagged; use {}, tokens or text",
                Opt::Format.set_to("tagged")
            ));
        }
        _ if is_tokenised(sample) => Format::Tokens,
        _ => Format::Text,
    })
}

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
        let dialect = self.dialect(&name, sample)?;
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

    fn dialect(&self, name: &str, sample: &str) -> Result<Dialect> {
        let refuse = |problem: Message| Error::in_file(name, problem);
        let (options, (separator, tagged_share)) = (&self.options, tag_separator(sample));
        let chosen = options
            .format
            .or(options.columns.map(|_| Format::Vertical))
            .or(options.text_field.as_ref().map(|_| Format::Jsonl));
        Ok(match chosen.map_or_else(|| format(name, sample, tagged_share), Ok).map_err(refuse)? {
            // One short file of a raw Chinese corpus may have nothing to show that it is raw.
            Format::Tokens
                if chosen.is_none()
                    && options.language == Some(Language::CHINESE)
                    && !looks_chinese(sample) =>
            {
                Dialect::Text
            }
            Format::Text => Dialect::Text,
            Format::Tokens => Dialect::Tokens,
            Format::Tagged | Format::Pku if tagged_share < 0.2 => {
                return Err(refuse(message!(
                    "it has no tags; leave it out with {}, or check {}",
                    Opt::Exclude.set_to("GLOB"),
                    Opt::Format
                )));
            }
            Format::Tagged => Dialect::Tagged { separator },
            Format::Conllu => Dialect::Conllu(
                conllu::ConlluLayout::new(sample, options.xpos).map_err(|problem| refuse(problem.into()))?,
            ),
            Format::Vertical => {
                Dialect::Vertical(vertical::VerticalLayout::new(sample, options.columns).map_err(refuse)?)
            }
            Format::Pku => Dialect::Pku,
            Format::Jsonl => Dialect::Jsonl { field: options.text_field.clone().unwrap_or("text".into()) },
        })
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
