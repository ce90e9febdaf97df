//! Where the bytes of a result go, and what they may replace.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use mwu_corpus::{Overlap, overlap};
use mwu_index_core::Index;
use mwu_runtime::disk::{self, NewFile};
use mwu_runtime::os::{self, FileId, Status};
use mwu_runtime::{Error, IoContext, Provisional, Result};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// All that a command reads. Its output must be none of it.
#[derive(Clone, Default)]
pub struct Sources {
    /// Files, folders and indexes, with `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// Patterns of the names in those folders that are not read.
    pub exclude: Vec<String>,
    /// Whether the output reads like a corpus, so that a later run could not leave it out.
    pub output_is_corpus: bool,
    /// The memory budget for listing the folders.
    pub memory: u64,
}

impl Sources {
    /// Refuses a regular file, or the place of a new one, that is or would become an input.
    fn protect(&self, name: &Path, file: Option<FileId>, resolved: &Path) -> Result<()> {
        let replaces = |input: &Path| {
            let problem = "the output would replace this input; choose another file with -o";
            Err(Error::Usage(format!("{}: {problem}", input.display())))
        };
        if Index::owns(resolved) {
            return Err(Error::Usage(format!(
                "{}: this is part of an index; choose another file with -o",
                name.display()
            )));
        }
        let (stdin, paths): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| path == Path::new("-"));
        if !stdin.is_empty() && file.is_some() && file == regular_file(os::duplicate(io::stdin())) {
            return replaces(name);
        }
        if file.is_none() && !self.output_is_corpus {
            return Ok(());
        }
        // Whoever opens a missing input will say so.
        let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
        if let Some(input) =
            files.iter().find(|path| Status::of_path(path).is_ok_and(|found| Some(found.id) == file))
        {
            return replaces(input);
        }
        match overlap(&folders, &self.exclude, resolved, self.memory)? {
            // Users may keep files of their own in the folder of an index.
            Some(Overlap::Input(input)) if Index::owns(&input) || !Index::exists(disk::parent(&input)) => {
                replaces(&input)
            }
            Some(Overlap::Inside(folder)) if self.output_is_corpus => Err(Error::Usage(format!(
                "{}: the next run would read this output as part of the corpus; put it outside {}",
                name.display(),
                folder.display()
            ))),
            _ => Ok(()),
        }
    }
}

fn regular_file(file: io::Result<File>) -> Option<FileId> {
    let status = file.and_then(|file| Status::of_file(&file)).ok()?;
    status.metadata.is_file().then_some(status.id)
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
    Err(Error::Usage(format!(
        "{}: {problem}; choose another file with -o, or replace it with --force",
        name.display()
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

/// Where bytes go. A file is opened before the work starts, so that a bad path costs no time.
pub enum Destination {
    /// Standard output, or a device or pipe with a name.
    Stream(Box<dyn Write>, PathBuf),
    File {
        file: NewFile,
        _partial: Provisional,
        name: PathBuf,
        path: PathBuf,
        force: bool,
    },
}

impl Destination {
    /// No path, or `-`, is standard output. `force` lets it replace decisions and read-only files.
    pub fn open(name: Option<&Path>, force: bool, sources: &Sources) -> Result<Self> {
        let stdout = regular_file(os::duplicate(io::stdout()));
        let Some(name) = name.filter(|&name| name != Path::new("-")) else {
            let name = Path::new("standard output");
            // The shell may have sent it to a file.
            if stdout.is_some() {
                sources.protect(name, stdout, Path::new("/dev/stdout"))?;
            }
            return Ok(Self::Stream(Box::new(io::stdout()), name.into()));
        };
        let found = Status::of_path(name).ok();
        if found.as_ref().is_some_and(|found| found.metadata.is_dir()) {
            return Err(Error::Input(format!("{}: it is a folder; name a file with -o", name.display())));
        }
        let append =
            || Ok(Self::Stream(Box::new(File::options().append(true).open(name).at(name)?), name.into()));
        if found.as_ref().is_some_and(|found| !found.metadata.is_file()) {
            return append();
        }
        let (id, path) = (found.map(|found| found.id), follow_links(name).at(name)?);
        sources.protect(name, id, path.as_deref().unwrap_or(name))?;
        let Some(path) = path else {
            return if id == stdout {
                Ok(Self::Stream(Box::new(io::stdout()), name.into()))
            } else {
                append()
            };
        };
        if !force {
            protect_work(name, &path)?;
        }
        let file = NewFile::among_others(&path)?;
        Ok(Self::File {
            _partial: Provisional::new(file.temporary_path()),
            file,
            name: name.into(),
            path,
            force,
        })
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Stream(stream, name) => stream.write_all(bytes).at(name),
            Self::File { file, .. } => file.put(bytes),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream(mut stream, name) => stream.flush().at(&name),
            Self::File { mut file, name, path, force, _partial } => {
                file.sync()?;
                // A review may have been saved there while the command ran.
                if !force {
                    protect_work(&name, &path)?;
                }
                file.finish().map(drop)
            }
        }
    }
}
