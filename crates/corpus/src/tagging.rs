//! The optional step between a parser and the sink.

use crate::{Result, Span, Token};

/// A longer sentence is tagged in parts of this many tokens or bytes, counted from its start.
const MAX_TOKENS: usize = 1024;
const MAX_BYTES: usize = 64 << 10;

/// Takes the tokens of a tagged sentence, in order.
pub(crate) type Tagged<'a> = &'a mut dyn FnMut(Token) -> Result<()>;

/// Gives tags, and perhaps lemmas, to the tokens of a sentence. It keeps nothing from one sentence to the next.
pub(crate) trait Tagger: Send + Sync {
    /// The name of its language in a summary.
    fn language(&self) -> &str;

    /// The name of its model. Taggers that may give other tokens or tags have other names.
    fn model(&self) -> &str;

    /// Whether it also finds the words of scripts without spaces. It then gets each run of letters as one token.
    fn segments(&self) -> bool;

    /// `source` is the text in which the spans lie.
    fn tag(&self, sentence: &[Token], source: &str, each: Tagged) -> Result<()>;
}

/// A token whose texts lie one after another in [`Sentence::texts`].
struct HeldToken {
    form: usize,
    lemma: usize,
    tag: usize,
    span: Span,
    space_before: Option<bool>,
}

/// Holds tokens back until their sentence is whole.
#[derive(Default)]
pub(crate) struct Sentence {
    texts: String,
    tokens: Vec<HeldToken>,
}

impl Sentence {
    /// Whether what it holds must be tagged before a token with this form is added.
    #[inline]
    pub fn is_too_full_for(&self, form: &str) -> bool {
        self.tokens.len() >= MAX_TOKENS || self.texts.len() + form.len() > MAX_BYTES
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token) {
        let Token { form, lemma, tag, span, space_before } = token;
        self.texts.extend([form, lemma, tag]);
        self.tokens.push(HeldToken {
            form: form.len(),
            lemma: lemma.len(),
            tag: tag.len(),
            span,
            space_before,
        });
    }

    /// Has `tagger` tag the tokens, and forgets them.
    pub fn flush(&mut self, tagger: &dyn Tagger, source: &str, each: Tagged) -> Result<()> {
        if self.tokens.is_empty() {
            return Ok(());
        }
        let mut rest = self.texts.as_str();
        let mut take = |len: usize| {
            let text;
            (text, rest) = rest.split_at(len);
            text
        };
        let tokens = self.tokens.drain(..).map(|HeldToken { form, lemma, tag, span, space_before }| Token {
            form: take(form),
            lemma: take(lemma),
            tag: take(tag),
            span,
            space_before,
        });
        let result = tagger.tag(&tokens.collect::<Vec<_>>(), source, each);
        self.texts.clear();
        result
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;
    use std::sync::{Arc, Mutex};

    use mwu_runtime::Resources;

    use super::*;
    use crate::block::Origin;
    use crate::{Batch, Block, Document, Format, Input, ReadOptions, Reader, Sink, Split};

    /// Notes the length of each sentence that it is given.
    #[derive(Default)]
    struct Lengths(Mutex<Vec<usize>>);

    impl Tagger for Lengths {
        fn language(&self) -> &str {
            "Test"
        }

        fn model(&self) -> &str {
            "test"
        }

        fn segments(&self) -> bool {
            false
        }

        fn tag(&self, sentence: &[Token], _: &str, each: Tagged) -> Result<()> {
            self.0.lock().unwrap().push(sentence.len());
            sentence.iter().try_for_each(|&token| each(token))
        }
    }

    struct Discard;

    impl Sink for Discard {
        fn document(&mut self, _: Document) {}
        fn token(&mut self, _: Token) {}
        fn end_sentence(&mut self) {}
    }

    fn reader(input: Input, format: Format) -> Reader {
        let options = ReadOptions { format: Some(format), ..Default::default() };
        Reader::new(vec![input], options, &Resources::default()).unwrap()
    }

    fn lengths(mut reader: Reader) -> Vec<usize> {
        let tagger = Arc::new(Lengths::default());
        while let Some(block) = reader.next_block().unwrap() {
            let origin = Origin { tagger: Some(tagger.clone()), ..(*block.origin).clone() };
            Block { origin: Arc::new(origin), ..block }.parse(&mut Discard).unwrap();
        }
        std::mem::take(&mut tagger.0.lock().unwrap())
    }

    /// The lengths when a file is read whole, and when it is read in splits.
    fn lengths_of_file(text: &str, format: Format) -> [Vec<usize>; 2] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let (mut divider, mut in_splits) = (reader(file.path().into(), format), Vec::new());
        let options = divider.options().clone();
        let read = |split: Split| -> Result<()> {
            in_splits.extend(lengths(Reader::of_split(split, options.clone(), &Resources::default())?));
            Ok(())
        };
        divider.split(70_001, read).unwrap();
        [
            lengths(reader(Input::Stream("in".into(), Box::new(Cursor::new(text.to_owned()))), format)),
            in_splits,
        ]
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
        let lines =
            [100, 30_000, 5, 54_000, 9_000, 200_000, 1, 60_000].map(|words| "word ".repeat(words) + "\n");
        let [whole, in_splits] = lengths_of_file(&lines.concat(), Format::Tokens);
        assert_eq!((whole.iter().sum::<usize>(), whole.iter().max()), (353_106, Some(&MAX_TOKENS)));
        assert_eq!(whole, in_splits);
    }
}
