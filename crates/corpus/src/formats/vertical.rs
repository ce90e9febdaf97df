//! A token a line, in columns, between lines of XML: CWB, Sketch Engine, TreeTagger and CoNLL-2000.

use std::borrow::Cow;
use std::collections::HashSet;

use mwu_runtime::{Message, Opt, message};

use super::lines;
use crate::block::Output;
use crate::{Columns, Result, Sink};

/// The lines that settle a file's layout.
const SAMPLE: usize = 2000;

pub(crate) struct Layout {
    pub columns: Columns,
    /// Otherwise spaces separate the columns.
    has_tabs: bool,
    /// Otherwise TreeTagger's tag `SENT` ends a sentence.
    marks_sentences: bool,
}

/// The name of the element, with the slash of an end tag, if the whole line is one tag.
fn markup(line: &str) -> Option<&str> {
    let inside =
        line.trim_start_matches(' ').strip_prefix('<')?.strip_suffix('>').filter(|_| !line.contains('\t'))?;
    let is_named = inside
        .trim_start_matches('/')
        .starts_with(|c: char| c.is_alphabetic() || matches!(c, '?' | '!' | '_'));
    is_named.then(|| inside.split(' ').next().unwrap_or(inside).trim_end_matches('/'))
}

/// Whether the line names the columns, as a table saved from a spreadsheet does.
fn is_header(line: &str) -> bool {
    let is_among = |field: &str, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(field));
    let mut fields = line.split('\t');
    fields.next().is_some_and(|first| is_among(first, &["word", "token", "form"]))
        && fields.next().is_some_and(|second| is_among(second, &["tag", "pos", "upos", "xpos", "lemma"]))
}

fn attribute<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let value = line.split_once(&format!(" {name}="))?.1;
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        _ => value.split([' ', '>']).next(),
    }
}

fn decode(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character)).into()
}

fn rows(sample: &str) -> impl Iterator<Item = &str> + Clone {
    lines(sample)
        .take(SAMPLE)
        .filter(|line| !line.trim().is_empty() && markup(line).is_none() && !is_header(line))
}

/// Whether most lines have a short first column before a tab; or a tag in capitals second of a few columns;
/// or one word, between sentence tags.
pub(crate) fn is_likely(sample: &str) -> bool {
    let most = |test: &dyn Fn(&str) -> bool| {
        5 * rows(sample).filter(|row| test(row)).count() > 4 * rows(sample).count()
    };
    let is_tag = |field: &str| {
        field.len() <= 8
            && field.is_ascii()
            && !field.contains(|c: char| c.is_lowercase() || c == '/' || c == '_')
    };
    let has_spaced_tag = |row: &str| {
        let mut fields = row.split(' ');
        fields.nth(1).is_some_and(is_tag) && fields.count() <= 2
    };
    let is_single = |row: &str| !row.contains(' ');
    most(&|row| {
        row.trim().split_once('\t').is_some_and(|(word, rest)| {
            word.split(' ').count() <= 3 && rest.split('\t').all(|field| field.split(' ').count() <= 4)
        })
    }) || (most(&has_spaced_tag)
        && rows(sample).take(20).any(|row| row.contains(char::is_lowercase))
        && rows(sample)
            .filter(|row| row.split(' ').nth(1).is_some_and(|tag| tag.contains(char::is_uppercase)))
            .count()
            >= 2)
        || (most(&is_single) && lines(sample).take(SAMPLE).any(|line| markup(line) == Some("s")))
}

impl Layout {
    pub fn new(sample: &str, columns: Option<Columns>) -> Result<Self, Message> {
        let has_tabs = rows(sample).any(|row| row.trim().contains('\t')) || rows(sample).next().is_none();
        let marks_sentences = lines(sample).take(SAMPLE).any(|line| markup(line) == Some("s"));
        let layout = Self { columns: Columns { word: 0, tag: None, lemma: None }, has_tabs, marks_sentences };
        let table: Vec<Vec<&str>> = rows(sample).map(|row| layout.fields(row).collect()).collect();
        let columns = columns.or_else(|| guess_columns(&table));
        let columns = columns.ok_or(message!(
            "it is not clear what its columns hold; name them with {}, such as _,word,lemma,tag",
            Opt::Columns
        ))?;
        let last = columns.word.max(columns.tag.max(columns.lemma).unwrap_or(0));
        match table.iter().map(Vec::len).max() {
            Some(count) if count <= last => {
                Err(message!("{} names column {}, but it has {count}", Opt::Columns, last + 1))
            }
            _ => Ok(Self { columns, ..layout }),
        }
    }

    pub fn describe(&self) -> String {
        let Columns { word, tag, lemma } = self.columns;
        let named = [("word", Some(word)), ("tag", tag), ("lemma", lemma)].into_iter();
        named
            .filter_map(|(name, column)| Some(format!("{name}={}", column? + 1)))
            .collect::<Vec<_>>()
            .join(",")
    }

    fn fields<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> {
        let has_tabs = self.has_tabs;
        line.split(if has_tabs { '\t' } else { ' ' })
            .map(str::trim)
            .filter(move |field| has_tabs || !field.is_empty())
    }
}

/// The word comes first. Of the next two columns, a lemma mostly starts as its word does, and a tag has few
/// values. Anything else is left to the user.
fn guess_columns(table: &[Vec<&str>]) -> Option<Columns> {
    let words: Vec<&Vec<&str>> = table
        .iter()
        .filter(|row| row.first().is_some_and(|word| word.contains(char::is_alphabetic)))
        .collect();
    let is_numbered =
        table.iter().filter(|row| row.first().is_some_and(|id| id.parse::<u64>().is_ok())).count()
            > words.len();
    let cells = |column: usize| {
        words.iter().filter_map(move |row| {
            Some((row[0], *row.get(column).filter(|&&cell| !matches!(cell, "" | "_"))?))
        })
    };
    let start = |text: &str| text.chars().flat_map(char::to_lowercase).take(2).collect::<String>();
    let distinct = |column| cells(column).map(|(_, cell)| cell).collect::<HashSet<_>>().len();
    let mut columns = Columns { word: 0, tag: None, lemma: None };
    for column in (1..3).filter(|&column| 2 * cells(column).count() > words.len()) {
        let alike =
            cells(column).filter(|&(word, cell)| start(word) == start(cell) || cell == "<unknown>").count();
        let is_counts = cells(column).all(|(_, cell)| cell.parse::<f64>().is_ok());
        if 2 * alike > cells(column).count() {
            columns.lemma.get_or_insert(column);
        } else if columns.tag.is_none() {
            let is_tags = !is_counts && (distinct(column) <= 60 || 2 * distinct(column) < distinct(0));
            columns.tag = Some(is_tags.then_some(column)?);
        }
    }
    (!is_numbered).then_some(columns)
}

pub(super) fn parse(text: &str, layout: &Layout, output: &mut Output<impl Sink>) -> Result<()> {
    let Columns { word, tag, lemma } = layout.columns;
    for line in lines(text) {
        match markup(line) {
            Some("doc" | "text") => {
                let name =
                    ["id", "name", "file", "url", "title"].iter().find_map(|name| attribute(line, name));
                output.document(name.map(decode).as_deref());
            }
            Some("s" | "/s" | "p" | "/p" | "/doc" | "/text") => output.sink.end_sentence(),
            Some(_) => {}
            None if line.trim_start().is_empty() || is_header(line) => output.sink.end_sentence(),
            None if line.starts_with("-DOCSTART-") => output.document(None),
            None => {
                let field = |column: Option<usize>| {
                    column.and_then(|column| layout.fields(line).nth(column)).unwrap_or("")
                };
                let (form, tag, lemma) = (field(Some(word)), field(tag), field(lemma));
                if form.is_empty() {
                    output.malformed(line, format!("column {} has no word", word + 1))?;
                    continue;
                }
                let lemma = if matches!(lemma, "<unknown>" | "&lt;unknown&gt;" | "_" | "@card@" | "@ord@") {
                    ""
                } else {
                    lemma
                };
                output.token(&decode(form), &decode(lemma), &decode(tag), line)?;
                if tag == "SENT" && !layout.marks_sentences {
                    output.sink.end_sentence();
                }
            }
        }
    }
    Ok(())
}
