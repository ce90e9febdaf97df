//! Every write of the engine passes through here, so that tests can fail each one in turn.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, IoContext, Opt, Result, format_size, message, os, remove_abandoned};

/// What the name of a file starts with until it is whole.
pub(crate) const PARTIAL: &str = ".mwu-partial-";

const BUFFER: usize = 64 << 10;

/// A file that appears under its name whole or not at all. A task that runs twice, even at the same
/// time, therefore leaves what one run leaves.
pub struct NewFile {
    writer: BufWriter<File>,
    temporary: TempPath,
    path: PathBuf,
    len: u64,
}

impl NewFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_buffer(path, BUFFER)
    }

    /// A file whose buffer holds `bytes`.
    pub fn with_buffer(path: &Path, bytes: usize) -> Result<Self> {
        Self::begin(path, bytes, false)
    }

    /// A file in a folder that other runs use too. It takes the permissions of the file that it will replace,
    /// and if this process is killed, the next run in that folder removes it.
    pub fn among_others(path: &Path) -> Result<Self> {
        remove_abandoned(parent(path));
        loop {
            let new = match path.metadata() {
                Ok(old) => {
                    // It starts private, so that nobody can open it before it inherits.
                    let new = Self::begin(path, BUFFER, true)?;
                    os::inherit_access(new.writer.get_ref(), &old).at(path)?;
                    new
                }
                Err(_) => Self::create(path)?,
            };
            // Where locks do not work, no other run can take one either, and so none removes the file.
            let _ = new.writer.get_ref().lock();
            // Until it was locked, another run could take it for abandoned.
            if new.temporary.exists() {
                return Ok(new);
            }
        }
    }

    fn begin(path: &Path, bytes: usize, is_private: bool) -> Result<Self> {
        fault().at(path)?;
        let made = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(parent(path), |path| os::create_new(path, is_private));
        // The library's own error would name the temporary file, which the user never asked for.
        let (file, temporary) = made.map_err(|error| error.kind()).at(path)?.into_parts();
        Ok(Self { writer: BufWriter::with_capacity(bytes, file), temporary, path: path.to_owned(), len: 0 })
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        fault().and_then(|()| self.writer.write_all(bytes)).at(&self.path)
    }

    /// The number of bytes put so far.
    pub fn position(&self) -> u64 {
        self.len
    }

    /// Where the bytes are until [`finish`](Self::finish).
    pub fn temporary_path(&self) -> &Path {
        &self.temporary
    }

    /// Makes the bytes survive a power cut.
    pub fn sync(&mut self) -> Result<()> {
        self.writer.flush().at(&self.path)?;
        sync(self.writer.get_ref(), &self.path)
    }

    /// Gives the file its name.
    pub fn finish(mut self) -> Result<File> {
        let file = self.writer.into_inner().at(&self.path)?;
        fault().at(&self.path)?;
        os::replace(&file, &self.temporary, &self.path).at(&self.path)?;
        self.temporary.disable_cleanup(true);
        Ok(file)
    }
}

/// Makes a file's bytes survive a power cut.
pub fn sync(file: &File, path: &Path) -> Result<()> {
    fault().and_then(|()| file.sync_all()).at(path)
}

/// Makes the names in a folder survive a power cut.
pub fn sync_folder(path: &Path) -> Result<()> {
    fault().and_then(|()| os::sync_folder(path)).at(path)
}

/// The folder that holds `path`.
pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses work that will write more to `folder` than its disk has room for.
pub fn require_space(folder: &Path, bytes: u64, option: Opt) -> Result<()> {
    let disk = fs4::statvfs(folder).at(folder)?;
    let free = disk.available_space();
    // Some network file systems report no size at all.
    if disk.total_space() > 0 && free < bytes {
        return Err(Error::capacity(message!(
            "{}: about {} more will be written, but the disk has {} free; free some space, or choose \
             another disk with {}",
            parent(folder).display(),
            format_size(bytes),
            format_size(free),
            option,
        )));
    }
    Ok(())
}

#[cfg(not(feature = "faults"))]
fn fault() -> io::Result<()> {
    Ok(())
}

/// `MWU_FAULT=kill:N` kills the process at its Nth write. With `full:N` the disk is full from then on.
#[cfg(feature = "faults")]
fn fault() -> io::Result<()> {
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicU64, Ordering};
    static WRITES: AtomicU64 = AtomicU64::new(0);
    static PLAN: LazyLock<Option<(bool, u64)>> = LazyLock::new(|| {
        let plan = std::env::var("MWU_FAULT").ok()?;
        let (kind, write) = plan.split_once(':')?;
        Some((kind == "kill", write.parse().ok()?))
    });
    match *PLAN {
        Some((kill, write)) if WRITES.fetch_add(1, Ordering::Relaxed) >= write => {
            if kill {
                std::process::abort()
            } else {
                Err(io::ErrorKind::StorageFull.into())
            }
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_disk_that_is_too_small_is_named_with_the_option() {
        let folder = tempfile::tempdir().unwrap();
        assert!(super::require_space(folder.path(), 1, crate::Opt::TempDir).is_ok());
        let message =
            super::require_space(folder.path(), 1 << 60, crate::Opt::TempDir).unwrap_err().to_string();
        assert!(message.contains("TiB more will be written") && message.ends_with("`temp_dir`"), "{message}");
    }
}
