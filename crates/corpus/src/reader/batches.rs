//! Reads an input that comes in batches.

use std::collections::VecDeque;

use crate::batch::{COLUMNS, Item};
use crate::source::count_lines;
use crate::{Batch, Batches, Error, Format, Result};

/// The documents of raw prose that say what its language is.
const SAMPLE_TEXTS: usize = 200;

pub(super) struct BatchSource {
    name: String,
    rest: std::iter::Fuse<Batches>,
    /// What was fetched to tell the kind of the input, and is still to be handed out.
    ahead: VecDeque<Batch>,
    /// The tokens of a sentence that the last batch did not end.
    open: Batch,
    /// The number of the next line, among the rows of all batches.
    pub line: u64,
}

impl BatchSource {
    pub fn new(name: String, batches: Batches) -> Self {
        Self { name, rest: batches.fuse(), ahead: VecDeque::new(), open: Batch::default(), line: 1 }
    }

    fn fetch(&mut self) -> Result<Option<Batch>> {
        self.rest.next().transpose().map_err(|error| Error::passed_on(&self.name, error))
    }

    /// The next batch that ends with a sentence, or with a whole block of one. What is left at the end comes with `true`.
    pub fn next(&mut self) -> Result<(Batch, bool)> {
        loop {
            let mut batch = std::mem::take(&mut self.open);
            match self.ahead.pop_front().map_or_else(|| self.fetch(), |batch| Ok(Some(batch)))? {
                Some(next) => batch.append(next),
                None => return Ok((batch, true)),
            }
            self.open = batch.split_off_open_sentence();
            if !batch.is_empty() {
                self.line += count_lines(&batch.text);
                return Ok((batch, false));
            }
        }
    }

    /// The format that the input stands for, with the start of its rows or of its prose. Nothing, if it is empty.
    pub fn sample(&mut self) -> Result<Option<(Format, String)>> {
        let mut len = 0;
        while len < Batch::FULL
            && let Some(batch) = self.fetch()?
        {
            len += batch.text.len();
            self.ahead.extend((!batch.is_empty()).then_some(batch));
        }
        let mut texts = self.ahead.iter().flat_map(texts).take(SAMPLE_TEXTS).peekable();
        if texts.peek().is_some() {
            let starts = texts.map(|text| &text[..text.floor_char_boundary(Batch::FULL)]);
            return Ok(Some((Format::Jsonl, starts.collect())));
        }
        let rows = self.ahead.iter().map(|batch| &batch.text[..batch.text.floor_char_boundary(Batch::FULL)]);
        Ok((!self.ahead.is_empty()).then(|| (Format::Conllu, [COLUMNS].into_iter().chain(rows).collect())))
    }
}

/// The raw prose of a batch.
fn texts(batch: &Batch) -> impl Iterator<Item = &str> {
    batch
        .spanned()
        .filter(|(item, _)| matches!(item, Item::Text { .. }))
        .map(|(_, span)| &batch.text[span.range()])
}
