//! From the paths that a user names to the files of the corpus, each of them once.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use mwu_runtime::os::{self, FileId, Status};

use mwu_runtime::{Opt, message};

use crate::listing::Listing;
use crate::own_output::{is_own_output, read_start};
use crate::{Error, Result};

/// What a table of identities takes for each, at its peak.
const IDENTITY_MEMORY: usize = 96;

/// A file of the corpus.
pub(crate) struct Found {
    pub path: PathBuf,
    pub status: Status,
    /// Whether the user named this very file, and not a folder that holds it.
    pub is_named: bool,
}

impl Found {
    /// Its size, unless it is a pipe or a device.
    pub fn size(&self) -> Option<u64> {
        self.status.is_regular.then_some(self.status.metadata.len())
    }
}

/// What a walk meets.
pub(crate) enum Visit {
    File(Found),
    /// A folder that the walk enters next.
    Folder(PathBuf, FileId),
    /// Something that is no part of the corpus.
    Skipped(PathBuf),
    /// A file or a folder that the walk has met before, under this name or another.
    Repeated(PathBuf),
}

/// Hidden files, and the notes that come with a corpus.
fn is_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = name.strip_suffix(".txt").or(name.strip_suffix(".md")).unwrap_or(&name);
    name.starts_with('.')
        || ["readme", "license", "licence", "copying", "makefile", "thumbs.db", "desktop.ini", "__macosx"]
            .contains(&stem)
}

/// Lists the files of inputs in the order of their names, without those that the user excludes.
///
/// To keep a file from being read twice, it remembers only what could be reached twice: what the user named,
/// the targets of links, and files with several names. A link may come after its target, so a first walk learns
/// those, and only a walk after [`restart`](Self::restart) is sure to meet each file once.
pub(crate) struct Walker {
    excluded: GlobSet,
    memory: usize,
    temp_dir: Option<PathBuf>,
    /// A file that may lie among the inputs, but is about them.
    pub aside: Option<FileId>,
    /// Whether this walk has met each of them.
    reachable_twice: HashMap<FileId, bool>,
    root: PathBuf,
    is_at_root: bool,
    open: Vec<Listing>,
}

impl Walker {
    pub fn new(exclude: &[String], memory: u64, temp_dir: Option<&Path>) -> Result<Self> {
        let globs = exclude.iter().map(|pattern| Glob::new(pattern.trim_end_matches('/')));
        let excluded = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        let excluded = excluded.map_err(|error| {
            Error::in_file(
                error.glob().unwrap_or_default(),
                message!("{}; mend this pattern of {}", error.kind(), Opt::Exclude),
            )
        })?;
        let (reachable_twice, root, open) = Default::default();
        let temp_dir = temp_dir.map(Path::to_owned);
        Ok(Self {
            excluded,
            memory: memory as usize,
            temp_dir,
            aside: None,
            reachable_twice,
            root,
            is_at_root: false,
            open,
        })
    }

    /// Goes on with the files at or under `root`.
    pub fn enter(&mut self, root: PathBuf) {
        (self.root, self.is_at_root) = (root, true);
    }

    /// Forgets what it has met, but not what can be reached twice.
    pub fn restart(&mut self) {
        self.reachable_twice.values_mut().for_each(|is_met| *is_met = false);
    }

    /// Whether standard input is a file that the walk has met. From now on, it is one.
    pub fn repeats_stdin(&mut self) -> bool {
        let status = os::duplicate(io::stdin()).and_then(|file| Status::of_file(&file));
        status.is_ok_and(|status| self.reachable_twice.insert(status.id, true) == Some(true))
    }

    fn is_left_out(&self, path: &Path) -> bool {
        let names = [Some(path), path.strip_prefix(&self.root).ok(), path.file_name().map(Path::new)];
        names.into_iter().flatten().any(|name| name != Path::new("") && self.excluded.is_match(name))
            || (path != self.root && is_aside(path))
    }

    /// The next entry under the root, until there is none.
    pub fn next(&mut self) -> Result<Option<Visit>> {
        let unopened = |path: &Path, error| Error::unopened(&path.display().to_string(), &error);
        let is_named = std::mem::take(&mut self.is_at_root);
        let (path, is_link) = loop {
            let Some(listing) = self.open.last_mut() else {
                if is_named {
                    break (self.root.clone(), false);
                }
                return Ok(None);
            };
            match listing.next()? {
                Some(listed) => break (listing.folder.join(listed.name), listed.is_link),
                None => drop(self.open.pop()),
            }
        };
        if self.is_left_out(&path) {
            return Ok(Some(Visit::Skipped(path)));
        }
        let holds_no_prose =
            || mwu_documents::holds_no_prose(&crate::detect::extension(&path.to_string_lossy()));
        let status = match Status::of_path(&path) {
            // A web site may link to scripts that are not installed.
            Err(_) if is_link && holds_no_prose() => return Ok(Some(Visit::Skipped(path))),
            status => status.map_err(|error| unopened(&path, error))?,
        };
        let is_folder = status.metadata.is_dir();
        // An index is no part of the corpus that it lies in, and a pipe or a device there may never end.
        if !is_named && if is_folder { path.join("write.lock").exists() } else { !status.is_regular } {
            return Ok(Some(Visit::Skipped(path)));
        }
        if self.aside == Some(status.id) || (!is_named && !is_folder && holds_no_prose()) {
            return Ok(Some(Visit::Skipped(path)));
        }
        if is_named || is_link || status.has_other_names || self.reachable_twice.contains_key(&status.id) {
            if self.reachable_twice.insert(status.id, true) == Some(true) {
                return Ok(Some(Visit::Repeated(path)));
            }
            if self.reachable_twice.len() * IDENTITY_MEMORY > self.memory.max(1 << 20) {
                let problem =
                    message!("the inputs hold too many links for this memory budget; raise {}", Opt::Memory);
                return Err(Error::in_file(&path.display().to_string(), problem));
            }
        }
        if !is_folder {
            return Ok(Some(Visit::File(Found { path, status, is_named })));
        }
        self.open.push(Listing::new(path.clone(), self.memory / 16, self.temp_dir.as_deref())?);
        Ok(Some(Visit::Folder(path, status.id)))
    }
}

/// Whether `pattern` would leave out `root`, an input that the user named.
pub fn is_excluded(root: &Path, pattern: &str) -> bool {
    Walker::new(&[pattern.to_owned()], 0, None).is_ok_and(|mut walker| {
        walker.enter(root.to_owned());
        walker.is_left_out(root)
    })
}

/// How a file that is about to be written stands to a corpus.
pub enum Overlap {
    /// It is the input of this name.
    Input(PathBuf),
    /// It lies, or will lie, where the reading of this folder meets it.
    Inside(PathBuf),
}

/// Whether reading `roots` would meet `output`, a path without links. An empty file and an earlier result of ours
/// are no inputs. It lists every folder, in up to an eighth of `budget`.
pub fn overlap(
    roots: &[PathBuf],
    exclude: &[String],
    output: &Path,
    budget: u64,
    temp_dir: Option<&Path>,
) -> Result<Option<Overlap>> {
    let id = |path: &Path| Status::of_path(path).ok().map(|status| status.id);
    let (file, folder) = (id(output), output.parent().and_then(id));
    let (mut walker, mut inside) = (Walker::new(exclude, crate::reader_memory(budget), temp_dir)?, None);
    for root in roots {
        walker.enter(root.clone());
        while let Some(entry) = walker.next()? {
            match entry {
                Visit::File(found) if Some(found.status.id) == file => {
                    let start = std::fs::File::open(output).and_then(read_start);
                    if found.is_named || !start.is_ok_and(|start| start.is_empty() || is_own_output(&start)) {
                        return Ok(Some(Overlap::Input(found.path)));
                    }
                    inside = Some(root);
                }
                Visit::Folder(path, id)
                    if Some(id) == folder
                        && !walker.is_left_out(&path.join(output.file_name().unwrap_or_default())) =>
                {
                    inside = Some(root);
                }
                _ => {}
            }
        }
    }
    Ok(inside.cloned().map(Overlap::Inside))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_listed_in_order_in_any_memory() {
        let folder = tempfile::tempdir().unwrap();
        let expected = ["a", "b/a", "b/b", "b/c", "c", "d", "e"].map(|name| folder.path().join(name));
        std::fs::create_dir(folder.path().join("b")).unwrap();
        expected.iter().rev().for_each(|path| std::fs::write(path, "").unwrap());
        for memory in [0, 3 << 10, 1 << 20] {
            let (mut walker, mut paths) =
                (Walker::new(&[], memory, Some(folder.path())).unwrap(), Vec::new());
            walker.enter(folder.path().into());
            while let Some(entry) = walker.next().unwrap() {
                if let Visit::File(found) = entry {
                    paths.push(found.path);
                }
            }
            assert_eq!(paths, expected);
        }
    }
}
