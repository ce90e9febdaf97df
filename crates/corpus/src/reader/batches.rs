//! Reads an input that comes in batches.

use std::collections::VecDeque;

use crate::batch::{COLUMNS, DOCUMENT_START, Item};
use crate::{Batch, Batches, Error, Format, Result};

/// The documents of raw prose that say what its language is.
const SAMPLE_TEXTS: usize = 200;

pub(super) struct BatchSource {
    name: String,
    rest: std::iter::Fuse<Batches>,
    /// What was fetched to tell the kind of the input, and is still to be handed out.
    ahead: VecDeque<Batch>,
}

impl BatchSource {
    pub fn new(name: String, batches: Batches) -> Self {
        Self { name, rest: batches.fuse(), ahead: VecDeque::new() }
    }

    fn fetch(&mut self) -> Result<Option<Batch>> {
        self.rest.next().transpose().map_err(|error| Error::passed_on(&self.name, error))
    }

    pub fn next(&mut self) -> Result<Option<Batch>> {
        self.ahead.pop_front().map_or_else(|| self.fetch(), |batch| Ok(Some(batch)))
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

/// The raw prose of a batch, up to its first token.
fn texts(batch: &Batch) -> impl Iterator<Item = &str> {
    let prose = batch.items.iter().scan(0, |end, &item| {
        let start = *end;
        *end += match item {
            Item::Document { name } => DOCUMENT_START.len() + name as usize + 1,
            Item::Text { len } => len as usize,
            Item::EndSentence => 1,
            Item::Token { .. } => return None,
        };
        Some(matches!(item, Item::Text { .. }).then(|| &batch.text[start..*end]))
    });
    prose.flatten()
}
