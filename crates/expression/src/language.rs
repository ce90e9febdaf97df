//! The language of an index.

use mwu_grammar::{Classes, Family, FunctionWords, Role};
use mwu_index_core::{Snapshot, WordId};
use mwu_runtime::Result;

/// So many positions tell on which side of its noun an adjective stands.
const SAMPLE: u64 = 50_000;

/// A word that general text has this often is one of its language, as French `but` is, and no quotation.
const OWN_PER_MILLION: f64 = 100.0;

/// The list of function words for the language that the index records, or else the one that fits its words.
pub fn language(snapshot: &Snapshot) -> Result<Option<FunctionWords>> {
    if let Some(list) = FunctionWords::of(snapshot.language().code()) {
        return Ok(Some(list));
    }
    mwu_grammar::function_words(|word| snapshot.frequency(word), snapshot.size(false))
}

/// The words of a list that the corpus has, in every letter case, in order.
pub fn function_words(snapshot: &Snapshot, list: &FunctionWords) -> Result<Vec<(WordId, Classes)>> {
    let mut forms = Vec::new();
    for &(word, classes) in &list.words {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        let capitals = snapshot.keeps_case().then(|| [initial.to_uppercase() + rest, word.to_uppercase()]);
        forms.extend(capitals.into_iter().flatten().chain([word.into()]).map(|form| (form, classes)));
    }
    let ids = snapshot.word_ids(forms.iter().map(|(form, _)| form))?;
    let mut words: Vec<_> =
        ids.into_iter().zip(forms).filter_map(|(id, (_, classes))| Some((id?, classes))).collect();
    words.sort_by_key(|&(id, _)| id);
    words.dedup_by_key(|&mut (id, _)| id);
    Ok(words)
}

/// The English function words that are no words of the language of `list`. They give away what a translation has left
/// untranslated, and have the class [`Classes::FOREIGN`] alone.
pub(crate) fn alien_words(snapshot: &Snapshot, list: &FunctionWords) -> Result<Vec<(WordId, Classes)>> {
    let (mut english, model) = (FunctionWords::of("en").expect("English has a list"), snapshot.model()?);
    let is_own = |word: &str| {
        !list.classes(word).is_empty()
            || model.as_ref().is_some_and(|model| model.frequency(word) >= OWN_PER_MILLION)
    };
    english.words.retain(|(word, _)| !is_own(word));
    english.words.iter_mut().for_each(|(_, classes)| *classes = Classes::FOREIGN);
    if english.words.is_empty() { Ok(Vec::new()) } else { function_words(snapshot, &english) }
}

/// The family of a language without a list, from the start of the corpus. `by_tag` has the role of each tag.
pub(crate) fn family_by_word_order(snapshot: &Snapshot, by_tag: &[Role]) -> Result<Family> {
    let tags = snapshot.tags_at(0..SAMPLE.min(snapshot.positions()))?;
    let role = |tag: &mwu_index_core::TagId| by_tag[usize::from(tag.0)];
    let count = |pair: [Role; 2]| tags.windows(2).filter(|tags| tags.iter().map(role).eq(pair)).count();
    Ok(if count([Role::N, Role::A]) > count([Role::A, Role::N]) {
        Family::Romance
    } else {
        Family::Inflecting
    })
}
