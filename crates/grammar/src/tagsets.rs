//! The built-in tagsets, and the choice of one for a corpus.

use std::path::Path;

use mwu_corpus::Input;
use mwu_runtime::{Error, Opt, Result, message};

use crate::mapping::Mapping;
use crate::{Classes, mapping_file};

macro_rules! tagset {
    ($name:literal $(, $part:literal)*) => {
        ($name, concat!(
            include_str!(concat!("../data/tagsets/", $name, ".txt")),
            $(include_str!(concat!("../data/tagsets/", $part, ".txt")),)*
        ))
    };
}

/// Of two that fit equally, the earlier is taken.
const BUILT_IN: [(&str, &str); 9] = [
    tagset!("upos"),
    tagset!("penn", "penn-common", "punctuation"),
    tagset!("treetagger", "penn-common", "punctuation"),
    tagset!("brown", "punctuation"),
    tagset!("claws5"),
    tagset!("claws7", "punctuation"),
    tagset!("stts"),
    tagset!("pku"),
    tagset!("ctb"),
];

/// The share of tagged tokens that a tagset must cover. Unrelated tagsets share tags such as `NN` and `ADJ`.
const MIN_COVERAGE: f64 = 0.9;
/// The share by which a tagset must beat an earlier one, so that a few stray tags decide nothing.
const MIN_LEAD: f64 = 0.005;
/// The share that must have known tags of several letters: every tagset of single letters looks like PKU's.
const MIN_DISTINCTIVE: f64 = 0.02;

/// The word classes of a corpus's tags.
#[derive(Clone, Debug, Default)]
pub struct WordClasses {
    name: Option<String>,
    mapping: Mapping,
    by_index: Vec<Classes>,
}

impl WordClasses {
    /// Takes each tag with its number of tokens; the empty tag is that of untagged tokens.
    ///
    /// `choice` is a built-in name or the path of a mapping file. Without it, the built-in tagset that covers
    /// most tokens is taken, or none if none clearly fits.
    pub fn detect(tags: &[(&str, u64)], choice: Option<&str>) -> Result<Self> {
        let Some(choice) = choice else { return Self::best_fit(tags) };
        let chosen = match BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(choice)) {
            Some(&tagset) => Self::built_in(tagset, tags)?,
            None => Self::from_file(choice, tags)?,
        };
        let commonest = tags.iter().filter(|(tag, _)| !tag.is_empty()).max_by_key(|(_, count)| count);
        match commonest {
            Some((tag, _)) if chosen.by_index.iter().all(|classes| classes.is_empty()) => {
                Err(Error::usage(message!(
                    "{} covers no tag of the corpus, such as `{tag}`; {} lists them",
                    Opt::Tagset.set_to(choice),
                    Opt::TagList
                )))
            }
            _ => Ok(chosen),
        }
    }

    /// The built-in name or the file's path; `None` if the tagset is unknown.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Looks the tag up in the rules. For each token, [`Self::by_index`] is faster.
    pub fn of(&self, tag: &str) -> Classes {
        self.mapping.of(tag)
    }

    /// The classes of the tags given to [`Self::detect`], in their order.
    pub fn by_index(&self) -> &[Classes] {
        &self.by_index
    }

    fn new(name: Option<&str>, mapping: Mapping, tags: &[(&str, u64)]) -> Self {
        let by_index = tags.iter().map(|(tag, _)| mapping.of(tag)).collect();
        Self { name: name.map(str::to_owned), mapping, by_index }
    }

    fn built_in((name, rules): (&str, &'static str), tags: &[(&str, u64)]) -> Result<Self> {
        let input = Input::Stream(name.to_owned(), Box::new(rules.as_bytes()));
        Ok(Self::new(Some(name), mapping_file::read(input, |_| true)?, tags))
    }

    fn from_file(path: &str, tags: &[(&str, u64)]) -> Result<Self> {
        if !Path::new(path).exists() {
            let names = crate::listed(BUILT_IN.iter().map(|&(name, _)| name));
            return Err(Error::usage(message!(
                "{} is neither a file nor one of {names}",
                Opt::Tagset.set_to(path)
            )));
        }
        let is_tag = |field: &str| tags.iter().any(|(tag, _)| tag.eq_ignore_ascii_case(field));
        Ok(Self::new(Some(path), mapping_file::read(Input::Path(path.into()), is_tag)?, tags))
    }

    fn best_fit(tags: &[(&str, u64)]) -> Result<Self> {
        let tagged: f64 =
            tags.iter().filter(|(tag, _)| !tag.is_empty()).map(|&(_, count)| count as f64).sum();
        let mut best = Self::new(None, Mapping::default(), tags);
        let mut needed = MIN_COVERAGE;
        for tagset in BUILT_IN {
            let candidate = Self::built_in(tagset, tags)?;
            let share = |counts: fn(&str) -> bool| {
                let known = tags.iter().zip(&candidate.by_index).filter(|(_, classes)| !classes.is_empty());
                known.filter(|((tag, _), _)| counts(tag)).map(|(&(_, count), _)| count as f64).sum::<f64>()
                    / tagged.max(1.0)
            };
            let coverage = share(|_| true);
            if coverage >= needed && share(|tag| tag.len() > 1) >= MIN_DISTINCTIVE {
                (best, needed) = (candidate, coverage + MIN_LEAD);
            }
        }
        Ok(best)
    }
}
