//! How a unit is written and read: the one place that knows its escapes.
//!
//! White space separates words, and `_` is a gap. A backslash makes the underscore, slash, backslash or white space
//! after it an ordinary character, and is itself ordinary before anything else.

use std::borrow::Cow;
use std::fmt;

/// A sequence of words and gaps. It prints in a form that means the same in a query and in a list.
///
/// A row borrows its units, as `Unit<&str>`.
///
/// ```
/// use mwu_values::Unit;
///
/// let unit = Unit::from_words([Some("Hà Nội"), None, Some("_")]);
/// assert_eq!(unit.to_string(), r"Hà\ Nội _ \_");
/// assert_eq!(Unit::parse(&unit.to_string()), unit);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit<T = String>(
    /// The words with all escapes but those of white space, and with tabs between them. No word holds a tab.
    pub(crate) T,
);

fn is_escapable(c: char) -> bool {
    matches!(c, '_' | '/' | '\\') || c.is_whitespace()
}

/// One word or gap as a person typed it, without its escapes.
#[derive(Default)]
pub struct Item<'a> {
    /// The characters that it stands for.
    pub text: Cow<'a, str>,
    /// Where the last slash without an escape is. In a query, a tag may follow it.
    pub slash: Option<usize>,
    /// Whether it starts with an escaped character, so that an underscore there is no gap.
    pub is_literal: bool,
}

impl<'a> Item<'a> {
    /// Nothing for a gap.
    pub fn into_word(self) -> Option<Cow<'a, str>> {
        (self.is_literal || self.text != "_").then_some(self.text)
    }

    /// Takes an item off the front of `rest`, which ends at an unescaped character that `ends` accepts.
    fn take(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Self {
        let plain = rest.find(|c| c == '\\' || ends(c)).unwrap_or(rest.len());
        let text = &rest[..plain];
        let mut item = Self { text: text.into(), slash: text.rfind('/'), is_literal: false };
        *rest = &rest[plain..];
        while let Some(c) = rest.chars().next().filter(|&c| !ends(c)) {
            *rest = &rest[c.len_utf8()..];
            match rest.chars().next().filter(|&next| c == '\\' && is_escapable(next)) {
                Some(escaped) => {
                    *rest = &rest[escaped.len_utf8()..];
                    item.is_literal |= item.text.is_empty();
                    item.text.to_mut().push(escaped);
                }
                None => {
                    item.slash = if c == '/' { Some(item.text.len()) } else { item.slash };
                    item.text.to_mut().push(c);
                }
            }
        }
        item
    }

    /// All of `text` as one item, as an element of a JSON array has it.
    pub fn whole(mut text: &'a str) -> Self {
        Self::take(&mut text, |_| false)
    }
}

/// The items of a typed unit or query.
pub fn items(mut text: &str) -> impl Iterator<Item = Item<'_>> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        (!text.is_empty()).then(|| Item::take(&mut text, char::is_whitespace))
    })
}

impl Unit {
    /// Reads a unit as a list has it.
    pub fn parse(text: &str) -> Self {
        Self::from_words(items(text).map(Item::into_word))
    }

    /// `None` is a gap. No word may be empty.
    pub fn from_words(words: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut unit = Self::default();
        unit.set(words);
        unit
    }

    /// As [`from_words`](Self::from_words), in the memory that it has.
    #[inline]
    pub fn set(&mut self, words: impl IntoIterator<Item = Option<impl AsRef<str>>>) {
        self.0.clear();
        for word in words {
            match word.as_ref().map(AsRef::as_ref) {
                None => self.0.push('_'),
                Some("_") => self.0.push_str("\\_"),
                Some(word) if !word.bytes().any(|byte| matches!(byte, b'\\' | b'\t')) => {
                    self.0.push_str(word)
                }
                Some(word) => self.push_escaped(word),
            }
            self.0.push('\t');
        }
        self.0.pop();
    }

    #[cold]
    fn push_escaped(&mut self, word: &str) {
        let mut chars = word.chars().peekable();
        while let Some(c) = chars.next() {
            self.0.push(if c == '\t' { ' ' } else { c });
            self.0.extend((c == '\\' && chars.peek().is_none_or(|&next| is_escapable(next))).then_some('\\'));
        }
    }
}

impl<T: AsRef<str>> Unit<T> {
    /// The same unit, borrowed.
    pub fn as_ref(&self) -> Unit<&str> {
        Unit(self.0.as_ref())
    }

    /// The same unit, with text of its own.
    pub fn to_owned(&self) -> Unit {
        Unit(self.0.as_ref().to_owned())
    }

    /// Whether it has neither words nor gaps, as the tags of an untagged corpus.
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_empty()
    }

    /// Its words, with `None` for each gap.
    pub fn words(&self) -> impl Iterator<Item = Option<Cow<'_, str>>> + Clone {
        self.elements().map(|element| Item::whole(element).into_word())
    }

    /// The query for exactly these words, in which no slash starts a tag.
    pub fn to_query(&self) -> String {
        self.to_string().replace('/', "\\/")
    }

    /// Its words and gaps as a JSON array has them.
    pub(crate) fn elements(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.as_ref().split_terminator('\t')
    }

    /// Appends its printed form.
    #[inline]
    pub fn print(&self, out: &mut Vec<u8>) {
        let text = self.0.as_ref();
        // These bytes start all white space but the tab.
        if !text.bytes().any(|byte| matches!(byte, b'\n'..=b'\r' | b' ' | 0xc2 | 0xe1..=0xe3)) {
            return out.extend(text.bytes().map(|byte| if byte == b'\t' { b' ' } else { byte }));
        }
        for c in text.chars() {
            out.extend((c != '\t' && c.is_whitespace()).then_some(b'\\'));
            let c = if matches!(c, '\t' | '\n' | '\r') { ' ' } else { c };
            out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
}

impl<T: AsRef<str>> fmt::Display for Unit<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut printed = Vec::new();
        self.print(&mut printed);
        formatter.pad(str::from_utf8(&printed).expect("it is made of characters"))
    }
}

impl<T: AsRef<str>> fmt::Debug for Unit<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Unit({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_words_come_back_from_print_from_a_query_and_from_json() {
        let mut random = fastrand::Rng::with_seed(13);
        let alphabet = ['a', 'é', '_', '\\', '/', ' ', '\u{a0}', '\u{3000}'];
        for _ in 0..20_000 {
            let word = |random: &mut fastrand::Rng| -> String {
                (0..random.usize(1..4)).map(|_| random.choice(alphabet).unwrap()).collect()
            };
            let words: Vec<_> =
                (0..random.usize(1..4)).map(|_| (random.u8(..4) > 0).then(|| word(&mut random))).collect();
            let unit = Unit::from_words(words.clone());
            assert_eq!(unit.words().map(|word| word.map(String::from)).collect::<Vec<_>>(), words);
            assert_eq!(Unit::parse(&unit.to_string()), unit);
            assert_eq!(Unit::parse(&unit.to_query()), unit);
            assert!(items(&unit.to_query()).all(|item| item.slash.is_none()), "{unit}");
        }
    }

    #[test]
    fn only_what_would_be_misread_is_escaped() {
        let unit = Unit::from_words(["a_b", r"C:\dos", "1/2", r"a\_b", r"end\"].map(Some));
        assert_eq!(unit.to_string(), r"a_b C:\dos 1/2 a\\_b end\\");
    }
}
