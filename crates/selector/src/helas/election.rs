//! Scores a table of ngrams and runs GenLocalMaxs on it, a chunk at a time.
//!
//! `Gather` finds each part, sends its counts to the whole, and notes who must hear whose score. `Score`
//! works out the scores and sends them. A listed ngram that no score has beaten is elected.

use std::sync::Arc;

use mwu_index_core::ngrams::{Link, Linking, Links, Loaded, Node, NodeId, PatternCounts, Table};
use mwu_index_core::{Mask, Snapshot};
use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{ByHand, Exchange, Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::masks::{self, Role};
use crate::measures::{log_combined, mutual_expectation, part_beats_whole};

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

/// The counts of one part of an ngram in the receiving chunk.
struct PartCounts {
    whole: u32,
    counts: Layers<u64>,
}

impl Packed for PartCounts {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.whole);
        self.counts.into_iter().for_each(|count| record.put_var(count));
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        Self { whole: record.take_u32(), counts: [record.take_var(), record.take_var()] }
    }
}

/// An ngram that needs a score.
struct Unscored {
    index: u32,
    mask: Mask,
    counts: Layers<u64>,
    /// The sums of the counts of those of its parts that are in its own chunk.
    sums: Layers<u64>,
}

impl Packed for Unscored {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.index);
        record.extend_from_slice(&self.mask.0.to_le_bytes());
        [self.counts, self.sums].as_flattened().iter().for_each(|&count| record.put_var(count));
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let (index, mask) = (record.take_u32(), Mask(u16::from_le_bytes(record.take_array())));
        Self {
            index,
            mask,
            counts: [record.take_var(), record.take_var()],
            sums: [record.take_var(), record.take_var()],
        }
    }
}

/// Has an ngram of the receiving chunk send its scores to another.
struct Rivalry {
    rival: u32,
    target: NodeId,
    rival_is_part: bool,
}

impl Packed for Rivalry {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.rival);
        record.put_u32(self.target.index << 1 | u32::from(self.rival_is_part));
        record.put_var(self.target.chunk as u64);
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let (rival, target, chunk) = (record.take_u32(), record.take_u32(), record.take_var() as usize);
        Self { rival, target: NodeId { chunk, index: target >> 1 }, rival_is_part: target & 1 == 1 }
    }
}

/// The scores of a rival of an ngram in the receiving chunk.
struct Challenge {
    target: u32,
    rival: Layers<f64>,
    rival_is_part: bool,
}

impl Packed for Challenge {
    #[inline]
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u32(self.target << 1 | u32::from(self.rival_is_part));
        self.rival.into_iter().for_each(|score| record.put_f64(score));
    }

    #[inline]
    fn take(record: &mut &[u8]) -> Self {
        let (target, rival) = (record.take_u32(), [record.take_f64(), record.take_f64()]);
        Self { target: target >> 1, rival, rival_is_part: target & 1 == 1 }
    }
}

/// A listed ngram that no rival in its own chunk has beaten at every α.
#[derive(Serialize, Deserialize)]
struct Standing {
    index: u32,
    scores: Layers<f64>,
    wins: Alphas,
}

/// An election that has been held.
#[derive(Serialize, Deserialize)]
pub(super) struct Election {
    pub rules: Arc<Rules>,
    pub table: Arc<Table>,
    standing: Exchange<Standing>,
    challenges: Exchange<Challenge, ByHand>,
}

mwu_runtime::shares!(Election { CHUNK = Table, STANDING = 1 / 3 });

impl Election {
    pub fn hold(job: &Job, rules: Arc<Rules>, table: Arc<Table>) -> Result<Self> {
        let count_patterns =
            || PatternCounts::new(job, &rules.snapshot, &table, rules.window, rules.keep_punctuation);
        let patterns = rules.snapshot.is_tagged().then(count_patterns).transpose()?.map(Arc::new);
        let parts = |mask| masks::parts(mask).filter(|_| rules.role(mask) >= Role::Scored).collect();
        let parts: Vec<Vec<Mask>> = Mask::all(rules.window).map(parts).collect();
        let (workspace, chunks) = (job.workspace(), table.chunks());
        let gather = |links| Gather {
            links,
            rules: rules.clone(),
            patterns: patterns.clone(),
            gathered: Gathered {
                part_counts: Exchange::new(workspace, chunks, chunks),
                unscored: Exchange::new(workspace, chunks, 1),
                rivalries: Exchange::new(workspace, chunks, chunks),
            },
        };
        let gathered =
            table.join(job, &Linking { parts, by_tags: true, needs_payload: false }, gather)?.gathered;
        let (standing, challenges) =
            (Exchange::new(workspace, chunks, 1), Exchange::new(workspace, chunks, chunks));
        let score = Score { gathered, election: Self { rules, table, standing, challenges } };
        job.run(&score, &score.election.table.sizes())?;
        Ok(score.election)
    }

    /// Calls `each` with every ngram of a chunk that is elected at any α, with the logarithms of its MEs
    /// and the values of α that elect it.
    pub fn for_each_winner(
        &self,
        chunk: usize,
        workspace: &Workspace,
        mut each: impl FnMut(&Node, Layers<f64>, Alphas) -> Result<()>,
    ) -> Result<()> {
        let (mut standing, mut place) = (Vec::new(), vec![u32::MAX; self.table.len(chunk)]);
        self.standing.receive_from(chunk, 0, |ngram| {
            place[ngram.index as usize] = standing.len() as u32;
            standing.push(ngram);
            Ok(())
        })?;
        self.challenges.receive(chunk, workspace, |_, Challenge { target, rival, rival_is_part }| {
            if let Some(own) = standing.get_mut(place[target as usize] as usize) {
                own.wins &= !self.rules.losses(own.scores, rival, rival_is_part);
            }
            Ok(())
        })?;
        self.table.for_each(chunk, |node| match standing.get(place[node.index as usize] as usize) {
            Some(&Standing { scores, wins: wins @ 1.., .. }) => each(node, scores, wins),
            _ => Ok(()),
        })
    }
}

/// What `Gather` hands on to `Score`.
#[derive(Serialize, Deserialize)]
struct Gathered {
    part_counts: Exchange<PartCounts, ByHand>,
    unscored: Exchange<Unscored, ByHand>,
    rivalries: Exchange<Rivalry, ByHand>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Gather {
    links: Links,
    rules: Arc<Rules>,
    patterns: Option<Arc<PatternCounts>>,
    gathered: Gathered,
}

mwu_runtime::register!(Gather);
mwu_runtime::shares!(Gather {
    LINKS = Loaded,
    /// The counts of each ngram and each tag pattern, and the sums of each ngram's parts.
    COUNTS = 1 / 5,
    PART_COUNTS = 1 / 16,
    RIVALRIES = 1 / 16,
    UNSCORED = 1 / 64,
});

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

        let mut part_counts = self.gathered.part_counts.sender(chunk, Self::PART_COUNTS, workspace)?;
        let mut rivalries = self.gathered.rivalries.sender(chunk, Self::RIVALRIES, workspace)?;
        let mut sums = vec![[0; 2]; nodes.len()];
        let mut gather = |link: &Link| {
            let (part, counts) = (NodeId { chunk, index: link.part }, counts(link.part));
            if link.whole.chunk == chunk {
                add(&mut sums[link.whole.index as usize], counts);
            } else {
                part_counts.send(link.whole.chunk, &PartCounts { whole: link.whole.index, counts })?;
            }
            let part_role = rules.role(link.kept.shifted());
            if part_role == Role::Listed {
                rivalries.send(
                    link.whole.chunk,
                    &Rivalry { rival: link.whole.index, target: part, rival_is_part: false },
                )?;
            }
            if part_role >= Role::Scored && rules.role(link.whole_mask) == Role::Listed {
                rivalries
                    .send(chunk, &Rivalry { rival: part.index, target: link.whole, rival_is_part: true })?;
            }
            Ok(())
        };
        loaded.for_each_link(|links| {
            std::hint::black_box(
                links.iter().fold(0, |prefetch, link| prefetch ^ nodes[link.part as usize].0),
            );
            links.iter().try_for_each(&mut gather)
        })?;
        part_counts.finish()?;
        rivalries.finish()?;
        let mut unscored = self.gathered.unscored.sender(chunk, Self::UNSCORED, workspace)?;
        for (index, &(.., mask)) in (0..).zip(&nodes).filter(|(_, node)| rules.role(node.2) >= Role::Scored) {
            unscored.send(0, &Unscored { index, mask, counts: counts(index), sums: sums[index as usize] })?;
        }
        unscored.finish().map(|()| true)
    }
}

#[inline]
fn add(sums: &mut Layers<u64>, counts: Layers<u64>) {
    *sums = [sums[0] + counts[0], sums[1] + counts[1]];
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Score {
    gathered: Gathered,
    election: Election,
}

mwu_runtime::register!(Score);
mwu_runtime::shares!(Score { SCORES = 1 / 8, CHALLENGES = 1 / 8, STANDING = 1 / 64 });

impl Stage for Score {
    const STEP: &str = "Scoring";
    const UNIT: &str = "ngrams";
    type Report = ();

    fn run(&self, chunk: usize, workspace: &Workspace) -> Result<()> {
        let Self { gathered, election: Election { rules, table, standing, challenges } } = self;
        let total = rules.snapshot.size(rules.keep_punctuation);
        // The sums of an ngram's parts, until the bits of its scores take their place.
        let mut cells = vec![[0; 2]; table.len(chunk)];
        gathered.part_counts.receive(chunk, workspace, |_, PartCounts { whole, counts }| {
            add(&mut cells[whole as usize], counts);
            Ok(())
        })?;
        let mut wins = vec![0; cells.len()];
        gathered.unscored.receive_from(chunk, 0, |Unscored { index, mask, counts, mut sums }| {
            let index = index as usize;
            add(&mut sums, cells[index]);
            let log = |layer: usize| mutual_expectation(counts[layer], sums[layer], mask.slots(), total).ln();
            cells[index] = [log(0), if counts[1] > 0 { log(1) } else { 0.0 }].map(f64::to_bits);
            wins[index] = if rules.role(mask) == Role::Listed { rules.all_alphas() } else { 0 };
            Ok(())
        })?;

        let scores = |index: u32| cells[index as usize].map(f64::from_bits);
        let mut output = challenges.sender(chunk, Self::CHALLENGES, workspace)?;
        gathered.rivalries.receive(chunk, workspace, |_, Rivalry { rival, target, rival_is_part }| {
            if target.chunk == chunk {
                wins[target.index as usize] &=
                    !rules.losses(scores(target.index), scores(rival), rival_is_part);
                return Ok(());
            }
            output
                .send(target.chunk, &Challenge { target: target.index, rival: scores(rival), rival_is_part })
        })?;
        output.finish()?;
        let mut output = standing.sender(chunk, Self::STANDING, workspace)?;
        for (index, &wins) in (0..).zip(&wins).filter(|&(_, &wins)| wins != 0) {
            output.send(0, &Standing { index, scores: scores(index), wins })?;
        }
        output.finish()
    }
}
