//! Values on their way between tasks and processes, as bincode. Stored indexes do not use this.

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// No value that is read may claim more memory than this, so that a damaged length is an error.
const LIMIT: usize = 1 << 31;

#[inline]
pub(crate) fn config() -> impl Config {
    config::standard().with_limit::<LIMIT>()
}

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    // Only a path can fail to be written.
    bincode::serde::encode_to_vec(value, config())
        .map_err(|error| Error::input(format!("{error}; on a cluster, give every file a name in UTF-8")))
}

/// Reads what [`to_bytes`] wrote in the same version of the program.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, config()) {
        Ok((value, read)) if read == bytes.len() => Ok(value),
        _ => Err(other_version()),
    }
}

pub(crate) fn other_version() -> Error {
    Error::input("an executor has another version of mwu_index; install the driver's on all")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_json_would_lose_survives() {
        let bytes = to_bytes(&(f64::NAN, f64::NEG_INFINITY, Some(()))).unwrap();
        let (nan, infinity, unit): (f64, f64, Option<()>) = from_bytes(&bytes).unwrap();
        assert!(nan.is_nan() && infinity == f64::NEG_INFINITY && unit.is_some());
    }

    #[test]
    fn a_damaged_length_is_refused() {
        assert!(from_bytes::<String>(&to_bytes(&(1u64 << 50)).unwrap()).is_err());
        assert!(from_bytes::<u8>(&[1, 2]).is_err());
    }
}
