//! Counts how given units are tagged, spelled and filled, by visiting their occurrences shard by shard.
//!
//! A record is the number of a unit, an [`Aspect`], a value and its count. Sorting brings the counts of one value
//! together, so no task holds all fillers or documents of a frequent unit.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_expression::ELLIPSIS;
use mwu_index_core::{Flow, Index, Occurrence, Passage, TagId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Exchange, Job, Merge, Resources, Result, Run, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::forms::Form;
use crate::listing::Listing;
use mwu_values::Unit;

/// How many of a gap's commonest fillers are kept.
const FILLERS: usize = 3;
/// And how many of an expression's commonest forms.
const FORMS: usize = 12;

#[derive(Clone, Copy)]
enum Aspect {
    Tags,
    Spelling,
    Document,
    Filler,
    Form,
}

/// One value that an aspect of a unit takes. These sort by their fields, in order.
struct Observation<'a> {
    unit: u64,
    aspect: Aspect,
    value: &'a [u8],
}

impl<'a> Observation<'a> {
    fn put(&self, key: &mut Vec<u8>) {
        key.put_u64(self.unit);
        key.push(self.aspect as u8);
        key.extend_from_slice(self.value);
        // No text holds a NUL, so a value sorts before those that it starts.
        key.push(0);
    }

    fn of(mut key: &'a [u8]) -> Self {
        let aspects = [Aspect::Tags, Aspect::Spelling, Aspect::Document, Aspect::Filler, Aspect::Form];
        let (unit, aspect) = (key.take_u64(), aspects[usize::from(key.take_u8())]);
        Self { unit, aspect, value: &key[..key.len() - 1] }
    }
}

/// What the occurrences of one unit show. Of values that are equally common, the first in code point order counts.
#[derive(Default)]
pub(super) struct Census {
    pub freq: u64,
    /// The commonest tagging, of the occurrences that have as many words as the unit.
    pub tags: Vec<TagId>,
    /// The commonest way to write it, or nothing if only other forms of it occur.
    pub spelling: Unit,
    /// Documents are told apart by their names.
    pub documents: u64,
    /// The commonest first, with their counts.
    pub fillers: Vec<(String, u64)>,
    /// The same for the forms of an expression, as units are printed.
    pub forms: Vec<(String, u64)>,
    tags_freq: u64,
    spelling_freq: u64,
}

mwu_runtime::shares!(Census { MERGE = 1 / 4 });

impl Census {
    fn add(&mut self, aspect: Aspect, value: &[u8], count: u64) {
        let text = || String::from_utf8_lossy(value).into_owned();
        let keep = |commonest: &mut Vec<(String, u64)>, most| {
            commonest.insert(commonest.partition_point(|other| other.1 >= count), (text(), count));
            commonest.truncate(most);
        };
        match aspect {
            Aspect::Tags => {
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
            Aspect::Document => (self.documents, self.freq) = (self.documents + 1, self.freq + count),
            Aspect::Filler => keep(&mut self.fillers, FILLERS),
            Aspect::Form => keep(&mut self.forms, FORMS),
        }
    }
}

/// Calls `each` with every one of `forms`, which all occur, and its census.
pub(super) fn take(
    job: &Job,
    listing: &Arc<Listing>,
    forms: Exchange<Form>,
    mut each: impl FnMut(Form, Census) -> Result<()>,
) -> Result<()> {
    let (stage, workspace) = (CountUnlisted { listing: listing.clone(), forms }, job.workspace());
    let runs = job.run(&stage, &listing.snapshot.shard_sizes())?.concat();
    let mut merge = Merge::new(runs, workspace.share(Census::MERGE), workspace)?;
    let mut next = || -> Result<Option<(Vec<u8>, u64)>> {
        let record = merge.next_record()?.and_then(<[u8]>::split_last_chunk);
        Ok(record.map(|(key, &count)| (key.to_vec(), u64::from_be_bytes(count))))
    };
    let (mut ahead, mut unit) = (next()?, 0u64);
    stage.forms.receive_from(0, 0, |form| {
        workspace.check()?;
        let mut census = Census::default();
        while let Some((key, mut count)) = ahead.take_if(|(key, _)| Observation::of(key).unit == unit) {
            ahead = next()?;
            while let Some((_, more)) = ahead.take_if(|(other, _)| *other == key) {
                (count, ahead) = (count + more, next()?);
            }
            let Observation { aspect, value, .. } = Observation::of(&key);
            census.add(aspect, value, count);
        }
        unit += 1;
        each(form, census)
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
        Observation { unit, aspect, value }.put(&mut self.key);
        let count = self.pending.entry_ref(&self.key[..]).or_insert(0);
        self.held += if *count == 0 { self.key.len() + 128 } else { 0 };
        *count += 1;
        if self.held > self.memory { self.flush() } else { Ok(()) }
    }

    /// Counts all that one occurrence shows. `passage` is only a buffer.
    fn observe(
        &mut self,
        unit: u64,
        form: &Form,
        occurrence: &Occurrence,
        passage: &mut Passage,
    ) -> Result<()> {
        occurrence.read(0, passage)?;
        self.add(unit, Aspect::Document, passage.document.as_bytes())?;
        let is_gap = |offset: usize| form.words.get(offset) == Some(&None);
        let own = || passage.node.iter().enumerate().filter(|(_, token)| !token.is_filler);
        let words = || own().map(|(offset, token)| (!is_gap(offset)).then_some(&*token.word));
        if own().count() == form.words.len() {
            let mut tags = vec![TagId::NONE; passage.node.len()];
            occurrence.for_each_token([0, 0], |offset, _, tag| {
                tags[offset as usize] = if is_gap(offset as usize) { TagId::NONE } else { tag };
                Ok(())
            })?;
            let tags: Vec<u8> = own().flat_map(|(offset, _)| tags[offset].0.to_be_bytes()).collect();
            self.add(unit, Aspect::Tags, &tags)?;
        }
        if words().eq(form.words()) {
            let spelling =
                Unit::from_words(own().map(|(offset, token)| (!is_gap(offset)).then_some(&*token.spelling)));
            self.add(unit, Aspect::Spelling, spelling.to_string().as_bytes())?;
        }
        let filler: Vec<&str> =
            own().filter(|&(offset, _)| is_gap(offset)).map(|(_, token)| &*token.word).collect();
        if !filler.is_empty() {
            self.add(unit, Aspect::Filler, filler.join(" ").as_bytes())?;
        }
        if form.expression.is_some() {
            let tokens = passage.node.iter().enumerate();
            let tokens =
                tokens.filter(|&(offset, token)| !(token.is_filler && passage.node[offset - 1].is_filler));
            let words = tokens.map(|(offset, token)| {
                (!is_gap(offset)).then_some(if token.is_filler { ELLIPSIS } else { &token.word })
            });
            self.add(unit, Aspect::Form, Unit::from_words(words).to_string().as_bytes())?;
        }
        Ok(())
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
    listing: Arc<Listing>,
    forms: Exchange<Form>,
}

mwu_runtime::register!(CountUnlisted);
mwu_runtime::shares!(CountUnlisted { INDEX = 1 / 2, SORTER = 1 / 4, PENDING = 1 / 8 });

impl Stage for CountUnlisted {
    const STEP: &str = "Counting decided units";
    const UNIT: &str = "words";
    type Report = Vec<Run>;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<Vec<Run>> {
        let index = Index::of_snapshot(
            self.listing.snapshot.clone(),
            &Resources::for_data(workspace.share(Self::INDEX) as u64),
        );
        let sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        let memory = workspace.share(Self::PENDING);
        let mut counts = Counts { sorter, pending: HashMap::new(), held: 0, memory, key: Vec::new() };
        let (mut passage, mut units, roles) = (Passage::default(), 0.., Arc::new(self.listing.roles.clone()));
        index.view_shard(shard, |view| {
            self.forms.receive_from(0, 0, |form| {
                let unit = units.next().expect("the range has no end");
                let visited = view.for_each(&form.whole_query(&roles), |occurrence| {
                    workspace.check()?;
                    counts.observe(unit, &form, occurrence, &mut passage).map(Flow::Continue)
                });
                visited.map(drop)
            })
        })?;
        counts.flush()?;
        counts.sorter.finish()
    }
}
