//! The plain items of a query: `word`, `_`, `word/TAG` and `/TAG`, with `\` before a literal character.

use mwu_corpus::{Normaliser, is_elided, is_punctuation, split_prose, with_elisions_joined};
use mwu_runtime::{Error, Message, Opt, Result, message};

use mwu_values::{Item, items};

use super::{Query, Slot};
use crate::Index;
use crate::store::shard::Class;

/// The most tokens in a query.
const MAX_SLOTS: usize = 10_000;

impl Index {
    /// As [`parse_query`](Self::parse_query), for a unit of a list, in which wildcards and brackets are only characters.
    pub fn parse_words(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        let items: Vec<Item> = items(text).collect();
        if !(1..=MAX_SLOTS).contains(&items.len()) {
            let found = items.len();
            return Err(Error::usage(format!(
                "a query has 1 to {MAX_SLOTS} words, such as \"either _ or\", not {found}"
            )));
        }
        let mut query = Query::new(Vec::with_capacity(items.len()), keep_punctuation);
        let mut normaliser = self.snapshot().normaliser();
        for item in self.with_elisions_as_indexed(items, &mut normaliser)? {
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
                && !self.has_typed(&item.text, &mut normaliser)?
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
                && !self.has_word(&entry[1..])?
            {
                query.caveat =
                    Some(format!("the index holds lemmas, and \"{}\" is none of them", &entry[1..]).into());
            }
            query.slots.push(Slot { word: word.map(Into::into), tag });
        }
        Ok(query)
    }

    pub(super) fn has_typed(&self, typed: &str, normaliser: &mut Normaliser) -> Result<bool> {
        self.has_word(normaliser.normalise(typed))
    }

    /// Splits `l'eau` where the corpus has only `l' eau`, and joins `d' Artagnan` where it has only `d'Artagnan`. What
    /// occurs as it is typed stays, so that a printed unit means itself.
    fn with_elisions_as_indexed<'a>(
        &self,
        typed: Vec<Item<'a>>,
        normaliser: &mut Normaliser,
    ) -> Result<Vec<Item<'a>>> {
        if self.snapshot().manifest.version() == 1 {
            return Ok(typed);
        }
        let mut items: Vec<Item> = Vec::with_capacity(typed.len());
        for mut item in typed {
            let word = &item.text[..item.slash.unwrap_or(item.text.len())];
            if let Some(last) = items.last_mut().filter(|last| is_elided(&last.text) && last.slash.is_none())
                && !word.is_empty()
                && self.has_typed(&format!("{}{word}", last.text), normaliser)?
            {
                let pair = [&*last.text, word].map(|word| normaliser.normalise(word).to_owned());
                if self.count(&[Query::of_words(pair.iter().map(|word| Some(&**word)), true)])? == [0] {
                    last.slash = item.slash.map(|slash| last.text.len() + slash);
                    last.text.to_mut().push_str(&item.text);
                    continue;
                }
            }
            if word.contains(['\'', '’', 'ʼ']) && !self.has_typed(word, normaliser)? {
                let tokens = split_prose(word);
                for token in tokens.iter().take(tokens.len().saturating_sub(1)) {
                    if !(is_elided(token)
                        && item.text.starts_with(token)
                        && self.has_typed(token, normaliser)?)
                    {
                        break;
                    }
                    items.push(Item {
                        text: item.text.to_mut().drain(..token.len()).collect(),
                        slash: None,
                        ..item
                    });
                    item.slash = item.slash.map(|slash| slash - token.len());
                }
            }
            items.push(item);
        }
        Ok(items)
    }

    /// The tokens of an item such as `I/O` or `C++`, which raw text has only in parts.
    pub(super) fn as_prose(&self, item: &Item, normaliser: &mut Normaliser) -> Result<Option<Vec<String>>> {
        let (snapshot, text) = (self.snapshot(), &item.text);
        let is_plain = !text.contains(|c: char| c.is_ascii_punctuation() && !"-'.".contains(c))
            || text == "_"
            || text.starts_with('/');
        if is_plain
            || (snapshot.is_tagged() && !snapshot.folding().raw_text)
            || self.has_typed(text, normaliser)?
        {
            return Ok(None);
        }
        if let Some(slash) = item.slash
            && snapshot.is_tagged()
            && self.tagset()?.iter().any(|(_, tag)| tag.eq_ignore_ascii_case(&text[slash + 1..]))
        {
            return Ok(None);
        }
        // Any elision that the corpus splits is off already.
        let mut tokens = Vec::new();
        for token in with_elisions_joined(split_prose(text).into_iter().map(Some)).into_iter().flatten() {
            // Version 1 took the quote in a Hebrew abbreviation for punctuation.
            let parts = match snapshot.manifest.version() {
                1 if !is_punctuation(&token) => token.replace('"', " \" "),
                _ => token,
            };
            for part in parts.split(' ') {
                if !self.has_typed(part, normaliser)? {
                    return Ok(None);
                }
                tokens.push(normaliser.normalise(part).to_owned());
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
            *caveat = Some(self.lacks_tag(typed));
        }
        Ok(typed.into())
    }

    pub(super) fn lacks_tag(&self, typed: &str) -> Message {
        match self.snapshot().is_tagged() {
            true => message!("the corpus has no tag \"{typed}\"; {} lists its tags", Opt::TagList),
            false => "the corpus has no tags".into(),
        }
    }
}
