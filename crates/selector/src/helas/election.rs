//! Scores a table of ngrams and runs GenLocalMaxs on it, a chunk at a time.
//!
//! `Gather` finds each part, sends its counts to the whole, and notes who must hear whose score. `Score`
//! works out the scores and sends them. A listed ngram that no score has beaten is elected.

use std::sync::Arc;

use mwu_index_core::ngrams::{Link, Linking, Links, Node, NodeId, PatternCounts, Table};
use mwu_index_core::{Mask, Snapshot};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Result, SpillWriter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::masks::{self, Role};
use crate::measures::{log_combined, mutual_expectation, part_beats_whole};

const GATHERED: &str = "gathered";
const SCORED: &str = "scored";

/// Something of the words, and the same of the tags.
type Layers<T> = [T; 2];
/// A bit for each α.
type Alphas = u32;

#[derive(Serialize, Deserialize)]
pub(super) struct Rules {
    pub snapshot: Arc<Snapshot>,
    pub alphas: Vec<f64>,
    pub window: usize,
    pub keep_punctuation: bool,
    pub roles: Vec<Role>,
}

impl Rules {
    #[inline]
    pub fn role(&self, mask: Mask) -> Role {
        self.roles[mask.index()]
    }

    fn all_alphas(&self) -> Alphas {
        Alphas::MAX >> (Alphas::BITS as usize - self.alphas.len())
    }

    /// The values of α at which an ngram with the logarithmic MEs `own` loses to `rival`.
    #[inline]
    fn losses(&self, own: Layers<f64>, rival: Layers<f64>, rival_is_part: bool) -> Alphas {
        self.alphas.iter().rev().fold(0, |losses, &alpha| {
            let [own, rival] = [own, rival].map(|[words, tags]| log_combined(words, tags, alpha));
            losses << 1
                | Alphas::from(if rival_is_part {
                    part_beats_whole(rival, own)
                } else {
                    !part_beats_whole(own, rival)
                })
        })
    }
}

/// An election that has been held, in scratch files.
#[derive(Serialize, Deserialize)]
pub(super) struct Election {
    pub rules: Arc<Rules>,
    pub table: Arc<Table>,
}

impl Election {
    pub fn hold(job: &Job, rules: Arc<Rules>, table: Arc<Table>) -> Result<Self> {
        let count_patterns =
            || PatternCounts::new(job, &rules.snapshot, &table, rules.window, rules.keep_punctuation);
        let patterns = rules.snapshot.is_tagged().then(count_patterns).transpose()?.map(Arc::new);
        let parts = |mask| masks::parts(mask).filter(|_| rules.role(mask) >= Role::Scored).collect();
        let parts: Vec<Vec<Mask>> = Mask::all(rules.window).map(parts).collect();
        table.join(job, &Linking { parts, by_tags: true, needs_payload: false }, |links| Gather {
            links,
            rules: rules.clone(),
            patterns: patterns.clone(),
        })?;
        let score = Score(Self { rules, table });
        job.run(&score, &score.0.table.sizes())?;
        job.discard(GATHERED, score.0.table.chunks())?;
        Ok(score.0)
    }

    /// Calls `each` with every ngram of a chunk that is elected at any α, with the logarithms of its MEs
    /// and the values of α that elect it.
    pub fn for_each_winner(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(&Node, Layers<f64>, Alphas) -> Result<()>,
    ) -> Result<()> {
        let chunks = self.table.chunks();
        let (mut standing, mut place) = (Vec::new(), vec![u32::MAX; self.table.len(chunk)]);
        workspace.spill(SCORED, chunk).read_records(chunks, |record| {
            place[record.take_u32() as usize] = standing.len() as u32;
            standing.push((take_scores(record), record.take_u32()));
            Ok(())
        })?;
        workspace.receive(SCORED, chunks, chunk, |_, record| {
            let (target, rival) = (record.take_u32(), take_scores(record));
            if let Some((own, wins)) = standing.get_mut(place[target as usize >> 1] as usize) {
                *wins &= !self.rules.losses(*own, rival, target & 1 == 1);
            }
            Ok(())
        })?;
        self.table.for_each(chunk, workspace, |node| {
            match standing.get(place[node.index as usize] as usize) {
                Some(&(scores, wins @ 1..)) => each(node, scores, wins),
                _ => Ok(()),
            }
        })
    }
}

fn put_scores(record: &mut Vec<u8>, scores: Layers<f64>) {
    scores.into_iter().for_each(|score| record.put_f64(score));
}

fn take_scores(record: &mut &[u8]) -> Layers<f64> {
    [record.take_f64(), record.take_f64()]
}

/// The streams that `Gather` writes for a chunk: counts of parts, and rivalries.
fn streams(chunk: usize) -> (usize, usize) {
    (2 * chunk, 2 * chunk + 1)
}

/// Has `from` send its scores to `to`.
#[inline]
fn note_rivalry(output: &mut SpillWriter, from: NodeId, to: NodeId, from_is_part: bool) -> Result<()> {
    output.put(streams(from.chunk).1, |record| {
        record.put_u32(from.index);
        record.put_u32(to.index << 1 | u32::from(from_is_part));
        record.put_var(to.chunk as u64);
    })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Gather {
    links: Links,
    rules: Arc<Rules>,
    patterns: Option<Arc<PatternCounts>>,
}

mwu_runtime::register!(Gather);

impl Stage for Gather {
    const STEP: &str = "Finding parts";
    const UNIT: &str = "ngrams";
    type Report = bool;

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<bool> {
        let (rules, table) = (&self.rules, self.links.table());
        let patterns =
            self.patterns.as_ref().map_or(Ok(vec![0]), |patterns| patterns.of_chunk(chunk, workspace))?;
        // Each ngram's count of words, its tag pattern and its mask.
        let mut nodes = Vec::with_capacity(table.len(chunk));
        let keep = |node: &Node| nodes.push((node.count, node.pattern as u32, node.ngram.mask));
        let Some(loaded) = self.links.load(chunk, workspace, keep)? else { return Ok(false) };
        let counts = |index: u32| [nodes[index as usize].0, patterns[nodes[index as usize].1 as usize]];

        let own = streams(table.chunks()).0;
        let mut output = workspace.exchange(GATHERED, chunk, own + 1)?;
        let mut sums = vec![[0; 2]; nodes.len()];
        let mut gather = |link: &Link| {
            let (part, counts) = (NodeId { chunk, index: link.part }, counts(link.part));
            if link.whole.chunk == chunk {
                add(&mut sums[link.whole.index as usize], counts);
            } else {
                output.put(streams(link.whole.chunk).0, |record| {
                    record.put_u32(link.whole.index);
                    counts.into_iter().for_each(|count| record.put_var(count));
                })?;
            }
            let part_role = rules.role(link.kept.shifted());
            if part_role == Role::Listed {
                note_rivalry(&mut output, link.whole, part, false)?;
            }
            if part_role >= Role::Scored && rules.role(link.whole_mask) == Role::Listed {
                note_rivalry(&mut output, part, link.whole, true)?;
            }
            Ok(())
        };
        loaded.for_each_link(|links| {
            std::hint::black_box(
                links.iter().fold(0, |prefetch, link| prefetch ^ nodes[link.part as usize].0),
            );
            links.iter().try_for_each(&mut gather)
        })?;
        for (index, &(.., mask)) in (0..).zip(&nodes).filter(|(_, node)| rules.role(node.2) >= Role::Scored) {
            output.put(own, |record| {
                record.put_u32(index);
                record.extend_from_slice(&mask.0.to_le_bytes());
                [counts(index), sums[index as usize]]
                    .as_flattened()
                    .iter()
                    .for_each(|&count| record.put_var(count));
            })?;
        }
        output.finish().map(|()| true)
    }
}

#[inline]
fn add(sums: &mut Layers<u64>, counts: Layers<u64>) {
    *sums = [sums[0] + counts[0], sums[1] + counts[1]];
}

fn take_counts(record: &mut &[u8]) -> Layers<u64> {
    [record.take_var(), record.take_var()]
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Score(Election);

mwu_runtime::register!(Score);

impl Stage for Score {
    const STEP: &str = "Scoring";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let Election { rules, table } = &self.0;
        let (chunks, total) = (table.chunks(), rules.snapshot.size(rules.keep_punctuation));
        // The sums of an ngram's parts, until the bits of its scores take their place.
        let mut cells = vec![[0; 2]; table.len(chunk)];
        workspace.receive(GATHERED, chunks, streams(chunk).0, |_, record| {
            add(&mut cells[record.take_u32() as usize], take_counts(record));
            Ok(())
        })?;
        let mut wins = vec![0; cells.len()];
        workspace.spill(GATHERED, chunk).read_records(streams(chunks).0, |record| {
            let (index, mask) = (record.take_u32() as usize, Mask(u16::from_le_bytes(record.take_array())));
            let (counts, mut sums) = (take_counts(record), take_counts(record));
            add(&mut sums, cells[index]);
            let log = |layer: usize| mutual_expectation(counts[layer], sums[layer], mask.slots(), total).ln();
            cells[index] = [log(0), if counts[1] > 0 { log(1) } else { 0.0 }].map(f64::to_bits);
            wins[index] = if rules.role(mask) == Role::Listed { rules.all_alphas() } else { 0 };
            Ok(())
        })?;

        let scores = |index: u32| cells[index as usize].map(f64::from_bits);
        let mut output = workspace.exchange(SCORED, chunk, chunks + 1)?;
        workspace.receive(GATHERED, chunks, streams(chunk).1, |_, record| {
            let (from, target, target_chunk) =
                (record.take_u32(), record.take_u32(), record.take_var() as usize);
            if target_chunk == chunk {
                wins[target as usize >> 1] &=
                    !rules.losses(scores(target >> 1), scores(from), target & 1 == 1);
                return Ok(());
            }
            output.put(target_chunk, |record| {
                record.put_u32(target);
                put_scores(record, scores(from));
            })
        })?;
        for (index, &wins) in (0..).zip(&wins).filter(|&(_, &wins)| wins != 0) {
            output.put(chunks, |record| {
                record.put_u32(index);
                put_scores(record, scores(index));
                record.put_u32(wins);
            })?;
        }
        output.finish()
    }
}
