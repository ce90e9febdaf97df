//! The edits that turn forms into lemmas, such as `ies` to `y`.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::Tag;
use crate::hash::{self, Key, key};
use crate::lexicon::Entry;
use crate::spelling::fold;

/// The most characters that an edit takes from the end of a form.
const MAX_ENDING: usize = 7;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub tag: Tag,
    /// Never empty: an edit that only adds repeats the last character, so that few words have to try it.
    ending: String,
    replacement: String,
    /// Taken out where it first stands, as `ge` is from German `aufgemacht`. Mostly empty.
    infix: String,
    /// How many forms it was seen with.
    pub forms: u32,
}

/// The length of what both start with.
pub(crate) fn shared(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

impl Edit {
    fn between(form: &str, lemma: &str, tag: Tag) -> Option<Self> {
        let plain = shared(form, lemma);
        let pairs = form.char_indices().take_while(|&(at, _)| at <= plain);
        let infixes = pairs.filter_map(|(at, _)| Some(&form[at..at + form[at..].char_indices().nth(2)?.0]));
        let infixes = infixes.map(|infix| (infix, form.replacen(infix, "", 1)));
        let best = infixes.max_by_key(|(_, rest)| shared(rest, lemma));
        let (infix, form) =
            best.filter(|(_, rest)| shared(rest, lemma) >= plain + 3).unwrap_or(("", form.into()));
        let stem = shared(&form, lemma).min(form.char_indices().next_back()?.0);
        let (ending, replacement) = (form[stem..].to_owned(), lemma[stem..].to_owned());
        let is_short = |text: &str| text.chars().count() <= MAX_ENDING;
        (stem > 0 && is_short(&ending) && is_short(&replacement)).then(|| Self {
            tag,
            ending,
            replacement,
            infix: infix.into(),
            forms: 0,
        })
    }

    /// Writes the lemma of `form`, unless the edit does not fit it.
    fn apply(&self, form: &str, lemma: &mut String) -> Option<()> {
        let stem = form.strip_suffix(&self.ending).filter(|stem| stem.chars().nth(1).is_some())?;
        let (before, after) = if self.infix.is_empty() { (stem, "") } else { stem.split_once(&self.infix)? };
        lemma.clear();
        lemma.extend([before, after, &self.replacement]);
        Some(())
    }

    /// What it does, whatever the character that it repeats.
    pub fn key(&self) -> Key {
        change(&self.ending, &self.replacement)
            ^ if self.infix.is_empty() { 0 } else { key!(hash::of(&self.infix)) }
    }
}

/// The key of the change from one ending to the other.
pub(crate) fn change(form: &str, lemma: &str) -> Key {
    let stem = shared(form, lemma);
    key!(hash::of(&form[stem..]), hash::of(&lemma[stem..]))
}

/// The edits that `entries` show, in a fixed order.
pub(crate) fn collect(entries: &[Entry]) -> Vec<Edit> {
    let mut counts = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.has_lemma()) {
        let lemma = fold(entry.lemma);
        if let Some(edit) =
            (lemma != entry.form).then(|| Edit::between(entry.form, &lemma, entry.tag)).flatten()
        {
            *counts.entry(edit).or_insert(0) += 1;
        }
    }
    let edits = counts.into_iter().map(|(edit, forms)| Edit { forms, ..edit });
    // What was seen once is mostly a misspelling or an abbreviation, unless it is long enough to be rarely tried.
    edits
        .filter(|edit| edit.forms > 1 || (edit.infix.is_empty() && edit.ending.chars().count() > 2))
        .collect()
}

/// Edits by the hash of their ending.
pub(crate) struct Edits(HashMap<u64, Vec<Edit>>);

impl Edits {
    pub fn new(edits: Vec<Edit>) -> Self {
        let mut by_ending = HashMap::<_, Vec<_>>::new();
        for edit in edits {
            by_ending.entry(hash::of(&edit.ending)).or_default().push(edit);
        }
        Self(by_ending)
    }

    /// Gives `each` the lemma that each `wanted` edit makes of `folded`.
    #[inline]
    pub fn try_on(
        &self,
        folded: &str,
        lemma: &mut String,
        wanted: impl Fn(&Edit) -> bool,
        mut each: impl FnMut(&Edit, &str),
    ) {
        for edit in hash::endings(folded).take(MAX_ENDING).filter_map(|ending| self.0.get(&ending)).flatten()
        {
            if wanted(edit) && edit.apply(folded, lemma).is_some() {
                each(edit, lemma);
            }
        }
    }

    pub fn memory(&self) -> usize {
        // An allocator gives even a short string 32 bytes.
        let heap = |edits: &Vec<Edit>| edits.capacity() * size_of::<Edit>() + edits.len() * 3 * 32;
        self.0.allocation_size() + self.0.values().map(heap).sum::<usize>()
    }
}
