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

    pub fn write(&mut self, sheet: &Sheet, out: &mut String) {
        let joiner = self.options.joiner.as_str();
        for_each_event(sheet, |event| match event {
            Event::Token(index, unit) => {
                if std::mem::replace(&mut self.is_in_line, true) {
                    out.push_str(if unit.is_some_and(|unit| unit.start < index) { joiner } else { " " });
                }
                // A form of the column formats may hold spaces, and must stay one token.
                for (number, part) in sheet.fields(sheet.tokens[index])[1].split_whitespace().enumerate() {
                    out.extend((number > 0).then_some(joiner));
                    push_text(part, self.options, out);
                }
            }
            Event::End => out.extend(std::mem::take(&mut self.is_in_line).then_some('\n')),
            Event::Between(_) | Event::Document(_) => {}
        });
    }
}
