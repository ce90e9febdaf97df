//! Takes text from all over a corpus before any of it is read, to tell its language.
//!
//! A fault in an input only makes the sample smaller. The reading that follows reports it, in its place.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use mwu_runtime::os::{self, Status};

use super::batches::BatchSource;
use super::origins::dialect_of_batches;
use super::{BLOCK, Reader};
use crate::block::{Content, Origin};
use crate::decompress::Bytes;
use crate::documents::DocumentSource;
use crate::formats::{Dialect, after_last_line, jsonl};
use crate::source::Source;
use crate::walk::{Found, Visit};
use crate::{Batch, Batches, Block, Document, Error, Input, Language, Result, Sink, Token};

/// A corpus of up to this many bytes is all sample. So is as much of the start of a stream.
const WHOLE: u64 = 4 << 20;
/// A larger one is looked at in this many places, evenly spread, for this many bytes at each.
const PLACES: u64 = 96;
const WINDOW: usize = 8 << 10;
/// A smaller file counts as this many bytes, so that few are opened.
const LEAST_FILE: u64 = 4 << 10;

#[derive(Default)]
pub(super) struct Sample {
    /// Words, without the markup of their format.
    pub text: String,
    /// Whether any input is more than words that were cut beforehand: raw prose, or tagged.
    pub is_more_than_words: bool,
}

impl Sink for Sample {
    fn document(&mut self, _: Document) {}

    fn token(&mut self, token: Token) {
        self.text.extend([token.form, " "]);
    }

    fn end_sentence(&mut self) {}
}

impl Sample {
    /// Adds a text, which may stop anywhere.
    fn add(&mut self, dialect: &Dialect, text: &str) {
        match dialect {
            Dialect::Text | Dialect::Tokens => self.text.push_str(text),
            Dialect::Jsonl { field } => {
                jsonl::texts(text, field).for_each(|text| self.text.extend([&text, "\n"]))
            }
            _ => self.add_words(
                dialect,
                Content::Text(text[..after_last_line(text).unwrap_or(text.len())].into()),
            ),
        }
    }

    fn add_words(&mut self, dialect: &Dialect, content: Content) {
        let _ = Block::whole(Origin::plain(dialect.clone(), Language::UNDETERMINED), content).parse(self);
    }

    fn note(&mut self, dialect: &Dialect) {
        self.is_more_than_words |= dialect.format().is_raw() || dialect.has_tags();
    }

    /// Adds about `len` bytes of a document's paragraphs, evenly spread over its first few blocks.
    fn add_document(&mut self, mut document: DocumentSource, len: usize) {
        let (mut batches, mut held) = (Vec::new(), 0);
        while held < len.max(4 * BLOCK)
            && let Ok((content, _, is_last)) = document.next()
        {
            held += content.memory();
            match content {
                Content::Packed(packed) => batches = packed.convert().unwrap_or_default().0,
                Content::Batch(batch) => batches.push(batch),
                Content::Text(_) => {}
            }
            held = if is_last { usize::MAX } else { held };
        }
        let texts = || batches.iter().flat_map(super::batches::texts);
        let (step, end) = (texts().map(str::len).sum::<usize>() / len.max(1), self.text.len() + len);
        for text in texts().step_by(step.max(1)) {
            self.text.extend([&text[..text.floor_char_boundary(end.saturating_sub(self.text.len()))], "\n"]);
        }
    }
}

/// Bytes that were read ahead, and then the rest of their stream.
struct Resumed(Cursor<Vec<u8>>, Bytes);

impl Read for Resumed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.fill_buf()?.is_empty() {
            self.0 = Cursor::default();
            return self.1.read(buffer);
        }
        self.0.read(buffer)
    }
}

/// How much of the corpus a file stands for.
pub(super) fn weight(found: &Found) -> u64 {
    found.size().map_or(0, |len| len.max(LEAST_FILE))
}

/// The text of a file from about `offset` on. Where a line is a record, it holds a whole one.
fn window(
    path: &Path,
    offset: u64,
    dialect: &Dialect,
    encoding: &'static encoding_rs::Encoding,
) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    let mut rest = BufReader::new(file).take(WHOLE / 8);
    if offset > 0 && dialect.has_records() {
        rest.skip_until(b'\n')?;
    }
    rest.by_ref().take(WINDOW as u64).read_to_end(&mut bytes)?;
    if dialect.has_records() {
        rest.read_until(b'\n', &mut bytes)?;
    }
    Ok(encoding.decode_without_bom_handling(&bytes).0.into_owned())
}

impl Reader {
    /// `total` is the [`weight`] of all files. What it takes from a stream stays to be read again.
    pub(super) fn sample(&mut self, inputs: &mut [Input], total: u64) -> Result<Sample> {
        let (mut sample, mut passed) = (Sample::default(), 0);
        self.walk(inputs, |reader, found| {
            let start = passed;
            passed += weight(&found);
            // A file may have appeared since they were weighed.
            let Some(len) = found.size().filter(|_| total > 0) else { return };
            if total <= WHOLE {
                return reader.sample_file(found, WHOLE * (passed - start) / total, &[], &mut sample);
            }
            let places =
                (0..PLACES).map(|place| total / PLACES * place).filter(|at| (start..passed).contains(at));
            let offsets: Vec<u64> =
                places.map(|at| (at - start).min(len.saturating_sub(WINDOW as u64))).collect();
            if !offsets.is_empty() {
                reader.sample_file(found, WHOLE / PLACES * offsets.len() as u64, &offsets, &mut sample);
            }
        })?;
        // No stream is opened before the one ahead of it has ended, since one program may write to both in turn.
        let mut left = WHOLE.saturating_sub(total);
        for input in inputs {
            if left > 0 {
                left = left.saturating_sub(self.sample_stream(input, left, &mut sample)?);
            }
        }
        Ok(sample)
    }

    fn walk(&mut self, inputs: &[Input], mut each: impl FnMut(&mut Self, Found)) -> Result<()> {
        for input in inputs {
            let Input::Path(root) = input else { continue };
            self.walker.enter(root.clone());
            while let Some(visit) = self.walker.next()? {
                if let Visit::File(found) = visit {
                    each(self, found);
                }
            }
        }
        self.walker.restart();
        Ok(())
    }

    /// Takes a window at each of `offsets`. Without any, or if the file can only be read from its start, takes `len` bytes.
    fn sample_file(&mut self, found: Found, len: u64, offsets: &[u64], sample: &mut Sample) {
        let Ok(bytes) = Input::Path(found.path.clone()).open() else { return };
        let name = os::portable_name(&found.path);
        let Ok(Some(source)) = self.source(name, bytes, found.is_named) else { return };
        let Ok(dialect) = self.dialect(&source) else { return };
        if let Dialect::Document(_) = dialect {
            let len = if offsets.is_empty() { len } else { (WINDOW * offsets.len()) as u64 };
            return self.sample_start(source, Some(found.path), len, sample);
        }
        if offsets.is_empty() || !source.can_restart() {
            return self.sample_start(source, None, len, sample);
        }
        sample.note(&dialect);
        let before = sample.text.len();
        for text in
            offsets.iter().flat_map(|&offset| window(&found.path, offset, &dialect, source.encoding()))
        {
            let end = sample.text.len() + WINDOW;
            sample.add(&dialect, &text);
            sample.text.truncate(sample.text.floor_char_boundary(end));
        }
        // No window holds a record as long as a book, but the source has read the first.
        if sample.text.len() == before {
            self.sample_start(source, None, len, sample);
        }
    }

    fn sample_start(&self, mut source: Source, path: Option<PathBuf>, len: u64, sample: &mut Sample) {
        let Ok(dialect) = self.dialect(&source) else { return };
        sample.note(&dialect);
        if let Dialect::Document(kind) = dialect {
            return sample
                .add_document(DocumentSource::new(source, path, kind, self.converter.clone()), len as usize);
        }
        let _ = source.fill(len as usize);
        let (text, end) = (&source.text, sample.text.len() + len as usize);
        // The last record is taken whole, though only a part of its text may be wanted.
        let cut = text.floor_char_boundary(len as usize);
        let rest = if dialect.has_records() { text[cut..].find('\n').unwrap_or(text.len() - cut) } else { 0 };
        sample.add(&dialect, &text[..cut + rest]);
        sample.text.truncate(sample.text.floor_char_boundary(end));
        sample.text.push('\n');
    }

    /// Reads up to about `len` bytes ahead, if `input` is a stream, and returns how many.
    fn sample_stream(&mut self, input: &mut Input, len: u64, sample: &mut Sample) -> Result<u64> {
        let is_stream = match input {
            Input::Batches(name, batches) => return sample_batches(name, batches, len, sample),
            Input::Path(path) => {
                Status::of_path(path).is_ok_and(|status| !status.is_regular && !status.metadata.is_dir())
            }
            Input::Stdin => self.stdin.is_none(),
            Input::Stream(..) => true,
        };
        if !is_stream {
            return Ok(0);
        }
        let (name, is_stdin, mut start) = (input.name(), matches!(input, Input::Stdin), Vec::new());
        let mut rest = std::mem::replace(input, Input::Stdin).open()?;
        let read = rest
            .by_ref()
            .take(len)
            .read_to_end(&mut start)
            .map_err(|error| Error::unopened(&name, &error))?;
        if (read as u64) < len {
            // A terminal would wait for a second end.
            rest = Box::new(io::empty());
        }
        if let Ok(Some(source)) = self.source(name.clone(), Box::new(Cursor::new(start.clone())), true) {
            self.sample_start(source, None, len.max(BLOCK as u64), sample);
        }
        let bytes = Box::new(Resumed(Cursor::new(start), rest));
        if is_stdin {
            self.stdin = Some(bytes);
        } else {
            *input = Input::Stream(name, bytes);
        }
        Ok(read as u64)
    }
}

fn sample_batches(name: &str, batches: &mut Batches, len: u64, sample: &mut Sample) -> Result<u64> {
    let mut source = BatchSource::new(name.into(), std::mem::replace(batches, Box::new(std::iter::empty())));
    let read = source.read_ahead(len as usize)?;
    if let Some((format, start)) = source.sample()? {
        let dialect = dialect_of_batches(format, &start);
        sample.note(&dialect);
        for batch in source.ahead() {
            match dialect {
                Dialect::Conllu(_) => sample.add_words(&dialect, Content::Batch(Batch::clone(batch))),
                _ => super::batches::texts(batch).for_each(|text| {
                    sample.text.extend([&text[..text.floor_char_boundary(len as usize)], "\n"])
                }),
            }
        }
    }
    *batches = source.into_batches();
    Ok(read as u64)
}
