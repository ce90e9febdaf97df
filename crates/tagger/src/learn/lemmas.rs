//! Learns to choose the lemma of an unknown word.

use std::collections::BTreeSet;

use super::perceptron::{Chance, Perceptron};
use super::{FOLDS, Token};
use crate::Tag;
use crate::edits::{self, Edits};
use crate::file::Rows;
use crate::hash::Key;
use crate::lemmatiser::{Casings, candidates};
use crate::lexicon::{Entry, Lexicon};
use crate::spelling::{Case, Casing, fold};

const PASSES: usize = 10;
/// The weights change until the right lemma leads by this.
const MARGIN: i32 = 25;
/// Features with smaller weights are left out of the model.
const LEAST: i8 = 3;

/// The features of each candidate. The first is the right one.
type Example = Vec<Vec<Key>>;

/// Each entry is an unknown word to the lexicon of most of the others.
fn examples(entries: &[Entry]) -> Vec<Example> {
    let (mut examples, mut scratch) = (Vec::new(), String::new());
    for part in 0..FOLDS {
        let others = entries.iter().enumerate().filter(|(at, _)| at % FOLDS != part);
        let others: Vec<Entry> = others.map(|(_, &entry)| entry).collect();
        let (lexicon, edits) = (Lexicon::new(&others), Edits::new(edits::collect(&others)));
        for entry in entries.iter().skip(part).step_by(FOLDS).filter(|entry| entry.has_lemma()) {
            let (mut found, lemma) =
                (candidates(entry.form, entry.tag, &lexicon, &edits, &mut scratch), fold(entry.lemma));
            let Some(right) = found.iter().position(|found| found.lemma == lemma) else { continue };
            found.swap(0, right);
            let case = if entry.counts[0] < entry.counts[1] { Case::Title } else { Case::Lower };
            let features = found.iter().map(|candidate| {
                let mut keys = Vec::new();
                candidate.features(entry.form, case, entry.tag, &lexicon, &mut keys);
                keys
            });
            examples.extend((found.len() > 1).then(|| features.collect()));
        }
    }
    examples
}

pub(super) fn learn<E>(entries: &[Entry], proceed: &mut impl FnMut() -> Result<(), E>) -> Result<Rows<1>, E> {
    let (mut examples, mut chance, mut perceptron) =
        (examples(entries), Chance::new(), Perceptron::default());
    for _ in 0..PASSES {
        proceed()?;
        chance.shuffle(&mut examples);
        for example in &examples {
            perceptron.tick();
            let (right, rivals) = (&example[0], example[1..].iter());
            if let Some(([score], rival)) = rivals.map(|keys| (perceptron.scores(keys), keys)).max()
                && perceptron.scores(right)[0] - score < MARGIN
            {
                perceptron.update(right, 0, 1);
                perceptron.update(rival, 0, -1);
            }
        }
    }
    Ok(perceptron.finish(LEAST))
}

/// For each tag and case of a form, the casing that is right for most word types.
pub(super) fn casings(sentences: &[Vec<Token>]) -> Casings {
    let words = sentences.iter().flatten().map(|token| &token.word).filter(|word| !word.lemma.is_empty());
    let types: BTreeSet<_> = words.map(|word| (word.tag, &word.form, &word.lemma)).collect();
    let mut votes = [[[0; Casing::ALL.len()]; Case::COUNT]; Tag::ALL.len()];
    for (tag, form, lemma) in types {
        for casing in Casing::ALL {
            let mut written = String::new();
            casing.write(&fold(lemma), form, &mut written);
            votes[tag as usize][Case::of(form) as usize][casing as usize] += usize::from(written == *lemma);
        }
    }
    let winner =
        |votes: [usize; 3]| Casing::ALL.into_iter().rev().max_by_key(|&casing| votes[casing as usize]);
    votes.map(|cases| cases.map(|votes| winner(votes).unwrap_or_default()))
}
