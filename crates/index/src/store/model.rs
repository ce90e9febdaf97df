//! The language of an index, and its copy of the user's model.

use std::path::Path;
use std::sync::Arc;

use mwu_corpus::{Language, Model};
use mwu_runtime::{Error, Result};

use super::file::{Access, FileEntry, FileWriter, StoreFile, Syncs};
use super::manifest::Snapshot;

pub(crate) fn write(model: &Model, mut file: FileWriter, syncs: &mut Syncs) -> Result<FileEntry> {
    file.begin(u8::MAX.into());
    model.bytes().chunks(1 << 16).try_for_each(|bytes| file.push_bytes(bytes))?;
    file.end()?;
    file.finish(syncs)
}

pub(crate) fn read(root: &Path, entry: &FileEntry) -> Result<Arc<Model>> {
    let file = StoreFile::open(root, entry, Access::Read)?;
    let column = file.column(0);
    let model = Model::from_bytes(&column.bytes(0..column.len())?);
    model.map(Arc::new).map_err(|fault| Error::damaged(&file.path, fault.to_string()))
}

impl Snapshot {
    /// The language of the corpus, as it was named or told. Version 1 of the format does not record it.
    pub fn language(&self) -> Language {
        self.manifest.reading.as_ref().map_or(Language::UNDETERMINED, |reading| reading.language)
    }

    /// The model that it was built with, or else the one that ships for its language. Each call decodes a user's model anew.
    pub fn model(&self) -> Result<Option<Arc<Model>>> {
        Ok(self.own_model()?.or_else(|| Model::shipped(self.language().code())))
    }

    pub(crate) fn own_model(&self) -> Result<Option<Arc<Model>>> {
        self.manifest.model.as_ref().map(|entry| read(&self.root, entry)).transpose()
    }
}
