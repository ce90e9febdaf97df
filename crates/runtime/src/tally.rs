//! Counting of keys in a fixed amount of memory.

use hashbrown::HashMap;

use crate::bytes::{Put, Take};
use crate::{Result, Sorter, Workspace};

/// Up to this many keys are searched one by one. Most tallies never hold more.
const FEW: usize = 8;

/// Counts keys of `N` bytes. It is empty again after [`drain`](Self::drain), and cheap to reuse.
pub struct Tally<const N: usize> {
    workspace: Workspace,
    memory: usize,
    few: Vec<([u8; N], u64)>,
    many: HashMap<[u8; N], u64>,
    spilled: Option<Sorter>,
}

impl<const N: usize> Tally<N> {
    pub fn new(workspace: &Workspace, memory: usize) -> Self {
        Self { workspace: workspace.clone(), memory, few: Vec::new(), many: HashMap::new(), spilled: None }
    }

    #[inline]
    pub fn add(&mut self, key: [u8; N]) -> Result<()> {
        self.add_many(key, 1)
    }

    #[inline]
    pub fn add_many(&mut self, key: [u8; N], count: u64) -> Result<()> {
        if self.many.is_empty() {
            match self.few.iter_mut().find(|entry| entry.0 == key) {
                Some(entry) => entry.1 += count,
                None => self.few.push((key, count)),
            }
            if self.few.len() > FEW {
                self.many.extend(self.few.drain(..));
            }
        } else {
            *self.many.entry(key).or_insert(0) += count;
            // A table that doubles holds over three times its entries for a moment; the sorter has half.
            if self.many.len() * (N + 8) * 8 > self.memory {
                self.spill()?;
            }
        }
        Ok(())
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let sorter = self.spilled.get_or_insert_with(|| Sorter::new(&self.workspace, self.memory / 2));
        self.few.drain(..).chain(self.many.drain()).try_for_each(|(key, count)| {
            sorter.push(|record| {
                record.extend_from_slice(&key);
                record.put_var(count);
            })
        })
    }

    /// Calls `each` with every key counted `least` times or more, and its count, in the order of the keys.
    #[inline]
    pub fn drain(&mut self, least: u64, mut each: impl FnMut(&[u8; N], u64) -> Result<()>) -> Result<()> {
        if self.spilled.is_some() {
            return self
                .drain_spilled(&mut |key, count| if count >= least { each(key, count) } else { Ok(()) });
        }
        if !self.many.is_empty() {
            self.few.extend(self.many.drain());
            // Draining takes as long as the table is large, and most tallies are small.
            self.many.shrink_to(256);
        }
        self.few.retain(|&(_, count)| count >= least);
        self.few.sort_unstable_by_key(|entry| entry.0);
        self.few.drain(..).try_for_each(|(key, count)| each(&key, count))
    }

    #[cold]
    fn drain_spilled(&mut self, each: &mut dyn FnMut(&[u8; N], u64) -> Result<()>) -> Result<()> {
        self.spill()?;
        self.many = HashMap::new();
        let mut merge = self.spilled.take().expect("just spilled").into_merge()?;
        let mut current: Option<([u8; N], u64)> = None;
        while let Some(mut record) = merge.next_record()? {
            let (key, count) = (record.take_array(), record.take_var());
            match &mut current {
                Some(entry) if entry.0 == key => entry.1 += count,
                _ => current.replace((key, count)).map_or(Ok(()), |(key, count)| each(&key, count))?,
            }
        }
        current.map_or(Ok(()), |(key, count)| each(&key, count))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{Job, Resources};

    #[test]
    fn counts_the_same_in_any_memory() {
        let folder = tempfile::tempdir().unwrap();
        let job = Job::new(&Resources::default(), folder.path()).unwrap();
        let mut random = fastrand::Rng::with_seed(2);
        for (memory, distinct) in [(800, 3), (800, 500), (1 << 20, 500)] {
            let (mut tally, mut expected) = (Tally::new(job.workspace(), memory), BTreeMap::new());
            for _ in 0..2000 {
                let key = random.u16(..distinct).to_be_bytes();
                tally.add(key).unwrap();
                *expected.entry(key).or_insert(0) += 1;
            }
            let mut found = Vec::new();
            let collect = |key: &[u8; 2], count| {
                found.push((*key, count));
                Ok(())
            };
            tally.drain(1, collect).unwrap();
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
