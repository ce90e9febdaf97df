//! What the shards of a build hold, and where they go.

use std::path::PathBuf;

use mwu_corpus::{Needs, Precedent};
use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use crate::store::file::{FileEntry, FileWriter};
use crate::store::manifest::Settings;
use crate::store::shard::Layer;
use crate::{Snapshot, View};

/// What an index is built for. A query in its own view has the same answer from each, though not at the same speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    /// Any later question, and appending.
    Keeping,
    /// The questions of one run.
    Queries,
    /// A list of units. It lacks fields, mask indexes, and all suffix arrays but that of the view.
    Extraction,
    /// A list of units by a method that counts one view alone. It also lacks the other.
    OneView,
    /// A list of the words in view. No model gives it tags.
    Words,
}

impl Purpose {
    /// The same, or one that also has the fields which `conditions` name.
    pub fn with_conditions(self, conditions: &[crate::Condition]) -> Self {
        if conditions.is_empty() || self.keeps_fields() { self } else { Self::Queries }
    }

    pub(super) fn needs(self) -> Needs {
        match self {
            Self::Words => Needs::Words,
            Self::OneView => Needs::Tags,
            _ => Needs::Lemmas,
        }
    }

    pub(super) fn keeps_both_views(self) -> bool {
        !matches!(self, Self::OneView | Self::Words)
    }

    pub(super) fn keeps_fields(self) -> bool {
        matches!(self, Self::Keeping | Self::Queries)
    }

    /// The longest gap for which a layer gets a mask index. Nothing, if it gets no suffix array either.
    pub(super) fn gaps(self, layer: Layer) -> Option<usize> {
        match self {
            Self::Extraction | Self::OneView | Self::Words => (layer == Layer::Words).then_some(0),
            Self::Keeping | Self::Queries => Some(layer.gaps()),
        }
    }
}

/// What every shard of one build holds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub settings: Settings,
    pub purpose: Purpose,
    pub has_lemmas: bool,
    pub lemmas_are_normalised: bool,
}

impl Recipe {
    /// For inputs that are like `precedent`.
    pub fn of_inputs(settings: &Settings, purpose: Purpose, precedent: Option<&Precedent>) -> Self {
        let tagged = precedent.is_some_and(|precedent| precedent.is_tagged);
        let has_lemmas = precedent.is_some_and(|precedent| precedent.has_lemmas);
        let folding = precedent.map(|precedent| precedent.folding).unwrap_or_default();
        Self {
            settings: Settings { tagged, folding, ..settings.clone() },
            purpose,
            has_lemmas: settings.lemmas || (has_lemmas && purpose.keeps_both_views()),
            lemmas_are_normalised: false,
        }
    }

    /// For shards that are written again.
    pub fn of_shards(snapshot: &Snapshot, purpose: Purpose) -> Self {
        let settings = snapshot.manifest.settings.clone();
        let has_lemmas = settings.lemmas || (snapshot.has_view(View::Lemmas) && purpose.keeps_both_views());
        Self { settings, purpose, has_lemmas, lemmas_are_normalised: true }
    }
}

/// Where new files go.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Target {
    pub root: PathBuf,
    pub generation: String,
    pub durable: bool,
    /// The copy of the user's model.
    pub model: Option<FileEntry>,
}

impl Target {
    pub fn create(&self, name: &str) -> Result<FileWriter> {
        FileWriter::create(&self.root, format!("{}/{name}", self.generation))
    }
}
