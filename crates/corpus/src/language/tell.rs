//! Tells the language of a corpus and of a paragraph.

use std::borrow::Cow;

use whatlang::{Detector, Lang};

use super::Language;

/// A sample is judged by this many pieces, evenly spread, each of about a paragraph's bytes.
const PIECES: usize = 96;
const PIECE: usize = 600;
/// Fewer bytes say too little of a language that shares its script with others.
const LEAST_FOR_CORPUS: usize = 100;
const LEAST_FOR_PARAGRAPH: usize = 30;

/// What a sample says.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    pub language: Language,
    /// The next commonest language with its percentage, if that is a tenth or more.
    pub second: Option<(Language, usize)>,
}

fn language_of(lang: Lang) -> Language {
    lang.code().parse().expect("its codes are letters")
}

/// Text in other scripts is full of commands and names in Latin letters, which are often the greater part.
fn in_own_script(text: &str) -> Cow<'_, str> {
    let is_latin = |c: char| c < '\u{370}' || ('\u{1e00}'..='\u{1eff}').contains(&c);
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    if text.is_ascii() || 5 * letters().filter(|&c| !is_latin(c)).count() <= letters().count() {
        return text.into();
    }
    text.replace(|c: char| is_latin(c) && c.is_alphabetic(), " ").into()
}

fn language_of_piece(piece: &str) -> Option<Lang> {
    let info = whatlang::detect(&in_own_script(piece)).filter(whatlang::Info::is_reliable)?;
    let is_plain = info.script().langs().len() == 1;
    (is_plain || piece.len() >= LEAST_FOR_CORPUS).then(|| info.lang())
}

/// The language of the corpus from which `sample` was taken.
pub(crate) fn tell(sample: &str) -> Verdict {
    let pieces = (sample.len() / PIECE).clamp(1, PIECES);
    let mut votes: Vec<(Language, usize)> = Vec::new();
    for number in 0..pieces {
        let start = sample.floor_char_boundary(sample.len() / pieces * number);
        let end = if pieces == 1 { sample.len() } else { sample.floor_char_boundary(start + PIECE) };
        let Some(language) = language_of_piece(&sample[start..end]).map(language_of) else { continue };
        match votes.iter_mut().find(|(known, _)| *known == language) {
            Some((_, count)) => *count += 1,
            None => votes.push((language, 1)),
        }
    }
    // Text in any language holds English that was left untranslated, and the reverse is rare.
    let weight = |&(language, count): &(Language, usize)| {
        if language == Language::ENGLISH { count } else { 2 * count }
    };
    votes.sort_by_key(|vote| std::cmp::Reverse(weight(vote)));
    let total: usize = votes.iter().map(|(_, count)| count).sum();
    // Some pieces of a table or of code look like a language by chance.
    let Some(&(language, _)) = votes.first().filter(|(_, count)| 8 * count >= pieces) else {
        return Verdict::default();
    };
    let second = votes.get(1).map(|&(language, count)| (language, 100 * count / total));
    Verdict { language, second: second.filter(|&(_, percent)| percent >= 10) }
}

/// Whether a paragraph is clearly in another language than `language`.
pub(crate) fn is_foreign(paragraph: &str, language: Lang) -> bool {
    if paragraph.len() < LEAST_FOR_PARAGRAPH {
        return false;
    }
    let text = in_own_script(&paragraph[..paragraph.floor_char_boundary(4 * PIECE)]);
    let Some(best) = whatlang::detect_lang(&text).filter(|&best| best != language) else { return false };
    // Which other language it is may be in doubt, as long as it is not this one.
    Detector::with_allowlist(vec![best, language]).detect(&text).is_some_and(|info| info.is_reliable())
}

impl Language {
    /// Nothing, if it cannot be told from text.
    pub(crate) fn as_told(self) -> Option<Lang> {
        Lang::from_code(super::names_of(self.code())?.nth(1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_that_can_be_told_has_a_short_code_and_a_name() {
        for &lang in Lang::all() {
            let language = language_of(lang);
            assert_eq!((language.code().len(), language.as_told()), (2, Some(lang)));
            assert_eq!(language.name().parse(), Ok(language));
        }
    }
}
