//! Reads the query language, in which the short spelling and CQL may stand side by side. docs/queries.md defines it.

mod cql;
mod short;
mod texts;

use mwu_corpus::{Normaliser, is_elided, is_punctuation};
use mwu_runtime::{Error, Message, Result};
use mwu_values::Item;

use super::pattern::{Element, MAX_TOKENS, Test, Texts};
use super::{Query, Slot};
use crate::store::shard::Layer;
use crate::{Index, View};

/// A query without these has only words, tags and gaps.
const SIGNS: [char; 8] = ['*', '?', '|', '{', '}', '[', ']', '"'];
/// The most bytes of a query that has any.
const MAX_BYTES: usize = 64 << 10;
/// An error shows so many characters from its place on.
const SHOWN: usize = 24;

struct Parser<'a> {
    index: &'a Index,
    text: &'a str,
    /// What is still to be read.
    rest: &'a str,
    keep_punctuation: bool,
    normaliser: Normaliser,
    caveat: Option<Message>,
    /// Whether a token of CQL has been read.
    has_cql: bool,
    /// How many regular expressions there are so far, and their bytes.
    regexes: usize,
    memory: usize,
}

/// The characters of `text` with their places, but for a backslash and the one after it.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> + Clone {
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, c)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\';
        !(was_escaped || is_escaped)
    })
}

/// `text` up to its first white space.
fn first_item(text: &str) -> &str {
    &text[..unescaped(text).find(|(_, c)| c.is_whitespace()).map_or(text.len(), |(at, _)| at)]
}

impl<'a> Parser<'a> {
    fn new(index: &'a Index, text: &'a str, keep_punctuation: bool) -> Self {
        let normaliser = index.snapshot().normaliser();
        Self {
            index,
            text,
            rest: text,
            keep_punctuation,
            normaliser,
            caveat: None,
            has_cql: false,
            regexes: 0,
            memory: 0,
        }
    }

    /// `place` is a part of the query.
    fn error(&self, place: &str, problem: impl std::fmt::Display) -> Error {
        let at = place.as_bytes().first().and_then(|first| self.text.as_bytes().element_offset(first));
        let place = match at {
            Some(at) => {
                let shown: String = self.text[at..].chars().take(SHOWN).collect();
                format!("at character {}, `{shown}`", self.text[..at].chars().count() + 1)
            }
            None => "at its end".into(),
        };
        let start = &self.text[..self.text.floor_char_boundary(4 * SHOWN)];
        Error::usage(format!("in the query `{start}`, {place}: {problem}"))
    }

    fn elements(&mut self) -> Result<Vec<Element>> {
        // Words are read in runs, since an elision may join two.
        let (mut elements, mut words) = (Vec::new(), String::new());
        loop {
            self.rest = self.rest.trim_start();
            let (place, item) = (self.rest, self.next_item()?);
            let is_cql = self.starts_cql(item)?;
            if !(item.is_empty() || is_cql) && self.is_plain(item)? {
                words.extend([item, " "]);
                self.rest = &self.rest[item.len()..];
                continue;
            }
            if !words.is_empty() {
                let query = self.index.parse_words(&std::mem::take(&mut words), self.keep_punctuation)?;
                elements.extend(self.elements_of(query)?);
            }
            if is_cql {
                elements.push(self.cql_element()?);
            } else if !item.is_empty() {
                elements.push(self.short_element(item)?);
                self.rest = &self.rest[item.len()..];
            }
            if elements.iter().map(|element| element.most).sum::<usize>() > MAX_TOKENS {
                return Err(
                    self.error(place, format!("a match may have at most {MAX_TOKENS} tokens; ask for fewer"))
                );
            }
            if item.is_empty() {
                return Ok(elements);
            }
        }
    }

    /// The start of the rest. An elision that the corpus splits off is an item by itself, as in `l'éner*`.
    fn next_item(&mut self) -> Result<&'a str> {
        let item = first_item(self.rest);
        let start = item.split_inclusive(['\'', '’']).next().unwrap_or(item);
        let is_apart =
            item.contains(SIGNS) && is_elided(start) && self.is_word(start)? && !self.is_word(item)?;
        Ok(if is_apart { start } else { item })
    }

    /// Whether an item means what it would in a query without [`SIGNS`].
    fn is_plain(&mut self, item: &'a str) -> Result<bool> {
        if !item.contains(SIGNS) {
            return Ok(true);
        }
        // A star can be a token only where punctuation is kept.
        if item == "*" && !self.keep_punctuation {
            return Ok(false);
        }
        if self.is_word(item)? {
            return Ok(true);
        }
        let typed = Item::whole(item);
        if let Some((word, tag)) = typed.slash.map(|slash| (&typed.text[..slash], &typed.text[slash + 1..]))
            && self.index.tagset()?.iter().any(|(_, known)| known.eq_ignore_ascii_case(tag))
            && (!word.contains(SIGNS) || self.index.has_typed(word, &mut self.normaliser)?)
        {
            return Ok(true);
        }
        let is_syntax = item.contains(['*', '?', '|', '{', '}']);
        Ok((item.len() == 1 && item != "*")
            || !(is_syntax || item.contains(['[', ']']))
            || (!is_syntax && self.index.as_prose(&typed, &mut self.normaliser)?.is_some()))
    }

    /// Whether the corpus has an item just as it is typed.
    fn is_word(&mut self, item: &str) -> Result<bool> {
        self.index.has_typed(&Item::whole(item).text, &mut self.normaliser)
    }

    /// Whether the query is a unit of this corpus, as a list prints it.
    fn is_unit(&mut self) -> Result<bool> {
        for item in mwu_values::items(self.text).filter_map(Item::into_word) {
            if (is_punctuation(&item) && !self.keep_punctuation)
                || !self.index.has_typed(&item, &mut self.normaliser)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn elements_of(&mut self, query: Query) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        for (word, tag) in query.slots() {
            let word = word.map(|word| Test::Is(Layer::Words, Texts::OneOf(vec![word.into()])));
            let tag =
                tag.map(|tag| self.index.tags_named(tag).map(|tags| self.tag_test(tags, tag))).transpose()?;
            elements.push(Test::All(word.into_iter().chain(tag).collect()).into());
        }
        if self.index.has_tags_of(&query)? {
            self.caveat = self.caveat.take().or(query.caveat);
        }
        Ok(elements)
    }

    /// Reads what stands between the braces of `{2}`, `{0,3}` or `{,3}`.
    fn range(&self, text: &str) -> Result<(usize, usize)> {
        let (least, most) = text.split_once(',').unwrap_or((text, text));
        let number = |text: &str| {
            text.trim().parse::<u64>().ok().map(|number| number.min(MAX_TOKENS as u64 + 1) as usize)
        };
        match (if least.trim().is_empty() { Some(0) } else { number(least) }, number(most)) {
            (Some(least), Some(most)) if least <= most && most > 0 => Ok((least, most)),
            (Some(_), Some(_)) => {
                Err(self.error(text, "a range goes from its lesser number to a greater one above 0"))
            }
            _ => Err(self.unbounded(text)),
        }
    }

    fn unbounded(&self, place: &str) -> Error {
        self.error(place, "a repetition needs whole numbers for its limits, such as {0,3}")
    }
}

impl Index {
    /// Reads a query, and normalises its words as the corpus was. Unless `keep_punctuation` is set, nothing in it
    /// matches punctuation.
    pub fn parse_query(&self, text: &str, keep_punctuation: bool) -> Result<Query> {
        let mut parser = Parser::new(self, text, keep_punctuation);
        if !text.contains(SIGNS) || parser.is_unit()? {
            let query = self.parse_words(text, keep_punctuation)?;
            if query.slots.len() > MAX_TOKENS || self.has_tags_of(&query)? {
                return Ok(query);
            }
        }
        if text.len() > MAX_BYTES {
            return Err(parser.error(text, format!("it has more than {MAX_BYTES} bytes; divide it")));
        }
        let elements = parser.elements()?;
        if elements.iter().all(|element| element.least == 0) {
            return Err(parser.error(text, "all of it is optional; ask for at least one token"));
        }
        Ok(Query { caveat: parser.caveat, ..Query::of_elements(elements, keep_punctuation, parser.memory) })
    }

    /// Whether each tag of a plain query is one of the corpus, and so stands for no class.
    fn has_tags_of(&self, query: &Query) -> Result<bool> {
        for tag in query.slots.iter().filter_map(|Slot { tag, .. }| tag.as_deref()) {
            if self.tagset()?.iter().all(|(_, known)| known != tag) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The layer that has the forms or the lemmas, if the index has those.
    fn layer_of(&self, view: View) -> Option<Layer> {
        let snapshot = self.snapshot();
        snapshot.has_view(view).then(|| if snapshot.view() == view { Layer::Words } else { view.layer() })
    }

    pub(super) fn lemma_query(&self, lemma: &str) -> Result<Query> {
        let layer = self.layer_of(View::Lemmas).ok_or_else(|| Error::usage("the index has no lemmas"))?;
        Ok(Query::of_elements(vec![Test::Is(layer, Texts::OneOf(vec![lemma.into()])).into()], true, 0))
    }
}
