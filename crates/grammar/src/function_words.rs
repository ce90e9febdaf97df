//! Closed-class words, for text without tags.

use std::collections::BTreeMap;

use mwu_runtime::Result;

use crate::{Classes, Family, entries};

macro_rules! lists {
    ($($code:literal)*) => { [$(($code, include_str!(concat!("../data/function-words/", $code, ".txt")))),*] };
}

const LISTS: [(&str, &str); 10] = lists!("en" "zh" "de" "fr" "es" "it" "pt" "nl" "ru" "ja");
/// The entry of a list that names the words by which its language is recognised.
const PROBES: &str = "commonest";
/// The entry that names the verbs which add little to the meaning of their noun.
const LIGHT_VERBS: &str = "light";
/// The share of a corpus that the probes must make up.
const MIN_SHARE: f64 = 0.08;
/// A probe is in use when it occurs once in this many words. Anything rarer may be a quotation.
const IN_USE: u64 = 5000;
/// A short text need only use a new probe once in this many words.
const WORDS_PER_PROBE: u64 = 25;

/// The function words of one language.
#[derive(Clone, Debug)]
pub struct FunctionWords {
    /// Its ISO 639-1 code.
    pub language: &'static str,
    /// Normalised and sorted, each once, with the classes of all its grammatical uses.
    pub words: Vec<(&'static str, Classes)>,
    /// The lemmas of verbs such as `make` and `take`, which add little to the meaning of their noun.
    pub light_verbs: Vec<&'static str>,
    pub family: Family,
}

impl FunctionWords {
    /// The list of the language with this ISO 639-1 code.
    pub fn of(code: &str) -> Option<Self> {
        let (language, list) = LISTS.into_iter().find(|&(language, _)| language == code)?;
        let (words, light_verbs) = (words(list).into_iter().collect(), named(list, LIGHT_VERBS).collect());
        Some(Self { language, words, light_verbs, family: Family::of(language) })
    }

    /// The classes of a normalised word in lower case. A word that is not listed has none.
    pub fn classes(&self, word: &str) -> Classes {
        self.words
            .binary_search_by_key(&word, |&(word, _)| word)
            .map_or(Classes::EMPTY, |at| self.words[at].1)
    }
}

/// The list for the language of a corpus, or `None` if none fits. It looks up some 300 lower-case words.
pub fn function_words(
    mut frequency_of: impl FnMut(&str) -> Result<u64>,
    total_words: u64,
) -> Result<Option<FunctionWords>> {
    let (mut best, mut most) = (None, 0);
    for (language, list) in LISTS {
        let counts = named(list, PROBES).map(&mut frequency_of).collect::<Result<Vec<u64>>>()?;
        let covered: u64 = counts.iter().sum();
        // An unlisted language may share a few very common words, such as `de` and `en`, but not half of them.
        let in_use = counts.iter().filter(|&&count| count > total_words / IN_USE).count() as u64;
        let varied = in_use >= (counts.len() as u64 / 2).min(total_words / WORDS_PER_PROBE);
        if varied && covered > most && covered as f64 >= MIN_SHARE * total_words as f64 {
            (best, most) = (Some(language), covered);
        }
    }
    Ok(best.and_then(FunctionWords::of))
}

fn named(list: &'static str, entry: &str) -> impl Iterator<Item = &'static str> {
    entries(list).filter(move |&(name, _)| name == entry).flat_map(|(_, words)| words.split_whitespace())
}

fn words(list: &'static str) -> BTreeMap<&'static str, Classes> {
    let mut words = BTreeMap::<_, Classes>::new();
    for (names, members) in entries(list).filter(|&(name, _)| ![PROBES, LIGHT_VERBS].contains(&name)) {
        for class in names.split(' ').map(|name| Classes::named(name).expect("the lists name only classes")) {
            members.split_whitespace().for_each(|word| *words.entry(word).or_default() |= class);
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_normalised_and_hold_their_probes() {
        let mut normaliser = mwu_corpus::Normaliser::new(false);
        for (language, list) in LISTS {
            let lines = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            assert_eq!(lines.count(), entries(list).count(), "{language}");
            let words = words(list);
            for &word in words.keys() {
                assert_eq!(normaliser.normalise(word), word);
            }
            for probe in named(list, PROBES) {
                assert!(words.contains_key(probe), "{language}: {probe}");
            }
        }
    }
}
