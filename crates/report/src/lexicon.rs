//! The decisions that a review starts from: a line `[key, words, decision]` for each, listed or not.

use std::fs::File;
use std::io;
use std::path::Path;

use mwu_corpus::Input;
use mwu_index_core::Index;
use mwu_lists::{Decision, ListReader, unit_key};
use mwu_runtime::{IoContext, Result};
use mwu_selector::ExtractOptions;

use crate::page::Page;

/// A pipe can be read only once, so it is copied into `scratch`, and `options` then name the copy.
pub(crate) fn write(
    index: &Index,
    options: &mut ExtractOptions,
    scratch: &Path,
    page: &mut Page,
) -> Result<()> {
    let encoding = options.encoding_of_lists();
    let Some(path) = &mut options.lexicon else { return Ok(()) };
    let is_stdin = path == Path::new("-");
    let mut list = if is_stdin || !(path.is_file() || path.is_dir()) {
        let (name, mut pipe): (String, Box<dyn io::Read>) = match is_stdin {
            true => ("standard input".into(), Box::new(io::stdin())),
            false => (path.display().to_string(), Box::new(File::open(&path).at(path)?)),
        };
        *path = scratch.join("lexicon");
        io::copy(&mut pipe, &mut File::create(&path).at(path)?).at(path)?;
        ListReader::new(Input::Stream(name, Box::new(File::open(&path).at(path)?)), encoding)?
    } else {
        ListReader::open(path, encoding)?
    };
    let mut normaliser = index.snapshot().normaliser();
    while let Some(entry) = list.next_entry()? {
        let decision = match entry.reviewed() {
            Decision::Accepted => "accept",
            Decision::Rejected => "reject",
            Decision::Undecided => continue,
        };
        let key = unit_key(entry.unit.words(), &mut normaliser);
        page.line(&(key, entry.unit.words().collect::<Vec<_>>(), decision))?;
    }
    Ok(())
}
