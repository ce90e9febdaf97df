//! Writes one layer of a shard: its dictionary, its ids, its suffix array and its mask indexes.

use libsais::SuffixArrayConstruction;
use mwu_runtime::Result;

use super::dictionary::{Sorted, write_strings};
use crate::store::file::FileWriter;

use crate::store::shard::layer::SAMPLE_STEP;

/// Mask indexes cover the ids that take more than one position in this many. The occurrences of any other
/// are few enough to check one by one.
const FREQUENT_SHARE: usize = 8192;
/// Mask indexes that are built in one pass, each taking up to four bytes a position.
const MASKS_AT_ONCE: usize = 3;
/// Few enough positions that the text around them stays in the nearest cache.
const BATCH: usize = 256;

/// Writes the columns that every layer starts with, and returns where each id's suffixes start.
pub(super) fn write_entries(file: &mut FileWriter, dictionary: &Sorted, ids: &[u32]) -> Result<Vec<u32>> {
    write_strings(file, dictionary.iter())?;
    let mut starts = vec![0; dictionary.iter().len() + 2];
    ids.iter().for_each(|&id| starts[id as usize + 1] += 1);
    accumulate(&mut starts);
    file.column(ids.len(), &starts).map(|()| starts)
}

/// Writes a layer with a mask index for each gap up to `gaps` words, and without those not even a suffix array.
pub(super) fn write(
    file: &mut FileWriter,
    dictionary: Sorted,
    mut ids: Vec<u32>,
    gaps: Option<usize>,
) -> Result<()> {
    let (entries, starts) = (dictionary.iter().len(), write_entries(file, &dictionary, &ids)?);
    let first_word = dictionary.first_word();
    file.column(entries, &ids)?;
    file.column(entries + 1, &[first_word])?;
    file.column(entries, &dictionary.hash_table())?;
    drop(dictionary);
    let Some(gaps) = gaps else { return Ok(()) };

    let mut suffixes = suffix_array(&mut ids, entries + 1);
    file.column(ids.len(), &suffixes)?;
    let second = |&suffix: &u32| ids.get(suffix as usize + 1).copied().unwrap_or(0);
    file.column(entries, &suffixes.iter().step_by(SAMPLE_STEP).map(second).collect::<Vec<_>>())?;

    if gaps == 0 {
        return Ok(());
    }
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
    for first in (1..=gaps).step_by(MASKS_AT_ONCE) {
        ranks.write_masks(file, first, gaps.min(first + MASKS_AT_ONCE - 1), &suffixes)?;
    }
    Ok(())
}

fn accumulate(counts: &mut [u32]) {
    (1..counts.len()).for_each(|index| counts[index] += counts[index - 1]);
}

/// The positions of `ids`, sorted by what follows each. The sort borrows `ids` and restores it.
fn suffix_array(ids: &mut [u32], alphabet: usize) -> Vec<u32> {
    // With room for six arrays of buckets, at the top and in its recursion, libsais takes its fastest path.
    let mut suffixes = vec![0u32; ids.len() * 3 / 2 + 6 * alphabet];
    let buffer = bytemuck::cast_slice_mut::<u32, i32>(&mut suffixes);
    // Its routines for narrow ids are faster still, that for two bytes once the text outweighs its fixed tables.
    let sorted = if alphabet <= 1 << 8 {
        let narrow: Vec<u8> = ids.iter().map(|&id| id as u8).collect();
        SuffixArrayConstruction::for_text(&narrow)
            .in_borrowed_buffer(buffer)
            .single_threaded()
            .run()
            .map(drop)
    } else if alphabet <= 1 << 16 && ids.len() >= 1 << 16 {
        let narrow: Vec<u16> = ids.iter().map(|&id| id as u16).collect();
        SuffixArrayConstruction::for_text(&narrow)
            .in_borrowed_buffer(buffer)
            .single_threaded()
            .run()
            .map(drop)
    } else {
        let ids = bytemuck::cast_slice_mut::<u32, i32>(ids);
        SuffixArrayConstruction::for_text_mut(ids)
            .in_borrowed_buffer(buffer)
            .single_threaded()
            .run()
            .map(drop)
    };
    sorted.expect("ids and positions fit 31 bits");
    suffixes.truncate(ids.len());
    suffixes
}

/// The text as the mask indexes see it. Each position holds the rank of its id among the frequent ones, and
/// above that a bit for each gap over which a mask index joins it to an earlier position.
struct Ranks {
    text: Vec<u32>,
    frequent: usize,
}

impl Ranks {
    const INFREQUENT: u32 = 0xfffe;
    const BOUNDARY: u32 = 0xffff;

    fn new(mut text: Vec<u32>, entries: usize, first_word: u32, frequent: &[u32]) -> Self {
        let mut ranks = vec![Self::INFREQUENT as u16; entries + 1];
        ranks[..first_word as usize].fill(Self::BOUNDARY as u16);
        (0..).zip(frequent).for_each(|(rank, &id)| ranks[id as usize] = rank);
        // Bit `gap` says that a frequent id stands `gap` words before the previous position.
        let mut behind = 0u32;
        for id in &mut text {
            let rank = u32::from(ranks[*id as usize]);
            let is_frequent = u32::from(rank < Self::INFREQUENT);
            *id = rank | (behind & is_frequent.wrapping_neg()) << 16;
            behind = (behind << 1 | is_frequent) & u32::from(rank != Self::BOUNDARY).wrapping_neg();
        }
        Self { text, frequent: frequent.len() }
    }

    /// Calls `each` with the rank and the position of every id that a mask index joins to one of `ends` over
    /// `gap` words. Which ones it joins cannot be predicted, so they are first picked without a branch.
    #[inline]
    fn joined(&self, ends: impl Iterator<Item = u32>, gap: usize, mut each: impl FnMut(usize, u32)) {
        let (mut picked, mut len) = ([0; BATCH], 0);
        for end in ends {
            picked[len % BATCH] = end;
            len += (self.text[end as usize] >> (16 + gap) & 1) as usize;
        }
        for start in picked[..len].iter().map(|end| end - gap as u32 - 1) {
            each(self.text[start as usize] as u16 as usize, start);
        }
    }

    /// Walking the suffixes in order, and stepping back over the gap, fills each bucket already sorted.
    fn write_masks(&self, file: &mut FileWriter, first: usize, last: usize, suffixes: &[u32]) -> Result<()> {
        let (mut starts, len) = (vec![vec![0; self.frequent + 1]; last - first + 1], self.text.len() as u32);
        for (gap, starts) in (first..).zip(&mut starts) {
            for batch in (0..len).step_by(BATCH) {
                self.joined(batch..len.min(batch + BATCH as u32), gap, |rank, _| starts[rank + 1] += 1);
            }
            accumulate(starts);
        }
        let mut next = starts.clone();
        let mut positions: Vec<Vec<u32>> =
            starts.iter().map(|starts| vec![0; starts[self.frequent] as usize]).collect();
        for batch in suffixes.chunks(BATCH) {
            std::hint::black_box(
                batch.iter().fold(0, |prefetch, &suffix| prefetch ^ self.text[suffix as usize]),
            );
            for ((gap, next), positions) in (first..).zip(&mut next).zip(&mut positions) {
                self.joined(batch.iter().copied(), gap, |rank, start| {
                    positions[next[rank] as usize] = start;
                    next[rank] += 1;
                });
            }
        }
        starts.iter().zip(&positions).try_for_each(|(starts, positions)| {
            file.column(self.text.len(), starts)?;
            file.column(self.text.len(), positions)
        })
    }
}
