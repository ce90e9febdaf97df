//! What a call reads, and therefore what its output must not replace or join.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use mwu_corpus::{Overlap, overlap};
use mwu_index_core::Index;
use mwu_runtime::os::{self, FileId, Status};
use mwu_runtime::{Opt, disk, message};

use crate::{Error, Input, ReadOptions, Resources, Result};

/// All that a call reads. A [`Destination`](crate::Destination) refuses to be any of it.
#[derive(Clone, Debug)]
pub struct Sources {
    /// Files, folders and indexes, with `-` for standard input.
    paths: Vec<PathBuf>,
    /// Patterns of the names in those folders that are not read.
    exclude: Vec<String>,
    output_is_corpus: bool,
    memory: u64,
    temp_dir: Option<PathBuf>,
}

impl Sources {
    /// Nothing yet. Folders will be listed within the budget of `resources`.
    pub fn new(resources: &Resources) -> Self {
        Self {
            paths: Vec::new(),
            exclude: Vec::new(),
            output_is_corpus: false,
            memory: resources.memory,
            temp_dir: resources.temp_dir.clone(),
        }
    }

    /// With these files, folders or indexes too. `-` is standard input.
    pub fn with(mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        self.paths.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// With all that reading a corpus opens.
    pub fn with_corpus(mut self, inputs: &[Input], options: &ReadOptions) -> Self {
        self.exclude.clone_from(&options.exclude);
        let paths = inputs.iter().filter_map(|input| match input {
            Input::Path(path) => Some(path.as_path()),
            Input::Stdin => Some(Path::new("-")),
            _ => None,
        });
        self.with(paths).with(&options.dictionary).with(&options.model).with(&options.metadata)
    }

    /// For an output that a later run could not tell from the corpus, and which must therefore lie outside it.
    pub(crate) fn for_output_like_a_corpus(self) -> Self {
        Self { output_is_corpus: true, ..self }
    }

    /// Refuses a regular file, or the place of a new one, that is or would become an input. `resolved` is its path
    /// without links.
    pub(crate) fn protect(&self, name: &Path, file: Option<FileId>, resolved: &Path) -> Result<()> {
        let refuse = |path: &Path, problem: &str| {
            Err(Error::Usage(message!(
                "{}: {problem}; choose another file with {}",
                path.display(),
                Opt::Output
            )))
        };
        let replaces = |input: &Path| refuse(input, "the output would replace this input");
        if Index::owns(resolved) {
            return refuse(name, "this is part of an index");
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
        match overlap(&folders, &self.exclude, resolved, self.memory, self.temp_dir.as_deref())? {
            // Users may keep files of their own in the folder of an index.
            Some(Overlap::Input(input)) if Index::owns(&input) || !Index::exists(disk::parent(&input)) => {
                replaces(&input)
            }
            Some(Overlap::Inside(folder)) if self.output_is_corpus => Err(Error::usage(format!(
                "{}: the next run would read this output as part of the corpus; put it outside {}",
                name.display(),
                folder.display()
            ))),
            _ => Ok(()),
        }
    }
}

/// The identity of an open file, unless it is a terminal, a pipe or a device.
pub(crate) fn regular_file(file: io::Result<File>) -> Option<FileId> {
    let status = file.and_then(|file| Status::of_file(&file)).ok()?;
    status.is_regular.then_some(status.id)
}
