//! Counts how given units are tagged, spelled and filled, by visiting their occurrences shard by shard.
//!
//! A record is the number of a unit, an [`Aspect`], a value and its count. Sorting brings the counts of one value
//! together, so no task holds all fillers or documents of a frequent unit.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::{Flow, Index, Passage, Snapshot, TagId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Merge, Resources, Result, Run, Sorter, Spill, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::forms::Form;
use mwu_values::Unit;

const COUNTS: &str = "census";
/// How many of a gap's commonest fillers are kept.
const FILLERS: usize = 3;

#[derive(Clone, Copy)]
enum Aspect {
    Tags,
    Spelling,
    Document,
    Filler,
}

/// What the occurrences of one unit show. Of values that are equally common, the first in code point order counts.
#[derive(Default)]
pub(super) struct Census {
    pub freq: u64,
    /// The commonest tagging.
    pub tags: Vec<TagId>,
    /// The commonest way to write it.
    pub spelling: Unit,
    /// Documents are told apart by their names.
    pub documents: u64,
    /// The commonest first, with their counts.
    pub fillers: Vec<(String, u64)>,
    tags_freq: u64,
    spelling_freq: u64,
}

impl Census {
    fn add(&mut self, aspect: Aspect, value: &[u8], count: u64) {
        let text = || String::from_utf8_lossy(value).into_owned();
        match aspect {
            Aspect::Tags => {
                self.freq += count;
                if count > self.tags_freq {
                    self.tags =
                        value.as_chunks().0.iter().map(|&tag| TagId(u16::from_be_bytes(tag))).collect();
                    self.tags_freq = count;
                }
            }
            Aspect::Spelling if count > self.spelling_freq => {
                (self.spelling, self.spelling_freq) = (Unit::parse(&text()), count)
            }
            Aspect::Spelling => {}
            Aspect::Document => self.documents += 1,
            Aspect::Filler => {
                self.fillers
                    .insert(self.fillers.partition_point(|filler| filler.1 >= count), (text(), count));
                self.fillers.truncate(FILLERS);
            }
        }
    }
}

/// Calls `each` with every one of `forms`, which all occur, and its census. It holds a quarter of a task's memory.
pub(super) fn take(
    job: &Job,
    snapshot: &Arc<Snapshot>,
    forms: Spill,
    mut each: impl FnMut(Form, Census) -> Result<()>,
) -> Result<()> {
    let (stage, workspace) = (CountUnlisted { snapshot: snapshot.clone(), forms }, job.workspace());
    let runs = job.run(&stage, &snapshot.shard_sizes())?.concat();
    let mut merge = Merge::new(runs, workspace.memory / 4, workspace)?;
    let mut next = || -> Result<Option<(Vec<u8>, u64)>> {
        let record = merge.next_record()?.and_then(<[u8]>::split_last_chunk);
        Ok(record.map(|(key, &count)| (key.to_vec(), u64::from_be_bytes(count))))
    };
    let (mut ahead, mut unit) = (next()?, 0u64);
    stage.forms.read_records(0, |record| {
        workspace.check()?;
        let mut census = Census::default();
        while let Some((key, mut count)) = ahead.take_if(|(key, _)| (&key[..]).take_u64() == unit) {
            ahead = next()?;
            while let Some((_, more)) = ahead.take_if(|(other, _)| *other == key) {
                (count, ahead) = (count + more, next()?);
            }
            let aspect =
                [Aspect::Tags, Aspect::Spelling, Aspect::Document, Aspect::Filler][usize::from(key[8])];
            census.add(aspect, &key[9..key.len() - 1], count);
        }
        unit += 1;
        each(Form::take(record), census)
    })
}

/// Sums the counts that are alike before they are sorted.
struct Counts {
    sorter: Sorter,
    pending: HashMap<Vec<u8>, u64>,
    held: usize,
    memory: usize,
    key: Vec<u8>,
}

impl Counts {
    fn add(&mut self, unit: u64, aspect: Aspect, value: &[u8]) -> Result<()> {
        self.key.clear();
        self.key.put_u64(unit);
        self.key.push(aspect as u8);
        self.key.extend_from_slice(value);
        // No text holds a NUL, so a value sorts before those that it starts.
        self.key.push(0);
        let count = self.pending.entry_ref(&self.key[..]).or_insert(0);
        self.held += if *count == 0 { self.key.len() + 128 } else { 0 };
        *count += 1;
        if self.held > self.memory { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.held = 0;
        self.pending.drain().try_for_each(|(key, count)| {
            self.sorter.push(|record| {
                record.extend_from_slice(&key);
                record.put_u64(count);
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CountUnlisted {
    snapshot: Arc<Snapshot>,
    forms: Spill,
}

mwu_runtime::register!(CountUnlisted);

impl Stage for CountUnlisted {
    const STEP: &str = "Counting decided units";
    const UNIT: &str = "words";
    type Report = Vec<Run>;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Vec<Run>> {
        let index =
            Index::of_snapshot(self.snapshot.clone(), &Resources::for_data(workspace.memory as u64 / 2));
        let sorter = Sorter::new(workspace.spill(COUNTS, shard), workspace.memory / 4)?;
        let memory = workspace.memory / 8;
        let mut counts = Counts { sorter, pending: HashMap::new(), held: 0, memory, key: Vec::new() };
        let (mut passage, mut tags, mut text, mut units) =
            (Passage::default(), Vec::new(), Unit::default(), 0..);
        index.view_shard(shard, |view| {
            self.forms.read_records(0, |record| {
                let (form, unit) = (Form::take(record), units.next().expect("the range has no end"));
                let visited = view.for_each(&form.query(), |occurrence| {
                    workspace.check()?;
                    tags.clear();
                    occurrence.for_each_token([0, 0], |offset, _, tag| {
                        let tag = if form.words[offset as usize].is_some() { tag } else { TagId::NONE };
                        tags.extend(tag.0.to_be_bytes());
                        Ok(())
                    })?;
                    counts.add(unit, Aspect::Tags, &tags)?;
                    occurrence.read(0, &mut passage)?;
                    counts.add(unit, Aspect::Document, passage.document.as_bytes())?;
                    let slots = || form.words().zip(&passage.node);
                    text.set(slots().map(|(word, token)| word.and(Some(&*token.spelling))));
                    counts.add(unit, Aspect::Spelling, text.to_string().as_bytes())?;
                    let filler: Vec<&str> =
                        slots().filter(|(word, _)| word.is_none()).map(|(_, token)| &*token.word).collect();
                    if !filler.is_empty() {
                        counts.add(unit, Aspect::Filler, filler.join(" ").as_bytes())?;
                    }
                    Ok(Flow::Continue(()))
                });
                visited.map(drop)
            })
        })?;
        counts.flush()?;
        counts.sorter.finish()
    }
}
