//! Divides the files of a corpus into splits that different machines can read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::decompress::Bytes;
use crate::formats::Dialect;
use crate::input::{Shrank, watched};
use crate::{Error, Result};

/// A longer line is not looked at to see whether it ends a sentence.
const MAX_LINE: u64 = 64 << 10;

/// A file, or whole lines or row groups of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRange {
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

impl FileRange {
    pub(crate) fn is_whole(&self) -> bool {
        self.bytes == (0..self.len)
    }

    pub(crate) fn open_at(&self, offset: u64) -> Result<Bytes> {
        let unopened = |error| Error::unopened(&self.name, &error);
        let mut file = File::open(&self.path).map_err(unopened)?;
        if file.metadata().map_err(unopened)?.len() < self.len {
            return Err(Error::in_file(&self.name, Shrank.to_string()));
        }
        file.seek(SeekFrom::Start(offset)).and_then(|_| watched(file)).map_err(unopened)
    }

    /// Cuts the first sentences that fill `size` bytes off the front.
    pub(crate) fn split_off_front(&mut self, size: u64, dialect: &Dialect) -> Result<Self> {
        let from = self.bytes.start + size;
        let rest = rest_of_sentence(BufReader::new(self.open_at(from)?), dialect);
        Ok(self.split_off_before(from + rest.map_err(|error| Error::unopened(&self.name, &error))?))
    }

    pub(crate) fn split_off_before(&mut self, cut: u64) -> Self {
        let cut = cut.min(self.len);
        Self { bytes: std::mem::replace(&mut self.bytes.start, cut)..cut, ..self.clone() }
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

/// The bytes from somewhere in a line to the end of the next line that is sure to end a sentence.
fn rest_of_sentence(mut bytes: impl BufRead, dialect: &Dialect) -> io::Result<u64> {
    let (mut len, mut line) = (bytes.skip_until(b'\n')?, Vec::new());
    while dialect.has_token_lines() {
        line.clear();
        len += bytes.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)?;
        if line.is_empty() {
            break;
        } else if !line.ends_with(b"\n") {
            len += bytes.skip_until(b'\n')?;
        } else if dialect.ends_sentence(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r'])) {
            break;
        }
    }
    Ok(len as u64)
}

/// What one task reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Split(pub(crate) Vec<FileRange>);

impl Split {
    /// Its bytes, before decompression.
    pub fn size(&self) -> u64 {
        self.0.iter().map(|range| range.bytes.end - range.bytes.start).sum()
    }

    /// An error of its reader, with the line counted from the start of the file. Only the first range can start
    /// inside a file, and only a failure pays for counting.
    pub fn locate(&self, error: Error) -> Error {
        match self.0.first().filter(|range| range.name == error.file && range.bytes.start > 0) {
            Some(range) => {
                Error { line: error.line.and_then(|line| Some(line + range.lines_before()?)), ..error }
            }
            None => error,
        }
    }
}
