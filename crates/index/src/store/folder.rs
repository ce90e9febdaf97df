//! The folder of an index: who may write to it, how a build is committed, and when old files go.
//!
//! Each build writes into a new generation folder. The rename of the manifest is the only change that a
//! reader can see.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use mwu_runtime::{Error, IoContext, Provisional, Result, disk};

use super::manifest::{MANIFEST, Manifest, has_manifest};

/// Held alone by the one writer.
const WRITE_LOCK: &str = "write.lock";
/// Shared by all readers. Files of old generations are removed only by a writer that holds it alone.
const READ_LOCK: &str = "read.lock";
const GENERATION: &str = "generation-";

/// Whether this program made the folder, though the index in it may be unfinished or damaged.
pub(crate) fn is_ours(root: &Path) -> bool {
    let is_own = |name: &str| {
        [MANIFEST, WRITE_LOCK, READ_LOCK].contains(&name)
            || name.starts_with(GENERATION)
            || name.starts_with(".mwu-")
    };
    let only_own =
        |entries: fs::ReadDir| entries.flatten().all(|entry| is_own(&entry.file_name().to_string_lossy()));
    has_manifest(root) || (root.join(WRITE_LOCK).exists() && fs::read_dir(root).is_ok_and(only_own))
}

/// Whether `path`, given without links, is or would be one of the files that an index consists of.
pub(crate) fn is_part_of_index(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = disk::parent(path);
    ([MANIFEST, WRITE_LOCK, READ_LOCK].contains(&&*name(path)) && is_ours(folder))
        || (name(folder).starts_with(GENERATION) && is_ours(disk::parent(folder)))
}

/// Reads the manifest. While the returned lock is held, the files that it names stay.
pub(crate) fn open_for_reading(root: &Path) -> Result<(Manifest, Option<File>)> {
    root.metadata().at(root)?;
    if !is_ours(root) {
        return Err(Error::input(format!(
            "{}: not an index; make one with `mwu-index build`",
            root.display()
        )));
    }
    // A copy without the lock file has no writer to fear: the first one finds no reader there either.
    let lock = File::open(root.join(READ_LOCK)).ok().filter(|lock| lock.lock_shared().is_ok());
    if !root.join(MANIFEST).exists() {
        return Err(Error::input(format!(
            "{}: the build has not finished; wait for it, or build again",
            root.display()
        )));
    }
    Ok((Manifest::read(root)?, lock))
}

/// The right to change an index. Dropped without a commit, it leaves the folder as it found it.
pub(crate) struct Writer {
    root: PathBuf,
    /// The folder of the new files, below the root.
    pub generation: String,
    made: Vec<Provisional>,
    _lock: WriteLock,
    _new_root: Option<NewRoot>,
}

/// Windows keeps a folder while a removed file in it is open, as the lock is. So it goes last, if it is empty.
struct NewRoot(PathBuf);

impl Drop for NewRoot {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

/// Closing the file would not release it while a child that the host program has forked holds a copy.
struct WriteLock(File);

impl Drop for WriteLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Writer {
    pub fn begin(root: &Path) -> Result<Self> {
        let is_new = !root.exists();
        let is_empty = fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none());
        if !(is_new || is_empty || is_ours(root)) {
            let problem = "it exists and is not an index, so it is never replaced; choose another path";
            return Err(Error::input(format!("{}: {problem}", root.display())));
        }
        fs::create_dir_all(root).at(root)?;
        let lock = open_lock(root, WRITE_LOCK)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::input(format!(
                "{}: another build is writing this index; wait for it to end",
                root.display()
            )),
            TryLockError::Error(source) => Error::Io { path: root.join(WRITE_LOCK), source },
        })?;
        let mut made = Vec::new();
        if is_new && !root.join(MANIFEST).exists() {
            made.push(Provisional::new(root));
        } else if is_empty {
            made.extend([READ_LOCK, WRITE_LOCK].map(|name| Provisional::new(&root.join(name))));
        }
        open_lock(root, READ_LOCK)?;

        // What a killed build left is no use to anyone. Beside a damaged manifest, nothing is touched.
        match Manifest::read(root) {
            Ok(manifest) => remove_unused(root, &manifest),
            Err(_) if !root.join(MANIFEST).exists() => remove_unused(root, &Manifest::default()),
            Err(_) => {}
        }
        let last = generations(root).map(|(number, _)| number).max().unwrap_or(0);
        let generation = format!("{GENERATION}{}", last + 1);
        made.insert(0, Provisional::new(&root.join(&generation)));
        fs::create_dir(made[0].path()).at(made[0].path())?;
        let _new_root = is_new.then(|| NewRoot(root.to_owned()));
        Ok(Self { root: root.to_owned(), generation, made, _lock: WriteLock(lock), _new_root })
    }

    pub fn has_index(&self) -> bool {
        self.root.join(MANIFEST).exists()
    }

    /// Makes `manifest` the index. Its files must have been synced.
    pub fn commit(self, manifest: &Manifest, durable: bool) -> Result<()> {
        let sync = |folder: &Path| if durable { disk::sync_folder(folder) } else { Ok(()) };
        sync(&self.root.join(&self.generation))?;
        sync(&self.root)?;
        let written = manifest.write(&self.root, durable)?;
        Provisional::keep(&self.made, || written.finish())?;
        sync(&self.root)?;
        sync(disk::parent(&self.root))?;
        remove_unused(&self.root, manifest);
        Ok(())
    }
}

fn open_lock(root: &Path, name: &str) -> Result<File> {
    let path = root.join(name);
    File::options().create(true).write(true).truncate(false).open(&path).at(&path)
}

fn generations(root: &Path) -> impl Iterator<Item = (u64, PathBuf)> {
    let number = |entry: &fs::DirEntry| entry.file_name().to_str()?.strip_prefix(GENERATION)?.parse().ok();
    fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(move |entry| Some((number(&entry)?, entry.path())))
}

/// Removes the files that `manifest` does not name. What a reader may still need, or cannot be removed now,
/// is left to the next build.
fn remove_unused(root: &Path, manifest: &Manifest) {
    let Some(_alone) = open_lock(root, READ_LOCK).ok().filter(|lock| lock.try_lock().is_ok()) else { return };
    let used: HashSet<PathBuf> = manifest.files().map(|file| root.join(&file.name)).collect();
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for (_, generation) in generations(root) {
        for file in entries(&generation).filter(|file| !used.contains(&file.path())) {
            let _ = fs::remove_file(file.path());
        }
        let _ = fs::remove_dir(generation);
    }
    mwu_runtime::remove_abandoned(root);
}
