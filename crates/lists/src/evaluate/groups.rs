//! Precision by frequency band, length and tag pattern.

use std::cmp::Reverse;

use mwu_runtime::{Result, Sorter, Workspace};

use super::{Breakdown, Group, Tally};

/// The least value of each band.
const FREQ_BANDS: &[u64] = &[0, 1, 2, 3, 10, 30, 100];
const LENGTH_BANDS: &[u64] = &[1, 2, 3, 4, 5, 6, 7];
/// How many of the commonest tag patterns get a group of their own.
const PATTERNS: usize = 15;

struct Bands {
    by: Breakdown,
    starts: &'static [u64],
    tallies: Vec<Tally>,
}

impl Bands {
    fn new(by: Breakdown, starts: &'static [u64]) -> Self {
        Self { by, starts, tallies: vec![Tally::default(); starts.len()] }
    }

    fn add(&mut self, value: u64, is_gold: bool) {
        self.tallies[self.starts.partition_point(|&start| start <= value) - 1].add(is_gold);
    }

    fn groups(&self) -> impl Iterator<Item = Group> {
        self.starts.iter().zip(&self.tallies).enumerate().map(|(at, (start, &tally))| {
            // A spreadsheet would read "3-9" as a date.
            let name = match self.starts.get(at + 1).map(|next| next - 1) {
                None => format!("{start} or more"),
                Some(end) if end == *start => start.to_string(),
                Some(end) => format!("{start} to {end}"),
            };
            Group { by: self.by, name, tally }
        })
    }
}

pub(super) struct Groups {
    freq: Bands,
    length: Bands,
    /// A list may have nearly as many patterns as units, so they are counted by sorting.
    patterns: Sorter,
}

impl Groups {
    pub fn new(patterns: Sorter) -> Self {
        let freq = Bands::new(Breakdown::Freq, FREQ_BANDS);
        Self { freq, length: Bands::new(Breakdown::Length, LENGTH_BANDS), patterns }
    }

    pub fn add(&mut self, freq: Option<u64>, length: u64, tags: &[u8], is_gold: bool) -> Result<()> {
        if let Some(freq) = freq {
            self.freq.add(freq, is_gold);
        }
        self.length.add(length, is_gold);
        if tags.is_empty() {
            return Ok(());
        }
        self.patterns.push(|record| record.extend(tags.iter().chain(&[0, u8::from(is_gold)])))
    }

    pub fn finish(self, workspace: &Workspace) -> Result<Vec<Group>> {
        let mut merge = self.patterns.into_merge()?;
        let (mut commonest, mut other) = (Vec::<Group>::new(), Tally::default());
        let mut keep_commonest = |groups: &mut Vec<Group>| {
            groups.sort_by_key(|group| Reverse(group.tally.units));
            for Group { tally, .. } in groups.drain(PATTERNS.min(groups.len())..) {
                other = Tally { units: other.units + tally.units, correct: other.correct + tally.correct };
            }
        };
        while let Some([tags @ .., _, is_gold]) = merge.next_record()? {
            workspace.check()?;
            if commonest.last().is_none_or(|group| group.name.as_bytes() != tags) {
                keep_commonest(&mut commonest);
                let name = String::from_utf8_lossy(tags).into_owned();
                commonest.push(Group { by: Breakdown::Tags, name, tally: Tally::default() });
            }
            commonest.last_mut().expect("the pattern has a group").tally.add(*is_gold == 1);
        }
        keep_commonest(&mut commonest);
        commonest.push(Group { by: Breakdown::Tags, name: "(other)".into(), tally: other });
        let groups = self.freq.groups().chain(self.length.groups()).chain(commonest);
        Ok(groups.filter(|group| group.tally.units > 0).collect())
    }
}
