//! Builds shards on a cluster: each task reads a split of the input files by itself.

use mwu_corpus::{ReadOptions, Reader, Skipped, Split, Survey};
use mwu_runtime::{Job, Resources, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::collector::{Collector, Target};
use super::pieces::Built;
use crate::store::file::Syncs;
use crate::store::manifest::{Settings, ShardEntry};

const SPLITS: &str = "splits";
/// Splits are small enough to share the work evenly, but a query visits every shard.
const SPLIT_SIZES: (u64, u64) = (1 << 20, 256 << 20);
const LEAST_SPLITS: u64 = 24;

#[derive(Serialize, Deserialize)]
pub(crate) struct BuildSplits {
    options: ReadOptions,
    /// Whether all inputs must have tags or none may, and the name of what settled that.
    model: (bool, String),
    /// The memory of one executor's task, with that of its process.
    budget: u64,
    target: Target,
    settings: Settings,
}

/// Writes the shards of all the files of `reader`.
pub(super) fn build(
    job: &Job,
    mut reader: Reader,
    (slots, resources): (usize, &Resources),
    target: &Target,
    settings: &Settings,
) -> Result<(Built, Survey)> {
    let (least, most) =
        (resources.task_memory.map_or(SPLIT_SIZES.0, |bytes| bytes as u64 / 64), SPLIT_SIZES.1);
    let size = (reader.size().unwrap_or(0) / LEAST_SPLITS.max(4 * slots as u64)).clamp(least, most);
    let sizes = write_splits(&mut reader, size, job.workspace())?;
    let (mut built, mut survey) = (Built::default(), reader.survey());
    let Some(model) = reader.model() else { return Ok((built, survey)) };
    let mut options = reader.options().clone();
    drop(reader);
    options.dictionary = options.dictionary.map(|path| std::path::absolute(&path).unwrap_or(path));
    let settings = Settings { tagged: model.0, ..settings.clone() };
    let stage = BuildSplits { options, model, budget: resources.memory, target: target.clone(), settings };
    for (shards, skipped, part) in job.run(&stage, &sizes)? {
        built.shards.extend(shards);
        built.skipped += skipped;
        survey.add(part);
    }
    Ok((built, survey))
}

/// Gives each split a stream of a scratch file, so that no process holds the names of all inputs. Returns their
/// sizes.
fn write_splits(reader: &mut Reader, size: u64, workspace: &Workspace) -> Result<Vec<u64>> {
    let (mut output, mut sizes) = (workspace.exchange(SPLITS, 0, 0)?, Vec::new());
    reader.split(size, |split| {
        let (stream, bytes) = (output.add_stream(), mwu_runtime::wire::to_bytes(&split)?);
        sizes.push(split.size());
        output.put(stream, |record| record.extend_from_slice(&bytes))?;
        output.close(stream)
    })?;
    output.finish().map(|()| sizes)
}

fn read_split(task: usize, workspace: &Workspace) -> Result<Split> {
    let mut bytes = Vec::new();
    workspace.spill(SPLITS, 0).append_to(task, &mut bytes)?;
    mwu_runtime::wire::from_bytes(&bytes)
}

mwu_runtime::register!(BuildSplits);

impl Stage for BuildSplits {
    const STEP: &str = "Indexing";
    const UNIT: &str = "bytes";
    type Report = (Vec<ShardEntry>, Skipped, Survey);

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Self::Report> {
        let split = read_split(task, workspace)?;
        let located = |error| split.locate(error);
        let mut reader = Reader::of_split(split.clone(), self.options.clone(), self.budget)?;
        reader.expect_tags(self.model.0, &self.model.1);
        let room = Resources {
            memory: self.budget.saturating_sub(reader.reserve().map_err(located)?),
            ..Resources::for_data(0)
        };
        let memory = workspace.memory.min(room.data_memory() as usize) / 4 * 3;
        let (mut syncs, mut skipped) = (Syncs::new(self.target.durable), Skipped::default());
        let mut collector =
            Collector::new(&self.target, &self.settings, &mut syncs, format!("{task:05}"), memory);
        while !collector.has_failed()
            && let Some(block) = reader.next_block().map_err(located)?
        {
            skipped += block.parse(&mut collector).map_err(located)?;
        }
        let shards = collector.finish()?;
        syncs.wait()?;
        Ok((shards, skipped, reader.survey()))
    }
}
