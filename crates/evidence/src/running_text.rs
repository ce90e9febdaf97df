//! Joins tokens for reading. An index does not keep the corpus's spaces, so they are guessed.

use mwu_corpus::is_unspaced;

/// Full-width punctuation, digits and letters, which bring their own space.
fn is_full_width(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff00}'..='\u{ff60}')
}

/// Marks that scripts with and without spaces share.
fn is_shared(c: char) -> bool {
    matches!(c, '“' | '”' | '‘' | '’' | '—' | '…' | '·')
}

fn clings_to_previous(token: &str) -> bool {
    let is_clitic =
        |rest: &str| ["s", "d", "m", "ll", "re", "ve"].iter().any(|c| rest.eq_ignore_ascii_case(c));
    token.chars().all(|c| ".,;:!?%)]}”’…،؛؟।".contains(c))
        || matches!(token, "''" | "n't" | "n’t")
        || token.strip_prefix(['\'', '’']).is_some_and(is_clitic)
}

fn clings_to_next(token: &str) -> bool {
    matches!(token, "(" | "[" | "{" | "“" | "‘" | "„" | "``" | "¿" | "¡")
}

/// Whether [`running_text`] puts a space between two tokens.
pub fn space_between(before: &str, after: &str) -> bool {
    let (Some(last), Some(first)) = (before.chars().next_back(), after.chars().next()) else { return false };
    let joins = |a: char, b: char| is_full_width(a) || (is_unspaced(a) && (is_unspaced(b) || is_shared(b)));
    !(joins(last, first) || joins(first, last) || clings_to_next(before) || clings_to_previous(after))
}

/// Tokens as a reader expects them: without spaces in scripts that have none, or before a comma.
///
/// ```
/// use mwu_evidence::running_text;
///
/// assert_eq!(running_text(["Tea", "(", "green", ")", "is", "n't", "bad", "."]), "Tea (green) isn't bad.");
/// assert_eq!(running_text(["他", "说", "：", "“", "绿茶", "”", "好", "。"]), "他说：“绿茶”好。");
/// ```
pub fn running_text(tokens: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (mut text, mut previous) = (String::new(), 0);
    for token in tokens {
        if space_between(&text[previous..], token.as_ref()) {
            text.push(' ');
        }
        previous = text.len();
        text += token.as_ref();
    }
    text
}
