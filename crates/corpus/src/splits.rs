//! Divides the files of a corpus into stretches that different machines can read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::decompress::Bytes;
use crate::input::{SHRANK, watched};
use crate::{Error, Result};

/// A file, or whole lines of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    /// As the user gave it.
    pub(crate) name: String,
    /// Absolute, since executors work in other folders.
    pub(crate) path: PathBuf,
    pub(crate) bytes: Range<u64>,
    /// The size of the file.
    pub(crate) len: u64,
    /// Whether the user named the file, and not a folder that holds it.
    pub(crate) is_named: bool,
}

impl Part {
    pub(crate) fn is_whole(&self) -> bool {
        self.bytes == (0..self.len)
    }

    pub(crate) fn open_at(&self, offset: u64) -> Result<Bytes> {
        let unopened = |error| Error::unopened(&self.name, &error);
        let mut file = File::open(&self.path).map_err(unopened)?;
        if file.metadata().map_err(unopened)?.len() < self.len {
            return Err(Error::in_file(&self.name, SHRANK));
        }
        file.seek(SeekFrom::Start(offset)).and_then(|_| watched(file)).map_err(unopened)
    }

    /// Cuts the first line or lines that fill `size` bytes off the front.
    pub(crate) fn split_off_front(&mut self, size: u64) -> Result<Self> {
        let from = self.bytes.start + size;
        let rest = BufReader::new(self.open_at(from)?).skip_until(b'\n');
        let cut = (from + rest.map_err(|error| Error::unopened(&self.name, &error))? as u64).min(self.len);
        Ok(Self { bytes: std::mem::replace(&mut self.bytes.start, cut)..cut, ..self.clone() })
    }

    /// The line ends before it: LF, CRLF or CR.
    fn lines_before(&self) -> Option<u64> {
        let mut bytes = BufReader::new(self.open_at(0).ok()?).take(self.bytes.start).bytes();
        let count = |(lines, previous), byte: io::Result<u8>| {
            byte.ok()
                .map(|byte| (lines + u64::from(byte == b'\r' || (byte == b'\n' && previous != b'\r')), byte))
        };
        bytes.try_fold((0, 0), count).map(|(lines, _)| lines)
    }
}

/// What one task reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Split(pub(crate) Vec<Part>);

impl Split {
    /// Its bytes, before decompression.
    pub fn size(&self) -> u64 {
        self.0.iter().map(|part| part.bytes.end - part.bytes.start).sum()
    }

    /// An error of its reader, with the line counted from the start of the file. Only the first part can start
    /// inside a file, and only a failure pays for counting.
    pub fn locate(&self, error: Error) -> Error {
        match self.0.first().filter(|part| part.name == error.file && part.bytes.start > 0) {
            Some(part) => {
                Error { line: error.line.and_then(|line| Some(line + part.lines_before()?)), ..error }
            }
            None => error,
        }
    }
}
