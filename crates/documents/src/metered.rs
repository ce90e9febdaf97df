//! Bounds what a streaming library holds. Each gathers a whole tag, text or row, however long that is.

use std::cell::Cell;
use std::io::{self, Read};

use crate::{Error, Options};

/// Counts the bytes that a library has read since it last gave something back.
pub(crate) struct Meter {
    held: Cell<usize>,
    most: usize,
}

pub(crate) struct Metered<'a> {
    input: &'a mut dyn Read,
    meter: &'a Meter,
}

impl Meter {
    pub fn new(options: &Options) -> Self {
        Self { held: Cell::new(0), most: options.max_piece() }
    }

    pub fn on<'a>(&'a self, input: &'a mut dyn Read) -> Metered<'a> {
        Metered { input, meter: self }
    }

    #[inline]
    pub fn reset(&self) {
        self.held.set(0);
    }

    /// What a failure to read stands for.
    pub fn explain(&self, error: io::Error) -> Error {
        if self.held.get() > self.most { Error::Memory(8 * self.most) } else { Error::Io(error) }
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Meter { held, most } = self.meter;
        if held.get() > *most {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.input.read(buffer).inspect(|len| held.set(held.get() + len))
    }
}
