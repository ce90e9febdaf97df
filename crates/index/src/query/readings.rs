//! Which lemmas and tags the tokens of some words have, and which words the tokens of some lemmas.

use hashbrown::HashMap;
use mwu_runtime::Result;

use super::positions::{Flow, PositionSet};
use crate::store::shard::{Layer, layer};
use crate::{Index, TagId, View, WordId};

/// Tokens at more than one position in this many have most of a shard read.
const DENSE: usize = 1024;

impl Index {
    /// Calls `each` with a word, a lemma, a tag and a number of tokens that have all three, until all tokens are counted
    /// whose word, or by [`View::Lemmas`] whose lemma, is among `wanted`. The index must have tags, and the forms in view.
    ///
    /// It reads only those tokens, unless the index is a temporary one without a suffix array of its lemmas.
    pub fn for_each_reading(
        &self,
        by: View,
        wanted: &[WordId],
        mut each: impl FnMut(WordId, WordId, TagId, u64) -> Result<()>,
    ) -> Result<()> {
        let (snapshot, layers, key) =
            (self.snapshot(), [Layer::Words, Layer::Lemmas, Layer::Tags], usize::from(by == View::Lemmas));
        for shard in (0..self.shard_count()).filter(|_| !wanted.is_empty()) {
            self.check_cancelled()?;
            let kept = self.kept(shard)?;
            if kept.is_nothing() {
                continue;
            }
            let [words, lemmas, tags] = layers.map(|layer| snapshot.global_ids(shard, layer, 0));
            let global = [words?, lemmas?, tags?];
            let own: Vec<usize> =
                wanted.iter().filter_map(|id| global[key].binary_search(&id.0).ok()).collect();
            let [words, lemmas, tags] = layers.map(|layer| snapshot.open_layer(shard, layer));
            let files = [words?, lemmas?, tags?];
            let (starts, ids) = (files[key].column(layer::STARTS), files[key].column(layer::IDS));
            let ranges = own.iter().map(|&id| starts.between(id)).collect::<Result<Vec<_>>>()?;
            let count = ranges.iter().map(|range| range.len()).sum();
            let mut positions = PositionSet::new(count, ids.len());
            if files[key].columns() > layer::SUFFIXES {
                let suffixes = files[key].column(layer::SUFFIXES);
                ranges.into_iter().try_for_each(|range| positions.extend(&suffixes, range, ids.len()))?;
            } else if count > 0 {
                let (mut is_wanted, mut position) = (vec![false; global[key].len()], 0);
                own.iter().for_each(|&id| is_wanted[id] = true);
                ids.for_each(0..ids.len(), |id| {
                    if is_wanted.get(id) == Some(&true) {
                        positions.insert(position);
                    }
                    position += 1;
                    Ok(())
                })?;
            }
            let columns =
                files.each_ref().map(|file| file.column(layer::IDS).read_ahead(count > ids.len() / DENSE));
            let mut counts = HashMap::<[u32; 3], u64>::new();
            let _ = positions.in_order(|position| {
                let id = |at: usize| {
                    let id = global[at].get(columns[at].get(position)?).copied();
                    id.filter(|&id| id != 0).ok_or_else(|| columns[at].out_of_range())
                };
                if kept.has(position) {
                    *counts.entry([id(0)?, id(1)?, id(2)?]).or_default() += 1;
                }
                Ok(Flow::Continue(()))
            })?;
            for ([word, lemma, tag], count) in counts {
                each(WordId(word), WordId(lemma), self.tagset()?.of_entry(tag), count)?;
            }
        }
        Ok(())
    }
}
