//! Zipfian ranks, drawn through a table of quantiles.

use crate::random::Rng;

const CELLS: usize = 1024;

/// Finite and endless distributions share one table form, so a draw has no unpredictable branch.
pub struct Zipf {
    /// Where each of `CELLS` equally likely cells starts. A draw interpolates within its cell.
    quantiles: Vec<f32>,
    /// The last cell of an endless distribution has no end to interpolate to: it is a Pareto tail.
    tail_decay: Option<f64>,
}

impl Zipf {
    /// Ranks below `count`, with probabilities that fall as 1 / (rank + 1)^`exponent`.
    pub fn finite(count: usize, exponent: f64) -> Self {
        let weights: Vec<_> = (1..=count).map(|rank| (rank as f64).powf(-exponent)).collect();
        let total: f64 = weights.iter().sum();
        let mut quantiles = Vec::new();
        let mut mass = 0.0;
        for (rank, weight) in weights.iter().enumerate() {
            mass += weight / total;
            quantiles.resize((mass * CELLS as f64).round() as usize, rank as f32 + 0.5);
        }
        quantiles.push(count as f32 - 0.5);
        Self { quantiles, tail_decay: None }
    }

    /// The density of x = rank + `shift` falls as 1/x up to the knee and as 1/x^(1 + `decay`) beyond it,
    /// so that n draws hold about n^(1 / (1 + `decay`)) distinct ranks.
    pub fn endless(shift: f64, knee: f64, decay: f64) -> Self {
        let head = (knee / shift).ln();
        let quantile = |cell: usize| {
            let mass = cell as f64 / CELLS as f64 * (head + 1.0 / decay);
            let x = if mass < head {
                shift * mass.exp()
            } else {
                knee * (1.0 - (mass - head) * decay).powf(-1.0 / decay)
            };
            (x - shift) as f32
        };
        Self { quantiles: (0..CELLS).map(quantile).collect(), tail_decay: Some(decay) }
    }

    /// A rank, from 0.
    pub fn draw(&self, rng: &mut Rng) -> u32 {
        let cell = rng.below(CELLS as u64) as usize;
        let (start, within) = (f64::from(self.quantiles[cell]), rng.fraction());
        let rank = match self.quantiles.get(cell + 1) {
            Some(&end) => start + within * (f64::from(end) - start),
            None => start * (1.0 - within).powf(-1.0 / self.tail_decay.expect("an endless distribution")),
        };
        // Wrap around: saturating would make the last rank a common one.
        rank as i64 as u32
    }
}
