//! Values on their way between tasks and processes, as bincode. Stored indexes do not use this.

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// No value that is read may claim more memory than this, so that a damaged length is an error.
const LIMIT: usize = 1 << 31;

#[inline]
fn config() -> impl Config {
    config::standard().with_limit::<LIMIT>()
}

#[inline]
pub(crate) fn put(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<()> {
    bincode::serde::encode_into_std_write(value, bytes, config()).map(drop).map_err(unwritable)
}

/// Takes what [`put`] wrote, in the same version of the program, off the front of `bytes`.
#[inline]
pub(crate) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    let (value, read) = bincode::serde::decode_from_slice(bytes, config()).map_err(|_| other_version())?;
    *bytes = &bytes[read..];
    Ok(value)
}

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    put(value, &mut bytes).map(|()| bytes)
}

/// Reads what [`to_bytes`] wrote in the same version of the program.
pub fn from_bytes<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T> {
    let value = take(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(other_version()) }
}

/// Only a path can fail to be written.
#[cold]
fn unwritable(error: bincode::error::EncodeError) -> Error {
    Error::input(format!("{error}; on a cluster, give every file a name in UTF-8"))
}

#[cold]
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
