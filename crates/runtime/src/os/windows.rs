//! Windows. `unix` says what each function is for.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::AsHandle;
use std::path::{Component, Path, Prefix};

use super::{FileId, Status};

/// Without it, a folder cannot be opened.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Reading at an offset, from any number of threads at once.
pub trait ReadAt {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
}

impl ReadAt for File {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.seek_read(&mut buffer[filled..], offset + filled as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                len => filled += len,
            }
        }
        Ok(())
    }
}

impl Status {
    /// Follows links. It asks for no access, so it works on a file that another program holds.
    pub fn of_path(path: &Path) -> io::Result<Self> {
        Self::of_file(&File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
    }

    pub fn of_file(file: &File) -> io::Result<Self> {
        let (found, metadata) = (winapi_util::file::information(file)?, file.metadata()?);
        Ok(Self {
            id: FileId { device: found.volume_serial_number(), number: found.file_index() },
            // A pipe's metadata says that it is a file.
            is_regular: metadata.is_file() && winapi_util::file::typ(file)?.is_disk(),
            has_other_names: !metadata.is_dir() && found.number_of_links() > 1,
            metadata,
        })
    }
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// The limit on a process's handles.
pub fn max_open_files() -> usize {
    1 << 24
}

pub fn lists_open_files(_folder: &Path) -> bool {
    false
}

/// Such as `NUL`, `CON` or a named pipe.
pub fn is_reserved_name(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|path| {
matches!(path.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
})
}

/// As when a spreadsheet program shows the file.
pub fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

/// A new file takes the access rules of its folder.
pub(crate) fn create_new(path: &Path, _is_private: bool) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn replace(file: &File, from: &Path, to: &Path) -> io::Result<()> {
    // Here a lock would keep readers out. Most files have none to release.
    let _ = file.unlock();
    let Some(protected) = to.metadata().ok().map(|old| old.permissions()).filter(|old| old.readonly()) else {
        return fs::rename(from, to);
    };
    // A read-only file cannot be replaced until it is writable, as the new one is.
    fs::set_permissions(to, file.metadata()?.permissions())?;
    let renamed = fs::rename(from, to);
    fs::set_permissions(to, protected).and(renamed)
}

/// Windows cannot sync a folder. NTFS keeps its names in a journal.
pub(crate) fn sync_folder(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// A new folder takes the access rules of the one that holds it.
pub(crate) fn make_private(_builder: &mut tempfile::Builder) {}

/// The only permission of a file's own is that it is read-only, which [`replace`] keeps.
pub(crate) fn inherit_access(_file: &File, _old: &Metadata) -> io::Result<()> {
    Ok(())
}

pub fn on_request_to_end(stop: fn(i32)) -> io::Result<()> {
    ctrlc::set_handler(move || stop(130)).map_err(io::Error::other)
}
