//! The engine's errors as the exceptions of `mwu_index.errors`.

use mwu_runtime::Error;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(mwu_index.errors, UsageError);
import_exception!(mwu_index.errors, InputError);
import_exception!(mwu_index.errors, CapacityError);
import_exception!(mwu_index.errors, DamagedIndexError);
import_exception!(mwu_index.errors, FileError);
import_exception!(mwu_index.errors, MissingFileError);

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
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
