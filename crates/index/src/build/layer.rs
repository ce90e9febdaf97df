//! Writes one layer of a shard: its dictionary, its ids, its suffix array and its mask indexes.

use libsais::SuffixArrayConstruction;
use mwu_runtime::Result;

use super::dictionary::{Dictionary, write_strings};
use crate::store::file::FileWriter;
use crate::store::shard::Layer;

/// Mask indexes cover the ids that take more than one position in this many. The occurrences of any other
/// are few enough to check one by one.
const FREQUENT_SHARE: usize = 8192;
/// Mask indexes that are built in one pass, each taking up to four bytes a position.
const MASKS_AT_ONCE: usize = 3;

pub(super) fn write(
    file: &mut FileWriter,
    layer: Layer,
    dictionary: Dictionary,
    mut ids: Vec<u32>,
) -> Result<()> {
    let entries = dictionary.len();
    let dictionary = dictionary.sort(&mut ids);
    write_strings(file, dictionary.iter())?;
    let mut starts = vec![0; entries + 2];
    ids.iter().for_each(|&id| starts[id as usize + 1] += 1);
    accumulate(&mut starts);
    file.column(ids.len(), &starts)?;
    if layer == Layer::Spellings {
        // Where every token is written as its word, there is nothing to say.
        return file.column(entries, if entries == 0 { &[] } else { &ids });
    }
    let first_word = dictionary.first_word();
    file.column(entries, &ids)?;
    file.column(entries + 1, &[first_word])?;
    file.column(entries, &dictionary.hash_table())?;
    drop(dictionary);

    let mut suffixes = suffix_array(&mut ids);
    file.column(ids.len(), &suffixes)?;

    let bucket = |id: u32| starts[id as usize] as usize..starts[id as usize + 1] as usize;
    let frequent: Vec<u32> =
        (first_word..=entries as u32).filter(|&id| bucket(id).len() > ids.len() / FREQUENT_SHARE).collect();
    file.column(entries, &frequent)?;
    let mut kept = 0;
    for &id in &frequent {
        suffixes.copy_within(bucket(id), kept);
        kept += bucket(id).len();
    }
    suffixes.truncate(kept);
    suffixes.shrink_to_fit();
    let ranks = Ranks::new(ids, entries, first_word, &frequent);
    for first in (1..=layer.gaps()).step_by(MASKS_AT_ONCE) {
        ranks.write_masks(file, first, layer.gaps().min(first + MASKS_AT_ONCE - 1), &suffixes)?;
    }
    Ok(())
}

fn accumulate(counts: &mut [u32]) {
    (1..counts.len()).for_each(|index| counts[index] += counts[index - 1]);
}

/// The positions of `ids`, sorted by what follows each. The sort borrows `ids` and restores it.
fn suffix_array(ids: &mut [u32]) -> Vec<u32> {
    let mut suffixes = vec![0u32; ids.len()];
    SuffixArrayConstruction::for_text_mut(bytemuck::cast_slice_mut::<u32, i32>(ids))
        .in_borrowed_buffer(bytemuck::cast_slice_mut::<u32, i32>(&mut suffixes))
        .single_threaded()
        .run()
        .expect("ids and positions fit 31 bits");
    suffixes
}

/// The text as a mask index sees it: each frequent id as its rank, and all else as one of two values.
struct Ranks {
    text: Vec<u16>,
    frequent: usize,
}

impl Ranks {
    const INFREQUENT: u16 = u16::MAX - 1;
    const BOUNDARY: u16 = u16::MAX;

    fn new(ids: Vec<u32>, entries: usize, first_word: u32, frequent: &[u32]) -> Self {
        let mut rank = vec![Self::INFREQUENT; entries + 1];
        rank[..first_word as usize].fill(Self::BOUNDARY);
        (0..).zip(frequent).for_each(|(place, &id)| rank[id as usize] = place);
        Self { text: ids.iter().map(|&id| rank[id as usize]).collect(), frequent: frequent.len() }
    }

    /// Calls `each` with the gap, the rank and the position of every frequent id that stands `first` to
    /// `last` words before the one before `position`.
    #[inline]
    fn look_back(
        &self,
        position: usize,
        first: usize,
        last: usize,
        mut each: impl FnMut(usize, usize, usize),
    ) {
        for (gap, start) in (0..=last).zip((0..position).rev()) {
            match self.text[start] {
                Self::BOUNDARY => return,
                rank if gap >= first && rank != Self::INFREQUENT => each(gap - first, rank.into(), start),
                _ => {}
            }
        }
    }

    /// Walking the suffixes in order, and stepping back over the gap, fills each bucket already sorted.
    fn write_masks(&self, file: &mut FileWriter, first: usize, last: usize, suffixes: &[u32]) -> Result<()> {
        let mut starts = vec![vec![0; self.frequent + 1]; last - first + 1];
        for position in (0..self.text.len()).filter(|&position| self.text[position] < Self::INFREQUENT) {
            self.look_back(position, first, last, |mask, rank, _| starts[mask][rank + 1] += 1);
        }
        starts.iter_mut().for_each(|starts| accumulate(starts));
        let mut next = starts.clone();
        let mut positions: Vec<Vec<u32>> =
            starts.iter().map(|starts| vec![0; starts[self.frequent] as usize]).collect();
        for &suffix in suffixes {
            self.look_back(suffix as usize, first, last, |mask, rank, position| {
                positions[mask][next[mask][rank] as usize] = position as u32;
                next[mask][rank] += 1;
            });
        }
        starts.iter().zip(&positions).try_for_each(|(starts, positions)| {
            file.column(self.text.len(), starts)?;
            file.column(self.text.len(), positions)
        })
    }
}
