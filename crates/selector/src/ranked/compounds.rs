//! Chinese compounds that stand as one token, as `金融危机` does where the segmenter's dictionary has it.

use mwu_grammar::Role;
use mwu_index_core::WordId;
use mwu_runtime::Result;
use mwu_values::script::is_han;

use super::RankedPlan;
use crate::shapes::Kind;

/// What it counts as in its prior, whatever its tag.
pub(super) const ROLES: [Role; 2] = [Role::N; 2];
/// How much likelier a unit it is than two nouns that merely stand side by side, since someone took it for one word.
const WEIGHT: f64 = 1.25;
/// The fewest characters in each half. Nearly any single character is a word.
const LEAST_HALF: usize = 2;
/// A longer token is a run that was never segmented.
const MAX_CHARACTERS: usize = 16;

pub(super) fn are_sought(plan: &RankedPlan) -> bool {
    plan.listing.roles.language.as_deref() == Some("zh")
}

/// If two words of the corpus spell `word`, how often each occurs by itself or in its `count` occurrences. Of several
/// such pairs it takes the least associated, as for any unit.
pub(super) fn halves(plan: &RankedPlan, word: WordId, count: u64) -> Result<Option<[u64; 2]>> {
    let (snapshot, mut weakest) = (&plan.listing.snapshot, None);
    let chance = |[first, second]: [u64; 2]| u128::from(first) * u128::from(second);
    snapshot.look_up(&[word], |text, _| {
        let len = text.chars().count();
        if len > MAX_CHARACTERS || !text.chars().all(is_han) {
            return Ok(());
        }
        for (at, _) in text.char_indices().take((len + 1).saturating_sub(LEAST_HALF)).skip(LEAST_HALF) {
            let alone = [snapshot.frequency(&text[..at])?, snapshot.frequency(&text[at..])?];
            let halves = alone.map(|alone| alone + count);
            if !alone.contains(&0) && weakest.is_none_or(|other| chance(halves) > chance(other)) {
                weakest = Some(halves);
            }
        }
        Ok(())
    })?;
    Ok(weakest)
}

/// The weight and the kind of a compound whose token has this role. A number, a date or a person's name is none.
pub(super) fn shape(role: Role) -> Option<(f64, Option<Kind>)> {
    let kind = match role {
        Role::Num | Role::Time | Role::Person => return None,
        Role::N => Some(Kind::Compound),
        Role::Name => Some(Kind::Name),
        Role::A => Some(Kind::Adjectival),
        Role::R => Some(Kind::Adverbial),
        _ if role.is_verb() => Some(Kind::Verbal),
        _ => None,
    };
    Some((WEIGHT, kind))
}
