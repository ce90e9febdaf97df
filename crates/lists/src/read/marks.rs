//! The words and signs with which people record a decision.

/// What a cell says, whatever its column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    /// Such as `accept` or `rejected`, which needs no heading.
    Verdict(bool),
    /// Such as `yes` or `false`, which answers the heading.
    Answer(bool),
    /// `1` or `0`, which may also be a number.
    Digit(bool),
    /// `x`, which ticks a box for some people and strikes a row out for others.
    Cross,
}

impl Mark {
    pub fn of(cell: &str) -> Option<Self> {
        let cell = cell.trim().trim_end_matches(['.', '!', '\u{fe0f}']);
        if cell.len() > 16 {
            return None;
        }
        Some(match cell.to_lowercase().as_str() {
            "accept" | "accepted" | "approve" | "approved" | "keep" | "valid" | "good" | "accepté"
            | "akzeptiert" => Self::Verdict(true),
            "reject" | "rejected" | "drop" | "discard" | "delete" | "remove" | "invalid" | "bad"
            | "rejeté" | "refusé" | "abgelehnt" => Self::Verdict(false),
            "yes" | "y" | "true" | "ok" | "oui" | "vrai" | "ja" | "j" | "wahr" | "waar" | "sí" | "sì"
            | "si" | "sim" | "verdadero" | "vero" | "verdadeiro" | "да" | "истина" | "是" | "はい" | "✓"
            | "✔" | "☑" | "✅" | "+" => Self::Answer(true),
            "no" | "n" | "false" | "non" | "faux" | "nein" | "falsch" | "nee" | "onwaar" | "não"
            | "falso" | "нет" | "ложь" | "否" | "いいえ" | "✗" | "✘" | "❌" => {
                Self::Answer(false)
            }
            "1" | "1.0" => Self::Digit(true),
            "0" | "0.0" => Self::Digit(false),
            "x" | "×" => Self::Cross,
            _ => return None,
        })
    }

    /// Whether it is a yes or a no in words, which no count or label could be mistaken for.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Verdict(_) | Self::Answer(_))
    }
}

/// What the cells of one column have been so far.
#[derive(Clone, Default)]
pub(super) struct Census {
    filled: u64,
    /// Marks other than digits.
    marks: u64,
    ones: u64,
    zeros: u64,
    has_other_numbers: bool,
    /// The line and the text of the first mark.
    pub first: Option<(u64, String)>,
}

impl Census {
    pub fn add(&mut self, line: u64, cell: &str) {
        self.add_as(line, cell, Mark::of(cell));
    }

    pub fn add_as(&mut self, line: u64, cell: &str, mark: Option<Mark>) {
        let cell = cell.trim();
        // A dash stands for an empty cell.
        if matches!(cell, "" | "-") {
            return;
        }
        self.filled += 1;
        match mark {
            Some(Mark::Digit(true)) => self.ones += 1,
            Some(Mark::Digit(false)) => self.zeros += 1,
            Some(_) => self.marks += 1,
            None => self.has_other_numbers |= cell.bytes().all(|byte| b"0123456789.,-".contains(&byte)),
        }
        if mark.is_some() && self.first.is_none() {
            self.first = Some((line, cell.to_owned()));
        }
    }

    /// Whether at least half of its filled cells are marks, in a list of so many `rows`. Ones and zeros are
    /// numbers beside other numbers, and so is a 1 in every row.
    pub fn is_decisions(&self, rows: u64) -> bool {
        let are_numbers = self.has_other_numbers || self.ones == rows;
        let marks = self.marks + if are_numbers { 0 } else { self.ones + self.zeros };
        marks > 0 && 2 * marks >= self.filled
    }
}
