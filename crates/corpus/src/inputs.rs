//! From the paths that a user names to the files of the corpus.

use std::collections::BinaryHeap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

use crate::{Error, Result};

/// Something to read.
pub enum Input {
    /// A file, or a folder of files.
    Path(PathBuf),
    /// Bytes from elsewhere, and their name in messages.
    Stream(String, Box<dyn Read + Send>),
}

impl Input {
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stream(name, _) => name.clone(),
        }
    }
}

impl From<&Path> for Input {
    /// `-` is standard input.
    fn from(path: &Path) -> Self {
        if path == Path::new("-") {
            Self::Stream("standard input".into(), Box::new(std::io::stdin()))
        } else {
            Self::Path(path.to_owned())
        }
    }
}

/// What a walk meets.
pub(crate) enum Entry {
    /// With its size, unless it is a pipe or a device.
    File(PathBuf, Option<u64>),
    /// Something in a folder that is no part of the corpus.
    Skipped(PathBuf),
}

/// Hidden files, and the notes that come with a corpus.
fn is_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stem = name.strip_suffix(".txt").or(name.strip_suffix(".md")).unwrap_or(&name);
    name.starts_with('.')
        || ["readme", "license", "licence", "copying", "thumbs.db", "desktop.ini", "__macosx"].contains(&stem)
}

/// The entries of a folder in the order of their names, a batch at a time, since there may be millions.
struct Listing {
    folder: PathBuf,
    /// In descending order.
    batch: Vec<OsString>,
    last: OsString,
    has_more: bool,
}

impl Listing {
    fn next(&mut self, batch: usize) -> io::Result<Option<PathBuf>> {
        if self.batch.is_empty() && std::mem::take(&mut self.has_more) {
            let mut least = BinaryHeap::new();
            for entry in self.folder.read_dir()? {
                least.extend(Some(entry?.file_name()).filter(|name| *name > self.last));
                self.has_more |= least.len() > batch && least.pop().is_some();
            }
            self.batch = least.into_sorted_vec();
            self.batch.reverse();
        }
        Ok(self.batch.pop().map(|name| {
            self.last = name;
            self.folder.join(&self.last)
        }))
    }
}

/// Lists the files of inputs, without those that the user excludes.
#[derive(Clone)]
pub(crate) struct Walker {
    excluded: GlobSet,
    /// How many names of one folder are held.
    batch: usize,
}

impl Walker {
    pub fn new(exclude: &[String], memory: u64) -> Result<Self> {
        let globs = exclude.iter().map(|pattern| Glob::new(pattern.trim_end_matches('/')));
        let excluded = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        let excluded = excluded.map_err(|error| Error::in_file("--exclude", error.to_string()))?;
        Ok(Self { excluded, batch: (memory as usize >> 10).max(2) })
    }

    /// The files at or under `root`, in the order of their names.
    pub fn walk(&self, root: &Path) -> impl Iterator<Item = Result<Entry>> + Send + use<> {
        let (walker, root, mut start, mut open) = (self.clone(), root.to_owned(), true, Vec::new());
        std::iter::from_fn(move || walker.advance(&root, std::mem::take(&mut start), &mut open).transpose())
    }

    fn advance(&self, root: &Path, mut is_root: bool, open: &mut Vec<Listing>) -> Result<Option<Entry>> {
        let unopened = |path: &Path, error| Error::unopened(&path.display().to_string(), &error);
        loop {
            let path = match open.last_mut() {
                None if is_root => root.to_owned(),
                None => return Ok(None),
                Some(listing) => {
                    match listing.next(self.batch).map_err(|error| unopened(&listing.folder, error))? {
                        Some(path)
                            if path
                                .file_name()
                                .is_some_and(|name| name.as_encoded_bytes().starts_with(b".mwu-")) =>
                        {
                            continue;
                        }
                        Some(path) => path,
                        None => {
                            open.pop();
                            continue;
                        }
                    }
                }
            };
            let is_inside = !std::mem::take(&mut is_root);
            let names = [Some(&*path), path.strip_prefix(root).ok(), path.file_name().map(Path::new)];
            let is_excluded =
                names.into_iter().flatten().any(|name| name != Path::new("") && self.excluded.is_match(name));
            if is_excluded || (is_inside && is_aside(&path)) {
                return Ok(Some(Entry::Skipped(path)));
            }
            let found = path.metadata().map_err(|error| unopened(&path, error))?;
            if !found.is_dir() {
                return Ok(Some(Entry::File(path, found.is_file().then_some(found.len()))));
            }
            // An index is no part of the corpus that it lies in.
            if is_inside && path.join("write.lock").exists() {
                return Ok(Some(Entry::Skipped(path)));
            }
            open.push(Listing { folder: path, batch: Vec::new(), last: OsString::new(), has_more: true });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_listed_in_order_in_batches_of_any_size() {
        let folder = tempfile::tempdir().unwrap();
        let expected = ["a", "b/a", "b/b", "b/c", "c", "d", "e"].map(|name| folder.path().join(name));
        std::fs::create_dir(folder.path().join("b")).unwrap();
        expected.iter().rev().for_each(|path| std::fs::write(path, "").unwrap());
        for memory in [0, 3 << 10, 1 << 20] {
            let entries = Walker::new(&[], memory).unwrap().walk(folder.path());
            let paths = entries.map(Result::unwrap).map(|(Entry::File(path, _) | Entry::Skipped(path))| path);
            assert_eq!(paths.collect::<Vec<_>>(), expected);
        }
    }
}
