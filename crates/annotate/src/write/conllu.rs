//! CoNLL-U Plus, with a last column in PARSEME's convention: `1:MWE` on the first word of a sentence's first
//! unit, `1` on its other words, and `*` elsewhere.

use mwu_corpus::Format;
use mwu_runtime::{Error, Result};

use super::{Event, MAX_HELD, for_each_event, push_number};
use crate::Match;
use crate::sheet::{Heading, Sheet};

#[derive(Default)]
pub(super) struct Conllu {
    /// The columns of the first input, which all others must have, and their number.
    columns: String,
    width: usize,
    /// Whether a blank line is owed.
    has_rows: bool,
    /// Whether the line end after a copied token is still to come.
    is_in_row: bool,
    /// The units and the words of this sentence, and the sentences, so far.
    units: usize,
    words: usize,
    sentences: usize,
    /// What is held back of a generated sentence, since its comments go first.
    document: Option<String>,
    text: String,
    rows: String,
}

impl Conllu {
    pub fn write(&mut self, sheet: &Sheet, format: Format, out: &mut String) -> Result<()> {
        if let Some(heading) = &sheet.heading {
            self.start(heading, out)?;
        }
        if format == Format::Conllu {
            self.copy(sheet, out);
        } else {
            self.generate(sheet, out);
        }
        Ok(())
    }

    fn start(&mut self, heading: &Heading, out: &mut String) -> Result<()> {
        let Heading { name, columns, .. } = heading;
        self.end_rows(out);
        self.is_in_row = false;
        if self.columns.is_empty() {
            (self.columns, self.width) = (columns.clone(), columns.split(' ').count());
            let mut names = ["PARSEME:MWE".into(), "MWU:MWE".into()]
                .into_iter()
                .chain((2..).map(|n| format!("MWU:MWE{n}")));
            let free = names.find(|name: &String| columns.split(' ').all(|taken| taken != name));
            out.extend(["# global.columns = ", columns, " ", &free.expect("the names never end"), "\n"]);
        } else if self.columns != *columns {
            return Err(Error::input(format!(
                "{name}: its columns are not those of the first input ({}); annotate it by itself",
                self.columns
            )));
        } else if heading.format == Format::Conllu && !heading.names_document {
            push_newdoc(name, out);
        }
        Ok(())
    }

    pub fn end_rows(&mut self, out: &mut String) {
        out.extend(std::mem::take(&mut self.has_rows).then_some('\n'));
    }

    fn copy(&mut self, sheet: &Sheet, out: &mut String) {
        for_each_event(sheet, |event| match event {
            Event::Between(text) => self.copy_lines(text, out),
            Event::Token(index, unit) => {
                self.copy_row(sheet.source(sheet.tokens[index]), out);
                push_code(&mut self.units, index, unit, out);
                self.is_in_row = true;
            }
            Event::End => self.units = 0,
            Event::Document(_) => {}
        });
    }

    /// Leaves out the empty columns that editors add at the end.
    fn copy_row(&mut self, line: &str, out: &mut String) {
        out.extend(line.split('\t').take(self.width).flat_map(|field| [field, "\t"]));
        self.has_rows = true;
    }

    /// Copies the lines that are not words: comments, ranges and empty nodes.
    fn copy_lines(&mut self, mut text: &str, out: &mut String) {
        while let Some(end) =
            text.find(['\n', '\r']).or((!text.trim_matches('\u{feff}').is_empty()).then_some(text.len()))
        {
            let (line, rest) = (text[..end].trim_start_matches('\u{feff}'), &text[end..]);
            text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(rest);
            if std::mem::take(&mut self.is_in_row) {
                continue;
            }
            if let Some(comment) = line.strip_prefix('#') {
                if !comment.trim_start().starts_with("global.columns") {
                    out.extend([line, "\n"]);
                }
            } else if self.is_range_or_empty_node(line) {
                self.copy_row(line.trim_end_matches(' '), out);
                out.push_str("*\n");
            } else {
                // A line that `--skip-errors` passed over ends the sentence, as a blank one does.
                self.end_rows(out);
            }
        }
    }

    fn is_range_or_empty_node(&self, line: &str) -> bool {
        let column = self.columns.split(' ').position(|name| name.eq_ignore_ascii_case("ID"));
        let id = column.and_then(|column| line.split('\t').nth(column)?.trim().split_once(['-', '.']));
        id.is_some_and(|(from, to)| from.parse::<u64>().is_ok() && to.parse::<u64>().is_ok())
            && line.split('\t').count() >= self.width
    }

    fn generate(&mut self, sheet: &Sheet, out: &mut String) {
        for_each_event(sheet, |event| match event {
            Event::Token(index, unit) => {
                let [_, form, lemma, tag] =
                    sheet.fields(sheet.tokens[index]).map(|field| if field.is_empty() { "_" } else { field });
                self.words += 1;
                self.text.extend([" ", form]);
                push_number(self.words, &mut self.rows);
                self.rows.extend(["\t", form, "\t", lemma, "\t_\t", tag, "\t_\t_\t_\t_\t_\t"]);
                push_code(&mut self.units, index, unit, &mut self.rows);
                if self.rows.len() > MAX_HELD {
                    self.release(false, out);
                }
            }
            Event::End if self.words > 0 => {
                self.release(true, out);
                self.end_rows(out);
                (self.words, self.units) = (0, 0);
            }
            Event::Document(name) => self.document = Some(name.to_owned()),
            Event::End | Event::Between(_) => {}
        });
    }

    /// A sentence that is too long to hold goes without its `# text`.
    fn release(&mut self, is_whole: bool, out: &mut String) {
        if !std::mem::replace(&mut self.has_rows, true) {
            if let Some(name) = self.document.take() {
                push_newdoc(&name, out);
            }
            self.sentences += 1;
            out.push_str("# source_sent_id = . . ");
            push_number(self.sentences, out);
            out.push('\n');
            if is_whole {
                out.extend(["# text =", &self.text, "\n"]);
            }
        }
        out.push_str(&self.rows);
        self.rows.clear();
        self.text.clear();
    }
}

fn push_newdoc(name: &str, out: &mut String) {
    out.extend(["# newdoc id = ", &name.replace(char::is_control, " "), "\n"]);
}

/// Ends a row with its multiword column. `count` is the number of units in the sentence so far.
fn push_code(count: &mut usize, index: usize, unit: Option<&Match>, out: &mut String) {
    match unit.filter(|unit| !unit.is_gap(index)) {
        Some(unit) => {
            let is_first = (unit.start..index).all(|earlier| unit.is_gap(earlier));
            *count += usize::from(is_first);
            push_number(*count, out);
            out.push_str(if is_first { ":MWE\n" } else { "\n" });
        }
        None => out.push_str("*\n"),
    }
}
