//! The short spelling: `giv*`, `give|hand`, `{give}/VERB`, `_{0,3}` and `/ADJ{1,2}`.

use mwu_runtime::Result;
use mwu_values::Item;

use super::{Parser, SIGNS, unescaped};
use crate::View;
use crate::query::pattern::{Element, Test, Texts};
use crate::store::shard::Layer;

/// The parts of `text` between each `sign` that is neither escaped nor within braces.
fn split(text: &str, sign: char) -> Vec<&str> {
    let (mut parts, mut start, mut is_within) = (Vec::new(), 0, false);
    for (at, c) in unescaped(text) {
        is_within = c == '{' || (is_within && c != '}');
        if c == sign && !is_within {
            parts.push(&text[start..at]);
            start = at + 1;
        }
    }
    parts.push(&text[start..]);
    parts
}

/// The word without its escapes.
fn literal(typed: &str) -> String {
    let (mut word, mut chars) = (String::new(), typed.chars().peekable());
    while let Some(c) = chars.next() {
        let is_escaped = |next: &char| c == '\\' && (next.is_ascii_punctuation() || next.is_whitespace());
        word.push(chars.next_if(is_escaped).unwrap_or(c));
    }
    word
}

/// The regular expression for a word with `*` and `?`.
fn wildcard_regex(typed: &str) -> String {
    let (mut regex, mut start) = (String::new(), 0);
    for (at, sign) in unescaped(typed).filter(|(_, c)| matches!(c, '*' | '?')) {
        regex += &regex_syntax::escape(&literal(&typed[start..at]));
        regex += if sign == '*' { ".*" } else { "." };
        start = at + 1;
    }
    regex + &regex_syntax::escape(&literal(&typed[start..]))
}

impl<'a> Parser<'a> {
    pub(super) fn short_element(&mut self, item: &'a str) -> Result<Element> {
        let signs = unescaped(item);
        let closes = signs.clone().last().is_some_and(|(at, c)| c == '}' && at + 1 == item.len());
        let opening = signs.clone().filter(|&(_, c)| c == '{').last().map(|(at, _)| at);
        // Braces at the start of an alternative hold a lemma.
        let opening = opening.filter(|&at| closes && at > 0 && !item[..at].ends_with('|'));
        let is_open_item = |body: &str| body == "_" || body.ends_with('}') || split(body, '/').len() > 1;
        let (body, (least, most)) = match (opening, item.strip_suffix('?')) {
            (Some(at), _) => (&item[..at], self.range(&item[at + 1..item.len() - 1])?),
            (None, Some(body)) if is_open_item(body) => (body, (0, 1)),
            _ if item == "_*" => return Err(self.unbounded(item)),
            _ => (item, (1, 1)),
        };
        let body = body.strip_prefix('(').and_then(|body| body.strip_suffix(')')).unwrap_or(body);
        let alternatives = split(body, '|');
        let mut are_words = true;
        for alternative in &alternatives {
            are_words &= self.is_word(alternative)?;
        }
        let test = match split(body, '/')[..] {
            _ if are_words => self.word_test(body)?,
            [words] => self.word_test(words)?,
            [words, tags] => self.tagged_test(words, tags)?,
            _ => {
                let test = |alternative: &&'a str| match split(alternative, '/').last() {
                    Some(tags) if tags.len() < alternative.len() => {
                        self.tagged_test(&alternative[..alternative.len() - tags.len() - 1], tags)
                    }
                    _ => self.word_test(alternative),
                };
                Test::Any(alternatives.iter().map(test).collect::<Result<_>>()?)
            }
        };
        Ok(Element { test, least, most })
    }

    fn tagged_test(&mut self, words: &'a str, typed: &'a str) -> Result<Test> {
        let mut tags = self.index.tags_named(typed)?;
        if tags.is_empty() {
            for name in split(typed, '|') {
                tags.extend(self.short_tags(name)?);
            }
        }
        let words = if words.is_empty() { Test::ANY_TOKEN } else { self.word_test(words)? };
        Ok(Test::All(vec![words, self.tag_test(tags, typed)]))
    }

    /// The tags that a name, a class or a wildcard stands for.
    pub(super) fn short_tags(&mut self, typed: &str) -> Result<Vec<String>> {
        let tags = self.index.tags_named(typed)?;
        if !tags.is_empty() {
            return Ok(tags);
        }
        self.check_word(typed)?;
        self.tags_matching(&wildcard_regex(typed), typed)
    }

    /// Alternatives, each a word, a wildcard or some lemmas in braces.
    fn word_test(&mut self, typed: &'a str) -> Result<Test> {
        if typed == "_" || typed == "*" {
            return Ok(Test::ANY_TOKEN);
        }
        let (mut words, mut lemmas) = (Vec::new(), Vec::new());
        for alternative in split(typed, '|') {
            match alternative.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(within) if !self.is_word(alternative)? => lemmas.extend(split(within, '|')),
                _ => words.push(alternative),
            }
        }
        if words.iter().chain(&lemmas).any(|word| word.is_empty()) {
            return Err(self.error(typed, "a word is missing beside | or between braces"));
        }
        if lemmas.iter().any(|lemma| lemma.contains(',') && !lemma.contains(char::is_alphabetic)) {
            return Err(self.error(typed, "a range follows what it repeats without a space, as in _{0,3}"));
        }
        let mut tests = Vec::new();
        if !words.is_empty() {
            tests.push(Test::Is(Layer::Words, self.one_of(&words)?));
        }
        if !lemmas.is_empty() {
            tests.push(Test::Is(self.layer(View::Lemmas, typed)?, self.one_of(&lemmas)?));
        }
        Ok(Test::Any(tests))
    }

    fn one_of(&mut self, typed: &[&'a str]) -> Result<Texts> {
        let (mut words, mut wildcards) = (Vec::new(), Vec::new());
        for &word in typed {
            if word.contains(SIGNS) && self.is_word(word)? {
                words.push(self.normaliser.normalise(&Item::whole(word).text).to_owned());
                continue;
            }
            self.check_word(word)?;
            if unescaped(word).any(|(_, c)| matches!(c, '*' | '?')) {
                wildcards.push(self.normalised(&wildcard_regex(word)));
            } else {
                words.push(self.normaliser.normalise(&literal(word)).to_owned());
            }
            if word.contains(".*") {
                self.caveat = Some(
                    format!("the dot in {word} is a dot; a regular expression goes in [word=\"…\"]").into(),
                );
            }
        }
        if wildcards.is_empty() {
            return Ok(Texts::OneOf(words));
        }
        wildcards.extend(words.iter().map(|word| regex_syntax::escape(word)));
        self.texts(&wildcards.join("|"), false, typed[0])
    }

    /// Refuses the signs that have no meaning within a word.
    fn check_word(&self, word: &str) -> Result<()> {
        let Some((at, sign)) = unescaped(word).find(|(_, c)| "{}[]()".contains(*c)) else { return Ok(()) };
        let problem = match sign {
            '{' | '}' => "braces hold a lemma, as in {give}, or a range, as in _{0,3}",
            '[' | ']' => "brackets hold one token, as in [word=\"gr[ae]y\"]",
            _ => "parentheses cannot group tokens; ask one query for each alternative",
        };
        Err(self.error(&word[at..], format!("{problem}; for the character itself, write \\{sign}")))
    }
}
