//! The decisions that a review starts from: a line `[key, words, decision]` for each, listed or not. Where rows
//! are expressions, it also has the entry's [identity](crate::forms).

use std::fs::File;
use std::io;
use std::path::Path;

use mwu_corpus::Input;
use mwu_expression::Variants;
use mwu_index_core::{Index, Query};
use mwu_lists::{Decision, ListReader, unit_key};
use mwu_runtime::{Error, IoContext, Result};
use mwu_selector::ExtractOptions;

use mwu_values::Unit;
use serde_json::json;

use crate::forms::identity;
use crate::page::Page;

/// The words of the entries that are read as expressions at once.
const BATCH: usize = 1 << 14;

fn write_batch(
    index: &Index,
    variants: Option<&Variants>,
    entries: &[(Unit, &str)],
    page: &mut Page,
) -> Result<()> {
    let query = |(unit, _): &(Unit, &str)| match index.parse_words(&unit.to_query(), true) {
        // What is too long for a query is no form of any row.
        Err(Error::Usage(_)) => Ok(Query::of_words([None], true)),
        parsed => parsed,
    };
    let read =
        |variants: &Variants| variants.read(index, &entries.iter().map(query).collect::<Result<Vec<_>>>()?);
    let (expressions, mut normaliser) =
        (variants.map(read).transpose()?.unwrap_or_default(), index.snapshot().normaliser());
    entries.iter().enumerate().try_for_each(|(at, (unit, decision))| {
        let key = unit_key(unit.words(), &mut normaliser);
        let mut line = vec![json!(key), json!(unit.words().collect::<Vec<_>>()), json!(decision)];
        line.extend(expressions.get(at).and_then(identity).map(|identity| json!(identity)));
        page.line(&line)
    })
}

/// A pipe can be read only once, so it is copied into `scratch`, and `options` then name the copy.
pub(crate) fn write(
    index: &Index,
    variants: Option<Variants>,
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
    let (mut batch, mut words) = (Vec::new(), 0);
    while let Some(entry) = list.next_entry()? {
        let decision = match entry.reviewed() {
            Decision::Accepted => "accept",
            Decision::Rejected => "reject",
            Decision::Undecided => continue,
        };
        words += entry.unit.words().count();
        batch.push((entry.unit, decision));
        if words >= BATCH {
            write_batch(index, variants.as_ref(), &std::mem::take(&mut batch), page)?;
            words = 0;
        }
    }
    write_batch(index, variants.as_ref(), &batch, page)
}
