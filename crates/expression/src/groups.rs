//! Finds the words that are forms of one another, for the few that some queries name.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::{Index, Snapshot, View, WordId};
use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use crate::{Lexeme, Readings, Roles, Slot};

/// What an entry of any table here takes, with its place in one that is growing.
const ENTRY: usize = 160;

/// Words that match one another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    /// The id by which extraction knows them: that of their head, or for the forms of a verb that of its lemma.
    pub name: WordId,
    /// In order.
    pub words: Arc<Vec<WordId>>,
    pub count: u64,
}

impl Group {
    #[inline]
    pub fn has(&self, word: WordId) -> bool {
        self.words.binary_search(&word).is_ok()
    }
}

/// What the members of a group share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bond {
    Slot(Slot),
    Lemma(WordId),
    /// A word that is merged with no other.
    Word(WordId),
    /// The corpus has no such word.
    Nothing,
}

/// The words that belong to one lemma.
#[derive(Default)]
struct Forms {
    merged: Group,
    verbs: Group,
}

/// What earlier queries have found. Its owner empties it when it has grown.
#[derive(Default)]
pub(crate) struct Groups {
    /// The ids of a text among the words and among the lemmas.
    ids: HashMap<String, [Option<WordId>; 2]>,
    votes: HashMap<WordId, Lexeme<WordId>>,
    forms: HashMap<WordId, Forms>,
    pub bytes: usize,
}

/// Where groups are found.
pub(crate) struct Source<'a> {
    pub index: &'a Index,
    pub lemmas: &'a Snapshot,
    pub roles: &'a Roles,
    /// The most bytes for the readings of one call.
    pub memory: usize,
}

impl Source<'_> {
    /// The id of each text among the words and among the lemmas, where the documents that are asked have it as such.
    fn ids(&self, texts: &[&str]) -> Result<Vec<[Option<WordId>; 2]>> {
        let (words, lemmas) = (self.index.snapshot().word_ids(texts)?, self.lemmas.word_ids(texts)?);
        let is_whole = !self.index.is_subcorpus();
        let both = |((text, word), lemma): ((&&str, Option<WordId>), Option<WordId>)| {
            let has_word = word.is_some() && (is_whole || self.index.has_word(text)?);
            let has_lemma = lemma.is_some() && (is_whole || self.index.has_lemma(text)?);
            Ok([word.filter(|_| has_word), lemma.filter(|_| has_lemma)])
        };
        texts.iter().zip(words).zip(lemmas).map(both).collect()
    }

    fn check_size(&self, entries: usize) -> Result<()> {
        match entries * ENTRY <= self.memory {
            true => Ok(()),
            false => Err(Error::capacity(message!(
                "the words of a query have more forms and lemmas than this memory budget holds; raise {}",
                Opt::Memory
            ))),
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

impl Groups {
    /// Finds the ids of those of `texts` that are new. Together, they take far less time than one by one.
    pub fn look_up<'t>(&mut self, source: &Source, texts: impl Iterator<Item = &'t str>) -> Result<()> {
        let texts = sorted(texts.filter(|&text| !self.ids.contains_key(text)));
        for (ids, text) in source.ids(&texts)?.into_iter().zip(texts) {
            self.bytes += ENTRY + text.len();
            self.ids.insert(text.to_owned(), ids);
        }
        Ok(())
    }

    pub fn ids(&mut self, source: &Source, text: &str) -> Result<[Option<WordId>; 2]> {
        if !self.ids.contains_key(text) {
            self.look_up(source, [text].into_iter())?;
        }
        Ok(self.ids[text])
    }

    /// Holds the vote on each of `words` that has had none.
    pub fn vote(&mut self, source: &Source, words: impl Iterator<Item = WordId>) -> Result<()> {
        let (words, mut counts) =
            (sorted(words.filter(|word| !self.votes.contains_key(word))), BTreeMap::new());
        source.index.for_each_reading(View::Forms, &words, |word, lemma, tag, count| {
            *counts.entry((word, lemma, source.roles.of(word, tag))).or_insert(0) += count;
            source.check_size(counts.len())
        })?;
        let mut counts = counts.into_iter().peekable();
        for word in words {
            let mut readings = Readings::new(source.roles.family);
            while let Some(((_, lemma, role), count)) = counts.next_if(|&((own, ..), _)| own == word) {
                readings.add(&lemma, role, count);
            }
            self.bytes += ENTRY;
            self.votes.insert(word, readings.finish());
        }
        Ok(())
    }

    /// The bond of a word that has had its vote, and its lemma as a verb. `own` is the lemma that is spelled as it.
    pub fn bond(&self, roles: &Roles, word: WordId, own: Option<WordId>) -> (Bond, Option<WordId>) {
        let Lexeme { lemma, verb, .. } = self.votes[&word];
        (
            roles.slot(word).map(Bond::Slot).or(lemma.or(own).map(Bond::Lemma)).unwrap_or(Bond::Word(word)),
            verb,
        )
    }

    /// Finds the words that belong to each of `lemmas`.
    pub fn gather(&mut self, source: &Source, lemmas: impl Iterator<Item = WordId>) -> Result<()> {
        let lemmas = sorted(lemmas.filter(|lemma| !self.forms.contains_key(lemma)));
        // Each lemma with the words that may belong to it, and whether they are spelled as it.
        let (mut pairs, mut texts) = (BTreeMap::new(), Vec::new());
        source.index.for_each_reading(View::Lemmas, &lemmas, |word, lemma, _, _| {
            pairs.insert((lemma, word), false);
            source.check_size(pairs.len())
        })?;
        source.lemmas.look_up(&lemmas, |text, _| {
            texts.push(text.to_owned());
            Ok(())
        })?;
        self.look_up(source, texts.iter().map(String::as_str))?;
        for (&lemma, text) in lemmas.iter().zip(&texts) {
            pairs.extend(self.ids[text][0].map(|word| ((lemma, word), true)));
        }
        self.vote(source, pairs.keys().map(|&(_, word)| word))?;
        self.bytes += ENTRY * lemmas.len() + 16 * pairs.len();
        for ((lemma, word), is_own) in pairs {
            let ((bond, verb), count) =
                (self.bond(source.roles, word, is_own.then_some(lemma)), self.votes[&word].count);
            let Forms { merged, verbs } = self.forms.entry(lemma).or_default();
            let add = |group: &mut Group, name| {
                Arc::make_mut(&mut group.words).push(word);
                (group.name, group.count) = (name, group.count + count);
            };
            if bond == Bond::Lemma(lemma) {
                let head = if is_own || merged.words.is_empty() { word } else { merged.name };
                add(merged, head);
            }
            if verb == Some(lemma) {
                add(verbs, lemma);
            }
        }
        Ok(())
    }

    /// The words of a bond whose lemma has been gathered.
    pub fn merged(&self, roles: &Roles, bond: Bond) -> Group {
        let (words, count) = match bond {
            Bond::Lemma(lemma) => {
                return self.forms.get(&lemma).map(|forms| forms.merged.clone()).unwrap_or_default();
            }
            // Pronouns are common enough never to be the place from which to start.
            Bond::Slot(slot) => (roles.fillers(slot), u64::MAX),
            Bond::Word(word) => (vec![word], self.votes[&word].count),
            Bond::Nothing => return Group::default(),
        };
        Group { name: words.first().copied().unwrap_or_default(), words: words.into(), count }
    }

    /// The forms of a verb that has been gathered, if the corpus has any.
    pub fn verbs(&self, lemma: WordId) -> Option<Group> {
        self.forms.get(&lemma).map(|forms| forms.verbs.clone()).filter(|group| !group.words.is_empty())
    }
}
