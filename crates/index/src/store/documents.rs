//! The documents of the corpus, and the files that they came from.

use mwu_corpus::{Document, Field, FileKey, Fingerprint, folder_of};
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

/// What a shard's list of documents has for one: its name, and after a NUL its folder, unless the name tells that.
pub(crate) fn entry_of(Document { name, folder, .. }: Document) -> Box<str> {
    if folder_of(name) == folder { name.into() } else { format!("{name}\0{folder}").into() }
}

pub(crate) fn name_and_folder(entry: &str) -> (&str, &str) {
    entry.split_once('\0').unwrap_or_else(|| (entry, folder_of(entry)))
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
    /// It has fields only if they were asked for.
    Document(Document<'a>),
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

    /// `wanted` says of each document whether it is read, first of the one that is under way when the shard starts.
    /// Without it, all are.
    pub(crate) fn walk_shard(
        &self,
        shard: usize,
        with_fields: bool,
        wanted: Option<&[bool]>,
        mut each: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let entry = &self.manifest.shards[shard];
        let documents = self.open(&entry.documents, Access::Read)?;
        let (entries, starts) = (Strings::of(&documents), documents.column(STARTS));
        let fields = entry.fields.as_ref().filter(|_| with_fields);
        let fields = fields.map(|file| self.open(file, Access::Read)).transpose()?;
        let fields = fields.as_ref().map(Fields::new);
        let words = self.open_layer(shard, Layer::Words)?;
        let ids = words.column(layer::IDS);
        for started in (0..=starts.len()).filter(|&started| wanted.is_none_or(|wanted| wanted[started])) {
            let mut position = 0;
            if let Some(last) = started.checked_sub(1) {
                let pairs = fields.as_ref().map_or(Ok(Vec::new()), |fields| fields.of_document(last))?;
                let entry = entries.text(last)?;
                let (name, folder) = name_and_folder(&entry);
                each(Event::Document(Document { name, folder, fields: &as_fields(&pairs) }))?;
                position = starts.get(last)?;
            }
            let end = if started < starts.len() { starts.get(started)? } else { ids.len() };
            ids.for_each(position..end, |id| {
                position += 1;
                each(Event::Position(position - 1, id))
            })?;
        }
        Ok(())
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
            self.walk_shard(shard, with_fields, None, |event| {
                match event {
                    Event::Position(_, id) => tokens += u64::from(id != 0),
                    Event::Document(next) => {
                        finish(&name, &pairs, std::mem::take(&mut tokens))?;
                        next.name.clone_into(&mut name);
                        pairs = next
                            .fields
                            .iter()
                            .map(|field| (field.name.into(), field.value.to_string()))
                            .collect();
                    }
                }
                Ok(())
            })?;
        }
        finish(&name, &pairs, tokens)
    }
}
