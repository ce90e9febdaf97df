//! Brings together all that the lists say about each unit, by sorting their entries on its key.
//!
//! A record is a key, the source of the record, and a payload.

use mwu_corpus::Normaliser;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Error, Opt, Result, Sorter, Workspace, message};

use super::groups::Groups;
use super::key::{parts, unit_key};
use super::{Occurs, Standing};
use crate::{Decision, Entry, ListReader};

// The sources, in the order in which they must be seen.
const EXCLUDED: u8 = 0;
const GOLD: u8 = 1;
const LISTED: u8 = 2;
const PART_OF_GOLD: u8 = 3;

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
    pub fn new(sorter: Sorter, keep_case: bool, workspace: &'a Workspace) -> Self {
        Self { sorter, normaliser: Normaliser::new(keep_case), gold: Vec::new(), workspace }
    }

    fn push(&mut self, key: &str, source: u8, payload: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        self.workspace.check()?;
        self.sorter.push(|record| {
            record.put_bytes(key.as_bytes());
            record.push(source);
            payload(record);
        })
    }

    pub fn exclude(&mut self, mut list: ListReader) -> Result<()> {
        while let Some(entry) = list.next_entry()? {
            let key = unit_key(entry.unit.words(), &mut self.normaliser);
            self.push(&key, EXCLUDED, |_| ())?;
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
            let (key, number) = (unit_key(entry.unit.words(), &mut self.normaliser), self.gold.len() as u64);
            self.gold.push(GoldEntry { is_sought: occurs, first_row: NEVER });
            self.push(&key, GOLD, |record| record.put_var(number))?;
            if occurs {
                parts(&key)
                    .try_for_each(|part| self.push(part, PART_OF_GOLD, |record| record.put_var(number)))?;
            }
        }
        self.workspace.advance(entries.len() as u64);
        Ok(())
    }

    pub fn add_list(&mut self, mut list: ListReader) -> Result<()> {
        let mut row = 0;
        while let Some(entry) = list.next_entry()? {
            let key = unit_key(entry.unit.words(), &mut self.normaliser);
            self.push(&key, LISTED, |record| {
                record.put_u64(row);
                record.put_var(entry.unit.words().flatten().count() as u64);
                record.put_var(entry.freq.map_or(0, |freq| freq.saturating_add(1)));
                entry.tags.print(record);
            })?;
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
        let mut merge = sorter.into_merge(workspace)?;
        let mut unit = Gathered::default();
        while let Some(mut record) = merge.next_record()? {
            workspace.check()?;
            let key = record.take_bytes();
            if key != unit.key {
                unit.report(groups, ranking)?;
                unit = Gathered { key: key.to_owned(), ..Gathered::default() };
            }
            unit.add(record, &mut gold);
        }
        unit.report(groups, ranking)?;
        let mut rows: Vec<_> =
            gold.into_iter().filter(|entry| entry.is_sought).map(|entry| entry.first_row).collect();
        rows.sort_unstable();
        Ok(rows)
    }
}

impl Gathered {
    fn add(&mut self, mut record: &[u8], gold: &mut [GoldEntry]) {
        let mut find = |entry: usize, row: u64| gold[entry].first_row = gold[entry].first_row.min(row);
        match record.take_u8() {
            EXCLUDED => self.is_excluded = true,
            GOLD => {
                let entry = record.take_var() as usize;
                gold[entry].is_sought &= !self.is_excluded && self.sought.is_none();
                self.sought = self.sought.or(gold[entry].is_sought.then_some(entry));
                self.is_gold = true;
            }
            LISTED if !self.is_excluded => {
                let (row, length) = (record.take_u64(), record.take_var());
                if let Some(freq) = record.take_var().checked_sub(1) {
                    self.freq = Some(self.freq.unwrap_or(0).saturating_add(freq));
                }
                if self.row.is_none() {
                    (self.row, self.length, self.tags) = (Some(row), length, record.to_owned());
                    self.sought.into_iter().for_each(|entry| find(entry, row));
                }
            }
            PART_OF_GOLD if self.length > 1 => find(record.take_var() as usize, self.row.unwrap_or(NEVER)),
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
        ranking.push(|record| {
            record.put_u64(row);
            record.push(standing as u8);
        })
    }
}
