//! How much the words of a noun phrase belong to this corpus, rather than to the language in general.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::{Index, View, WordId};
use mwu_runtime::Result;
use mwu_tagger::{Model, Tagger};

use super::candidates::{Candidate, Candidates};
use super::score;
use crate::listed::Texts;
use crate::reference;

/// Where the frequencies of general text come from.
pub(super) enum General {
    /// It answers by lemma if it can.
    Reference(Box<Index>),
    Model(Arc<Model>),
    /// All words are taken to be equally common.
    Unknown,
}

impl General {
    pub fn new(candidates: &Candidates, reference: Option<&Index>) -> Result<Self> {
        Ok(match reference {
            Some(index) if candidates.plan.merges && index.snapshot().has_view(View::Lemmas) => {
                Self::Reference(index.with_view(View::Lemmas)?.into())
            }
            Some(index) => Self::Reference(index.with_view(index.snapshot().view())?.into()),
            None => candidates.plan.listing.snapshot.model()?.map_or(Self::Unknown, Self::Model),
        })
    }

    /// How often each word occurs in a million. One that general text lacks counts as half an occurrence there.
    fn per_million(&self, words: &[&str]) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Reference(index) => {
                let counts =
                    reference::count(index, words.iter().map(|&word| ([Some(word)].into_iter(), false)))?;
                let size = index.snapshot().size(false).max(1) as f64;
                counts.into_iter().map(|count| 1e6 * (count as f64 + 0.5) / size).collect()
            }
            Self::Model(model) => {
                let mut tagger = Tagger::new(model.clone(), 0);
                let frequency = |&word: &&str| {
                    let mut most = model.frequency(&word.to_lowercase());
                    tagger
                        .tag(&[word], |_, _, lemma| most = most.max(model.frequency(&lemma.to_lowercase())));
                    most + 0.5e6 / model.training_words().max(1) as f64
                };
                words.iter().map(frequency).collect()
            }
            Self::Unknown => vec![100.0; words.len()],
        })
    }

    /// The [`score::termhood`] of each of `units`, times its [`score::recurrence`].
    pub fn weigh<'a>(
        &self,
        candidates: &Candidates,
        units: impl Iterator<Item = &'a Candidate> + Clone,
        texts: &Texts,
    ) -> Result<Vec<f64>> {
        let plan = &candidates.plan;
        let content = |unit: &'a Candidate| {
            let heads = unit.ngram.mask.offsets().map(|at| (unit.heads[at], unit.tags[at]));
            heads.filter(|&(head, tag)| plan.listing.roles.of(head, tag).is_content()).map(|(head, _)| head)
        };
        let mut words: Vec<WordId> = units.clone().flat_map(content).collect();
        words.sort_unstable();
        words.dedup();
        let here = candidates.frequencies(&words)?;
        let general =
            self.per_million(&words.iter().filter_map(|&word| texts.word(word)).collect::<Vec<_>>())?;
        let ratios = here
            .into_iter()
            .zip(general)
            .map(|(here, general)| 1e6 * here as f64 / plan.words() as f64 / general);
        let ratios: HashMap<WordId, f64> = words.into_iter().zip(ratios).collect();
        Ok(units
            .map(|unit| {
                score::recurrence(unit.evidence.documents)
                    * score::termhood(
                        content(unit).filter_map(|word| Some((texts.word(word)?, ratios[&word]))),
                    )
            })
            .collect())
    }
}
