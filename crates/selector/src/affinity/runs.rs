//! Follows bonds through the text. A run belongs to the shard in which it starts.

use mwu_runtime::{ByHand, Exchange, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::Text;
use super::bonds::Bonds;
use super::units::{CountedRun, MAX_WORDS, Run, RunWriter};

#[derive(Serialize, Deserialize)]
pub(super) struct FindRuns {
    pub bonds: Bonds,
    pub runs: Exchange<CountedRun<'static>, ByHand>,
}

mwu_runtime::register!(FindRuns);
mwu_runtime::shares!(FindRuns { TEXT = Text, pub BONDS = 1 / 2, OUTPUT = RunWriter });

impl Stage for FindRuns {
    const STEP: &str = "Finding runs";
    const UNIT: &str = "tokens";
    /// The number of runs that were too long.
    type Report = u64;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<u64> {
        let output = RunWriter::new(&self.bonds.plan, &self.runs, shard, workspace)?;
        let mut walk = Walk {
            bonds: &self.bonds,
            workspace,
            output,
            run: Run::default(),
            is_skipping: false,
            overlong: 0,
        };
        walk.through(shard, true)?;
        for next in shard + 1..self.bonds.shards() {
            if walk.run.words.is_empty() {
                break;
            }
            walk.through(next, false)?;
        }
        walk.output.finish().map(|()| walk.overlong)
    }
}

struct Walk<'a> {
    bonds: &'a Bonds,
    workspace: &'a Workspace,
    output: RunWriter<'a>,
    /// The words so far that are bonded to the next.
    run: Run,
    /// Whether the walk is in a run that an earlier shard owns, or that is too long.
    is_skipping: bool,
    overlong: u64,
}

impl Walk<'_> {
    /// Walks all of the task's own shard, or as much of a later one as the open run covers.
    fn through(&mut self, shard: usize, is_own: bool) -> Result<()> {
        let mut text = self.bonds.plan.open(shard)?;
        for number in 0.. {
            let Some(piece) = text.next_piece()? else { break };
            let bonds = self.bonds.of_piece(shard, number, self.workspace)?;
            let bond_after = |at: usize| bonds.get(&text.neighbours(at)?).copied();
            if is_own && number == 0 {
                self.is_skipping = bond_after(piece.start - 1).is_some();
            }
            for at in piece {
                let bond = bond_after(at);
                if self.is_skipping {
                    self.is_skipping = bond.is_some();
                } else if bond.is_some() || !self.run.words.is_empty() {
                    self.run.words.push(text.words[at]);
                    self.run.tags.push(text.tags[at]);
                    self.follow(bond)?;
                }
                if !is_own && self.run.words.is_empty() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Goes on from the last word of the run, which has `bond` with the next word.
    fn follow(&mut self, bond: Option<f64>) -> Result<()> {
        match bond {
            Some(strength) if self.run.words.len() < MAX_WORDS => {
                self.run.score =
                    if self.run.words.len() == 1 { strength } else { self.run.score.min(strength) };
                return Ok(());
            }
            Some(_) => (self.is_skipping, self.overlong) = (true, self.overlong + 1),
            None => self.output.push(&self.run)?,
        }
        self.run.words.clear();
        self.run.tags.clear();
        Ok(())
    }
}
