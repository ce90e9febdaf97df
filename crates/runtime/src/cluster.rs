//! Runs the tasks of a stage in other processes, which share the scratch folder's file system.
//!
//! The planner writes the stage to a file. A [`Cluster`] has its executors call [`LoadedStage::run`] with that file
//! and some task numbers, and hands back the [`Outcome`]s.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::disk::NewFile;
use crate::os::limit_freed_memory;
use crate::{Error, Message, Result, Stage, Workspace, wire};

/// Many machines, or whatever else runs tasks elsewhere.
pub trait Cluster: Send + Sync {
    /// How many tasks run at once.
    fn slots(&self) -> usize;

    /// Has every task of the stage in `file` run at least once, and returns one outcome for each, in order.
    /// `sizes` are the tasks' shares of the work.
    fn run(&self, step: &str, file: &Path, sizes: &[u64]) -> Result<Vec<Outcome>>;
}

/// Something that an executor can run by its name. Only [`register!`](crate::register) implements it.
pub trait Registered {
    /// The path of the type, which no other stage can have.
    const NAME: &'static str;
}

/// Makes a [`Stage`] known to executors.
#[macro_export]
macro_rules! register {
    ($stage:ident) => {
        impl $crate::cluster::Registered for $stage {
            const NAME: &'static str = concat!(module_path!(), "::", stringify!($stage));
        }
        $crate::cluster::inventory::submit! { $crate::cluster::Registration::of::<$stage>() }
    };
}

#[doc(hidden)]
pub use inventory;

/// Runs one task of a stage, and returns the bytes of its report.
type Runner = Box<dyn Fn(usize, &Workspace) -> Result<Vec<u8>> + Send + Sync>;

#[doc(hidden)]
pub struct Registration {
    name: &'static str,
    load: fn(&[u8]) -> Result<Runner>,
}

inventory::collect!(Registration);

impl Registration {
    pub const fn of<S: Stage + Send + 'static>() -> Self {
        Self {
            name: S::NAME,
            load: |bytes| {
                let stage: S = wire::from_bytes(bytes)?;
                Ok(Box::new(move |task, workspace| wire::to_bytes(&stage.run(task, workspace)?)))
            },
        }
    }

    fn find(name: &str) -> Option<&'static Self> {
        let mut named = inventory::iter::<Self>.into_iter().filter(|stage| stage.name == name);
        let found = named.next();
        // Types declared in two functions of one module would have the same path.
        assert!(named.next().is_none(), "two stages are named {name}");
        found
    }
}

#[derive(Serialize, Deserialize)]
struct StageFile {
    version: String,
    name: String,
    workspace: Workspace,
    stage: Vec<u8>,
}

/// An [`Error`] on its way from an executor.
#[derive(Serialize, Deserialize)]
enum Failure {
    Usage(Message),
    Input(Message),
    Capacity(Message),
    Damaged(PathBuf, String),
    /// The cause is the operating system's error number if there is one, and otherwise its message.
    Io(PathBuf, Result<i32, String>),
    Cancelled,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Usage(message) => Self::Usage(message),
            Error::Input(message) => Self::Input(message),
            Error::Capacity(message) => Self::Capacity(message),
            Error::Damaged { path, problem } => Self::Damaged(path, problem),
            Error::Io { path, source } => Self::Io(path, source.raw_os_error().ok_or(source.to_string())),
            Error::Cancelled => Self::Cancelled,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        use std::io::Error as IoError;
        match failure {
            Failure::Usage(message) => Self::Usage(message),
            Failure::Input(message) => Self::Input(message),
            Failure::Capacity(message) => Self::Capacity(message),
            Failure::Damaged(path, problem) => Self::Damaged { path, problem },
            Failure::Io(path, code) => {
                Self::Io { path, source: code.map_or_else(IoError::other, IoError::from_raw_os_error) }
            }
            Failure::Cancelled => Self::Cancelled,
        }
    }
}

/// How one task ended. It is small.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    result: Result<Vec<u8>, Failure>,
    pub seconds: f64,
}

impl Outcome {
    pub fn to_bytes(&self) -> Vec<u8> {
        wire::to_bytes(self).unwrap_or_else(|error| Self::of_error(error).to_bytes())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        wire::from_bytes(bytes)
    }

    /// The outcome of a task that could not start.
    pub fn of_error(error: Error) -> Self {
        Self { result: Err(error.into()), seconds: 0.0 }
    }

    /// Whether a read or a write failed, so that another try or another machine may do better.
    pub fn is_worth_a_retry(&self) -> bool {
        matches!(self.result, Err(Failure::Io(..)))
    }
}

/// A stage, as an executor holds it.
pub struct LoadedStage {
    workspace: Workspace,
    runner: Runner,
    /// A file with the number of a task that has failed for good.
    failed: PathBuf,
}

impl LoadedStage {
    pub fn open(path: &Path) -> Result<Self> {
        let unshared = |error| {
            let remedy =
                "put the index and temp_dir on a file system that all machines mount at the same path";
            Error::input(format!("{}: an executor cannot read this file ({error}); {remedy}", path.display()))
        };
        let stored: StageFile = wire::from_bytes(&std::fs::read(path).map_err(unshared)?)?;
        let known = Registration::find(&stored.name).filter(|_| stored.version == env!("CARGO_PKG_VERSION"));
        let runner = (known.ok_or_else(wire::other_version)?.load)(&stored.stage)?;
        Ok(Self { workspace: stored.workspace, runner, failed: path.with_extension("failed") })
    }

    /// Once a task has failed, later ones are skipped. Earlier ones still run, so that the error which reaches
    /// the user is the first, as on one machine.
    pub fn run(&self, task: usize) -> Outcome {
        let start = Instant::now();
        let failed = std::fs::read_to_string(&self.failed).ok().and_then(|text| text.parse::<usize>().ok());
        limit_freed_memory(self.workspace.memory);
        let result = match failed {
            Some(failed) if failed < task => Err(Error::Cancelled),
            _ => (self.runner)(task, &self.workspace),
        };
        if result.as_ref().is_err_and(|error| !matches!(error, Error::Io { .. } | Error::Cancelled)) {
            // Without the file, the other tasks only take longer to end.
            let _ = write(&self.failed, task.to_string().as_bytes());
        }
        Outcome { result: result.map_err(Failure::from), seconds: start.elapsed().as_secs_f64() }
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = NewFile::create(path)?;
    file.put(bytes)?;
    file.finish().map(drop)
}

pub(crate) fn run<S: Stage>(
    cluster: &dyn Cluster,
    stage: &S,
    sizes: &[u64],
    workspace: &Workspace,
) -> Result<Vec<S::Report>> {
    workspace.check()?;
    let path = workspace.new_path("stage");
    let stored = StageFile {
        version: env!("CARGO_PKG_VERSION").into(),
        name: S::NAME.into(),
        workspace: workspace.clone(),
        stage: wire::to_bytes(stage)?,
    };
    write(&path, &wire::to_bytes(&stored)?)?;
    let outcomes = cluster.run(S::STEP, &path, sizes)?;
    assert_eq!(outcomes.len(), sizes.len(), "a cluster reports on every task");
    workspace.advance(sizes.iter().sum());
    outcomes.into_iter().map(|outcome| wire::from_bytes(&outcome.result?)).collect()
}
