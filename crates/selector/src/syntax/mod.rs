//! What the ranking knows of grammar: the role of each word, and the shapes that units take.

mod roles;
mod shapes;

use mwu_grammar::{Classes, FunctionWords, WordClasses};
use mwu_index_core::{Snapshot, WordId};
use mwu_runtime::Result;

pub(crate) use self::roles::{Knowledge, Role, Roles};
pub use self::shapes::Kind;
pub(crate) use self::shapes::Shapes;

/// The classes of a corpus's tags, by the built-in tagset or the file that `choice` names, or else by the
/// tagset that fits.
pub(crate) fn word_classes(snapshot: &Snapshot, choice: Option<&str>) -> Result<WordClasses> {
    let tagset = snapshot.tagset()?;
    let tags: Vec<_> = tagset.iter().map(|(_, name)| name).zip(snapshot.tag_counts()?).collect();
    WordClasses::detect(&tags, choice)
}

/// The ISO 639-1 code of the corpus's language, if it is one with a list of function words.
pub fn language(snapshot: &Snapshot) -> Result<Option<&'static str>> {
    Ok(list_for(snapshot)?.map(|list| list.language))
}

fn list_for(snapshot: &Snapshot) -> Result<Option<FunctionWords>> {
    mwu_grammar::function_words(|word| snapshot.frequency(word), snapshot.size(false))
}

/// The function words of the corpus's language, if it has a list, in every letter case that the corpus has.
pub(crate) fn function_words(snapshot: &Snapshot) -> Result<Option<Vec<(WordId, Classes)>>> {
    let Some(list) = list_for(snapshot)? else { return Ok(None) };
    let mut words = Vec::new();
    for (word, classes) in list.words {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        let capitals = snapshot.keeps_case().then(|| [initial.to_uppercase() + rest, word.to_uppercase()]);
        for form in capitals.iter().flatten().map(String::as_str).chain([word]) {
            words.extend(snapshot.word_id(form)?.map(|id| (id, classes)));
        }
    }
    words.sort_by_key(|&(id, _)| id);
    words.dedup_by_key(|&mut (id, _)| id);
    Ok(Some(words))
}
