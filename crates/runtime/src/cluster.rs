//! Runs the tasks of a stage in other processes, which share the scratch folder's file system.
//!
//! The planner writes the stage to a file. A [`Cluster`] has its executors call [`Plan::run`] with that file and
//! some task numbers, and hands back the [`Outcome`]s.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::disk::NewFile;
use crate::os::limit_freed_memory;
use crate::{Error, IoContext, Message, Result, Stage, Workspace};

/// Many machines, or whatever else runs tasks elsewhere.
pub trait Cluster: Send + Sync {
    /// How many tasks run at once.
    fn slots(&self) -> usize;

    /// Has every task of `plan` run at least once, and returns one outcome for each, in order. `sizes` are the
    /// tasks' shares of the work.
    fn run(&self, step: &str, plan: &Path, sizes: &[u64]) -> Result<Vec<Outcome>>;
}

/// Something that an executor can run by its name. Only [`register!`](crate::register) implements it.
pub trait Registered {}

/// Makes a [`Stage`] known to executors.
#[macro_export]
macro_rules! register {
    ($stage:ty) => {
        impl $crate::cluster::Registered for $stage {}
        $crate::cluster::inventory::submit! { $crate::cluster::Entry::of::<$stage>() }
    };
}

#[doc(hidden)]
pub use inventory;

/// Runs one task of a stage, and returns its report as JSON.
type Runner = Box<dyn Fn(usize, &Workspace) -> Result<Box<RawValue>> + Send + Sync>;

#[doc(hidden)]
pub struct Entry {
    step: &'static str,
    load: fn(&RawValue) -> serde_json::Result<Runner>,
}

inventory::collect!(Entry);

impl Entry {
    pub const fn of<S: Stage + Send + 'static>() -> Self {
        Self {
            step: S::STEP,
            load: |json| {
                let stage: S = serde_json::from_str(json.get())?;
                Ok(Box::new(move |task, workspace| to_json(&stage.run(task, workspace)?)))
            },
        }
    }
}

/// What is sent to executors, or back.
pub fn to_json(value: &impl Serialize) -> Result<Box<RawValue>> {
    // Only a path can fail to be JSON.
    serde_json::value::to_raw_value(value)
        .map_err(|error| Error::input(format!("{error}; on a cluster, give every file a name in UTF-8")))
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: String,
    step: String,
    workspace: Workspace,
    stage: Box<RawValue>,
}

/// An [`Error`] on its way from an executor.
#[derive(Serialize, Deserialize)]
enum Failure {
    Usage(Message),
    Input(Message),
    Capacity(Message),
    Damaged(PathBuf, String),
    /// With the operating system's number, or else the message.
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

/// How one task ended. It is small, and travels as JSON.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    result: Result<Box<RawValue>, Failure>,
    pub seconds: f64,
}

impl Outcome {
    /// Of a task that could not start.
    pub fn of_error(error: Error) -> Self {
        Self { result: Err(error.into()), seconds: 0.0 }
    }

    /// Whether a read or a write failed, so that another try or another machine may do better.
    pub fn is_worth_a_retry(&self) -> bool {
        matches!(self.result, Err(Failure::Io(..)))
    }
}

/// A stage, as an executor holds it.
pub struct Plan {
    workspace: Workspace,
    runner: Runner,
    /// A file with the number of a task that has failed for good.
    failed: PathBuf,
}

impl Plan {
    pub fn open(path: &Path) -> Result<Self> {
        let unshared = |error| {
            let remedy =
                "put the index and temp_dir on a file system that all machines mount at the same path";
            Error::input(format!("{}: an executor cannot read this file ({error}); {remedy}", path.display()))
        };
        let mismatch =
            || Error::input("an executor has another version of mwu_index; install the driver's on all");
        let bytes = std::fs::read(path).map_err(unshared)?;
        let stored: Stored = serde_json::from_slice(&bytes).map_err(|_| mismatch())?;
        let entry = inventory::iter::<Entry>.into_iter().find(|entry| entry.step == stored.step);
        let entry = entry.filter(|_| stored.version == env!("CARGO_PKG_VERSION")).ok_or_else(mismatch)?;
        let runner = (entry.load)(&stored.stage).map_err(|_| mismatch())?;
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
    let path = workspace.folder().join(format!("stage-{:016x}.json", fastrand::u64(..)));
    let stored = Stored {
        version: env!("CARGO_PKG_VERSION").into(),
        step: S::STEP.into(),
        workspace: workspace.clone(),
        stage: to_json(stage)?,
    };
    write(&path, to_json(&stored)?.get().as_bytes())?;
    let outcomes = cluster.run(S::STEP, &path, sizes)?;
    assert_eq!(outcomes.len(), sizes.len(), "a cluster reports on every task");
    workspace.advance(sizes.iter().sum());
    let report = |outcome: Outcome| serde_json::from_str(outcome.result?.get()).at(&path);
    outcomes.into_iter().map(report).collect()
}
