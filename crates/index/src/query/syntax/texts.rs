//! From the words, wildcards, regular expressions and tags that a query names to tests.

use mwu_grammar::Classes;
use mwu_runtime::{Error, Opt, Result, message};
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, Look};

use super::Parser;
use crate::query::pattern::{Test, Texts};
use crate::store::shard::Layer;
use crate::{Index, View};

/// The most regular expressions and wildcards of a query, and the bytes that they may take together.
const MAX_REGEXES: usize = 16;
const MAX_MEMORY: usize = 4 << 20;
/// The bytes in which each remembers its steps.
const CACHE: usize = 128 << 10;
const MAX_NESTING: u32 = 32;
/// An expression with more beginnings than this is looked up by shorter ones.
const MAX_PREFIXES: usize = 64;

impl Parser<'_> {
    pub(super) fn layer(&self, view: View, place: &str) -> Result<Layer> {
        self.index.layer_of(view).ok_or_else(|| {
            Error::Usage(match view {
                View::Lemmas => message!(
                    "{}; build it with {}, or from a corpus that has them",
                    self.error(place, "the index has no lemmas").message(),
                    Opt::Language
                ),
                View::Forms => self.error(place, "the index has only lemmas; ask for a lemma").message(),
            })
        })
    }

    /// What a regular expression matches whole. It is compiled only if those are not just a few words.
    pub(super) fn texts(&mut self, regex: &str, ignores_case: bool, place: &str) -> Result<Texts> {
        let mut parser = ParserBuilder::new().case_insensitive(ignores_case).nest_limit(MAX_NESTING).build();
        let parsed = parser.parse(regex).map_err(|error| {
            let problem = match &error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                regex_syntax::Error::Translate(error) => error.kind().to_string(),
                other => other.to_string(),
            };
            self.error(place, format!("this is no regular expression: {problem}"))
        })?;
        let starts = Extractor::new().limit_total(MAX_PREFIXES).extract(&parsed);
        let prefixes: Vec<Vec<u8>> = match starts.literals() {
            Some(literals) => literals.iter().map(|literal| literal.as_bytes().into()).collect(),
            None => vec![Vec::new()],
        };
        if starts.is_exact() && parsed.properties().look_set().is_empty() {
            return Ok(Texts::OneOf(
                prefixes.iter().map(|word| String::from_utf8_lossy(word).into()).collect(),
            ));
        }
        self.regexes += 1;
        if self.regexes > MAX_REGEXES {
            return Err(self.error(
                place,
                format!("a query may have {MAX_REGEXES} wildcards and regular expressions; divide it"),
            ));
        }
        let config = Regex::config()
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(MAX_MEMORY / 2))
            .hybrid_cache_capacity(CACHE);
        let whole = Hir::concat(vec![Hir::look(Look::Start), parsed, Hir::look(Look::End)]);
        let regex = Regex::builder().configure(config).build_from_hir(&whole).ok();
        let regex = regex.filter(|regex| self.memory + regex.memory_usage() <= MAX_MEMORY);
        let too_large =
            || self.error(place, "the regular expressions take more than 4 MiB; repeat less in them");
        let regex = regex.ok_or_else(too_large)?;
        self.memory += regex.memory_usage() + CACHE;
        Ok(Texts::Matching { regex, prefixes })
    }

    /// A regular expression over words, with its letters normalised as those of the corpus were.
    pub(super) fn normalised(&mut self, regex: &str) -> String {
        let (mut normal, mut rest) = (String::new(), regex);
        while let Some((plain, escaped)) = rest.split_once('\\') {
            let (sign, after) = escaped.split_at(escaped.ceil_char_boundary(1));
            normal.extend([self.normaliser.normalise(plain), "\\", sign]);
            rest = after;
        }
        normal + self.normaliser.normalise(rest)
    }

    /// The tags that an expression matches in any letter case.
    pub(super) fn tags_matching(&mut self, regex: &str, place: &str) -> Result<Vec<String>> {
        let (before, mut tags) = ((self.regexes, self.memory), Vec::new());
        match self.texts(regex, false, place)? {
            Texts::OneOf(names) => {
                for name in names {
                    tags.extend(self.index.tags_named(&name)?);
                }
            }
            Texts::Matching { .. } => {
                let texts = self.texts(regex, true, place)?;
                let matches =
                    |tag: &&str| matches!(&texts, Texts::Matching { regex, .. } if regex.is_match(*tag));
                tags.extend(
                    self.index.tagset()?.iter().map(|(_, tag)| tag).filter(matches).map(String::from),
                );
            }
        }
        (self.regexes, self.memory) = before;
        Ok(tags)
    }

    pub(super) fn tag_test(&mut self, mut tags: Vec<String>, typed: &str) -> Test {
        if tags.is_empty() {
            self.caveat = Some(self.index.lacks_tag(typed));
            // A plain query stays one, with a tag that nothing has.
            tags.push(typed.into());
        }
        Test::Is(Layer::Tags, Texts::OneOf(tags))
    }
}

impl Index {
    /// The tag of this name, or else those that differ only in letter case, or else those of the word class.
    pub(super) fn tags_named(&self, name: &str) -> Result<Vec<String>> {
        let those = |test: &dyn Fn(&str) -> bool| -> Result<Vec<String>> {
            Ok(self.tagset()?.iter().filter(|(_, tag)| test(tag)).map(|(_, tag)| tag.into()).collect())
        };
        let alike = those(&|tag| tag.eq_ignore_ascii_case(name))?;
        match Classes::named(name) {
            _ if alike.iter().any(|tag| tag == name) => Ok(vec![name.into()]),
            Some(class) if alike.is_empty() => {
                let classes = self.classes()?;
                those(&|tag| classes.of(tag).intersects(class))
            }
            _ => Ok(alike),
        }
    }

    /// For each [`TagId`](crate::TagId), whether `typed` names it, as what follows the slash of a query does. `option`
    /// is the one that gave it.
    pub fn tag_filter(&self, typed: &str, option: Opt) -> Result<Vec<bool>> {
        let (mut parser, mut tags) = (Parser::new(self, typed, true), self.tags_named(typed)?);
        for name in typed.split([',', '|']).filter(|_| tags.is_empty()).collect::<Vec<_>>() {
            let found = parser.short_tags(name.trim())?;
            if found.is_empty() {
                return Err(Error::Usage(message!("{}: {}", option, self.lacks_tag(name))));
            }
            tags.extend(found);
        }
        let wanted = self.tagset()?.iter().map(|(_, tag)| tags.iter().any(|wanted| wanted == tag));
        Ok([false].into_iter().chain(wanted).collect())
    }
}
