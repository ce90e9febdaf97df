//! Gives the rows of a method their cell `lexicon`, and keeps those that `--only` asks for.

use std::sync::Arc;

use mwu_corpus::Normaliser;
use mwu_lists::Decision;
use mwu_runtime::{Exchange, Job, Merge, Result, Sorter, Stage, Workspace};
use mwu_values::Cells;
use serde::{Deserialize, Serialize};

use super::{Key, Lexicon};
use crate::listing::Listing;
use crate::rows::{Sorted, key_len};
use crate::{ExtractOptions, Only, Value};

pub(super) fn is_kept(only: Option<Only>, decision: Decision) -> bool {
    match only {
        Some(Only::Accepted) => decision == Decision::Accepted,
        Some(Only::New) => decision == Decision::Undecided,
        None => true,
    }
}

pub(super) fn cell(decision: Decision) -> Value<'static> {
    match decision {
        Decision::Accepted => Value::Text("accepted"),
        Decision::Rejected => Value::Text("rejected"),
        Decision::Undecided => Value::Empty,
    }
}

/// The marked rows, and for each place in the lexicon whether the method listed that unit.
pub(super) fn mark(
    job: &Job,
    lexicon: &Arc<Lexicon>,
    listing: &Listing,
    options: &ExtractOptions,
    rows: Vec<Sorted>,
) -> Result<(Vec<Sorted>, Vec<bool>)> {
    let sizes: Vec<u64> = rows.iter().map(|sorted| sorted.rows).collect();
    let stage = Mark {
        rows,
        lexicon: lexicon.clone(),
        normaliser: listing.snapshot.normaliser(),
        key_len: key_len(options)?,
        column: options.columns().iter().position(|&name| name == "lexicon").expect("there is a lexicon"),
        only: options.only,
        has_places: options.method.merges_forms(),
        met: Exchange::new(job.workspace(), sizes.len(), 1),
    };
    let marked = job.run(&stage, &sizes)?;
    let mut has_row = vec![false; lexicon.len()];
    stage.met.receive(0, job.workspace(), |_, place| {
        has_row[place] = true;
        Ok(())
    })?;
    Ok((marked, has_row))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mark {
    rows: Vec<Sorted>,
    lexicon: Arc<Lexicon>,
    normaliser: Normaliser,
    key_len: usize,
    /// The number of cells before the new one.
    column: usize,
    only: Option<Only>,
    /// Whether each row ends in a cell with its place in the lexicon. The text of an expression would not tell that.
    has_places: bool,
    /// The place in the lexicon of each decided row.
    met: Exchange<usize>,
}

mwu_runtime::register!(Mark);
mwu_runtime::shares!(Mark { MERGE = 1 / 4, SORTER = 1 / 4, MET = 1 / 8 });

impl Stage for Mark {
    const STEP: &str = "Marking decisions";
    const UNIT: &str = "rows";
    type Report = Sorted;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Sorted> {
        let mut merge = Merge::new(self.rows[task].runs.clone(), workspace.share(Self::MERGE), workspace)?;
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        let mut met = self.met.sender(task, Self::MET, workspace)?;
        let (mut normaliser, mut rows) = (self.normaliser.clone(), 0);
        while let Some(mut record) = merge.next_record()? {
            let mut found = None;
            if self.has_places {
                let mut cells = Cells::new(&record[self.key_len..]);
                cells.nth(cells.clone().count() - 2);
                record = &record[..record.len() - cells.as_bytes().len()];
                if let Some(Value::Count(place)) = cells.next() {
                    found = Some(self.lexicon.at(place as usize));
                }
            }
            let mut row = Cells::new(&record[self.key_len..]);
            let Some(Value::Unit(unit)) = row.next() else { unreachable!("a row starts with its unit") };
            if !self.has_places {
                found = self.lexicon.find(&Key::new(unit.words(), &mut normaliser));
            }
            if let Some((place, _)) = found {
                met.send(0, &place)?;
            }
            let decision = found.map_or(Decision::Undecided, |(_, decision)| decision);
            if is_kept(self.only, decision) {
                row.nth(self.column - 2);
                let (before, after) = record.split_at(record.len() - row.as_bytes().len());
                rows += 1;
                sorter.push(|record| {
                    record.extend_from_slice(before);
                    cell(decision).put(record);
                    record.extend_from_slice(after);
                })?;
            }
        }
        met.finish()?;
        Ok(Sorted { runs: sorter.finish()?, rows })
    }
}
