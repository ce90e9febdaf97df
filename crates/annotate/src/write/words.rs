//! A sentence a line, with a space between tokens and each unit as one token.

use super::{Event, for_each_event, push_text};
use crate::AnnotateOptions;
use crate::sheet::Sheet;

pub(super) struct Words<'a> {
    options: &'a AnnotateOptions,
    is_in_line: bool,
}

impl<'a> Words<'a> {
    pub fn new(options: &'a AnnotateOptions) -> Self {
        Self { options, is_in_line: false }
    }

    /// A form of the column formats may hold spaces, and must stay one token.
    #[inline]
    fn push_form(&self, sheet: &Sheet, token: usize, out: &mut String) {
        for (number, part) in sheet.fields(sheet.tokens[token])[1].split_whitespace().enumerate() {
            out.extend((number > 0).then_some(self.options.joiner.as_str()));
            push_text(part, self.options, out);
        }
    }

    pub fn write(&mut self, sheet: &Sheet, out: &mut String) {
        let joiner = self.options.joiner.as_str();
        for_each_event(sheet, |event| match event {
            Event::Token(index, Some(unit)) if unit.start < index => {}
            Event::Token(index, unit) => {
                out.extend(std::mem::replace(&mut self.is_in_line, true).then_some(' '));
                self.push_form(sheet, index, out);
                for token in unit.iter().flat_map(|unit| unit.tokens().skip(1)) {
                    out.push_str(joiner);
                    self.push_form(sheet, token, out);
                }
            }
            Event::End => out.extend(std::mem::take(&mut self.is_in_line).then_some('\n')),
            Event::Between(_) | Event::Document(_) => {}
        });
    }
}
