//! The chapters of an EPUB, in the order of its spine.

use std::collections::HashMap;

use super::{Package, resolve};
use crate::prose::Prose;
use crate::{Error, Options, Result, html};

const ENCRYPTION: &str = "META-INF/encryption.xml";

/// The members that hold the text, each once, without the table of contents.
fn chapters(package: &mut Package, contents: &str, prose: &mut Prose) -> Result<Vec<String>> {
    let (mut members, mut chapters, most) = (HashMap::new(), Vec::new(), package.archive.len());
    package.scan(contents, prose, |element| {
        let value = |name| element.attribute(name).unwrap_or_default();
        let is_text =
            || value("media-type").contains("html") && !value("properties").split(' ').any(|it| it == "nav");
        match element.name {
            "item" if is_text() && members.len() < most => {
                members.insert(value("id"), resolve(contents, &value("href")));
            }
            "itemref" => chapters.extend(members.remove(&value("idref"))),
            _ => {}
        }
    })?;
    Ok(chapters)
}

pub(crate) fn read(bytes: &[u8], options: &Options, prose: &mut Prose) -> Result<()> {
    let (mut package, mut contents) = (Package::open(bytes, options)?, None);
    package.scan("META-INF/container.xml", prose, |element| {
        contents = contents.take().or_else(|| element.attribute("full-path"));
    })?;
    let contents = resolve("", &contents.ok_or_else(|| Error::damaged("it names no package document"))?);
    package.read_fields(&contents, prose)?;
    let (chapters, mut is_encrypted) = (chapters(&mut package, &contents, prose)?, false);
    // A book without DRM may still hide its fonts.
    if package.has(ENCRYPTION) {
        package.scan(ENCRYPTION, prose, |element| {
            is_encrypted |=
                element.attribute("URI").is_some_and(|member| chapters.contains(&resolve("", &member)));
        })?;
    }
    if is_encrypted {
        return Err(Error::Encrypted);
    }
    for chapter in &chapters {
        package.read(chapter, |text, options| html::read(text, options, prose))?;
    }
    prose.require_text("it may hold only pictures")
}
