//! Any bytes, in the format and with the flags that the first of them picks.
#![no_main]

use mwu_corpus::{Document, Format, Input, Language, ReadOptions, Reader, Result, Sink, Token};
use mwu_runtime::Resources;
use strum::VariantArray;

/// The text in which spans lie, and the end of the last of them.
struct Check(String, usize);

impl Sink for Check {
    fn document(&mut self, document: Document) {
        assert!(!document.name.contains(char::is_control));
    }

    fn source(&mut self, text: &str) {
        *self = Self(text.to_owned(), 0);
    }

    fn token(&mut self, token: Token) {
        assert!(!token.form.is_empty() && self.0.get(token.span.range()).is_some());
        assert!(std::mem::replace(&mut self.1, token.span.end) <= token.span.start);
        assert!([token.lemma, token.form, token.tag].iter().all(|text| !text.contains(['\0', '\t', '\n', '\r'])));
    }

    fn end_sentence(&mut self) {}
}

fn read(choice: u8, bytes: &[u8]) -> Result<()> {
    let options = ReadOptions {
        format: Format::VARIANTS[..7].get(usize::from(choice & 7)).copied(),
        skip_errors: choice & 8 != 0,
        lemmas: choice & 16 != 0,
        language: (choice & 32 != 0).then_some(Language::CHINESE),
        ..Default::default()
    };
    let input = Input::Stream("input".into(), Box::new(std::io::Cursor::new(bytes.to_vec())));
    let mut reader = Reader::new(vec![input], options, &Resources { memory: 64 << 20, ..Resources::for_data(0) })?;
    while let Some(block) = reader.next_block()? {
        block.parse(&mut Check(block.text().to_owned(), 0))?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, bytes)) = data.split_first() {
        let _ = read(choice, bytes);
    }
});
