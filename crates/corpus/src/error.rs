use mwu_runtime::{Mention, Message, message};

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Input that cannot be read: where, why, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message().spelled(Mention::as_field))]
pub struct Error {
    pub file: String,
    pub line: Option<u64>,
    /// The fault and its remedy.
    pub problem: Message,
    /// An error that is not the input's fault, such as that of the caller's own iterator. The caller gets it as it was.
    pub(crate) cause: Option<Box<mwu_runtime::Error>>,
}

impl Error {
    pub fn in_file(file: &str, problem: impl Into<Message>) -> Self {
        Self { file: file.to_owned(), line: None, problem: problem.into(), cause: None }
    }

    pub(crate) fn passed_on(file: &str, cause: mwu_runtime::Error) -> Self {
        let error = Self::in_file(file, cause.message());
        Self { cause: Some(Box::new(cause)), ..error }
    }

    pub fn at_line(file: &str, line: u64, problem: impl Into<Message>) -> Self {
        Self { line: Some(line), ..Self::in_file(file, problem) }
    }

    pub(crate) fn unopened(file: &str, error: &std::io::Error) -> Self {
        Self::in_file(file, format!("{error}; check the path and its permissions"))
    }

    /// Whether a larger budget would avoid it. Such input is never passed over, or results would depend on the budget.
    pub(crate) fn is_of_budget(&self) -> bool {
        self.problem.options().any(|option| option == mwu_runtime::Opt::Memory)
    }

    fn message(&self) -> Message {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        message!("{}{line}: {}", self.file, self.problem)
    }
}

impl From<Error> for mwu_runtime::Error {
    fn from(error: Error) -> Self {
        match error.cause {
            Some(cause) => *cause,
            None => Self::Input(error.message()),
        }
    }
}
