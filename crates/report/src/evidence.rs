//! What the corpus shows of each row: a line `[freq, spread, [[document, left, node, right], …]]`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use mwu_evidence::{ExampleOptions, Line, examples};
use mwu_index_core::{Index, Query};
use mwu_runtime::{IoContext, Result, Workspace};

use crate::ReportOptions;
use crate::page::Page;

/// Tokens of context on each side.
const WIDTH: usize = 10;
const BINS: usize = 40;
/// The bytes that are allowed for a token of an example or a query, with its string's own.
const TOKEN_MEMORY: usize = 128;
/// More units at once would save little, and hold progress back.
const MAX_BATCH: usize = 4096;

type Slots = Vec<(Option<String>, Option<String>)>;

fn as_text(line: Line) -> [String; 4] {
    [line.document, line.left, line.node, line.right]
}

/// Reads the file `queries` in batches whose examples fill a quarter of the budget.
pub(crate) fn write(
    index: &Index,
    options: &ReportOptions,
    queries: &Path,
    workspace: &Workspace,
    page: &mut Page,
) -> Result<()> {
    let wanted = ExampleOptions { per_query: options.examples, width: WIDTH, bins: BINS };
    let file = BufReader::new(File::open(queries).at(queries)?);
    let mut waiting = serde_json::Deserializer::from_reader(file).into_iter::<Slots>();
    loop {
        let (mut batch, mut memory) = (Vec::new(), 0);
        while batch.len() < MAX_BATCH
            && (batch.is_empty() || memory < index.resources().data_memory() / 4)
            && let Some(slots) = waiting.next().transpose().at(queries)?
        {
            memory += ((options.examples + 1) * (slots.len() + 2 * WIDTH) * TOKEN_MEMORY) as u64;
            // A lexicon's unit has a row even if it holds punctuation.
            let has_punctuation =
                slots.iter().any(|(word, _)| word.as_deref().is_some_and(mwu_corpus::is_punctuation));
            let slots = slots.iter().map(|(word, tag)| (word.as_deref(), tag.as_deref()));
            batch.push(Query::of_slots(slots, options.extract.keep_punctuation || has_punctuation));
        }
        if batch.is_empty() {
            return Ok(());
        }
        workspace.check()?;
        for (query, found) in batch.iter().zip(examples(index, &batch, &wanted)?) {
            page.line_with_list(
                &(found.freq, found.spread.clone()),
                found.into_lines(index, query, &wanted).map(|line| line.map(as_text)),
            )?;
        }
        workspace.advance(batch.len() as u64);
    }
}
