//! TEI, and any other XML. It knows the usual elements of TEI, DocBook and JATS, and tells the rest by their place.

use std::io::Read;

use super::{Element, Role, walk};
use crate::prose::Prose;
use crate::{Options, Result};

fn role(element: &Element) -> Role {
    let ends_word = || element.attribute("break").as_deref() != Some("no");
    match (element.parent(), element.name) {
        ("teiCorpus", "TEI") => Role::Document(element.attribute("id").unwrap_or_default()),
        (_, "TEI" | "TEI.2" | "teiCorpus" | "teiHeader") => Role::Container,
        ("", _) | ("TEI" | "TEI.2", "text") => Role::Paragraph,
        ("titleStmt", "title") => Role::Field("title"),
        ("titleStmt", "author") => Role::Field("author"),
        (_, "fileDesc" | "titleStmt") => Role::Container,
        _ if !element.is_in_text() => Role::SKIPPED,
        // Of two readings, the editor's is the text.
        ("choice", "sic" | "orig" | "abbr") | ("app", "rdg" | "rdgGrp") => Role::SKIPPED,
        (_, "fw" | "del" | "indexterm" | "figDesc" | "rt") => Role::SKIPPED,
        (_, "gap" | "formula" | "math" | "eg" | "egXML" | "programlisting" | "screen" | "speaker") => {
            Role::Omitted
        }
        (_, "lb" | "pb" | "cb") => Role::LineWrap(ends_word()),
        (_, "br") => Role::LineBreak,
        (_, "note" | "footnote" | "fn") => Role::Note,
        (_, "w") => Role::Word,
        (
            _,
            "p" | "para" | "simpara" | "head" | "div" | "ab" | "l" | "lg" | "s" | "item" | "li" | "listitem"
            | "list" | "cell" | "entry" | "td" | "th" | "row" | "table" | "u" | "sp" | "stage" | "section"
            | "sec",
        ) => Role::Paragraph,
        (
            _,
            "hi" | "emph" | "emphasis" | "b" | "i" | "em" | "strong" | "bold" | "italic" | "span" | "c"
            | "pc" | "mw" | "choice" | "corr" | "reg" | "expan" | "ex" | "add" | "subst" | "supplied"
            | "unclear" | "app" | "lem" | "foreign" | "persName" | "placeName" | "orgName" | "rs" | "g"
            | "milestone" | "anchor" | "sub" | "sup",
        ) => Role::Inline,
        _ => Role::Unknown,
    }
}

pub(crate) fn read(text: &mut dyn Read, options: &Options, prose: &mut Prose) -> Result<()> {
    walk(text, options, prose, &mut role)
}
