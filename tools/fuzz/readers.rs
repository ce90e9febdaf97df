//! Any bytes, in the format and with the flags that the first of them picks.
#![no_main]

use mwu_corpus::{Format, Input, Language, ReadOptions, Reader, Result, Sink, Token};

struct Check;

impl Sink for Check {
    fn document(&mut self, name: &str) {
        assert!(!name.contains(char::is_control));
    }

    fn token(&mut self, token: Token) {
        assert!(!token.word.is_empty() && !token.form.is_empty());
        assert!([token.word, token.form, token.tag].iter().all(|text| !text.contains(['\0', '\t', '\n', '\r'])));
    }

    fn end_sentence(&mut self) {}
}

fn read(choice: u8, bytes: &[u8]) -> Result<()> {
    let options = ReadOptions {
        format: Format::ALL.get(usize::from(choice & 7)).map(|&(_, format)| format),
        skip_errors: choice & 8 != 0,
        lemmas: choice & 16 != 0,
        language: (choice & 32 != 0).then_some(Language::Chinese),
        ..Default::default()
    };
    let input = Input::Stream("input".into(), Box::new(std::io::Cursor::new(bytes.to_vec())));
    let mut reader = Reader::new(vec![input], options, 64 << 20)?;
    while let Some(block) = reader.next_block()? {
        block.parse(&mut Check)?;
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, bytes)) = data.split_first() {
        let _ = read(choice, bytes);
    }
});
