//! What a list says of one unit, and how its words may stand in a text.

use std::borrow::Cow;

use mwu_corpus::{is_unspaced, split_prose, with_elisions_joined};
use mwu_lists::Entry;
use mwu_values::Unit;

use crate::MatchOptions;

/// The most words in a unit, or characters in a script without spaces. It bounds the candidates at a token.
const MAX_LENGTH: usize = 100;
/// The categories of verbal expressions in PARSEME's corpora.
const CATEGORIES: [&str; 9] =
    ["VID", "LVC.full", "LVC.cause", "VPC.full", "VPC.semi", "IRV", "IAV", "MVC", "LS.ICV"];
/// In a form, it stands for the words between.
pub(crate) const ELLIPSIS: &str = "…";

/// The unit, its kind, its category and its forms, with tabs between them, which no printed unit holds. Empty fields
/// at the end are left out.
#[derive(Clone, Copy)]
pub(crate) struct Listing<'a>(pub &'a str);

impl<'a> Listing<'a> {
    pub fn text_of(entry: &Entry) -> String {
        // Other people's lists use these two headings for anything.
        let kind = match entry.kind.as_deref().unwrap_or_default().to_ascii_lowercase().as_str() {
            "verbal" | "verb" => "verbal",
            "name" | "compound" | "adverbial" | "adjectival" | "prepositional" | "determiner" | "word"
            | "noun" => "other",
            _ => "",
        };
        let is_named =
            |name: &&str| entry.category.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let category = CATEGORIES.into_iter().find(is_named).unwrap_or_default();
        let mut text = format!("{}\t{kind}\t{category}", entry.unit);
        for form in entry.forms.iter().filter(|&form| *form != entry.unit) {
            text.extend(["\t", &form.to_string()]);
        }
        text.truncate(text.trim_end_matches('\t').len());
        text
    }

    fn field(self, number: usize) -> &'a str {
        self.0.split('\t').nth(number).unwrap_or_default()
    }

    pub fn unit(self) -> &'a str {
        self.field(0)
    }

    pub fn category(self) -> Option<&'a str> {
        Some(self.field(2)).filter(|name| !name.is_empty())
    }

    pub fn forms(self) -> impl Iterator<Item = &'a str> {
        self.0.split('\t').skip(3)
    }

    /// Nothing, if the list does not say.
    pub fn is_verbal(self) -> Option<bool> {
        match self.field(1) {
            _ if self.category().is_some() => Some(true),
            "" => self.forms().any(is_split).then_some(true),
            kind => Some(kind == "verbal"),
        }
    }

    pub fn without_forms(self, mut is_dropped: impl FnMut(&str) -> bool) -> String {
        let kept = self.0.split('\t').take(3).chain(self.forms().filter(|form| !is_dropped(form)));
        kept.collect::<Vec<_>>().join("\t")
    }
}

pub(crate) fn is_split(form: &str) -> bool {
    form.contains(ELLIPSIS)
}

/// Normalised words, with `None` for a gap.
pub(crate) type Words = Vec<Option<String>>;

/// How a unit is matched.
pub(crate) enum Spelled {
    /// By its characters, in a script without spaces.
    Letters(Words),
    /// By any of the ways in which a text may divide it.
    Words(Vec<Words>),
}

impl Spelled {
    pub fn new(line: &str, options: MatchOptions) -> Result<Self, String> {
        // A word that holds spaces matches as its parts do, whether the text has it as one token or as several.
        let parts = |word: Option<Cow<str>>| match word {
            Some(word) => word.split_whitespace().map(|part| Some(part.to_owned())).collect(),
            None => vec![None],
        };
        let typed: Words = Unit::parse(line).words().flat_map(parts).collect();
        if typed.iter().all(Option::is_none) {
            return Err("the unit has no word; write one, or delete it".into());
        }
        // Only Turkic words have these letters.
        let is_turkic = line.contains(['ı', 'İ', 'ş', 'Ş', 'ğ', 'Ğ', 'ə', 'Ə']);
        let normalised = |words: &[Option<String>], dotless_i| -> Words {
            let mut normaliser = options.normaliser(dotless_i);
            words.iter().map(|word| Some(normaliser.normalise(word.as_ref()?).to_owned())).collect()
        };
        let is_letters = line.contains(is_unspaced);
        // Raw prose splits "Washington, D.C." where its list does not.
        let as_prose = |word: &Option<String>| match word {
            Some(word) if is_letters => word.chars().map(|c| Some(c.into())).collect(),
            Some(word) if !word.chars().all(char::is_alphanumeric) => {
                split_prose(word).into_iter().map(Some).collect()
            }
            _ => vec![word.clone()],
        };
        let split: Words = typed.iter().flat_map(as_prose).collect();
        if split.len().max(typed.len()) > MAX_LENGTH {
            let what = if is_letters { "characters" } else { "words" };
            return Err(format!("the unit has more than {MAX_LENGTH} {what}; write a unit a line"));
        }
        if is_letters {
            return Ok(Self::Letters(normalised(&typed, false)));
        }
        let mut readings = vec![normalised(&typed, false)];
        readings.extend(split.iter().any(Option::is_some).then(|| normalised(&split, false)));
        readings.push(with_elisions_joined(readings[0].clone()));
        readings.extend(is_turkic.then(|| normalised(&typed, true)));
        readings.dedup();
        Ok(Self::Words(readings))
    }
}
