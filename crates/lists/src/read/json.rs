//! A line of JSON Lines as an entry.

use std::borrow::Cow;

use mwu_values::{Item, Unit};
use serde_json::{Map, Value};

use super::fields::{self, excerpt};
use super::headings::Field;
use super::review::{Cell, Review};
use crate::Entry;

/// Whether a line is meant as JSON. An array of objects counts, so that it gets an error.
pub(super) fn is_likely(line: &str) -> bool {
    let start: String = line.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    matches!(start.as_str(), "{" | "[" | "[{") || start.starts_with("{\"") || start == "[{\""
}

/// A value as a table would hold it.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

pub(super) fn entry(line: &str, number: u64, review: &mut Review) -> Result<Entry, String> {
    let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
        format!(
            "no whole JSON object (see character {}); write one a line, such as {{\"unit\":\"of course\"}}",
            error.column().max(1)
        )
    })?;
    let mut entry = Entry::blank();
    let mut others = Vec::new();
    for (name, value) in &object {
        let field = Field::named(name);
        let wrong = || format!("\"{name}\" holds the wrong type of value; write it as a string");
        let tokens = |items: &[Value]| -> Result<Unit, String> {
            let word = |item: &Value| match item {
                Value::Null => Ok(None),
                Value::String(text) if !text.is_empty() => {
                    Ok(Item::whole(text).into_word().map(Cow::into_owned))
                }
                _ => Err(wrong()),
            };
            items.iter().map(word).collect::<Result<Vec<_>, _>>().map(Unit::from_words)
        };
        match (field, value) {
            (Field::Unused, _) => {}
            _ if field == Field::Lexicon || !field.is_ours() => {
                others.push((field, format!("the field {}", excerpt(name)), text(value)));
            }
            (Field::Unit, Value::Array(items)) => entry.unit = tokens(items)?,
            (Field::Spelling, Value::Array(items)) => entry.spelling = tokens(items)?,
            (Field::Tags, Value::Array(items)) => entry.tags = tokens(items)?,
            (Field::Forms, Value::Array(items)) => {
                entry.forms = items.iter().filter_map(Value::as_str).flat_map(fields::forms).collect();
            }
            (Field::Category | Field::Forms, _) => entry.set(field, value.as_str().unwrap_or_default())?,
            (Field::Freq, Value::Number(number)) => {
                let whole = number.as_f64().filter(|&number| number >= 0.0 && number.fract() == 0.0);
                let problem = || format!("{number} is no frequency; write a whole number");
                entry.freq = Some(whole.ok_or_else(problem)? as u64);
            }
            (_, Value::String(text)) => entry.set(field, text)?,
            (_, Value::Null) => entry.set(field, "")?,
            _ => return Err(wrong()),
        }
    }
    if entry.unit.is_empty() {
        return Err("the object has no unit; give it a field \"unit\"".into());
    }
    let cells = others.iter().map(|(field, column, text)| Cell { field: *field, column, text });
    review.decide(number, cells, &mut entry)?;
    entry.checked()
}
