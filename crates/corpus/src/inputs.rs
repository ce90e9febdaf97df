//! From the paths that a user names to the files of the corpus.

use std::io::Read;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use walkdir::WalkDir;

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
    File(PathBuf),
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

/// Lists the files of inputs, without those that the user excludes.
pub(crate) struct Walker(GlobSet);

impl Walker {
    pub fn new(exclude: &[String]) -> Result<Self> {
        let globs = exclude.iter().map(|pattern| Glob::new(pattern.trim_end_matches('/')));
        let globs = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        globs.map(Self).map_err(|error| Error::in_file("--exclude", error.to_string()))
    }

    /// The files at or under `root`, in the order of their names.
    pub fn walk(&self, root: &Path) -> impl Iterator<Item = Result<Entry>> + Send + use<> {
        let (excluded, base) = (self.0.clone(), root.to_owned());
        let is_excluded = move |path: &Path| {
            let names = [Some(path), path.strip_prefix(&base).ok(), path.file_name().map(Path::new)];
            names.into_iter().flatten().any(|name| excluded.is_match(name))
        };
        let name = root.display().to_string();
        let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        std::iter::from_fn(move || {
            loop {
                let entry = match entries.next()? {
                    Ok(entry) => entry,
                    Err(error) => {
                        let name = error.path().map_or(name.clone(), |path| path.display().to_string());
                        let error =
                            error.into_io_error().unwrap_or(std::io::Error::other("links form a loop"));
                        return Some(Err(Error::unopened(&name, &error)));
                    }
                };
                let is_folder = entry.file_type().is_dir();
                let is_index = is_folder && entry.path().join("write.lock").exists();
                if is_excluded(entry.path()) || (entry.depth() > 0 && (is_index || is_aside(entry.path()))) {
                    if is_folder {
                        entries.skip_current_dir();
                    }
                    if !entry.file_name().as_encoded_bytes().starts_with(b".mwu-") {
                        return Some(Ok(Entry::Skipped(entry.into_path())));
                    }
                } else if !is_folder {
                    return Some(Ok(Entry::File(entry.into_path())));
                }
            }
        })
    }
}
