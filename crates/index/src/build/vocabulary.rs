//! Merges the dictionaries of all shards into one vocabulary for each layer, a range at a time.

use std::sync::Arc;

use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Error, Job, Merge, Result, Sorter, Spill, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::collector::{Target, too_many_tags};
use crate::store::column::Strings;
use crate::store::file::Syncs;
use crate::store::manifest::{PartEntry, Snapshot};
use crate::store::shard::{Layer, layer};
use crate::store::vocabulary::MAX_TAGS;

/// Entries sampled for each part, to choose where parts begin.
const SAMPLES: usize = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct MergeVocabulary {
    snapshot: Arc<Snapshot>,
    target: Target,
    /// The layer and the lower bound of each part.
    parts: Vec<(Layer, String)>,
}

pub(super) fn merge(job: &Job, snapshot: &Arc<Snapshot>, target: &Target) -> Result<Vec<PartEntry>> {
    let (mut parts, mut sizes) = (Vec::new(), Vec::new());
    for layer in [Layer::Words, Layer::Tags, Layer::Spellings] {
        if layer != Layer::Tags || snapshot.is_tagged() {
            let (bounds, entries) = plan(snapshot, layer, job.workspace().memory)?;
            sizes.extend(bounds.iter().map(|_| (entries / bounds.len()) as u64));
            parts.extend(bounds.into_iter().map(|from| (layer, from)));
        }
    }
    let parts =
        job.run(&MergeVocabulary { snapshot: snapshot.clone(), target: target.clone(), parts }, &sizes)?;
    let entries = |layer| {
        parts.iter().filter(|part| part.layer == layer).map(|part| part.entries as usize).sum::<usize>()
    };
    if entries(Layer::Tags) > MAX_TAGS {
        return Err(too_many_tags());
    }
    if entries(Layer::Words).max(entries(Layer::Spellings)) > 4_000_000_000 {
        return Err(Error::input("the corpus has more than 4 billion distinct words; split it"));
    }
    Ok(parts)
}

/// The lower bound of each part, and the number of entries in all shards.
fn plan(snapshot: &Snapshot, layer: Layer, memory: usize) -> Result<(Vec<String>, usize)> {
    let shards = 0..snapshot.manifest.shards.len();
    let mut entries = 0;
    for shard in shards.clone() {
        entries += Strings::of(&snapshot.open_layer(shard, layer)?).len();
    }
    let wanted = (entries / (memory / 64).clamp(1, 1 << 15)).min((entries >> 23).max(32));
    let mut bounds = vec![String::new()];
    if wanted > 1 {
        let step = (entries / (wanted * SAMPLES)).max(1);
        let mut samples = Vec::new();
        for shard in shards {
            let file = snapshot.open_layer(shard, layer)?;
            let strings = Strings::of(&file);
            // Shards are alike, so each starts elsewhere.
            let start = (shard as f64 * 0.618_034).fract() * step as f64;
            for index in (start as usize..strings.len()).step_by(step) {
                samples.push(strings.text(index)?.chars().take(24).collect::<String>());
            }
        }
        samples.sort_unstable();
        bounds.extend(samples.into_iter().step_by(SAMPLES).skip(1));
        bounds.dedup();
    }
    Ok((bounds, entries))
}

/// The streams in which a part's columns wait until their widths are known. Each shard has one more.
const TEXT: usize = 0;
const OFFSETS: usize = 1;
const COUNTS: usize = 2;
const SHARDS: usize = 3;

impl MergeVocabulary {
    /// Records of an entry, a zero byte, a shard and the entry's count there, in order.
    fn sorted_entries(&self, task: usize, workspace: &Workspace) -> Result<Merge> {
        let (layer, from) = &self.parts[task];
        let to = self.parts.get(task + 1).filter(|(next, _)| next == layer);
        let mut sorter = Sorter::new(Spill::temporary(workspace), workspace.memory / 2)?;
        for shard in 0..self.snapshot.manifest.shards.len() {
            workspace.check()?;
            let file = self.snapshot.open_layer(shard, *layer)?;
            let (strings, starts) = (Strings::of(&file), file.column(layer::STARTS));
            let end = to.map_or(Ok(strings.len()), |(_, to)| strings.rank(to.as_bytes()))?;
            for index in strings.rank(from.as_bytes())?..end {
                let (entry, count) = (strings.get(index)?, starts.between(index + 1)?.len());
                sorter.push(|record| {
                    record.extend_from_slice(&entry);
                    record.push(0);
                    record.put_u32(shard as u32);
                    record.put_u32(count as u32);
                })?;
            }
        }
        sorter.into_merge(workspace)
    }
}

mwu_runtime::register!(MergeVocabulary);

impl Stage for MergeVocabulary {
    const STEP: &str = "Merging the vocabulary";
    const UNIT: &str = "words";
    type Report = PartEntry;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<PartEntry> {
        let shards = self.snapshot.manifest.shards.len();
        let mut merge = self.sorted_entries(task, workspace)?;
        let spill = Spill::temporary(workspace);
        let mut columns = spill.create(SHARDS + shards, workspace.memory / 4)?;
        let (mut entries, mut text_len, mut greatest, mut members) = (0, 0, 0, vec![0; shards]);
        let (mut entry, mut holders, mut count) = (Vec::new(), Vec::<usize>::new(), 0);
        columns.put(OFFSETS, |frame| frame.put_var(0))?;
        loop {
            let next = merge.next_record()?.map(|record| record.split_at(record.len() - 8));
            if !holders.is_empty() && next.is_none_or(|(next, _)| next != entry) {
                let text = &entry[..entry.len() - 1];
                text_len += text.len() as u64;
                columns.put(TEXT, |frame| frame.extend_from_slice(text))?;
                columns.put(OFFSETS, |frame| frame.put_var(text_len))?;
                columns.put(COUNTS, |frame| frame.put_var(count))?;
                for shard in holders.drain(..) {
                    members[shard] += 1;
                    columns.put(SHARDS + shard, |frame| frame.put_var(entries << 8 | count.min(255)))?;
                }
                (entries, greatest, count) = (entries + 1, greatest.max(count), 0);
            }
            let Some((next, mut rest)) = next else { break };
            next.clone_into(&mut entry);
            holders.push(rest.take_u32() as usize);
            count += u64::from(rest.take_u32());
        }
        columns.finish()?;

        let (layer, from) = self.parts[task].clone();
        let mut file = self.target.create(&format!("vocabulary-{task}.{}", layer.name()))?;
        file.begin(u8::MAX.into());
        spill.read(TEXT, |text| file.push_bytes(text))?;
        file.end()?;
        let copy = |file: &mut crate::store::file::FileWriter,
                    streams: std::ops::Range<usize>,
                    max,
                    value: fn(u64) -> u64| {
            file.begin(max);
            for stream in streams {
                spill.read_records(stream, |record| file.push(value(record.take_var())))?;
            }
            file.end()
        };
        copy(&mut file, OFFSETS..COUNTS, text_len, |offset| offset)?;
        copy(&mut file, COUNTS..SHARDS, greatest, |count| count)?;
        file.begin(members.iter().sum());
        (0..=shards).try_fold(0, |start, shard| {
            file.push(start).map(|()| start + members.get(shard).unwrap_or(&0))
        })?;
        file.end()?;
        copy(&mut file, SHARDS..SHARDS + shards, entries, |member| member >> 8)?;
        copy(&mut file, SHARDS..SHARDS + shards, 255, |member| member & 255)?;
        let mut syncs = Syncs::new(self.target.durable);
        let file = file.finish(&mut syncs)?;
        syncs.wait()?;
        Ok(PartEntry { layer, from, entries: entries as u32, file })
    }
}
