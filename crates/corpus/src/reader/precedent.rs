//! What all the inputs of one corpus must have in common.

use mwu_runtime::{Opt, message};
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::block::Origin;
use crate::{Error, Folding, Result};

/// The first input, or the index that is appended to. All other inputs must have tags if it has, and none if not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precedent {
    /// What to call it in an error.
    pub name: String,
    pub plan: Plan,
    /// How words are normalised, whatever the later inputs are.
    pub folding: Folding,
    pub is_tagged: bool,
    /// Whether its tags are a tagger's, which cannot stand beside the tags that an input brings.
    pub got_tags: bool,
    pub has_lemmas: bool,
    /// The model that gave words, tags or lemmas. Inputs that need a model must have the same.
    pub model: Option<String>,
}

impl Precedent {
    pub(super) fn of(origin: &Origin, plan: Plan) -> Self {
        Self {
            name: format!("{} ({})", origin.name, origin.describe()),
            plan,
            folding: Folding::new(origin.is_raw(), plan.language),
            is_tagged: origin.is_tagged,
            got_tags: origin.gets_tags(),
            has_lemmas: origin.has_lemmas(),
            model: origin.model(),
        }
    }

    /// Refuses an input that differs in having tags, or in its model.
    pub(super) fn admit(&self, origin: &Origin) -> Result<()> {
        let this = Self::of(origin, self.plan);
        if let Some((theirs, ours)) = self.model.as_ref().zip(this.model.as_ref())
            && theirs != ours
        {
            let problem = message!(
                "it would be read by {ours}, but {} was read by {theirs}; use the same {}, or build all again with {}",
                self.name,
                if origin.segmenter.is_some() && origin.tagging.is_none() {
                    Opt::Dictionary
                } else {
                    Opt::Model
                },
                Opt::Force
            );
            return Err(Error::in_file(&origin.name, problem));
        }
        if (self.is_tagged, self.got_tags) == (this.is_tagged, this.got_tags) {
            return Ok(());
        }
        let (with, without) = if self.is_tagged && !self.got_tags { (self, &this) } else { (&this, self) };
        let problem = message!(
            "it has no tags{}, but {} has; leave one out with {}, or set {}",
            if without.got_tags { " of its own" } else { "" },
            with.name,
            Opt::Exclude.set_to("GLOB"),
            Opt::Format
        );
        Err(Error::in_file(&without.name, problem))
    }
}
