//! Each occurrence of a query in its context.

use mwu_expression::ELLIPSIS;
use mwu_index_core::{Flow, Index, Occurrence, Passage, Query, Snapshot, Token};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Error, Opt, Result, message};
use mwu_values::{Tokens, Value};

use crate::running_text::{as_written, in_pieces};
use crate::sample::sample;
use crate::shortlist::Shortlist;

const COLUMNS: [&str; 5] = ["document", "left", "node", "right", "parts"];
const MAX_WIDTH: usize = 200;
/// A sort key has only so much of a word, and then its rank in the vocabulary, so that no key outgrows a sorter's frame.
const KEY_BYTES: usize = 128;
/// A passage whose tokens have more bytes is not carried through a sort, but read again after it.
const CARRIED_BYTES: usize = 4 << 10;

/// The bit of a token's byte that says that it is a filler.
const FILLER: u8 = 4;

/// The context by which rows are sorted.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Side {
    Left,
    Right,
}

/// An occurrence in its context, as the corpus spells it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConcordanceLine<'a> {
    pub document: &'a str,
    /// The document's values of [`ConcordanceOptions::fields`]. One that it lacks is empty.
    pub fields: &'a [&'a str],
    pub left: Tokens<'a>,
    /// What the query matched.
    pub node: Tokens<'a>,
    pub right: Tokens<'a>,
    /// For a query with variants, the node with `…` for each run of words between its parts.
    pub parts: Option<Tokens<'a>>,
    /// A byte for each token: 0 where no space stood before it, 1 where one did, and 2 where that is unknown. A filler
    /// also has [`FILLER`].
    spacing: &'a [u8],
}

impl<'a> ConcordanceLine<'a> {
    /// The left context, the node and the right context as running text, with the corpus's own spaces where the index
    /// has them. The words between the parts of a split match are in brackets.
    pub fn as_written(self) -> [String; 3] {
        let mut bytes = self.spacing.iter();
        let [left, node, right] = [self.left, self.node, self.right].map(|tokens| {
            let token = |(text, &byte): (_, &u8)| {
                (text, (byte & 2 == 0).then_some(byte & 1 == 1), byte & FILLER != 0)
            };
            tokens.iter().zip(&mut bytes).map(token).collect::<Vec<_>>()
        });
        let written = |tokens: &[(&str, Option<bool>, bool)]| {
            let bracket = |(number, piece): (usize, &String)| match (number % 2, piece.strip_prefix(' ')) {
                (0, _) => piece.clone(),
                (_, Some(words)) => format!(" [{words}]"),
                (_, None) => format!("[{piece}]"),
            };
            as_written(in_pieces(tokens.iter().copied())).iter().enumerate().map(bracket).collect()
        };
        [&left[..], &node, &right].map(written)
    }

    /// The line as a row under [`ConcordanceOptions::columns`].
    pub fn cells(self) -> impl Iterator<Item = Value<'a>> {
        let tokens = [self.left, self.node, self.right].into_iter().chain(self.parts);
        let fields =
            self.fields.iter().map(|&value| if value.is_empty() { Value::Empty } else { Value::Text(value) });
        [Value::Text(self.document)].into_iter().chain(tokens.map(Value::Tokens)).chain(fields)
    }
}

/// Which occurrences to show, in what order and with how much context.
#[derive(Clone, Debug)]
pub struct ConcordanceOptions {
    /// Tokens of context on each side.
    pub width: usize,
    /// Sort by the normalised tokens of this context, the nearest first. Ties stay in corpus order.
    pub sort: Option<Side>,
    /// Only so many occurrences, drawn at random before any sorting.
    pub sample: Option<u64>,
    pub seed: u64,
    /// Only the first rows.
    pub top: Option<u64>,
    /// The fields of its document that each line has.
    pub fields: Vec<String>,
}

impl Default for ConcordanceOptions {
    fn default() -> Self {
        Self { width: 10, sort: None, sample: None, seed: 0, top: None, fields: Vec::new() }
    }
}

impl ConcordanceOptions {
    /// The header of a table of the lines of `query`.
    pub fn columns(&self, query: &Query) -> Vec<&str> {
        let own = &COLUMNS[..4 + usize::from(query.has_variants())];
        own.iter().copied().chain(self.fields.iter().map(String::as_str)).collect()
    }

    /// Refuses values that mean nothing.
    pub fn validate(&self) -> Result<()> {
        let is_taken =
            |(at, name): &(usize, &String)| COLUMNS.contains(&&***name) || self.fields[..*at].contains(name);
        if let Some((_, name)) = self.fields.iter().enumerate().find(is_taken) {
            return Err(Error::usage(message!(
                "there is a column {name:?} already; leave it out of {}",
                Opt::Fields
            )));
        }
        match self.width {
            0 if self.sort.is_some() => {
                Err(Error::usage(message!("{} needs a {} of at least 1", Opt::Sort, Opt::Width)))
            }
            ..=MAX_WIDTH => Ok(()),
            width => Err(Error::usage(message!("{} must be at most {MAX_WIDTH}, not {width}", Opt::Width))),
        }
    }
}

/// Calls `each` with a row for each occurrence, and returns the number of rows. An error from `each` stops it.
///
/// In corpus order, rows come as they are found. A sample counts the occurrences first, and a sort reads them
/// all first, into scratch files unless the `top` rows fit the budget.
pub fn concordance(
    index: &Index,
    query: &Query,
    options: &ConcordanceOptions,
    mut each: impl FnMut(ConcordanceLine) -> Result<()>,
) -> Result<u64> {
    options.validate()?;
    let fields = options.fields.iter().map(|name| index.snapshot().field(name, Opt::Fields));
    let mut passage = Passage::with_fields(&fields.collect::<Result<Vec<_>>>()?);
    let (top, mut rows) = (options.top.unwrap_or(u64::MAX), 0);
    if top == 0 {
        return Ok(0);
    }
    let mut emit = |mut cells: &[u8]| {
        let mut text = || str::from_utf8(cells.take_bytes()).expect("it was text when written");
        let fields: Vec<_> = options.fields.iter().map(|_| text()).collect();
        let [document, left, node, right] = [(); 4].map(|()| text());
        let [left, node, right] = [left, node, right].map(Tokens);
        let spacing = cells.take_bytes();
        let parts = query.has_variants().then(|| {
            let are_fillers = spacing[left.iter().count()..].iter().map(|byte| byte & FILLER != 0);
            let mut parts: Vec<_> =
                node.iter().zip(are_fillers).map(|(text, is_filler)| (!is_filler).then_some(text)).collect();
            parts.dedup_by(|next, last| next.is_none() && last.is_none());
            parts.iter().map(|part| part.unwrap_or(ELLIPSIS)).collect::<Vec<_>>().join("\t")
        });
        each(ConcordanceLine {
            document,
            fields: &fields,
            left,
            node,
            right,
            parts: parts.as_deref().map(Tokens),
            spacing,
        })?;
        rows += 1;
        Ok(if rows < top { Flow::Continue(()) } else { Flow::Break(()) })
    };
    match options.sort {
        Some(side) => sorted(index, query, options, side, passage, emit)?,
        None => {
            let mut cells = Vec::new();
            for_each_chosen(index, query, options, |occurrence| {
                occurrence.read(options.width, &mut passage)?;
                cells.clear();
                put_cells(&passage, &mut cells);
                emit(&cells)
            })?
        }
    }
    Ok(rows)
}

fn put_cells(passage: &Passage, record: &mut Vec<u8>) {
    passage.fields.iter().for_each(|(_, value)| record.put_bytes(value.as_bytes()));
    record.put_bytes(passage.document.as_bytes());
    for tokens in [&passage.left, &passage.node, &passage.right] {
        let bytes: usize = tokens.iter().map(|token| token.spelling.len() + 1).sum();
        record.put_var(bytes.saturating_sub(1) as u64);
        for (place, token) in tokens.iter().enumerate() {
            record.extend((place > 0).then_some(b'\t'));
            record.extend_from_slice(token.spelling.as_bytes());
        }
    }
    let tokens = passage.left.iter().chain(&passage.node).chain(&passage.right);
    record.put_var(tokens.clone().count() as u64);
    record.extend(
        tokens.map(|token| token.space_before.map_or(2, u8::from) | (FILLER * u8::from(token.is_filler))),
    );
}

/// All occurrences or those of the sample, in corpus order.
fn for_each_chosen(
    index: &Index,
    query: &Query,
    options: &ConcordanceOptions,
    mut visit: impl FnMut(&Occurrence) -> Result<Flow>,
) -> Result<()> {
    let Some(size) = options.sample else { return index.for_each_occurrence(query, visit) };
    let counts = index.count_by_shard(query)?;
    let (mut chosen, mut end) = (sample(size, counts.iter().sum(), options.seed).peekable(), 0);
    for (number, count) in counts.into_iter().enumerate() {
        let mut ordinal = end;
        end += count;
        let mut flow = Flow::Continue(());
        if chosen.peek().is_some_and(|&next| next < end) {
            let _ = index.view_shard(number, |shard| {
                shard.for_each(query, |occurrence| {
                    if chosen.next_if_eq(&ordinal).is_some() {
                        flow = visit(occurrence)?;
                    }
                    ordinal += 1;
                    Ok(if chosen.peek().is_some_and(|&next| next < end) { flow } else { Flow::Break(()) })
                })
            })?;
        }
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// Replaces `record` with the words on one side of a passage, the nearest first, in bytes that sort as they do.
fn put_context(snapshot: &Snapshot, passage: &Passage, side: Side, record: &mut Vec<u8>) -> Result<()> {
    record.clear();
    let put = |token: &Token| {
        match token.word.as_bytes().get(..KEY_BYTES) {
            // No word is empty or holds a NUL, so a shorter word or context sorts first.
            None => record.extend(token.word.bytes().chain([0])),
            Some(start) => {
                record.extend(start.iter().chain(&snapshot.words_before(&token.word)?.to_be_bytes()))
            }
        }
        Ok(())
    };
    match side {
        Side::Left => passage.left.iter().rev().try_for_each(put),
        Side::Right => passage.right.iter().try_for_each(put),
    }
}

/// What follows the context in a record: the ordinal of the occurrence, its bookmark, its cells if they are short
/// and, last, where the bookmark is.
fn put_rest(ordinal: u64, occurrence: &Occurrence, passage: &Passage, record: &mut Vec<u8>) {
    record.push(0);
    record.put_u64(ordinal);
    let key_len = record.len();
    record.extend(occurrence.bookmark());
    let tokens = passage.left.iter().chain(&passage.node).chain(&passage.right);
    let fields: usize = passage.fields.iter().map(|(_, value)| value.len()).sum();
    if passage.document.len() + fields + tokens.map(|token| token.spelling.len()).sum::<usize>()
        <= CARRIED_BYTES
    {
        put_cells(passage, record);
    }
    record.put_u32(key_len as u32);
}

/// The bookmark and the cells of a record.
fn after_key(record: &[u8]) -> &[u8] {
    let (record, mut key_len) = record.split_at(record.len() - 4);
    &record[key_len.take_u32() as usize..]
}

fn sorted(
    index: &Index,
    query: &Query,
    options: &ConcordanceOptions,
    side: Side,
    mut passage: Passage,
    mut emit: impl FnMut(&[u8]) -> Result<Flow>,
) -> Result<()> {
    let job = index.query_job()?;
    let workspace = job.workspace();
    let (mut shortlist, mut ordinal) = (Shortlist::new(workspace, options.top), 0);
    let mut record = Vec::new();
    let total = index.count_by_shard(query)?.iter().sum::<u64>().min(options.sample.unwrap_or(u64::MAX));
    job.begin("Sorting", Some(total), "rows");
    for_each_chosen(index, query, options, |occurrence| {
        ordinal += 1;
        if ordinal % 1024 == 0 {
            workspace.advance(1024);
        }
        let mut read = |width, record: &mut Vec<u8>| {
            occurrence.read(width, &mut passage)?;
            put_context(index.snapshot(), &passage, side, record)
        };
        // The nearest word alone rules out most occurrences.
        if let Some(last) = shortlist.last()
            && read(1, &mut record).map(|()| *record > *last)?
        {
            return Ok(Flow::Continue(()));
        }
        read(options.width, &mut record)?;
        put_rest(ordinal, occurrence, &passage, &mut record);
        shortlist.push(&record).map(Flow::Continue)
    })?;
    let mut merge = shortlist.into_merge()?;
    while let Some(mut cells) = merge.next_record()?.map(after_key) {
        workspace.check()?;
        let bookmark = cells.take_array();
        if cells.is_empty() {
            index.revisit(query, bookmark, |occurrence| occurrence.read(options.width, &mut passage))?;
            record.clear();
            put_cells(&passage, &mut record);
            cells = &record;
        }
        if emit(cells)?.is_break() {
            break;
        }
    }
    Ok(())
}
