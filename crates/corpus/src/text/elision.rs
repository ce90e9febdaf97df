//! The words of French, Italian and Catalan that lose their vowel to an apostrophe: `l'`, `qu'`, `dell'`.

use super::is_among;
use crate::normalise::is_letter_or_digit;

pub(super) const APOSTROPHES: [char; 3] = ['\'', '’', 'ʼ'];

/// Elided words that could hardly be anything else.
const SURE: &str = "l d qu j jusqu lorsqu puisqu quoiqu dell nell dall sull quell quest";
/// Those that need a vowel after them to be told from a word before a closing quote.
const OTHERS: &str =
    "n s c m t v ç Ç un all coll anch com cos dov senz tutt nessun ciascun qualcos mezz quant";

fn is_vowel(c: char) -> bool {
    c.to_lowercase().any(|c| "aeiouàáâäèéêëìíîïòóôöùúûüæœ".contains(c))
}

/// Whether a token ends in a letter and an apostrophe, and so is written against the next.
pub fn is_elided(token: &str) -> bool {
    token.strip_suffix(APOSTROPHES).is_some_and(|word| word.ends_with(char::is_alphabetic))
}

/// `words` with each that [is elided](is_elided) written against the next. `None` is a gap.
pub fn with_elisions_joined(words: impl IntoIterator<Item = Option<String>>) -> Vec<Option<String>> {
    let mut joined: Vec<Option<String>> = Vec::new();
    for word in words {
        match (joined.last_mut(), word) {
            (Some(Some(last)), Some(word)) if is_elided(last) && word.starts_with(is_letter_or_digit) => {
                last.push_str(&word)
            }
            (_, word) => joined.push(word),
        }
    }
    joined
}

/// The length of the elided word that starts `text`, with its apostrophe. Text in any language may quote French, so
/// `language` only settles the doubtful cases.
pub(super) fn elided_len(text: &str, follows_quote: bool, language: &str) -> Option<usize> {
    let (at, mark) = text.char_indices().take(16).find(|&(_, c)| !c.is_alphabetic() || c == 'ʼ')?;
    let (word, rest) = (&text[..at], text[at..].strip_prefix(APOSTROPHES)?);
    let elides = matches!(language, "fr" | "it" | "ca");
    let is_known = || is_among(word, SURE) || is_among(word, OTHERS);
    let is_split = match rest.chars().next().filter(|&next| is_letter_or_digit(next)) {
        // `l' eau`, `l'« eau »`
        None if elides => !follows_quote && (is_known() || (language == "it" && word == "po")),
        None => !follows_quote && language == "und" && is_among(word, SURE),
        // Turkish and Azeri put an apostrophe between a name and its ending.
        Some(_) if matches!(language, "tr" | "az") => false,
        Some(_) if is_among(word, "c") && rest.starts_with("est-à-dire") => false,
        Some(next) if elides => {
            let is_open = is_vowel(next) || matches!(next, 'h' | 'H' | 'y' | 'Y') || next.is_numeric();
            // `l'RNA`, but not `N'Djamena`
            let is_acronym = next.is_uppercase() && word.starts_with(char::is_lowercase);
            // Italian elides words of any class: `trent'anni`, `sant'Anna`.
            let is_italian = language == "it"
                && is_vowel(next)
                && word.ends_with(|c: char| c.is_ascii_alphabetic() && !is_vowel(c));
            is_italian || ((is_open || is_acronym) && is_known())
        }
        Some(next) => {
            // `d'Artagnan` and `L'Oréal` are names in English.
            let is_name = next.is_uppercase()
                && (is_among(word, "d") || (language != "und" && word.starts_with(char::is_uppercase)));
            // `n'y`, but not `d'you`
            let is_y = next == 'y' && !rest[1..].starts_with(char::is_alphabetic);
            !is_name && (is_y || matches!(next, 'h' | 'H') || is_vowel(next)) && is_known()
        }
    };
    is_split.then_some(at + mark.len_utf8())
}
