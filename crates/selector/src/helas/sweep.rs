//! The α experiment of Dias (2003): the elections at many values of α, compared, from one count.

use mwu_index_core::{Index, MAX_WINDOW};

use mwu_runtime::{Error, Opt, Result, Stage, Workspace, message};
use mwu_values::{RowSink, Value};
use serde::{Deserialize, Serialize};

use super::ballot::Ballot;
use super::election;
use crate::{HelasOptions, Method};

/// An election keeps a bit for each.
const MAX_ALPHAS: usize = u32::BITS as usize;
/// The least frequency in each band.
const FREQUENCY_BANDS: [u64; 9] = [1, 2, 3, 4, 5, 6, 11, 101, 1001];

/// What to compare. All but `alphas` mean what they do for [`Method::Helas`].
#[derive(Clone, Debug)]
pub struct SweepOptions {
    /// Up to 32 distinct values from 0 to 1. The default is 0, 0.1 … 1.
    pub alphas: Vec<f64>,
    pub window: usize,
    pub min_freq: u64,
    pub gaps: bool,
    pub keep_punctuation: bool,
}

impl Default for SweepOptions {
    fn default() -> Self {
        let alphas = (0..=10).map(|tenths| f64::from(tenths) / 10.0).collect();
        let HelasOptions { window, min_freq, gaps, .. } = HelasOptions::default();
        Self { alphas, window, min_freq, gaps, keep_punctuation: false }
    }
}

impl SweepOptions {
    /// Refuses values that mean nothing, as [`sweep`] does, before an index is built.
    pub fn validate(&self) -> Result<()> {
        let refuse = |problem| Err(Error::Usage(problem));
        if !(1..=MAX_ALPHAS).contains(&self.alphas.len()) {
            return refuse(message!(
                "{} takes 1 to {MAX_ALPHAS} values, not {}",
                Opt::Alphas,
                self.alphas.len()
            ));
        }
        for (place, alpha) in self.alphas.iter().enumerate() {
            if !(0.0..=1.0).contains(alpha) {
                return refuse(message!("{} must each be from 0 to 1, not {alpha}", Opt::Alphas));
            }
            if self.alphas[..place].contains(alpha) {
                return refuse(message!("{} has {alpha} twice; give each value once", Opt::Alphas));
            }
        }
        Method::Helas(self.for_election()).validate()
    }

    fn for_election(&self) -> HelasOptions {
        let Self { window, min_freq, gaps, .. } = *self;
        HelasOptions { window, min_freq, gaps, ..HelasOptions::default() }
    }
}

/// The units whose length or frequency lies in a range.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Band {
    pub least: u64,
    /// Inclusive. The highest band of frequencies has no end.
    pub most: Option<u64>,
    /// Their number at each α.
    pub units: Vec<u64>,
}

/// How the list of [`Method::Helas`] changes with α. A unit is a row of that list: words with one tagging.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    pub alphas: Vec<f64>,
    /// The number of units at each α.
    pub units: Vec<u64>,
    /// By their number of words, without gaps. Here and in `by_frequency`, empty bands are left out.
    pub by_length: Vec<Band>,
    pub by_frequency: Vec<Band>,
    /// For each two α, the number of units that both elect.
    pub shared: Vec<Vec<u64>>,
    /// For each two α, the units that both elect over those that only one does. There is none where the two
    /// lists are the same.
    pub identical_ratios: Vec<Vec<Option<f64>>>,
}

impl Band {
    /// Not `6-10`, which a spreadsheet would read as a date.
    fn label(&self) -> String {
        match self.most {
            Some(most) if most == self.least => most.to_string(),
            Some(most) => format!("{} to {most}", self.least),
            None => format!("{}+", self.least),
        }
    }
}

impl Sweep {
    /// Writes it as a table with a column for each α.
    pub fn write(&self, sink: &mut impl RowSink) -> Result<()> {
        let alphas: Vec<String> = self.alphas.iter().map(f64::to_string).collect();
        sink.header(&[&["statistic".into(), "group".into()], &alphas[..]].concat())?;
        let mut row = |statistic: &str, group: &str, cells: Vec<Value>| {
            sink.row([Value::Text(statistic), Value::Text(group)].into_iter().chain(cells))
        };
        let counts = |units: &[u64]| units.iter().copied().map(Value::Count).collect();
        row("units", "all", counts(&self.units))?;
        for (statistic, bands) in [("by_length", &self.by_length), ("by_freq", &self.by_frequency)] {
            bands.iter().try_for_each(|band| row(statistic, &band.label(), counts(&band.units)))?;
        }
        let mut ratios = alphas.iter().zip(&self.identical_ratios);
        ratios.try_for_each(|(alpha, ratios)| {
            row("identical_ratio", alpha, ratios.iter().map(|&ratio| ratio.into()).collect())
        })
    }
}

/// Compares the units that each of several values of α elects, for little more than the cost of one
/// extraction and within the same memory. The corpus must be tagged.
pub fn sweep(index: &Index, options: &SweepOptions) -> Result<Sweep> {
    options.validate()?;
    if !index.snapshot().is_tagged() {
        let problem = message!(
            "the corpus has no tags, so α, which weighs words against tags, changes nothing; \
                       sweep a tagged corpus, or use `extract {}`",
            Opt::Method.set_to("helas")
        );
        return Err(Error::input(problem));
    }
    let job = index.job()?;
    let (election, lengths) = (options.for_election(), 0..=usize::MAX);
    let rules =
        super::rules(index.snapshot(), &election, options.keep_punctuation, &lengths, &options.alphas);
    let compare = Compare { ballot: election::hold(&job, &rules)?, alphas: options.alphas.len() };
    let mut sum = Counts::new(compare.alphas);
    job.run(&compare, &vec![1; compare.ballot.boxes])?.iter().for_each(|counts| sum.add(counts));
    Ok(sum.into_sweep(options.alphas.clone()))
}

/// Tables of units, with a column for each α.
#[derive(Serialize, Deserialize)]
pub(crate) struct Counts {
    by_length: Vec<Vec<u64>>,
    by_frequency: Vec<Vec<u64>>,
    shared: Vec<Vec<u64>>,
}

impl Counts {
    fn new(alphas: usize) -> Self {
        let [by_length, by_frequency, shared] =
            [MAX_WINDOW + 1, FREQUENCY_BANDS.len(), alphas].map(|rows| vec![vec![0; alphas]; rows]);
        Self { by_length, by_frequency, shared }
    }

    /// `wins` has a bit for each α that elects the unit.
    fn count(&mut self, length: usize, freq: u64, wins: u32) {
        let band = FREQUENCY_BANDS.partition_point(|&least| least <= freq) - 1;
        let winning = (0..self.shared.len()).filter(|alpha| wins >> alpha & 1 == 1);
        for alpha in winning.clone() {
            self.by_length[length][alpha] += 1;
            self.by_frequency[band][alpha] += 1;
            winning.clone().for_each(|other| self.shared[alpha][other] += 1);
        }
    }

    fn add(&mut self, other: &Self) {
        let sums =
            [&mut self.by_length, &mut self.by_frequency, &mut self.shared].into_iter().flatten().flatten();
        let counts = [&other.by_length, &other.by_frequency, &other.shared].into_iter().flatten().flatten();
        sums.zip(counts).for_each(|(sum, count)| *sum += count);
    }

    fn into_sweep(self, alphas: Vec<f64>) -> Sweep {
        let (shared, all) = (self.shared, 0..alphas.len());
        let units: Vec<u64> = all.clone().map(|alpha| shared[alpha][alpha]).collect();
        let ratio = |one: usize, other: usize| {
            let different = units[one] + units[other] - 2 * shared[one][other];
            (different > 0).then(|| shared[one][other] as f64 / different as f64)
        };
        let identical_ratios =
            all.clone().map(|one| all.clone().map(|other| ratio(one, other)).collect()).collect();
        let by_length = bands(self.by_length, |length| (length as u64, Some(length as u64)));
        let by_frequency = bands(self.by_frequency, |band| {
            (FREQUENCY_BANDS[band], FREQUENCY_BANDS.get(band + 1).map(|next| next - 1))
        });
        Sweep { alphas, units, by_length, by_frequency, shared, identical_ratios }
    }
}

fn bands(rows: Vec<Vec<u64>>, bounds: impl Fn(usize) -> (u64, Option<u64>)) -> Vec<Band> {
    let band = |(row, units)| {
        let (least, most) = bounds(row);
        Band { least, most, units }
    };
    rows.into_iter().enumerate().filter(|(_, units)| units.iter().any(|&count| count > 0)).map(band).collect()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Compare {
    ballot: Ballot,
    alphas: usize,
}

mwu_runtime::register!(Compare);
mwu_runtime::shares!(Compare { WINNERS = Ballot });

impl Stage for Compare {
    const STEP: &str = "Comparing elections";
    const UNIT: &str = "parts";
    type Report = Counts;

    fn run(&self, number: usize, workspace: &Workspace) -> Result<Counts> {
        let mut counts = Counts::new(self.alphas);
        self.ballot.for_each_winner(number, workspace, |ngram, _, standing| {
            counts.count(ngram.mask.slots(), standing.freq, standing.wins);
            Ok(())
        })?;
        Ok(counts)
    }
}
