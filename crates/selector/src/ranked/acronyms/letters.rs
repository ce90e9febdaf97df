//! Whether some words spell out an acronym.

use icu_normalizer::DecomposingNormalizerBorrowed;

/// The most characters in an acronym.
const MAX_LEN: usize = 10;
/// A word of this many letters may be a compound, and give `MAX_INNER` more than its first: `photovoltaic (PV)`.
const LONG_WORD: usize = 8;
const MAX_INNER: usize = 3;

/// In lower case and without accents, which capitals often lose.
fn plain(text: &str) -> Vec<char> {
    let letters =
        DecomposingNormalizerBorrowed::new_nfd().normalize_iter(text.chars().flat_map(char::to_lowercase));
    letters.filter(|&c| c.is_alphanumeric() || c == '-').collect()
}

/// A token that is mostly capitals, without the ending of a plural.
pub(super) fn acronym(token: &str) -> Option<&str> {
    let text = ["'s", "’s", "s"].iter().find_map(|ending| token.strip_suffix(ending)).unwrap_or(token);
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let capitals = count(char::is_uppercase);
    (capitals >= 2 && capitals >= count(char::is_lowercase) && text.chars().count() <= MAX_LEN)
        .then_some(text)
}

/// A word of a full form.
pub(super) struct Word {
    letters: Vec<char>,
    is_function_word: bool,
}

impl Word {
    pub fn new(text: &str, is_function_word: bool) -> Self {
        Self { letters: plain(text), is_function_word }
    }
}

/// If `words` spell `acronym`, the fewest letters that must come from inside a word. Each content word gives its first
/// letter, and a function word may, between two of those.
pub(super) fn inner_letters(acronym: &str, words: &[Word]) -> Option<usize> {
    let letters: Vec<char> = plain(acronym).into_iter().filter(|&c| c != '-').collect();
    let is_phrase = !words.first()?.is_function_word && !words.last()?.is_function_word;
    let is_itself = words.iter().any(|word| word.letters == letters);
    (is_phrase && !is_itself).then(|| spell(&letters, words)).flatten()
}

fn spell(letters: &[char], words: &[Word]) -> Option<usize> {
    let Some((word, rest)) = words.split_first() else { return letters.is_empty().then_some(0) };
    let mut fewest = word.is_function_word.then(|| spell(letters, rest)).flatten();
    let most_inner = if word.letters.len() >= LONG_WORD && !word.is_function_word { MAX_INNER } else { 0 };
    let (mut from, mut inner) = (0, 0);
    for (taken, letter) in letters.iter().enumerate() {
        let places = || (from..word.letters.len()).filter(|&at| word.letters[at] == *letter);
        let initial = places().find(|&at| at == 0 || (taken > 0 && word.letters[at - 1] == '-'));
        let Some(at) = initial.or_else(|| places().next().filter(|_| taken > 0 && inner < most_inner)) else {
            break;
        };
        (from, inner) = (at + 1, inner + usize::from(initial.is_none()));
        fewest =
            fewest.into_iter().chain(spell(&letters[taken + 1..], rest).map(|later| inner + later)).min();
    }
    fewest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acronyms_are_mostly_capitals_and_lose_their_plural() {
        let found = ["PPAs", "PPA's", "LCoE", "R&D", "Paris", "As", "2020", "UNDERSTANDING"].map(acronym);
        assert_eq!(found, [Some("PPA"), Some("PPA"), Some("LCoE"), Some("R&D"), None, None, None, None]);
    }

    #[test]
    fn content_words_give_their_initials_and_long_ones_more() {
        let spelled = |acronym, text: &str| {
            let words =
                text.split(' ').map(|word| Word::new(word, ["of", "de", "l'", "the"].contains(&word)));
            inner_letters(acronym, &words.collect::<Vec<_>>())
        };
        assert_eq!(spelled("PPA", "power purchase agreements"), Some(0));
        assert_eq!(spelled("AIE", "agence internationale de l' énergie"), Some(0));
        assert_eq!(spelled("LCoE", "levelised cost of energy"), Some(0));
        assert_eq!(spelled("DFIG", "doubly-fed induction generator"), Some(0));
        assert_eq!(spelled("PV", "photovoltaic"), Some(1));
        for text in
            ["purchase agreement", "the power purchase agreement", "power plant purchase agreement", "ppa"]
        {
            assert_eq!(spelled("PPA", text), None, "{text}");
        }
    }
}
