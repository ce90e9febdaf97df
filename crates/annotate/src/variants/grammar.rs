//! What a token does in its sentence, from its tag and from the function words of its language.

use std::sync::LazyLock;

use foldhash::HashMap;
use mwu_corpus::{Language, is_punctuation};
use mwu_expression::Slot;
use mwu_grammar::verbal::{Category, Neighbour};
use mwu_grammar::{Classes, Family, FunctionWords, Role, TagDetail, WordClasses};
use mwu_runtime::Result;

use crate::MatchOptions;

const UNIVERSAL: &str = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X";

/// The roles of some tags.
pub(crate) struct Tags {
    roles: HashMap<String, Role>,
    detail: TagDetail,
    pub is_unknown: bool,
}

impl Tags {
    pub fn universal() -> &'static Self {
        static TAGS: LazyLock<Tags> =
            LazyLock::new(|| Tags::detect(UNIVERSAL.split(' '), Some("upos")).expect("it is built in"));
        &TAGS
    }

    /// Takes the tag of each token. `choice` names a tagset or its file.
    pub fn detect<'a>(tokens: impl Iterator<Item = &'a str>, choice: Option<&str>) -> Result<Self> {
        let mut counts = HashMap::<&str, u64>::default();
        tokens.for_each(|tag| *counts.entry(tag).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable();
        let classes = WordClasses::detect(&counts, choice)?;
        let roles =
            counts.iter().zip(classes.by_index()).map(|(&(tag, _), &own)| (tag.to_owned(), Role::of(own)));
        let is_unknown = classes.name().is_none() && !counts.is_empty();
        Ok(Self { roles: roles.collect(), detail: TagDetail::of(&classes), is_unknown })
    }
}

pub(crate) struct Grammar {
    pub family: Family,
    listed: HashMap<&'static str, Classes>,
    light_verbs: Vec<&'static str>,
}

impl Grammar {
    /// A text that is too short to tell its language is taken for English.
    pub fn new(language: Language) -> Self {
        let code = if language == Language::UNDETERMINED { "en" } else { language.code() };
        match FunctionWords::of(code) {
            Some(FunctionWords { words, light_verbs, family, .. }) => {
                Self { family, listed: words.into_iter().collect(), light_verbs }
            }
            None => Self { family: Family::Inflecting, listed: HashMap::default(), light_verbs: Vec::new() },
        }
    }

    /// The classes of a function word in lower case. Any other word has none.
    #[inline]
    pub fn classes(&self, word: &str) -> Classes {
        self.listed.get(word).copied().unwrap_or_default()
    }

    pub fn is_optional(&self, word: &str) -> bool {
        Neighbour::new(Role::Other, self.classes(word)).is_optional || word == Slot::Possessive.name()
    }

    pub fn is_light(&self, lemma: &str) -> bool {
        self.light_verbs.contains(&lemma)
    }

    /// The name of the slot that a word fills, or else the word.
    #[inline]
    pub fn slot_or<'a>(&self, word: &'a str) -> &'a str {
        Slot::of(self.family, self.classes(word)).map_or(word, |slot| slot.name())
    }

    /// Whether a word with this role stands for its lemma, other than as the verb of a verbal expression. In English
    /// `living` is no form of `live` within a compound, nor `higher` one of `high`.
    #[inline]
    pub fn inflects(&self, role: Role) -> bool {
        match role {
            Role::N | Role::Name | Role::Person | Role::Time | Role::Art | Role::W => true,
            Role::Pron => false,
            _ => self.family.agrees(),
        }
    }

    /// Takes the form and the tag of each token.
    pub fn neighbours<'a>(&self, tokens: impl Iterator<Item = [&'a str; 2]>, tags: &Tags) -> Vec<Neighbour> {
        let mut normaliser = MatchOptions::default().normaliser(false);
        let neighbour = |[form, tag]: [&str; 2]| {
            let role = tags.roles.get(tag).copied().unwrap_or(Role::W);
            match self.listed.get(normaliser.normalise(form)) {
                Some(&listed) => Neighbour::new(role.refined(listed, self.family, tags.detail), listed),
                None if is_punctuation(form) => Neighbour::default(),
                None => Neighbour::new(role, Classes::EMPTY),
            }
        };
        tokens.map(neighbour).collect()
    }

    /// That of a verbal unit of which only the words are known. Any content word is taken for a noun.
    pub fn category_of_words(&self, words: &[String]) -> Category {
        let role = |word: &String| match self.classes(word) {
            _ if self.slot_or(word) == Slot::Reflexive.name() => Role::Refl,
            listed if listed.is_empty() => Role::N,
            listed => Role::of_listed(listed),
        };
        let mut parts: Vec<Role> = words.iter().filter(|word| !self.is_optional(word)).map(role).collect();
        // One of them is the verb.
        if let Some(verb) = parts.iter().position(|role| matches!(role, Role::N | Role::Aux)) {
            parts.remove(verb);
        }
        Category::of(&parts, words.iter().any(|word| self.is_light(word)))
    }
}
