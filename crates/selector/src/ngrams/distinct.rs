//! Counts the distinct numbers among some, again and again: the documents of an ngram, or the fillers of a frame.

use mwu_runtime::{Result, Tally, Workspace};

pub(super) struct Distinct {
    /// For each small number, the last round that met it.
    rounds: Vec<u32>,
    round: u32,
    count: u64,
    /// The numbers for which there is no room among those.
    large: Tally<8>,
    has_large: bool,
}

impl Distinct {
    /// Most numbers are below `limit`.
    pub fn new(limit: u64, memory: usize, workspace: &Workspace) -> Self {
        let rounds = vec![0; limit.min((memory / 2 / size_of::<u32>()) as u64) as usize];
        Self { rounds, round: 1, count: 0, large: Tally::new(workspace, memory / 2), has_large: false }
    }

    #[inline]
    pub fn add(&mut self, number: u64) -> Result<()> {
        let Some(last) = self.rounds.get_mut(number as usize) else {
            self.has_large = true;
            return self.large.add(number.to_be_bytes());
        };
        self.count += u64::from(std::mem::replace(last, self.round) != self.round);
        Ok(())
    }

    /// How many were distinct. It is empty again afterwards.
    #[inline]
    pub fn finish(&mut self) -> Result<u64> {
        if std::mem::take(&mut self.has_large) {
            self.large.drain(1, |_, _| {
                self.count += 1;
                Ok(())
            })?;
        }
        self.round = self.round.checked_add(1).unwrap_or_else(|| {
            self.rounds.fill(0);
            1
        });
        Ok(std::mem::take(&mut self.count))
    }
}
