//! The documents of the corpus.

use mwu_runtime::Result;

use super::column::Strings;
use super::file::Access;
use super::manifest::Snapshot;
use super::shard::{Layer, layer};

/// The column of a shard's documents that holds their first positions.
pub(crate) const STARTS: usize = 2;

/// What a shard's positions hold, in order.
pub(crate) enum Event<'a> {
    Document(&'a str),
    /// The shard's own id of the word at a position, or 0 for a sentence end.
    Position(usize, usize),
}

impl Snapshot {
    /// The position at which each of a shard's documents starts.
    pub(crate) fn document_starts(&self, shard: usize) -> Result<Vec<u32>> {
        let documents = self.open(&self.manifest.shards[shard].documents, Access::Read)?;
        let (column, mut starts) = (documents.column(STARTS), Vec::new());
        column.for_each(0..column.len(), |start| {
            starts.push(start as u32);
            Ok(())
        })?;
        Ok(starts)
    }

    pub(crate) fn walk_shard(&self, shard: usize, mut each: impl FnMut(Event) -> Result<()>) -> Result<()> {
        let documents = self.open(&self.manifest.shards[shard].documents, Access::Read)?;
        documents.verify()?;
        let (names, starts) = (Strings::of(&documents), documents.column(STARTS));
        let words = self.open_layer(shard, Layer::Words)?;
        let (ids, mut position, mut next) = (words.column(layer::IDS), 0, 0);
        ids.for_each(0..ids.len(), |id| {
            while next < starts.len() && starts.get(next)? == position {
                each(Event::Document(&names.text(next)?))?;
                next += 1;
            }
            position += 1;
            each(Event::Position(position - 1, id))
        })?;
        (next..starts.len()).try_for_each(|last| each(Event::Document(&names.text(last)?)))
    }

    /// Calls `each` with the name and the number of tokens of every document that has any. It reads all words.
    pub fn for_each_document(&self, mut each: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        let (mut name, mut tokens) = (String::new(), 0);
        for shard in 0..self.manifest.shards.len() {
            self.walk_shard(shard, |event| {
                match event {
                    Event::Position(_, id) => tokens += u64::from(id != 0),
                    Event::Document(next) => {
                        if tokens > 0 {
                            each(&name, std::mem::take(&mut tokens))?;
                        }
                        next.clone_into(&mut name);
                    }
                }
                Ok(())
            })?;
        }
        if tokens > 0 { each(&name, tokens) } else { Ok(()) }
    }
}
