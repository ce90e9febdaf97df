//! A JSON object a line, each a document of raw text.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use mwu_runtime::{Message, Opt, message};

use super::spaced::is_space;
use crate::block::Output;
use crate::text::{self, Segmenter};
use crate::{Result, Sink};

/// The records that are not blank. They end only at LF, since JSON may hold any other line end.
fn records(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|line| line.trim_matches(is_space)).filter(|line| !line.is_empty())
}

/// The ID and the text of a record.
fn read(record: &str, field: &str) -> Result<(Option<String>, String), Message> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(record)
        .map_err(|error| format!("this line is not one JSON object (at column {})", error.column()))?;
    let names = || fields.keys().take(8).cloned().collect::<Vec<_>>().join(", ");
    let text = fields.get(field).ok_or_else(|| {
        message!("no field \"{field}\" among {} ({} names another)", names(), Opt::TextField)
    })?;
    let text: Option<String> =
        serde_json::from_str(text.get()).map_err(|_| format!("the field \"{field}\" is not valid text"))?;
    let id = fields.get("id").map(|id| id.get()).filter(|&id| id != "null");
    Ok((id.map(|id| serde_json::from_str(id).unwrap_or_else(|_| id.to_owned())), text.unwrap_or_default()))
}

pub(crate) fn is_likely(sample: &str) -> bool {
    let first = records(sample).next().unwrap_or_default();
    first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) && first.contains(':')
}

/// The text of the first records.
pub(crate) fn sample_text(sample: &str, field: &str) -> String {
    records(sample).take(200).filter_map(|record| read(record, field).ok()).map(|(_, text)| text).collect()
}

pub(super) fn parse(
    block: &str,
    field: &str,
    segmenter: &Segmenter,
    output: &mut Output<impl Sink>,
) -> Result<()> {
    records(block).try_for_each(|record| match read(record, field) {
        Ok((id, text)) => {
            output.sink.record(&text);
            output.document(id.as_deref());
            text::parse(&text, Some(record), segmenter, output).map(|()| output.sink.end_sentence())
        }
        Err(problem) => output.malformed(record, problem),
    })
}
