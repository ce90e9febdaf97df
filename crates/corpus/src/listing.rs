//! The names in a folder in their order, within a fixed amount of memory, since there may be millions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mwu_runtime::{Job, Merge, Resources, Sorter, wire};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What a name takes in memory, on average.
const NAME_MEMORY: usize = 64;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub name: OsString,
    pub is_link: bool,
}

enum Names {
    InMemory(std::vec::IntoIter<Listed>),
    /// The job owns the scratch folder, so it is dropped last.
    OnDisk {
        merge: Merge,
        _job: Job,
    },
}

pub(crate) struct Listing {
    pub folder: PathBuf,
    names: Names,
}

impl Listing {
    /// Reads the folder once. Names that do not fit `memory` are sorted in `temp_dir`, or else in the working folder.
    pub fn new(folder: PathBuf, memory: usize, temp_dir: Option<&Path>) -> Result<Self> {
        let name = folder.display().to_string();
        let unopened = |error| Error::unopened(&name, &error);
        let listed = folder.read_dir().map_err(unopened)?.map(|entry| {
            let listed = entry.and_then(|entry| {
                Ok(Listed { is_link: entry.file_type()?.is_symlink(), name: entry.file_name() })
            });
            listed.map_err(unopened)
        });
        // Scratch folders and unfinished outputs come and go while the corpus is read.
        let is_ours = |listed: &Listed| listed.name.as_encoded_bytes().starts_with(b".mwu-");
        let mut rest = listed.filter(|listed| !listed.as_ref().is_ok_and(is_ours)).peekable();
        let mut first: Vec<Listed> = rest.by_ref().take(memory / NAME_MEMORY).collect::<Result<_>>()?;
        let names = if rest.peek().is_none() {
            first.sort_unstable();
            Names::InMemory(first.into_iter())
        } else {
            sort_on_disk(first.into_iter().map(Ok).chain(rest), memory, temp_dir)
                .map_err(|error| Error::passed_on(&name, error))?
        };
        Ok(Self { folder, names })
    }

    pub fn next(&mut self) -> Result<Option<Listed>> {
        let merge = match &mut self.names {
            Names::InMemory(names) => return Ok(names.next()),
            Names::OnDisk { merge, .. } => merge,
        };
        let decode = |record: &[u8]| {
            wire::from_bytes(&record[memchr::memchr(0, record).expect("a NUL ends the key") + 1..])
        };
        let listed = merge.next_record().and_then(|record| record.map(decode).transpose());
        listed.map_err(|error| Error::passed_on(&self.folder.display().to_string(), error))
    }
}

/// A record is the bytes by which a name sorts, a NUL, and the name in a form that can be read back on any system.
fn sort_on_disk(
    names: impl Iterator<Item = Result<Listed>>,
    memory: usize,
    temp_dir: Option<&Path>,
) -> mwu_runtime::Result<Names> {
    let resources =
        Resources { temp_dir: temp_dir.map(Path::to_owned), ..Resources::for_data(memory as u64) };
    let job = Job::new(&resources, Path::new("."))?;
    let mut sorter = Sorter::new(job.workspace(), memory);
    for listed in names {
        let listed = listed?;
        let bytes = wire::to_bytes(&listed)?;
        sorter.push(|record| record.extend([listed.name.as_encoded_bytes(), &[0], &bytes].concat()))?;
    }
    Ok(Names::OnDisk { merge: sorter.into_merge()?, _job: job })
}
