//! The documents of the corpus, and the files that they came from.

use mwu_corpus::{Field, FileKey, Fingerprint};
use mwu_runtime::Result;

use super::column::Strings;
use super::fields::{Fields, Pair, as_fields};
use super::file::Access;
use super::manifest::Snapshot;
use super::shard::{Layer, layer};

/// The column of a shard's documents that holds their first positions.
pub(crate) const STARTS: usize = 2;

/// The first of the columns that hold the fingerprints of the files that end in a shard: one for each of their
/// [`numbers`].
const FINGERPRINTS: usize = 3;

pub(crate) fn numbers(fingerprint: &Fingerprint) -> [u64; 6] {
    let Fingerprint { file: FileKey { names, len }, bytes, checksum } = fingerprint;
    [names[0], names[1], *len, bytes.start, bytes.end, (*checksum).into()]
}

/// A document that has tokens.
#[derive(Clone, Copy, Debug)]
pub struct DocumentInfo<'a> {
    /// Its own name, or else that of its file.
    pub name: &'a str,
    /// How many tokens it has, punctuation included.
    pub tokens: u64,
    /// What the corpus said of it, such as its year.
    pub fields: &'a [Field<'a>],
}

/// What a shard's positions hold, in order.
pub(crate) enum Event<'a> {
    /// A name, and fields if they were asked for.
    Document(&'a str, Vec<Pair>),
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

    pub(crate) fn for_each_fingerprint(
        &self,
        shard: usize,
        mut each: impl FnMut(Fingerprint) -> Result<()>,
    ) -> Result<()> {
        let file = self.open(&self.manifest.shards[shard].documents, Access::Read)?;
        let columns: [_; 6] = std::array::from_fn(|number| file.column(FINGERPRINTS + number));
        (0..columns[0].len()).try_for_each(|row| {
            let get = |number: usize| columns[number].get(row).map(|value| value as u64);
            let file = FileKey { names: [get(0)?, get(1)?], len: get(2)? };
            each(Fingerprint { file, bytes: get(3)?..get(4)?, checksum: get(5)? as u32 })
        })
    }

    pub(crate) fn walk_shard(
        &self,
        shard: usize,
        with_fields: bool,
        mut each: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let entry = &self.manifest.shards[shard];
        let documents = self.open(&entry.documents, Access::Read)?;

        let (names, starts) = (Strings::of(&documents), documents.column(STARTS));
        let fields = entry.fields.as_ref().filter(|_| with_fields);
        let fields = fields.map(|file| self.open(file, Access::Read)).transpose()?;
        let fields = fields.as_ref().map(Fields::new);
        let fields = |document| fields.as_ref().map_or(Ok(Vec::new()), |fields| fields.of_document(document));
        let words = self.open_layer(shard, Layer::Words)?;
        let (ids, mut position, mut next) = (words.column(layer::IDS), 0, 0);
        ids.for_each(0..ids.len(), |id| {
            while next < starts.len() && starts.get(next)? == position {
                each(Event::Document(&names.text(next)?, fields(next)?))?;
                next += 1;
            }
            position += 1;
            each(Event::Position(position - 1, id))
        })?;
        (next..starts.len()).try_for_each(|last| each(Event::Document(&names.text(last)?, fields(last)?)))
    }

    /// Calls `each` with the name and the number of tokens of every document that has any. It reads all words.
    pub fn for_each_document(&self, mut each: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        self.walk_documents(false, |document| each(document.name, document.tokens))
    }

    /// As [`for_each_document`](Self::for_each_document), with the fields of one document at a time.
    pub fn for_each_document_with_fields(&self, each: impl FnMut(DocumentInfo) -> Result<()>) -> Result<()> {
        self.walk_documents(true, each)
    }

    fn walk_documents(
        &self,
        with_fields: bool,
        mut each: impl FnMut(DocumentInfo) -> Result<()>,
    ) -> Result<()> {
        let (mut name, mut pairs, mut tokens) = (String::new(), Vec::new(), 0);
        let mut finish = |name: &str, pairs: &[Pair], tokens| match tokens {
            0 => Ok(()),
            _ => each(DocumentInfo { name, tokens, fields: &as_fields(pairs) }),
        };
        for shard in 0..self.manifest.shards.len() {
            self.walk_shard(shard, with_fields, |event| {
                match event {
                    Event::Position(_, id) => tokens += u64::from(id != 0),
                    Event::Document(next, fields) => {
                        finish(&name, &std::mem::replace(&mut pairs, fields), std::mem::take(&mut tokens))?;
                        next.clone_into(&mut name);
                    }
                }
                Ok(())
            })?;
        }
        finish(&name, &pairs, tokens)
    }
}
