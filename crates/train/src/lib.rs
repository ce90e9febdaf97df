//! Makes a model from treebanks.
//!
//! A treebank splits `don't`, `well-known` and `du`, and our tokeniser does not. So the text of each sentence is
//! tokenised as any raw text is, and each token gets one tag and one lemma from the words that it covers.

mod align;
mod conventions;
mod treebank;

use mwu_corpus::Language;
use mwu_runtime::{Error, Resources, Result};
use mwu_tagger::Model;

pub use align::{Aligned, Fit, align};
pub use treebank::{Sentence, Word, read};

/// Who made the text that the built-in models learned from, and on what terms.
pub const MODEL_CREDITS: &str = Model::CREDITS;

/// The model that `sentences` teach. The same sentences in the same order give the same bytes everywhere.
pub fn train(sentences: &[Sentence], language: Language, resources: &Resources) -> Result<Model> {
    let lesson = |Aligned { mut token, fit, sentence, .. }| {
        // One `tuned` that stands for `turned` must not give all others the lemma `turn`.
        if matches!(fit, Fit::Word(word) if sentences[sentence].words[word].is_misspelled) {
            token.word.lemma.clear();
        }
        token
    };
    let aligned = align(sentences, language).into_iter();
    let tokens: Vec<Vec<_>> = aligned.map(|tokens| tokens.into_iter().map(lesson).collect()).collect();
    resources.progress.iter().for_each(|progress| progress.begin("Training", None, "passes"));
    let proceed = || {
        resources.progress.iter().for_each(|progress| progress.advance(1));
        check(resources)
    };
    mwu_tagger::learn(&String::from(language), &tokens, proceed)?
        .map_err(|fault| Error::input(fault.to_string()))
}

fn check(resources: &Resources) -> Result<()> {
    let is_cancelled = resources.progress.as_ref().is_some_and(|progress| progress.cancelled());
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}
