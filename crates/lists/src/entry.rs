//! One row of a list.

use mwu_values::Unit;

/// A unit, and what its list says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// As typed, not normalised. It has at least one word.
    pub unit: Unit,
    /// One for each word or gap, or empty if the list gives none or another number of them.
    pub tags: Unit,
    /// How the corpus mostly writes it, on the same terms as `tags`.
    pub spelling: Unit,
    pub freq: Option<u64>,
    pub kind: Option<String>,
    /// As typed. `extract` writes a category of PARSEME here.
    pub category: Option<String>,
    /// The variants in which it occurs, without their counts. The word `…` stands for the words that split one.
    pub forms: Vec<Unit>,
    pub decision: Decision,
    /// Whether an extraction with a lexicon listed it as new, and nobody has decided since.
    pub is_new: bool,
}

impl Entry {
    /// What a person decided. A new row of our own list is applied and scored, but nothing to learn from.
    pub fn reviewed(&self) -> Decision {
        if self.is_new && self.decision == Decision::Accepted { Decision::Undecided } else { self.decision }
    }
}

/// What a reviewer made of a unit. In a list without a column of decisions, every unit is accepted
/// unless its `lexicon` column says `rejected`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Accepted,
    Rejected,
    Undecided,
}
