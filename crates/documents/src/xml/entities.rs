//! What references stand for. An entity in another file is never read, and none is expanded inside another.

use std::borrow::Cow;
use std::collections::HashMap;

use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::BytesRef;

/// The most bytes in an entity, so that a small file cannot stand for a huge one.
const MAX_TEXT: usize = 256;
const MAX_ENTITIES: usize = 4096;

/// The entities of plain text that a file declares itself.
#[derive(Default)]
pub(super) struct Entities(HashMap<String, String>);

impl Entities {
    pub fn declare(&mut self, doctype: &str) {
        let declared = doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
            let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
            let mut rest = rest.trim_start().chars();
            let quote = rest.next().filter(|quote| matches!(quote, '"' | '\''))?;
            let text = rest
                .as_str()
                .split(quote)
                .next()
                .filter(|text| text.len() <= MAX_TEXT && !text.contains('<'))?;
            Some((name.to_owned(), unescape(text).ok()?.into_owned()))
        });
        self.0.extend(declared.take(MAX_ENTITIES - self.0.len()));
    }

    /// The DTDs of TEI and DocBook, which are not read, give their characters the names that HTML does.
    pub fn resolve(&self, reference: &BytesRef) -> Option<Cow<'_, str>> {
        if let Some(character) = reference.resolve_char_ref().ok()? {
            return Some(character.to_string().into());
        }
        let known = resolve_xml_entity(reference).or_else(|| self.0.get(&**reference).map(String::as_str));
        known.map(Cow::Borrowed).or_else(|| crate::html::entity(reference).map(Cow::Owned))
    }
}
