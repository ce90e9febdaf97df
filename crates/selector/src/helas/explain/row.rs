//! What `explain` says of one tagging of a sequence.

use mwu_runtime::{Message, Result, Spelling};
use mwu_values::{RowSink, Unit, Value};

/// The verdict of `helas` on a sequence with one tagging.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub unit: Unit,
    /// Empty in a corpus without tags.
    pub tags: Unit,
    /// The count of the words with these tags.
    pub freq: u64,
    pub is_elected: bool,
    /// The combined measure, if the sequence has one.
    pub score: Option<f64>,
    /// The Mutual Expectation of the words.
    pub me_words: Option<f64>,
    /// The Mutual Expectation of the tags.
    pub me_tags: Option<f64>,
    /// The count of the words under any tags.
    pub freq_words: u64,
    /// The count of the tags under any words.
    pub freq_tags: Option<u64>,
    /// The strongest of the competitors that beat it or, if it is elected, of all.
    pub competitor: Option<Rival>,
    pub reason: Message,
}

/// A sequence with one word more or less.
#[derive(Clone, Debug, PartialEq)]
pub struct Rival {
    pub unit: Unit,
    pub tags: Unit,
    pub score: f64,
}

impl Explanation {
    /// The header of a table of explanations.
    pub const COLUMNS: [&str; 13] = [
        "unit",
        "tags",
        "freq",
        "elected",
        "score",
        "me_words",
        "me_tags",
        "freq_words",
        "freq_tags",
        "competitor",
        "competitor_tags",
        "competitor_score",
        "reason",
    ];

    /// Writes it as a row of that table.
    pub fn write(&self, spelling: Spelling, sink: &mut impl RowSink) -> Result<()> {
        let rival = self.competitor.as_ref();
        sink.row([
            Value::Unit(self.unit.as_ref()),
            Value::Unit(self.tags.as_ref()),
            Value::Count(self.freq),
            Value::Text(if self.is_elected { "yes" } else { "no" }),
            self.score.into(),
            self.me_words.into(),
            self.me_tags.into(),
            Value::Count(self.freq_words),
            self.freq_tags.map_or(Value::Empty, Value::Count),
            rival.map_or(Value::Empty, |rival| Value::Unit(rival.unit.as_ref())),
            rival.map_or(Value::Empty, |rival| Value::Unit(rival.tags.as_ref())),
            rival.map(|rival| rival.score).into(),
            Value::Text(&self.reason.spelled(spelling)),
        ])
    }
}
