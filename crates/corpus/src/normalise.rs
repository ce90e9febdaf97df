//! The form in which words are matched.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::langid;
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};
use serde::{Deserialize, Serialize};

use crate::Language;

/// Whether a token has neither a letter nor a digit.
#[inline]
pub fn is_punctuation(token: &str) -> bool {
    !token.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) && !token.chars().any(is_letter_or_digit)
}

#[inline]
fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

/// The unified ideographs have no case and no other form, and ICU's tables are slow to say so.
#[inline]
pub(crate) fn is_ideograph(c: char) -> bool {
    ('一'..='鿿').contains(&c)
}

#[inline]
pub(crate) fn is_letter_or_digit(c: char) -> bool {
    const WORDLIKE: GeneralCategoryGroup = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { is_ideograph(c) || WORDLIKE.contains(category(c)) }
}

/// Accents, vowel signs and joiners, which belong to the character before them.
#[inline]
pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && (is_joiner(c) || GeneralCategoryGroup::Mark.contains(category(c)))
}

fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}')
}

/// Soft hyphens, direction controls and the like, but not the space of no width, which parts words.
#[inline]
pub(crate) fn is_invisible(c: char) -> bool {
    !c.is_ascii()
        && !is_ideograph(c)
        && matches!(category(c), GeneralCategory::Format | GeneralCategory::NonspacingMark)
        && c != '\u{200b}'
        && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// A word without its invisible marks. Joiners stay inside words of the Arabic and Indic scripts, which spell with them.
pub(crate) fn visible(word: &str) -> Cow<'_, str> {
    let word = word.trim_matches(is_invisible);
    if !word.contains(is_invisible) {
        return word.into();
    }
    let spells_with_joiners = word.contains(|c| matches!(c, '\u{600}'..='\u{dff}' | '\u{fb50}'..='\u{fefc}'));
    word.chars().filter(|&c| !is_invisible(c) || (spells_with_joiners && is_joiner(c))).collect()
}

/// Ligatures, positional, full-width and half-width forms, and mathematical letters. NFKC as a whole would also make
/// `m2` of `m²`.
fn is_letter_variant(c: char) -> bool {
    matches!(c, 'Ĳ' | 'ĳ' | 'Ŀ' | 'ŀ' | 'Ǆ'..='ǌ' | 'Ǳ'..='ǳ')
        || matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{ffef}' | '\u{1d400}'..='\u{1d7ff}')
}

/// The usual way to type a mark that stands inside words.
fn usual_mark(c: char) -> char {
    match c {
        '‐' | '‑' => '-',
        'ʼ' | '׳' => '\'',
        '״' | '”' => '"',
        '•' | '∙' | '‧' => '·',
        _ => c,
    }
}

/// `text` in NFC, with ordinary letters and marks for their variants.
pub(crate) fn plain_letters(text: &str) -> Cow<'_, str> {
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    if !text.contains(|c| is_letter_variant(c) || usual_mark(c) != c) {
        return nfc.normalize(text);
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        let mut bytes = [0; 4];
        let typed = &*usual_mark(c).encode_utf8(&mut bytes);
        let letters = is_letter_variant(c).then(|| ComposingNormalizerBorrowed::new_nfkc().normalize(typed));
        // A few Arabic ligatures stand for whole phrases.
        plain.push_str(letters.as_deref().filter(|letters| !letters.contains(' ')).unwrap_or(typed));
    }
    nfc.normalize(&plain).into_owned().into()
}

/// What a [`Normaliser`] does beyond its least. An index records it, so that queries are read as its text was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Folding {
    /// Ligatures, full-width and half-width forms become ordinary letters, and invisible marks go.
    pub raw_text: bool,
    /// `I` is the capital of `ı`, as in Turkish and Azeri.
    pub dotless_i: bool,
}

impl Folding {
    /// For raw text in any language that lowers `I` to `i`.
    pub const RAW_TEXT: Self = Self { raw_text: true, dotless_i: false };

    pub fn new(raw_text: bool, language: Language) -> Self {
        Self { raw_text, dotless_i: matches!(language.code(), "tr" | "az") }
    }
}

/// Brings words to NFC and lower case, and reads ’ as '.
///
/// ```
/// use mwu_corpus::{Folding, Normaliser};
///
/// assert_eq!(Normaliser::new(false).normalise("L’E\u{301}te\u{301}"), "l'été");
/// assert_eq!(Normaliser::new(false).folding(Folding::RAW_TEXT).normalise("Ｏﬃce"), "office");
/// ```
#[derive(Clone, Serialize, Deserialize)]
pub struct Normaliser {
    keep_case: bool,
    folding: Folding,
    #[serde(skip)]
    buffer: String,
}

impl Normaliser {
    pub fn new(keep_case: bool) -> Self {
        Self { keep_case, folding: Folding::default(), buffer: String::new() }
    }

    pub fn folding(self, folding: Folding) -> Self {
        Self { folding, ..self }
    }

    #[inline]
    pub fn normalise<'a>(&'a mut self, word: &'a str) -> &'a str {
        let settled = |byte: u8| byte.is_ascii() && (self.keep_case || !byte.is_ascii_uppercase());
        if word.bytes().all(settled) { word } else { self.rewrite(word) }
    }

    fn rewrite<'a>(&'a mut self, word: &'a str) -> &'a str {
        let Folding { raw_text, dotless_i } = self.folding;
        if word.is_ascii() && !dotless_i {
            word.clone_into(&mut self.buffer);
            self.buffer.make_ascii_lowercase();
            return &self.buffer;
        }
        if word.chars().all(is_ideograph) {
            return word;
        }
        let shown = (raw_text && !is_punctuation(word)).then(|| visible(word));
        // No word becomes punctuation, as a half-width voicing mark by itself would.
        let plain = shown.as_deref().map(plain_letters).filter(|plain| !is_punctuation(plain));
        let composed =
            plain.unwrap_or_else(|| ComposingNormalizerBorrowed::new_nfc().normalize(word)).replace('’', "'");
        self.buffer = if self.keep_case {
            composed
        } else if dotless_i {
            CaseMapper::new().lowercase_to_string(&composed, &langid!("tr")).into_owned()
        } else if raw_text && composed.contains('İ') {
            // Only Turkic words have it, and elsewhere it would become an `i` with a second dot.
            composed.replace('İ', "i").to_lowercase()
        } else {
            composed.to_lowercase()
        };
        &self.buffer
    }
}
