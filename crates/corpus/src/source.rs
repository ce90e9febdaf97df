//! One input, as text.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Decoder, DecoderResult};

use mwu_runtime::{Message, Opt, message};

use crate::decompress::{self, Bytes};
use crate::input::Shrank;
use crate::{Encoding, Error, Result};

const READ: usize = 64 << 10;

/// Decodes a stream, and counts its lines so that errors can name them.
pub(crate) struct Source {
    pub name: String,
    bytes: Bytes,
    codec: Option<&'static str>,
    decoder: Decoder,
    encoding_option: Opt,
    /// Whether the input named its own encoding.
    is_declared: bool,
    /// Its format, if it is a document that is no text. Then it is read as bytes, and nothing is decoded.
    pub binary: Option<mwu_documents::Kind>,
    /// Text that is decoded but not yet taken.
    pub text: String,
    /// The number of the line on which `text` starts.
    pub line: u64,
    /// Whether `text` reaches the end of the input.
    pub ended: bool,
    consumed: Arc<AtomicU64>,
}

/// Counts the bytes that are read from behind a decompressor.
struct Counted(Bytes, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.fetch_add(len as u64, Ordering::Relaxed))
    }
}

/// The line ends in `text`: LF, CRLF or CR.
pub(crate) fn count_lines(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}

impl Source {
    /// A decompressor may use `memory` bytes.
    pub fn new(name: String, bytes: Bytes, encoding: Encoding, memory: u64) -> Result<Self> {
        let consumed = Arc::new(AtomicU64::new(0));
        let opened = decompress::open(Box::new(Counted(bytes, consumed.clone())), memory);
        let (bytes, codec) = opened.map_err(|error| Error::unopened(&name, &error))?;
        let decoder = encoding.codec.new_decoder();
        Ok(Self {
            name,
            bytes,
            codec,
            decoder,
            encoding_option: encoding.option,
            is_declared: false,
            binary: None,
            text: String::new(),
            line: 1,
            ended: false,
            consumed,
        })
    }

    /// The first bytes after decompression, which stay to be read. Nothing may have been read yet.
    pub fn peek(&mut self) -> Result<Vec<u8>> {
        let start = self.read_bytes(4 << 10)?;
        let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
        self.bytes = Box::new(io::Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    /// Takes the encoding that the input names. A label of UTF-16 that could be read as ASCII is wrong, and means UTF-8.
    pub fn declare(&mut self, encoding: Encoding) {
        (self.decoder, self.is_declared) = (encoding.codec.output_encoding().new_decoder(), true);
    }

    /// Up to `len` more bytes, not decoded.
    pub fn read_bytes(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = (&mut self.bytes).take(len).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| self.unreadable(&error))
    }

    /// Passes over up to `len` more bytes, and returns how many.
    pub fn skip_bytes(&mut self, len: u64) -> Result<u64> {
        let skipped = io::copy(&mut (&mut self.bytes).take(len), &mut io::sink());
        skipped.map_err(|error| self.unreadable(&error))
    }

    pub fn is_compressed(&self) -> bool {
        self.codec.is_some()
    }

    /// What [`take_consumed`](Self::take_consumed) empties, for when another thread has the source.
    pub fn consumed(&self) -> Arc<AtomicU64> {
        self.consumed.clone()
    }

    /// Whether the byte of a line feed always ends a line, so that reading can start after one.
    pub fn can_restart(&self) -> bool {
        self.codec.is_none() && self.decoder.encoding().is_ascii_compatible()
    }

    /// The one that a byte order mark named, or else the one that was given.
    pub fn encoding(&self) -> &'static encoding_rs::Encoding {
        self.decoder.encoding()
    }

    /// Starts again on `bytes`, which are whole lines of the same input.
    pub fn restart(&mut self, bytes: Bytes) {
        (self.bytes, self.decoder) = (bytes, self.decoder.encoding().new_decoder_with_bom_removal());
        (self.line, self.ended) = (1, false);
        self.text.clear();
    }

    /// The bytes read since the last call.
    pub fn take_consumed(&self) -> u64 {
        self.consumed.swap(0, Ordering::Relaxed)
    }

    /// Reads until `text` holds `len` bytes, or all that is left.
    pub fn fill(&mut self, len: usize) -> Result<()> {
        let mut bytes = Vec::new();
        while !self.ended && self.text.len() < len {
            bytes.clear();
            bytes.reserve(READ);
            let read = (&mut self.bytes).take(READ as u64).read_to_end(&mut bytes);
            read.map_err(|error| self.unreadable(&error))?;
            self.ended = bytes.len() < READ;
            let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
            self.text.reserve(room.expect("a read is small"));
            let before = self.text.len();
            let (result, _) =
                self.decoder.decode_to_string_without_replacement(&bytes, &mut self.text, self.ended);
            let is_malformed = result != DecoderResult::InputEmpty;
            let nul = memchr::memchr(0, &self.text.as_bytes()[before..]).map(|at| before + at);
            let encoding = self.decoder.encoding();
            if nul.is_some() || (is_malformed && encoding.is_ascii_compatible() && bytes.contains(&0)) {
                let problem = message!(
                    "a NUL byte, so this is a binary file; leave it out with {}, or if it is UTF-16, \
                               use {}",
                    Opt::Exclude.set_to("GLOB"),
                    self.encoding_option.set_to("utf-16le")
                );
                return Err(self.error_at(nul.unwrap_or(self.text.len()), problem));
            }
            if is_malformed {
                let column = self.text.rsplit(['\n', '\r']).next().unwrap_or_default().chars().count() + 1;
                let remedy = if self.is_declared {
                    message!(
                        "mend what it declares, or give both {} and {}",
                        Opt::Format,
                        self.encoding_option
                    )
                } else {
                    message!("name the encoding with {}, such as gbk or windows-1252", self.encoding_option)
                };
                let problem =
                    message!("the bytes at character {column} are not {}; {}", encoding.name(), remedy);
                return Err(self.error_at(self.text.len(), problem));
            }
        }
        Ok(())
    }

    fn unreadable(&self, error: &io::Error) -> Error {
        let problem = match self.codec {
            _ if error.get_ref().is_some_and(|cause| cause.is::<Shrank>()) => Shrank.to_string().into(),
            Some(codec) if decompress::needs_more_memory(error) => {
                message!(
                    "its {codec} window is too large; raise {}, or decompress it into a pipe",
                    Opt::Memory
                )
            }
            Some(codec) => {
                format!("the {codec} data is cut short or damaged ({error}); get a whole copy").into()
            }
            None => error.to_string().into(),
        };
        self.error_at(self.text.len(), problem)
    }

    /// An error on the line that holds byte `offset` of `text`.
    pub fn error_at(&self, offset: usize, problem: Message) -> Error {
        Error::at_line(&self.name, self.line + count_lines(&self.text[..offset]), problem)
    }

    /// Removes the first `len` bytes of `text`.
    pub fn take(&mut self, len: usize) -> String {
        let taken = self.text[..len].to_owned();
        self.text.drain(..len);
        self.text.shrink_to(1 << 20);
        self.line += count_lines(&taken);
        taken
    }
}

/// A source's text as UTF-8, for a library. Where reading fails, it keeps the reason.
pub(crate) struct Decoded<'a> {
    source: &'a mut Source,
    /// The bytes of the source's text that have been read.
    taken: usize,
    pub error: Option<Error>,
}

impl<'a> Decoded<'a> {
    pub fn new(source: &'a mut Source) -> Self {
        Self { source, taken: 0, error: None }
    }
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let source = &mut *self.source;
        if self.taken == source.text.len() {
            // A CR stays, since it may be half of a line end.
            let len = source.text.trim_end_matches('\r').len().max(self.taken.saturating_sub(1));
            source.line += count_lines(&source.text[..len]);
            source.text.drain(..len);
            self.taken -= len;
            if let Err(error) = source.fill(self.taken + 1) {
                self.error = Some(error);
                return Err(io::ErrorKind::Other.into());
            }
        }
        (&source.text.as_bytes()[self.taken..]).read(buffer).inspect(|len| self.taken += len)
    }
}
