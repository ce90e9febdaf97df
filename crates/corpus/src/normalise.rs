//! The form in which words are matched.

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// Whether a token has neither a letter nor a digit.
#[inline]
pub fn is_punctuation(token: &str) -> bool {
    !token.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) && !token.chars().any(is_letter_or_digit)
}

pub(crate) fn is_letter_or_digit(c: char) -> bool {
    const WORDLIKE: GeneralCategoryGroup = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        WORDLIKE.contains(CodePointMapData::<GeneralCategory>::new().get(c))
    }
}

/// Brings words to NFC and lower case, and reads ’ as '.
///
/// ```
/// let mut normaliser = mwu_corpus::Normaliser::new(false);
/// assert_eq!(normaliser.normalise("L’E\u{301}te\u{301}"), "l'été");
/// ```
#[derive(Clone)]
pub struct Normaliser {
    keep_case: bool,
    buffer: String,
}

impl Normaliser {
    pub fn new(keep_case: bool) -> Self {
        Self { keep_case, buffer: String::new() }
    }

    #[inline]
    pub fn normalise<'a>(&'a mut self, word: &'a str) -> &'a str {
        let settled = |byte: u8| byte.is_ascii() && (self.keep_case || !byte.is_ascii_uppercase());
        if word.bytes().all(settled) { word } else { self.rewrite(word) }
    }

    fn rewrite<'a>(&'a mut self, word: &'a str) -> &'a str {
        if word.is_ascii() {
            word.clone_into(&mut self.buffer);
            self.buffer.make_ascii_lowercase();
        } else if word.chars().all(|c| ('一'..='鿿').contains(&c)) {
            // Unified ideographs have no case and no other form.
            return word;
        } else {
            let composed = ComposingNormalizerBorrowed::new_nfc().normalize(word).replace('’', "'");
            self.buffer = if self.keep_case { composed } else { composed.to_lowercase() };
        }
        &self.buffer
    }
}
