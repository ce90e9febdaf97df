//! A JSON record a sentence, with the offsets of its units in code points.

use std::ops::Range;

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
    /// The units that are under way or stand among the words of one that is, and the offsets of their tokens.
    open: Vec<Match>,
    offsets: Vec<Range<usize>>,
}

impl<'a> Jsonl<'a> {
    pub fn new(units: &'a Units) -> Self {
        let (strings, document, text, found, open, offsets) = Default::default();
        Self { units, strings, document, offset: 0, len: 0, text, found, open, offsets }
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
                if self.text.len() + self.found.len() > MAX_HELD && self.open.is_empty() {
                    self.end_record(out);
                }
                let (token, start) = (sheet.tokens[index], self.len);
                self.push(if is_verbatim { sheet.source(token) } else { sheet.fields(token)[1] });
                self.open.extend(unit.filter(|unit| unit.start == index));
                if !self.open.is_empty() {
                    self.offsets.push(start..self.len);
                    if self.open.iter().all(|unit| unit.end <= index + 1) {
                        self.end_units();
                    }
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

    fn end_units(&mut self) {
        let (first, out) = (self.open[0].start, &mut self.found);
        let span = |tokens: Range<usize>| {
            (self.offsets[tokens.start - first].start, self.offsets[tokens.end - 1 - first].end)
        };
        for unit in self.open.drain(..) {
            out.push_str(if out.is_empty() { "{\"unit\":" } else { ",{\"unit\":" });
            self.strings.push(self.units.unit(unit.rank), out);
            let (start, end) = span(unit.start..unit.end);
            for (key, number) in [(",\"rank\":", unit.rank), (",\"start\":", start), (",\"end\":", end)] {
                out.push_str(key);
                push_number(number, out);
            }
            for (number, (start, end)) in unit.pieces().map(span).enumerate() {
                out.push_str(if number == 0 { ",\"pieces\":[[" } else { "],[" });
                push_number(start, out);
                out.push(',');
                push_number(end, out);
            }
            out.push_str("]]}");
        }
        self.offsets.clear();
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
