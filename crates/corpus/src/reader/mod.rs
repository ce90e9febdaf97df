//! All the inputs, as one sequence of blocks.

mod batches;
mod cut;
mod opening;
mod origins;
mod precedent;
mod sample;
mod split;
mod survey;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mwu_runtime::{Opt, Resources, message, os};
use mwu_tagger::Model;

use self::batches::BatchSource;
use self::cut::find_cut;
use self::origins::{Detector, dialect_of_batches};
pub use self::origins::{Needs, Plan};
pub use self::precedent::Precedent;
pub use self::survey::{Named, Survey};
use crate::block::{Content, Origin, Seams};
use crate::decompress::Bytes;
use crate::documents::{Converter, DocumentSource, Shortfalls};
use crate::fingerprint::{FileKey, Tap};
use crate::formats::{Dialect, pku};
use crate::language::{Verdict, tell};
use crate::metadata::Metadata;
use crate::source::Source;
use crate::split::FileRange;
use crate::walk::{Found, Visit, Walker};
use crate::{Block, Error, Input, Language, MAX_RECORD, MetadataUse, ReadOptions, Result};

/// The text in a block. It is fixed, so that no resource can change where the cuts fall.
const BLOCK: usize = 256 << 10;

/// Inputs of more bytes than this take long enough that each file is looked at before any is read.
const LARGE: u64 = 64 << 20;

/// What the Chinese model must leave for the process and one worker.
const LEAST_FOR_WORK: u64 = 38 << 20;

/// What a reader is told beside the user's options.
#[derive(Default)]
pub struct Setup {
    pub needs: Needs,
    /// What the inputs join. It settles their language, and they are refused if they differ from it in having tags.
    pub precedent: Option<Precedent>,
    /// The user's model, unless the options name a file.
    pub model: Option<Arc<Model>>,
}

enum Supply {
    Text(Source),
    Batches(BatchSource),
    Document(DocumentSource),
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
            Supply::Document(document) => {
                let (content, errors, is_exhausted) = document.next()?;
                (seams.errors, *consumed) = (errors, *consumed + document.take_consumed());
                (content, is_exhausted)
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

/// The model in the file that `options` name, which may take `memory` bytes.
fn own_model(options: &ReadOptions, memory: u64) -> Result<Option<Arc<Model>>> {
    let Some(path) = &options.model else { return Ok(None) };
    let name = os::portable_name(path);
    let model = Model::read(path).map_err(|error| Error::in_file(&name, error.fault.to_string()))?;
    let own: Language = model.language().parse().map_err(|problem| Error::in_file(&name, problem))?;
    let problem = match options.language {
        Some(given) if given != own => {
            message!("this model is for {}, not {}; leave out {}", own.name(), given.name(), Opt::Language)
        }
        _ if model.memory() as u64 > memory => {
            let needed = crate::budget_for(model.memory() as u64).div_ceil(1 << 20);
            message!("this model needs more memory; use {}", Opt::Memory.set_to(format!("{needed}M")))
        }
        _ => return Ok(Some(Arc::new(model))),
    };
    Err(Error::in_file(&name, problem))
}

enum Next {
    File(Found),
    /// Standard input, or bytes from elsewhere.
    Stream(Input),
}

/// Reads inputs in order, with one file open at a time.
pub struct Reader {
    detector: Detector,
    converter: Arc<Converter>,
    metadata: Option<Arc<Metadata>>,
    walker: Walker,
    memory: u64,
    inputs: std::vec::IntoIter<Input>,
    /// Standard input, once a sample has been taken from it.
    stdin: Option<Bytes>,
    own_model: Option<Arc<Model>>,
    second_language: Option<(Language, usize)>,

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
    /// A reader that adds tags and lemmas where they are missing.
    pub fn new(inputs: Vec<Input>, options: ReadOptions, resources: &Resources) -> Result<Self> {
        Self::with(inputs, options, Setup::default(), resources)
    }

    /// Settles the language, for which it may read ahead in a stream. It fails at once if a path is missing.
    /// `resources` are those of the whole command.
    pub fn with(
        mut inputs: Vec<Input>,
        options: ReadOptions,
        setup: Setup,
        resources: &Resources,
    ) -> Result<Self> {
        let (budget, memory) = (resources.memory, crate::reader_memory(resources.memory));
        let mut walker = Walker::new(&options.exclude, memory, resources.temp_dir.as_deref())?;
        let metadata = options.metadata.as_deref();
        walker.aside = metadata.and_then(|path| os::Status::of_path(path).ok()).map(|status| status.id);
        let metadata =
            metadata.map(|path| Metadata::read(path, options.metadata_encoding, memory as usize / 2));
        let metadata = metadata.transpose()?.map(Arc::new);
        let roots: Vec<_> = inputs
            .iter()
            .filter_map(|input| if let Input::Path(root) = input { Some(root.clone()) } else { None })
            .collect();
        let (mut size, mut weight) = ((roots.len() == inputs.len()).then_some(0), 0);
        if inputs.iter().any(|input| matches!(input, Input::Stdin)) {
            walker.repeats_stdin();
        }
        for root in &roots {
            walker.enter(root.clone());
            while let Some(entry) = walker.next()? {
                if let Visit::File(found) = entry {
                    weight += sample::weight(&found);
                    size = size.zip(found.size()).map(|(size, len)| size + len);
                }
            }
        }
        walker.restart();
        let for_model = memory.max(budget.saturating_sub(memory + LEAST_FOR_WORK));
        let own_model = own_model(&options, for_model)?.or(setup.model);
        let mut reader = Self {
            converter: Arc::new(Converter::for_samples(&options, memory)),
            metadata,
            detector: Detector::new(options, setup.needs, for_model),
            walker,
            memory,
            inputs: Vec::from_iter(roots.into_iter().map(Input::Path)).into_iter(),
            stdin: None,
            own_model,
            second_language: None,

            ranges: Vec::new().into_iter(),
            current: None,
            precedent: setup.precedent,
            takes_fingerprints: false,
            size,
            consumed: 0,
            survey: Survey::default(),
        };
        let plan = reader.plan(&mut inputs, weight)?;
        reader.detector.follow(plan, reader.own_model.clone());
        reader.converter = Arc::new(Converter::new(reader.options(), memory, resources.threads));
        while size > Some(LARGE) && reader.open_next()?.is_some() {}
        *reader.converter.shortfalls() = Shortfalls::default();
        reader.walker.restart();
        Ok(Self { inputs: inputs.into_iter(), survey: Survey::default(), ..reader })
    }

    fn plan(&mut self, inputs: &mut [Input], weight: u64) -> Result<Plan> {
        if let Some(precedent) = &self.precedent {
            return Ok(precedent.plan);
        }
        let of_model = self.own_model.as_ref().and_then(|model| model.language().parse().ok());
        if let Some(language) = self.options().language.or(of_model) {
            return Ok(Plan { language, adds_tags: true });
        }
        let sample = self.sample(inputs, weight)?;
        let Verdict { language, second } = tell(&sample.text);
        self.second_language = second;
        Ok(Plan { language, adds_tags: sample.is_more_than_words })
    }

    /// The language of the corpus, as it was named or told.
    pub fn language(&self) -> Language {
        self.detector.plan.language
    }

    /// The model that the user gave.
    pub fn own_model(&self) -> Option<&Arc<Model>> {
        self.own_model.as_ref()
    }

    /// Lets each thread that parses blocks spend up to `bytes` on a cache of word types. Returns whether any will.
    pub fn lend_to_taggers(&self, bytes: usize) -> bool {
        self.detector.taggers.as_ref().inspect(|taggers| taggers.set_memory(bytes)).is_some()
    }

    /// Nothing, until an input has been opened.
    pub fn precedent(&self) -> Option<&Precedent> {
        self.precedent.as_ref()
    }

    pub fn options(&self) -> &ReadOptions {
        &self.detector.options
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
        Ok(self.memory
            + self.detector.model_memory
            + self.metadata.as_ref().map_or(0, |table| table.memory as u64))
    }

    /// The bytes in all inputs, unless one is a stream.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The bytes read so far, before decompression.
    pub fn consumed(&self) -> u64 {
        self.consumed
    }

    /// It is complete once all blocks have been parsed.
    pub fn survey(&self) -> Survey {
        let Shortfalls { unreadable, empty } = self.converter.shortfalls().clone();
        Survey {
            unreadable,
            empty,
            metadata: self.metadata.as_ref().map(MetadataUse::of).unwrap_or_default(),
            language: self.language(),
            second_language: self.second_language,
            ignored_dictionary: self.detector.ignored_dictionary(),
            ..self.survey.clone()
        }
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
                    Some(Next::Stream(input)) => {
                        let (name, sampled) =
                            (input.name(), self.stdin.take_if(|_| matches!(input, Input::Stdin)));
                        self.open(name, sampled.map_or_else(|| input.open(), Ok)?, None, true)?
                    }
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
        let path = found.size().map(|_| found.path.clone());
        let (bytes, tap) = tapped(key, 0, Input::Path(found.path).open()?);
        Ok(self.open(name, bytes, path, found.is_named)?.map(|open| Open { tap, ..open }))
    }

    fn key(&self, name: &str, path: &Path, len: u64) -> Option<FileKey> {
        self.takes_fingerprints.then(|| FileKey::new(name, path, len))
    }

    fn open_batches(&mut self, name: String, batches: crate::Batches) -> Result<Option<Open>> {
        let mut source = BatchSource::new(name.clone(), batches);
        let Some((format, sample)) = source.sample()? else { return Ok(None) };
        Ok(Some(Open::new(self.admit(name, dialect_of_batches(format, &sample))?, Supply::Batches(source))))
    }

    /// How an input is read, unless it does not go with those before.
    fn admit(&mut self, name: String, dialect: Dialect) -> Result<Origin> {
        let metadata = self.metadata.as_ref().map(|table| table.of_file(&name));
        let origin = Origin { metadata, ..self.detector.origin(name, dialect, self.max_record())? };
        self.precedent.get_or_insert_with(|| Precedent::of(&origin, self.detector.plan)).admit(&origin)?;
        Ok(origin)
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
