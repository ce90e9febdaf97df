//! The choice of the layer by which an index answers.
//!
//! Everything that reads an index knows only [`Layer::Words`]. A view is the same manifest with another layer in
//! that place.

use mwu_runtime::{Error, Opt, Result, message};

use super::manifest::Snapshot;
use super::shard::Layer;

/// What an index takes for its words. Positions, sentences, tags and spellings are the same in every view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The tokens as they are inflected, normalised.
    Forms,
    /// Their lemmas, normalised. A token without a lemma stands for itself.
    Lemmas,
}

impl View {
    /// Its layer, while another is in view.
    pub(crate) fn layer(self) -> Layer {
        match self {
            Self::Forms => Layer::Forms,
            Self::Lemmas => Layer::Lemmas,
        }
    }
}

impl Snapshot {
    pub fn view(&self) -> View {
        self.manifest.settings.view()
    }

    /// Whether it can answer by `view`.
    pub fn has_view(&self, view: View) -> bool {
        view == self.view()
            || self.manifest.shards.iter().all(|shard| shard.others.contains_key(&view.layer()))
    }

    /// The same corpus without tags or spellings, for a reader that would only carry them along.
    pub fn words_alone(&self) -> Self {
        let mut manifest = self.manifest.clone();
        manifest.settings.tagged = false;
        manifest.shards.iter_mut().for_each(|shard| shard.tags = None);
        manifest.vocabulary.retain(|part| part.layer == Layer::Words);
        Self { root: self.root.clone(), manifest }
    }

    /// The same corpus, with that layer for its words.
    pub fn with_view(&self, view: View) -> Result<Self> {
        let (root, mut manifest) = (self.root.clone(), self.manifest.clone());
        if !self.has_view(view) {
            let (path, name) = (root.display(), view.layer().name());
            return Err(Error::Input(match view {
                View::Lemmas => message!(
                    "{path}: the index has no {name}; leave out {}, or build it from a corpus that has them",
                    Opt::Lemmas
                ),
                View::Forms => message!("{path}: the index has no {name}; build it without {}", Opt::Lemmas),
            }));
        }
        if view != self.view() {
            let (leaving, coming) = (self.view().layer(), view.layer());
            for shard in &mut manifest.shards {
                let file = shard.others.remove(&coming).expect("every shard has the layer");
                shard.others.insert(leaving, std::mem::replace(&mut shard.words, file));
            }
            for part in &mut manifest.vocabulary {
                part.layer = match part.layer {
                    Layer::Words => leaving,
                    layer if layer == coming => Layer::Words,
                    layer => layer,
                };
            }
            manifest.settings.lemmas = view == View::Lemmas;
        }
        Ok(Self { root, manifest })
    }
}
