//! The tokens of CQL, as CWB and Sketch Engine write them: `[lemma="give"] []{0,3} [word="up" & tag="ADP|ADV"]`.

use mwu_runtime::{Opt, Result, message};

use super::{Parser, first_item, unescaped};
use crate::View;
use crate::query::pattern::{Element, Test, Texts};

const MAX_NESTING: usize = 32;

#[derive(Clone, Copy)]
enum Attribute {
    Text(View),
    Tag,
}

/// The letters at the start of `text`, and what follows them and any white space.
fn split_name(text: &str) -> (&str, &str) {
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    (name, rest.trim_start())
}

impl<'a> Parser<'a> {
    /// Whether the rest of the query, whose first item is `item`, starts with a token of CQL.
    pub(super) fn starts_cql(&mut self, item: &'a str) -> Result<bool> {
        // After a token of CQL, these can only be the rest of that language.
        let is_unsupported = matches!(item, "|" | "within" | "containing" | "::" | "(" | ")")
            || (item.starts_with('<') && item.len() > 1);
        if is_unsupported && self.has_cql {
            return Err(
                self.error(item, "groups, structures and conditions on a whole match are not supported")
            );
        }
        if item == "|" && !self.keep_punctuation {
            return Err(self.error(item, "alternatives have no spaces between them, as in give|hand"));
        }
        if item == "[" {
            let within =
                self.rest[1..].trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '(' | '!'));
            let (name, rest) = split_name(within);
            let is_test = !name.is_empty() && (rest.starts_with('=') || rest.starts_with("!="));
            return Ok(within.starts_with(']') || is_test || !self.keep_punctuation);
        }
        Ok(item.starts_with(['[', '"']) && item.len() > 1 && !self.is_word(item)?)
    }

    /// Takes `sign` off the rest, after any white space.
    fn takes(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.takes(sign) { Ok(()) } else { Err(self.error(self.rest, format!("{sign} is missing"))) }
    }

    pub(super) fn cql_element(&mut self) -> Result<Element> {
        self.has_cql = true;
        let test = if !self.takes("[") {
            self.value(Attribute::Text(self.index.snapshot().view()))?
        } else if self.takes("]") {
            Test::ANY_TOKEN
        } else {
            let test = self.either(0)?;
            self.expect("]").map(|()| test)?
        };
        let after = self.rest.trim_start();
        let is_range = after
            .strip_prefix('{')
            .is_some_and(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == ','));
        let (least, most) = if is_range || self.rest.starts_with('{') {
            let (range, rest) =
                after[1..].split_once('}').ok_or_else(|| self.error(after, "} is missing"))?;
            self.rest = rest;
            self.range(range)?
        } else if self.rest.starts_with(['*', '+']) {
            return Err(self.unbounded(self.rest));
        } else if self.rest.starts_with('?') || first_item(after) == "?" {
            self.rest = &after[1..];
            (0, 1)
        } else {
            (1, 1)
        };
        match self.rest.starts_with(|c: char| !c.is_whitespace() && !"[\";".contains(c)) {
            true => Err(self.error(self.rest, "only ? or a range such as {0,3} may follow a token")),
            false => {
                // CWB ends a query with a semicolon.
                self.rest = if self.rest.trim() == ";" { "" } else { self.rest };
                Ok(Element { test, least, most })
            }
        }
    }

    fn either(&mut self, depth: usize) -> Result<Test> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.takes("|") {
            let mut all = vec![self.condition(depth)?];
            while self.takes("&") {
                all.push(self.condition(depth)?);
            }
            alternatives.push(Test::All(all));
        }
        Ok(Test::Any(alternatives))
    }

    fn condition(&mut self, depth: usize) -> Result<Test> {
        if depth > MAX_NESTING {
            return Err(self.error(self.rest, format!("conditions may nest {MAX_NESTING} deep")));
        }
        if self.takes("!") {
            return Ok(Test::Not(Box::new(self.condition(depth + 1)?)));
        }
        if self.takes("(") {
            let test = self.either(depth + 1)?;
            return self.expect(")").map(|()| test);
        }
        let (name, rest) = split_name(self.rest);
        let attribute = match &*name.to_ascii_lowercase() {
            "word" | "lc" => Attribute::Text(View::Forms),
            "lemma" => Attribute::Text(View::Lemmas),
            "tag" | "pos" => Attribute::Tag,
            _ => {
                return Err(
                    self.error(self.rest, "write word, lemma, tag or pos here, as in [lemma=\"give\"]")
                );
            }
        };
        self.rest = rest;
        let is_negated = self.takes("!");
        self.expect("=")?;
        let test = self.value(attribute)?;
        Ok(if is_negated { Test::Not(Box::new(test)) } else { test })
    }

    /// A regular expression in quotes, with the flag `%c` if letter case is to be ignored.
    fn value(&mut self, attribute: Attribute) -> Result<Test> {
        let place = self.rest.trim_start();
        let quote = place.chars().next().filter(|c| matches!(c, '"' | '\''));
        let quote = quote
            .ok_or_else(|| self.error(place, "a value stands in straight quotes, as in [word=\"give\"]"))?;
        let end = unescaped(place).skip(1).find(|&(_, c)| c == quote);
        let (end, _) = end.ok_or_else(|| self.error(place, "this quote is never closed"))?;
        let regex = &place[1..end];
        self.rest = &place[end + 1..];
        let mut ignores_case = false;
        if let Some(flags) = self.rest.trim_start().strip_prefix('%') {
            if split_name(flags).0 != "c" {
                return Err(self.error(self.rest.trim_start(), "the only flag is %c"));
            }
            (ignores_case, self.rest) = (true, &flags[1..]);
        }
        if regex.is_empty() {
            return Err(self.error(place, "the value is empty; for any word, write []"));
        }
        let view = match attribute {
            Attribute::Tag => return self.cql_tags(regex, place),
            Attribute::Text(view) => view,
        };
        let (layer, normal, keeps_case) =
            (self.layer(view, place)?, self.normalised(regex), self.index.snapshot().keeps_case());
        let texts = self.texts(&normal, ignores_case && keeps_case, place)?;
        match &texts {
            Texts::OneOf(words) => {
                for word in words.iter().filter(|word| word.contains(' ')) {
                    if view == self.index.snapshot().view() && !self.is_word(word)? {
                        return Err(self.error(place, "quotes hold one word; write a sequence without them"));
                    }
                }
                if !self.keep_punctuation && words.iter().all(|word| mwu_corpus::is_punctuation(word)) {
                    self.caveat = Some(message!(
                        "\"{regex}\" is punctuation, which only {} matches",
                        Opt::KeepPunctuation
                    ));
                }
            }
            Texts::Matching { .. } if !keeps_case && (regex.contains("A-Z") || regex.contains("{Lu}")) => {
                self.caveat = Some(message!(
                    "the index has its words in lower case; to find capitals, build it with {}",
                    Opt::KeepCase
                ));
            }
            Texts::Matching { .. } => {}
        }
        Ok(Test::Is(layer, texts))
    }

    /// A tag such as `PRP$` is taken as it is, although it is another regular expression.
    fn cql_tags(&mut self, regex: &str, place: &str) -> Result<Test> {
        let mut tags = self.index.tags_named(regex)?;
        if tags.is_empty() {
            tags = self.tags_matching(regex, place)?;
        }
        Ok(self.tag_test(tags, regex))
    }
}
