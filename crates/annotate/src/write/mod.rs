//! A writer for each output. None of them lets it show where one sheet ends and the next begins.

mod conllu;
mod in_place;
mod json;
mod jsonl;
mod labels;
mod words;

use mwu_corpus::{Format, Language};
use mwu_runtime::Result;

use self::conllu::Conllu;
use self::in_place::InPlace;
use self::jsonl::Jsonl;
use self::labels::Labels;
use self::words::Words;
use crate::sheet::Sheet;
use crate::{AnnotateOptions, Match, OutputFormat, Units};

/// The most bytes of a sentence that a writer holds back.
const MAX_HELD: usize = 256 << 10;

/// What a sheet holds, in order.
enum Event<'a> {
    /// Text outside tokens.
    Between(&'a str),
    /// The index of a token, and the unit that it belongs to.
    Token(usize, Option<&'a Match>),
    /// The sentence ends, if one is under way.
    End,
    Document(&'a str),
}

fn for_each_event<'a>(sheet: &'a Sheet, mut each: impl FnMut(Event<'a>)) {
    let (mut marks, mut matches, mut at) =
        (sheet.marks.iter().peekable(), sheet.matches.iter().peekable(), 0);
    let mut open: Vec<&Match> = Vec::new();
    for index in 0..=sheet.tokens.len() {
        while let Some(mark) = marks.next_if(|mark| mark.token == index) {
            each(Event::End);
            each(Event::Between(&sheet.text[at..mark.at]));
            at = mark.at;
            if let Some(name) = &mark.document {
                each(Event::Document(name));
            }
        }
        let Some(token) = sheet.tokens.get(index) else { return each(Event::Between(&sheet.text[at..])) };
        each(Event::Between(&sheet.text[at..token.start as usize]));
        while open.pop_if(|found| found.end <= index).is_some() {}
        open.extend(matches.next_if(|found| found.start == index));
        each(Event::Token(index, open.iter().copied().rfind(|found| found.owns(index))));
        at = token.end as usize;
    }
}

pub(crate) struct Writer<'a> {
    options: &'a AnnotateOptions,
    /// The format of the current input.
    format: Format,
    in_place: InPlace<'a>,
    words: Words<'a>,
    jsonl: Jsonl<'a>,
    conllu: Conllu<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(units: &'a Units, language: Language, options: &'a AnnotateOptions) -> Self {
        Self {
            options,
            format: Format::Text,
            in_place: InPlace::new(options),
            words: Words::new(options),
            jsonl: Jsonl::new(units),
            conllu: Conllu::new(Labels::new(units, language)),
        }
    }

    pub fn write(&mut self, sheet: &Sheet, out: &mut String) -> Result<()> {
        if let Some(heading) = &sheet.heading {
            self.format = heading.format;
            self.in_place.end_line(out);
        }
        let keeps_layout = matches!(self.format, Format::Text | Format::Tokens | Format::Tagged);
        match self.options.format {
            OutputFormat::Text if keeps_layout && !self.options.words => {
                self.in_place.write(sheet, self.format, out)
            }
            OutputFormat::Text => self.words.write(sheet, out),
            OutputFormat::Jsonl => self.jsonl.write(sheet, self.format, out),
            OutputFormat::Conllu => self.conllu.write(sheet, self.format, out)?,
        }
        Ok(())
    }

    /// Returns whether text that was kept held the joiner.
    pub fn finish(mut self, out: &mut String) -> bool {
        self.conllu.end_rows(out);
        self.in_place.holds_joiner
    }
}

/// Appends text of the input to text output.
#[inline]
fn push_text(text: &str, options: &AnnotateOptions, out: &mut String) {
    if !options.escape {
        return out.push_str(text);
    }
    for c in text.chars() {
        out.extend((c == '\\' || options.joiner.starts_with(c)).then_some('\\'));
        out.push(c);
    }
}

pub(crate) fn push_number(number: usize, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(number));
}
