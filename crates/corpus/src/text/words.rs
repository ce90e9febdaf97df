//! Splits a passage into words, punctuation and sentences.

use std::borrow::Cow;

use super::elision::{APOSTROPHES, elided_len};
use super::spans::Passage;
use super::stops::{always_closes, is_closer, is_terminator, keeps_stop};
use super::{hyphens, is_unspaced, segmenter};
use crate::normalise::{is_invisible, is_letter_or_digit, is_mark, visible};
use crate::output::Output;
use crate::{Language, Result, Sink, Token};

/// A longer word is neither split at an apostrophe nor joined to the next line, which bounds the work on it.
const MAX_WORD: usize = 128;

#[inline]
pub(super) fn is_separator(c: char) -> bool {
    c <= ' ' || (c >= '\u{7f}' && (c.is_whitespace() || c.is_control() || c == '\u{200b}'))
}

fn is_hebrew(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5f2}' | '\u{fb1d}'..='\u{fb4f}')
}

/// The number of ASCII letters and digits that start `bytes`. Eight are tested at once, since the end of a word
/// is a branch that no processor predicts.
#[inline(always)]
fn ascii_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let at_least = |bytes: u64, least: u8| bytes + ONES * u64::from(0x80 - least);
    let within = |bytes, first, last: u8| at_least(bytes, first) & !at_least(bytes, last + 1);
    let mut len = 0;
    while let Some(&chunk) = bytes[len..].first_chunk() {
        let chunk = u64::from_le_bytes(chunk);
        let low = chunk & (ONES * 0x7f);
        let wordlike = within(low | (ONES * 0x20), b'a', b'z') | within(low, b'0', b'9');
        let stops = (!wordlike | chunk) & (ONES * 0x80);
        if stops != 0 {
            return len + stops.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + bytes[len..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

/// The length of the word that starts `text`, which starts with a letter or digit, and whether it is plain: without
/// an apostrophe or an invisible mark. With `all_hyphens`, it also goes on over one beside a script without spaces.
#[inline]
fn word_len(text: &str, all_hyphens: bool) -> (usize, bool) {
    let (mut len, mut is_plain) = (0, true);
    loop {
        if text.as_bytes().get(len).is_some_and(u8::is_ascii) {
            len += ascii_len(&text.as_bytes()[len..]);
        }
        let mut ahead = text[len..].chars();
        let Some(c) = ahead.next().filter(|&c| c > ' ') else { return (len, is_plain) };
        if is_letter_or_digit(c) {
            is_plain &= c != 'ʼ';
        } else if is_invisible(c) {
            is_plain = false;
        } else if !is_mark(c) {
            let before = text[..len].chars().next_back().unwrap_or(' ');
            let is_left = all_hyphens && matches!(c, '-' | '‐' | '‑' | '－');
            let after = ahead.next().filter(|&after| {
                is_letter_or_digit(after) && (is_left || !(is_unspaced(after) || is_unspaced(before)))
            });
            let joins = after.is_some_and(|after| match c {
                '-' | '‐' | '‑' | '－' | '\'' | '’' | '_' | '&' | '@' | '·' => true,
                ',' | ':' | '/' | '．' => before.is_numeric() && after.is_numeric(),
                '"' | '״' | '”' | '׳' => is_hebrew(before) && is_hebrew(after),
                '•' | '∙' | '‧' => matches!((before, after), ('l', 'l') | ('L', 'L')),
                // Not in "end.Next", where only the space is missing.
                '.' => !(after.is_uppercase() && ahead.next().is_some_and(char::is_lowercase)),
                _ => false,
            });
            is_plain &= !matches!(c, '\'' | '’' | '׳');
            if !joins {
                let is_address = c == ':' && text[len..].starts_with("://");
                return (if is_address { address_len(text).max(len) } else { len }, is_plain);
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

/// A passage, with what else decides where its words end.
struct Prose<'a> {
    passage: &'a Passage<'a>,
    source: &'a str,
    language: &'a str,
    /// Whether the Chinese segmenter follows, in whose dictionary a word may hold a hyphen.
    is_chinese: bool,
}

impl<'a> Prose<'a> {
    /// The form of the word at byte `at`, and the bytes that it takes.
    #[inline]
    fn word(&self, at: usize) -> (Cow<'a, str>, usize) {
        let (before, text) = self.passage.text.split_at(at);
        let (mut len, is_plain) = word_len(text, self.is_chinese);
        if !is_plain && len <= MAX_WORD {
            let follows_quote = before.ends_with(['\'', '‘']);
            if let Some(len) = elided_len(text, follows_quote, self.language) {
                return (text[..len].into(), len);
            }
            // A geresh ends a Hebrew abbreviation.
            if !follows_quote && text[..len].ends_with(is_hebrew) && text[len..].starts_with(['׳', '\'']) {
                len = text.ceil_char_boundary(len + 1);
            }
        }
        let (word, after) = text.split_at(len);
        if after.strip_prefix('.').is_some_and(|after| keeps_stop(before, word, after, self.language)) {
            return (text[..len + 1].into(), len + 1);
        }
        let form = if is_plain { word.into() } else { visible(word) };
        match hyphens::next_line(word, after) {
            Some(_) => self.rejoined(form.into_owned(), at, len),
            None => (form, len),
        }
    }

    /// The word whose first line has `form`, in the `len` bytes from `at` on.
    #[cold]
    fn rejoined(&self, mut form: String, at: usize, mut len: usize) -> (Cow<'a, str>, usize) {
        let text = &self.passage.text[at..];
        while form.len() <= MAX_WORD
            && let Some((hyphen, next)) = hyphens::next_line(&text[..len], &text[len..])
        {
            let mut right = &next[..word_len(next, false).0];
            if right.len() > MAX_WORD || right.contains(is_unspaced) {
                break;
            }
            // Italian breaks `dell'acqua` as `del-⏎l'acqua`.
            let elided = elided_len(&format!("{form}{right}"), false, self.language);
            if let Some(end) = elided.and_then(|end| end.checked_sub(form.len()))
                && right[..end].ends_with(APOSTROPHES)
            {
                right = &right[..end];
            } else if !hyphen.is_empty() && hyphens::is_suspended(right) {
                break;
            } else if !hyphen.is_empty()
                && hyphens::is_compound(&form, right, self.source, self.passage.span(at, len).end)
            {
                form.push_str(hyphen);
            }
            form.push_str(&visible(right));
            len = text.len() - next.len() + right.len();
        }
        (form.into(), len)
    }
}

/// Whether `text`, which follows `gap` after the mark that may end a sentence, is still part of that end.
fn trails(terminator: char, gap: &str, is_adjacent: bool, text: &str) -> bool {
    let mut chars = text.chars();
    let first = chars.next().unwrap_or(' ');
    if is_adjacent {
        // Chinese opens the next sentence with a quote and no space.
        is_terminator(first) || if terminator > '…' { always_closes(first) } else { is_closer(first) }
    } else {
        // French sets its closing quote off with a space.
        first == '»' && !gap.contains(['\n', '\r']) && !chars.next().is_some_and(is_letter_or_digit)
    }
}

/// The passage `is_glued` to the text before it if no space stands between them.
pub(super) fn parse(passage: &Passage, is_glued: bool, output: &mut Output<impl Sink>) -> Result<()> {
    let (whole, tagger_segments, language) = (&*passage.text, output.tagger_segments(), output.language());
    let (bytes, is_chinese) = (whole.as_bytes(), tagger_segments && language == Language::CHINESE);
    let prose = Prose { passage, source: output.source(), language: language.code(), is_chinese };
    // The end of the last token, and the mark that may have ended the sentence; what follows it decides.
    let (mut end, mut terminator) = (0, None::<char>);
    loop {
        // Most tokens are ASCII letters between two spaces, and no rule applies to them.
        while terminator.is_none() && bytes.get(end) == Some(&b' ') {
            let (at, len) = (end + 1, ascii_len(&bytes[end + 1..]));
            if len == 0 || bytes.get(at + len) != Some(&b' ') {
                break;
            }
            end = at + len;
            let (form, span) = (&whole[at..end], passage.span(at, len));
            output.token(Token { form, span, space_before: Some(true), ..Token::default() })?;
        }

        // Invisible marks lie in the span of the token that they touch, so that only space is left between tokens.
        let (mut start, mut chars) = (end, whole[end..].char_indices());
        let (at, first) = loop {
            let Some((offset, c)) = chars.next() else { return Ok(()) };
            if is_separator(c) {
                start = end + offset + c.len_utf8();
            } else if !is_invisible(c) {
                break (end + offset, c);
            }
        };
        let (text, is_adjacent) = (&whole[at..], start == end);
        if let Some(mark) = terminator
            && !trails(mark, &whole[end..at], is_adjacent, text)
        {
            if mark > '…' || is_unspaced(first) || !(is_adjacent || first.is_lowercase()) {
                output.end_sentence()?;
            }
            terminator = None;
        }
        let is_word = is_letter_or_digit(first);
        let (form, len) = if is_word {
            prose.word(at)
        } else {
            terminator = if is_terminator(first) { Some(first) } else { terminator };
            let len =
                text.chars().take(80).take_while(|&c| c == first || is_mark(c)).map(char::len_utf8).sum();
            (text[..len].into(), len)
        };
        let space_before = Some(if start == 0 { !is_glued } else { !is_adjacent });
        end = at + len;
        let token =
            Token { form: &form, span: passage.span(start, end - start), space_before, ..Token::default() };
        if is_word && !tagger_segments && !form.is_ascii() && form.contains(is_unspaced) {
            segmenter::split(token, output.source(), &segmenter::by_dictionary, &mut |word| {
                output.token(word)
            })?;
        } else {
            output.token(token)?;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn eight_bytes_at_once_stop_where_one_at_a_time_would() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..20).map(move |at| (byte, at))) {
            let mut bytes = *b"aZ09zAqwertyuiop1234";
            bytes[at] = byte;
            assert_eq!(super::ascii_len(&bytes), if byte.is_ascii_alphanumeric() { 20 } else { at });
        }
    }
}
