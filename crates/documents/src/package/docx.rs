//! Word's documents. Headers, footers and comments are parts of their own, which are never opened.

use super::{Package, resolve};
use crate::prose::Prose;
use crate::xml::{Element, Role};
use crate::{Error, Options, Result};

/// Word saves a document with a password in the container of its older formats.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];

/// `is_left_out` says whether the paragraph under way is of a table of contents, or is code.
fn role(element: &Element, is_left_out: &mut bool) -> Role {
    match (element.parent(), element.name) {
        (_, "p") => {
            *is_left_out = false;
            Role::Container
        }
        ("pPr", "pStyle") => {
            let style = element.attribute("val").unwrap_or_default();
            *is_left_out = style.starts_with("TOC") || ["SourceCode", "HTMLPreformatted"].contains(&&*style);
            Role::SKIPPED
        }
        (_, "r") if *is_left_out => Role::SKIPPED,
        ("r", "t") => Role::Run,
        ("r", "tab" | "ptab") => Role::Replaced(" "),
        ("r", "noBreakHyphen") => Role::Replaced("-"),
        ("r", "br" | "cr") => Role::LineBreak,
        (_, "txbxContent") => Role::Note,
        (_, "oMath") => Role::Omitted,
        // A fallback repeats a text box for older programs.
        (_, "del" | "moveFrom" | "Fallback" | "rt" | "rPr" | "pPrChange") => Role::SKIPPED,
        _ => Role::Inline,
    }
}

pub(crate) fn read(bytes: &[u8], options: &Options, prose: &mut Prose) -> Result<()> {
    if bytes.starts_with(&COMPOUND_FILE) {
        let stream_name: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let is_encrypted = memchr::memmem::find(bytes, &stream_name).is_some();
        return Err(if is_encrypted {
            Error::Encrypted
        } else {
            Error::damaged("it is in Word's older format")
        });
    }
    let (mut package, mut body) = (Package::open(bytes, options)?, "word/document.xml".to_owned());
    package.scan("_rels/.rels", prose, |element| {
        if element.attribute("Type").is_some_and(|kind| kind.ends_with("/officeDocument")) {
            body = resolve("", &element.attribute("Target").unwrap_or_default());
        }
    })?;
    package.read_fields("docProps/core.xml", prose)?;
    let notes = ["footnotes.xml", "endnotes.xml"].map(|part| resolve(&body, part));
    for part in std::iter::once(&body).chain(&notes) {
        if *part == body || package.has(part) {
            let mut is_left_out = false;
            package.walk(part, prose, |element| role(element, &mut is_left_out))?;
        }
    }
    prose.require_text("it may hold only pictures")
}
