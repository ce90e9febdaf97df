//! How an index knows a file again: by its name, its size and the checksum of its bytes.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use mwu_runtime::os;
use xxhash_rust::xxh3::xxh3_64;

use crate::decompress::Bytes;
use crate::{Error, Result};

/// A file without its contents.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileKey {
    /// The hashes of its path as it was typed and of its real path. The first outlasts a move of the whole
    /// project, and the second a change of the working folder.
    pub names: [u64; 2],
    pub len: u64,
}

impl FileKey {
    pub(crate) fn new(name: &str, path: &Path, len: u64) -> Self {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let names = [name.trim_start_matches("./"), &os::portable_name(&real)];
        Self { names: names.map(|name| xxh3_64(name.as_bytes())), len }
    }
}

/// Bytes of a file that have been read: all of them, or on a cluster those of one split.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    pub file: FileKey,
    pub bytes: Range<u64>,
    /// Their CRC-32.
    pub checksum: u32,
}

impl Fingerprint {
    /// Whether the file at `path` has these bytes. It reads them.
    pub fn matches(&self, path: &Path) -> Result<bool> {
        let compare = || {
            let mut file = std::fs::File::open(path)?;
            io::Seek::seek(&mut file, io::SeekFrom::Start(self.bytes.start))?;
            let bytes = Box::new(file.take(self.bytes.end.saturating_sub(self.bytes.start)));
            let (mut bytes, tap) = Tap::new(self.file, self.bytes.start, bytes);
            io::copy(&mut bytes, &mut io::sink()).map(|_| tap.fingerprint() == *self)
        };
        compare().map_err(|error| Error::unopened(&os::portable_name(path), &error))
    }
}

/// Learns the fingerprint of bytes as they are read, so that it costs no pass of its own.
#[derive(Clone)]
pub(crate) struct Tap(Arc<Mutex<Fingerprint>>);

struct Tapped(Bytes, Tap);

impl Tap {
    /// `bytes` are those of `file` from `start` on.
    pub fn new(file: FileKey, start: u64, bytes: Bytes) -> (Bytes, Self) {
        let tap = Self(Arc::new(Mutex::new(Fingerprint { file, bytes: start..start, checksum: 0 })));
        (Box::new(Tapped(bytes, tap.clone())), tap)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.0.lock().expect("no checksum panics").clone()
    }
}

impl Read for Tapped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        let mut seen = self.1.0.lock().expect("no checksum panics");
        let mut hasher = crc32fast::Hasher::new_with_initial(seen.checksum);
        hasher.update(&buffer[..len]);
        seen.checksum = hasher.finalize();
        seen.bytes.end += len as u64;
        Ok(len)
    }
}
