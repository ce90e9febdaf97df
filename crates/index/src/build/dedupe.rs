//! Drops every sentence that repeats an earlier one.
//!
//! Sentences are known by a 128-bit hash of their words. The hashes are sorted, a range at a time, and the
//! new shards that hold a repeat are written again without it.

use std::sync::Arc;

use mwu_corpus::Sink;
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Error, Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::collector::{Collector, StoredToken, Target};
use crate::store::column::Strings;
use crate::store::documents::Event;
use crate::store::file::{StoreFile, Syncs};
use crate::store::manifest::{Manifest, ShardEntry, Snapshot};
use crate::store::shard::{Layer, layer};
use crate::store::vocabulary::entry_text;

const RANGES: usize = 32;

/// Sentences sort by their hashes, and those that are equal in the order of the corpus.
struct Sentence {
    hash: u128,
    first_shard: u32,
    /// Its first position in its first shard.
    start: u32,
    last_shard: u32,
}

impl Packed for Sentence {
    fn put(&self, record: &mut Vec<u8>) {
        record.extend(self.hash.to_be_bytes());
        [self.first_shard, self.start, self.last_shard].into_iter().for_each(|number| record.put_u32(number));
    }

    fn take(record: &mut &[u8]) -> Self {
        let hash = u128::from_be_bytes(record.take_array());
        Self { hash, first_shard: record.take_u32(), start: record.take_u32(), last_shard: record.take_u32() }
    }
}

/// A position from which a shard must drop the rest of a sentence.
#[derive(Serialize, Deserialize)]
struct Repeat {
    start: u32,
}

/// The index without repeats, and their number. The first `old_shards` have none.
pub(super) fn remove_duplicates(
    job: &Job,
    snapshot: &Arc<Snapshot>,
    old_shards: usize,
    target: &Target,
) -> Result<(Arc<Snapshot>, u64)> {
    let sizes = snapshot.shard_sizes();
    let sentences = Exchange::new(job.workspace(), sizes.len(), RANGES);
    job.run(&Hash { snapshot: snapshot.clone(), sentences: sentences.clone() }, &sizes)?;
    let repeats = Exchange::new(job.workspace(), RANGES, sizes.len());
    let range_sizes = [snapshot.totals().sentences / RANGES as u64; RANGES];
    let found = job.run(&Find { sentences, repeats: repeats.clone() }, &range_sizes)?;
    let rewrite = Rewrite { snapshot: snapshot.clone(), target: target.clone(), old_shards, repeats };
    let rewritten = job.run(&rewrite, &sizes[old_shards..])?;
    let shards = snapshot.manifest.shards[..old_shards].iter().cloned().chain(rewritten.concat()).collect();
    let manifest = Manifest { shards, ..snapshot.manifest.clone() };
    Ok((Arc::new(Snapshot { root: snapshot.root.clone(), manifest }), found.iter().sum()))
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
struct Hash {
    snapshot: Arc<Snapshot>,
    sentences: Exchange<Sentence, ByHand>,
}

mwu_runtime::register!(Hash);
mwu_runtime::shares!(Hash {
    /// The dictionaries of one shard, which took no more when it was built.
    TEXTS = 3 / 4,
    OUTPUT = 1 / 8,
});

impl Stage for Hash {
    const STEP: &str = "Hashing sentences";
    const UNIT: &str = "tokens";
    type Report = ();

    /// Sends each sentence that starts in this shard to the range of its hash.
    fn run(&self, shard: usize, workspace: &Workspace) -> Result<()> {
        let snapshot = &self.snapshot;
        let (shards, lemmas) = (&snapshot.manifest.shards, snapshot.manifest.settings.lemmas);
        let mut output = self.sentences.sender(shard, Self::OUTPUT, workspace)?;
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
                    let sentence =
                        Sentence { hash, first_shard: shard as u32, start, last_shard: current as u32 };
                    output.send(hash as usize % RANGES, &sentence)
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
struct Find {
    sentences: Exchange<Sentence, ByHand>,
    repeats: Exchange<Repeat>,
}

mwu_runtime::register!(Find);
mwu_runtime::shares!(Find { SORTER = 1 / 2, OUTPUT = 1 / 8 });

impl Stage for Find {
    const STEP: &str = "Finding repeats";
    const UNIT: &str = "sentences";
    /// The number of sentences that repeat an earlier one.
    type Report = u64;

    fn run(&self, range: usize, workspace: &Workspace) -> Result<u64> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.sentences.receive(range, workspace, |_, sentence| sorter.push(|record| sentence.put(record)))?;
        let mut merge = sorter.into_merge()?;
        let mut output = self.repeats.sender(range, Self::OUTPUT, workspace)?;
        let (mut previous, mut repeats) = (None, 0);
        while let Some(mut record) = merge.next_record()? {
            let Sentence { hash, first_shard, start, last_shard } = Sentence::take(&mut record);
            if previous.replace(hash) == Some(hash) {
                for shard in first_shard..=last_shard {
                    output.send(
                        shard as usize,
                        &Repeat { start: if shard == first_shard { start } else { 0 } },
                    )?;
                }
                repeats += 1;
            }
        }
        output.finish().map(|()| repeats)
    }
}

/// Has a task for each new shard.
#[derive(Serialize, Deserialize)]
struct Rewrite {
    snapshot: Arc<Snapshot>,
    target: Target,
    old_shards: usize,
    repeats: Exchange<Repeat>,
}

mwu_runtime::register!(Rewrite);
mwu_runtime::shares!(Rewrite {
    COLLECTOR = 3 / 4,
    /// The dictionaries of the shard that is read, and a bit for each of its positions.
    SOURCE = 1 / 4,
});

impl Stage for Rewrite {
    const STEP: &str = "Dropping repeats";
    const UNIT: &str = "tokens";
    type Report = Vec<ShardEntry>;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Vec<ShardEntry>> {
        let (Self { snapshot, target, .. }, shard) = (self, self.old_shards + task);
        let entry = &snapshot.manifest.shards[shard];
        let mut starts = vec![0u64; entry.positions as usize / 64 + 1];
        self.repeats.receive(shard, workspace, |_, Repeat { start }| {
            starts[start as usize / 64] |= 1 << (start % 64);
            Ok(())
        })?;
        if starts.iter().all(|&bits| bits == 0) {
            return Ok(vec![entry.clone()]);
        }
        let (mut syncs, name) = (Syncs::new(target.durable), format!("deduped-{task:05}"));
        let mut collector = Collector::new(
            target,
            &snapshot.manifest.settings,
            &mut syncs,
            name,
            workspace.share(Self::COLLECTOR),
        );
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
