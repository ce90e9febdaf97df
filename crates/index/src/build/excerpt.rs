//! Copies the documents of a subcorpus into a temporary index, for the work that reads a whole corpus. No text is
//! parsed or tagged again.

use std::path::Path;
use std::sync::Arc;

use mwu_corpus::Sink;
use mwu_runtime::{Job, Resources, Result, Stage, Workspace, disk};
use serde::{Deserialize, Serialize};

use super::collector::Collector;
use super::replay::{replay, replay_layer};
use super::{Purpose, Recipe, Target, vocabulary};
use crate::Snapshot;
use crate::store::file::Syncs;
use crate::store::folder::Writer;
use crate::store::manifest::{Manifest, Settings, ShardEntry};
use crate::store::model;
use crate::store::shard::Layer;
use crate::subcorpus::Filter;

/// What a copy of some documents holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Excerpt {
    /// What a build of them for this purpose would.
    For(Purpose),
    /// Only their words, or their tags as its words. Punctuation that is not kept becomes a sentence end, so all of its
    /// tokens count.
    Sequence { tags: bool, keep_punctuation: bool },
}

#[derive(Serialize, Deserialize)]
struct CopyDocuments {
    snapshot: Arc<Snapshot>,
    filter: Filter,
    excerpt: Excerpt,
    recipe: Recipe,
    target: Target,
}

mwu_runtime::register!(CopyDocuments);
mwu_runtime::shares!(CopyDocuments {
    COLLECTOR = 3 / 4,
    /// The dictionaries of the shard that is read, and a few bytes for each of its documents.
    SOURCE = 1 / 4,
});

impl CopyDocuments {
    fn collect(
        &self,
        name: String,
        workspace: &Workspace,
        fill: impl FnOnce(&mut Collector) -> Result<()>,
    ) -> Result<Vec<ShardEntry>> {
        let (mut syncs, memory) = (Syncs::new(false), workspace.share(Self::COLLECTOR));
        let mut collector = Collector::new(&self.target, &self.recipe, &mut syncs, name, memory);
        fill(&mut collector)?;
        collector.finish()
    }
}

impl Stage for CopyDocuments {
    const STEP: &str = "Selecting";
    const UNIT: &str = "tokens";
    type Report = Vec<ShardEntry>;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Vec<ShardEntry>> {
        let (snapshot, wanted) = (&self.snapshot, self.filter.documents(&self.snapshot, shard)?);
        if !wanted.contains(&true) {
            return Ok(Vec::new());
        }
        // A cluster may run a task twice at once.
        let name = format!("{shard:05}-{:016x}", fastrand::u64(..));
        self.collect(name, workspace, |collector| match self.excerpt {
            Excerpt::For(_) => replay(snapshot, shard, Some(&wanted), |item| {
                item.give_to(collector);
                Ok(())
            }),
            Excerpt::Sequence { tags, keep_punctuation } => {
                let layer = if tags { Layer::Tags } else { Layer::Words };
                replay_layer(snapshot, shard, &wanted, (layer, keep_punctuation), collector)
            }
        })
    }
}

/// Writes an index at `root` of the documents that pass `filter`. There may be none.
pub(crate) fn write_excerpt(
    snapshot: &Arc<Snapshot>,
    filter: &Filter,
    excerpt: Excerpt,
    root: &Path,
    resources: &Resources,
) -> Result<()> {
    let recipe = match excerpt {
        Excerpt::For(purpose) => Recipe::of_shards(snapshot, purpose),
        Excerpt::Sequence { .. } => {
            Recipe::of_inputs(&Settings { keep_case: true, ..Settings::default() }, Purpose::OneView, None)
        }
    };
    let (writer, job) = (Writer::begin(root)?, Job::new(resources, disk::parent(root))?);
    let target =
        Target { root: root.to_owned(), generation: writer.generation.clone(), durable: false, model: None };
    let copy_model = |own: Arc<_>| model::write(&own, target.create("model")?, &mut Syncs::new(false));
    let mut manifest = Manifest {
        settings: recipe.settings.clone(),
        reading: snapshot.manifest.reading.clone(),
        model: snapshot.own_model()?.map(copy_model).transpose()?,
        ..Manifest::default()
    };
    let stage = CopyDocuments { snapshot: snapshot.clone(), filter: filter.clone(), excerpt, recipe, target };
    manifest.shards = job.run(&stage, &snapshot.shard_sizes())?.concat();
    if manifest.shards.is_empty() {
        manifest.shards = stage.collect("empty".into(), job.workspace(), |collector| {
            collector.end_sentence();
            Ok(())
        })?;
    }
    let copied = Arc::new(Snapshot { root: root.to_owned(), manifest: manifest.clone() });
    manifest.vocabulary = vocabulary::merge(&job, &copied, &stage.target)?;
    writer.commit(&manifest, false)
}
