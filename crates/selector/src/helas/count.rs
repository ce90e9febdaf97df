//! The stage that counts: it leaves notes at the occurrences, and asks for the counts of their tag patterns.

use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::ngrams::{
    Groups, Ngram, Occurrences, Partitions, PatternWriter, TagKey, TagPattern, Visitor, WantedPatterns,
};
use mwu_index_core::{Mask, TagId};
use mwu_runtime::{Result, Stage, Tally, Workspace};
use serde::{Deserialize, Serialize};

use super::batch::BatchCounter;
use super::giants::Giants;
use super::masks::Role;
use super::notes::{Entry, Note, NoteWriter, Notes};
use super::pairs::{FoundPairs, PairWriter};
use super::rules::Rules;

#[derive(Serialize, Deserialize)]
pub(super) struct Count {
    pub partitions: Partitions,
    pub rules: Arc<Rules>,
    pub notes: Notes,
    pub pairs: FoundPairs,
    /// In a tagged corpus.
    pub patterns: Option<WantedPatterns>,
}

mwu_runtime::register!(Count);
mwu_runtime::shares!(Count {
    WALK = Partitions,
    BATCH = 1 / 5,
    NOTES = 1 / 10,
    PAIRS = PairWriter,
    PATTERNS = PatternWriter,
    TAGGINGS = 1 / 32,
    UNPLACED = 1 / 32,
});

impl Stage for Count {
    const STEP: &str = "Counting ngrams";
    const UNIT: &str = "words";
    type Report = Giants;

    fn run(&self, partition: usize, workspace: &Workspace) -> Result<Giants> {
        let patterns = self.patterns.as_ref().map(|wanted| PatternWriter::new(wanted, partition, workspace));
        let mut patterns = patterns.transpose()?;
        // Asking for every single tag spares a look at the occurrences of single words.
        if let Some(patterns) = patterns.as_mut().filter(|_| partition == 0) {
            let mut tags = (1..=u16::MAX).take(self.rules.snapshot.tagset()?.iter().len());
            tags.try_for_each(|tag| patterns.want(TagPattern::of_tag(TagId(tag))))?;
        }
        let pairs = self.pairs.writer(partition, workspace)?;
        let notes = self.notes.writer(partition, workspace.share(Self::NOTES), workspace)?;
        let batch_size = workspace.share(Self::BATCH) / BatchCounter::occurrence_memory(&self.rules);
        let mut counter = Counter {
            rules: &self.rules,
            batches: BatchCounter::new(&self.rules),
            batch_size: batch_size.min(BatchCounter::MOST),
            taggings: Tally::new(workspace, workspace.share(Self::TAGGINGS)),
            most_unplaced: workspace.share(Self::UNPLACED) / (4 * size_of::<(TagPattern, u64)>()),
            latest_counts: vec![0; self.rules.roles.len()],
            giants: Giants::default(),
            output: Output { notes, pairs, patterns },
        };
        self.partitions.walk(partition, workspace, &mut counter)?;
        counter.output.patterns.map(PatternWriter::finish).transpose()?;
        counter.output.pairs.finish()?;
        counter.output.notes.finish().map(|()| counter.giants)
    }
}

pub(super) struct Output {
    pub notes: NoteWriter,
    pub pairs: PairWriter,
    pub patterns: Option<PatternWriter>,
}

impl Output {
    fn send(&mut self, position: u64, entry: Entry) -> Result<()> {
        let mut note = Note::EMPTY;
        note.add(entry, true);
        self.notes.send(position, &mut note)
    }

    /// Has the first occurrence of each of some taggings stand for it. They come with their counts above the least.
    fn place(
        &mut self,
        taggings: &mut HashMap<TagPattern, u64>,
        mask: Mask,
        occurrences: &Occurrences,
    ) -> Result<()> {
        occurrences.for_each(|window| match taggings.remove(&window.pattern(mask)) {
            Some(excess) => self.send(window.position(), Entry { mask, stands_for: true, excess }),
            None => Ok(()),
        })
    }
}

struct Counter<'a> {
    rules: &'a Rules,
    batches: BatchCounter<'a>,
    batch_size: usize,
    taggings: Tally<{ size_of::<TagKey>() }>,
    /// The most taggings that wait for an occurrence to stand for them.
    most_unplaced: usize,
    /// For each mask, the count of the ngram that was visited last. An ngram's prefix is the last with its own mask.
    latest_counts: Vec<u64>,
    giants: Giants,
    output: Output,
}

impl Visitor for Counter<'_> {
    /// Notes one ngram that is too common for a batch.
    fn visit(&mut self, ngram: &Ngram, occurrences: &Occurrences) -> Result<bool> {
        let (mask, role, least) = (ngram.mask, self.rules.role(ngram.mask), self.rules.scope.min_freq);
        // The vocabulary has the counts of single words.
        if role == Role::Unused || mask.slots() == 1 {
            return Ok(true);
        }
        let (mut is_repeated, mut stands_for) = (true, role >= Role::Standing);
        if self.output.patterns.is_some() {
            let (mut unplaced, is_scored) = (HashMap::new(), std::mem::take(&mut stands_for));
            is_repeated = false;
            occurrences.for_each_tagging(&mut self.taggings, least, |pattern, count| {
                is_repeated = true;
                unplaced.extend(is_scored.then_some((pattern, count - least)));
                if unplaced.len() > self.most_unplaced {
                    self.output.place(&mut unplaced, mask, occurrences)?;
                }
                self.output.patterns.iter_mut().try_for_each(|patterns| patterns.want(pattern))
            })?;
            if !unplaced.is_empty() {
                self.output.place(&mut unplaced, mask, occurrences)?;
            }
        }
        if !is_repeated {
            return Ok(false);
        }
        let (count, excess) = (occurrences.count(), occurrences.count() - least);
        self.latest_counts[mask.index()] = count;
        let is_common = self.output.pairs.takes(mask, count);
        if is_common {
            self.output.pairs.add(&ngram.words, mask, excess)?;
        }
        let is_as_prefix =
            self.rules.counted_prefix(mask).is_some_and(|it| self.latest_counts[it.index()] == count);
        let is_implied = is_common || is_as_prefix || self.giants.take(ngram, count, self.rules);
        if stands_for || !is_implied {
            occurrences.for_each(|window| match std::mem::take(&mut stands_for) {
                false if is_implied => Ok(()),
                stands_for => self.output.send(window.position(), Entry { mask, stands_for, excess }),
            })?;
        }
        Ok(true)
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn visit_groups(&mut self, groups: &Groups) -> Result<()> {
        self.batches.count(groups, &mut self.output)
    }
}
