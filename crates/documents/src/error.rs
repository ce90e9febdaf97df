use std::fmt::Display;
use std::io;

/// The result of reading a document.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a document cannot be read. The caller words it, since the remedies are its options.
#[derive(Debug)]
pub enum Error {
    /// It breaks the rules of its format, or uses a part of them that the library lacks.
    Damaged { line: Option<u64>, cause: String },
    /// It has a password, or DRM.
    Encrypted,
    /// It has no text, perhaps for this reason.
    NoText(&'static str),
    /// It is past this limit, which no memory raises.
    Limit(String),
    /// It needs at least this many bytes of [`Options::memory`](crate::Options::memory).
    Memory(usize),
    /// No column is the one that was named, or plainly the text. These are the candidates.
    TextColumn(Vec<String>),
    /// The first row of a table is data.
    NoHeader,
    /// No segment is in the wanted language. These are the languages that it has.
    Language(Vec<String>),
    /// The input failed, or the sink did.
    Io(io::Error),
}

impl Error {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged { line: None, cause: cause.to_string() }
    }

    pub(crate) fn unpacks_too_far() -> Self {
        Self::Limit(format!("it unpacks to more than {} GiB", crate::MAX_UNPACKED >> 30))
    }

    /// The same fault, in a part of a file.
    pub(crate) fn within(self, part: impl Display) -> Self {
        match self {
            Self::Damaged { line: Some(line), cause } => Self::damaged(format!("{part}:{line}: {cause}")),
            Self::Damaged { cause, .. } => Self::damaged(format!("{part}: {cause}")),
            other => other,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
