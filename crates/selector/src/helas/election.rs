//! Runs an election: counting, then the contests along the corpus, which fill the ballot.

use std::ops::Range;
use std::sync::Arc;

use mwu_index_core::ngrams::{Partitions, PatternCounts, Text, WantedPatterns};
use mwu_runtime::{Job, Result, Stage, Workspace};
use serde::{Deserialize, Serialize};

use super::ballot::{Ballot, BallotWriter};
use super::contests::{Contests, Parts, Tables, Walk};
use super::count::Count;
use super::giants::Giants;
use super::notes::Notes;
use super::pairs::FoundPairs;
use super::rules::Rules;
use super::tag_scores::{AllTagScores, TagScores};

/// What a position of a slice takes: its word, its tag, that word's count, and where its notes start.
const POSITION_MEMORY: usize = 19;
/// What its notes take in most corpora. A slice whose notes are longer is taken in parts.
const USUAL_NOTES: usize = 32;
/// Each slice of a tagged corpus may have to read the counts of all tag patterns, so it is made this long if it can be.
const TAGGED_SLICE: u64 = 1 << 20;

pub(super) fn hold(job: &Job, rules: &Arc<Rules>) -> Result<Ballot> {
    let Rules { snapshot, scope, .. } = &**rules;
    let (positions, is_tagged, workspace) = (snapshot.positions(), snapshot.is_tagged(), job.workspace());
    let most =
        (workspace.share(Score::TEXT) / POSITION_MEMORY).min(workspace.share(Notes::BYTES) / USUAL_NOTES);
    let (rules, notes, pairs, giants, wanted) = {
        let (partitions, rest) = Partitions::new(job, snapshot, scope.clone())?;
        let (sizes, lens) = (partitions.sizes(), [if is_tagged { TAGGED_SLICE } else { 0 }, most as u64]);
        let notes = Notes::new(job, sizes.len(), positions, scope.window(), lens);
        let rules = Arc::new(Rules { is_terse: partitions.is_staged(), ..Rules::clone(rules) });
        let pairs = FoundPairs::new(job, &rules, &sizes);
        let patterns = is_tagged.then(|| WantedPatterns::new(job, sizes.len(), positions));
        let count = Count { partitions, rules, notes, pairs, patterns };
        let giants = Giants::join(rest.run(&count, &sizes)?);
        (count.rules, count.notes, count.pairs, giants, count.patterns)
    };
    let count_patterns =
        |wanted| PatternCounts::new(job, snapshot, wanted, scope.window(), scope.keep_punctuation);
    let (patterns, sizes) = (wanted.map(count_patterns).transpose()?, notes.sizes());
    let ballot = Ballot::new(job, sizes.len(), positions, is_tagged);
    job.begin("Gathering counts", None, "patterns");
    let (pairs, job) = pairs.gather(job)?;
    let tags = patterns.as_ref().map(|patterns| AllTagScores::new(&job, &rules, patterns)).transpose()?;
    let (tags, beside) = tags.flatten().unzip();
    let score = Score { rules, notes, patterns, tables: Tables { giants, pairs, tags }, ballot };
    // Slices were sized for whole tasks, whose shares leave room for the pairs. With shared scores too they may have
    // half of the rest, and need no share for tags.
    beside.as_ref().unwrap_or(&job).run(&score, &sizes).map(|_| score.ballot)
}

#[derive(Serialize, Deserialize)]
struct Score {
    rules: Arc<Rules>,
    notes: Notes,
    patterns: Option<PatternCounts>,
    tables: Tables,
    ballot: Ballot,
}

mwu_runtime::register!(Score);
mwu_runtime::shares!(Score { TEXT = 1 / 6, NOTES = Notes, TAGS = 1 / 3, BALLOT = BallotWriter });

impl Score {
    /// Holds the contests at some offsets of a slice, in halves if their notes do not fit.
    fn decide(
        &self,
        slice: usize,
        mut offsets: Range<u32>,
        contests: &mut Contests,
        ballot: &mut BallotWriter,
        workspace: &Workspace,
    ) -> Result<()> {
        let Some(notes) = self.notes.load(slice, offsets.clone(), workspace)? else {
            let middle = offsets.start.midpoint(offsets.end);
            let mut halves = [offsets.start..middle, middle..offsets.end].into_iter();
            return halves.try_for_each(|half| self.decide(slice, half, contests, ballot, workspace));
        };
        while !offsets.is_empty() {
            let (mut first, mut own) = (offsets.start, None);
            if let (Some(counts), None) = (&self.patterns, &self.tables.tags) {
                let (empty, most) = TagScores::within(workspace.share(Self::TAGS));
                let tags = own.insert(empty);
                first = contests.walk(&notes, offsets.clone(), Walk::Asking(tags, most))?;
                tags.look_up(counts, workspace)?;
            }
            let deciding = Walk::Deciding(own.as_ref(), ballot);
            offsets.end = contests.walk(&notes, first..offsets.end, deciding)?;
        }
        Ok(())
    }
}

impl Stage for Score {
    const STEP: &str = "Scoring";
    const UNIT: &str = "tokens";
    type Report = ();

    fn run(&self, slice: usize, workspace: &Workspace) -> Result<()> {
        let (Rules { snapshot, scope, .. }, positions) = (&*self.rules, self.notes.slice(slice));
        let reached = positions.start..positions.end + scope.window() as u64;
        let text = Text::read(snapshot, scope, reached.clone(), None)?;
        let frequencies = snapshot.frequencies_at(reached)?;
        let parts = Parts::of_all(&self.rules);
        let mut contests = Contests::new(&self.rules, &self.tables, &text, &frequencies, &parts);
        let mut ballot = self.ballot.writer(slice, workspace)?;
        self.decide(
            slice,
            0..(positions.end - positions.start) as u32,
            &mut contests,
            &mut ballot,
            workspace,
        )?;
        ballot.finish()
    }
}
