//! Finds the forms of an ngram of heads, and the one by which it is cited.

use mwu_grammar::verbal::is_verbal_use;
use mwu_grammar::{Family, Role};
use mwu_index_core::ngrams::{Ngram, Occurrences, Window};
use mwu_index_core::{MAX_WINDOW, Mask, Tags, WordId};
use mwu_runtime::{Result, Workspace};

use super::RankedPlan;
use super::forms::{Form, FormTally, Words};
use super::observer::RecentRoles;

/// A noun phrase is cited in its base form if that is at least this many times less common than its commonest.
const BASE_SHARE: u64 = 6;

pub(super) struct Inflections<'a> {
    plan: &'a RankedPlan,
    tally: FormTally,
    /// The commonest forms and then the citation, or nothing where the heads are the only form.
    pub forms: Vec<Form>,
}

mwu_runtime::shares!(Inflections<'_> { FORMS = 1 / 24 });

#[inline]
pub(super) fn form_of(window: Window, mask: Mask) -> Words {
    let mut words = Words::default();
    mask.offsets().for_each(|offset| words[offset] = window.form(offset));
    words
}

impl<'a> Inflections<'a> {
    pub fn new(plan: &'a RankedPlan, workspace: &Workspace) -> Self {
        Self { plan, tally: FormTally::new(workspace, workspace.share(Self::FORMS)), forms: Vec::new() }
    }

    /// Whether occurrences with these tags could be a verbal expression.
    #[inline]
    pub fn may_be_verbal(&self, mask: Mask, tags: &Tags) -> bool {
        let roles = &self.plan.listing.roles;
        let is_verb = |offset: usize| roles.of_tag(tags[offset]).is_verb();
        let has_verb = is_verb(0)
            || (roles.family.fronts_reflexives() && is_verb(1))
            || (roles.family == Family::Germanic && is_verb(mask.span() - 1));
        has_verb && self.plan.merges && mask.is_contiguous() && mask.slots() > 1
    }

    /// Whether at least half of the occurrences that pass `test` are a verbal expression.
    pub fn is_mostly_verbal(
        &self,
        span: usize,
        occurrences: &Occurrences,
        recent: &mut RecentRoles,
        test: impl Fn(Window) -> bool,
    ) -> Result<bool> {
        let (grammar, mut votes) = (&self.plan.listing.roles, [0u64; 2]);
        occurrences.for_each(|window| {
            if test(window) {
                let mut roles = [Role::End; MAX_WINDOW];
                (0..=span).for_each(|offset| {
                    roles[offset] = recent.of(grammar, window.form(offset), window.tag(offset))
                });
                let (word, tag) = window.previous();
                votes[usize::from(is_verbal_use(
                    grammar.family,
                    recent.of(grammar, word, tag),
                    &roles[..span],
                    roles[span],
                ))] += 1;
            }
            Ok(())
        })?;
        Ok(votes[1] >= votes[0])
    }

    /// Fills in the forms, and returns the one that is nearest to a citation form. `roles` are those of a noun phrase, and
    /// otherwise empty.
    #[inline]
    pub fn find(&mut self, ngram: &Ngram, roles: &[Role], occurrences: &Occurrences) -> Result<Words> {
        let mut plain = 0;
        self.forms.clear();
        occurrences.for_each(|window| {
            if ngram.mask.offsets().all(|offset| window.form(offset) == ngram.words[offset]) {
                plain += 1;
                return Ok(());
            }
            self.tally.add(form_of(window, ngram.mask))
        })?;
        if plain == occurrences.count() {
            return Ok(ngram.words);
        }
        self.forms.extend((plain > 0).then_some(Form { words: ngram.words, count: plain }));
        self.tally.drain(&mut self.forms)?;

        let bases = |form: &Form, is_wanted: fn(Role) -> bool| {
            roles
                .iter()
                .enumerate()
                .filter(|&(at, &role)| is_wanted(role) && form.words[at] == ngram.words[at])
                .count()
        };
        // Among a dozen cases the nominative is rare, and its adjective shows it best.
        let has_cases = self.plan.listing.roles.family == Family::Inflecting;
        let share = if has_cases { 3 * BASE_SHARE } else { BASE_SHARE };
        let common = self.forms.iter().rev().filter(|form| share * form.count >= self.forms[0].count);
        let adjectives = |form| if has_cases { bases(form, |role| role == Role::A) } else { 0 };
        let nearest = *common
            .max_by_key(|form| (bases(form, Role::is_noun), adjectives(form)))
            .expect("the commonest form");
        let mut cited = nearest;
        for (at, word) in cited.words.iter_mut().enumerate().filter(|(_, word)| **word != WordId::NONE) {
            let alike = self.forms.iter().filter(|form| form.words[at] == *word).map(|form| form.count);
            if self.forms.len() > 1 && 3 * alike.sum::<u64>() <= 2 * occurrences.count() {
                *word = self.plan.shown(*word);
            }
        }
        self.forms.push(cited);
        Ok(nearest.words)
    }
}
