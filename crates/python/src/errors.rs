//! The engine's errors as the exceptions of `mwu_index.errors`, and its messages in Python's words.

use mwu::{Error, Mention, Message, Opt};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(mwu_index.errors, UsageError);
import_exception!(mwu_index.errors, InputError);
import_exception!(mwu_index.errors, CapacityError);
import_exception!(mwu_index.errors, DamagedIndexError);
import_exception!(mwu_index.errors, FileError);
import_exception!(mwu_index.errors, MissingFileError);

/// How Python writes an option that a message names.
fn as_keyword(mention: &Mention) -> String {
    let name = mention.option.name();
    match (mention.option, &mention.value) {
        (Opt::TagList, _) => "Index.tags()".into(),
        (Opt::Output, _) => "the output path".into(),
        (option, None) if option.is_switch() => format!("{name}=True"),
        (_, None) => format!("`{name}`"),
        (_, Some(number)) if number.parse::<f64>().is_ok() => format!("{name}={number}"),
        (_, Some(text)) => format!("{name}={text:?}"),
    }
}

pub fn spelled(message: &Message) -> String {
    message.spelled(as_keyword)
}

pub fn raise(error: Error) -> PyErr {
    let message = spelled(&error.message());
    match error {
        Error::Usage(_) => UsageError::new_err(message),
        Error::Input(_) => InputError::new_err(message),
        Error::Capacity(_) => CapacityError::new_err(message),
        Error::Damaged { .. } => DamagedIndexError::new_err(message),
        Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound => {
            MissingFileError::new_err(message)
        }
        Error::Io { .. } => FileError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
    }
}
