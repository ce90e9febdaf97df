//! Scores a ranked list against a gold list.

mod groups;
mod join;
mod key;
mod scores;

use std::collections::BTreeSet;
use std::path::Path;

use mwu_runtime::bytes::{Packed, Put, Take};
use mwu_runtime::{Error, Job, Opt, Resources, Result, Share, Sorter, Workspace, message};

use self::groups::Groups;
use self::join::Join;
pub use self::key::unit_key;
pub use self::scores::{Breakdown, Cutoff, Evaluation, Group, Tally};
use crate::{Entry, ListReader};

/// Says, for each of some gold entries, whether it occurs in the corpus.
pub type Occurs<'a> = &'a mut dyn FnMut(&[Entry]) -> Result<Vec<bool>>;

pub struct Lists {
    /// Best first. A unit has the rank of its first row.
    pub ranked: ListReader,
    /// Only its accepted entries are gold.
    pub gold: ListReader,
    /// Units to leave out of both, whatever their decision.
    pub exclude: Option<ListReader>,
}

/// How a listed unit stands to the gold.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Wrong,
    /// It counts towards precision alone.
    Gold,
    /// It counts towards recall too.
    Sought,
}

/// A distinct listed unit. These sort by their first rows.
struct Ranked {
    row: u64,
    standing: Standing,
}

impl Packed for Ranked {
    fn put(&self, record: &mut Vec<u8>) {
        record.put_u64(self.row);
        record.push(self.standing as u8);
    }

    fn take(record: &mut &[u8]) -> Self {
        let standings = [Standing::Wrong, Standing::Gold, Standing::Sought];
        Self { row: record.take_u64(), standing: standings[usize::from(record.take_u8())] }
    }
}

/// How an evaluation divides the budget for data.
struct EvaluationShares;

mwu_runtime::shares!(EvaluationShares { OCCURS = 1 / 2, GOLD = 1 / 4, JOIN = 1 / 12, GROUPS = 1 / 12, RANKING = 1 / 12 });

/// Scores the distinct units of a list, at each depth of `at` and as a whole. With `occurs`, recall covers only the gold units that occur.
///
/// It sorts on disk, in the current folder unless `resources` names another. It leaves half of the budget
/// to `occurs`, and refuses a gold list whose entries, at 32 bytes each, exceed a quarter.
pub fn evaluate(
    lists: Lists,
    occurs: Option<Occurs>,
    at: &[u64],
    normaliser: mwu_corpus::Normaliser,
    resources: &Resources,
) -> Result<Evaluation> {
    if at.contains(&0) {
        return Err(Error::usage(message!("{} takes depths of 1 or more, such as 100,1000", Opt::At)));
    }
    let job = Job::new(resources, Path::new("."))?;
    let workspace = job.workspace();
    let memory = usize::try_from(resources.data_memory()).unwrap_or(usize::MAX);
    let sorter = |share: Share| Sorter::new(workspace, share.of(memory).min(workspace.memory));

    let mut join = Join::new(sorter(EvaluationShares::JOIN), normaliser, workspace);
    job.begin("Reading the gold", None, "rows");
    join.add_gold(lists.gold, occurs, EvaluationShares::GOLD.of(memory))?;
    lists.exclude.map_or(Ok(()), |list| join.exclude(list))?;
    job.begin("Reading the list", None, "rows");
    join.add_list(lists.ranked)?;

    job.begin("Scoring", None, "units");
    let (mut groups, mut ranking) =
        (Groups::new(sorter(EvaluationShares::GROUPS)), sorter(EvaluationShares::RANKING));
    let first_rows = join.finish(&mut groups, &mut ranking)?;
    let cutoffs = cutoffs(ranking, &first_rows, at, workspace)?;
    Ok(Evaluation { cutoffs, groups: groups.finish(workspace)? })
}

/// Walks down the distinct units. `first_rows` says where each sought unit is first found in part.
fn cutoffs(ranking: Sorter, first_rows: &[u64], at: &[u64], workspace: &Workspace) -> Result<Vec<Cutoff>> {
    let mut depths: BTreeSet<u64> = at.iter().copied().collect();
    let mut so_far = Cutoff { gold: first_rows.len() as u64, ..Cutoff::default() };
    let (mut cutoffs, mut merge) = (Vec::new(), ranking.into_merge()?);
    while let Some(mut record) = merge.next_record()? {
        workspace.check()?;
        let Ranked { row, standing } = Ranked::take(&mut record);
        so_far.tally.add(standing != Standing::Wrong);
        if standing == Standing::Sought {
            so_far.found += 1;
            so_far.precision_sum += so_far.tally.precision();
        }
        let unfound = &first_rows[so_far.found_in_part as usize..];
        so_far.found_in_part += unfound.iter().take_while(|&&first| first <= row).count() as u64;
        if depths.remove(&so_far.tally.units) {
            cutoffs.push(Cutoff { depth: Some(so_far.tally.units), ..so_far });
        }
    }
    cutoffs.extend(depths.into_iter().map(Some).chain([None]).map(|depth| Cutoff { depth, ..so_far }));
    Ok(cutoffs)
}
