//! A JSON record a sentence, with the offsets of its units in code points.

use mwu_corpus::Format;

use super::json::JsonStrings;
use super::{Event, MAX_HELD, for_each_event, push_number};
use crate::sheet::Sheet;
use crate::{Match, Units};

pub(super) struct Jsonl<'a> {
    units: &'a Units,
    strings: JsonStrings,
    /// The name of the document, as a JSON string.
    document: String,
    /// The characters of the document before the record, and in it.
    offset: usize,
    len: usize,
    text: String,
    /// The record's units so far, as JSON.
    found: String,
    /// Where the current unit starts, and the start and end of each of its `pieces` between gaps.
    start: usize,
    pieces: Vec<(usize, usize)>,
}

impl<'a> Jsonl<'a> {
    pub fn new(units: &'a Units) -> Self {
        let (strings, document, text, found, pieces) = Default::default();
        Self { units, strings, document, offset: 0, len: 0, text, found, start: 0, pieces }
    }

    pub fn write(&mut self, sheet: &Sheet, format: Format, out: &mut String) {
        let is_verbatim = matches!(format, Format::Text | Format::Tokens | Format::Jsonl);
        for_each_event(sheet, |event| match event {
            Event::Between(_) if !is_verbatim => {}
            Event::Between(text) if self.text.is_empty() => self.offset += text.chars().count(),
            Event::Between(text) => self.push(text),
            Event::Token(index, unit) => {
                if !is_verbatim && !self.text.is_empty() {
                    self.push(" ");
                }
                if self.text.len() + self.found.len() > MAX_HELD
                    && unit.is_none_or(|unit| unit.start == index)
                {
                    self.end_record(out);
                }
                let (token, start) = (sheet.tokens[index], self.len);
                self.push(if is_verbatim { sheet.source(token) } else { sheet.fields(token)[1] });
                if let Some(unit) = unit {
                    self.extend_unit(unit, index, start);
                }
            }
            Event::End if self.text.is_empty() => {}
            Event::End => {
                self.end_record(out);
                self.offset += usize::from(!is_verbatim);
            }
            Event::Document(name) => {
                self.offset = 0;
                self.document.clear();
                self.strings.push(name, &mut self.document);
            }
        });
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.len += text.chars().count();
    }

    /// Adds the token that was just pushed, from `start` on.
    fn extend_unit(&mut self, unit: &Match, index: usize, start: usize) {
        if index == unit.start {
            self.start = start;
        }
        match self.pieces.last_mut() {
            _ if unit.is_gap(index) => {}
            Some(piece) if !unit.is_gap(index - 1) => piece.1 = self.len,
            _ => self.pieces.push((start, self.len)),
        }
        if index + 1 < unit.end {
            return;
        }
        let out = &mut self.found;
        out.push_str(if out.is_empty() { "{\"unit\":" } else { ",{\"unit\":" });
        self.strings.push(self.units.unit(unit.rank), out);
        for (key, number) in [(",\"rank\":", unit.rank), (",\"start\":", self.start), (",\"end\":", self.len)]
        {
            out.push_str(key);
            push_number(number, out);
        }
        for (number, (start, end)) in self.pieces.drain(..).enumerate() {
            out.push_str(if number == 0 { ",\"pieces\":[[" } else { "],[" });
            push_number(start, out);
            out.push(',');
            push_number(end, out);
        }
        out.push_str("]]}");
    }

    fn end_record(&mut self, out: &mut String) {
        out.extend(["{\"document\":", &self.document, ",\"offset\":"]);
        push_number(self.offset, out);
        out.push_str(",\"text\":");
        self.strings.push(&self.text, out);
        out.extend([",\"units\":[", &self.found, "]}\n"]);
        self.offset += std::mem::take(&mut self.len);
        self.text.clear();
        self.found.clear();
    }
}
