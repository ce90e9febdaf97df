//! What every parser writes to. It leads through the tagger and the checks that all formats share to the sink.

use std::ops::AddAssign;

use mwu_runtime::{Message, Opt, message};
use serde::{Deserialize, Serialize};

use crate::source::count_lines;
use crate::tagging::{Sentence, Tagger};
use crate::{Block, Document, Error, Field, Language, MAX_TAG, MAX_TOKEN, Result, Sink, Token, text};

/// A longer name of a document is cut short.
const MAX_NAME: usize = 1024;

/// What a parser passed over or made up for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Skipped {
    /// Tokens of tagged input that have no tag.
    pub untagged_tokens: u64,
    /// Malformed lines and overlong tokens that were passed over.
    pub errors: u64,
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.untagged_tokens += other.untagged_tokens;
        self.errors += other.errors;
    }
}

pub(crate) struct Output<'a, S> {
    /// The text in which spans lie.
    source: &'a str,
    tagger: Option<&'a dyn Tagger>,
    /// Without a tagger it stays empty, and tokens go straight on.
    sentence: Sentence,
    checked: Checked<'a, S>,
}

/// The sink, behind the limits on tokens.
struct Checked<'a, S> {
    block: &'a Block,
    sink: &'a mut S,
    /// Where in the block the source was taken from, if it is not the block's own text.
    record: Option<usize>,
    lemmas: bool,
    is_tagged: bool,
    skipped: Skipped,
}

impl<'a, S: Sink> Output<'a, S> {
    pub fn new(block: &'a Block, sink: &'a mut S) -> Self {
        let (origin, skipped) = (&block.origin, Skipped::default());
        Self {
            source: block.text(),
            tagger: origin.tagger.as_deref(),
            sentence: Sentence::default(),
            checked: Checked {
                block,
                sink,
                record: None,
                lemmas: origin.lemmas,
                is_tagged: origin.is_tagged,
                skipped,
            },
        }
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    /// The language of the corpus, whose rules apply to raw text.
    pub fn language(&self) -> Language {
        self.checked.block.origin.language
    }

    /// Whether runs of letters are left for the tagger to cut into words.
    pub fn tagger_segments(&self) -> bool {
        self.tagger.is_some_and(Tagger::segments)
    }

    /// Starts a document, under the name of the input if it has none of its own.
    pub fn document(&mut self, name: Option<&str>, fields: &[Field]) -> Result<()> {
        self.end_sentence()?;
        let name =
            name.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(&self.checked.block.origin.name);
        let name = &name[..name.floor_char_boundary(MAX_NAME)].replace(char::is_control, " ");
        self.checked.sink.document(Document { name, fields });
        Ok(())
    }

    /// Starts a document whose text will come through [`prose`](Self::prose).
    pub fn document_of_prose(&mut self, name: Option<&str>, fields: &[Field]) -> Result<()> {
        self.checked.sink.source("");
        self.document(name, fields)
    }

    /// Reads raw prose that was taken out of the block at byte `at`. No sentence runs into it or out of it.
    pub fn prose(&mut self, text: &str, at: usize) -> Result<()> {
        self.end_sentence()?;
        self.checked.sink.source(text);
        let mut inner = Output { source: text, ..Output::new(self.checked.block, self.checked.sink) };
        inner.checked.record = Some(at);
        text::parse(false, &mut inner)?;
        inner.end_sentence()?;
        self.checked.skipped += inner.checked.skipped;
        Ok(())
    }

    #[inline(always)]
    pub fn token(&mut self, token: Token) -> Result<()> {
        if self.tagger.is_none() {
            return self.checked.token(token);
        }
        if self.sentence.is_too_full_for(token.form) {
            self.tag_held()?;
        }
        self.sentence.push(token);
        Ok(())
    }

    /// Ends the sentence, if one is under way.
    #[inline]
    pub fn end_sentence(&mut self) -> Result<()> {
        if self.tagger.is_some() {
            self.tag_held()?;
        }
        self.checked.sink.end_sentence();
        Ok(())
    }

    /// Reports a fault at byte `at` of the block's text.
    #[cold]
    pub fn malformed(&mut self, at: usize, problem: impl Into<Message>) -> Result<()> {
        self.tag_held()?;
        self.checked.malformed(at, problem.into())
    }

    /// A fault of the whole input.
    pub fn error(&self, problem: &str) -> Error {
        Error::in_file(&self.checked.block.origin.name, problem)
    }

    /// Passes on a sentence that the block leaves open.
    pub fn finish(mut self) -> Result<Skipped> {
        self.tag_held().map(|()| self.checked.skipped)
    }

    #[inline(never)]
    fn tag_held(&mut self) -> Result<()> {
        let Some(tagger) = self.tagger else { return Ok(()) };
        self.sentence.flush(tagger, self.source, &mut |token| self.checked.token(token))
    }
}

impl<S: Sink> Checked<'_, S> {
    #[inline(always)]
    fn token(&mut self, token: Token) -> Result<()> {
        let is_too_long = token.form.len() > MAX_TOKEN || (token.lemma.len() > MAX_TOKEN && self.lemmas);
        if is_too_long || token.tag.len() > MAX_TAG {
            return self.overlong(token.span.start, is_too_long);
        }
        self.skipped.untagged_tokens += u64::from(token.tag.is_empty() && self.is_tagged);
        self.sink.token(token);
        Ok(())
    }

    #[cold]
    fn overlong(&mut self, at: usize, is_word: bool) -> Result<()> {
        let problem = if is_word {
            format!("a token is longer than {} KiB", MAX_TOKEN >> 10)
        } else {
            format!("a tag is longer than {MAX_TAG} bytes")
        };
        self.malformed(self.record.unwrap_or(at), problem.into())
    }

    fn malformed(&mut self, at: usize, problem: Message) -> Result<()> {
        let origin = &self.block.origin;
        if origin.skip_errors {
            // What stood on either side must not become adjacent.
            self.sink.end_sentence();
            self.skipped.errors += 1;
            return Ok(());
        }
        Err(Error::at_line(
            &origin.name,
            self.block.seams.first_line + count_lines(&self.block.text()[..at]),
            message!("{}; mend it, check {}, or use {}", problem, Opt::Format, Opt::SkipErrors),
        ))
    }
}
