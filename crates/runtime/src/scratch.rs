//! Files that must not outlive the run that made them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::disk::PARTIAL;
use crate::{IoContext, Result, os};

const PREFIX: &str = ".mwu-scratch-";
const LOCK: &str = "lock";

static PROVISIONAL: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn provisional() -> MutexGuard<'static, Vec<PathBuf>> {
    PROVISIONAL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove(path: &Path) {
    // After an interrupt, workers may still be adding files while the folder is emptied.
    for _ in 0..100 {
        if fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)).is_ok() || !path.exists() {
            return;
        }
    }
}

/// Removes every [`Provisional`] path and calls `exit`, before any other thread can keep or drop one.
pub fn abandon_all(exit: impl FnOnce()) {
    let paths = provisional();
    paths.iter().rev().for_each(|path| remove(path));
    exit();
}

/// A file or folder that is removed on drop and on an interrupt, unless it is kept.
pub struct Provisional(PathBuf);

impl Provisional {
    pub fn new(path: &Path) -> Self {
        provisional().push(path.to_owned());
        Self(path.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Keeps `paths` if `commit` succeeds. No interrupt comes between the two.
    pub fn keep<T>(paths: &[Self], commit: impl FnOnce() -> Result<T>) -> Result<T> {
        let mut registered = provisional();
        let value = commit()?;
        registered.retain(|path| paths.iter().all(|kept| kept.0 != *path));
        Ok(value)
    }
}

impl Drop for Provisional {
    fn drop(&mut self) {
        let mut registered = provisional();
        if let Some(at) = registered.iter().position(|path| *path == self.0) {
            remove(&registered.remove(at));
        }
    }
}

/// Removes the scratch folders and unfinished outputs that killed processes left in `folder`. A living
/// process holds a lock on each of its own.
pub fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let lock = match entry.file_name().as_encoded_bytes() {
            name if name.starts_with(PREFIX.as_bytes()) => entry.path().join(LOCK),
            name if name.starts_with(PARTIAL.as_bytes()) => entry.path(),
            _ => continue,
        };
        if lock.is_file()
            && let Ok(lock) = File::open(lock)
            && lock.try_lock_shared().is_ok()
        {
            remove(&entry.path());
            // Windows keeps a folder while a removed file in it is open.
            drop(lock);
            let _ = fs::remove_dir(entry.path());
        }
    }
}

/// A folder for scratch files, which no other user can read. Its owner holds a lock inside it.
pub struct Scratch {
    /// Closed first, since not every file system can remove a file that is open.
    _lock: File,
    folder: Provisional,
}

impl Scratch {
    /// Makes the folder in `chosen`, or else in `default`, or where that cannot be written, in the
    /// system's temporary folder.
    pub fn create(chosen: Option<&Path>, default: &Path) -> Result<Self> {
        match chosen {
            Some(parent) => Self::create_in(parent),
            None => Self::create_in(default).or_else(|_| Self::create_in(&std::env::temp_dir())),
        }
    }

    fn create_in(parent: &Path) -> Result<Self> {
        remove_abandoned(parent);
        let mut builder = tempfile::Builder::new();
        os::make_private(builder.prefix(PREFIX));
        let folder = builder.tempdir_in(parent).map_err(|error| error.kind());
        let folder = Provisional::new(&folder.at(parent)?.keep());
        // The lock takes its name only once it is held.
        let unnamed = folder.path().join("new");
        let lock = File::create(&unnamed).at(&unnamed)?;
        lock.lock().and_then(|()| fs::rename(&unnamed, folder.path().join(LOCK))).at(&unnamed)?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
