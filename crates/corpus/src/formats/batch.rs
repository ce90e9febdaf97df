//! Passes on what a program put into a [`Batch`].

use mwu_runtime::{Opt, message};

use crate::batch::{DOCUMENT_START, Item, ROW_START};
use crate::block::Origin;
use crate::output::Output;
use crate::{Batch, Field, Result, Sink, Span, Token};

pub(super) fn parse(batch: &Batch, origin: &Origin, output: &mut Output<impl Sink>) -> Result<()> {
    let (is_prose, mut heads, mut fields) = (origin.is_raw(), batch.heads.iter(), Vec::new());
    let mut next_of_head = || heads.next().expect("each document has a whole head");
    for (item, span) in batch.spanned() {
        let text = &batch.text[span.range()];
        match item {
            Item::Token { form, tag, .. } if !is_prose => {
                let row = &text[..text.len() - 1];
                let (form, rest) = row[ROW_START.len()..].split_at(form as usize);
                let (tag, rest) = rest[1..].split_at(tag as usize);
                let [tag, lemma] = [tag, &rest[1..]].map(|field| if field == "_" { "" } else { field });
                output.token(Token {
                    form,
                    lemma,
                    tag,
                    span: Span::of(row, span.start),
                    space_before: None,
                })?;
            }
            Item::Text { .. } if is_prose && text.len() <= origin.max_record => {
                output.prose(text, span.start)?
            }
            Item::Text { .. } if is_prose => output.malformed(
                span.start,
                message!(
                    "a text is longer than {} KiB (the limit grows with {})",
                    origin.max_record >> 10,
                    Opt::Memory
                ),
            )?,
            Item::Token { .. } | Item::Text { .. } => {
                return Err(output.error("it holds both raw text and tokens; give only one kind"));
            }
            Item::Document { fields: count, .. } => {
                let name = next_of_head();
                fields.clear();
                fields.extend((0..count).filter_map(|_| Field::new(next_of_head(), next_of_head())));
                if is_prose {
                    output.document_of_prose(Some(name), &fields)?;
                } else {
                    output.document(Some(&text[DOCUMENT_START.len()..]), &fields)?;
                }
            }
            Item::EndSentence => output.end_sentence()?,
        }
    }
    Ok(())
}
