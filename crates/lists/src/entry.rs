//! One row of a list.

/// A unit, and what its list says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// As typed, not normalised. `None` is a gap, and at least one is a word.
    pub words: Vec<Option<String>>,
    /// One for each of `words`, or empty if the list gives none or another number of them.
    pub tags: Vec<Option<String>>,
    pub freq: Option<u64>,
    pub kind: Option<String>,
    pub decision: Decision,
}

/// What a reviewer made of a unit. In a list without a `decision` column, every unit is accepted
/// unless its `lexicon` column says `rejected`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Accepted,
    Rejected,
    Undecided,
}
