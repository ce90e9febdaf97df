//! OpenDocument text. Headers and footers lie among the styles, which are never opened.

use super::Package;
use crate::prose::Prose;
use crate::xml::{Element, Role};
use crate::{Error, Options, Result};

const MANIFEST: &str = "META-INF/manifest.xml";

fn role(element: &Element) -> Role {
    match element.name {
        "p" if element.attribute("style-name").as_deref() == Some("Preformatted_20_Text") => Role::Omitted,
        "p" | "h" => Role::Paragraph,
        "s" | "tab" => Role::Replaced(" "),
        "line-break" => Role::LineBreak,
        "note" | "frame" | "custom-shape" => Role::Note,
        "note-citation" | "annotation" | "tracked-changes" | "table-of-content" | "alphabetical-index"
        | "number" | "ruby-text" | "binary-data" | "desc" | "automatic-styles" => Role::SKIPPED,
        // That of a picture, and not the field that shows the document's.
        "title" if element.parent() == "frame" => Role::SKIPPED,
        _ => Role::Inline,
    }
}

pub(crate) fn read(bytes: &[u8], options: &Options, prose: &mut Prose) -> Result<()> {
    let (mut package, mut is_encrypted) = (Package::open(bytes, options)?, false);
    if package.has(MANIFEST) {
        package.scan(MANIFEST, prose, |element| is_encrypted |= element.name == "encryption-data")?;
    }
    if is_encrypted {
        return Err(Error::Encrypted);
    }
    package.read_fields("meta.xml", prose)?;
    package.walk("content.xml", prose, role)?;
    prose.require_text("it may hold only pictures")
}
