//! A few occurrences of each of many queries, and how each is spread over the corpus.

use std::collections::BTreeSet;

use mwu_index_core::{Bookmark, DocumentField, Flow, Index, Occurrence, Passage, Query, ShardView, WordId};
use mwu_runtime::Result;

use crate::Facet;
use crate::running_text::{as_written, in_pieces};

/// A line whose tokens have more bytes than this is not held, but read again when it is wanted.
const HELD_LINE: usize = 1 << 10;
/// The most that the value of a field takes.
const FIELD_MEMORY: usize = 300;
/// The most [wordings](Examples::wordings) of a query.
const MAX_WORDINGS: usize = 256;
/// The most occurrences that are noted for each line, until it is known how many there are.
const NOTED_PER_LINE: usize = 32;

#[derive(Clone, Debug)]
pub struct ExampleOptions {
    /// The most lines for a query.
    pub per_query: usize,
    /// The most tokens of its sentence on each side.
    pub width: usize,
    /// The length of [`Examples::spread`].
    pub bins: usize,
    /// The fields of its document that each line has.
    pub fields: Vec<DocumentField>,
    /// The fields by whose values the occurrences are counted.
    pub facets: Vec<Facet>,
}

impl ExampleOptions {
    /// About the bytes that the examples of one query hold.
    pub fn memory(&self) -> usize {
        (2 * HELD_LINE + FIELD_MEMORY * self.fields.len()) * (self.per_query + 1)
            + 8 * (self.bins + self.facets.iter().map(|facet| facet.values.len()).sum::<usize>())
    }
}

impl Default for ExampleOptions {
    fn default() -> Self {
        Self { per_query: 5, width: 100, bins: 20, fields: Vec::new(), facets: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    pub freq: u64,
    /// The occurrences that start in each of `bins` equal stretches of the corpus's tokens.
    pub spread: Vec<u64>,
    /// For each of [`ExampleOptions::facets`], the occurrences under each value.
    pub by_value: Vec<Vec<u64>>,
    /// For a query with variants, the words of its matches that have no filler, each sequence once.
    pub wordings: BTreeSet<Vec<WordId>>,
    lines: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq)]
enum Example {
    Held(Line),
    Marked(Bookmark),
}

/// An occurrence in its sentence, as it was written. The contexts carry the spaces beside the node, so that all parts
/// read as one text.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub document: String,
    /// The document's values of [`ExampleOptions::fields`]. One that it lacks is empty.
    pub fields: Vec<String>,
    pub left: String,
    /// The parts of the match, and between each two their filler.
    pub node: Vec<String>,
    pub right: String,
}

impl From<&Passage> for Line {
    fn from(passage: &Passage) -> Self {
        let stretches = [&passage.left, &passage.node, &passage.right].map(|tokens| {
            in_pieces(tokens.iter().map(|token| (&*token.spelling, token.space_before, token.is_filler)))
        });
        let mut node = as_written(stretches.into_iter().flatten());
        let (mut left, right) = (node.remove(0), node.pop().expect("there are three stretches"));
        if node[0].starts_with(' ') {
            left.push(node[0].remove(0));
        }
        let fields = passage.fields.iter().map(|(_, value)| value.clone()).collect();
        Self { document: passage.document.clone(), fields, left, node, right }
    }
}

impl Examples {
    /// `words` is only a buffer.
    fn note_wording(&mut self, occurrence: &Occurrence, words: &mut Vec<WordId>) -> Result<()> {
        if occurrence.span().fillers == 0 && self.wordings.len() < MAX_WORDINGS {
            words.resize(occurrence.span().len.into(), WordId::NONE);
            occurrence.for_each_token([0, 0], |offset, word, _| {
                words[offset as usize] = word;
                Ok(())
            })?;
            if !self.wordings.contains(words) {
                self.wordings.insert(words.clone());
            }
        }
        Ok(())
    }

    /// The lines, spread evenly over the occurrences, in corpus order. The arguments are those that gave the examples.
    pub fn into_lines(
        self,
        index: &Index,
        query: &Query,
        options: &ExampleOptions,
    ) -> impl Iterator<Item = Result<Line>> {
        self.lines.into_iter().map(|example| match example {
            Example::Held(line) => Ok(line),
            Example::Marked(bookmark) => {
                let mut passage = Passage::with_fields(&options.fields);
                index.revisit(query, bookmark, |occurrence| {
                    occurrence.read_sentence(options.width, &mut passage)
                })?;
                Ok(Line::from(&passage))
            }
        })
    }
}

/// Evenly spaced occurrences among those of a query so far.
#[derive(Default)]
struct Noted {
    bookmarks: Vec<Bookmark>,
    /// How often every second one has been dropped.
    halvings: u32,
}

impl Noted {
    fn offer(&mut self, ordinal: u64, occurrence: &Occurrence, lines: usize) {
        if lines > 0 && ordinal.trailing_zeros() >= self.halvings {
            if self.bookmarks.len() == NOTED_PER_LINE * lines {
                self.bookmarks = self.bookmarks.iter().step_by(2).copied().collect();
                self.halvings += 1;
            }
            self.bookmarks.push(occurrence.bookmark());
        }
    }

    /// For each line, the last one up to the middle of its share of the `freq` occurrences.
    fn choose(self, freq: u64, lines: usize) -> Vec<Example> {
        let lines = u128::from(freq).min(lines as u128);
        let middles = (0..lines).map(|line| (2 * line + 1) * u128::from(freq) / (2 * lines));
        middles.map(|middle| Example::Marked(self.bookmarks[(middle >> self.halvings) as usize])).collect()
    }
}

/// Examples for each query. Every shard is visited twice for the whole batch. The result is held in memory,
/// so a caller with many queries passes them in batches.
pub fn examples(index: &Index, queries: &[Query], options: &ExampleOptions) -> Result<Vec<Examples>> {
    let mut all = count_and_choose(index, queries, options)?;
    for number in 0..index.shard_count() {
        index.share_shard(number, &mut all, |shard, (query, examples)| {
            read_lines(shard, query, &mut examples.lines, options)
        })?;
    }
    Ok(all.into_iter().map(|(_, examples)| examples).collect())
}

/// The examples of each query, whose lines are all still to be read.
fn count_and_choose<'q>(
    index: &Index,
    queries: &'q [Query],
    options: &ExampleOptions,
) -> Result<Vec<(&'q Query, Examples)>> {
    let empty = Examples {
        freq: 0,
        spread: vec![0; options.bins],
        by_value: options.facets.iter().map(|facet| vec![0; facet.values.len()]).collect(),
        wordings: BTreeSet::new(),
        lines: Vec::new(),
    };
    let mut all: Vec<_> = queries.iter().map(|query| (query, empty.clone(), Noted::default())).collect();
    let (total, bins) = (u128::from(index.snapshot().totals().tokens), options.bins as u128);
    // The first token of each bin but the first.
    let edges: Vec<u64> = (1..bins).map(|bin| (bin * total).div_ceil(bins) as u64).collect();
    let mut first_token = 0;
    for (number, tokens) in index.snapshot().shard_sizes().into_iter().enumerate() {
        let [first_bin, last_bin] =
            [first_token, first_token + tokens].map(|token| edges.partition_point(|&edge| edge < token));
        let own_edges: Vec<u64> = edges[first_bin..last_bin].iter().map(|edge| edge - first_token).collect();
        let facets =
            options.facets.iter().map(|facet| facet.in_shard(index, number)).collect::<Result<Vec<_>>>()?;
        let marks = index.view_shard(number, |shard| shard.mark(&own_edges))?;
        index.share_shard(number, &mut all, |shard, (query, examples, noted)| {
            let has_wordings = query.has_variants() && query.slots().all(|(word, _)| word.is_some());
            let mut words = Vec::new();
            let each = |occurrence: &Occurrence| {
                if let Some(bin) = examples.spread.get_mut(first_bin + occurrence.marks_passed(&marks)) {
                    *bin += 1;
                }
                for ((values, places), counts) in facets.iter().zip(&mut examples.by_value) {
                    if let Some(count) = counts.get_mut(usize::from(places[occurrence.value_among(values)])) {
                        *count += 1;
                    }
                }
                if has_wordings {
                    examples.note_wording(occurrence, &mut words)?;
                }
                noted.offer(examples.freq, occurrence, options.per_query);
                examples.freq += 1;
                Ok(Flow::Continue(()))
            };
            shard.for_each(query, each).map(drop)
        })?;
        first_token += tokens;
    }
    let choose = |(query, examples, noted): (_, Examples, Noted)| {
        (query, Examples { lines: noted.choose(examples.freq, options.per_query), ..examples })
    };
    Ok(all.into_iter().map(choose).collect())
}

/// Reads those of `lines` that are in `shard`, and holds all but the long ones.
fn read_lines(
    shard: &ShardView,
    query: &Query,
    lines: &mut [Example],
    options: &ExampleOptions,
) -> Result<()> {
    let mut passage = Passage::with_fields(&options.fields);
    for example in lines {
        let read = |occurrence: &Occurrence| occurrence.read_sentence(options.width, &mut passage);
        if let Example::Marked(bookmark) = *example
            && shard.revisit(query, bookmark, read)?.is_some()
        {
            let tokens = passage.left.iter().chain(&passage.node).chain(&passage.right);
            if tokens.map(|token| token.spelling.len() + 1).sum::<usize>() <= HELD_LINE {
                *example = Example::Held(Line::from(&passage));
            }
        }
    }
    Ok(())
}
