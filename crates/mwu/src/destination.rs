//! Where the bytes of a result go, and what they may replace.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use mwu_runtime::disk::{self, NewFile};
use mwu_runtime::os::{self, Status};
use mwu_runtime::{IoContext, Opt, Provisional, message};

use crate::sources::regular_file;
use crate::{Error, Result, Sources};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a result is wanted. The default is standard output.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// A file, a pipe or a device. `None` and `-` are standard output.
    pub output: Option<PathBuf>,
    /// Replace even a read-only file, or a list that holds decisions. An input is never replaced.
    pub force: bool,
}

impl Target {
    /// A file, without `force`.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self { output: Some(path.as_ref().to_owned()), force: false }
    }

    /// Nothing for standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// Whether it is standard output, and a person is watching that.
    pub fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    /// A good place for scratch files: beside the file, or else the current folder.
    pub fn folder(&self) -> &Path {
        self.path().filter(|path| path.is_file() || !path.exists()).map_or(Path::new("."), disk::parent)
    }
}

/// Refuses to replace a file in which a person has put work, or which they have protected.
fn protect_work(name: &Path, path: &Path) -> Result<()> {
    let Ok(found) = path.metadata() else { return Ok(()) };
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    let problem = if mwu_lists::holds_decisions(path) {
        "this list holds decisions, which would be lost"
    } else if found.permissions().readonly() || File::options().append(true).open(path).is_err_and(is_denied)
    {
        "this file is read-only"
    } else {
        return Ok(());
    };
    Err(Error::Usage(message!(
        "{}: {problem}; choose another file with {}, or replace it with {}",
        name.display(),
        Opt::Output,
        Opt::Force
    )))
}

/// The path that `path` leads to, which need not exist yet. Nothing, if it leads through a name such as
/// `/dev/stdout` to a file that the shell has opened.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = disk::parent(&path).canonicalize()?;
        if os::lists_open_files(&folder) {
            return Ok(None);
        }
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(folder.join(path.file_name().ok_or(ErrorKind::InvalidFilename)?))),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

enum Outlet {
    /// Standard output, or a device or pipe with a name.
    Stream(Box<dyn Write + Send>),
    File {
        file: NewFile,
        _partial: Provisional,
        resolved: PathBuf,
        force: bool,
    },
}

/// An open [`Target`]. A file appears whole when it is finished, or not at all, and keeps the permissions of the one
/// that it replaces.
pub struct Destination {
    name: PathBuf,
    outlet: Outlet,
}

impl Destination {
    /// Refuses a target that is among the `sources`, for which it may list their folders. Open it before the work
    /// starts, so that a bad path costs no time.
    pub fn open(target: &Target, sources: &Sources) -> Result<Self> {
        let name = target.path().unwrap_or(Path::new("standard output"));
        let opened = |outlet| Ok(Self { name: name.into(), outlet });
        let (stdout, to_stdout) =
            (regular_file(os::duplicate(io::stdout())), || opened(Outlet::Stream(Box::new(io::stdout()))));
        if target.path().is_none() {
            // The shell may have sent it to a file.
            if stdout.is_some() {
                sources.protect(name, stdout, Path::new("/dev/stdout"))?;
            }
            return to_stdout();
        }
        let found = Status::of_path(name).ok();
        if name.is_dir() {
            return Err(Error::Input(message!(
                "{}: it is a folder; name a file with {}",
                name.display(),
                Opt::Output
            )));
        }
        let append = || opened(Outlet::Stream(Box::new(File::options().append(true).open(name).at(name)?)));
        if os::is_reserved_name(name) || found.as_ref().is_some_and(|found| !found.is_regular) {
            return append();
        }
        let (id, resolved) = (found.map(|found| found.id), follow_links(name).at(name)?);
        sources.protect(name, id, resolved.as_deref().unwrap_or(name))?;
        let Some(resolved) = resolved else { return if id == stdout { to_stdout() } else { append() } };
        // Better now than after the work.
        if let Some(error) = File::options().append(true).open(&resolved).err().filter(os::is_in_use) {
            return Err(error).at(name);
        }
        if !target.force {
            protect_work(name, &resolved)?;
        }
        let file = NewFile::among_others(&resolved)?;
        opened(Outlet::File {
            _partial: Provisional::new(file.temporary_path()),
            file,
            resolved,
            force: target.force,
        })
    }

    /// Its name, if it is a regular file.
    pub fn file(&self) -> Option<&Path> {
        matches!(self.outlet, Outlet::File { .. }).then_some(&self.name)
    }

    /// Adds bytes.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.outlet {
            Outlet::Stream(stream) => stream.write_all(bytes).at(&self.name),
            Outlet::File { file, .. } => file.put(bytes),
        }
    }

    /// Syncs a file and gives it its name.
    pub fn finish(self) -> Result<()> {
        match self.outlet {
            Outlet::Stream(mut stream) => stream.flush().at(&self.name),
            Outlet::File { mut file, resolved, force, _partial } => {
                file.sync()?;
                // A review may have been saved there while the work went on.
                if !force {
                    protect_work(&self.name, &resolved)?;
                }
                file.finish().map(drop)
            }
        }
    }
}
