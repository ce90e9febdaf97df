//! A token a line, in columns, between lines of XML: CWB, Sketch Engine, TreeTagger and CoNLL-2000.

use std::borrow::Cow;
use std::collections::HashSet;

use mwu_runtime::{Message, Opt, message};

use super::cells::{Quoting, decode, unquoted};
use super::{lines, lines_at};
use crate::output::Output;
use crate::{Columns, Field, Result, Sink, Span, Token};

/// The lines that settle a file's layout.
const SAMPLE: usize = 2000;

/// Whether no sentence goes on past a start or an end tag of this name.
fn is_boundary(name: &str) -> bool {
    matches!(
        name.trim_start_matches('/'),
        "s" | "sentence" | "p" | "paragraph" | "head" | "item" | "doc" | "text"
    )
}

#[derive(Clone)]
pub(crate) struct VerticalLayout {
    pub columns: Columns,
    /// Otherwise spaces separate the columns.
    has_tabs: bool,
    /// Otherwise TreeTagger's tag `SENT` ends a sentence.
    marks_sentences: bool,
    /// Whether lemmas end in a letter for their class, as in Sketch Engine's `lempos`.
    has_lempos: bool,
    quoting: Quoting,
}

/// A line that is one tag.
struct Markup<'a>(Cow<'a, str>);

impl<'a> Markup<'a> {
    /// A spreadsheet may have quoted it, and added empty cells.
    #[inline]
    fn new(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(' ');
        if !line.starts_with('<') && !line.starts_with("\"<") {
            return None;
        }
        let mut cells = line.split('\t');
        let first = cells.next().filter(|_| cells.all(|cell| matches!(cell, "" | "\"\"")))?;
        let tag = unquoted(first).unwrap_or(first.into());
        let inside = tag.strip_prefix('<')?.strip_suffix('>')?.trim_start_matches('/');
        inside.starts_with(|c: char| c.is_alphabetic() || matches!(c, '?' | '!' | '_')).then_some(Self(tag))
    }

    /// With the slash of an end tag.
    fn name(&self) -> &str {
        self.0[1..self.0.len() - 1].split(' ').next().unwrap_or_default().trim_end_matches('/')
    }
}

fn marks_sentences(sample: &str) -> bool {
    lines(sample).take(SAMPLE).filter_map(Markup::new).any(|tag| matches!(tag.name(), "s" | "sentence"))
}

/// Whether the line has no cell, or only empty ones.
#[inline]
fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty()
        || (line.starts_with("\"\"\t") && line.split('\t').all(|cell| matches!(cell, "" | "\"\"")))
}

/// The lemma of a `lempos` such as `farm-n`.
fn without_class(lempos: &str) -> Option<&str> {
    lempos.strip_suffix(|c: char| c.is_ascii_lowercase())?.strip_suffix('-').filter(|lemma| !lemma.is_empty())
}

/// Whether the line names the columns, as a table saved from a spreadsheet does.
fn is_header(line: &str) -> bool {
    let is_among = |field: &str, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(field));
    // Every line is tested, and its first letter settles most.
    if !line.starts_with(['w', 'W', 't', 'T', 'f', 'F', '"', ' ']) {
        return false;
    }
    let mut fields = line.split('\t').map(|field| field.trim_matches(['"', ' ']));
    fields.next().is_some_and(|first| is_among(first, &["word", "token", "form"]))
        && fields
            .next()
            .is_some_and(|second| is_among(second, &["tag", "pos", "upos", "xpos", "lemma", "lempos"]))
}

fn attribute<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    value(line.split_once(&format!(" {name}="))?.1).map(|(value, _)| value)
}

/// The value of an attribute, with which `text` starts, and what follows it.
fn value(text: &str) -> Option<(&str, &str)> {
    Some(match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].split_once(quote).unwrap_or((&text[1..], "")),
        _ => text.split_once([' ', '>']).unwrap_or((text, "")),
    })
}

/// All the attributes of a start tag.
fn attributes(mut rest: &str) -> Vec<Field<'_>> {
    let mut fields = Vec::new();
    while let Some((before, after)) = rest.split_once('=')
        && let Some((value, after)) = value(after)
    {
        fields.extend(Field::new(before.rsplit(' ').next().unwrap_or(before), decode(value.into())));
        rest = after;
    }
    fields
}

fn rows(sample: &str) -> impl Iterator<Item = &str> + Clone {
    lines(sample)
        .take(SAMPLE)
        .filter(|line| !is_blank(line) && Markup::new(line).is_none() && !is_header(line))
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
        || (most(&is_single) && marks_sentences(sample))
}

impl VerticalLayout {
    pub fn new(sample: &str, columns: Option<Columns>) -> Result<Self, Message> {
        let has_tabs = rows(sample).any(|row| row.trim().contains('\t')) || rows(sample).next().is_none();
        let mut layout = Self {
            columns: Columns { word: 0, tag: None, lemma: None },
            has_tabs,
            marks_sentences: marks_sentences(sample),
            has_lempos: false,
            quoting: Quoting::Never,
        };
        let typed: Vec<Vec<&str>> = rows(sample).map(|row| layout.fields(row).collect()).collect();
        layout.quoting = Quoting::of(typed.iter().flatten().copied());
        let table: Vec<Vec<Cow<str>>> =
            typed.iter().map(|row| row.iter().map(|cell| layout.text(cell)).collect()).collect();
        let table: Vec<Vec<&str>> =
            table.iter().map(|row| row.iter().map(|cell| &**cell).collect()).collect();
        let columns = columns.or_else(|| guess_columns(&table));
        let columns = columns.ok_or(message!(
            "it is not clear what its columns hold; name them with {}, such as _,word,lemma,tag",
            Opt::Columns
        ))?;
        let lemmas = table.iter().filter_map(|row| row.get(columns.lemma?));
        let lemmas = lemmas.filter(|lemma| lemma.contains(char::is_alphabetic));
        layout.has_lempos =
            5 * lemmas.clone().filter_map(|lemma| without_class(lemma)).count() > 4 * lemmas.count();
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

    /// Whether no sentence goes on past `line`.
    pub fn ends_sentence(&self, line: &str) -> bool {
        match Markup::new(line) {
            Some(tag) => is_boundary(tag.name()),
            None => is_blank(line) || self.is_last_token(|| self.cell(line, self.columns.tag)),
        }
    }

    fn is_last_token<'a>(&self, tag: impl FnOnce() -> Cow<'a, str>) -> bool {
        !self.marks_sentences && tag() == "SENT"
    }

    /// Empty if there is no such column.
    fn cell<'a>(&self, line: &'a str, column: Option<usize>) -> Cow<'a, str> {
        self.text(column.and_then(|column| self.fields(line).nth(column)).unwrap_or(""))
    }

    #[inline(always)]
    fn text<'a>(&self, field: &'a str) -> Cow<'a, str> {
        let is_plain = field.bytes().all(|byte| byte != b'&' && byte != b'"');
        if is_plain { field.into() } else { decode(self.quoting.unquote(field)) }
    }

    fn fields<'a>(&self, line: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let has_tabs = self.has_tabs;
        // For fields this short, a set of characters is found faster than a single one.
        line.split([if has_tabs { '\t' } else { ' ' }])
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
    let start = |text: &str| {
        without_class(text).unwrap_or(text).chars().flat_map(char::to_lowercase).take(2).collect::<String>()
    };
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

pub(super) fn parse(text: &str, layout: &VerticalLayout, output: &mut Output<impl Sink>) -> Result<()> {
    let Columns { word, tag, lemma } = layout.columns;
    let (mut is_glued, wanted) = (false, [Some(word), tag, lemma]);
    let last = wanted.into_iter().flatten().max().unwrap_or(word);
    for (at, line) in lines_at(text) {
        let markup = Markup::new(line);
        match markup.as_ref().map(Markup::name) {
            Some("doc" | "text") => {
                let tag = markup.as_ref().map_or("", |markup| &markup.0);
                let name =
                    ["id", "name", "file", "url", "title"].iter().find_map(|name| attribute(tag, name));
                output.document(name.map(|name| decode(name.into())).as_deref(), &attributes(tag))?;
            }
            Some(name) if is_boundary(name) => output.end_sentence()?,
            Some("g") => is_glued = true,
            Some(_) => {}
            None if is_blank(line) || is_header(line) => output.end_sentence()?,
            None if line.starts_with("-DOCSTART-") => output.document(None, &[])?,
            None => {
                let mut cells = [""; 3];
                for (column, field) in (0..=last).zip(layout.fields(line)) {
                    cells =
                        std::array::from_fn(
                            |role| if wanted[role] == Some(column) { field } else { cells[role] },
                        );
                }
                let (form, tag, lemma) =
                    (layout.text(cells[0]), layout.text(cells[1]), layout.text(cells[2]));
                if form.is_empty() {
                    output.malformed(at, format!("column {} has no word", word + 1))?;
                    continue;
                }
                let lemma = layout.has_lempos.then(|| without_class(&lemma)).flatten().unwrap_or(&lemma);
                let lemma = if matches!(lemma, "<unknown>" | "_" | "@card@" | "@ord@") { "" } else { lemma };
                output.token(Token {
                    form: &form,
                    lemma,
                    tag: &tag,
                    span: Span::of(line, at),
                    // Only some files mark where there is no space, so a missing mark says nothing.
                    space_before: std::mem::take(&mut is_glued).then_some(false),
                })?;
                if layout.is_last_token(|| tag) {
                    output.end_sentence()?;
                }
            }
        }
    }
    Ok(())
}
