//! The form in which units are compared.

use mwu_corpus::{Normaliser, is_elided, is_unspaced};

/// White space, so that no word holds it.
const GAP: &str = "\n";
/// The most words or characters in a part. Without a bound, a long unit would have quadratically many.
const MAX_PART: usize = 32;

/// Normalised words, joined by spaces, or by nothing if any of them is in a script without spaces. No space follows an
/// elided word, so that `l' eau` is `l'eau`.
pub fn unit_key(words: impl Iterator<Item = Option<impl AsRef<str>>>, normaliser: &mut Normaliser) -> String {
    let mut key = String::new();
    for word in words {
        let mut push =
            |word: &str| key.extend([if key.is_empty() || is_elided(&key) { "" } else { " " }, word]);
        match word {
            None => push(GAP),
            Some(word) => normaliser.normalise(word.as_ref()).split_whitespace().for_each(push),
        }
    }
    if key.contains(is_unspaced) { key.replace(' ', "") } else { key }
}

/// The shorter stretches of a key that could be keys of two words or more.
pub(super) fn parts(key: &str) -> impl Iterator<Item = &str> {
    let pieces: Vec<(usize, usize)> = if key.contains(is_unspaced) {
        key.char_indices().map(|(at, c)| (at, at + c.len_utf8())).collect()
    } else {
        let ends = key.match_indices(' ').map(|(at, _)| at).chain([key.len()]);
        ends.scan(0, |start, end| Some((std::mem::replace(start, end + 1), end))).collect()
    };
    let count = pieces.len();
    (0..count)
        .flat_map(move |first| (first + 1..count.min(first + MAX_PART)).map(move |last| (first, last)))
        .map(move |(first, last)| &key[pieces[first].0..pieces[last].1])
        .filter(|part| part.len() < key.len())
}
