//! Makes a model from tagged sentences.
//!
//! What the lexicon says of a word is a feature, and would always be right on the text that the lexicon was made
//! from. So each part of the text is seen through the lexicon of the other parts, and has unknown words as new text does.

mod gaps;
mod lemmas;
mod perceptron;
mod tags;

use std::collections::BTreeMap;

use crate::edits;
use crate::file::Contents;
use crate::lexicon::Entry;
use crate::spelling::{Case, MAX_WORD, fold, is_mark};
use crate::{Fault, Model, Tag};

const FOLDS: usize = 10;

/// A form with its right tag and lemma.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// As it is written.
    pub form: String,
    /// Its part of speech.
    pub tag: Tag,
    /// Empty if it is not known.
    pub lemma: String,
}

/// A token of the training text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The token as a whole.
    pub word: Word,
    /// What other tokenisers make of it, if they split it: `do` and `n't`.
    pub parts: Vec<Word>,
    /// Whether it goes on a run of letters without spaces, so that a model must find the boundary before it.
    pub continues_run: bool,
}

/// The model of a language whose code is `language`. It segments if any token continues a run. `proceed` is asked
/// between passes over the text, and its error ends the work.
pub fn learn<E>(
    language: &str,
    sentences: &[Vec<Token>],
    mut proceed: impl FnMut() -> Result<(), E>,
) -> Result<Result<Model, Fault>, E> {
    let folds: Vec<&[Vec<Token>]> = sentences.chunks(sentences.len().div_ceil(FOLDS).max(1)).collect();
    let tally = Tally::new(&folds);
    let entries = tally.entries(None);
    let segments = sentences.iter().flatten().any(|token| token.continues_run);
    let contents = Contents {
        language,
        training_words: sentences.iter().flatten().filter(|token| !is_mark(&token.word.form)).count() as u64,
        edits: edits::collect(&entries),
        casings: lemmas::casings(sentences),
        tags: tags::learn(&folds, &tally, &mut proceed)?,
        lemmas: lemmas::learn(&entries, &mut proceed)?,
        gaps: segments.then(|| gaps::learn(&folds, &tally, &mut proceed)).transpose()?,
        entries,
    };
    Ok(contents.to_file().and_then(|file| Model::from_bytes(&file)))
}

/// An occurrence of a folded form with a tag.
struct Occurrence<'a> {
    fold: usize,
    word: &'a Word,
}

/// The occurrences of each folded form and tag.
struct Tally<'a>(BTreeMap<(String, Tag), Vec<Occurrence<'a>>>);

impl<'a> Tally<'a> {
    fn new(folds: &[&'a [Vec<Token>]]) -> Self {
        let mut tally = BTreeMap::<_, Vec<_>>::new();
        for (number, sentences) in folds.iter().enumerate() {
            let words = sentences.iter().flatten().flat_map(|token| token.parts.iter().chain([&token.word]));
            for word in words.filter(|word| (1..=MAX_WORD).contains(&word.form.len())) {
                tally
                    .entry((fold(&word.form), word.tag))
                    .or_default()
                    .push(Occurrence { fold: number, word });
            }
        }
        Self(tally)
    }

    /// The lexicon of all the text, or of all but one fold.
    fn entries(&self, without: Option<usize>) -> Vec<Entry<'_>> {
        let entries = self.0.iter().filter_map(|((form, tag), occurrences)| {
            let (mut counts, mut lemmas) = ([0; 2], BTreeMap::new());
            for Occurrence { word, .. } in occurrences.iter().filter(|found| Some(found.fold) != without) {
                counts[usize::from(Case::of(&word.form) != Case::Lower)] += 1;
                *lemmas.entry(word.lemma.as_str()).or_insert(0) += usize::from(!word.lemma.is_empty());
            }
            let (lemma, _) = lemmas.into_iter().max_by_key(|&(_, count)| count)?;
            Some(Entry { form, tag: *tag, lemma: if is_mark(form) { "" } else { lemma }, counts })
        });
        entries.collect()
    }
}
