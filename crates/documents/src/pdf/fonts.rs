//! Copies of fonts that stand alone, and hold only what says which letter a glyph is and how wide.

use pdf_extract::{Dictionary, Document, Object, Stream};

use super::streams::unpack;
use crate::{Error, Result};

/// The keys that are of no use for that. The first two are outlines, which may take megabytes.
const UNUSED: [&[u8]; 5] = [b"FontFile2", b"CharProcs", b"Resources", b"CIDSet", b"CIDToGIDMap"];
/// A descriptor lies three levels down in a composite font, and its program one more.
const MAX_LEVELS: usize = 8;
const MAX_GLYPHS: i64 = 1 << 16;

pub(super) struct Copier<'a, F> {
    pub document: &'a Document,
    /// Is told of the bytes that the copies hold.
    pub require: F,
    pub held: usize,
}

impl<F: Fn(usize) -> Result<()>> Copier<'_, F> {
    pub fn copy(&mut self, object: &Object, level: usize) -> Result<Object> {
        self.held += size_of::<Object>();
        (self.require)(self.held)?;
        if level > MAX_LEVELS {
            return Err(Error::damaged("a font refers to itself"));
        }
        Ok(match self.document.dereference(object).map_or(&Object::Null, |(_, object)| object) {
            Object::Array(items) => {
                Object::Array(items.iter().map(|item| self.copy(item, level + 1)).collect::<Result<_>>()?)
            }
            Object::Dictionary(dictionary) => Object::Dictionary(self.copy_dictionary(dictionary, level)?),
            Object::Stream(stream) => {
                let content = unpack(stream, |bytes| (self.require)(self.held + bytes))?;
                self.held += content.len();
                let subtype = stream.dict.iter().filter(|(key, _)| *key == b"Subtype");
                Stream::new(subtype.map(|(key, value)| (key.clone(), value.clone())).collect(), content)
                    .into()
            }
            plain => plain.clone(),
        })
    }

    fn copy_dictionary(&mut self, dictionary: &Dictionary, level: usize) -> Result<Dictionary> {
        let mut copy = Dictionary::new();
        // The library does not look at the program of a composite font.
        let is_used = |key: &[u8]| !UNUSED.contains(&key) && (level < 2 || !key.starts_with(b"FontFile"));
        for (key, value) in dictionary.iter().filter(|(key, _)| is_used(key)) {
            let value = match self.copy(value, level + 1)? {
                Object::Array(widths) if key == b"W" => Object::Array(self.without_ranges(widths)?),
                Object::Real(width) if key == b"DW" => Object::Integer(width as i64),
                Object::Null => continue,
                value => value,
            };
            copy.set(key.clone(), value);
        }
        Ok(copy)
    }

    /// Spells out the widths that are given for a range of glyphs, which the library misreads.
    fn without_ranges(&mut self, widths: Vec<Object>) -> Result<Vec<Object>> {
        let (mut given, mut spelled) = (widths.into_iter(), Vec::new());
        while let (Some(first), Some(second)) = (given.next(), given.next()) {
            let list = match (&first, second) {
                (Object::Integer(first), Object::Integer(last)) => {
                    let count = last.saturating_sub(*first).clamp(-1, MAX_GLYPHS) + 1;
                    let width = given.next().and_then(|width| width.as_float().ok()).unwrap_or(0.0);
                    // Fonts for Chinese and Japanese give their thousands of glyphs the default width in this way.
                    let count = if width == 1000.0 && count > 256 { 0 } else { count as usize };
                    self.held += count * size_of::<Object>();
                    (self.require)(self.held)?;
                    Object::Array(vec![Object::Real(width); count])
                }
                (_, list) => list,
            };
            spelled.extend([first, list]);
        }
        Ok(spelled)
    }
}
