//! Brings the lemmas of all treebanks to one convention: a lemma is a word as it could be written.

use mwu_corpus::is_punctuation;
use mwu_tagger::{Tag, fold};

use crate::Word;

/// Marks with which treebanks divide a lemma: Dutch `aan_komen`, Finnish `koti#maa`.
const JOINTS: [char; 4] = ['_', '#', '+', '='];

/// The lemma of a word, without its treebank's notation.
pub(crate) fn lemma(word: &Word) -> String {
    let Word { form, lemma, tag, .. } = word;
    if is_punctuation(form) {
        return form.clone();
    } else if form.contains(JOINTS) || form.contains('|') {
        return lemma.clone();
    }
    // Where the annotators could not decide, they gave several.
    let lemma = lemma.split('|').next().unwrap_or_default();
    let Some((first, last)) = lemma.rsplit_once(JOINTS) else { return lemma.into() };
    let (first, form) = (first.replace(JOINTS, ""), fold(form));
    if form.starts_with(&fold(&first))
        && form[fold(&first).len()..].starts_with(last.chars().take(1).collect::<String>().as_str())
    {
        return first + last;
    }
    if *tag == Tag::Verb && !form.contains('-') {
        // A particle that stands elsewhere in the sentence is a token with its own lemma.
        return if form.starts_with(&fold(&first)) { first + last } else { last.into() };
    }
    // The first part of a compound stays as it is written: `scheepseigenaar`, not `schip_eigenaar`.
    let wanted = fold(last);
    let agreement = |at: usize| form[at..].chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
    let start = form.char_indices().skip(1).map(|(at, _)| at).max_by_key(|&at| agreement(at));
    match start.filter(|&at| agreement(at) > 1) {
        Some(at) => word
            .form
            .chars()
            .take(form[..at].chars().count())
            .enumerate()
            .flat_map(|(at, c)| {
                let keeps = at > 0 || first.starts_with(char::is_uppercase);
                if keeps { vec![c] } else { c.to_lowercase().collect() }
            })
            .chain(last.chars())
            .collect(),
        None => first + last,
    }
}
