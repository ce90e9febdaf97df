//! An open index.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mwu_corpus::{Input, Language, Model};
use mwu_runtime::{Job, Resources, Result, Scratch, disk};

use crate::build::{BuildOptions, BuildReport, Purpose, build};
use crate::query::OpenShards;
use crate::store::file::Access;
use crate::store::folder;
use crate::{Snapshot, Tagset, View};

/// An index, as it was when it was opened: a later build or append does not disturb it.
pub struct Index {
    snapshot: Arc<Snapshot>,
    resources: Resources,
    /// It comes before the lock and the scratch folder, so that its files are closed before any can be removed.
    pub(crate) shards: OpenShards,
    tagset: OnceLock<Tagset>,
    _lock: Option<Arc<File>>,
    /// The folder of a temporary index.
    scratch: Option<Arc<Scratch>>,
}

impl Index {
    /// Builds an index in the folder `path`, within the budget of `resources`. If anything fails, what was
    /// at `path` is still there.
    pub fn build(
        inputs: Vec<Input>,
        path: &Path,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<BuildReport> {
        build(inputs, path, options, resources, Purpose::Keeping)
    }

    /// Builds an index among the scratch files in `folder`, which is removed when it is dropped.
    pub fn temporary(
        inputs: Vec<Input>,
        folder: &Path,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<(Self, BuildReport)> {
        Self::temporary_for(Purpose::Queries, inputs, folder, options, resources)
    }

    /// As [`temporary`](Self::temporary), with only the parts that `purpose` needs.
    pub fn temporary_for(
        purpose: Purpose,
        inputs: Vec<Input>,
        folder: &Path,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<(Self, BuildReport)> {
        let scratch = Scratch::create(resources.temp_dir.as_deref(), folder)?;
        let path = scratch.path().join("index");
        let report = build(inputs, &path, options, resources, purpose)?;
        Ok((Self { scratch: Some(Arc::new(scratch)), ..Self::open(&path, resources)? }, report))
    }

    /// Whether `path` was made by [`build`](Self::build).
    pub fn exists(path: &Path) -> bool {
        folder::is_ours(path)
    }

    /// Whether `path`, given without links, is or would be one of the files of any index.
    pub fn owns(path: &Path) -> bool {
        folder::is_part_of_index(path)
    }

    /// Checks the size and version of every file, and holds only the manifest in memory. Every later call
    /// stays within `resources`.
    pub fn open(path: &Path, resources: &Resources) -> Result<Self> {
        let (manifest, lock) = folder::open_for_reading(path)?;
        let snapshot = Arc::new(Snapshot { root: path.to_owned(), manifest });
        snapshot.manifest.files().try_for_each(|file| snapshot.open(file, Access::Read).map(drop))?;
        Ok(Self { _lock: lock.map(Arc::new), ..Self::of_snapshot(snapshot, resources) })
    }

    /// A task's own view of an index that its planner holds open.
    pub fn of_snapshot(snapshot: Arc<Snapshot>, resources: &Resources) -> Self {
        let shards = OpenShards::new(&snapshot, resources.data_memory() as usize);
        let (resources, tagset) = (resources.clone(), OnceLock::new());
        Self { snapshot, resources, shards, tagset, _lock: None, scratch: None }
    }

    /// As [`of_snapshot`](Self::of_snapshot), for a task that has `memory` bytes for it and only counts.
    pub fn for_counts(snapshot: Arc<Snapshot>, memory: usize) -> Self {
        let shards = OpenShards::for_counts(&snapshot, memory);
        Self { shards, ..Self::of_snapshot(snapshot, &Resources::for_data(memory as u64)) }
    }

    /// The same index, as it was when it was opened, within other resources. Its files stay while either is held.
    pub fn with_resources(&self, resources: &Resources) -> Self {
        self.with(self.snapshot.clone(), resources)
    }

    /// The same index, answering by forms or by lemmas. It reads nothing, and fails if the index lacks that layer.
    /// Each of the two keeps to the budget by itself.
    pub fn with_view(&self, view: View) -> Result<Self> {
        Ok(self.with(Arc::new(self.snapshot.with_view(view)?), &self.resources))
    }

    fn with(&self, snapshot: Arc<Snapshot>, resources: &Resources) -> Self {
        Self {
            _lock: self._lock.clone(),
            scratch: self.scratch.clone(),
            ..Self::of_snapshot(snapshot, resources)
        }
    }

    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }

    /// The folder of the index.
    pub fn path(&self) -> &Path {
        &self.snapshot.root
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// The language of the corpus, as it was named or told.
    pub fn language(&self) -> Language {
        self.snapshot.language()
    }

    /// The model that it was built with, or else the one that ships for its language.
    pub fn model(&self) -> Result<Option<Arc<Model>>> {
        self.snapshot.model()
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// Starts a job with a pool, and with its scratch files beside the index.
    pub fn job(&self) -> Result<Job> {
        Job::with_pool(&self.resources, &self.scratch_parent())
    }

    /// The folder that holds the index, where its jobs make their scratch folders.
    pub fn scratch_parent(&self) -> PathBuf {
        disk::parent(&self.absolute_root()).to_owned()
    }

    fn absolute_root(&self) -> PathBuf {
        self.snapshot.root.canonicalize().unwrap_or_else(|_| self.snapshot.root.clone())
    }

    pub fn tagset(&self) -> Result<&Tagset> {
        match self.tagset.get() {
            Some(tagset) => Ok(tagset),
            None => self.snapshot.tagset().map(|tagset| self.tagset.get_or_init(|| tagset)),
        }
    }

    /// Reads every byte, in little memory, and fails with the name of a file that has changed.
    pub fn verify(&self) -> Result<()> {
        self.snapshot.verify(&self.job()?, self.snapshot.manifest.files().collect())
    }
}
