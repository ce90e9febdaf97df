//! A few occurrences of each of many queries, and how each is spread over the corpus.

use std::collections::BTreeSet;

use mwu_index_core::{Bookmark, DocumentField, Flow, Index, Occurrence, Passage, Query, Token, WordId};
use mwu_runtime::Result;

use crate::Facet;
use crate::running_text::{as_written, in_pieces};

/// A line whose tokens have more bytes than this is not held, but read again when it is wanted.
const HELD_LINE: usize = 1 << 10;
/// The most that the value of a field takes.
const FIELD_MEMORY: usize = 300;
/// The most [wordings](Examples::wordings) of a query.
const MAX_WORDINGS: usize = 256;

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
        let written = |token: &Token| (token.spelling.clone(), token.space_before, token.is_filler);
        let stretches = [&passage.left, &passage.node, &passage.right]
            .map(|tokens| in_pieces(tokens.iter().map(written)));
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
    fn note_wording(&mut self, occurrence: &Occurrence) -> Result<()> {
        if occurrence.span().fillers == 0 && self.wordings.len() < MAX_WORDINGS {
            let mut words = vec![WordId::NONE; occurrence.span().len.into()];
            occurrence.for_each_token([0, 0], |offset, word, _| {
                words[offset as usize] = word;
                Ok(())
            })?;
            self.wordings.insert(words);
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

    /// The ordinal of the next line's occurrence: the middle of its share of them.
    fn next_ordinal(&self, per_query: usize) -> Option<u64> {
        let (line, lines) = (self.lines.len() as u128, u128::from(self.freq).min(per_query as u128));
        (line < lines).then(|| ((2 * line + 1) * u128::from(self.freq) / (2 * lines)) as u64)
    }
}

/// Examples for each query. Every shard is visited twice for the whole batch. The result is held in memory,
/// so a caller with many queries passes them in batches.
pub fn examples(index: &Index, queries: &[Query], options: &ExampleOptions) -> Result<Vec<Examples>> {
    let start = |freq| Examples {
        freq,
        spread: vec![0; options.bins],
        by_value: options.facets.iter().map(|facet| vec![0; facet.values.len()]).collect(),
        wordings: BTreeSet::new(),
        lines: Vec::new(),
    };
    let mut all: Vec<Examples> = index.count(queries)?.into_iter().map(start).collect();
    let mut seen = vec![0; queries.len()];
    let (total, bins) = (u128::from(index.snapshot().totals().tokens), options.bins as u128);
    // The first token of each bin but the first.
    let edges: Vec<u64> = (1..bins).map(|bin| (bin * total).div_ceil(bins) as u64).collect();
    let (mut first_token, mut passage) = (0, Passage::with_fields(&options.fields));
    for (number, tokens) in index.snapshot().shard_sizes().into_iter().enumerate() {
        let [first_bin, last_bin] =
            [first_token, first_token + tokens].map(|token| edges.partition_point(|&edge| edge < token));
        let own_edges: Vec<u64> = edges[first_bin..last_bin].iter().map(|edge| edge - first_token).collect();
        let facets =
            options.facets.iter().map(|facet| facet.in_shard(index, number)).collect::<Result<Vec<_>>>()?;
        index.view_shard(number, |shard| {
            let marks = shard.mark(&own_edges)?;
            for ((query, examples), seen) in queries.iter().zip(&mut all).zip(&mut seen) {
                let mut next = examples.next_ordinal(options.per_query);
                let _ = shard.for_each(query, |occurrence| {
                    if let Some(bin) = examples.spread.get_mut(first_bin + occurrence.marks_passed(&marks)) {
                        *bin += 1;
                    }
                    for ((values, places), counts) in facets.iter().zip(&mut examples.by_value) {
                        if let Some(count) =
                            counts.get_mut(usize::from(places[occurrence.value_among(values)]))
                        {
                            *count += 1;
                        }
                    }
                    if query.has_variants() && query.slots().all(|(word, _)| word.is_some()) {
                        examples.note_wording(occurrence)?;
                    }
                    if next == Some(*seen) {
                        occurrence.read_sentence(options.width, &mut passage)?;
                        let tokens = passage.left.iter().chain(&passage.node).chain(&passage.right);
                        let bytes: usize = tokens.map(|token| token.spelling.len() + 1).sum();
                        examples.lines.push(match bytes <= HELD_LINE {
                            true => Example::Held(Line::from(&passage)),
                            false => Example::Marked(occurrence.bookmark()),
                        });
                        next = examples.next_ordinal(options.per_query);
                    }
                    *seen += 1;
                    Ok(Flow::Continue(()))
                })?;
            }
            Ok(())
        })?;
        first_token += tokens;
    }
    Ok(all)
}
