//! The words around a query and in its gaps, by position.

use mwu_index_core::{Flow, Index, Query, TagId, WordId};
use mwu_runtime::bytes::{Put, Take, descending};
use mwu_runtime::{Error, Job, Opt, Result, Sorter, Tally, message};
use mwu_selector::measures::Contingency;
use mwu_values::Value;

const DEFAULT_WINDOW: usize = 5;
const MAX_WINDOW: usize = 50;
/// The columns before those of the positions.
const COLUMNS: [&str; 7] =
    ["collocate", "freq", "corpus_freq", "log_dice", "npmi", "log_likelihood", "t_score"];
/// The counts that wait for their words' text.
const BATCH: usize = 1 << 15;

/// The offset that stands for every filler of a split match.
const BETWEEN: isize = 0;

/// The position under which a tally has a word's frequency, where that of the vocabulary will not do.
const IN_CORPUS: usize = u16::MAX as usize;
/// The words that have been met are remembered by their ids modulo this.
const MET: usize = 1 << 20;

/// A word that stands near a query or in its gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collocate<'a> {
    pub word: &'a str,
    /// Its frequency in the corpus or the subcorpus, in the word class if one is asked for.
    pub corpus_freq: u64,
    /// The table from which its measures come. `both` is its total over the positions.
    pub association: Contingency,
    /// Its count at each position, from left to right.
    pub positions: &'a [u64],
}

impl<'a> Collocate<'a> {
    /// The collocate as a row under [`CollocateOptions::columns`].
    pub fn cells(self) -> impl Iterator<Item = Value<'a>> {
        let table = self.association;
        let measures = [table.log_dice(), table.npmi(), table.log_likelihood(), table.t_score()];
        [Value::Text(self.word), Value::Count(table.both), Value::Count(self.corpus_freq)]
            .into_iter()
            .chain(measures.map(Value::Number))
            .chain(self.positions.iter().copied().map(Value::Count))
    }
}

/// Which positions to count, and which collocates to list.
#[derive(Clone, Debug)]
pub struct CollocateOptions {
    /// Words on each side. If none of `window`, `left` and `right` is given, it is 5, or 0 where there are
    /// fillers to list.
    pub window: Option<usize>,
    /// Replaces `window` on one side.
    pub left: Option<usize>,
    pub right: Option<usize>,
    /// Whether the query's gaps and `/TAG` slots are positions, or all that stands between the parts of a verbal
    /// expression is one.
    pub fillers: bool,
    /// Count only tokens with this tag or word class, as a query names it after a slash: `ADJ`, `NOUN|PROPN` or `V*`.
    pub word_class: Option<String>,
    /// The least total of a collocate: 2, or 1 where there are fillers to list.
    pub min_freq: Option<u64>,
    /// The column to sort by, greatest first.
    pub sort: String,
    /// Only the first rows.
    pub top: Option<u64>,
}

impl Default for CollocateOptions {
    fn default() -> Self {
        Self {
            window: None,
            left: None,
            right: None,
            fillers: true,
            word_class: None,
            min_freq: None,
            sort: "log_dice".into(),
            top: None,
        }
    }
}

/// What [`collocates`] found, whatever `top` is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CollocateTotals {
    pub occurrences: u64,
    pub collocates: u64,
}

/// The positions that are counted, and the order of the rows.
struct Positions {
    sides: [usize; 2],
    /// From the start of a match, ascending.
    offsets: Vec<isize>,
    columns: Vec<String>,
    min_freq: u64,
    sort_column: usize,
}

impl CollocateOptions {
    /// The columns of the rows, or why the options mean nothing. Those of the positions come last: `l2`,
    /// `l1`, `slot2` for the query's second item, `between`, `r1` and so on.
    pub fn columns(&self, query: &Query) -> Result<Vec<String>> {
        self.positions(query).map(|counted| counted.columns)
    }

    fn positions(&self, query: &Query) -> Result<Positions> {
        let slots = query.slots().zip(0..).filter(|((word, _), _)| self.fillers && word.is_none());
        let slots: Vec<isize> = slots.map(|(_, offset)| offset).collect();
        // Words that were near the query once would crowd the top of the list.
        let min_freq = self.min_freq.unwrap_or(if slots.is_empty() { 2 } else { 1 });
        let is_plain = slots.is_empty() && self.left.or(self.right).is_none();
        let window = self.window.unwrap_or(if is_plain { DEFAULT_WINDOW } else { 0 });
        let sides = [self.left, self.right].map(|side| side.unwrap_or(window));
        if sides.iter().any(|&side| side > MAX_WINDOW) {
            return Err(Error::usage(message!(
                "{}, {} and {} must be at most {MAX_WINDOW}",
                Opt::Window,
                Opt::Left,
                Opt::Right
            )));
        }
        if min_freq == 0 {
            return Err(Error::usage(message!("{} must be at least 1", Opt::MinFreq)));
        }
        let len = query.slots().len() as isize;
        let between = (self.fillers && query.splits()).then_some(BETWEEN);
        let offsets: Vec<isize> = (-(sides[0] as isize)..0)
            .chain(slots)
            .chain(between)
            .chain(len..len + sides[1] as isize)
            .collect();
        if offsets.is_empty() {
            return Err(Error::usage(message!(
                "there is no position to count; give a {} of at least 1",
                Opt::Window
            )));
        }
        let name = |&offset: &isize| match offset {
            ..0 => format!("l{}", -offset),
            BETWEEN if query.splits() => "between".into(),
            _ if offset < len => format!("slot{}", offset + 1),
            _ => format!("r{}", offset - len + 1),
        };
        let columns: Vec<String> =
            COLUMNS.map(String::from).into_iter().chain(offsets.iter().map(name)).collect();
        let wanted = self.sort.to_ascii_lowercase().replace('-', "_");
        let Some(place) = columns[1..].iter().position(|column| *column == wanted) else {
            let names = columns[1..].join(", ");
            return Err(Error::usage(message!("{} takes one of {names} here, not {}", Opt::Sort, self.sort)));
        };
        Ok(Positions { sides, offsets, columns, min_freq, sort_column: place + 1 })
    }
}

/// The margins that all collocates share. A trial is a word of the corpus at one of the positions, so that
/// the table holds even where windows overlap.
struct Margins {
    positions: u64,
    /// The positions, over all occurrences, that hold a word.
    filled: u64,
    words: u64,
}

impl Margins {
    fn collocate<'a>(&self, word: &'a str, corpus_freq: u64, counts: &'a [u64]) -> Collocate<'a> {
        let association = Contingency {
            both: counts.iter().sum(),
            first: self.filled,
            second: corpus_freq.saturating_mul(self.positions),
            total: self.words.saturating_mul(self.positions),
        };
        Collocate { word, corpus_freq, association, positions: counts }
    }
}

/// A number that is least for the greatest value of a column.
fn sort_key(value: Value) -> u64 {
    match value {
        Value::Count(count) => !count,
        Value::Number(number) => descending(number),
        _ => 0,
    }
}

/// A collocate as it is sorted.
struct SortedRow<'a, Counts> {
    word: &'a str,
    corpus_freq: u64,
    /// How often it stands at each position.
    counts: Counts,
}

impl SortedRow<'_, &[u64]> {
    /// Rows sort by `key`, then by their totals, the greatest first, and then by their words.
    fn put(&self, key: u64, id: WordId, record: &mut Vec<u8>) {
        record.put_u64(key);
        record.put_u64(!self.counts.iter().sum::<u64>());
        record.put_u32(id.0);
        record.put_bytes(self.word.as_bytes());
        record.put_var(self.corpus_freq);
        self.counts.iter().for_each(|&count| record.put_var(count));
    }
}

impl<'a> SortedRow<'a, Vec<u64>> {
    fn of(mut record: &'a [u8]) -> Self {
        let _sort_keys: [u8; 20] = record.take_array();
        let word = str::from_utf8(record.take_bytes()).expect("it was text when written");
        let corpus_freq = record.take_var();
        let counts = std::iter::from_fn(|| (!record.is_empty()).then(|| record.take_var())).collect();
        Self { word, corpus_freq, counts }
    }
}

/// Gathers each word's counts, which arrive in the order of the words, and sorts the rows.
struct Ranking<'a> {
    index: &'a Index,
    margins: &'a Margins,
    sort_column: usize,
    min_freq: u64,
    words: Vec<WordId>,
    /// For each of the words, a count for each position.
    counts: Vec<u64>,
    /// For each of the words, what the tally has under [`IN_CORPUS`], or 0.
    frequencies: Vec<u64>,
    sorter: Sorter,
    rows: u64,
}

mwu_runtime::shares!(Ranking<'_> { TALLY = 1 / 2, SORTER = 1 / 2 });

impl Ranking<'_> {
    fn add(&mut self, word: WordId, position: usize, count: u64) -> Result<()> {
        let positions = self.margins.positions as usize;
        if position == IN_CORPUS {
            if self.words.last() == Some(&word) {
                self.frequencies[self.words.len() - 1] = count;
            }
            return Ok(());
        }
        if self.words.last() != Some(&word) {
            if self.counts.len() >= BATCH {
                self.flush()?;
            }
            self.words.push(word);
            self.frequencies.push(0);
            self.counts.resize(self.words.len() * positions, 0);
        }
        self.counts[(self.words.len() - 1) * positions + position] = count;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.index.check_cancelled()?;
        let mut waiting =
            self.words.iter().zip(self.counts.chunks(self.margins.positions as usize)).zip(&self.frequencies);
        self.index.snapshot().look_up(&self.words, |word, in_all| {
            let ((id, counts), &counted) = waiting.next().expect("each word is looked up once");
            let corpus_freq = if counted > 0 { counted } else { in_all };
            let total: u64 = counts.iter().sum();
            if total < self.min_freq {
                return Ok(());
            }
            let sorted_by = self.margins.collocate(word, corpus_freq, counts).cells().nth(self.sort_column);
            self.rows += 1;
            let key = sort_key(sorted_by.expect("it is one of the columns"));
            self.sorter.push(|record| SortedRow { word, corpus_freq, counts }.put(key, *id, record))
        })?;
        self.words.clear();
        self.counts.clear();
        self.frequencies.clear();
        Ok(())
    }
}

fn key(word: WordId, position: usize) -> [u8; 6] {
    let [.., a, b, c, d, e, f] = (u64::from(word.0) << 16 | position as u64).to_be_bytes();
    [a, b, c, d, e, f]
}

/// Counts each word at each position, if its tag is among `tags`. Also returns the number of occurrences.
fn tally(
    index: &Index,
    query: &Query,
    counted: &Positions,
    tags: Option<&[bool]>,
    job: &Job,
) -> Result<(Tally<6>, u64, Margins)> {
    let workspace = job.workspace();
    let (mut tally, mut occurrences, mut filled) =
        (Tally::new(workspace, workspace.share(Ranking::TALLY)), 0, 0);
    let (mut met, slots) = (vec![0u64; MET / 64], query.slots().len() as isize);
    let bit_of = |word: WordId| (word.0 as usize % MET / 64, 1u64 << (word.0 % 64));
    job.begin("Counting collocates", Some(index.count_by_shard(query)?.iter().sum()), "occurrences");
    index.for_each_occurrence(query, |occurrence| {
        occurrences += 1;
        if occurrences % 1024 == 0 {
            workspace.advance(1024);
        }
        let span = occurrence.span();
        let count = |offset: isize, word: WordId, tag: TagId| {
            let offset = match offset {
                ..0 => offset,
                _ if offset >= span.len as isize => offset - span.len as isize + slots,
                _ if !query.splits() => occurrence.slot_at(offset as usize) as isize,
                _ if span.is_filler(offset as usize) => BETWEEN,
                _ => return Ok(()),
            };
            let Ok(position) = counted.offsets.binary_search(&offset) else { return Ok(()) };
            filled += 1;
            if tags.is_some_and(|tags| !tags[usize::from(tag.0)]) {
                return Ok(());
            }
            let (at, bit) = bit_of(word);
            met[at] |= bit;
            tally.add(key(word, position))
        };
        occurrence.for_each_token(counted.sides, count).map(Flow::Continue)
    })?;
    let mut words = index.snapshot().size(query.keeps_punctuation());
    if occurrences > 0 && (index.is_subcorpus() || tags.is_some()) {
        let mut add = |word, count| match bit_of(word) {
            (at, bit) if met[at] & bit == 0 => Ok(()),
            _ => tally.add_many(key(word, IN_CORPUS), count),
        };
        let read = |number| {
            index.view_shard(number, |shard| shard.frequencies(tags, query.keeps_punctuation(), &mut add))
        };
        words = (0..index.shard_count()).map(read).sum::<Result<u64>>()?;
    }
    Ok((tally, occurrences, Margins { positions: counted.offsets.len() as u64, filled, words }))
}

/// Calls `each` with a row for each collocate, in the order of `options.sort`, then of the totals, then of
/// the words. An error from `each` stops it.
pub fn collocates(
    index: &Index,
    query: &Query,
    options: &CollocateOptions,
    mut each: impl FnMut(Collocate) -> Result<()>,
) -> Result<CollocateTotals> {
    let (counted, job) = (options.positions(query)?, index.query_job()?);
    let workspace = job.workspace();
    let tags =
        options.word_class.as_deref().map(|typed| index.tag_filter(typed, Opt::WordClass)).transpose()?;
    let (mut tally, occurrences, margins) = tally(index, query, &counted, tags.as_deref(), &job)?;
    let mut ranking = Ranking {
        index,
        margins: &margins,
        sort_column: counted.sort_column,
        min_freq: counted.min_freq,
        words: Vec::new(),
        counts: Vec::new(),
        frequencies: Vec::new(),
        sorter: Sorter::new(workspace, workspace.share(Ranking::SORTER)),
        rows: 0,
    };
    tally.drain(1, |key, count| {
        let mut key = &key[..];
        ranking.add(WordId(key.take_u32()), u16::from_be_bytes(key.take_array()).into(), count)
    })?;
    ranking.flush()?;

    let mut merge = ranking.sorter.into_merge()?;
    for _ in 0..options.top.unwrap_or(u64::MAX) {
        workspace.check()?;
        let Some(record) = merge.next_record()? else { break };
        let SortedRow { word, corpus_freq, counts } = SortedRow::of(record);
        each(margins.collocate(word, corpus_freq, &counts))?;
    }
    Ok(CollocateTotals { occurrences, collocates: ranking.rows })
}
