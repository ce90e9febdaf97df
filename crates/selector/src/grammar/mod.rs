//! What the ranking knows of grammar: the role of each word, and the shapes that units take.

mod roles;
mod shapes;

use mwu_grammar::WordClasses;
use mwu_index_core::Snapshot;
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

/// The function words of the corpus's language, if it has a list, in every letter case that the corpus has.
pub(crate) fn function_words(
    snapshot: &Snapshot,
) -> Result<Option<Vec<(mwu_index_core::WordId, mwu_grammar::Classes)>>> {
    let Some(list) = mwu_grammar::function_words(|word| snapshot.frequency(word), snapshot.size(false))?
    else {
        return Ok(None);
    };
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
