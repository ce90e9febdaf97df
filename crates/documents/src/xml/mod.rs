//! Walks XML for its text. Each format says what its elements are to that.

mod entities;
pub(crate) mod tei;
pub(crate) mod translations;

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use self::entities::Entities;
use crate::metered::Meter;
use crate::prose::Prose;
use crate::{Error, MAX_DEPTH, Options, Result};

/// What an element is to running text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// It stands apart from the text around it, and its own text is read.
    Paragraph,
    /// It stands apart, and its own text is not read, though that of elements inside it may be.
    Container,
    /// A container that starts a document of this name.
    Document(String),
    /// Its text joins that around it, and is read if that is.
    Inline,
    /// Its text joins that around it, and is read.
    Run,
    /// A run that is a word, with or without a space before it.
    Word,
    /// Inline if its parent has text of its own beside it, and otherwise a paragraph.
    Unknown,
    /// It is read apart, and the sentence around it goes on.
    Note,
    /// All the text inside it is the value of this field.
    Field(&'static str),
    /// Nothing inside it is read. It stands for this text.
    Replaced(&'static str),
    /// Nothing inside it is read, and it parts the text on either side.
    Omitted,
    LineBreak,
    /// The end of a printed line, and whether that ends a word.
    LineWrap(bool),
}

impl Role {
    pub const SKIPPED: Self = Self::Replaced("");
}

/// A start tag, and the names of the elements around it, all without their prefixes.
pub(crate) struct Element<'a> {
    pub name: &'a str,
    start: &'a BytesStart<'a>,
    open: &'a [Open],
    names: &'a str,
}

impl Element<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.start.attributes();
        let found = attributes
            .with_checks(false)
            .map_while(Result::ok)
            .find(|it| it.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).unwrap_or(found.value.clone()).into_owned())
    }

    pub fn parent(&self) -> &str {
        self.open.last().map_or("", |parent| &self.names[parent.name_start..])
    }

    /// Whether text that stood in its place would be read.
    pub fn is_in_text(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_read)
    }
}

struct Open {
    name_start: usize,
    role: Role,
    is_read: bool,
    has_own_text: bool,
}

struct Walk<'a, 'b> {
    prose: &'a mut Prose<'b>,
    open: Vec<Open>,
    /// The names of the open elements, end to end.
    names: String,
    /// How many elements are open inside one that is skipped or is a field, with that one.
    passed: usize,
    field: Option<(&'static str, String)>,
    /// Whether an unknown element has ended, and with it a paragraph unless text follows.
    may_end_paragraph: bool,
    /// Whether a word goes on after a line end, whatever space follows that.
    is_mid_word: bool,
}

impl Walk<'_, '_> {
    fn start(&mut self, start: &BytesStart, role_of: &mut dyn FnMut(&Element) -> Role) -> Result<()> {
        if self.open.len() + self.passed >= MAX_DEPTH {
            return Err(Error::Limit(format!("its elements nest more than {MAX_DEPTH} deep")));
        }
        if self.passed > 0 {
            self.passed += 1;
            self.field
                .iter_mut()
                .for_each(|(_, value)| value.extend(value.ends_with(char::is_alphabetic).then_some(' ')));
            return Ok(());
        }
        let name = start.local_name();
        let element = Element { name: name.as_ref(), start, open: &self.open, names: &self.names };
        let (mut role, is_in_text) = (role_of(&element), element.is_in_text());
        if role == Role::Unknown && self.open.last().is_some_and(|parent| parent.has_own_text) {
            role = Role::Inline;
        }
        if std::mem::take(&mut self.may_end_paragraph) {
            self.prose.end_paragraph()?;
        }
        let paragraph = &mut self.prose.paragraph;
        match &mut role {
            Role::Paragraph | Role::Container | Role::Unknown => self.prose.end_paragraph()?,
            Role::Document(name) => self.prose.start_document(std::mem::take(name))?,
            Role::Note => self.prose.start_note(),
            Role::Word if paragraph.as_str().ends_with(char::is_alphanumeric) => paragraph.push("\n"),
            Role::LineBreak => paragraph.break_line(),
            Role::LineWrap(true) => paragraph.wrap_line(),
            Role::LineWrap(false) if paragraph.as_str().ends_with('-') => paragraph.wrap_line(),
            Role::LineWrap(false) => self.is_mid_word = true,
            Role::Inline | Role::Run | Role::Word => {}
            Role::Field(name) => {
                (self.field, self.passed) = (Some((*name, String::new())), 1);
                return Ok(());
            }
            Role::Omitted => {
                self.passed = 1;
                return self.prose.end_paragraph();
            }
            Role::Replaced(text) => {
                self.passed = 1;
                return self.prose.push(text);
            }
        }
        let is_read = match role {
            Role::Paragraph | Role::Run | Role::Word => true,
            Role::Container | Role::Document(_) => false,
            _ => is_in_text,
        };
        // What lies inside an inline element is in mixed content too.
        let has_own_text = matches!(role, Role::Inline | Role::Run | Role::Word);
        self.open.push(Open { name_start: self.names.len(), role, is_read, has_own_text });
        self.names.push_str(name.as_ref());
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        if self.passed > 0 {
            self.passed -= 1;
            if let Some((name, value)) = self.field.take_if(|_| self.passed == 0) {
                self.prose.field(name, &value);
            }
            return Ok(());
        }
        let Some(Open { name_start, role, .. }) = self.open.pop() else { return Ok(()) };
        self.names.truncate(name_start);
        self.may_end_paragraph = role == Role::Unknown;
        match role {
            Role::Paragraph | Role::Container | Role::Document(_) => self.prose.end_paragraph(),
            Role::Note => self.prose.end_note(),
            _ => Ok(()),
        }
    }

    fn text(&mut self, mut text: &str) -> Result<()> {
        if let Some((_, value)) = self.field.as_mut().filter(|(_, value)| value.len() < 4096) {
            value.push_str(text);
        }
        let Some(parent) = self.open.last_mut().filter(|parent| parent.is_read && self.passed == 0) else {
            return Ok(());
        };
        if self.is_mid_word {
            self.prose.paragraph.join();
            text = text.trim_ascii_start();
        }
        if !text.trim_ascii_start().is_empty() {
            (parent.has_own_text, self.may_end_paragraph, self.is_mid_word) = (true, false, false);
        }
        self.prose.push(text)
    }
}

/// Gives the text of a whole XML file to `prose`. `role_of` sees each element but those inside one that it replaced.
pub(crate) fn walk(
    input: &mut dyn Read,
    options: &Options,
    prose: &mut Prose,
    role_of: &mut dyn FnMut(&Element) -> Role,
) -> Result<()> {
    let meter = Meter::new(options);
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(32 << 10, meter.on(input)));
    (reader.config_mut().expand_empty_elements, reader.config_mut().allow_dangling_amp) = (true, true);
    let (open, names, field) = Default::default();
    let mut walk =
        Walk { prose, open, names, passed: 0, field, may_end_paragraph: false, is_mid_word: false };
    let (mut entities, mut buffer, mut line) = (Entities::default(), Vec::new(), 1);
    loop {
        line += memchr::memchr_iter(b'\n', &buffer).count() as u64;
        buffer.clear();
        meter.reset();
        let damaged = |cause: String| Error::Damaged { line: Some(line), cause };
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(start)) => walk.start(&start, role_of)?,
            Ok(Event::End(_)) => walk.end()?,
            Ok(Event::Text(text)) => walk.text(&text)?,
            Ok(Event::CData(text)) => walk.text(&text)?,
            Ok(Event::DocType(declarations)) => entities.declare(&declarations),
            Ok(Event::GeneralRef(reference)) => match entities.resolve(&reference) {
                Some(text) => walk.text(&text)?,
                // Its text is not known, so the words on either side must not become adjacent.
                None if walk.passed == 0 => walk.prose.end_paragraph()?,
                None => {}
            },
            Ok(Event::Eof) if walk.open.len() + walk.passed == 0 => return walk.prose.end_paragraph(),
            Ok(Event::Eof) => return Err(damaged("it ends inside an element".into())),
            Ok(_) => {}
            Err(quick_xml::Error::Io(error)) => {
                return Err(meter.explain(Arc::try_unwrap(error).unwrap_or_else(io::Error::other)));
            }
            Err(error) => return Err(damaged(error.to_string())),
        }
    }
}
