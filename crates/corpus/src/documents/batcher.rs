//! Puts what an adapter finds into batches.

use mwu_documents::{Error, Result, Sink};

use crate::Batch;

/// What came of a file.
#[derive(Clone, Copy, Default)]
pub(super) struct Gave {
    pub has_text: bool,
    /// Whether a page or a row group was passed over. Single rows are counted instead, as lines are.
    pub has_lost_part: bool,
}

pub(super) struct Batcher<'a> {
    skip_errors: bool,
    batch: Batch,
    /// The rows that were passed over since the last batch.
    errors: u64,
    send: &'a mut dyn FnMut(Batch, u64) -> Result<()>,
    /// Hears how far a file has been read that is not read through its source.
    pub follow: Option<&'a mut dyn FnMut(u64)>,
    pub gave: Gave,
}

impl<'a> Batcher<'a> {
    pub fn new(skip_errors: bool, send: &'a mut dyn FnMut(Batch, u64) -> Result<()>) -> Self {
        Self { skip_errors, batch: Batch::default(), errors: 0, send, follow: None, gave: Gave::default() }
    }

    pub fn flush(&mut self) -> Result<()> {
        (self.send)(std::mem::take(&mut self.batch), std::mem::take(&mut self.errors))
    }
}

impl Sink for Batcher<'_> {
    fn document(&mut self, name: &str, fields: &[(&str, &str)]) -> Result<()> {
        self.batch.document(name, fields);
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        self.gave.has_text |= !text.is_empty();
        self.batch.text(text);
        if self.batch.len() >= Batch::FULL { self.flush() } else { Ok(()) }
    }

    fn fault(&mut self, error: Error) -> Result<()> {
        match error {
            _ if !self.skip_errors => return Err(error),
            Error::Damaged { line: Some(_), .. } => self.errors += 1,
            _ => self.gave.has_lost_part = true,
        }
        Ok(())
    }

    fn reaches(&mut self, offset: u64) {
        self.follow.iter_mut().for_each(|follow| follow(offset));
    }
}
