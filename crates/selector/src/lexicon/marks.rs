//! Gives the rows of a method their cell `lexicon`, and keeps those that `--only` asks for.

use std::sync::Arc;

use mwu_corpus::Normaliser;
use mwu_lists::Decision;
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Job, Merge, Result, Sorter, Stage, Workspace};
use mwu_values::Cells;
use serde::{Deserialize, Serialize};

use super::{Key, Lexicon};
use crate::listing::Listing;
use crate::row_writer::ROWS;
use crate::rows::{Sorted, key_len};
use crate::{ExtractOptions, Only, Value};

const MARKED: &str = "marked";
/// The place in the lexicon of each decided row.
const MET: &str = "met";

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
        keep_case: listing.snapshot.keeps_case(),
        key_len: key_len(options)?,
        column: options.columns().iter().position(|&name| name == "lexicon").expect("there is a lexicon"),
        only: options.only,
    };
    let marked = job.run(&stage, &sizes)?;
    job.discard(ROWS, sizes.len())?;
    let mut has_row = vec![false; lexicon.len()];
    job.workspace().receive(MET, sizes.len(), 0, |_, record| {
        has_row[record.take_var() as usize] = true;
        Ok(())
    })?;
    Ok((marked, has_row))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mark {
    rows: Vec<Sorted>,
    lexicon: Arc<Lexicon>,
    keep_case: bool,
    key_len: usize,
    /// The number of cells before the new one.
    column: usize,
    only: Option<Only>,
}

mwu_runtime::register!(Mark);

impl Stage for Mark {
    const STEP: &str = "Marking decisions";
    const UNIT: &str = "rows";
    type Report = Sorted;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Sorted> {
        let mut merge = Merge::new(self.rows[task].runs.clone(), workspace.memory / 4, workspace)?;
        let mut sorter = Sorter::new(workspace.spill(MARKED, task), workspace.memory / 4)?;
        let mut met = workspace.exchange(MET, task, 1)?;
        let (mut normaliser, mut rows) = (Normaliser::new(self.keep_case), 0);
        while let Some(record) = merge.next_record()? {
            let mut row = Cells::new(&record[self.key_len..]);
            let Some(Value::Unit(unit)) = row.next() else { unreachable!("a row starts with its unit") };
            let found = self.lexicon.find(&Key::new(unit.words(), &mut normaliser));
            if let Some((place, _)) = found {
                met.put(0, |record| record.put_var(place as u64))?;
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
