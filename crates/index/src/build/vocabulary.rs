//! Merges the dictionaries of all shards into one vocabulary for each layer, a range at a time.

use std::sync::Arc;

use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{ByHand, Error, Exchange, Job, Merge, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Target;
use super::collector::too_many_tags;
use crate::store::column::Strings;
use crate::store::file::{FileWriter, Syncs};
use crate::store::manifest::{PartEntry, Snapshot};
use crate::store::shard::{Layer, layer};
use crate::store::vocabulary::MAX_TAGS;

/// Entries sampled for each part, to choose where parts begin.
const SAMPLES: usize = 16;
/// About the bytes that an entry takes in a sorter.
const ENTRY_MEMORY: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct MergeVocabulary {
    snapshot: Arc<Snapshot>,
    target: Target,
    /// The layer and the lower bound of each part.
    parts: Vec<(Layer, String)>,
}

pub(super) fn merge(job: &Job, snapshot: &Arc<Snapshot>, target: &Target) -> Result<Vec<PartEntry>> {
    let (mut parts, mut sizes) = (Vec::new(), Vec::new());
    for layer in [Layer::Words, Layer::Tags, Layer::Spellings, Layer::Forms, Layer::Lemmas] {
        if snapshot.manifest.shards[0].layer(layer).is_some() {
            let (bounds, entries) =
                choose_parts(snapshot, layer, job.workspace().share(MergeVocabulary::SORTER))?;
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
    if parts.iter().any(|part| entries(part.layer) > 4_000_000_000) {
        return Err(Error::input("the corpus has more than 4 billion distinct words; split it"));
    }
    Ok(parts)
}

/// The lower bound of each part, and the number of entries in all shards.
fn choose_parts(snapshot: &Snapshot, layer: Layer, memory: usize) -> Result<(Vec<String>, usize)> {
    let shards = 0..snapshot.manifest.shards.len();
    let mut entries = 0;
    for shard in shards.clone() {
        entries += Strings::of(&snapshot.open_layer(shard, layer)?).len();
    }
    let wanted = (entries / (memory / ENTRY_MEMORY).clamp(1, 1 << 15)).min((entries >> 23).max(32));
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

/// An entry of one shard's dictionary. They sort by their text, and then by their shard.
struct ShardText<'a> {
    text: &'a [u8],
    shard: u32,
    count: u32,
}

impl<'a> ShardText<'a> {
    fn put(&self, record: &mut Vec<u8>) {
        record.extend_from_slice(self.text);
        // No text holds a NUL, so a text sorts before those that it starts.
        record.push(0);
        record.put_u32(self.shard);
        record.put_u32(self.count);
    }

    fn of(record: &'a [u8]) -> Self {
        let (text, mut rest) = record.split_at(record.len() - 9);
        rest.take_u8();
        Self { text, shard: rest.take_u32(), count: rest.take_u32() }
    }
}

/// Where an entry of a part ends in the text of all, and how often the corpus has it.
#[derive(Serialize, Deserialize)]
struct Merged {
    end: u64,
    count: u64,
}

/// An entry of a part that a shard has too.
#[derive(Serialize, Deserialize)]
struct Member {
    entry: u64,
    /// Its count in the corpus, or 255 if that is more.
    count: u8,
}

/// A part's columns, which wait here until their widths are known.
struct Columns {
    text: Exchange<u8, ByHand>,
    merged: Exchange<Merged>,
    /// Each shard is a receiver.
    members: Exchange<Member>,
    /// The number of members of each shard.
    member_counts: Vec<u64>,
    entries: u64,
    text_len: u64,
    greatest_count: u64,
}

impl Columns {
    fn gather(mut merge: Merge, shards: usize, workspace: &Workspace) -> Result<Self> {
        let mut columns = Self {
            text: Exchange::new(workspace, 1, 1),
            merged: Exchange::new(workspace, 1, 1),
            members: Exchange::new(workspace, 1, shards),
            member_counts: vec![0; shards],
            entries: 0,
            text_len: 0,
            greatest_count: 0,
        };
        let mut texts = columns.text.sender(0, MergeVocabulary::TEXT, workspace)?;
        let mut merged = columns.merged.sender(0, MergeVocabulary::MERGED, workspace)?;
        let mut members = columns.members.sender(0, MergeVocabulary::MEMBERS, workspace)?;
        let (mut text, mut holders, mut count) = (Vec::new(), Vec::<usize>::new(), 0);
        loop {
            let next = merge.next_record()?.map(ShardText::of);
            if !holders.is_empty() && next.as_ref().is_none_or(|next| next.text != text) {
                columns.text_len += text.len() as u64;
                texts.send_packed(0, |frame| frame.extend_from_slice(&text))?;
                merged.send(0, &Merged { end: columns.text_len, count })?;
                for shard in holders.drain(..) {
                    columns.member_counts[shard] += 1;
                    members.send(shard, &Member { entry: columns.entries, count: count.min(255) as u8 })?;
                }
                columns.entries += 1;
                columns.greatest_count = columns.greatest_count.max(std::mem::take(&mut count));
            }
            let Some(next) = next else { break };
            next.text.clone_into(&mut text);
            holders.push(next.shard as usize);
            count += u64::from(next.count);
        }
        texts.finish()?;
        merged.finish()?;
        members.finish().map(|()| columns)
    }

    fn write(&self, file: &mut FileWriter) -> Result<()> {
        file.begin(u8::MAX.into());
        self.text.frames(0, |text| file.push_bytes(text))?;
        file.end()?;

        file.begin(self.text_len);
        file.push(0)?;
        self.merged.receive_from(0, 0, |entry| file.push(entry.end))?;
        file.end()?;

        file.begin(self.greatest_count);
        self.merged.receive_from(0, 0, |entry| file.push(entry.count))?;
        file.end()?;

        file.begin(self.member_counts.iter().sum());
        let end =
            self.member_counts.iter().try_fold(0, |start, count| file.push(start).map(|()| start + count))?;
        file.push(end)?;
        file.end()?;

        self.write_members(file, self.entries, |member| member.entry)?;
        self.write_members(file, u8::MAX.into(), |member| member.count.into())
    }

    fn write_members(&self, file: &mut FileWriter, max: u64, field: impl Fn(Member) -> u64) -> Result<()> {
        file.begin(max);
        for shard in 0..self.member_counts.len() {
            self.members.receive_from(0, shard, |member| file.push(field(member)))?;
        }
        file.end()
    }
}

impl MergeVocabulary {
    /// Every [`ShardText`] of one part, in order.
    fn sorted_entries(&self, task: usize, workspace: &Workspace) -> Result<Merge> {
        let (layer, from) = &self.parts[task];
        let to = self.parts.get(task + 1).filter(|(next, _)| next == layer);
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        for shard in 0..self.snapshot.manifest.shards.len() {
            workspace.check()?;
            let file = self.snapshot.open_layer(shard, *layer)?;
            let (strings, starts) = (Strings::of(&file), file.column(layer::STARTS));
            let end = to.map_or(Ok(strings.len()), |(_, to)| strings.rank(to.as_bytes()))?;
            for index in strings.rank(from.as_bytes())?..end {
                let (entry, count) = (strings.get(index)?, starts.between(index + 1)?.len());
                sorter.push(|record| {
                    ShardText { text: &entry, shard: shard as u32, count: count as u32 }.put(record)
                })?;
            }
        }
        sorter.into_merge()
    }
}

mwu_runtime::register!(MergeVocabulary);
mwu_runtime::shares!(MergeVocabulary { SORTER = 1 / 2, TEXT = 1 / 32, MERGED = 1 / 32, MEMBERS = 1 / 4 });

impl Stage for MergeVocabulary {
    const STEP: &str = "Merging the vocabulary";
    const UNIT: &str = "words";
    type Report = PartEntry;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<PartEntry> {
        let shards = self.snapshot.manifest.shards.len();
        let columns = Columns::gather(self.sorted_entries(task, workspace)?, shards, workspace)?;

        let (layer, from) = self.parts[task].clone();
        let mut file = self.target.create(&format!("vocabulary-{task}.{}", layer.name()))?;
        columns.write(&mut file)?;
        let mut syncs = Syncs::new(self.target.durable);
        let file = file.finish(&mut syncs)?;
        syncs.wait()?;
        Ok(PartEntry { layer, from, entries: columns.entries as u32, file })
    }
}
