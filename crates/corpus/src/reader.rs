//! All the inputs, as one sequence of blocks.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::block::Origin;
use crate::inputs::{Entry, walk};
use crate::source::Source;
use crate::{Block, Error, Format, Input, MAX_TOKEN, ReadOptions, Result, detect};

/// The text in a block. It is fixed, so that no resource can change where the cuts fall.
const BLOCK: usize = 256 << 10;
/// How many skipped files are named.
const NAMED: usize = 5;

/// What the inputs turned out to be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The number of files in each format.
    pub formats: BTreeMap<Format, u64>,
    /// The number of files and folders that are no part of the corpus.
    pub skipped: u64,
    /// The first of them.
    pub skipped_names: Vec<String>,
}

/// Reads inputs in order, with one file open at a time.
pub struct Reader {
    options: ReadOptions,
    inputs: std::vec::IntoIter<Input>,
    files: Box<dyn Iterator<Item = Result<Entry>> + Send>,
    current: Option<(Source, Arc<Origin>)>,
    /// Whether all inputs must have tags or none may, and the name of what settled that.
    model: Option<(bool, String)>,
    size: Option<u64>,
    consumed: u64,
    survey: Survey,
}

impl Reader {
    /// Fails at once if a path is missing.
    pub fn new(inputs: Vec<Input>, options: ReadOptions) -> Result<Self> {
        let mut size = Some(0);
        for input in &inputs {
            let Input::Path(root) = input else {
                size = None;
                continue;
            };
            for entry in walk(root) {
                if let Entry::File(path) = entry? {
                    let file = path
                        .metadata()
                        .map_err(|error| Error::unopened(&path.display().to_string(), &error))?;
                    size = size.filter(|_| file.is_file()).map(|size| size + file.len());
                }
            }
        }
        let (inputs, files) = (inputs.into_iter(), Box::new(std::iter::empty()));
        Ok(Self {
            options,
            inputs,
            files,
            current: None,
            model: None,
            size,
            consumed: 0,
            survey: Survey::default(),
        })
    }

    /// Refuses inputs that differ from `model` in having tags.
    pub fn expect_tags(&mut self, tagged: bool, model: &str) {
        self.model = Some((tagged, model.to_owned()));
    }

    /// The bytes in all inputs, unless one is a stream.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The bytes read so far.
    pub fn consumed(&self) -> u64 {
        self.consumed
    }

    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        let starts_input = self.current.is_none();
        if starts_input {
            self.current = self.open_next()?;
        }
        let Some((source, origin)) = &mut self.current else { return Ok(None) };
        source.fill(BLOCK)?;
        let cut = if source.ended { Some(source.text.len()) } else { origin.dialect.cut(&source.text) };
        let too_long =
            || format!("a token is longer than {} KiB; mend it or check --format", MAX_TOKEN >> 10);
        let cut = cut.ok_or_else(|| source.error_at(0, too_long()))?;
        let (first_line, ends_input) = (source.line, source.ended);
        let block =
            Block { origin: origin.clone(), text: source.take(cut), first_line, starts_input, ends_input };
        self.consumed += std::mem::take(&mut source.consumed);
        if ends_input {
            self.current = None;
        }
        Ok(Some(block))
    }

    /// Opens the next input that holds any text.
    fn open_next(&mut self) -> Result<Option<(Source, Arc<Origin>)>> {
        while let Some((name, bytes)) = self.next_stream()? {
            let mut source = Source::new(name.clone(), bytes);
            source.fill(BLOCK)?;
            if source.ended && source.text.trim().is_empty() {
                continue;
            }
            let dialect = detect::dialect(&source.text, &self.options)
                .map_err(|problem| Error::in_file(&name, problem))?;
            *self.survey.formats.entry(dialect.format()).or_default() += 1;
            let origin = Arc::new(Origin { name, dialect });
            let (tagged, model) =
                self.model.get_or_insert_with(|| (origin.dialect.is_tagged(), origin.name.clone()));
            if *tagged != origin.dialect.is_tagged() {
                let (with, without) = if *tagged { (&*model, &origin.name) } else { (&origin.name, &*model) };
                let problem = format!("it has no tags, but {with} has; leave one out, or set --format");
                return Err(Error::in_file(without, problem));
            }
            return Ok(Some((source, origin)));
        }
        Ok(None)
    }

    fn next_stream(&mut self) -> Result<Option<(String, Box<dyn Read + Send>)>> {
        loop {
            match self.files.next().transpose()? {
                Some(Entry::File(path)) => {
                    let name = path.display().to_string();
                    let file = File::open(&path).map_err(|error| Error::unopened(&name, &error))?;
                    return Ok(Some((name, Box::new(file))));
                }
                Some(Entry::Skipped(path)) => {
                    self.survey.skipped += 1;
                    if self.survey.skipped_names.len() < NAMED {
                        self.survey.skipped_names.push(path.display().to_string());
                    }
                }
                None => match self.inputs.next() {
                    Some(Input::Path(root)) => self.files = Box::new(walk(&root)),
                    Some(Input::Stream(name, bytes)) => return Ok(Some((name, bytes))),
                    None => return Ok(None),
                },
            }
        }
    }
}
