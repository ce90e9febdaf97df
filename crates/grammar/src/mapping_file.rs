//! The reader of mapping files, built-in and users' alike: a line is a tag and its classes.

use mwu_corpus::{Encoding, Error, Input, Lines, Result};

use crate::Classes;
use crate::glob::Glob;
use crate::mapping::{Mapping, Rule};

/// Stands among a glob's classes for those of the tag that its first star matched.
const INHERIT: &str = "SAME";

/// `is_tag` tells a mistake in the first rule from a title or a header.
pub(crate) fn read(input: Input, is_tag: impl Fn(&str) -> bool) -> Result<Mapping> {
    let name = input.name();
    let mut lines = Lines::open(input, Encoding::default())?;
    let mut rules = Vec::new();
    let mut first_fault = None;
    let mut has_commas = false;
    while let Some(line) = lines.next_line()? {
        if line.chars().all(|c| is_separator(c) || c == '"') {
            continue;
        }
        let (tag, rest) = split_tag(&line, has_commas);
        match rule(&tag, rest) {
            Ok(rule) => {
                has_commas = rest.starts_with(',');
                rules.push(rule);
            }
            // `#` is a Penn tag too, so it opens a comment only where the line is no rule.
            Err(_) if tag.starts_with('#') => {}
            Err(problem) if rules.is_empty() && !is_tag(&tag) => {
                first_fault.get_or_insert_with(|| lines.error(problem));
            }
            Err(problem) => return Err(lines.error(problem)),
        }
    }
    if rules.is_empty() {
        let empty =
            || Error::in_file(&name, "no tag is listed; write a tag and its classes a line, as in `NN NOUN`");
        return Err(first_fault.unwrap_or_else(empty));
    }
    Ok(Mapping::new(rules))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// The first field and the rest. A CSV parser does not serve: `,`, `;` and `"` are tags, written bare.
fn split_tag(line: &str, has_commas: bool) -> (String, &str) {
    // A spreadsheet's empty first column.
    let line = line.strip_prefix([',', ';']).filter(|rest| !rest.starts_with(is_separator)).unwrap_or(line);
    if let Some(quoted) = split_quoted(line) {
        return quoted;
    }
    let ends_tag = |&(at, c): &(usize, char)| {
        // STTS has the tag `$,`.
        let own_comma =
            c == ',' && !has_commas && &line[..at] == "$" && line[at + 1..].starts_with(is_separator);
        is_separator(c) && !own_comma
    };
    let (tag, rest) =
        line.split_at(line.char_indices().skip(1).find(ends_tag).map_or(line.len(), |(at, _)| at));
    (tag.to_owned(), rest)
}

fn split_quoted(line: &str) -> Option<(String, &str)> {
    let (open, close) =
        [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find(|&(open, _)| line.starts_with(open))?;
    let inside = &line[open.len_utf8()..];
    let (tag, rest) = inside
        .match_indices(close)
        .map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]))
        .find(|(_, rest)| rest.starts_with(is_separator))?;
    (!tag.is_empty()).then(|| (tag.trim().replace("\"\"", "\""), rest))
}

fn rule(tag: &str, rest: &str) -> Result<Rule, String> {
    let mut rule = Rule { tags: Glob::new(tag), classes: Classes::EMPTY, inherits: false };
    let names = rest.split(|c| is_separator(c) || "|+\"'“”".contains(c)).filter(|name| !name.is_empty());
    for name in names.take_while(|name| !name.starts_with('#')) {
        if name.eq_ignore_ascii_case(INHERIT) {
            rule.inherits = true;
        } else {
            rule.classes |= Classes::named(name).ok_or_else(|| {
                format!("`{name}` is no word class; put # before a remark, or use {}", Classes::all_names())
            })?;
        }
    }
    if rule.inherits && (rule.tags.as_literal().is_some() || rule.tags.fixed_len() == 0) {
        return Err(format!(
            "{INHERIT} needs a star and an affix, as in `*-tl {INHERIT}`; or list the classes"
        ));
    }
    if !rule.inherits && rule.classes.is_empty() {
        return Err(format!("the tag `{tag}` has no class; write its classes after it, or X for none"));
    }
    Ok(rule)
}
