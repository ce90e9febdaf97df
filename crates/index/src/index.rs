//! An open index.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mwu_corpus::Input;
use mwu_runtime::{Job, Resources, Result, Scratch, disk};
use mwu_values::{RowSink, Value};

use crate::build::{BuildOptions, BuildReport, build};
use crate::query::QueryShares;
use crate::store::file::Access;
use crate::store::folder;
use crate::store::shard::Shard;
use crate::{Snapshot, Tagset, Totals};

/// An index, as it was when it was opened: a later build or append does not disturb it.
pub struct Index {
    snapshot: Arc<Snapshot>,
    resources: Resources,
    /// Empty unless the budget can hold every shard at once.
    mapped: Vec<OnceLock<Arc<Shard>>>,
    tagset: OnceLock<Tagset>,
    _lock: Option<Arc<File>>,
    /// The folder of a temporary index.
    scratch: Option<Arc<Scratch>>,
}

/// Sizes and totals.
#[derive(Clone, Debug)]
pub struct Info {
    pub totals: Totals,
    /// Distinct words, punctuation included.
    pub vocabulary: u64,
    /// Distinct tags.
    pub tags: usize,
    pub keep_case: bool,
    pub lemmas: bool,
    pub dedupe: bool,
    pub shards: usize,
    pub bytes: u64,
    pub format_version: u32,
}

impl Info {
    /// Writes it as a table with a row for each figure.
    pub fn write(&self, sink: &mut impl RowSink) -> Result<()> {
        sink.header(&["name", "value"])?;
        let figures = [
            ("documents", Value::Count(self.totals.documents)),
            ("sentences", Value::Count(self.totals.sentences)),
            ("tokens", Value::Count(self.totals.tokens)),
            ("words", Value::Count(self.totals.words)),
            ("vocabulary", Value::Count(self.vocabulary)),
            ("tags", Value::Count(self.tags as u64)),
            ("keep_case", Value::Flag(self.keep_case)),
            ("lemmas", Value::Flag(self.lemmas)),
            ("dedupe", Value::Flag(self.dedupe)),
            ("shards", Value::Count(self.shards as u64)),
            ("bytes", Value::Count(self.bytes)),
            ("bytes_per_token", Value::Number((100 * self.bytes / self.totals.tokens.max(1)) as f64 / 100.0)),
            ("format_version", Value::Count(self.format_version.into())),
        ];
        figures.into_iter().try_for_each(|(name, value)| sink.row([Value::Text(name), value]))
    }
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
        build(inputs, path, options, resources, true)
    }

    /// Builds an index among the scratch files in `folder`, which is removed when it is dropped.
    pub fn temporary(
        inputs: Vec<Input>,
        folder: &Path,
        options: &BuildOptions,
        resources: &Resources,
    ) -> Result<(Self, BuildReport)> {
        let scratch = Scratch::create(resources.temp_dir.as_deref(), folder)?;
        let path = scratch.path().join("index");
        let report = build(inputs, &path, options, resources, false)?;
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
        let shards = &snapshot.manifest.shards;
        // Linux allows a process some 65,000 mappings.
        let fits = shards.len() <= 4096
            && shards.iter().map(|shard| shard.bytes()).sum::<u64>()
                <= resources.share(QueryShares::MAPPED).data_memory();
        let mapped = (0..if fits { shards.len() } else { 0 }).map(|_| OnceLock::new()).collect();
        let (resources, tagset) = (resources.clone(), OnceLock::new());
        Self { snapshot, resources, mapped, tagset, _lock: None, scratch: None }
    }

    /// The same index, as it was when it was opened, within other resources. Its files stay while either is held.
    pub fn with_resources(&self, resources: &Resources) -> Self {
        Self {
            _lock: self._lock.clone(),
            scratch: self.scratch.clone(),
            ..Self::of_snapshot(self.snapshot.clone(), resources)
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

    pub fn info(&self) -> Result<Info> {
        let manifest = &self.snapshot.manifest;
        Ok(Info {
            totals: self.snapshot.totals(),
            vocabulary: self.snapshot.vocabulary(),
            tags: self.tagset()?.iter().len(),
            keep_case: manifest.settings.keep_case,
            lemmas: manifest.settings.lemmas,
            dedupe: manifest.settings.dedupe,
            shards: manifest.shards.len(),
            bytes: manifest.files().map(|file| file.bytes).sum(),
            format_version: crate::store::VERSION,
        })
    }

    /// Reads every byte, in little memory, and fails with the name of a file that has changed.
    pub fn verify(&self) -> Result<()> {
        self.snapshot.verify(&self.job()?, self.snapshot.manifest.files().collect())
    }

    /// A shard for random access. It is mapped if the budget can hold all of it, and stays so if the budget
    /// can hold all shards.
    pub(crate) fn shard(&self, number: usize) -> Result<Arc<Shard>> {
        let open = |access| Shard::open(&self.snapshot, number, access).map(Arc::new);
        match self.mapped.get(number).map(|slot| (slot, slot.get())) {
            Some((_, Some(shard))) => Ok(shard.clone()),
            Some((slot, None)) => open(Access::Map).map(|shard| slot.get_or_init(|| shard).clone()),
            None if self.snapshot.manifest.shards[number].bytes()
                <= QueryShares::SHARD.of(self.resources.data_memory() as usize) as u64 =>
            {
                open(Access::Map)
            }
            None => open(Access::Read),
        }
    }
}
