//! An averaged perceptron in integers.

use hashbrown::HashMap;

use crate::file::Rows;
use crate::hash::Key;

/// Learns the weights of `N` outcomes.
#[derive(Default)]
pub(super) struct Perceptron<const N: usize> {
    places: HashMap<Key, u32>,
    weights: Vec<[i32; N]>,
    /// The sum of each change times the step at which it was made, from which the mean follows.
    timed: Vec<[i64; N]>,
    step: i64,
}

impl<const N: usize> Perceptron<N> {
    /// Starts an example.
    pub fn tick(&mut self) {
        self.step += 1;
    }

    pub fn scores(&self, keys: &[Key]) -> [i32; N] {
        let rows =
            keys.iter().filter_map(|key| self.places.get(key)).map(|&place| &self.weights[place as usize]);
        rows.fold([0; N], |sum, row| std::array::from_fn(|lane| sum[lane] + row[lane]))
    }

    /// Changes the weights of an outcome, unless it is the one past the last, which stays 0.
    pub fn update(&mut self, keys: &[Key], outcome: usize, change: i32) {
        for &key in keys.iter().filter(|_| outcome < N) {
            let place = *self.places.entry(key).or_insert_with(|| {
                self.weights.push([0; N]);
                self.timed.push([0; N]);
                self.weights.len() as u32 - 1
            }) as usize;
            self.weights[place][outcome] += change;
            self.timed[place][outcome] += self.step * i64::from(change);
        }
    }

    /// The mean weights in halves of a change, without the features that have none of at least `least`.
    pub fn finish(self, least: i8) -> Rows<N> {
        let steps = self.step.max(1);
        let rows = self.places.iter().map(|(&key, &place)| {
            let mean = |lane: usize| {
                let sum =
                    i64::from(self.weights[place as usize][lane]) * steps - self.timed[place as usize][lane];
                (4 * sum + steps).div_euclid(2 * steps).clamp(-127, 127) as i8
            };
            (key, std::array::from_fn(mean))
        });
        Rows::new(
            rows.filter(|(_, row): &(_, [i8; N])| row.iter().any(|weight| weight.abs() >= least)).collect(),
        )
    }
}

/// Chance that is the same on every platform: it draws only numbers of 64 bits.
pub(super) struct Chance(fastrand::Rng);

impl Chance {
    pub fn new() -> Self {
        Self(fastrand::Rng::with_seed(1))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.0.u64(..)) * limit as u128) >> 64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    /// Drops some features, so that the others learn to do without them, as they must on other kinds of text.
    pub fn thin(&mut self, keys: &mut Vec<Key>, percent: usize) {
        keys.retain(|_| self.below(100) >= percent);
    }
}
