//! All the inputs, as one sequence of blocks.

mod batches;
mod cut;
mod origins;
mod split;
mod survey;

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mwu_runtime::{Opt, Resources, message, os};
use serde::{Deserialize, Serialize};

use self::batches::BatchSource;
use self::cut::find_cut;
use self::origins::Detector;
pub use self::survey::{Named, Survey};
use crate::block::{Content, Origin, Seams};
use crate::decompress::Bytes;
use crate::fingerprint::{FileKey, Tap};
use crate::formats::{Dialect, pku};
use crate::own_output::{is_own_output, read_start};
use crate::source::Source;
use crate::split::FileRange;
use crate::walk::{Found, Visit, Walker};
use crate::{Block, Error, Input, MAX_RECORD, ReadOptions, Result};

/// The text in a block. It is fixed, so that no resource can change where the cuts fall.
const BLOCK: usize = 256 << 10;

/// Inputs of more bytes than this take long enough that each file is looked at before any is read.
const LARGE: u64 = 64 << 20;

/// What the Chinese model must leave for the process and one worker.
const LEAST_FOR_WORK: u64 = 38 << 20;

/// The first input, or the index that is appended to. All other inputs must have tags if it has, and none if not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precedent {
    /// What to call it in an error.
    pub name: String,
    pub is_tagged: bool,
    pub has_lemmas: bool,
    /// The model that gave the tags, if the format did not. Inputs that need a model must have the same.
    pub model: Option<String>,
}

enum Supply {
    Text(Source),
    Batches(BatchSource),
}

/// The input that is being read.
struct Open {
    supply: Supply,
    origin: Arc<Origin>,
    /// What the last block leaves to the next.
    seams: Seams,
    /// Whether the supply ends where the input does, and not just a split.
    is_last: bool,
    tap: Option<Tap>,
}

impl Open {
    fn new(origin: Origin, supply: Supply) -> Self {
        Self {
            supply,
            origin: Arc::new(origin),
            seams: Seams { starts_input: true, ..Seams::default() },
            is_last: true,
            tap: None,
        }
    }

    /// The next block, and whether it exhausts the supply. It adds the bytes that it read to `consumed`.
    fn next_block(&mut self, consumed: &mut u64) -> Result<(Block, bool)> {
        let mut seams = std::mem::take(&mut self.seams);
        let (content, is_exhausted) = match &mut self.supply {
            Supply::Batches(batches) => {
                seams.first_line = batches.line;
                let (batch, is_exhausted) = batches.next()?;
                *consumed += batch.text.len() as u64;
                (Content::Batch(batch), is_exhausted)
            }
            Supply::Text(source) => {
                let cut = find_cut(source, &self.origin)?;
                (seams.first_line, seams.ends_sentence) = (source.line, cut.ends_sentence);
                seams.follows_dropped = cut.follows_dropped;
                let text = source.take(cut.len);
                *consumed += source.take_consumed();
                self.seams.is_glued = text.ends_with(|c: char| !c.is_whitespace());
                if let Dialect::Pku = self.origin.dialect {
                    self.seams.previous_document =
                        pku::last_document(&text).unwrap_or(&seams.previous_document).to_owned();
                }
                (Content::Text(text), source.ended && source.text.is_empty())
            }
        };
        seams.ends_sentence |= is_exhausted && self.is_last;
        seams.fingerprint = self.tap.as_ref().filter(|_| is_exhausted).map(Tap::fingerprint);
        Ok((Block { origin: self.origin.clone(), content, seams }, is_exhausted))
    }
}

/// The bytes of a file from `start` on, with a tap on them if it has a key.
fn tapped(key: Option<FileKey>, start: u64, bytes: Bytes) -> (Bytes, Option<Tap>) {
    let Some(key) = key else { return (bytes, None) };
    let (bytes, tap) = Tap::new(key, start, bytes);
    (bytes, Some(tap))
}

enum Next {
    File(Found),
    /// Standard input, or bytes from elsewhere.
    Stream(Input),
}

/// Reads inputs in order, with one file open at a time.
pub struct Reader {
    detector: Detector,
    walker: Walker,
    memory: u64,
    inputs: std::vec::IntoIter<Input>,

    /// What is left of a split, which has no other inputs.
    ranges: std::vec::IntoIter<FileRange>,
    current: Option<Open>,
    precedent: Option<Precedent>,
    takes_fingerprints: bool,
    size: Option<u64>,
    consumed: u64,
    survey: Survey,
}

impl Reader {
    /// Fails at once if a path is missing. `resources` are those of the whole command.
    pub fn new(inputs: Vec<Input>, options: ReadOptions, resources: &Resources) -> Result<Self> {
        let (budget, memory) = (resources.memory, crate::reader_memory(resources.memory));
        let mut walker = Walker::new(&options.exclude, memory, resources.temp_dir.as_deref())?;
        let roots: Vec<_> = inputs
            .iter()
            .filter_map(|input| if let Input::Path(root) = input { Some(root.clone()) } else { None })
            .collect();
        let mut size = (roots.len() == inputs.len()).then_some(0);
        if inputs.iter().any(|input| matches!(input, Input::Stdin)) {
            walker.repeats_stdin();
        }
        for root in &roots {
            walker.enter(root.clone());
            while let Some(entry) = walker.next()? {
                if let Visit::File(found) = entry {
                    size = size.zip(found.size()).map(|(size, len)| size + len);
                }
            }
        }
        walker.restart();
        let mut reader = Self {
            detector: Detector::new(options, memory.max(budget.saturating_sub(memory + LEAST_FOR_WORK))),
            walker,
            memory,
            inputs: Vec::from_iter(roots.into_iter().map(Input::Path)).into_iter(),

            ranges: Vec::new().into_iter(),
            current: None,
            precedent: None,
            takes_fingerprints: false,
            size,
            consumed: 0,
            survey: Survey::default(),
        };
        while size > Some(LARGE) && reader.open_next()?.is_some() {}
        reader.walker.restart();
        Ok(Self { inputs: inputs.into_iter(), survey: Survey::default(), ..reader })
    }

    /// Nothing, until an input has been opened.
    pub fn precedent(&self) -> Option<&Precedent> {
        self.precedent.as_ref()
    }

    pub fn options(&self) -> &ReadOptions {
        &self.detector.options
    }

    /// Refuses inputs that differ from `precedent` in having tags.
    pub fn follow(&mut self, precedent: Precedent) {
        self.precedent = Some(precedent);
    }

    /// Has the last block of each file carry a [`Fingerprint`](crate::Fingerprint).
    pub fn take_fingerprints(&mut self) {
        self.takes_fingerprints = true;
    }

    /// Calls `each` with every regular file among the inputs. Nothing may have been read yet.
    pub fn for_each_file<E: From<Error>>(
        &mut self,
        mut each: impl FnMut(PathBuf, FileKey) -> Result<(), E>,
    ) -> Result<(), E> {
        for input in self.inputs.as_slice() {
            let Input::Path(root) = input else { continue };
            self.walker.enter(root.clone());
            while let Some(entry) = self.walker.next()? {
                if let Visit::File(found) = entry
                    && let Some(len) = found.size()
                {
                    let key = FileKey::new(&os::portable_name(&found.path), &found.path, len);
                    each(found.path, key)?;
                }
            }
        }
        self.walker.restart();
        Ok(())
    }

    /// Opens the first input, and returns the bytes that reading will hold at most. A Chinese model that only
    /// a later input needs must fit in them too.
    pub fn reserve(&mut self) -> Result<u64> {
        if self.current.is_none() {
            self.current = self.open_next()?;
        }
        self.detector.memory = self.memory;
        Ok(self.memory + self.detector.model_memory)
    }

    /// The bytes in all inputs, unless one is a stream.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The bytes read so far, before decompression.
    pub fn consumed(&self) -> u64 {
        self.consumed
    }

    pub fn survey(&self) -> Survey {
        Survey { ignored_dictionary: self.detector.ignored_dictionary(), ..self.survey.clone() }
    }

    /// A record is held several times over: as it is read, in its block, and decoded.
    fn max_record(&self) -> usize {
        (self.memory as usize / 4).clamp(BLOCK, MAX_RECORD)
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        if self.current.is_none() {
            self.current = self.open_next()?;
        }
        let Some(open) = &mut self.current else { return Ok(None) };
        let (block, is_exhausted) = open.next_block(&mut self.consumed)?;
        if is_exhausted {
            self.current = None;
        }
        Ok(Some(block))
    }

    /// Opens the next input that holds any text.
    fn open_next(&mut self) -> Result<Option<Open>> {
        loop {
            let open = match self.ranges.next() {
                Some(range) => self.open_range(&range)?,
                None => match self.next_file()? {
                    Some(Next::File(found)) => self.open_file(found)?,
                    Some(Next::Stream(Input::Batches(name, batches))) => self.open_batches(name, batches)?,
                    Some(Next::Stream(input)) => self.open(input.name(), input.open()?, true)?,
                    None => return Ok(None),
                },
            };
            if let Some(open) = open {
                if open.seams.starts_input {
                    self.survey.count(&open.origin);
                }
                return Ok(Some(open));
            }
        }
    }

    fn open_file(&mut self, found: Found) -> Result<Option<Open>> {
        let name = os::portable_name(&found.path);
        let key = found.size().and_then(|len| self.key(&name, &found.path, len));
        let (bytes, tap) = tapped(key, 0, Input::Path(found.path).open()?);
        Ok(self.open(name, bytes, found.is_named)?.map(|open| Open { tap, ..open }))
    }

    fn key(&self, name: &str, path: &Path, len: u64) -> Option<FileKey> {
        self.takes_fingerprints.then(|| FileKey::new(name, path, len))
    }

    /// Nothing, if it holds no text, or is one of our own results that lies in a folder of the corpus.
    fn open(&mut self, name: String, mut bytes: Bytes, is_named: bool) -> Result<Option<Open>> {
        if !is_named {
            let start = read_start(&mut bytes).map_err(|error| Error::unopened(&name, &error))?;
            if is_own_output(&start) {
                self.survey.skipped.push(name);
                return Ok(None);
            }
            bytes = Box::new(Cursor::new(start).chain(bytes));
        }
        let mut source = Source::new(name.clone(), bytes, self.detector.options.encoding, self.memory)?;
        source.fill(BLOCK)?;
        // The language of JSON shows only in a whole record.
        while source.text.starts_with('{')
            && !source.ended
            && !source.text.contains('\n')
            && source.text.len() <= self.max_record()
        {
            source.fill(source.text.len() * 5 / 4)?;
        }
        if source.ended && source.text.trim().is_empty() {
            return Ok(None);
        }
        let origin = self.detector.origin(name, &source.text, self.max_record())?;
        self.admit(&origin)?;
        Ok(Some(Open::new(origin, Supply::Text(source))))
    }

    fn open_batches(&mut self, name: String, batches: crate::Batches) -> Result<Option<Open>> {
        let mut source = BatchSource::new(name.clone(), batches);
        let Some((format, sample)) = source.sample()? else { return Ok(None) };
        let origin = self.detector.origin_of_batches(name, format, &sample, self.max_record())?;
        self.admit(&origin)?;
        Ok(Some(Open::new(origin, Supply::Batches(source))))
    }

    /// Refuses an input that differs from the precedent in having tags, or in its model.
    fn admit(&mut self, origin: &Origin) -> Result<()> {
        let name = format!("{} ({})", origin.name, origin.describe());
        let (is_tagged, has_lemmas) = (origin.is_tagged, origin.dialect.has_lemmas());
        let this = Precedent { name, is_tagged, has_lemmas, model: origin.model() };
        let first = &*self.precedent.get_or_insert_with(|| this.clone());
        if let Some((theirs, ours)) = first.model.as_ref().zip(this.model.as_ref())
            && theirs != ours
        {
            let problem = message!(
                "it would be read by {ours}, but {} was read by {theirs}; use the same {}, or build all again with {}",
                first.name,
                Opt::Dictionary,
                Opt::Force
            );
            return Err(Error::in_file(&origin.name, problem));
        }
        if first.is_tagged == this.is_tagged {
            return Ok(());
        }
        let (with, without) = if first.is_tagged { (first, &this) } else { (&this, first) };
        let option = if with.model.is_some() { Opt::Language } else { Opt::Format };
        let problem = message!(
            "it has no tags, but {} has; leave one out with {}, or set {}",
            with.name,
            Opt::Exclude.set_to("GLOB"),
            option
        );
        Err(Error::in_file(&without.name, problem))
    }

    fn next_file(&mut self) -> Result<Option<Next>> {
        loop {
            match self.walker.next()? {
                Some(Visit::File(found)) => return Ok(Some(Next::File(found))),
                Some(Visit::Folder(..)) => {}
                Some(Visit::Skipped(path)) => self.survey.skipped.push(os::portable_name(&path)),
                Some(Visit::Repeated(path)) => self.survey.repeated.push(os::portable_name(&path)),
                None => match self.inputs.next() {
                    Some(Input::Path(root)) => self.walker.enter(root),
                    Some(Input::Stdin) if self.walker.repeats_stdin() => {
                        self.survey.repeated.push(Input::Stdin.name())
                    }
                    Some(input) => return Ok(Some(Next::Stream(input))),
                    None => return Ok(None),
                },
            }
        }
    }
}
