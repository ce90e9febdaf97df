//! Visits the occurrences of queries in corpus order, a shard at a time.

use std::sync::Mutex;

use mwu_runtime::{Job, Resources, Result, on_threads};

use super::occurrences::{Bookmark, Marks, Occurrence, read_bookmark};
use super::positions::{Flow, until_break};
use super::reader::{Files, Reader};
use super::shards::{OpenShard, QueryShares};
use super::{Query, Span};
use crate::Index;

/// Occurrences between two looks at the progress callback.
const CHECK_EVERY: usize = 4096;
/// A shard that does not stay mapped is worth mapping for this many occurrences.
const MANY: usize = 256;
/// The items that a thread takes at a time when several share a shard.
const TAKEN_TOGETHER: usize = 32;

/// One shard, open for any number of queries. It answers for the matches that start in it, or are found from a token of it.
pub struct ShardView<'a>(pub(super) Reader<'a>);

impl ShardView<'_> {
    /// Calls `each` with every match in corpus order, until it breaks. It holds a bit for each token of the shard.
    pub fn for_each(&self, query: &Query, mut each: impl FnMut(&Occurrence) -> Result<Flow>) -> Result<Flow> {
        let (reader, mut seen) = (&self.0, 0usize);
        if let Some(finder) = &query.finder {
            let visit = |anchor, span| each(&Occurrence { reader, query, anchor, span, ends: &[] });
            return reader.find_all(&**finder, query.keep_punctuation, visit);
        }
        if let Some(pattern) = &query.pattern {
            let visit = |anchor, ends: &[u8]| {
                let span = Span { lead: 0, len: ends[ends.len() - 1].into(), fillers: 0 };
                each(&Occurrence { reader, query, anchor, span, ends })
            };
            return pattern.in_shard(reader.index, reader.number, reader.shard, |matcher| {
                matcher.for_each(reader.kept, visit)
            });
        }
        let span = Span { lead: 0, len: query.slots.len() as u16, fillers: 0 };
        let mut visit = |anchor| {
            if seen.is_multiple_of(CHECK_EVERY) {
                reader.index.check_cancelled()?;
            }
            seen += 1;
            each(&Occurrence { reader, query, anchor, span, ends: &[] })
        };
        if query
            .search(reader.shard, reader.kept, |search| search.in_order(&mut visit))?
            .is_some_and(|flow| flow.is_break())
        {
            return Ok(Flow::Break(()));
        }
        let across = reader.index.matches_across_seam(reader.number, reader.shard, query)?;
        until_break(across.into_iter().filter(|&start| reader.kept.has(start)), visit)
    }

    /// Lends `visit` the occurrence of `query` that gave `bookmark`, if this shard answers for it.
    pub fn revisit<T>(
        &self,
        query: &Query,
        bookmark: Bookmark,
        visit: impl FnOnce(&Occurrence) -> Result<T>,
    ) -> Result<Option<T>> {
        let (number, anchor, span) = read_bookmark(bookmark);
        let occurrence = Occurrence { reader: &self.0, query, anchor, span, ends: &[] };
        (number == self.0.number).then(|| visit(&occurrence)).transpose()
    }

    /// Finds the tokens that have these ascending ordinals within the shard. If there are any, it reads
    /// all of the shard's words.
    pub fn mark(&self, ordinals: &[u64]) -> Result<Marks> {
        let (mut marks, mut position, mut tokens) = (Vec::new(), 0, 0);
        if !ordinals.is_empty() {
            self.0.words.for_each(0..self.0.words.len(), |id| {
                while id != 0 && ordinals.get(marks.len()) == Some(&tokens) {
                    marks.push(position);
                }
                (position, tokens) = (position + 1, tokens + u64::from(id != 0));
                Ok(())
            })?;
        }
        Ok(Marks(marks))
    }
}

impl Index {
    /// Starts a job of one task, whose memory is what reading occurrences leaves.
    pub fn query_job(&self) -> Result<Job> {
        let resources = Resources { threads: 1, ..self.resources().share(QueryShares::JOB) };
        Job::new(&resources, &self.scratch_parent())
    }

    /// Lends `visit` one of the [`shard_count`](Self::shard_count) shards, which are in corpus order.
    pub fn view_shard<T>(&self, number: usize, visit: impl FnOnce(&ShardView) -> Result<T>) -> Result<T> {
        self.view(number, self.busy_shard(number)?, visit)
    }

    /// Lends `visit` a shard with each of `items`, in any order, on as many threads as the budget has room for.
    pub fn share_shard<T: Send>(
        &self,
        number: usize,
        items: &mut [T],
        visit: impl Fn(&ShardView, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let files = Files::open(self, number, self.busy_shard(number)?)?;
        let room = QueryShares::SHARD.of(self.resources().data_memory() as usize) / files.reader_memory();
        let threads = self.resources().threads.min(room).min(items.len() / TAKEN_TOGETHER);
        let waiting = Mutex::new(items.chunks_mut(TAKEN_TOGETHER));
        let take = || waiting.lock().expect("taking never panics").next();
        let work = || {
            let shard = ShardView(Reader::new(self, &files)?);
            std::iter::from_fn(take).try_for_each(|taken| {
                self.check_cancelled()?;
                taken.iter_mut().try_for_each(|item| visit(&shard, item))
            })
        };
        if threads > 1 { on_threads(threads, work, || while take().is_some() {}) } else { work() }
    }

    fn view<T>(
        &self,
        number: usize,
        shard: OpenShard,
        visit: impl FnOnce(&ShardView) -> Result<T>,
    ) -> Result<T> {
        self.check_cancelled()?;
        let files = Files::open(self, number, shard)?;
        visit(&ShardView(Reader::new(self, &files)?))
    }

    /// Lends `visit` the occurrence of `query` that gave `bookmark`.
    pub fn revisit<T>(
        &self,
        query: &Query,
        bookmark: Bookmark,
        visit: impl FnOnce(&Occurrence) -> Result<T>,
    ) -> Result<T> {
        let (number, anchor, span) = read_bookmark(bookmark);
        self.view(number, self.shard(number)?, |shard| {
            visit(&Occurrence { reader: &shard.0, query, anchor, span, ends: &[] })
        })
    }

    /// Calls `each` with every match in corpus order, until it breaks. No shard is opened before its turn.
    pub fn for_each_occurrence(
        &self,
        query: &Query,
        mut each: impl FnMut(&Occurrence) -> Result<Flow>,
    ) -> Result<()> {
        let visit = |number| match self.candidates(number, query)? {
            0 => self.check_cancelled().map(Flow::Continue),
            1..MANY => self.view(number, self.shard(number)?, |shard| shard.for_each(query, &mut each)),
            _ => self.view_shard(number, |shard| shard.for_each(query, &mut each)),
        };
        until_break(0..self.shard_count(), visit).map(drop)
    }

    /// No more matches than this start in a shard.
    fn candidates(&self, number: usize, query: &Query) -> Result<usize> {
        let kept = self.kept(number)?;
        if kept.is_nothing() || !query.is_plain() {
            return Ok(if kept.is_nothing() { 0 } else { usize::MAX });
        }
        let shard = self.unmapped_shard(number)?;
        Ok(query.search(&shard, &kept, |search| search.candidates())?.unwrap_or(0)
            + self.matches_across_seam(number, &shard, query)?.len())
    }
}
