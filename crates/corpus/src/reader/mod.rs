//! All the inputs, as one sequence of blocks.

mod batches;
mod cut;
mod split;
mod survey;

use std::io::{Cursor, Read};
use std::sync::Arc;

use mwu_runtime::{Opt, message};

use self::batches::BatchSource;
use self::cut::find_cut;
pub use self::survey::{Named, Survey};
use crate::block::Origin;
use crate::decompress::Bytes;
use crate::detect::Detector;
use crate::formats::{Dialect, pku};
use crate::own_output::{is_own_output, read_start};
use crate::source::Source;
use crate::splits::Part;
use crate::walk::{Entry, Found, Walker};
use crate::{Block, Error, Input, MAX_RECORD, ReadOptions, Result};

/// The text in a block. It is fixed, so that no resource can change where the cuts fall.
const BLOCK: usize = 256 << 10;

/// Inputs of more bytes than this take long enough that each file is looked at before any is read.
const LARGE: u64 = 64 << 20;

/// What the Chinese model must leave for the process and one worker.
const LEAST_FOR_WORK: u64 = 38 << 20;

enum Supply {
    Text(Source),
    /// With the number of the next line of their text.
    Batches(BatchSource, u64),
}

/// The input that is being read.
struct Open {
    supply: Supply,
    origin: Arc<Origin>,
    /// The document of the last PKU line.
    document: String,
    is_started: bool,
    /// Whether the source ends where the input does, and not just a split.
    is_last: bool,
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
    parts: std::vec::IntoIter<Part>,
    current: Option<Open>,
    /// Whether all inputs must have tags or none may, and the name of what settled that.
    model: Option<(bool, String)>,
    size: Option<u64>,
    consumed: u64,
    survey: Survey,
}

impl Reader {
    /// Fails at once if a path is missing. `budget` is the memory of the whole command.
    pub fn new(inputs: Vec<Input>, options: ReadOptions, budget: u64) -> Result<Self> {
        let memory = crate::reader_memory(budget);
        let mut walker = Walker::new(&options.exclude, memory)?;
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
                if let Entry::File(found) = entry {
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

            parts: Vec::new().into_iter(),
            current: None,
            model: None,
            size,
            consumed: 0,
            survey: Survey::default(),
        };
        while size > Some(LARGE) && reader.open_next()?.is_some() {}
        reader.walker.restart();
        Ok(Self { inputs: inputs.into_iter(), survey: Survey::default(), ..reader })
    }

    /// Whether the inputs have tags, and the name of what settled that.
    pub fn model(&self) -> Option<(bool, String)> {
        self.model.clone()
    }

    pub fn options(&self) -> &ReadOptions {
        &self.detector.options
    }

    /// Refuses inputs that differ from `model` in having tags.
    pub fn expect_tags(&mut self, tagged: bool, model: &str) {
        self.model = Some((tagged, model.to_owned()));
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
        let max_record = self.max_record();
        if self.current.is_none() {
            self.current = self.open_next()?;
        }
        let Some(Open { supply, origin, document, is_started, is_last }) = &mut self.current else {
            return Ok(None);
        };
        let starts_input = !std::mem::replace(is_started, true);
        let source = match supply {
            Supply::Text(source) => source,
            Supply::Batches(batches, line) => {
                let (batch, first_line) = (batches.next()?, *line);
                let (origin, ends_input, batch) =
                    (origin.clone(), batch.is_none(), batch.unwrap_or_default());
                *line += crate::source::count_lines(&batch.text);
                self.consumed += batch.text.len() as u64;
                self.current.take_if(|_| ends_input);
                let (text, previous_document, dropped) = Default::default();
                let batch = Some(batch);
                return Ok(Some(Block {
                    origin,
                    text,
                    batch,
                    first_line,
                    starts_input,
                    ends_input,
                    previous_document,
                    dropped,
                }));
            }
        };
        let (cut, dropped) = find_cut(source, origin, max_record)?;
        let (first_line, ends_input) = (source.line, source.ended && cut == source.text.len());
        let (text, previous_document) = (source.take(cut), document.clone());
        if let Dialect::Pku = origin.dialect {
            pku::last_document(&text).unwrap_or(&previous_document).clone_into(document);
        }
        let block = Block {
            origin: origin.clone(),
            text,
            batch: None,
            first_line,
            starts_input,
            ends_input: ends_input && *is_last,
            previous_document,
            dropped,
        };
        self.consumed += source.take_consumed();
        if ends_input {
            self.current = None;
        }
        Ok(Some(block))
    }

    /// Opens the next input that holds any text.
    fn open_next(&mut self) -> Result<Option<Open>> {
        loop {
            let open = match self.parts.next() {
                Some(part) => self.open_part(&part)?,
                None => match self.next_file()? {
                    Some(Next::File(Found { path, is_named, .. })) => {
                        self.open(mwu_runtime::os::portable_name(&path), Input::Path(path).open()?, is_named)?
                    }
                    Some(Next::Stream(Input::Batches(name, batches))) => self.open_batches(name, batches)?,
                    Some(Next::Stream(input)) => self.open(input.name(), input.open()?, true)?,
                    None => return Ok(None),
                },
            };
            if let Some(open) = open {
                if !open.is_started {
                    *self.survey.formats.entry(open.origin.dialect.describe()).or_default() += 1;
                }
                return Ok(Some(open));
            }
        }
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
        let dialect = self.detector.dialect(&name, &source.text)?;
        self.admit(name, dialect, Supply::Text(source)).map(Some)
    }

    fn open_batches(&mut self, name: String, batches: crate::Batches) -> Result<Option<Open>> {
        let mut source = BatchSource::new(name.clone(), batches);
        let Some((format, sample)) = source.sample()? else { return Ok(None) };
        let dialect = self.detector.dialect_of_batches(&name, format, &sample)?;
        self.admit(name, dialect, Supply::Batches(source, 1)).map(Some)
    }

    fn admit(&mut self, name: String, dialect: Dialect, supply: Supply) -> Result<Open> {
        let (is_tagged, described) = (dialect.is_tagged(), format!("{name} ({})", dialect.describe()));
        let (tagged, model) = self.model.get_or_insert_with(|| (is_tagged, described.clone()));
        if *tagged != is_tagged {
            let (with, without) = if *tagged { (&*model, &described) } else { (&described, &*model) };
            let option = if with.contains("(Chinese ") { Opt::Language } else { Opt::Format };
            let problem = message!(
                "it has no tags, but {with} has; leave one out with {}, or set {}",
                Opt::Exclude,
                option
            );
            return Err(Error::in_file(without, problem));
        }
        let ReadOptions { lemmas, skip_errors, .. } = self.detector.options;
        let origin =
            Arc::new(Origin { name, dialect, is_tagged, lemmas, skip_errors, max_record: self.max_record() });
        Ok(Open { supply, origin, document: String::new(), is_started: false, is_last: true })
    }

    fn next_file(&mut self) -> Result<Option<Next>> {
        loop {
            match self.walker.next()? {
                Some(Entry::File(found)) => return Ok(Some(Next::File(found))),
                Some(Entry::Folder(..)) => {}
                Some(Entry::Skipped(path)) => self.survey.skipped.push(mwu_runtime::os::portable_name(&path)),
                Some(Entry::Repeated(path)) => {
                    self.survey.repeated.push(mwu_runtime::os::portable_name(&path))
                }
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
