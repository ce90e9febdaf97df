//! One input, as text.

use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::{Error, Result};

const READ: usize = 64 << 10;

/// Decodes a stream, and counts its lines so that errors can name them.
pub(crate) struct Source {
    pub name: String,
    bytes: Box<dyn Read + Send>,
    decoder: Decoder,
    /// Text that is decoded but not yet taken.
    pub text: String,
    /// The number of the line on which `text` starts.
    pub line: u64,
    /// Whether `text` reaches the end of the input.
    pub ended: bool,
    /// Bytes read since the last look.
    pub consumed: u64,
}

/// The line ends in `text`: LF, CRLF or CR.
pub(crate) fn count_lines(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

impl Source {
    pub fn new(name: String, bytes: Box<dyn Read + Send>) -> Self {
        Self {
            name,
            bytes,
            decoder: UTF_8.new_decoder(),
            text: String::new(),
            line: 1,
            ended: false,
            consumed: 0,
        }
    }

    /// Reads until `text` holds `len` bytes, or all that is left.
    pub fn fill(&mut self, len: usize) -> Result<()> {
        let mut bytes = Vec::new();
        while !self.ended && self.text.len() < len {
            bytes.clear();
            bytes.reserve(READ);
            let read = (&mut self.bytes).take(READ as u64).read_to_end(&mut bytes);
            read.map_err(|error| self.unreadable(&error))?;
            self.consumed += bytes.len() as u64;
            self.ended = bytes.len() < READ;
            let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
            self.text.reserve(room.expect("a read is small"));
            let before = self.text.len();
            let (result, _) =
                self.decoder.decode_to_string_without_replacement(&bytes, &mut self.text, self.ended);
            if let Some(nul) = memchr::memchr(0, &self.text.as_bytes()[before..]) {
                return Err(
                    self.error_at(before + nul, "a NUL byte, so this is a binary file; leave it out".into())
                );
            }
            if result != DecoderResult::InputEmpty {
                let encoding = self.decoder.encoding().name();
                return Err(self.error_at(self.text.len(), format!("bytes that are not {encoding}")));
            }
        }
        Ok(())
    }

    fn unreadable(&self, error: &io::Error) -> Error {
        self.error_at(self.text.len(), error.to_string())
    }

    /// An error on the line that holds byte `offset` of `text`.
    pub fn error_at(&self, offset: usize, problem: String) -> Error {
        Error::at_line(&self.name, self.line + count_lines(&self.text[..offset]), problem)
    }

    /// Removes the first `len` bytes of `text`.
    pub fn take(&mut self, len: usize) -> String {
        let taken = self.text[..len].to_owned();
        self.text.drain(..len);
        self.line += count_lines(&taken);
        taken
    }
}
