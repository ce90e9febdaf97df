//! The query language: `word`, `_`, `word/TAG` and `/TAG`, with `\` before a literal character.

use std::borrow::Cow;

use mwu_corpus::{Normaliser, split_prose};
use mwu_runtime::{Error, Result};

use super::{Query, Slot};
use crate::Index;
use crate::store::shard::Class;

/// The most tokens in a query.
const MAX_SLOTS: usize = 10_000;

/// One item of a query, without its escapes.
#[derive(Default)]
struct Item<'a> {
    text: Cow<'a, str>,
    /// Where the last unescaped slash is.
    slash: Option<usize>,
    /// Whether it starts with an escaped character.
    is_literal: bool,
}

fn items(text: &str) -> Vec<Item<'_>> {
    if !text.contains('\\') {
        let item = |text| Item {
            text: Cow::Borrowed(text),
            slash: str::bytes(text).rposition(|byte| byte == b'/'),
            is_literal: false,
        };
        return text.split_whitespace().map(item).collect();
    }
    let (mut items, mut item, mut chars) = (Vec::new(), Item::default(), text.chars().peekable());
    while let Some(c) = chars.next() {
        if c == '\\'
            && let Some(escaped) = chars.next_if(|next| matches!(next, '_' | '/' | '\\' | ' '))
        {
            item.is_literal |= item.text.is_empty();
            item.text.to_mut().push(escaped);
        } else if c.is_whitespace() {
            items.push(std::mem::take(&mut item));
        } else {
            item.slash = if c == '/' { Some(item.text.len()) } else { item.slash };
            item.text.to_mut().push(c);
        }
    }
    items.push(item);
    items.retain(|item| !item.text.is_empty());
    items
}

impl Index {
    /// Reads a query, and normalises its words as the corpus was. Unless `keep_punctuation` is set, no
    /// slot matches punctuation.
    pub fn parse_query(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        let items = items(text);
        if !(1..=MAX_SLOTS).contains(&items.len()) {
            let found = items.len();
            return Err(Error::Usage(format!(
                "a query has 1 to {MAX_SLOTS} words, such as \"either _ or\", not {found}"
            )));
        }
        let mut query = Query { slots: Vec::with_capacity(items.len()), keep_punctuation, caveat: None };
        let mut normaliser = Normaliser::new(self.snapshot().keeps_case());
        for item in items {
            if let Some(tokens) = self.as_prose(&item, &mut normaliser)? {
                let needs_flag =
                    !keep_punctuation && tokens.iter().any(|token| Class::of(token) == Class::Punctuation);
                let remedy =
                    if needs_flag { ", whose punctuation only --keep-punctuation matches" } else { "" };
                query.caveat =
                    Some(format!("\"{}\" was read as \"{}\"{remedy}", item.text, tokens.join(" ")));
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
                query.caveat = Some(format!("\"{word}\" was read as \"{}\"", words.join(" ")));
                query.slots.extend(words.iter().map(|word| Slot::of_word(word)));
                continue;
            }
            let is_any = word.is_empty() || (word == "_" && !item.is_literal);
            let word = (!is_any).then(|| {
                let word = normaliser.normalise(word);
                if Class::of(word) == Class::Punctuation && !keep_punctuation {
                    query.caveat =
                        Some(format!("\"{word}\" is punctuation, which only --keep-punctuation matches"));
                }
                Class::of(word).entry(word)
            });
            if self.snapshot().manifest.settings.lemmas
                && let Some(entry) = &word
                && self.snapshot().word_id(&entry[1..])?.is_none()
            {
                query.caveat =
                    Some(format!("the index holds lemmas, and \"{}\" is none of them", &entry[1..]));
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
    fn find_tag(&self, typed: &str, caveat: &mut Option<String>) -> Result<String> {
        let alike: Vec<&str> =
            self.tagset()?.iter().map(|(_, tag)| tag).filter(|tag| tag.eq_ignore_ascii_case(typed)).collect();
        if let [only] = alike[..] {
            return Ok(only.into());
        }
        if !alike.contains(&typed) {
            *caveat = Some(match self.snapshot().is_tagged() {
                true => format!("the corpus has no tag \"{typed}\"; `mwu-index info --tags` lists its tags"),
                false => "the corpus has no tags".into(),
            });
        }
        Ok(typed.into())
    }
}
