//! A tagger sees what one block holds of a sentence, so its tags are the same only if that always is.

use std::io::Cursor;

use mwu_corpus::{Batch, Document, Format, Input, ReadOptions, Reader, Result, Setup, Sink, Split, Token};
use mwu_runtime::Resources;

#[derive(Default)]
struct Lengths {
    ended: Vec<usize>,
    open: usize,
}

impl Sink for Lengths {
    fn document(&mut self, _: Document) {}

    fn token(&mut self, _: Token) {
        self.open += 1;
    }

    fn end_sentence(&mut self) {
        self.ended.extend(Some(std::mem::take(&mut self.open)).filter(|&len| len > 0));
    }
}

fn reader(input: Input, format: Format) -> Reader {
    let options = ReadOptions { format: Some(format), ..Default::default() };
    Reader::new(vec![input], options, &Resources::default()).unwrap()
}

/// The length of each sentence, or of each part that a block holds of one.
fn lengths(mut reader: Reader) -> Vec<usize> {
    let mut lengths = Lengths::default();
    while let Some(block) = reader.next_block().unwrap() {
        block.parse(&mut lengths).unwrap();
        lengths.end_sentence();
    }
    lengths.ended
}

/// The lengths when a file is read whole, and when it is read in splits.
fn lengths_of_file(text: &str, format: Format) -> [Vec<usize>; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let (mut divider, mut in_splits) = (reader(file.path().into(), format), Vec::new());
    let options = divider.options().clone();
    let read = |split: Split| -> Result<()> {
        in_splits.extend(lengths(Reader::of_split(
            split,
            options.clone(),
            Setup::default(),
            &Resources::default(),
        )?));
        Ok(())
    };
    divider.split(70_001, read).unwrap();
    [lengths(reader(Input::Stream("in".into(), Box::new(Cursor::new(text.to_owned()))), format)), in_splits]
}

#[test]
fn no_block_split_or_batch_cuts_a_sentence() {
    const SENTENCES: usize = 15_000;
    for (format, sentence) in [
        (Format::Tokens, "one two three four five six seven\n".to_owned()),
        (Format::Text, "One two three\nfour five six.\n".to_owned()),
        (Format::Text, "One two three four five six. ".to_owned()),
        (Format::Conllu, "1\tone\t_\t_\t_\t_\t_\t_\t_\t_\r\n".repeat(7) + "\r\n"),
        (Format::Vertical, format!("<s>\n{}</s>\n", "one\tNN\n".repeat(7))),
        (Format::Vertical, "one\tNN\n".repeat(6) + ".\tSENT\n"),
    ] {
        for found in lengths_of_file(&sentence.repeat(SENTENCES), format) {
            assert!(found == [7; SENTENCES], "{sentence}");
        }
    }
    let batches = (0..SENTENCES).map(|_| {
        let mut batch = Batch::default();
        (0..4).for_each(|_| batch.token("one", "", ""));
        batch.end_sentence();
        (0..3).for_each(|_| batch.token("two", "", ""));
        Ok(batch)
    });
    let found = lengths(reader(Input::Batches("in".into(), Box::new(batches)), Format::Tokens));
    assert!(found[0] == 4 && found[1..SENTENCES] == [7; SENTENCES - 1] && found[SENTENCES..] == [3]);
}

#[test]
fn a_long_sentence_has_the_same_parts_wherever_reading_starts() {
    let lines = [100, 30_000, 5, 54_000, 9_000, 200_000, 1, 60_000].map(|words| "word ".repeat(words) + "\n");
    let [whole, in_splits] = lengths_of_file(&lines.concat(), Format::Tokens);
    assert!(whole.iter().sum::<usize>() == 353_106 && whole.len() > lines.len());
    assert_eq!(whole, in_splits);
}
