//! From the cells of a row to its decision. No column that may hold decisions is passed over in silence.

use std::collections::BTreeMap;

use super::fields::excerpt;
use super::headings::Field;
use super::marks::{Census, Mark};
use crate::{Decision, Entry};

/// The most columns that are followed. JSON Lines could bring new ones with every row.
const MAX_COLUMNS: usize = 1024;

/// A cell with its column.
pub(super) struct Cell<'a> {
    pub field: Field,
    /// The column as a message names it.
    pub column: &'a str,
    pub text: &'a str,
}

#[derive(Default)]
struct Column {
    census: Census,
    has_cross: bool,
    has_yes: bool,
}

/// Follows the columns of one list.
#[derive(Default)]
pub(super) struct Review {
    rows: u64,
    columns: BTreeMap<String, Column>,
}

impl Review {
    /// Gives `entry` the decision of its row.
    pub fn decide<'a>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = Cell<'a>>,
        entry: &mut Entry,
    ) -> Result<(), String> {
        self.rows += 1;
        let (mut is_reviewed, mut lexicon, mut unclear) = (false, None, None);
        let (mut decided, mut has_own) = (None::<(Decision, &str)>, false);
        for cell in cells {
            is_reviewed |= cell.field.decides();
            match cell.field {
                Field::Unknown => self.column(cell.column)?.census.add(line, cell.text),
                Field::Objection if !cell.text.trim().is_empty() => return Err(uncertain(&cell)),
                Field::Lexicon => lexicon = Some(self.read(&cell)?),
                field if field.decides() => match (self.read(&cell), decided) {
                    (Err(problem), _) if field == Field::Status => unclear = Some(problem),
                    (Err(problem), _) => return Err(problem),
                    (Ok(Decision::Undecided), _) => {}
                    (Ok(decision), Some((other, column))) if decision != other => {
                        return Err(format!("{column} and {} disagree; empty one of the two", cell.column));
                    }
                    (Ok(decision), _) => {
                        decided = Some((decision, cell.column));
                        has_own |= field == Field::Decision;
                    }
                },
                _ => {}
            }
        }
        // Beside a decision, a status such as `draft` is about something else.
        if let Some(problem) = unclear.filter(|_| !has_own) {
            return Err(problem);
        }
        (entry.decision, entry.is_new) = match (decided, lexicon) {
            (Some((decision, _)), _) => (decision, false),
            (None, Some(decision)) if decision != Decision::Undecided => (decision, false),
            _ if is_reviewed => (Decision::Undecided, false),
            _ => (Decision::Accepted, lexicon.is_some()),
        };
        Ok(())
    }

    fn read(&mut self, cell: &Cell) -> Result<Decision, String> {
        let (text, column) = (cell.text.trim(), cell.column);
        let mark = Mark::of(text);
        let is_accepted = match mark {
            Some(Mark::Verdict(yes) | Mark::Answer(yes) | Mark::Digit(yes)) => yes,
            Some(Mark::Cross) if cell.field == Field::Approval => true,
            _ if text.is_empty() || text.eq_ignore_ascii_case("undecided") => return Ok(Decision::Undecided),
            _ => {
                return Err(format!(
                    "{} is no decision; in {column}, write accept or reject, or leave it empty. If that column \
                     holds no decisions, put # before its name",
                    excerpt(text)
                ));
            }
        };
        if is_accepted && cell.field == Field::Approval {
            let seen = self.column(column)?;
            *(if mark == Some(Mark::Cross) { &mut seen.has_cross } else { &mut seen.has_yes }) = true;
            if seen.has_cross && seen.has_yes {
                return Err(format!(
                    "{column} has both x and a yes, so x could mean either; write yes or no"
                ));
            }
        }
        Ok(if is_accepted { Decision::Accepted } else { Decision::Rejected })
    }

    fn column(&mut self, name: &str) -> Result<&mut Column, String> {
        if !self.columns.contains_key(name) {
            if self.columns.len() == MAX_COLUMNS {
                return Err(format!("the list has more than {MAX_COLUMNS} unknown columns; delete some"));
            }
            self.columns.insert(name.to_owned(), Column::default());
        }
        Ok(self.columns.get_mut(name).expect("it was just added"))
    }

    /// Refuses a list with decisions in an unknown column, at the line of the first. Only the whole column
    /// tells them from notes and numbers.
    pub fn finish(&self) -> Result<(), (u64, String)> {
        let suspects = self.columns.iter().filter(|(_, column)| column.census.is_decisions(self.rows));
        match suspects.filter_map(|(name, column)| Some((column.census.first.as_ref()?, name))).min() {
            Some(((line, text), column)) => {
                Err((*line, uncertain(&Cell { field: Field::Unknown, column, text })))
            }
            None => Ok(()),
        }
    }
}

fn uncertain(cell: &Cell) -> String {
    format!(
        "{} seems to hold decisions, such as {}, but their meaning is not certain; name it \"decision\" and \
         write accept or reject in it, or start its name with # to have it ignored",
        cell.column,
        excerpt(cell.text.trim())
    )
}

/// A column as messages name it. `at` counts from 0.
pub(super) fn column_name(heading: &str, at: usize) -> String {
    match heading.trim() {
        "" => format!("column {}", at + 1),
        heading => format!("column {} ({})", at + 1, excerpt(heading)),
    }
}
