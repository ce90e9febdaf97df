//! Peking University's tagged Chinese: `19980101-01-001-002/m  [中央/n  电台/n]nt  转{zhuan3}/v`.

use std::borrow::Cow;

use super::lines;
use super::spaced::{is_space, items, split_tag};
use crate::output::Output;
use crate::{Result, Sink, Token};

/// The document that a line ID names: its first three parts.
fn document_of(item: &str) -> Option<&str> {
    let id = split_tag(item, b'/').0;
    let is_id = id.len() >= 15
        && id.split('-').count() == 4
        && id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    id.rsplit_once('-').filter(|_| is_id).map(|(document, _)| document)
}

/// The document of the last line of `text` that has an ID.
pub(crate) fn last_document(text: &str) -> Option<&str> {
    lines(text).filter_map(|line| document_of(line.split(is_space).find(|item| !item.is_empty())?)).last()
}

/// The word and tag of an item, without brackets and pinyin. A bracket that is itself the word stays.
fn token(item: &str) -> (Cow<'_, str>, &str) {
    let closing = item.find('/').and_then(|slash| Some(slash + item[slash..].find(']')?));
    let (word, tag) = split_tag(&item[..closing.unwrap_or(item.len())], b'/');
    let word = Some(word.trim_start_matches('[')).filter(|word| !word.is_empty()).unwrap_or("[");
    match word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?.1))) {
        Some((before, after)) if !before.is_empty() => (format!("{before}{after}").into(), tag),
        _ => (word.into(), tag),
    }
}

/// Whether tagged Chinese has line IDs, bracketed compounds or pinyin.
pub(crate) fn is_likely(sample: &str) -> bool {
    let is_marked =
        |item: &str| !item.is_ascii() && (item.contains("}/") || split_tag(item, b'/').1.contains(']'));
    let mut items = sample.split(is_space).filter(|item| !item.is_empty());
    items.clone().next().and_then(document_of).is_some()
        || (!sample.is_ascii() && items.any(|item| is_marked(item) || document_of(item).is_some()))
}

pub(super) fn parse(text: &str, previous_document: &str, output: &mut Output<impl Sink>) -> Result<()> {
    let (mut document, mut starts_line, mut has_ended) = (previous_document.to_owned(), true, false);
    items(text).try_for_each(|span| {
        let is_first = std::mem::replace(&mut starts_line, span.is_none());
        let Some(span) = span else { return output.end_sentence() };
        let item = &text[span.range()];
        if is_first && let Some(name) = document_of(item) {
            if name != document {
                name.clone_into(&mut document);
                output.document(Some(name), &[])?;
            }
            return Ok(());
        }
        // A line is a paragraph. Closing marks stay with the sentence that they close.
        let (word, tag) = token(item);
        if !matches!(&*word, "”" | "’" | "』" | "」" | "）")
            && std::mem::replace(&mut has_ended, matches!(&*word, "。" | "！" | "？"))
        {
            output.end_sentence()?;
        }
        output.token(Token { form: &word, tag, span, ..Token::default() })
    })
}
