//! What the corpus shows of each row: a line `[freq, spread, counts by value, [[document, left, node, right], …]]`.
//! The node of a split occurrence is a list, of its parts with their fillers between them. Values of the document's
//! fields follow `right`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use mwu_evidence::{ExampleOptions, Line, examples};
use mwu_expression::Variants;
use mwu_index_core::{Index, Query};
use mwu_runtime::{IoContext, Result, Workspace};
use serde_json::{Value as Json, json};

use crate::ReportOptions;
use crate::forms::{self, Forms};
use crate::page::Page;

/// The bytes that are allowed for a word of a query, with its forms.
const WORD_MEMORY: usize = 1 << 10;
/// Seeking the examples of more units at once would save little, and hold progress back.
const SOUGHT_TOGETHER: usize = 4096;

type Slots = Vec<(Option<String>, Option<String>)>;

fn as_text(line: Line) -> Json {
    let Line { document, fields, left, mut node, right } = line;
    let node = if node.len() == 1 { node.remove(0).into() } else { node.into() };
    let cells = [document.into(), left.into(), node, right.into()];
    cells.into_iter().chain(fields.into_iter().map(Json::from)).collect()
}

/// Reads the file `queries` in batches whose examples fill a quarter of the budget.
pub(crate) fn write(
    index: &Index,
    variants: Option<Variants>,
    options: &ReportOptions,
    wanted: &ExampleOptions,
    queries: &Path,
    workspace: &Workspace,
    page: &mut Page,
) -> Result<Forms> {
    let mut forms = Forms::new(workspace.folder())?;
    let file = BufReader::new(File::open(queries).at(queries)?);
    let mut waiting = serde_json::Deserializer::from_reader(file).into_iter::<Slots>();
    loop {
        let (mut batch, mut memory) = (Vec::new(), 0);
        while (batch.is_empty() || memory < index.resources().data_memory() / 4)
            && let Some(slots) = waiting.next().transpose().at(queries)?
        {
            memory += (wanted.memory() + slots.len() * WORD_MEMORY) as u64;
            // A lexicon's unit has a row even if it holds punctuation.
            let has_punctuation =
                slots.iter().any(|(word, _)| word.as_deref().is_some_and(mwu_corpus::is_punctuation));
            let slots = slots.iter().map(|(word, tag)| (word.as_deref(), tag.as_deref()));
            batch.push(Query::of_slots(slots, options.extract.keep_punctuation || has_punctuation));
        }
        if batch.is_empty() {
            return Ok(forms);
        }
        workspace.check()?;
        let mut identities = Vec::new();
        if let Some(variants) = &variants {
            let expressions = variants.read(index, &batch)?;
            identities.extend(expressions.iter().map(forms::identity));
            batch = batch
                .into_iter()
                .zip(expressions)
                .map(|(query, read)| read.apply(query, variants.roles()))
                .collect();
        }
        let mut identities = identities.chunks(SOUGHT_TOGETHER);
        for queries in batch.chunks(SOUGHT_TOGETHER) {
            let all = examples(index, queries, wanted)?;
            forms.add(index, identities.next().unwrap_or_default(), &all)?;
            for (query, found) in queries.iter().zip(all) {
                page.line_with_list(
                    &[json!(found.freq), json!(found.spread), json!(found.by_value)],
                    found.into_lines(index, query, wanted).map(|line| line.map(as_text)),
                )?;
            }
            workspace.advance(queries.len() as u64);
        }
    }
}
