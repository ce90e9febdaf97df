//! Stages of independent tasks, and the threads that run them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::budget::Division;
use crate::cluster::{self, Cluster, Registered};
use crate::os::limit_freed_memory;
use crate::pool::{Lease, Pool};
use crate::{Error, Opt, Resources, Result, Scratch, Share, Shares, disk};

/// Tasks with less memory than this have no room to spare for what the allocator keeps.
const TIGHT_MEMORY: usize = 48 << 20;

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

/// A set of tasks that only read what earlier stages left, and write as senders of their own number. They may run
/// in any order, in any process, and on a cluster more than once.
///
/// [`register!`](crate::register) gives a stage its name, and [`shares!`](crate::shares) divides its memory.
pub trait Stage: Registered + Shares + Serialize + DeserializeOwned + Sync {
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
    /// Whether other processes must be able to read what is written.
    pub(crate) is_on_cluster: bool,
    pub(crate) workers: usize,
    #[serde(skip)]
    pub(crate) pool: Arc<Pool>,
    /// The part of the pool that sorted runs may take.
    #[serde(skip)]
    pub(crate) run_pool: Arc<Pool>,
    #[serde(skip)]
    progress: Option<Arc<dyn Progress>>,
    #[serde(skip)]
    failed: Arc<AtomicBool>,
}

impl Workspace {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The bytes in a share of the task's memory.
    pub fn share(&self, share: Share) -> usize {
        share.of(self.memory)
    }

    /// A workspace for exchanges within this task, which stay in `bytes` of its memory as far as they fit.
    pub fn with_own_pool(&self, bytes: usize) -> Self {
        Self { pool: Pool::new(bytes), is_on_cluster: false, ..self.clone() }
    }

    /// A path in the scratch folder that no other task, in any process, will choose.
    pub(crate) fn new_path(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{kind}-{:032x}", fastrand::u128(..)))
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
    cluster: Option<Arc<dyn Cluster>>,
    scratch: Arc<Scratch>,
    /// What the planner holds of the pool.
    _held: Option<Lease>,
}

impl Job {
    /// Starts a job whose tasks share the whole budget, for work that gains from all that it gets, such as
    /// building or mapping shards. Its scratch files go into `folder`, unless `resources` names another.
    pub fn new(resources: &Resources, folder: &Path) -> Result<Self> {
        Self::start(resources, resources.divide(false), folder)
    }

    /// As [`new`](Self::new), but most of what a large budget gives beyond the tasks' needs becomes a pool, in which
    /// exchanges and sorted runs stay instead of going to disk.
    pub fn with_pool(resources: &Resources, folder: &Path) -> Result<Self> {
        Self::start(resources, resources.divide(true), folder)
    }

    fn start(resources: &Resources, division: Division, folder: &Path) -> Result<Self> {
        let scratch = Scratch::create(resources.temp_dir.as_deref(), folder)?;
        let pool = Pool::new(division.pool);
        let workspace = Workspace {
            folder: scratch.path().to_owned(),
            memory: division.task,
            is_on_cluster: resources.cluster.is_some(),
            workers: division.workers,
            // Runs may be the job's result, whose reader needs the other half of the budget.
            run_pool: pool.part(division.pool / 2),
            pool,
            progress: resources.progress.clone(),
            failed: Arc::default(),
        };
        Ok(Self { workspace, cluster: resources.cluster.clone(), scratch: Arc::new(scratch), _held: None })
    }

    /// Another handle of the same job.
    pub fn share(&self) -> Self {
        let (workspace, cluster) = (self.workspace.clone(), self.cluster.clone());
        Self { workspace, cluster, scratch: self.scratch.clone(), _held: None }
    }

    /// The same job, less `bytes` that the planner holds for all tasks to read. They come from the pool, or else from
    /// the tasks. There is none if that would take more than half of either, or the tasks run in other processes.
    pub fn beside(&self, bytes: usize) -> Option<Self> {
        let (mut job, mut held) =
            (self.cluster.is_none().then(|| self.share())?, Lease::new(&self.workspace.pool));
        if bytes <= self.workspace.pool.free() / 2 && held.grow(bytes) {
            return Some(Self { _held: Some(held), ..job });
        }
        job.workspace.memory = job.workspace.memory.saturating_sub(bytes.div_ceil(self.workers()));
        (bytes <= self.idle_memory() / 2).then_some(job)
    }

    /// Takes all that is left of the pool for as long as this handle lasts, if that is less than `bytes`. Returns how
    /// much more each task may then hold.
    pub fn take_pool_below(&mut self, bytes: u64) -> usize {
        let free = self.workspace.pool.free();
        let held = self._held.get_or_insert_with(|| Lease::new(&self.workspace.pool));
        if (free as u64) < bytes && held.grow(free) { free / self.workers() } else { 0 }
    }

    /// Refuses to go on if neither the pool nor the disk has room for `bytes` of records.
    pub fn require_room(&self, bytes: u64) -> Result<()> {
        let on_disk = bytes.saturating_sub(self.workspace.pool.free() as u64);
        disk::require_space(self.workspace.folder(), on_disk, Opt::TempDir)
    }

    /// The bytes of all the workers together, which the planner may use while no stage runs.
    pub fn idle_memory(&self) -> usize {
        self.workers() * self.workspace.memory
    }

    /// The same, with what is left of the pool.
    pub fn unused_memory(&self) -> usize {
        self.idle_memory() + self.workspace.pool.free()
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn workers(&self) -> usize {
        self.workspace.workers
    }

    /// Work that is cut into this many equal tasks leaves no worker idle for long. A cluster may grow, or lose
    /// a machine, while a job runs.
    pub fn least_tasks(&self) -> u64 {
        4 * self.cluster.as_ref().map_or(self.workers(), |cluster| cluster.slots().max(16)) as u64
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
                // The small buffers that one task has freed would stay resident beside the large ones of the next.
                if self.workspace.memory < TIGHT_MEMORY {
                    limit_freed_memory(self.workspace.memory);
                }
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
        on_threads(self.workers(), work, || self.workspace.failed.store(true, Ordering::Relaxed))
    }
}

/// Runs `work` on several threads at once, and returns the first failure. That calls `stop`, which is to end the others.
pub fn on_threads(
    threads: usize,
    work: impl Fn() -> Result<()> + Sync,
    stop: impl Fn() + Sync,
) -> Result<()> {
    let failure = Mutex::new(None);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                if let Err(error) = work() {
                    failure.lock().expect("no insert panics").get_or_insert(error);
                    stop();
                }
            });
        }
    });
    failure.into_inner().expect("no insert panics").map_or(Ok(()), Err)
}
