//! CoNLL-U Plus, with the last column and the comments of PARSEME's `.cupt` files.

use mwu_corpus::Format;
use mwu_runtime::{Error, Result};

use super::labels::Labels;
use super::{Event, MAX_HELD, for_each_event, push_number};
use crate::sheet::{Heading, Sheet};

pub(super) struct Conllu<'a> {
    labels: Labels<'a>,
    /// The columns of the first input, which all others must have, and their number.
    columns: String,
    width: usize,
    /// Whether a blank line is owed.
    has_rows: bool,
    /// Whether the line end after a copied token is still to come.
    is_in_row: bool,
    /// Whether the copied comments of this sentence had its `source_sent_id`, and else its `sent_id`, if any.
    has_source: bool,
    sent_id: String,
    /// The words of this sentence, and the sentences, so far.
    words: usize,
    sentences: usize,
    /// What is held back of a generated sentence, since its comments go first.
    document: Option<String>,
    text: String,
    rows: String,
}

impl<'a> Conllu<'a> {
    pub fn new(labels: Labels<'a>) -> Self {
        let (columns, width, has_rows, is_in_row, has_source, sent_id) = Default::default();
        let (words, sentences, document, text, rows) = Default::default();
        Self {
            labels,
            columns,
            width,
            has_rows,
            is_in_row,
            has_source,
            sent_id,
            words,
            sentences,
            document,
            text,
            rows,
        }
    }

    pub fn write(&mut self, sheet: &Sheet, format: Format, out: &mut String) -> Result<()> {
        if let Some(heading) = &sheet.heading {
            self.start(heading, out)?;
        }
        if format == Format::Conllu {
            self.copy(sheet, out);
        } else {
            self.generate(sheet, format, out);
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
                self.labels.push(index, unit, out);
                self.is_in_row = true;
            }
            Event::End => self.labels.end_sentence(),
            Event::Document(_) => {}
        });
    }

    /// Every sentence must name its source: an address, a path and an id, of which `.` is an unknown one.
    fn start_rows(&mut self, out: &mut String) {
        (self.has_rows, self.sentences) = (true, self.sentences + 1);
        if !std::mem::take(&mut self.has_source) {
            out.extend(["# source_sent_id = . . ", &self.sent_id]);
            if self.sent_id.is_empty() {
                push_number(self.sentences, out);
            }
            out.push('\n');
        }
        self.sent_id.clear();
    }

    /// Leaves out the empty columns that editors add at the end.
    fn copy_row(&mut self, line: &str, out: &mut String) {
        if !self.has_rows {
            self.start_rows(out);
        }
        out.extend(line.split('\t').take(self.width).flat_map(|field| [field, "\t"]));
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
                match comment.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
                    Some(("source_sent_id", _)) => self.has_source = true,
                    Some(("sent_id", id)) => self.sent_id = id.replace(char::is_whitespace, "_"),
                    _ => {}
                }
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

    fn generate(&mut self, sheet: &Sheet, format: Format, out: &mut String) {
        for_each_event(sheet, |event| match event {
            Event::Token(index, unit) => {
                let [_, form, lemma, tag] =
                    sheet.fields(sheet.tokens[index]).map(|field| if field.is_empty() { "_" } else { field });
                self.words += 1;
                self.text.extend([" ", form]);
                push_number(self.words, &mut self.rows);
                // The tags of jieba, which are in lower case, are the only ones of a model that are not universal.
                let is_universal =
                    crate::recorder::has_no_tags(format) && tag.starts_with(char::is_uppercase);
                let [upos, xpos] = if is_universal { [tag, "_"] } else { ["_", tag] };
                self.rows.extend(["\t", form, "\t", lemma, "\t", upos, "\t", xpos, "\t_\t_\t_\t_\t_\t"]);
                self.labels.push(index, unit, &mut self.rows);
                if self.rows.len() > MAX_HELD {
                    self.release(false, out);
                }
            }
            Event::End if self.words > 0 => {
                self.release(true, out);
                self.end_rows(out);
                self.labels.end_sentence();
                self.words = 0;
            }
            Event::Document(name) => self.document = Some(name.to_owned()),
            Event::End | Event::Between(_) => {}
        });
    }

    /// A sentence that is too long to hold goes without its `# text`.
    fn release(&mut self, is_whole: bool, out: &mut String) {
        if !self.has_rows {
            if let Some(name) = self.document.take() {
                push_newdoc(&name, out);
            }
            self.start_rows(out);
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
