use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Mention, Message, Opt, message};

/// The result of every fallible call of the engine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine stopped. Each [message](Self::message) is one line that names the place and the remedy.
#[derive(Debug)]
pub enum Error {
    /// An option has a value that means nothing.
    Usage(Message),
    /// A corpus, a list or a path that the user gave cannot be used.
    Input(Message),
    /// The memory budget or the disk is too small for the work.
    Capacity(Message),
    /// A file of the index is not as it was written.
    Damaged { path: PathBuf, problem: String },
    /// The operating system refused a read or a write.
    Io { path: PathBuf, source: io::Error },
    /// The caller asked to stop.
    Cancelled,
}

impl Error {
    #[cold]
    pub fn usage(problem: impl Into<Message>) -> Self {
        Self::Usage(problem.into())
    }

    #[cold]
    pub fn input(problem: impl Into<Message>) -> Self {
        Self::Input(problem.into())
    }

    #[cold]
    pub fn capacity(problem: impl Into<Message>) -> Self {
        Self::Capacity(problem.into())
    }

    #[cold]
    pub fn damaged(path: &Path, problem: impl Into<String>) -> Self {
        Self::Damaged { path: path.to_owned(), problem: problem.into() }
    }

    /// What to tell the user, with the options that it names still to be spelled.
    pub fn message(&self) -> Message {
        match self {
            Self::Usage(message) | Self::Input(message) | Self::Capacity(message) => message.clone(),
            Self::Damaged { path, problem } => message!(
                "{}: the index is damaged ({problem}); restore it or build it again with {}",
                path.display(),
                Opt::Force
            ),
            Self::Io { path, source } => message!("{}: {source}{}", path.display(), remedy(source)),
            Self::Cancelled => "interrupted".into(),
        }
    }
}

fn remedy(error: &io::Error) -> Message {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            message!("; free some space, or choose another disk with {} and {}", Opt::Output, Opt::TempDir)
        }
        io::ErrorKind::NotFound => "; check the path".into(),
        _ if crate::os::is_in_use(error) => "; close it there, and try again".into(),
        _ => Message::default(),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message().spelled(Mention::as_field))
    }
}

impl std::error::Error for Error {}

/// Adds the path to an error of the operating system.
pub trait IoContext<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Io { path: path.to_owned(), source: error.into() })
    }
}
