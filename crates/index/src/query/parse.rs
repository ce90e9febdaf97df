//! The query language: `word`, `_`, `word/TAG` and `/TAG`, with `\` before a literal character.

use mwu_corpus::{Normaliser, split_prose};
use mwu_runtime::{Error, Message, Opt, Result, message};

use mwu_values::{Item, items};

use super::{Query, Slot};
use crate::Index;
use crate::store::shard::Class;

/// The most tokens in a query.
const MAX_SLOTS: usize = 10_000;

impl Index {
    /// Reads a query, and normalises its words as the corpus was. Unless `keep_punctuation` is set, no
    /// slot matches punctuation.
    pub fn parse_query(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        let items: Vec<Item> = items(text).collect();
        if !(1..=MAX_SLOTS).contains(&items.len()) {
            let found = items.len();
            return Err(Error::usage(format!(
                "a query has 1 to {MAX_SLOTS} words, such as \"either _ or\", not {found}"
            )));
        }
        let mut query = Query { slots: Vec::with_capacity(items.len()), keep_punctuation, caveat: None };
        let mut normaliser = Normaliser::new(self.snapshot().keeps_case());
        for item in items {
            if let Some(tokens) = self.as_prose(&item, &mut normaliser)? {
                let reading = format!("\"{}\" was read as \"{}\"", item.text, tokens.join(" "));
                let has_punctuation = tokens.iter().any(|token| Class::of(token) == Class::Punctuation);
                query.caveat = Some(match has_punctuation && !keep_punctuation {
                    true => message!("{reading}, whose punctuation only {} matches", Opt::KeepPunctuation),
                    false => reading.into(),
                });
                query.slots.extend(tokens.iter().map(|token| Slot::of_word(token)));
                continue;
            }
            let (mut word, mut tag) = (&item.text[..], None);
            if let Some(slash) = item.slash.filter(|&slash| slash + 1 < item.text.len())
                && self.snapshot().word_id(normaliser.normalise(&item.text))?.is_none()
            {
                (word, tag) =
                    (&item.text[..slash], Some(self.find_tag(&item.text[slash + 1..], &mut query.caveat)?));
            }
            if tag.is_none()
                && let Some(words) = self.segment(normaliser.normalise(word))?
            {
                query.caveat = Some(format!("\"{word}\" was read as \"{}\"", words.join(" ")).into());
                query.slots.extend(words.iter().map(|word| Slot::of_word(word)));
                continue;
            }
            let is_any = word.is_empty() || (word == "_" && !item.is_literal);
            let word = (!is_any).then(|| {
                let word = normaliser.normalise(word);
                if Class::of(word) == Class::Punctuation && !keep_punctuation {
                    query.caveat = Some(message!(
                        "\"{word}\" is punctuation, which only {} matches",
                        Opt::KeepPunctuation
                    ));
                }
                Class::of(word).entry(word)
            });
            if self.snapshot().manifest.settings.lemmas
                && let Some(entry) = &word
                && self.snapshot().word_id(&entry[1..])?.is_none()
            {
                query.caveat =
                    Some(format!("the index holds lemmas, and \"{}\" is none of them", &entry[1..]).into());
            }
            query.slots.push(Slot { word: word.map(Into::into), tag });
        }
        Ok(query)
    }

    /// The tokens of an item such as `I/O` or `C++`, which a corpus without tags has only as raw text is split.
    fn as_prose(&self, item: &Item, normaliser: &mut Normaliser) -> Result<Option<Vec<String>>> {
        let (snapshot, text) = (self.snapshot(), &item.text);
        let is_plain = !text.contains(|c: char| c.is_ascii_punctuation() && !"-'.".contains(c))
            || text == "_"
            || text.starts_with('/');
        if is_plain || snapshot.is_tagged() || snapshot.word_id(normaliser.normalise(text))?.is_some() {
            return Ok(None);
        }
        let tokens: Vec<String> =
            split_prose(text).iter().map(|token| normaliser.normalise(token).into()).collect();
        for token in &tokens {
            if snapshot.word_id(token)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(tokens).filter(|tokens| tokens.len() > 1))
    }

    /// The tag as the corpus writes it: in another letter case, if only one such tag exists.
    fn find_tag(&self, typed: &str, caveat: &mut Option<Message>) -> Result<String> {
        let alike: Vec<&str> =
            self.tagset()?.iter().map(|(_, tag)| tag).filter(|tag| tag.eq_ignore_ascii_case(typed)).collect();
        if let [only] = alike[..] {
            return Ok(only.into());
        }
        if !alike.contains(&typed) {
            *caveat = Some(match self.snapshot().is_tagged() {
                true => message!("the corpus has no tag \"{typed}\"; {} lists its tags", Opt::TagList),
                false => "the corpus has no tags".into(),
            });
        }
        Ok(typed.into())
    }
}
