//! The ways in which a cell of a vertical file is escaped: by XML's references, and by a spreadsheet's quotes.

use std::borrow::Cow;

/// Decodes character references and the five entities. Anything else after an `&` is text.
#[inline]
pub(super) fn decode(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte != b'&') {
        return text;
    }
    let mut pieces = text.split('&');
    let mut decoded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(';').map_or(0, |at| at + 1));
        let reference = format!("&{name}");
        // No token holds a control character, or is nothing but space.
        let is_usable = |character: &Cow<str>| {
            !character.contains(char::is_control) && (text != reference || !character.trim().is_empty())
        };
        let character = quick_xml::escape::unescape(&reference).ok().filter(is_usable);
        decoded.extend([character.as_deref().unwrap_or(&reference), rest]);
    }
    decoded.into()
}

/// What stands between the quotes of a cell, if it is quoted as a spreadsheet would.
pub(super) fn unquoted(cell: &str) -> Option<Cow<'_, str>> {
    let inside = cell.strip_prefix('"')?.strip_suffix('"')?;
    if !inside.contains('"') {
        return Some(inside.into());
    }
    inside.split("\"\"").all(|part| !part.contains('"')).then(|| inside.replace("\"\"", "\"").into())
}

/// Which cells of a file are in quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// Quotes are text.
    Never,
    /// Those that hold a quote, a comma or a semicolon.
    WhereNeeded,
    Always,
}

impl Quoting {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let quoted = cells.clone().filter(|cell| unquoted(cell).is_some()).count();
        if cells.clone().filter(|cell| cell.contains('"')).count() > quoted {
            Self::Never
        } else if 2 * quoted > cells.filter(|cell| cell.contains(char::is_alphabetic)).count() {
            Self::Always
        } else {
            Self::WhereNeeded
        }
    }

    #[inline]
    pub fn unquote(self, cell: &str) -> Cow<'_, str> {
        if self == Self::Never || !cell.starts_with('"') {
            return cell.into();
        }
        let is_meant = |inside: &Cow<str>| self == Self::Always || inside.contains(['"', ',', ';']);
        unquoted(cell).filter(is_meant).unwrap_or(cell.into())
    }
}
