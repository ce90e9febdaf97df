//! The first look at an input, which says whether it is text, a document in bytes, or nothing to read.

use std::io::{Cursor, Read};
use std::path::PathBuf;

use mwu_documents::Binary;

use super::{BLOCK, Open, Reader, Supply};
use crate::block::Content;
use crate::decompress::Bytes;
use crate::documents::{DocumentSource, unsupported};
use crate::formats::Dialect;
use crate::own_output::{is_own_output, read_start};
use crate::source::Source;
use crate::{Error, Format, Result, detect};

impl Reader {
    /// `path` is that of a regular file, if the bytes are those of one.
    pub(super) fn open(
        &mut self,
        name: String,
        bytes: Bytes,
        path: Option<PathBuf>,
        is_named: bool,
    ) -> Result<Option<Open>> {
        let Some(source) = self.source(name, bytes, is_named)? else { return Ok(None) };
        let dialect = self.dialect(&source)?;
        let origin = self.admit(source.name.clone(), dialect.clone());
        let Dialect::Document(kind) = dialect else {
            return Ok(Some(Open::new(origin?, Supply::Text(source))));
        };
        let mut document = DocumentSource::new(source, path, kind, self.converter.clone());
        // A document that cannot be read shows no language either, and its own fault is the one to report.
        if origin.is_err()
            && let (Content::Packed(packed), ..) = document.next()?
        {
            packed.convert()?;
        }
        Ok(Some(Open::new(origin?, Supply::Document(document))))
    }

    pub(super) fn dialect(&self, source: &Source) -> Result<Dialect> {
        source.binary.map_or_else(
            || self.detector.dialect(&source.name, &source.text),
            |kind| Ok(Dialect::Document(kind)),
        )
    }

    /// With its first block read, if it is text. Nothing, if it holds no text, or is one of our own results that lies in a
    /// folder of the corpus.
    pub(super) fn source(
        &mut self,
        name: String,
        mut bytes: Bytes,
        is_named: bool,
    ) -> Result<Option<Source>> {
        if !is_named {
            let start = read_start(&mut bytes).map_err(|error| Error::unopened(&name, &error))?;
            if is_own_output(&start) {
                self.survey.skipped.push(name);
                return Ok(None);
            }
            bytes = Box::new(Cursor::new(start).chain(bytes));
        }
        let extension =
            self.options().format.map_or_else(|| detect::extension(&name), |format| format.to_string());
        let source = Source::new(name, bytes, self.options().encoding, self.memory)?;
        let is_document = mwu_documents::markup_kind(&extension, "").is_some()
            || mwu_documents::binary_kind(&extension, &[]).is_some();
        match self.look_into(source, &extension, is_named) {
            Err(error) if is_document => self.converter.forgive(error).map(|()| None),
            outcome => outcome,
        }
    }

    fn look_into(&mut self, mut source: Source, extension: &str, is_named: bool) -> Result<Option<Source>> {
        let (start, format) = (source.peek()?, self.options().format);
        let binary = match format.map(Format::kind) {
            Some(kind) => kind.filter(|kind| kind.is_binary()).map(Binary::Document),
            None => mwu_documents::binary_kind(extension, &start),
        };
        match binary {
            Some(Binary::Document(kind)) => {
                source.binary = Some(kind);
                return Ok(Some(source));
            }
            Some(Binary::Image) if !is_named => {
                self.survey.skipped.push(source.name);
                return Ok(None);
            }
            Some(Binary::Unsupported) => {
                return self.converter.forgive(unsupported(&source.name)).map(|()| None);
            }
            Some(Binary::Image) | None => {}
        }
        // In a mixed folder, the user's encoding is meant for the files that name none.
        let may_declare = match format {
            Some(format) => format.kind().is_some() && !self.options().encoding.is_named(),
            None => !detect::is_vertical(extension) && self.options().columns.is_none(),
        };
        let label = may_declare.then(|| mwu_documents::declared_encoding(extension, &start)).flatten();
        if let Some(encoding) = label.and_then(|label| label.parse().ok()) {
            source.declare(encoding);
        }
        source.fill(BLOCK)?;
        // The language of JSON shows only in a whole record.
        while source.text.starts_with('{')
            && !source.ended
            && !source.text.contains('\n')
            && source.text.len() <= self.max_record()
        {
            source.fill(source.text.len() * 5 / 4)?;
        }
        Ok(Some(source).filter(|source| !source.ended || !source.text.trim().is_empty()))
    }
}
