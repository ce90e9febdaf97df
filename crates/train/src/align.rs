//! Gives the tokens of our tokeniser the tags and lemmas of a treebank's words.

use std::collections::BTreeMap;
use std::ops::Range;

use mwu_corpus::{Language, is_punctuation, is_unspaced, prose_sentences};
use mwu_tagger::{Tag, Token, fold};

use crate::{Sentence, Word, conventions};

/// How a token lies to the words of the treebank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It is the word with this index.
    Word(usize),
    /// It is less than a word, such as `100` in French `100 000`.
    Piece,
    /// It covers several words.
    Merged,
}

/// A token with its right tag and lemma.
#[derive(Clone, Debug)]
pub struct Aligned {
    pub token: Token,
    pub fit: Fit,
    /// The index of its sentence in the treebank, which the tokeniser may have cut into several.
    pub sentence: usize,
    /// For a contraction, the lemmas of its words.
    contracts: Option<String>,
}

/// A token before it has a tag.
struct Found {
    form: String,
    place: Range<usize>,
    continues_run: bool,
}

/// The sentences that the tokeniser finds in the text of a treebank.
pub fn align(sentences: &[Sentence], language: Language) -> Vec<Vec<Aligned>> {
    let words = || sentences.iter().flat_map(|sentence| &sentence.words);
    let segments = 4 * words().filter(|word| word.form.contains(is_unspaced)).count() > words().count();
    let mut aligned: Vec<Vec<Aligned>> = Vec::new();
    for (number, sentence) in sentences.iter().enumerate() {
        // No earlier model may have a say in what this one learns.
        let language = if segments { Language::UNDETERMINED } else { language };
        for tokens in prose_sentences(&sentence.text, Some(language)) {
            let found = tokens.into_iter().map(|(form, place)| Found { form, place, continues_run: false });
            let found = if segments { cut_as_words(found, sentence) } else { found.collect() };
            aligned.push(found.into_iter().filter_map(|found| label(found, sentence, number)).collect());
        }
    }
    unify_contractions(&mut aligned);
    aligned
}

/// Joins the tokens of each run of letters again, and cuts it where the treebank does.
fn cut_as_words(tokens: impl Iterator<Item = Found>, sentence: &Sentence) -> Vec<Found> {
    let tokens: Vec<Found> = tokens.collect();
    let is_run = |a: &Found, b: &Found| {
        a.place.end == b.place.start && !is_punctuation(&a.form) && !is_punctuation(&b.form)
    };
    let mut cut = Vec::new();
    for run in tokens.chunk_by(is_run) {
        let form: String = run.iter().map(|token| &*token.form).collect();
        let place = run[0].place.start..run[run.len() - 1].place.end;
        let written = &sentence.text[place.clone()];
        if !form.contains(is_unspaced) || form.chars().count() != written.chars().count() {
            cut.push(Found { form, place, continues_run: false });
            continue;
        }
        for ((offset, original), c) in written.char_indices().zip(form.chars()) {
            let at = place.start + offset;
            if offset == 0 || sentence.words.binary_search_by_key(&at, |word| word.place.start).is_ok() {
                cut.push(Found { form: String::new(), place: at..at, continues_run: offset > 0 });
            }
            let word = cut.last_mut().expect("a run starts a word");
            word.form.push(c);
            word.place.end += original.len_utf8();
        }
    }
    cut
}

fn plain(word: &Word) -> mwu_tagger::Word {
    mwu_tagger::Word { form: word.form.clone(), tag: word.tag, lemma: conventions::lemma(word) }
}

fn label(Found { form, place, continues_run }: Found, sentence: &Sentence, number: usize) -> Option<Aligned> {
    let first = sentence.words.partition_point(|word| word.place.end <= place.start);
    let covered = first..sentence.words.partition_point(|word| word.place.start < place.end);
    let (mut parts, mut contracts) = (Vec::new(), None);
    let (fit, tag, lemma) = match sentence.words.get(covered.clone())? {
        [] => return None,
        [word] if word.place == place => {
            // The tokeniser may have normalised the form.
            let lemma = if word.lemma == word.form { form.clone() } else { conventions::lemma(word) };
            (Fit::Word(first), word.tag, lemma)
        }
        [word] if is_punctuation(&form) && !is_punctuation(&word.form) => {
            (Fit::Piece, Tag::Punct, form.clone())
        }
        [word] if word.form.trim_end_matches(['.', '\'', '’']) == form => {
            (Fit::Piece, word.tag, conventions::lemma(word))
        }
        [word] => (Fit::Piece, word.tag, form.clone()),
        words => {
            if words.iter().map(|word| word.place.len()).sum::<usize>() == place.len() {
                parts = words.iter().map(plain).collect();
            }
            let (tag, lemma) = merge(&form, words, covered);
            let lemmas = || words.iter().map(|word| fold(&word.lemma) + " ").collect();
            contracts = lemma.is_none().then(lemmas);
            (Fit::Merged, tag, lemma.unwrap_or_else(|| form.clone()))
        }
    };
    let word = mwu_tagger::Word { form, tag, lemma };
    Some(Aligned { token: Token { word, parts, continues_run }, fit, sentence: number, contracts })
}

/// The tag and the lemma of a token that covers several words. A contraction has no lemma yet.
fn merge(form: &str, words: &[Word], indices: Range<usize>) -> (Tag, Option<String>) {
    let mut proper = words.iter().filter(|word| !is_punctuation(&word.form));
    let is_head = |word: &&Word| word.head.is_none_or(|head| !indices.contains(&head));
    let head = proper.clone().find(is_head).or(proper.clone().next()).unwrap_or(&words[0]);
    let is_clitic = |word: &Word| std::ptr::eq(word, head) || matches!(word.tag, Tag::Pron | Tag::Det);
    let is_fused = words[0].place == words[1].place;
    if matches!(head.tag, Tag::Verb | Tag::Aux | Tag::Adp) && proper.all(is_clitic) {
        // `du` is a form of `de`, and `dárselo` of `dar`.
        return (head.tag, Some(conventions::lemma(head)));
    }
    if is_fused || !words.iter().any(|word| is_punctuation(&word.form) && word.tag != Tag::Part) {
        return (head.tag, None);
    }
    // A compound is inflected at its end, unless it is an adjective as a whole, as `state-owned` is.
    let tag = if head.is_attribute { Tag::Adj } else { head.tag };
    let last = &words[words.len() - 1];
    let start = form.strip_suffix(&last.form).filter(|_| last.tag == tag && !last.lemma.is_empty());
    let lemma = start.map_or(form.into(), |start| start.to_owned() + &conventions::lemma(last));
    let keeps_capitals = words[0].lemma.starts_with(char::is_uppercase);
    (tag, Some(if keeps_capitals { lemma } else { lemma.to_lowercase() }))
}

/// Gives contractions of the same lemmas their commonest form as lemma: `don't` for `doesn't` and `didn't`. The
/// lemma of the first word alone would make one expression of `can help` and `can't help`.
fn unify_contractions(sentences: &mut [Vec<Aligned>]) {
    let mut forms = BTreeMap::<String, BTreeMap<String, usize>>::new();
    for Aligned { token, contracts, .. } in sentences.iter().flatten() {
        if let Some(lemmas) = contracts {
            let keeps_capitals =
                token.parts.first().is_some_and(|part| part.lemma.starts_with(char::is_uppercase));
            let form =
                if keeps_capitals { token.word.form.replace('’', "'") } else { fold(&token.word.form) };
            *forms.entry(lemmas.clone()).or_default().entry(form).or_default() += 1;
        }
    }
    for Aligned { token, contracts, .. } in sentences.iter_mut().flatten() {
        // Careless spellings without the apostrophe may be the commoner.
        let commonest =
            |lemmas| forms[lemmas].iter().max_by_key(|&(form, count)| (form.contains('\''), count));
        if let Some((form, _)) = contracts.as_ref().and_then(commonest) {
            token.word.lemma.clone_from(form);
        }
    }
}
