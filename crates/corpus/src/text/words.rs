//! Splits a passage into words, punctuation and sentences.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::spans::Passage;
use super::{is_unspaced, segmenter};
use crate::normalise::is_letter_or_digit;
use crate::output::Output;
use crate::{Result, Sink, Token};

/// Whether a full stop after `word` belongs to it: an initial, letters with stops between them, or a short
/// form of English, German, French or Spanish that is no word by itself.
pub(super) fn is_abbreviation(word: &str) -> bool {
    let is_letters =
        |part: &str| (1..=2).contains(&part.chars().count()) && part.chars().all(char::is_alphabetic);
    let mut chars = word.chars();
    let is_initial = chars.next().is_some_and(|c| c.is_uppercase() && c != 'I') && chars.next().is_none();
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
        )
}

pub(super) fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '؟' | '۔' | '।' | '॥' | '։' | '።' | '။' | '។')
}

pub(super) fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '”' | '’' | '»' | '）' | '」' | '』' | '》')
}

#[inline]
pub(super) fn is_separator(c: char) -> bool {
    c <= ' '
        || (c >= '\u{7f}'
            && (c.is_whitespace()
                || c.is_control()
                || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')))
}

/// Accents, vowel signs and joiners, which belong to the character before them.
fn is_mark(c: char) -> bool {
    !c.is_ascii()
        && (matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}')
            || GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c)))
}

/// The length of the word that starts `text`, which starts with a letter or digit.
#[inline]
fn word_len(text: &str) -> usize {
    let mut len = 0;
    loop {
        len += text.as_bytes()[len..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let mut ahead = text[len..].chars();
        let Some(c) = ahead.next().filter(|&c| c != ' ') else { return len };
        if !(is_letter_or_digit(c) || is_mark(c)) {
            let before = text[..len].chars().next_back().unwrap_or(' ');
            let after = ahead
                .next()
                .filter(|&after| is_letter_or_digit(after) && !is_unspaced(after) && !is_unspaced(before));
            let joins = after.is_some_and(|after| match c {
                '-' | '‐' | '‑' | '\'' | '’' | '_' | '&' | '@' | '·' => true,
                ',' | ':' | '/' | '．' => before.is_numeric() && after.is_numeric(),
                // Not in "end.Next", where only the space is missing.
                '.' => !(after.is_uppercase() && ahead.next().is_some_and(char::is_lowercase)),
                _ => false,
            });
            if !joins {
                return if c == ':' && text[len..].starts_with("://") {
                    address_len(text).max(len)
                } else {
                    len
                };
            }
        }
        len += c.len_utf8();
    }
}

fn address_len(text: &str) -> usize {
    let address =
        text.split(|c: char| !c.is_ascii_graphic() || matches!(c, '<' | '>' | '"')).next().unwrap_or(text);
    address.trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '/').len()
}

/// The passage `is_glued` to the text before it if no space stands between them.
pub(super) fn parse(passage: &Passage, is_glued: bool, output: &mut Output<impl Sink>) -> Result<()> {
    let (whole, tagger_segments) = (&*passage.text, output.tagger_segments());
    // The mark that may have ended the sentence; what follows it decides.
    let (mut rest, mut terminator) = (whole, None::<char>);
    loop {
        let text = rest.trim_start_matches(is_separator);
        let Some(first) = text.chars().next() else { return Ok(()) };
        let is_adjacent = text.len() == rest.len();
        if let Some(mark) = terminator
            && !(is_adjacent && (is_closer(first) || is_terminator(first)))
        {
            if mark > '…' || is_unspaced(first) || !(is_adjacent || first.is_lowercase()) {
                output.end_sentence()?;
            }
            terminator = None;
        }
        let is_word = is_letter_or_digit(first);
        let len = if is_word {
            let len = word_len(text);
            len + usize::from(text[len..].starts_with('.') && is_abbreviation(&text[..len]))
        } else {
            terminator = if is_terminator(first) { Some(first) } else { terminator };
            text.chars().take(80).take_while(|&c| c == first || is_mark(c)).map(char::len_utf8).sum()
        };
        let (form, at) = (&text[..len], whole.len() - text.len());
        let space_before = Some(if at == 0 { !is_glued } else { !is_adjacent });
        let token = Token { form, span: passage.span(at, len), space_before, ..Token::default() };
        if is_word && !tagger_segments && segmenter::may_change(form) {
            segmenter::split(token, output.source(), &segmenter::by_dictionary, &mut |word| {
                output.token(word)
            })?;
        } else {
            output.token(token)?;
        }
        rest = &text[len..];
    }
}
