//! The lemma of a form with a tag: the one that was seen, or else the best of those that edits make.

use crate::Tag;
use crate::edits::{Edits, change, shared};
use crate::features::Scratch;
use crate::hash::{self, Key, key};
use crate::lexicon::{Lexicon, Reading};
use crate::spelling::{Case, Casing, fold, fold_into, is_mark, may_inflect};
use crate::weights::Weights;

pub(crate) type Casings = [[Casing; Case::COUNT]; Tag::ALL.len()];

/// A folded lemma that a word may have.
pub(crate) struct Candidate {
    pub lemma: String,
    edit: Key,
    /// How many forms were seen with that edit.
    forms: u32,
    /// Whether it is the lemma of the same form under another tag.
    is_sibling: bool,
    /// If it has the lemma of a known word with which the form ends, the length of that word.
    tail: usize,
}

/// The first candidate is the form itself. What cannot be inflected has none.
pub(crate) fn candidates(
    folded: &str,
    tag: Tag,
    lexicon: &Lexicon,
    edits: &Edits,
    scratch: &mut String,
) -> Vec<Candidate> {
    fn place<'a>(found: &'a mut Vec<Candidate>, folded: &str, lemma: &str) -> &'a mut Candidate {
        let place = found.iter().position(|known| known.lemma == lemma).unwrap_or_else(|| {
            let edit = change(folded, lemma);
            found.push(Candidate { lemma: lemma.into(), edit, forms: 0, is_sibling: false, tail: 0 });
            found.len() - 1
        });
        &mut found[place]
    }
    let mut found = Vec::new();
    if !may_inflect(folded) {
        return found;
    }
    place(&mut found, folded, folded);
    edits.try_on(
        folded,
        scratch,
        |edit| edit.tag == tag,
        |edit, lemma| {
            let candidate = place(&mut found, folded, lemma);
            (candidate.edit, candidate.forms) = (edit.key(), edit.forms);
        },
    );
    for lemma in lexicon.readings(folded).iter().filter_map(|reading| lexicon.lemma(reading)) {
        place(&mut found, folded, &fold(lemma)).is_sibling = true;
    }
    if let Some((head, tail)) = lexicon.tail(folded).filter(|_| found.len() > 1 || folded.contains('-'))
        && let Some(lemma) = seen(tail, tag, lexicon)
    {
        let length = if head.ends_with('-') { 1 } else { folded[head.len()..].chars().count().min(7) };
        place(&mut found, folded, &(head.to_owned() + &fold(lemma))).tail = length;
    }
    found
}

fn seen<'a>(readings: &[Reading], tag: Tag, lexicon: &'a Lexicon) -> Option<&'a str> {
    lexicon.lemma(readings.iter().find(|reading| reading.tag == tag)?)
}

impl Candidate {
    pub fn features(&self, folded: &str, case: Case, tag: Tag, lexicon: &Lexicon, keys: &mut Vec<Key>) {
        let (edit, is_same) = (self.edit, self.lemma == folded);
        let known = match lexicon.get(&self.lemma).map(|known| known.lemma_of) {
            None => 0,
            Some(0) => 1,
            Some(tags) if tags & tag.bit() == 0 => 2,
            Some(_) => 3,
        };
        let stem = &folded[..shared(folded, &self.lemma)];
        // Of two like letters, as in `stopped`, one may belong to the ending.
        let is_doubled = stem.chars().next_back() == folded[stem.len()..].chars().next();
        keys.clear();
        keys.extend([
            key!(3, tag, edit, known),
            key!(4, tag, is_same, known),
            key!(5, is_same, known),
            key!(7, tag, is_same, self.is_sibling),
            key!(8, is_same, self.tail),
            key!(10, is_same, known, stem.chars().count().min(5)),
            key!(1, tag, edit),
            key!(15, edit, is_doubled),
            key!(16, tag, is_doubled),
            key!(17, tag, self.lemma.chars().count().min(6), is_same),
            key!(2, tag, edit, case != Case::Lower),
            key!(6, is_same, self.forms.checked_ilog2().map_or(0, |log| log + 1)),
            key!(9, tag, edit, hash::beginnings(folded).nth(1).unwrap_or(0)),
            key!(11, tag, edit, folded.as_bytes().contains(&b'-')),
        ]);
        keys.extend(hash::endings(folded).take(5).map(|ending| key!(12, tag, edit, ending)));
        keys.extend(hash::endings(stem).take(3).map(|ending| key!(13, edit, ending)));
        keys.extend(hash::endings(&self.lemma).take(5).map(|ending| key!(14, tag, ending)));
    }
}

pub(crate) struct Lemmatiser {
    pub weights: Weights<i8>,
    pub casings: Casings,
}

impl Lemmatiser {
    /// Replaces `out` with the lemma.
    pub fn write(
        &self,
        form: &str,
        tag: Tag,
        lexicon: &Lexicon,
        edits: &Edits,
        scratch: &mut Scratch,
        out: &mut String,
    ) {
        out.clear();
        if is_mark(form) {
            return out.push_str(form);
        }
        fold_into(form, &mut scratch.folded);
        let (folded, case) = (scratch.folded.as_str(), Case::of(form));
        if let Some(lemma) = seen(lexicon.readings(folded), tag, lexicon) {
            return out.push_str(lemma);
        }
        let (candidates, keys) =
            (candidates(folded, tag, lexicon, edits, &mut scratch.lemma), &mut scratch.lemma_keys);
        let score = |candidate: &&Candidate| {
            candidate.features(folded, case, tag, lexicon, keys);
            self.weights.sum(keys)
        };
        let best = if candidates.len() > 1 { candidates.iter().rev().max_by_key(score) } else { None };
        self.casings[tag as usize][case as usize].write(best.map_or(folded, |best| &best.lemma), form, out);
    }
}
