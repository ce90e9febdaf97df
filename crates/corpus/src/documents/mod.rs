//! Documents and tables, which the adapters of `mwu-documents` turn into batches of prose.
//!
//! A small file reaches a worker whole, and is converted there. A large one is streamed by a thread of its own, or, if its
//! format must be held whole, converted by the reader. The text is the same either way.

mod batcher;
mod supply;
mod wording;

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use mwu_documents::{Bytes, Kind, Options};

use self::batcher::{Batcher, Gave};
pub(crate) use self::supply::DocumentSource;
pub(crate) use self::wording::{unsupported, worded};
use crate::{Batch, Error, Language, Named, ReadOptions, Result};

/// The documents that gave less than their whole text.
#[derive(Clone, Default)]
pub(crate) struct Shortfalls {
    pub unreadable: Named,
    pub empty: Named,
}

/// What all conversions of one reader share.
pub(crate) struct Converter {
    text_field: Option<String>,
    language: Option<Language>,
    skip_errors: bool,
    is_sample: bool,
    /// The bytes for all conversions at one time, and for each where several run.
    memory: usize,
    share: usize,
    /// Conversions that fit their share hold it together, and any other alone. None waits for anything else meanwhile.
    room: RwLock<()>,
    shortfalls: Mutex<Shortfalls>,
}

impl Converter {
    pub fn new(options: &ReadOptions, memory: u64, threads: usize) -> Self {
        Self {
            text_field: options.text_field.clone(),
            language: options.language,
            skip_errors: options.skip_errors,
            is_sample: false,
            memory: memory as usize,
            share: memory as usize / threads.max(1),
            room: RwLock::default(),
            shortfalls: Mutex::default(),
        }
    }

    /// One that takes only some of each document, and passes over what it cannot read.
    pub fn for_samples(options: &ReadOptions, memory: u64) -> Self {
        Self { skip_errors: true, is_sample: true, ..Self::new(options, memory, 1) }
    }

    pub fn shortfalls(&self) -> std::sync::MutexGuard<'_, Shortfalls> {
        self.shortfalls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_options<T>(&self, memory: usize, work: impl FnOnce(&Options) -> T) -> T {
        let is_wanted = |tag: &str| tag.parse().ok() == self.language;
        let language = self.language.map(|_| &is_wanted as _);
        work(&Options { memory, text_field: self.text_field.as_deref(), language, is_sample: self.is_sample })
    }

    /// Passes over the rest of a file that cannot be read, if that is allowed.
    pub fn forgive(&self, error: Error) -> Result<()> {
        if !self.skip_errors || error.is_of_budget() {
            return Err(error);
        }
        self.shortfalls().unreadable.insert(error.file);
        Ok(())
    }

    /// Reports how the conversion of a file ended.
    fn conclude(&self, name: &str, outcome: mwu_documents::Result<()>, gave: Gave) -> Result<()> {
        match outcome {
            Err(error) => return self.forgive(worded(name, error)),
            Ok(()) if gave.has_lost_part => self.shortfalls().unreadable.insert(name.to_owned()),
            Ok(()) if !gave.has_text => self.shortfalls().empty.insert(name.to_owned()),
            Ok(()) => {}
        }
        Ok(())
    }
}

/// A whole file that is still to be converted.
pub(crate) struct Packed {
    name: String,
    kind: Kind,
    bytes: Bytes,
    converter: Arc<Converter>,
}

impl Packed {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Its text, and the number of rows that were passed over.
    pub fn convert(&self) -> Result<(Vec<Batch>, u64)> {
        let Converter { memory, share, room, .. } = &*self.converter;
        if share < memory {
            let _together = room.read();
            match self.convert_within(*share) {
                Err(error) if error.is_of_budget() => {}
                outcome => return outcome,
            }
        }
        let _alone = room.write();
        self.convert_within(*memory)
    }

    fn convert_within(&self, memory: usize) -> Result<(Vec<Batch>, u64)> {
        let (mut batches, mut errors, mut held) = (Vec::new(), 0, self.len());
        let mut keep = |mut batch: Batch, skipped| {
            batch.text.shrink_to_fit();
            (held, errors) = (held + batch.len(), errors + skipped);
            // Text that does not fit is only counted, to learn what would hold it.
            batches.extend((held <= memory).then_some(batch));
            Ok(())
        };
        let mut batcher = Batcher::new(self.converter.skip_errors, &mut keep);
        let outcome = self.converter.with_options(memory, |options| {
            mwu_documents::read(self.kind, self.bytes.clone(), options, &mut batcher)
        });
        let outcome = batcher.flush().and(outcome);
        let gave = batcher.gave;
        let outcome = if held > memory { Err(mwu_documents::Error::Memory(held)) } else { outcome };
        self.converter.conclude(&self.name, outcome, gave)?;
        Ok((batches, errors))
    }
}
