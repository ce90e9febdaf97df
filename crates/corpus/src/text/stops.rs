//! Which marks end a sentence, and which full stops belong to the word before them.

use icu_properties::CodePointMapData;
use icu_properties::props::SentenceBreak;

use super::is_among;
use crate::normalise::is_ideograph;

#[inline]
pub(super) fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?')
        || (c >= '։'
            && !is_ideograph(c)
            && (c == '…'
                || matches!(
                    CodePointMapData::<SentenceBreak>::new().get(c),
                    SentenceBreak::STerm | SentenceBreak::ATerm
                )))
}

/// Whether it closes a quotation or a bracket wherever it stands.
pub(super) fn always_closes(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '”' | '’' | '»' | '›' | '）' | '」' | '』' | '》' | '｣')
}

/// Whether it closes one when it touches a full stop. German closes with the marks that open elsewhere.
pub(super) fn is_closer(c: char) -> bool {
    always_closes(c) || matches!(c, '“' | '‘' | '«' | '‹')
}

/// Whether a full stop after `word` always belongs to it: an initial, letters with stops between them, or a common
/// short form that is no word by itself.
fn is_abbreviation(word: &str) -> bool {
    let is_letters =
        |part: &str| (1..=2).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic);
    let is_initial = is_letter(word) && word.starts_with(char::is_uppercase) && word != "I";
    is_initial
        || (word.contains('.') && word.split('.').all(is_letters))
        || matches!(
            word,
            "Mr" | "Mrs"
                | "Ms"
                | "Dr"
                | "Prof"
                | "St"
                | "Mt"
                | "Jr"
                | "Sr"
                | "Rev"
                | "Gen"
                | "Col"
                | "Lt"
                | "Capt"
                | "Sgt"
                | "Gov"
                | "Sen"
                | "Rep"
                | "Hon"
                | "Messrs"
                | "Inc"
                | "Ltd"
                | "Co"
                | "Corp"
                | "Bros"
                | "Dept"
                | "Univ"
                | "Ave"
                | "Fig"
                | "Figs"
                | "Eq"
                | "Vol"
                | "Jan"
                | "Feb"
                | "Apr"
                | "Aug"
                | "Sep"
                | "Sept"
                | "Oct"
                | "Nov"
                | "Dec"
                | "mr"
                | "mrs"
                | "dr"
                | "MR"
                | "MRS"
                | "DR"
                | "vs"
                | "cf"
                | "pp"
                | "vol"
                | "viz"
                | "al"
                | "approx"
                | "Nr"
                | "Hr"
                | "bzw"
                | "ca"
                | "ggf"
                | "usw"
                | "vgl"
                | "Mme"
                | "Mlle"
                | "Sra"
                | "Ud"
                | "Abb"
                | "Abs"
                | "Bd"
                | "Chr"
                | "Mio"
                | "Mrd"
                | "Hrsg"
                | "Jh"
                | "bspw"
                | "evtl"
                | "inkl"
                | "sog"
                | "zzgl"
                | "bijv"
                | "blz"
                | "dhr"
                | "mevr"
                | "Dott"
                | "Sig"
                | "Srta"
        )
}

fn is_letter(word: &str) -> bool {
    let mut chars = word.chars();
    chars.next().is_some_and(|c| c.is_lowercase() || c.is_uppercase()) && chars.next().is_none()
}

fn may_be_ordinal(word: &str) -> bool {
    (1..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the words around it could make a full stop belong to the last word of `text`.
pub(super) fn may_keep_stop(text: &str) -> bool {
    let word = text.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    is_abbreviation(word) || is_letter(word) || word == "ex" || may_be_ordinal(word)
}

/// Whether the full stop between `word` and `after` belongs to the word.
pub(super) fn keeps_stop(before: &str, word: &str, after: &str, language: &str) -> bool {
    if may_be_ordinal(word) {
        return is_ordinal(before, after, language);
    }
    is_abbreviation(word) || ((is_letter(word) || word == "ex") && is_spaced_abbreviation(before, after))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()))
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default()
}

/// Whether a letter is one of several with stops: `z. B.`, `d. h.`, `p. ex.`, `т. е.`
fn is_spaced_abbreviation(before: &str, after: &str) -> bool {
    let (next, rest) = first_word(after);
    ((is_letter(next) || matches!(next, "ex" | "Chr")) && rest.starts_with('.'))
        || before.trim_end().strip_suffix('.').map(last_word).is_some_and(is_letter)
}

/// Whether `after` starts with a German month or the like, which makes an ordinal of the number before it.
pub(super) fn is_date(after: &str) -> bool {
    const NOUNS: &str = "Januar Jänner Februar März Mai Juni Juli Oktober Dezember Jahrhundert Jahrhunderts Jh \
        Jahrtausend Auflage Weltkrieg Weltkriegs Geburtstag";
    is_among(first_word(after).0, NOUNS)
}

/// Whether a number is a German ordinal, as the noun after it or the article before it shows.
fn is_ordinal(before: &str, after: &str, language: &str) -> bool {
    const ALSO_ENGLISH: &str = "April August September November";
    const ARTICLES: &str = "der die das des dem den im vom zum zur beim ins sein seine seinem seinen seiner ihr ihre \
        ihrem ihren ihrer jede jeder jedes jedem jeden";

    let ((next, _), previous) = (first_word(after), last_word(before.trim_end()));
    let may_be_german = matches!(language, "de" | "und");
    let follows_am = previous.eq_ignore_ascii_case("am");
    after.starts_with(char::is_whitespace)
        && !next.is_empty()
        && (is_date(after)
            || (is_among(next, ALSO_ENGLISH) && (language != "en" || follows_am))
            || (may_be_german && is_among(previous, ARTICLES))
            || (language == "de" && (follows_am || matches!(next, "und" | "bis" | "oder"))))
}
