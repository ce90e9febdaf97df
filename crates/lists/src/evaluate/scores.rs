//! The result of an evaluation, and its measures.

use mwu_runtime::Result;
use mwu_values::{RowSink, Value};

const COLUMNS: [&str; 9] =
    ["by", "group", "units", "correct", "precision", "gold", "recall", "partial_recall", "average_precision"];

/// Distinct units of the list, and how many of them are gold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub units: u64,
    pub correct: u64,
}

impl Tally {
    pub(super) fn add(&mut self, is_gold: bool) {
        self.units += 1;
        self.correct += u64::from(is_gold);
    }

    pub fn precision(self) -> f64 {
        ratio(self.correct as f64, self.units)
    }
}

fn ratio(part: f64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part / whole as f64 }
}

/// The scores of the first `depth` units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cutoff {
    /// None for the whole list.
    pub depth: Option<u64>,
    /// It has fewer than `depth` units if the list is shorter.
    pub tally: Tally,
    /// The gold units that count towards recall.
    pub gold: u64,
    /// Those that are listed.
    pub found: u64,
    /// Those that are listed, or hold a listed unit of two words or more.
    pub found_in_part: u64,
    /// The sum of the precision at the rank of each found unit.
    pub(super) precision_sum: f64,
}

impl Cutoff {
    /// The ranks that a short list leaves empty count as wrong.
    pub fn precision(&self) -> f64 {
        ratio(self.tally.correct as f64, self.depth.unwrap_or(self.tally.units))
    }

    pub fn recall(&self) -> f64 {
        ratio(self.found as f64, self.gold)
    }

    pub fn partial_recall(&self) -> f64 {
        ratio(self.found_in_part as f64, self.gold)
    }

    /// A gold unit that is not found adds a precision of 0.
    pub fn average_precision(&self) -> f64 {
        ratio(self.precision_sum, self.gold)
    }
}

/// What the units of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Breakdown {
    Freq,
    Length,
    Tags,
}

/// The units of the whole list that share a frequency band, a length or a tag pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub by: Breakdown,
    pub name: String,
    pub tally: Tally,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// By rising depth, and last the whole list.
    pub cutoffs: Vec<Cutoff>,
    /// None of them is empty.
    pub groups: Vec<Group>,
}

impl Evaluation {
    /// Writes it as a table: a row for each depth, and then for each group.
    pub fn write(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&COLUMNS)?;
        for cutoff in &self.cutoffs {
            let depth = cutoff.depth.map_or("all".into(), |depth| depth.to_string());
            let counts = [cutoff.tally.units, cutoff.tally.correct].map(Value::Count);
            let recalls = [cutoff.recall(), cutoff.partial_recall(), cutoff.average_precision()]
                .map(|share| (cutoff.gold > 0).then_some(share).into());
            let middle = [Value::Number(cutoff.precision()), Value::Count(cutoff.gold)];
            sink.row([&[Value::Text("top"), Value::Text(&depth)], &counts, &middle, &recalls[..]].concat())?;
        }
        self.groups.iter().try_for_each(|group| {
            let cells = [
                Value::Text(group.by.into()),
                Value::Text(&group.name),
                Value::Count(group.tally.units),
                Value::Count(group.tally.correct),
                Value::Number(group.tally.precision()),
            ];
            sink.row(cells.into_iter().chain(std::iter::repeat(Value::Empty)).take(COLUMNS.len()))
        })
    }
}
