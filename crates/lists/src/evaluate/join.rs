//! Brings together all that the lists say about each unit, by sorting their entries on its key.
//!
//! A record is a key and a [`Fact`].

use mwu_corpus::Normaliser;
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{Error, Opt, Result, Sorter, Workspace, message};

use super::groups::Groups;
use super::key::{parts, unit_key};
use super::{Occurs, Ranked, Standing};
use crate::{Decision, Entry, ListReader};

/// What one list says of a unit. Facts sort in the order of these variants, in which they must be seen.
enum Fact<'a> {
    Excluded,
    Gold { entry: usize },
    Listed { row: u64, length: u64, freq: Option<u64>, tags: &'a [u8] },
    PartOfGold { entry: usize },
}

impl<'a> Fact<'a> {
    fn put(&self, record: &mut Vec<u8>) {
        match *self {
            Self::Excluded => record.push(0),
            Self::Gold { entry } => {
                record.push(1);
                record.put_var(entry as u64);
            }
            Self::Listed { row, length, freq, tags } => {
                record.push(2);
                record.put_u64(row);
                record.put_var(length);
                record.put_var(freq.map_or(0, |freq| freq.saturating_add(1)));
                record.extend_from_slice(tags);
            }
            Self::PartOfGold { entry } => {
                record.push(3);
                record.put_var(entry as u64);
            }
        }
    }

    fn of(mut record: &'a [u8]) -> Self {
        match record.take_u8() {
            0 => Self::Excluded,
            1 => Self::Gold { entry: record.take_var() as usize },
            2 => {
                let (row, length, freq) =
                    (record.take_u64(), record.take_var(), record.take_var().checked_sub(1));
                Self::Listed { row, length, freq, tags: record }
            }
            _ => Self::PartOfGold { entry: record.take_var() as usize },
        }
    }
}

/// About how many bytes of gold entries are looked up in the corpus at once.
const BATCH: usize = 256 << 10;
/// Stands for the row of a unit that is not listed.
const NEVER: u64 = u64::MAX;

/// What is held in memory for each entry of the gold.
#[derive(Clone, Copy)]
struct GoldEntry {
    /// Whether it counts towards recall: it occurs, is not excluded, and repeats no other that counts.
    is_sought: bool,
    /// The first row of the list that is the entry or a part of it.
    first_row: u64,
}

/// What is known so far about the unit at the head of the merge.
#[derive(Default)]
struct Gathered {
    key: Vec<u8>,
    is_excluded: bool,
    is_gold: bool,
    /// The gold entry that stands for it in recall.
    sought: Option<usize>,
    /// The first row that lists it, which gives its length and tags.
    row: Option<u64>,
    length: u64,
    tags: Vec<u8>,
    /// Over all rows.
    freq: Option<u64>,
}

pub(super) struct Join<'a> {
    sorter: Sorter,
    normaliser: Normaliser,
    gold: Vec<GoldEntry>,
    workspace: &'a Workspace,
}

impl<'a> Join<'a> {
    pub fn new(sorter: Sorter, normaliser: Normaliser, workspace: &'a Workspace) -> Self {
        Self { sorter, normaliser, gold: Vec::new(), workspace }
    }

    fn push(&mut self, key: &str, fact: Fact) -> Result<()> {
        self.workspace.check()?;
        self.sorter.push(|record| {
            record.put_bytes(key.as_bytes());
            fact.put(record);
        })
    }

    pub fn exclude(&mut self, mut list: ListReader) -> Result<()> {
        while let Some(entry) = list.next_entry()? {
            let key = unit_key(entry.unit.words(), &mut self.normaliser);
            self.push(&key, Fact::Excluded)?;
        }
        Ok(())
    }

    /// Holds at most `memory` bytes for the entries.
    pub fn add_gold(
        &mut self,
        mut list: ListReader,
        mut occurs: Option<Occurs>,
        memory: usize,
    ) -> Result<()> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(entry) = list.next_entry()? {
            if entry.decision != Decision::Accepted {
                continue;
            }
            // The vector may be twice as large as its contents.
            let held = self.gold.len() + batch.len();
            if 2 * held * size_of::<GoldEntry>() > memory {
                return Err(Error::capacity(message!(
                    "{}: the budget holds only {held} gold entries; raise {}",
                    list.name(),
                    Opt::Memory
                )));
            }
            bytes += entry.unit.words().map(|word| 32 + word.map_or(0, |word| word.len())).sum::<usize>();
            batch.push(entry);
            if bytes >= BATCH {
                self.add_batch(&std::mem::take(&mut batch), &mut occurs)?;
                bytes = 0;
            }
        }
        self.add_batch(&batch, &mut occurs)?;
        if self.gold.is_empty() {
            let problem = "the gold list has no accepted unit; write a unit a line, or accept some";
            return Err(Error::input(format!("{}: {problem}", list.name())));
        }
        Ok(())
    }

    fn add_batch(&mut self, entries: &[Entry], occurs: &mut Option<Occurs>) -> Result<()> {
        let occurring =
            occurs.as_mut().map_or_else(|| Ok(vec![true; entries.len()]), |occurs| occurs(entries))?;
        assert_eq!(occurring.len(), entries.len(), "`occurs` answers for each entry");
        for (entry, occurs) in entries.iter().zip(occurring) {
            let (key, number) = (unit_key(entry.unit.words(), &mut self.normaliser), self.gold.len());
            self.gold.push(GoldEntry { is_sought: occurs, first_row: NEVER });
            self.push(&key, Fact::Gold { entry: number })?;
            if occurs {
                parts(&key).try_for_each(|part| self.push(part, Fact::PartOfGold { entry: number }))?;
            }
        }
        self.workspace.advance(entries.len() as u64);
        Ok(())
    }

    pub fn add_list(&mut self, mut list: ListReader) -> Result<()> {
        let (mut row, mut tags) = (0, Vec::new());
        while let Some(entry) = list.next_entry()? {
            let key = unit_key(entry.unit.words(), &mut self.normaliser);
            let length = entry.unit.words().flatten().count() as u64;
            tags.clear();
            entry.tags.print(&mut tags);
            self.push(&key, Fact::Listed { row, length, freq: entry.freq, tags: &tags })?;
            row += 1;
            if row % 1024 == 0 {
                self.workspace.advance(1024);
            }
        }
        Ok(())
    }

    /// Gives each distinct listed unit to `groups`, and its row and [`Standing`] to `ranking`. Returns, for
    /// each sought gold unit, the first row that is it or a part of it, in rising order.
    pub fn finish(self, groups: &mut Groups, ranking: &mut Sorter) -> Result<Vec<u64>> {
        let Self { sorter, mut gold, workspace, .. } = self;
        let mut merge = sorter.into_merge()?;
        let mut unit = Gathered::default();
        while let Some(mut record) = merge.next_record()? {
            workspace.check()?;
            let key = record.take_bytes();
            if key != unit.key {
                unit.report(groups, ranking)?;
                unit = Gathered { key: key.to_owned(), ..Gathered::default() };
            }
            unit.add(Fact::of(record), &mut gold);
        }
        unit.report(groups, ranking)?;
        let mut rows: Vec<_> =
            gold.into_iter().filter(|entry| entry.is_sought).map(|entry| entry.first_row).collect();
        rows.sort_unstable();
        Ok(rows)
    }
}

impl Gathered {
    fn add(&mut self, fact: Fact, gold: &mut [GoldEntry]) {
        let mut find = |entry: usize, row: u64| gold[entry].first_row = gold[entry].first_row.min(row);
        match fact {
            Fact::Excluded => self.is_excluded = true,
            Fact::Gold { entry } => {
                gold[entry].is_sought &= !self.is_excluded && self.sought.is_none();
                self.sought = self.sought.or(gold[entry].is_sought.then_some(entry));
                self.is_gold = true;
            }
            Fact::Listed { row, length, freq, tags } if !self.is_excluded => {
                if let Some(freq) = freq {
                    self.freq = Some(self.freq.unwrap_or(0).saturating_add(freq));
                }
                if self.row.is_none() {
                    (self.row, self.length, self.tags) = (Some(row), length, tags.to_owned());
                    self.sought.into_iter().for_each(|entry| find(entry, row));
                }
            }
            Fact::PartOfGold { entry } if self.length > 1 => find(entry, self.row.unwrap_or(NEVER)),
            _ => {}
        }
    }

    fn report(&self, groups: &mut Groups, ranking: &mut Sorter) -> Result<()> {
        let Some(row) = self.row else { return Ok(()) };
        groups.add(self.freq, self.length, &self.tags, self.is_gold)?;
        let standing = match (self.sought, self.is_gold) {
            (Some(_), _) => Standing::Sought,
            (None, true) => Standing::Gold,
            (None, false) => Standing::Wrong,
        };
        ranking.push(|record| Ranked { row, standing }.put(record))
    }
}
