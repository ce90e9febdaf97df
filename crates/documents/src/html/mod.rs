//! HTML, as a stream of tags. Of a tree it keeps only the open elements.

mod elements;

use std::io::Read;

use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, IoReader, Span, State, Token, Tokenizer};

use self::elements::{Element, Name, Role};
use crate::metered::Meter;
use crate::prose::Prose;
use crate::{MAX_DEPTH, Options, Result};

/// A paragraph that is all link is a menu's, unless it has more bytes than this.
const MAX_MENU_ITEM: usize = 200;

/// What an open element and those around it make of the text inside.
#[derive(Clone, Copy, Default)]
struct Context {
    is_hidden: bool,
    is_furniture: bool,
    is_link: bool,
    is_heading: bool,
    is_superscript: bool,
    /// Whether it lies in an article or a section, whose header is that of the text and not of the page.
    is_content: bool,
}

struct Open {
    name: Name,
    role: Role,
    context: Context,
}

struct Page<'a, 'b> {
    prose: &'a mut Prose<'b>,
    meter: &'a Meter,
    open: Vec<Open>,
    /// The start tag that is being read.
    element: Element,
    /// Whether the paragraph has a link, and whether it has letters outside of links.
    has_link: bool,
    has_own_text: bool,
}

impl Page<'_, '_> {
    fn context(&self) -> Context {
        self.open.last().map(|open| open.context).unwrap_or_default()
    }

    fn end_paragraph(&mut self) -> Result<()> {
        if self.has_link && !self.has_own_text && self.prose.paragraph.as_str().len() <= MAX_MENU_ITEM {
            self.prose.paragraph.clear();
        }
        (self.has_link, self.has_own_text) = (false, false);
        self.prose.end_paragraph()
    }

    /// Returns the state in which the tokenizer is to read the element's content, if that is no markup.
    fn start(&mut self, is_empty: bool) -> Result<Option<State>> {
        let Element { name, role, .. } = self.element;
        if let Some(language) = self.element.language.take() {
            self.prose.field("language", &language);
        }
        while let Some(at) = self.implied_end(name) {
            self.open.truncate(at);
        }
        let outer = self.context();
        if !outer.is_hidden {
            match role {
                Role::Break if !outer.is_furniture => self.prose.paragraph.break_line(),
                _ if role.is_block() => self.end_paragraph()?,
                _ => {}
            }
        }
        if is_empty || name.is_void() {
            return Ok(None);
        }
        let Element { is_hidden, is_furniture, is_link, is_main, .. } = self.element;
        let is_link = outer.is_link || is_link;
        let is_superscript = outer.is_superscript || role == Role::Superscript;
        let is_furniture =
            (is_furniture && !self.element.is_section) || (role == Role::Header && !outer.is_content);
        let context = Context {
            // A raised link is the mark of a footnote.
            is_hidden: outer.is_hidden || is_hidden || role.is_hidden() || (is_link && is_superscript),
            // What holds the main text is no furniture, whatever it is called.
            is_furniture: (outer.is_furniture || is_furniture) && !is_main,
            is_link,
            is_heading: outer.is_heading || role == Role::Heading,
            is_superscript,
            is_content: outer.is_content || is_main || role == Role::Section,
        };
        // Browsers too put what nests deeper beside the last element.
        self.open.truncate(MAX_DEPTH - 1);
        self.open.push(Open { name, role, context });
        Ok(name.text_state())
    }

    /// The open element that a start tag closes, since its end tag may be left out.
    fn implied_end(&self, name: Name) -> Option<usize> {
        let inline =
            self.open.iter().rev().take_while(|open| open.role == Role::Inline && !name.ends(open.name));
        let at = self.open.len().checked_sub(inline.count() + 1)?;
        name.ends(self.open[at].name).then_some(at)
    }

    fn end(&mut self, name: Name) -> Result<()> {
        let role = match self.open.iter().rposition(|open| open.name == name) {
            Some(at) => self.open.drain(at..).next().map_or(Role::Inline, |open| open.role),
            None => name.role(),
        };
        if role.is_block() && !self.context().is_hidden { self.end_paragraph() } else { Ok(()) }
    }

    fn text(&mut self, bytes: &[u8]) -> Result<()> {
        let context = self.context();
        if let [.., Open { role: Role::Title, .. }] = self.open[..] {
            // A drawing has titles too.
            if self.open.iter().all(|open| open.role != Role::Hidden) {
                self.prose.field("title", &String::from_utf8_lossy(bytes));
            }
            return Ok(());
        }
        if context.is_hidden || context.is_furniture {
            return Ok(());
        }
        let text = std::str::from_utf8(bytes).map_err(|_| crate::Error::damaged("it is not UTF-8"))?;
        if context.is_link && !context.is_heading {
            self.has_link = true;
        } else {
            self.has_own_text = self.has_own_text || text.contains(char::is_alphabetic);
        }
        self.prose.push(text)
    }
}

impl Callback<Result<State>, ()> for &mut Page<'_, '_> {
    fn handle_event(&mut self, event: CallbackEvent, _: Span<()>) -> Option<Result<State>> {
        self.meter.reset();
        match event {
            CallbackEvent::OpenStartTag { name } => self.element = Element::new(Name::new(name)),
            CallbackEvent::AttributeName { name } => self.element.attribute(name),
            CallbackEvent::AttributeValue { value } => self.element.value(value),
            CallbackEvent::CloseStartTag { self_closing } => return self.start(self_closing).transpose(),
            CallbackEvent::EndTag { name } => return self.end(Name::new(name)).err().map(Err),
            CallbackEvent::String { value } => return self.text(value).err().map(Err),
            _ => {}
        }
        None
    }
}

/// Spares the tokenizer its search for violations of the standard, which takes a look at every byte.
struct Lenient<E>(E);

impl<E: Emitter> ForwardingEmitter for Lenient<E> {
    type Token = E::Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = E::Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

pub(crate) fn read(text: &mut dyn Read, options: &Options, prose: &mut Prose) -> Result<()> {
    let (meter, element) = (&Meter::new(options), Element::new(Name::new(b"")));
    let mut page = Page { prose, meter, open: Vec::new(), element, has_link: false, has_own_text: false };
    let mut tokenizer =
        Tokenizer::new_with_emitter(IoReader::new(meter.on(text)), Lenient(CallbackEmitter::new(&mut page)));
    while let Some(state) = tokenizer.next() {
        tokenizer.set_state(state.map_err(|error| meter.explain(error))??);
    }
    drop(tokenizer);
    page.end_paragraph()
}

/// The encoding that a `<meta>` names, in either of its forms.
pub(crate) fn charset(start: &str) -> Option<String> {
    Tokenizer::new(start).flatten().find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        let value = |name: &str| {
            let value = tag.attributes.get(name.as_bytes()).filter(|_| tag.name[..] == *b"meta")?;
            Some(String::from_utf8_lossy(value).to_ascii_lowercase())
        };
        value("charset").or_else(|| {
            let content = value("http-equiv").and(value("content"))?;
            Some(content.split_once("charset=")?.1.trim_matches(['"', '\'', ';', ' ']).to_owned())
        })
    })
}

/// The text that HTML has for an entity, such as `é` for `eacute`.
pub(crate) fn entity(name: &str) -> Option<String> {
    let reference = format!("&{name};");
    let Token::String(text) =
        Tokenizer::new(&reference).flatten().find(|token| matches!(token, Token::String(_)))?
    else {
        return None;
    };
    // What is left of an unknown name still ends so.
    Some(String::from_utf8_lossy(&text).into_owned()).filter(|text| text == ";" || !text.ends_with(';'))
}
