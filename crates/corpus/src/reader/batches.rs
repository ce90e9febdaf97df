//! Reads an input that comes in batches.

use std::collections::VecDeque;

use crate::batch::{COLUMNS, Item};
use crate::source::count_lines;
use crate::{Batch, Batches, Error, Format, Result};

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

    /// Fetches batches until those that wait hold `len` bytes, and returns how many they hold.
    pub fn read_ahead(&mut self, len: usize) -> Result<usize> {
        let mut held = self.ahead.iter().map(Batch::len).sum();
        while held < len
            && let Some(batch) = self.fetch()?
        {
            held += batch.len();
            self.ahead.extend((!batch.is_empty()).then_some(batch));
        }
        Ok(held)
    }

    pub fn ahead(&self) -> impl Iterator<Item = &Batch> {
        self.ahead.iter()
    }

    /// The input as it was before any was read ahead.
    pub fn into_batches(self) -> Batches {
        Box::new(self.ahead.into_iter().map(Ok).chain(self.rest))
    }

    /// The format that the input stands for, with the start of its rows if it has any. Nothing, if it is empty.
    pub fn sample(&mut self) -> Result<Option<(Format, String)>> {
        self.read_ahead(2 * Batch::FULL)?;
        if self.ahead.iter().flat_map(texts).next().is_some() {
            return Ok(Some((Format::Jsonl, String::new())));
        }
        let rows = self.ahead.iter().map(|batch| &batch.text[..batch.text.floor_char_boundary(Batch::FULL)]);
        Ok((!self.ahead.is_empty()).then(|| (Format::Conllu, [COLUMNS].into_iter().chain(rows).collect())))
    }
}

/// The raw prose of a batch.
pub(super) fn texts(batch: &Batch) -> impl Iterator<Item = &str> {
    batch
        .spanned()
        .filter(|(item, _)| matches!(item, Item::Text { .. }))
        .map(|(_, span)| &batch.text[span.range()])
}
