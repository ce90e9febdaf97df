//! Stages of independent tasks, and the threads that run them.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cluster::{self, Cluster, Registered};
use crate::os::limit_freed_memory;
use crate::{Error, IoContext, Resources, Result, Scratch, Spill, SpillWriter};

/// Hears how far the work has come.
pub trait Progress: Send + Sync {
    /// A step begins. `total` is its amount of work, in `unit`s, where that is known.
    fn begin(&self, step: &str, total: Option<u64>, unit: &str);
    fn advance(&self, amount: u64);
    /// Results are about to appear on the terminal, so any sign of progress must leave it.
    fn clear(&self) {}

    /// Whether the work should stop, with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// A set of tasks that only read the files of earlier stages and write files of their own. They may run
/// in any order, in any process, and more than once.
pub trait Stage: Registered + Serialize + DeserializeOwned + Sync {
    /// What the stage does, for progress reports.
    const STEP: &'static str;
    /// What the sizes of its tasks count.
    const UNIT: &'static str;
    /// The little that the planner of the next stage must know.
    type Report: Serialize + DeserializeOwned + Send;

    fn run(&self, task: usize, workspace: &Workspace) -> Result<Self::Report>;
}

/// What a task may use.
#[derive(Clone, Serialize, Deserialize)]
pub struct Workspace {
    folder: PathBuf,
    /// The bytes that one task may hold.
    pub memory: usize,
    #[serde(skip)]
    progress: Option<Arc<dyn Progress>>,
    #[serde(skip)]
    failed: Arc<AtomicBool>,
}

impl Workspace {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file that `task` contributes to the exchange called `name`.
    pub fn spill(&self, name: &str, task: usize) -> Spill {
        Spill::new(self.folder.join(format!("{name}.{task}")))
    }

    /// Starts that file, with buffers for `streams` streams in an eighth of the task's memory.
    pub fn exchange(&self, name: &str, task: usize, streams: usize) -> Result<SpillWriter> {
        self.spill(name, task).create(streams, self.memory / 8)
    }

    /// Has `each` take every record that the first `tasks` tasks sent to `stream` in the exchange `name`,
    /// sender by sender in the order of sending. Its first argument is the sender.
    #[inline]
    pub fn receive(
        &self,
        name: &str,
        tasks: usize,
        stream: usize,
        mut each: impl FnMut(usize, &mut &[u8]) -> Result<()>,
    ) -> Result<()> {
        (0..tasks).try_for_each(|task| {
            self.check()?;
            self.spill(name, task).read_records(stream, |record| each(task, record))
        })
    }

    /// Fails once the caller has asked to stop, or another task has failed.
    pub fn check(&self) -> Result<()> {
        let cancelled = self.progress.as_ref().is_some_and(|progress| progress.cancelled());
        if cancelled || self.failed.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn advance(&self, amount: u64) {
        if let Some(progress) = &self.progress {
            progress.advance(amount);
        }
    }
}

/// One run of a command: its workers and its scratch folder, which goes when the job is dropped.
pub struct Job {
    workspace: Workspace,
    workers: usize,
    cluster: Option<Arc<dyn Cluster>>,
    _scratch: Scratch,
}

impl Job {
    /// Starts a job whose scratch files go into `folder`, unless `resources` names another.
    pub fn new(resources: &Resources, folder: &Path) -> Result<Self> {
        let (workers, memory) = resources.divide();
        let scratch = Scratch::create(resources.temp_dir.as_deref(), folder)?;
        let progress = resources.progress.clone();
        let workspace =
            Workspace { folder: scratch.path().to_owned(), memory, progress, failed: Arc::default() };
        Ok(Self { workspace, workers, cluster: resources.cluster.clone(), _scratch: scratch })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// Work that is cut into this many equal tasks leaves no worker idle for long. A cluster may grow, or lose
    /// a machine, while a job runs.
    pub fn least_tasks(&self) -> u64 {
        4 * self.cluster.as_ref().map_or(self.workers, |cluster| cluster.slots().max(16)) as u64
    }

    /// Announces a step that is no [`Stage`].
    pub fn begin(&self, step: &str, total: Option<u64>, unit: &str) {
        if let Some(progress) = &self.workspace.progress {
            progress.begin(step, total, unit);
        }
    }

    /// Runs one task for each of `sizes`, the largest first, and returns their reports in task order.
    pub fn run<S: Stage>(&self, stage: &S, sizes: &[u64]) -> Result<Vec<S::Report>> {
        self.begin(S::STEP, Some(sizes.iter().sum()), S::UNIT);
        if let Some(cluster) = self.cluster.as_deref().filter(|_| !sizes.is_empty()) {
            return cluster::run(cluster, stage, sizes, &self.workspace);
        }
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&task| Reverse(sizes[task]));
        let (next, reports) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        self.on_each_worker(|| {
            while let Some(&task) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.workspace.check()?;
                let report = stage.run(task, &self.workspace)?;
                reports.lock().expect("no push panics").push((task, report));
                self.workspace.advance(sizes[task]);
            }
            Ok(())
        })?;
        let mut reports = reports.into_inner().expect("no push panics");
        reports.sort_by_key(|&(task, _)| task);
        Ok(reports.into_iter().map(|(_, report)| report).collect())
    }

    /// Runs `work` on every worker at once. The first failure stops the others.
    pub fn on_each_worker(&self, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
        limit_freed_memory(self.workspace.memory);
        let failure = Mutex::new(None);
        std::thread::scope(|scope| {
            for _ in 0..self.workers {
                scope.spawn(|| {
                    if let Err(error) = work() {
                        failure.lock().expect("no insert panics").get_or_insert(error);
                        self.workspace.failed.store(true, Ordering::Relaxed);
                    }
                });
            }
        });
        failure.into_inner().expect("no insert panics").map_or(Ok(()), Err)
    }

    /// Frees the disk space of an exchange that has been read.
    pub fn discard(&self, name: &str, tasks: usize) -> Result<()> {
        if self.cluster.is_some() {
            return self.discard_meanwhile(name, tasks);
        }
        let next = AtomicUsize::new(0);
        self.on_each_worker(|| {
            while let task = next.fetch_add(1, Ordering::Relaxed)
                && task < tasks
            {
                // A file that stays goes with the scratch folder.
                let _ = fs::remove_file(self.workspace.spill(name, task).path());
            }
            Ok(())
        })
    }

    /// Removing large files takes long, and executors would wait for it. So they are only moved aside, which frees
    /// their names, and go while the next stage runs.
    fn discard_meanwhile(&self, name: &str, tasks: usize) -> Result<()> {
        let bin = tempfile::tempdir_in(self.workspace.folder()).at(self.workspace.folder())?;
        for task in 0..tasks {
            let _ = fs::rename(self.workspace.spill(name, task).path(), bin.path().join(task.to_string()));
        }
        std::thread::spawn(move || drop(bin));
        Ok(())
    }
}
