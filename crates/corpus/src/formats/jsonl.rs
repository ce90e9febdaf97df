//! A JSON object a line, each a document of raw text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use mwu_runtime::{Message, Opt, message};

use super::spaced::is_space;
use crate::output::Output;
use crate::{Field, Result, Sink};

/// The lines that are not blank, each after the offset of its start. They end only at LF, since JSON may hold any other
/// line end.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines =
        text.split('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)));
    let trimmed = lines.map(|(at, line)| {
        (at + line.len() - line.trim_start_matches(is_space).len(), line.trim_matches(is_space))
    });
    trimmed.filter(|(_, line)| !line.is_empty())
}

struct Record<'a> {
    text: String,
    /// All but the text.
    others: BTreeMap<String, &'a RawValue>,
    id: Option<Cow<'a, str>>,
}

/// Takes a string as bytes, because only so does `serde_json` accept half of a surrogate pair. Programs that cut text
/// to a length leave one where they cut an emoji.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}"))
    }
}

/// The text of a JSON string. `null` is empty.
fn string(json: &str) -> serde_json::Result<String> {
    serde_json::from_str(json)
        .map(Option::unwrap_or_default)
        .or_else(|_| serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy))
}

/// A string without its quotes and escapes, or any other value as it is written. `null` is nothing.
fn plain(value: &RawValue) -> Option<Cow<'_, str>> {
    let json = Some(value.get()).filter(|&json| json != "null")?;
    Some(match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(_) if json.contains('\\') => string(json).map_or(json.into(), Cow::Owned),
        inside => inside.unwrap_or(json).into(),
    })
}

impl<'a> Record<'a> {
    fn new(line: &'a str, field: &str) -> Result<Self, Message> {
        let mut others: BTreeMap<String, &RawValue> = serde_json::from_str(line)
            .map_err(|error| format!("this line is not one JSON object (at column {})", error.column()))?;
        let id = others.get("id").and_then(|id| plain(id));
        let text = others.remove(field).ok_or_else(|| {
            let names = others.keys().take(8).cloned().collect::<Vec<_>>().join(", ");
            message!("no field \"{field}\" among {names} ({} names another)", Opt::TextField)
        })?;
        let text = string(text.get()).map_err(|_| format!("the field \"{field}\" is not valid text"))?;
        Ok(Self { text, others, id })
    }

    /// Its short strings, numbers and booleans.
    fn fields(&self) -> Vec<Field<'_>> {
        let is_field =
            |name: &str, json: &str| name != "id" && json.len() <= 2048 && !json.starts_with(['[', '{']);
        let values = self.others.iter().filter(|(name, value)| is_field(name, value.get()));
        values.filter_map(|(name, value)| Field::new(name, plain(value)?)).collect()
    }
}

pub(crate) fn is_likely(sample: &str) -> bool {
    let (_, first) = lines(sample).next().unwrap_or_default();
    first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) && first.contains(':')
}

/// The field that plainly holds the text of the first records, or else `text`.
pub(crate) fn text_field(sample: &str) -> String {
    let records = lines(sample).filter_map(|(_, line)| serde_json::from_str(line).ok());
    let mut records = records.take(200).peekable();
    let first: Option<&BTreeMap<String, &RawValue>> = records.peek();
    let names: Vec<String> = first.into_iter().flat_map(BTreeMap::keys).cloned().collect();
    if names.iter().any(|name| name == "text") {
        return "text".into();
    }
    let records: Vec<_> = records.collect();
    let cell =
        |value: Option<&&RawValue>| value.and_then(|value| string(value.get()).ok()).unwrap_or_default();
    let rows: Vec<Vec<_>> =
        records.iter().map(|record| names.iter().map(|name| cell(record.get(name))).collect()).collect();
    let column = mwu_documents::text_column(&names, &rows, None).ok();
    column
        .filter(|_| records.iter().all(|record| !record.contains_key("text")))
        .map_or("text", |it| &names[it])
        .into()
}

/// The text of each sound record.
pub(crate) fn texts(sample: &str, field: &str) -> impl Iterator<Item = String> {
    lines(sample).filter_map(move |(_, line)| Record::new(line, field).ok()).map(|record| record.text)
}

pub(super) fn parse(text: &str, field: &str, output: &mut Output<impl Sink>) -> Result<()> {
    lines(text).try_for_each(|(at, line)| match Record::new(line, field) {
        Ok(record) => {
            output.document_of_prose(record.id.as_deref(), &record.fields())?;
            output.prose(&record.text, at)
        }
        Err(problem) => output.malformed(at, problem),
    })
}
