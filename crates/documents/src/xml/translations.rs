//! One side of a translation memory in TMX, or of a job in XLIFF 1 or 2.

use std::collections::BTreeSet;
use std::io::Read;

use super::{Element, Role, walk};
use crate::prose::Prose;
use crate::{Error, LanguageTest, Options, Result};

#[derive(Default)]
struct Sides<'a> {
    wanted: Option<LanguageTest<'a>>,
    source: Option<String>,
    target: Option<String>,
    /// The first few languages that were met, for an error.
    met: BTreeSet<String>,
}

fn is_same_language(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|tag| tag.split(['-', '_']).next().unwrap_or_default());
    one.eq_ignore_ascii_case(other)
}

impl Sides<'_> {
    /// Whether a segment is read. One of unknown language is read only if it is the source.
    fn takes(&mut self, language: Option<String>, is_source: bool) -> bool {
        let is_taken =
            self.wanted.zip(language.as_deref()).map_or(is_source, |(is_wanted, tag)| is_wanted(tag));
        self.met.extend(language.filter(|tag| self.met.len() < 32 && tag.len() < 32));
        is_taken
    }

    fn role(&mut self, element: &Element) -> Role {
        let either = |one, other| element.attribute(one).or_else(|| element.attribute(other));
        let (role, is_taken) = match (element.parent(), element.name) {
            // These hold the markup of the original.
            (_, "bpt" | "ept" | "it" | "ut") => return Role::SKIPPED,
            (_, "ph" | "x") => return Role::Replaced(" "),
            (_, "mrk") if element.attribute("mtype").as_deref() == Some("x-sdl-deleted") => {
                return Role::SKIPPED;
            }
            _ if element.is_in_text() => return Role::Inline,
            ("tmx", "header") => {
                self.source = element.attribute("srclang").filter(|tag| tag != "*all*");
                return Role::SKIPPED;
            }
            (_, "xliff" | "file") => {
                self.source = either("srcLang", "source-language").or(self.source.take());
                self.target = either("trgLang", "target-language").or(self.target.take());
                return Role::Container;
            }
            (_, "tuv") => {
                let language = element.attribute("lang").unwrap_or_default();
                // Where any language may be the source, the first in the file is.
                let is_source =
                    is_same_language(self.source.get_or_insert_with(|| language.clone()), &language);
                (Role::Container, self.takes(Some(language), is_source))
            }
            ("tuv", "seg") => return Role::Paragraph,
            ("trans-unit" | "segment", "source") => (Role::Paragraph, self.takes(self.source.clone(), true)),
            ("trans-unit" | "segment", "target") => {
                let language = element.attribute("lang").or(self.target.clone());
                (Role::Paragraph, self.takes(language, false))
            }
            _ => return Role::Container,
        };
        if is_taken { role } else { Role::SKIPPED }
    }
}

pub(crate) fn read(text: &mut dyn Read, options: &Options, prose: &mut Prose) -> Result<()> {
    let mut sides = Sides { wanted: options.language, ..Sides::default() };
    walk(text, options, prose, &mut |element| sides.role(element))?;
    if !prose.has_text && !sides.met.is_empty() {
        return Err(Error::Language(sides.met.into_iter().collect()));
    }
    prose.require_text("it has no segments")
}
