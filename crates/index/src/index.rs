//! An open index.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mwu_corpus::{Input, Language, Model};
use mwu_grammar::WordClasses;
use mwu_runtime::{Error, Job, Opt, Resources, Result, Scratch, disk};

use crate::build::{BuildOptions, BuildReport, Excerpt, Purpose, build, write_excerpt};
use crate::query::{OpenShards, QueryShares};
use crate::store::file::Access;
use crate::store::folder;
use crate::store::shard::{Layer, layer};
use crate::subcorpus::{Filter, Kept, Selection};
use crate::{Condition, Snapshot, Tagset, View};

/// An index, as it was when it was opened: a later build or append does not disturb it.
pub struct Index {
    snapshot: Arc<Snapshot>,
    resources: Resources,
    /// It comes before the lock and the scratch folder, so that its files are closed before any can be removed.
    pub(crate) shards: OpenShards,
    tagset: OnceLock<Tagset>,
    classes: OnceLock<WordClasses>,
    /// The documents for which its queries answer, unless those are all.
    selection: Option<Arc<Selection>>,
    /// For an excerpt, the index that it was copied from.
    source: Option<Arc<Index>>,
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
        let (resources, tagset, classes) = (resources.clone(), OnceLock::new(), OnceLock::new());
        Self {
            snapshot,
            resources,
            shards,
            tagset,
            classes,
            selection: None,
            source: None,
            _lock: None,
            scratch: None,
        }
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
        let snapshot = self.snapshot.with_view(view)?;
        if self.is_temporary() && snapshot.open_layer(0, Layer::Words)?.columns() <= layer::SUFFIXES {
            return Err(Error::usage(
                "this temporary index was built for one list, in one view; build one for queries",
            ));
        }
        Ok(self.with(Arc::new(snapshot), &self.resources))
    }

    fn with(&self, snapshot: Arc<Snapshot>, resources: &Resources) -> Self {
        Self {
            _lock: self._lock.clone(),
            scratch: self.scratch.clone(),
            selection: self.selection.clone(),
            source: self.source.clone(),
            ..Self::of_snapshot(snapshot, resources)
        }
    }

    /// The same index, whose queries answer only for the documents that meet all `conditions`. Its
    /// [`snapshot`](Self::snapshot) still describes all. `option` is the one that gave them, for errors.
    pub fn select(&self, conditions: &[Condition], option: Opt) -> Result<Self> {
        let mut selected = self.with_resources(&self.resources);
        if !conditions.is_empty() {
            let filter = self.filter().and(&self.snapshot, conditions, option)?;
            let memory = QueryShares::SELECTION.of(self.resources.data_memory() as usize);
            selected.selection = Some(Arc::new(Selection::new(&self.snapshot, filter, memory)));
        }
        Ok(selected)
    }

    /// Whether it came from [`select`](Self::select).
    pub fn is_subcorpus(&self) -> bool {
        self.selection.is_some()
    }

    /// Whether its conditions leave no document. It stops at the first shard that has one.
    pub fn selects_nothing(&self) -> Result<bool> {
        let is_empty = |shard| self.kept(shard).map(|kept| kept.is_nothing());
        (0..self.shard_count())
            .try_fold(true, |so_far, shard| if so_far { is_empty(shard) } else { Ok(false) })
    }

    /// The index of all documents that a subcorpus or an excerpt came from, in the same view.
    pub fn whole(&self) -> Result<Self> {
        let whole = self.source.as_deref().unwrap_or(self).with_view(self.snapshot.view())?;
        Ok(Self { selection: None, ..whole })
    }

    /// Copies its documents into a temporary index beside it, on all threads or on the cluster.
    pub fn excerpt(&self, excerpt: Excerpt) -> Result<Self> {
        let scratch = Scratch::create(self.resources.temp_dir.as_deref(), &self.scratch_parent())?;
        let path = scratch.path().join("index");
        write_excerpt(&self.snapshot, &self.filter(), excerpt, &path, &self.resources)?;
        let (scratch, source) = (Some(Arc::new(scratch)), Some(Arc::new(self.whole()?)));
        Ok(Self { scratch, source, ..Self::open(&path, &self.resources)? })
    }

    /// An index whose snapshot has just the documents that this one answers for: an excerpt, if it is a subcorpus.
    pub fn standing_alone(&self, purpose: Purpose) -> Result<Self> {
        if self.is_subcorpus() {
            self.excerpt(Excerpt::For(purpose))
        } else {
            Ok(self.with_resources(&self.resources))
        }
    }

    fn filter(&self) -> Filter {
        self.selection.as_ref().map(|selection| selection.filter.clone()).unwrap_or_default()
    }

    pub(crate) fn kept(&self, shard: usize) -> Result<Arc<Kept>> {
        self.selection
            .as_ref()
            .map_or_else(|| Ok(Arc::new(Kept::All)), |selection| selection.kept(&self.snapshot, shard))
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

    #[inline]
    pub fn tagset(&self) -> Result<&Tagset> {
        match self.tagset.get() {
            Some(tagset) => Ok(tagset),
            None => self.snapshot.tagset().map(|tagset| self.tagset.get_or_init(|| tagset)),
        }
    }

    /// The classes of its tags, by the built-in tagset that fits.
    pub(crate) fn classes(&self) -> Result<&WordClasses> {
        match self.classes.get() {
            Some(classes) => Ok(classes),
            None => self.snapshot.word_classes(None).map(|classes| self.classes.get_or_init(|| classes)),
        }
    }

    /// Reads every byte, in little memory, and fails with the name of a file that has changed.
    pub fn verify(&self) -> Result<()> {
        self.snapshot.verify(&self.job()?, self.snapshot.manifest.files().collect())
    }
}
