//! Passes on what a program put into a [`Batch`].

use mwu_runtime::{Opt, message};

use super::Dialect;
use crate::batch::{DOCUMENT_START, Item, ROW_START};
use crate::block::Output;
use crate::{Batch, Result, Sink, text};

pub(super) fn parse(
    batch: &Batch,
    dialect: &Dialect,
    max_record: usize,
    output: &mut Output<impl Sink>,
) -> Result<()> {
    let (mut rest, mut headings) = (batch.text.as_str(), batch.headings.iter());
    for &item in &batch.items {
        let len = match (item, dialect) {
            (Item::Document { name }, _) => {
                let heading = headings.next().expect("each document has a heading");
                let line = &rest[DOCUMENT_START.len()..][..name as usize];
                if matches!(dialect, Dialect::Conllu(_)) {
                    output.document(Some(line));
                } else {
                    output.sink.record("");
                    output.document(Some(&heading.name));
                }
                let _ = &heading.fields;
                DOCUMENT_START.len() + line.len() + 1
            }
            (Item::Text { len }, Dialect::Jsonl { segmenter, .. }) => {
                let text = &rest[..len as usize];
                if text.len() > max_record {
                    output.malformed(
                        text,
                        message!(
                            "a text is longer than {} KiB (the limit grows with {})",
                            max_record >> 10,
                            Opt::Memory
                        ),
                    )?;
                } else {
                    output.sink.record(text);
                    text::parse(text, Some(text), segmenter, output)?;
                    output.sink.end_sentence();
                }
                text.len()
            }
            (Item::Token { form, tag, lemma }, Dialect::Conllu(_)) => {
                let row = &rest[..ROW_START.len() + (form + tag + lemma) as usize + 2];
                let (form, fields) = row[ROW_START.len()..].split_at(form as usize);
                let (tag, lemma) = fields[1..].split_at(tag as usize);
                let [tag, lemma] = [tag, &lemma[1..]].map(|field| if field == "_" { "" } else { field });
                output.token(form, lemma, tag, row)?;
                row.len() + 1
            }
            (Item::EndSentence, _) => {
                output.sink.end_sentence();
                1
            }
            _ => return Err(output.error("it holds both raw text and tokens; give only one kind")),
        };
        rest = &rest[len..];
    }
    Ok(())
}
