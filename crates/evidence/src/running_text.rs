//! Joins tokens for reading: with the corpus's own spaces where the index has them, and otherwise by a guess.

use mwu_corpus::{is_elided, is_unspaced};
use mwu_index_core::{Flow, Index, Passage, Query};
use mwu_runtime::Result;

/// How many occurrences of a unit say how it is spaced.
const WITNESSES: usize = 32;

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
fn space_between(before: &str, after: &str) -> bool {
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
    as_written([tokens.into_iter().map(|token| (token, None))]).concat()
}

/// Tokens with their spaces, divided where a filler starts or ends. In a match, every second piece is then a filler.
pub(crate) fn in_pieces<T>(
    tokens: impl Iterator<Item = (T, Option<bool>, bool)>,
) -> Vec<Vec<(T, Option<bool>)>> {
    let (mut pieces, mut piece) = (Vec::new(), Vec::new());
    for (token, space_before, is_filler) in tokens {
        if is_filler != (pieces.len() % 2 == 1) {
            pieces.push(std::mem::take(&mut piece));
        }
        piece.push((token, space_before));
    }
    pieces.push(piece);
    pieces
}

/// Stretches of tokens that follow one another, as text. Each token comes with whether a space stood before it, if that
/// is known. A space between two stretches starts the second.
pub(crate) fn as_written(
    stretches: impl IntoIterator<Item: IntoIterator<Item = (impl AsRef<str>, Option<bool>)>>,
) -> Vec<String> {
    let mut previous = String::new();
    let texts = stretches.into_iter().map(|tokens| {
        let mut text = String::new();
        for (token, space_before) in tokens {
            let token = token.as_ref();
            if !previous.is_empty() && space_before.unwrap_or_else(|| space_between(&previous, token)) {
                text.push(' ');
            }
            text += token;
            token.clone_into(&mut previous);
        }
        text
    });
    texts.collect()
}

/// For each of the tokens that spell the words of `query`, whether the corpus mostly has a space before it.
///
/// A citation form may never occur as such. Each two of its tokens then speak for themselves, and where they never meet
/// either, an elided word clings to the next.
pub fn usual_spacing(index: &Index, query: &Query, spelling: &[&str]) -> Result<Vec<Option<bool>>> {
    let (mut spaces, words) =
        (witnessed_spacing(index, query, spelling)?, query.slots().map(|(word, _)| word));
    for (at, pair) in (1..spelling.len()).zip(words.clone().zip(words.skip(1))) {
        if let (None, (Some(first), Some(second))) = (spaces[at], pair) {
            let pair = Query::of_words([Some(first), Some(second)], true);
            spaces[at] = witnessed_spacing(index, &pair, &spelling[at - 1..=at])?[1]
                .or(is_elided(first).then_some(false));
        }
    }
    Ok(spaces)
}

/// The same by the first occurrences of `query`, where they have that token and the one before it.
fn witnessed_spacing(index: &Index, query: &Query, spelling: &[&str]) -> Result<Vec<Option<bool>>> {
    let (mut votes, mut passage, mut seen) = (vec![0i32; spelling.len()], Passage::default(), 0);
    index.for_each_occurrence(query, |occurrence| {
        occurrence.read(0, &mut passage)?;
        let pairs = passage.node.windows(2).zip(spelling.windows(2));
        for ((found, wanted), votes) in pairs.zip(votes.iter_mut().skip(1)) {
            if found
                .iter()
                .zip(wanted)
                .all(|(token, wanted)| token.spelling.to_lowercase() == wanted.to_lowercase())
            {
                *votes += found[1].space_before.map_or(0, |has_space| if has_space { 1 } else { -1 });
            }
        }
        seen += 1;
        Ok(if seen < WITNESSES { Flow::Continue(()) } else { Flow::Break(()) })
    })?;
    Ok(votes.into_iter().map(|votes| (votes != 0).then_some(votes > 0)).collect())
}
