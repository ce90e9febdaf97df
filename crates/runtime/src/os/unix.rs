//! Linux, macOS and other Unix systems.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
/// Reading at an offset, from any number of threads at once.
pub use std::os::unix::fs::FileExt as ReadAt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use super::{FileId, Status};

impl Status {
    /// Follows links, and never waits for a pipe.
    pub fn of_path(path: &Path) -> io::Result<Self> {
        path.metadata().map(Self::new)
    }

    pub fn of_file(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::new)
    }

    fn new(metadata: Metadata) -> Self {
        let id = FileId { device: metadata.dev(), number: metadata.ino() };
        Self {
            id,
            is_regular: metadata.is_file(),
            has_other_names: !metadata.is_dir() && metadata.nlink() > 1,
            metadata,
        }
    }
}

/// A handle of its own to standard input or output.
pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// How many files the process may have open at once.
#[allow(unsafe_code)]
pub fn max_open_files() -> usize {
    // SAFETY: `sysconf` takes a plain integer and only returns one.
    let limit = unsafe { libc::sysconf(libc::_SC_OPEN_MAX) };
    // It is negative if there is no limit.
    usize::try_from(limit).unwrap_or(usize::MAX)
}

/// Whether the entries of a folder, given without links, stand for the files that a process has open.
pub fn lists_open_files(folder: &Path) -> bool {
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// Whether a path names a device that has no [`Status`]. Here every device has one.
pub fn is_reserved_name(_path: &Path) -> bool {
    false
}

/// Whether a file could not be opened because another program has it open. Here that never stands in the way.
pub fn is_in_use(_error: &io::Error) -> bool {
    false
}

/// Makes a file that only its owner can read, or else one as open as the user's other new files.
pub(crate) fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(if is_private { 0o600 } else { 0o666 }).open(path)
}

/// Renames an open file, in place of any other of that name.
pub(crate) fn replace(_file: &File, from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Makes the names in a folder survive a power cut.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Has `builder` make a folder that only its owner can enter.
pub(crate) fn make_private(builder: &mut tempfile::Builder) {
    builder.permissions(Permissions::from_mode(0o700));
}

/// Gives `file` the owner, the group and the permissions of the file that it replaces, as far as we may.
pub(crate) fn inherit_access(file: &File, old: &Metadata) -> io::Result<()> {
    let own = |user| std::os::unix::fs::fchown(file, user, Some(old.gid()));
    let keeps_group = own(Some(old.uid())).or_else(|_| own(None)).is_ok();
    // What the old group was allowed must not pass to another one.
    let allowed = if keeps_group { 0o777 } else { 0o707 | (old.mode() & 0o7) << 3 };
    match file.set_permissions(fs::Permissions::from_mode(old.mode() & allowed)) {
        // FAT and some network shares give all files the same permissions, and refuse any change.
        Err(_) if file.metadata()?.mode() == old.mode() => Ok(()),
        result => result,
    }
}

/// Calls `stop` on a thread of its own, with the exit status to use, when the user or the system asks the
/// process to end. A signal that the process was told to ignore, as `nohup` does, stays ignored.
#[allow(unsafe_code)]
pub fn on_request_to_end(stop: fn(i32)) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    // SAFETY: with no new action, `sigaction` only fills `current`, for which all zeros are a valid value.
    let ignores_hangups = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    };
    // Once SIGXFSZ is caught, a write past `ulimit -f` fails like any other.
    let wanted = [SIGINT, SIGTERM, SIGXFSZ].into_iter().chain((!ignores_hangups).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            stop(128 + signal);
        }
    });
    Ok(())
}
