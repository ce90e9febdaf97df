//! A list, made ready for matching.

use std::collections::HashSet;

use mwu_corpus::{is_unspaced, split_prose, with_elisions_joined};
use mwu_lists::{Decision, ListReader, unit_key};
use mwu_runtime::{Error, Opt, Resources, Result, message};

use mwu_values::Unit;

use crate::trie::Trie;
use crate::{Match, MatchBuffers, MatchOptions};

/// The most words in a unit, or characters in a script without spaces. It bounds the candidates at a token.
const MAX_LENGTH: usize = 100;

/// The accepted units of a list, best first.
///
/// ```
/// use mwu_annotate::{MatchOptions, Units};
///
/// let units = Units::from_lines(["new york", "either _ or"], MatchOptions::default())?;
/// let tokens = ["New", "York", "is", "either", "hot", "or", "cold"];
/// assert_eq!(units.join(&tokens, "_"), ["New_York", "is", "either_hot_or", "cold"]);
/// assert_eq!(units.unit(units.find(&tokens)[1].rank), "either _ or");
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Units {
    pub(crate) options: MatchOptions,
    pub(crate) trie: Trie,
    /// The units as a plain list writes them, end to end, and the bounds between them.
    text: String,
    bounds: Vec<usize>,
    /// The name of the list, if its spellings show that its units are lemmas.
    pub(crate) of_lemmas: Option<String>,
    /// Whether a word has the `ı` of Turkish and Azeri, for which the text may have `I`.
    pub(crate) has_dotless_i: bool,
}

impl Units {
    fn empty(options: MatchOptions) -> Self {
        Self {
            options,
            trie: Trie::new(),
            text: String::new(),
            bounds: vec![0],
            of_lemmas: None,
            has_dotless_i: false,
        }
    }

    /// Refuses a list that needs more than a quarter of the budget for data.
    pub fn read(mut list: ListReader, options: MatchOptions, resources: &Resources) -> Result<Self> {
        let (mut units, mut normaliser) = (Self::empty(options), options.normaliser(false));
        // The units whose last decision so far is a rejection.
        let (mut rejected, mut rejected_memory) = (HashSet::new(), 0);
        // The bound on bytes also keeps the number of nodes within 32 bits.
        let memory = (resources.data_memory() / 4).min(16 << 30);
        let (mut spelled, mut inflected) = (0, 0);
        while (!units.is_full() || list.may_reject())
            && let Some(entry) = list.next_entry()?
        {
            crate::pipeline::check_cancelled(resources)?;
            // Units past the top stand in for those that a later row rejects.
            if entry.decision == Decision::Accepted && (!units.is_full() || units.memory() < memory / 4) {
                units.add(&entry.unit).map_err(|problem| list.error(problem))?;
            }
            if !entry.spelling.is_empty() {
                let mut folding = MatchOptions::default().normaliser(false);
                let mut key = |unit: &Unit| unit_key(unit.words(), &mut folding).replace('ı', "i");
                spelled += 1;
                inflected += u64::from(key(&entry.unit) != key(&entry.spelling));
            }
            if entry.decision == Decision::Rejected
                || (entry.decision == Decision::Accepted && !rejected.is_empty())
            {
                let key = unit_key(entry.unit.words(), &mut normaliser);
                if entry.decision == Decision::Accepted {
                    rejected.remove(&key);
                } else {
                    rejected_memory += 96 + key.len() as u64;
                    rejected.insert(key);
                }
            }
            if units.memory() + rejected_memory > memory {
                let fitting = units.len().saturating_sub(1);
                let problem = message!(
                    "the list is too large; raise {}, or use {}",
                    Opt::Memory,
                    Opt::Top.set_to(fitting)
                );
                return Err(Error::Capacity(list.error(problem).message()));
            }
        }
        // In a list of words, only the few units that a reviewer has corrected differ from their spellings.
        let of_lemmas = (10 * inflected > spelled).then(|| list.name().to_owned());
        if rejected.is_empty() && options.top.is_none_or(|top| units.len() <= top) {
            return Ok(Self { of_lemmas, ..units });
        }
        let is_kept = |line: &&str| !rejected.contains(&unit_key(Unit::parse(line).words(), &mut normaliser));
        let kept = Self::from_lines((1..=units.len()).map(|rank| units.unit(rank)).filter(is_kept), options)?;
        Ok(Self { of_lemmas, ..kept })
    }

    /// From units as a plain list writes them: `_` is a gap, and `\_` an underscore.
    pub fn from_lines(lines: impl IntoIterator<Item: AsRef<str>>, options: MatchOptions) -> Result<Self> {
        let mut units = Self::empty(options);
        for (line, number) in lines.into_iter().zip(1u64..) {
            if units.is_full() {
                break;
            }
            units
                .add(&Unit::parse(line.as_ref()))
                .map_err(|problem| Error::input(format!("entry {number}: {problem}")))?;
        }
        Ok(units)
    }

    fn is_full(&self) -> bool {
        self.options.top.is_some_and(|top| self.len() >= top)
    }

    fn add(&mut self, unit: &Unit) -> Result<(), String> {
        let line = unit.to_string();
        // A word that holds spaces matches as its parts do, whether the text has it as one token or as several.
        let parts = |word: Option<std::borrow::Cow<str>>| match word {
            Some(word) => word.split_whitespace().map(|part| Some(part.to_owned())).collect(),
            None => vec![None],
        };
        let typed: Vec<_> = unit.words().flat_map(parts).collect();
        if typed.iter().all(Option::is_none) {
            return Err("the unit has no word; write one, or delete it".into());
        }
        // Only Turkic words have these letters.
        let is_turkic = line.contains(['ı', 'İ', 'ş', 'Ş', 'ğ', 'Ğ', 'ə', 'Ə']);
        let (rank, options) = (self.len() as u32 + 1, self.options);
        let normalised = |words: &[Option<String>], dotless_i| -> Vec<_> {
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
        let split: Vec<_> = typed.iter().flat_map(as_prose).collect();
        if split.len().max(typed.len()) > MAX_LENGTH {
            let what = if is_letters { "characters" } else { "words" };
            return Err(format!("the unit has more than {MAX_LENGTH} {what}; write a unit a line"));
        }
        let is_new = if is_letters {
            self.trie.add_letters(&normalised(&typed, false), rank)
        } else {
            let mut readings = vec![normalised(&typed, false)];
            readings.extend(split.iter().any(Option::is_some).then(|| normalised(&split, false)));
            readings.push(with_elisions_joined(readings[0].clone()));
            readings.extend(is_turkic.then(|| normalised(&typed, true)));
            readings.dedup();
            self.has_dotless_i |= readings.iter().flatten().flatten().any(|word| word.contains('ı'));
            readings.iter().fold(false, |is_new, words| self.trie.add_words(words, rank) | is_new)
        };
        if is_new {
            self.text.push_str(&line);
            self.bounds.push(self.text.len());
        }
        Ok(())
    }

    /// The number of distinct units.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The unit of a rank from 1 to [`len`](Self::len), as a plain list writes it.
    pub fn unit(&self, rank: usize) -> &str {
        &self.text[self.bounds[rank - 1]..self.bounds[rank]]
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> u64 {
        (self.trie.memory() + self.text.capacity() + 8 * self.bounds.capacity()) as u64
    }

    /// The units of one sentence, from left to right. No two overlap.
    pub fn find(&self, tokens: &[&str]) -> Vec<Match> {
        self.find_with(tokens.iter().copied(), &mut MatchBuffers::default()).to_vec()
    }

    /// As [`find`](Self::find), for many sentences in turn, which share the `buffers`.
    pub fn find_with<'t, 'b>(
        &self,
        tokens: impl Iterator<Item = &'t str>,
        buffers: &'b mut MatchBuffers,
    ) -> &'b [Match] {
        buffers.find(self, tokens)
    }

    /// One sentence with each unit as one token, the fillers of its gaps included.
    pub fn join(&self, tokens: &[&str], joiner: &str) -> Vec<String> {
        join(tokens, &self.find(tokens), joiner)
    }
}

pub(crate) fn join(tokens: &[&str], matches: &[Match], joiner: &str) -> Vec<String> {
    let (mut joined, mut next) = (Vec::with_capacity(tokens.len()), 0);
    for found in matches {
        joined.extend(tokens[next..found.start].iter().map(|&token| token.to_owned()));
        joined.push(tokens[found.start..found.end].join(joiner));
        next = found.end;
    }
    joined.extend(tokens[next..].iter().map(|&token| token.to_owned()));
    joined
}
