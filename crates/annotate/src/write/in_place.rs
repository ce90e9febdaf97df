//! The input as it is, but for the joins.

use mwu_corpus::Format;

use super::push_text;
use crate::AnnotateOptions;
use crate::joins::after_joiner;
use crate::matches::joins;
use crate::sheet::Sheet;

pub(super) struct InPlace<'a> {
    options: &'a AnnotateOptions,
    is_in_line: bool,
    pub holds_joiner: bool,
}

impl<'a> InPlace<'a> {
    pub fn new(options: &'a AnnotateOptions) -> Self {
        Self { options, is_in_line: false, holds_joiner: false }
    }

    /// Keeps the last word of one input from running into the first of the next.
    pub fn end_line(&mut self, out: &mut String) {
        out.extend(std::mem::take(&mut self.is_in_line).then_some('\n'));
    }

    pub fn write(&mut self, sheet: &Sheet, format: Format, out: &mut String) {
        let (AnnotateOptions { joiner, escape, .. }, text, mut at) = (self.options, &sheet.text, 0);
        for token in joins(&sheet.matches) {
            let (start, end) = (sheet.tokens[token].end as usize, sheet.tokens[token + 1].start as usize);
            if let Some(kept) = after_joiner(text, start, end, format == Format::Text) {
                push_text(&text[at..start], self.options, out);
                out.push_str(joiner);
                at = end - kept.len();
            }
        }
        push_text(&text[at..], self.options, out);
        self.holds_joiner =
            self.holds_joiner || (!escape && !joiner.is_empty() && text.contains(joiner.as_str()));
        if !text.is_empty() {
            self.is_in_line = !text.ends_with(['\n', '\r']);
        }
    }
}
