//! Drops every sentence that repeats an earlier one.
//!
//! Sentences are known by a 128-bit hash of their words. The hashes are sorted, a range at a time, and the
//! new shards that hold a repeat are written again without it.

use std::sync::Arc;

use mwu_corpus::Sink;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Error, Job, Result, Sorter, Spill, Stage, Workspace};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::collector::{Collector, StoredToken, Target};
use crate::store::column::Strings;
use crate::store::documents::Event;
use crate::store::file::{StoreFile, Syncs};
use crate::store::manifest::{Manifest, ShardEntry, Snapshot};
use crate::store::shard::{Layer, layer};
use crate::store::vocabulary::entry_text;

const HASHES: &str = "sentences";
const REPEATS: &str = "repeats";
const RANGES: usize = 32;

#[derive(Serialize, Deserialize)]
struct Plan {
    snapshot: Arc<Snapshot>,
    target: Target,
}

/// The index without repeats, and their number. The first `old_shards` have none.
pub(super) fn remove_duplicates(
    job: &Job,
    snapshot: &Arc<Snapshot>,
    old_shards: usize,
    target: &Target,
) -> Result<(Arc<Snapshot>, u64)> {
    let plan = Arc::new(Plan { snapshot: snapshot.clone(), target: target.clone() });
    let sizes = snapshot.shard_sizes();
    job.run(&Hash(plan.clone()), &sizes)?;
    let repeats = job.run(&Find(plan.clone()), &[snapshot.totals().sentences / RANGES as u64; RANGES])?;
    let rewritten = job.run(&Rewrite(plan, old_shards), &sizes[old_shards..])?;
    let shards = snapshot.manifest.shards[..old_shards].iter().cloned().chain(rewritten.concat()).collect();
    let manifest = Manifest { shards, ..snapshot.manifest.clone() };
    Ok((Arc::new(Snapshot { root: snapshot.root.clone(), manifest }), repeats.iter().sum()))
}

/// One layer of a shard, with its dictionary in memory.
struct Texts {
    file: StoreFile,
    text: String,
    /// Where the text of each id starts, and the end of the last. Id 0 has none.
    starts: Vec<u32>,
}

impl Texts {
    fn load(snapshot: &Snapshot, shard: usize, layer: Layer) -> Result<Self> {
        let (file, mut text, mut starts) = (snapshot.open_layer(shard, layer)?, String::new(), vec![0, 0]);
        let strings = Strings::of(&file);
        for index in 0..strings.len() {
            text += &entry_text(&file, &strings, index)?;
            starts.push(text.len() as u32);
        }
        Ok(Self { file, text, starts })
    }

    fn get(&self, id: usize) -> Result<&str> {
        match self.starts.get(id..id + 2) {
            Some(&[start, end]) => Ok(&self.text[start as usize..end as usize]),
            _ => Err(Error::damaged(&self.file.path, "a stored number is out of range")),
        }
    }
}

enum Item<'a> {
    Document(&'a str),
    Token(usize, StoredToken<'a>),
    SentenceEnd,
}

/// Calls `each` with all that a shard was built from.
fn replay(snapshot: &Snapshot, shard: usize, mut each: impl FnMut(Item) -> Result<()>) -> Result<()> {
    let (words, spellings) =
        (Texts::load(snapshot, shard, Layer::Words)?, Texts::load(snapshot, shard, Layer::Spellings)?);
    let tags = snapshot.is_tagged().then(|| Texts::load(snapshot, shard, Layer::Tags)).transpose()?;
    let spelling_ids = spellings.file.column(layer::IDS);
    let tags = tags.as_ref().map(|tags| (tags, tags.file.column(layer::IDS)));
    snapshot.walk_shard(shard, |event| match event {
        Event::Document(name) => each(Item::Document(name)),
        Event::Position(_, 0) => each(Item::SentenceEnd),
        Event::Position(position, id) => {
            let (word, spelling) =
                (words.get(id)?, if spelling_ids.len() > 0 { spelling_ids.get(position)? } else { 0 });
            let form = if spelling == 0 { word } else { spellings.get(spelling)? };
            let tag = tags.as_ref().map_or(Ok(""), |(tags, ids)| tags.get(ids.get(position)?))?;
            each(Item::Token(position, StoredToken { form, word, tag }))
        }
    })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Hash(Arc<Plan>);

mwu_runtime::register!(Hash);

impl Stage for Hash {
    const STEP: &str = "Hashing sentences";
    const UNIT: &str = "tokens";
    type Report = ();

    /// Sends the hash, the shard, the first position and the last shard of each sentence that starts here.
    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let snapshot = &self.0.snapshot;
        let (shards, lemmas) = (&snapshot.manifest.shards, snapshot.manifest.settings.lemmas);
        let mut output = workspace.exchange(HASHES, shard, RANGES)?;
        let mut is_foreign = shard > 0 && shards[shard - 1].ends_open;
        let (mut start, mut hasher) = (None, Xxh3Default::new());
        for current in shard..shards.len() {
            replay(snapshot, current, |item| match item {
                Item::Token(position, token) if !is_foreign && (current == shard || start.is_some()) => {
                    start.get_or_insert(position as u32);
                    // Sentences with the same lemmas need not be the same.
                    [token.word, "\0", if lemmas { token.form } else { "" }, "\0"]
                        .iter()
                        .for_each(|text| hasher.update(text.as_bytes()));
                    Ok(())
                }
                Item::SentenceEnd => {
                    is_foreign = false;
                    let Some(start) = start.take() else { return Ok(()) };
                    let hash = hasher.digest128();
                    hasher.reset();
                    output.put(hash as usize % RANGES, |record| {
                        record.extend(hash.to_be_bytes());
                        [shard as u32, start, current as u32]
                            .into_iter()
                            .for_each(|number| record.put_u32(number));
                    })
                }
                _ => Ok(()),
            })?;
            if start.is_none() {
                break;
            }
        }
        output.finish()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Find(Arc<Plan>);

mwu_runtime::register!(Find);

impl Stage for Find {
    const STEP: &str = "Finding repeats";
    const UNIT: &str = "sentences";
    type Report = u64;

    /// Sends each shard the positions from which it must drop the rest of a sentence.
    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let shards = self.0.snapshot.manifest.shards.len();
        let mut sorter = Sorter::new(Spill::temporary(workspace), workspace.memory / 2)?;
        workspace.receive(HASHES, shards, range, |_, sent| {
            sorter.push(|record| record.extend(sent.take_array::<28>()))
        })?;
        let (mut merge, mut output) =
            (sorter.into_merge(workspace)?, workspace.exchange(REPEATS, range, shards)?);
        let (mut previous, mut repeats) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let hash = Some(record.take_array::<16>());
            if std::mem::replace(&mut previous, hash) == hash {
                let (first, start, last) = (record.take_u32(), record.take_u32(), record.take_u32());
                for shard in first..=last {
                    output.put(shard as usize, |record| {
                        record.put_u32(if shard == first { start } else { 0 })
                    })?;
                }
                repeats += 1;
            }
        }
        output.finish().map(|()| repeats)
    }
}

/// With the number of old shards.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rewrite(Arc<Plan>, usize);

mwu_runtime::register!(Rewrite);

impl Stage for Rewrite {
    const STEP: &str = "Dropping repeats";
    const UNIT: &str = "tokens";
    type Report = Vec<ShardEntry>;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Vec<ShardEntry>> {
        let (Plan { snapshot, target }, shard) = (&*self.0, self.1 + task);
        let entry = &snapshot.manifest.shards[shard];
        let mut starts = vec![0u64; entry.positions as usize / 64 + 1];
        workspace.receive(REPEATS, RANGES, shard, |_, record| {
            let position = record.take_u32();
            starts[position as usize / 64] |= 1 << (position % 64);
            Ok(())
        })?;
        if starts.iter().all(|&bits| bits == 0) {
            return Ok(vec![entry.clone()]);
        }
        let (mut syncs, name) = (Syncs::new(target.durable), format!("deduped-{task:05}"));
        let mut collector =
            Collector::new(target, &snapshot.manifest.settings, &mut syncs, name, workspace.memory / 4 * 3);
        let mut is_dropping = false;
        replay(snapshot, shard, |item| {
            match item {
                Item::Document(name) => collector.start_document(name),
                Item::Token(position, token) => {
                    is_dropping |= starts[position / 64] >> (position % 64) & 1 == 1;
                    if !is_dropping {
                        collector.push(token, true);
                    }
                }
                Item::SentenceEnd => {
                    is_dropping = false;
                    collector.end_sentence();
                }
            }
            Ok(())
        })?;
        let shards = collector.finish()?;
        syncs.wait().map(|()| shards)
    }
}
