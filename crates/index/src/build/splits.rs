//! Builds shards on a cluster: each task reads a split of the input files by itself.

use mwu_corpus::{Precedent, ReadOptions, Reader, Setup, Split, Survey};
use mwu_runtime::{Exchange, Job, Resources, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::collector::{Collector, share_with_tagger};
use super::{Built, Purpose, Recipe, Shards, Target};
use crate::store::file::Syncs;
use crate::store::manifest::Settings;
use crate::store::model;

/// Splits are small enough to share the work evenly, but a query visits every shard.
const MIN_SPLIT: u64 = 1 << 20;
const MAX_SPLIT: u64 = 256 << 20;
const LEAST_SPLITS: u64 = 24;

#[derive(Serialize, Deserialize)]
pub(crate) struct BuildSplits {
    options: ReadOptions,
    precedent: Precedent,
    /// The memory of one executor's task, with that of its process.
    budget: u64,
    target: Target,
    recipe: Recipe,
    splits: Exchange<Split>,
}

/// Writes the shards of all the files of `reader`.
pub(super) fn build(
    job: &Job,
    mut reader: Reader,
    resources: &Resources,
    target: &Target,
    settings: &Settings,
    purpose: Purpose,
) -> Result<Built> {
    let slots = resources.cluster.as_ref().map_or(1, |cluster| cluster.slots()) as u64;
    let least = resources.task_memory.map_or(MIN_SPLIT, |bytes| bytes as u64 / 64);
    let size = (reader.size().unwrap_or(0) / LEAST_SPLITS.max(4 * slots)).clamp(least, MAX_SPLIT);
    let splits = Exchange::new(job.workspace(), 1, 0);
    let sizes = write_splits(&mut reader, size, &splits, job.workspace())?;
    let recipe = Recipe::of_inputs(settings, purpose, reader.precedent());
    let mut built = Built {
        shards: Shards::default(),
        settings: recipe.settings.clone(),
        survey: reader.survey(),
        syncs: Vec::new(),
    };
    let Some(precedent) = reader.precedent().cloned() else { return Ok(built) };
    // Executors read the index's copy of a model.
    let mut options = ReadOptions { model: None, ..reader.options().clone() };
    drop(reader);
    for path in options.dictionary.iter_mut().chain(&mut options.metadata) {
        *path = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
    }
    let stage =
        BuildSplits { options, precedent, budget: resources.memory, target: target.clone(), recipe, splits };
    for (shards, survey) in job.run(&stage, &sizes)? {
        built.shards.append(shards);
        built.survey.add(survey);
    }
    Ok(built)
}

/// Sends each split to its own task, so that no process holds the names of all inputs. Returns their sizes.
fn write_splits(
    reader: &mut Reader,
    size: u64,
    splits: &Exchange<Split>,
    workspace: &Workspace,
) -> Result<Vec<u64>> {
    let (mut output, mut sizes) = (splits.sender_within(0, 4096, workspace)?, Vec::new());
    reader.split(size, |split| {
        let task = output.add_receiver();
        sizes.push(split.size());
        output.send(task, &split)?;
        output.close(task)
    })?;
    output.finish().map(|()| sizes)
}

fn read_split(splits: &Exchange<Split>, task: usize) -> Result<Split> {
    let mut found = None;
    splits.receive_from(0, task, |split| {
        found = Some(split);
        Ok(())
    })?;
    Ok(found.expect("each task has a split"))
}

mwu_runtime::register!(BuildSplits);
mwu_runtime::shares!(BuildSplits { COLLECTOR = 3 / 4 });

impl Stage for BuildSplits {
    const STEP: &str = "Indexing";
    const UNIT: &str = "bytes";
    type Report = (Shards, Survey);

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Self::Report> {
        let split = read_split(&self.splits, task)?;
        let locate = |error| split.locate(error).into();
        let mut room = Resources { memory: self.budget, ..Resources::for_data(0) };
        let setup = Setup {
            needs: self.recipe.purpose.needs(),
            precedent: Some(self.precedent.clone()),
            model: self
                .target
                .model
                .as_ref()
                .map(|entry| model::read(&self.target.root, entry))
                .transpose()?,
        };
        let mut reader = Reader::of_split(split.clone(), self.options.clone(), setup, &room)?;
        if self.recipe.purpose == Purpose::Keeping {
            reader.take_fingerprints();
        }
        room.memory = room.memory.saturating_sub(reader.reserve().map_err(locate)?);
        let memory = Self::COLLECTOR.of(workspace.memory.min(room.data_memory() as usize));
        let memory = share_with_tagger(&reader, memory);
        let mut syncs = Syncs::new(self.target.durable);
        let collector = Collector::new(&self.target, &self.recipe, &mut syncs, format!("{task:05}"), memory);
        let blocks = std::iter::from_fn(|| reader.next_block().map_err(locate).transpose());
        let shards = collector.collect(blocks, locate)?;
        syncs.wait()?;
        Ok((shards, reader.survey()))
    }
}
