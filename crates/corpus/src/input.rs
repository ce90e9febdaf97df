//! Something to read, and the opening of it.

use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use mwu_runtime::os;

use crate::decompress::Bytes;
use crate::{Batches, Error, Result};

/// Something to read.
pub enum Input {
    /// A file, or a folder of files.
    Path(PathBuf),
    Stdin,
    /// Bytes from elsewhere, and their name in messages.
    Stream(String, Box<dyn Read + Send>),
    /// Raw prose or tokens from memory, and their name in messages. The options on formats do not apply.
    Batches(String, Batches),
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => os::portable_name(path),
            Self::Stdin => "standard input".into(),
            Self::Stream(name, _) | Self::Batches(name, _) => name.clone(),
        }
    }

    /// The bytes of an input that is no folder.
    pub(crate) fn open(self) -> Result<Bytes> {
        let name = self.name();
        let file = match self {
            Self::Path(path) => File::open(path),
            // The standard library knows how a console encodes what is typed.
            Self::Stdin if io::stdin().is_terminal() => return Ok(Box::new(io::stdin())),
            Self::Stdin => os::duplicate(io::stdin()),
            Self::Stream(_, bytes) => return Ok(bytes),
            Self::Batches(..) => {
                return Err(Error::in_file(&name, "batches can only be a corpus; give a file"));
            }
        };
        file.and_then(watched).map_err(|error| Error::unopened(&name, &error))
    }
}

impl From<&Path> for Input {
    /// `-` is standard input.
    fn from(path: &Path) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::Path(path.to_owned()) }
    }
}

impl From<&PathBuf> for Input {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&str> for Input {
    /// A string is a path, not text.
    fn from(path: &str) -> Self {
        Path::new(path).into()
    }
}

/// The rest of a file. Reading fails if the file turns out to have been cut short meanwhile.
pub(crate) fn watched(mut file: File) -> io::Result<Bytes> {
    Ok(match os::Status::of_file(&file).ok().filter(|status| status.is_regular) {
        Some(status) => {
            Box::new(Watched { position: file.stream_position()?, file, opened: status.metadata })
        }
        None => Box::new(file),
    })
}

#[derive(Debug, thiserror::Error)]
#[error("the file shrank while it was read; run again once nothing writes to it")]
pub(crate) struct Shrank;

struct Watched {
    file: File,
    opened: Metadata,
    position: u64,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        self.position += len as u64;
        if len == 0 && !buffer.is_empty() {
            let now = self.file.metadata()?;
            // Some virtual files end before the size that they claim, but those do not change.
            let was_cut =
                self.position < self.opened.len() && now.modified().ok() != self.opened.modified().ok();
            if was_cut || now.len() < self.opened.len() {
                return Err(io::Error::other(Shrank));
            }
        }
        Ok(len)
    }
}
