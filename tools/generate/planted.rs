//! Units of reserved words, when each is due, and how often each was written.

use std::io::{self, Write};

use crate::random::Rng;
use crate::spelling;

const UNITS: usize = 40;
/// The mean number of tokens between occurrences of the commonest unit and of the rarest.
const INTERVALS: (f64, f64) = (1e4, 1e7);
/// The tags of the units, taken in turn, with `_` for a gap. Each mask is valid in a window of 7.
const SHAPES: [&str; 10] = [
    "JJ NN",
    "CC _ CC",
    "NN IN NN",
    "VB _ _ IN NN",
    "IN DT NN IN",
    "VB RP",
    "VB _ IN NN",
    "IN DT JJ NN IN",
    "NNP NNP NNP",
    "RB _ _ RB",
];

pub enum Slot {
    Word { word: String, tag: &'static str },
    Gap,
}

struct Unit {
    slots: Vec<Slot>,
    interval: f64,
    due: u64,
    freq: u64,
}

impl Unit {
    /// Waits are exponential, so occurrences are independent of each other.
    fn postpone(&mut self, rng: &mut Rng) {
        self.due += (-self.interval * (1.0 - rng.fraction()).ln()) as u64;
    }

    fn query(&self) -> String {
        let words = self.slots.iter().map(|slot| match slot {
            Slot::Word { word, .. } => word,
            Slot::Gap => "_",
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

/// No word is in two slots, so a unit cannot occur by chance.
pub struct Planted {
    units: Vec<Unit>,
    /// The index of the unit that is due first.
    next: usize,
    rng: Rng,
}

impl Planted {
    pub fn new(mut rng: Rng) -> Self {
        let mut words = 0;
        let mut slot = |tag| match tag {
            "_" => Slot::Gap,
            _ => {
                // A stride, so that neighbours do not look alike.
                words += 43;
                Slot::Word { word: spelling::reserved(words), tag }
            }
        };
        let units = (0..UNITS).map(|i| {
            let slots = SHAPES[i % SHAPES.len()].split(' ').map(&mut slot).collect();
            let interval = INTERVALS.0 * (INTERVALS.1 / INTERVALS.0).powf(i as f64 / (UNITS - 1) as f64);
            let mut unit = Unit { slots, interval, due: 0, freq: 0 };
            unit.postpone(&mut rng);
            unit
        });
        let units: Vec<_> = units.collect();
        Self { next: first_due(&units), units, rng }
    }

    /// Counts and returns the unit due at `position`, if there is one and it ends by `end`.
    pub fn take(&mut self, position: u64, end: u64) -> Option<&[Slot]> {
        let index = self.next;
        let unit = &mut self.units[index];
        if position < unit.due || end - position < unit.slots.len() as u64 {
            return None;
        }
        unit.freq += 1;
        unit.postpone(&mut self.rng);
        self.next = first_due(&self.units);
        Some(&self.units[index].slots)
    }

    pub fn write_tsv(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "query\tfreq")?;
        self.units.iter().try_for_each(|unit| writeln!(out, "{}\t{}", unit.query(), unit.freq))
    }
}

fn first_due(units: &[Unit]) -> usize {
    (0..units.len()).min_by_key(|&i| units[i].due).expect("at least one unit")
}
