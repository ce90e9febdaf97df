//! Sorts records of which only the first few may be wanted.

use std::collections::BinaryHeap;

use mwu_runtime::{Merge, Result, Sorter, Workspace};

/// What a record in the heap takes beside its bytes.
const BOOKKEEPING: usize = 64;

/// Keeps the least records in a heap, and so writes nothing. If they outgrow its memory, it sorts all that follow.
pub(crate) struct Shortlist {
    /// How many are wanted, as long as the heap holds them.
    wanted: Option<u64>,
    heap: BinaryHeap<Box<[u8]>>,
    bytes: usize,
    memory: usize,
    sorter: Sorter,
}

mwu_runtime::shares!(Shortlist { HEAP = 1 / 4, SORTER = 3 / 4 });

impl Shortlist {
    pub fn new(workspace: &Workspace, wanted: Option<u64>) -> Self {
        let sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        Self { wanted, heap: BinaryHeap::new(), bytes: 0, memory: workspace.share(Self::HEAP), sorter }
    }

    /// The record, if there is one yet, after which none is wanted.
    pub fn last(&self) -> Option<&[u8]> {
        self.heap.peek().filter(|_| self.wanted == Some(self.heap.len() as u64)).map(|last| &**last)
    }

    pub fn push(&mut self, record: &[u8]) -> Result<()> {
        if self.wanted.is_none() {
            return self.sorter.push(|bytes| bytes.extend_from_slice(record));
        }
        match self.last() {
            Some(last) if record >= last => return Ok(()),
            Some(_) => self.bytes -= self.heap.pop().map_or(0, |last| last.len() + BOOKKEEPING),
            None => {}
        }
        self.bytes += record.len() + BOOKKEEPING;
        self.heap.push(record.into());
        if self.bytes > self.memory { self.empty_heap() } else { Ok(()) }
    }

    fn empty_heap(&mut self) -> Result<()> {
        self.wanted = None;
        std::mem::take(&mut self.heap).into_iter().try_for_each(|record| self.push(&record))
    }

    /// The wanted records in order, and perhaps more after them.
    pub fn into_merge(mut self) -> Result<Merge> {
        self.empty_heap()?;
        self.sorter.into_merge()
    }
}

#[cfg(test)]
mod tests {
    use mwu_runtime::{Job, Resources};

    use super::*;

    #[test]
    fn the_first_records_are_right_whether_or_not_the_heap_holds_them() {
        let resources = Resources { task_memory: Some(8000), ..Resources::default() };
        let job = Job::new(&resources, &std::env::temp_dir()).unwrap();
        for (wanted, stays_in_heap) in [(10, true), (500, false)] {
            let mut shortlist = Shortlist::new(job.workspace(), Some(wanted));
            (0..1009u64).for_each(|number| shortlist.push(&(number * 300 % 1009).to_be_bytes()).unwrap());
            assert_eq!(shortlist.last().is_some(), stays_in_heap);
            let mut merge = shortlist.into_merge().unwrap();
            (0..wanted)
                .for_each(|number| assert_eq!(merge.next_record().unwrap().unwrap(), number.to_be_bytes()));
        }
    }
}
