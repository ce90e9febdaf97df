use std::io;
use std::path::{Path, PathBuf};

/// The result of every fallible call of the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine stopped. Each message is one line that names the place and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An option has a value that means nothing.
    #[error("{0}")]
    Usage(String),
    /// A corpus, a list or a path that the user gave cannot be used.
    #[error("{0}")]
    Input(String),
    /// The memory budget or the disk is too small for the work.
    #[error("{0}")]
    Capacity(String),
    /// A file of the index is not as it was written.
    #[error("{}: the index is damaged ({problem}); restore it or build it again with --force", path.display())]
    Damaged { path: PathBuf, problem: String },
    /// The operating system refused a read or a write.
    #[error("{}: {source}{}", path.display(), remedy(source))]
    Io { path: PathBuf, source: io::Error },
    /// The caller asked to stop.
    #[error("interrupted")]
    Cancelled,
}

fn remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "; free some space, or choose another disk with -o and --temp-dir"
        }
        io::ErrorKind::NotFound => "; check the path",
        _ => "",
    }
}

impl Error {
    /// For an error in reading a list, whose encoding is named by `flag` and not by that of a corpus.
    pub fn with_encoding_flag(self, flag: &str) -> Self {
        match self {
            Self::Input(message) => Self::Input(message.replace(" --encoding", &format!(" {flag}"))),
            other => other,
        }
    }

    #[cold]
    pub fn damaged(path: &Path, problem: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), problem: problem.into() }
    }
}

/// Adds the path to an error of the operating system.
pub trait IoContext<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Io { path: path.to_owned(), source: error.into() })
    }
}
