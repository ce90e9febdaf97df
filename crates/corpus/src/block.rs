//! A stretch of one input that can be parsed by itself.

use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use mwu_runtime::{Message, Opt, message};

use crate::formats::{self, Dialect};
use crate::source::count_lines;
use crate::{Error, Format, MAX_TAG, MAX_TOKEN, Result};

/// A longer name of a document is cut short.
const MAX_NAME: usize = 1024;

/// One token, as its input wrote it.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// The original spelling.
    pub form: &'a str,
    /// What is counted, once normalised: the form or its lemma.
    pub word: &'a str,
    /// Empty where the token has none.
    pub tag: &'a str,
}

/// Receives a corpus. A sentence or a document may go on from one block to the next.
pub trait Sink {
    /// A document starts. It may turn out to be empty.
    fn document(&mut self, name: &str);
    fn token(&mut self, token: Token);
    /// The sentence ends, if one is under way.
    fn end_sentence(&mut self);
    /// The next token has this lemma, if any. In a format other than raw text, it was read from `place`, an
    /// item or a line of the block's text.
    #[inline]
    fn source(&mut self, _place: &str, _lemma: &str) {}
    /// The next document is a JSON record, and this is its decoded text.
    fn record(&mut self, _text: &str) {}
}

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

/// One input, and how it is written.
pub(crate) struct Origin {
    pub name: String,
    pub dialect: Dialect,
    pub is_tagged: bool,
    pub lemmas: bool,
    pub skip_errors: bool,
    pub max_record: usize,
}

/// Text from one input, cut where no token is split.
pub struct Block {
    pub(crate) origin: Arc<Origin>,
    pub(crate) text: String,
    /// What it holds instead of text, if it came from memory.
    pub(crate) batch: Option<crate::Batch>,
    pub(crate) first_line: u64,
    pub(crate) starts_input: bool,
    pub(crate) ends_input: bool,
    /// The document that the last PKU line before it named.
    pub(crate) previous_document: String,
    /// Whether something too long to read was dropped just before it.
    pub(crate) dropped: bool,
}

impl Block {
    pub fn text(&self) -> &str {
        self.batch.as_ref().map_or(&self.text, |batch| &batch.text)
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        self.batch.as_ref().map_or(self.text.len(), crate::Batch::len)
    }

    /// The name of its input, if it is the first block of that.
    pub fn starts(&self) -> Option<&str> {
        self.starts_input.then_some(&self.origin.name)
    }

    pub fn format(&self) -> Format {
        self.origin.dialect.format()
    }

    /// The names of its columns if it is CoNLL-U, or else of the standard ten, with spaces between them.
    pub fn conllu_columns(&self) -> &str {
        match &self.origin.dialect {
            Dialect::Conllu(layout) => &layout.names,
            _ => formats::conllu::COLUMNS,
        }
    }

    /// Whether its tokens carry tags.
    pub fn is_tagged(&self) -> bool {
        self.origin.is_tagged
    }

    pub fn parse(&self, sink: &mut impl Sink) -> Result<Skipped> {
        if self.starts_input {
            sink.end_sentence();
            sink.document(&self.origin.name);
        }
        if self.dropped {
            sink.end_sentence();
        }
        let skipped = Skipped { errors: self.dropped.into(), ..Skipped::default() };
        let mut output = Output { block: self, sink, skipped };
        formats::parse(self, &mut output)?;
        if self.ends_input {
            output.sink.end_sentence();
        }
        Ok(output.skipped)
    }
}

/// What a parser writes to: the sink, behind the checks that all formats share.
pub(crate) struct Output<'a, S> {
    block: &'a Block,
    pub sink: &'a mut S,
    skipped: Skipped,
}

impl<S: Sink> Output<'_, S> {
    /// Starts a document, under the name of the input if it has none of its own.
    pub fn document(&mut self, name: Option<&str>) {
        let name = name.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(&self.block.origin.name);
        self.sink.end_sentence();
        self.sink.document(&name[..name.floor_char_boundary(MAX_NAME)].replace(char::is_control, " "));
    }

    /// Passes on a token that was read from `place`, a part of the block's text. An empty lemma or tag is none.
    #[inline]
    pub fn token(&mut self, form: &str, lemma: &str, tag: &str, place: &str) -> Result<()> {
        let token = Token {
            form,
            word: if self.block.origin.lemmas && !lemma.is_empty() { lemma } else { form },
            tag,
        };
        if token.form.len().max(token.word.len()) > MAX_TOKEN {
            return self.malformed(place, format!("a token is longer than {} KiB", MAX_TOKEN >> 10));
        }
        if token.tag.len() > MAX_TAG {
            return self.malformed(place, format!("a tag is longer than {MAX_TAG} bytes"));
        }
        self.skipped.untagged_tokens += u64::from(token.tag.is_empty() && self.block.is_tagged());
        self.sink.source(place, lemma);
        self.sink.token(token);
        Ok(())
    }

    /// A fault of the whole input.
    pub fn error(&self, problem: &str) -> Error {
        Error::in_file(&self.block.origin.name, problem)
    }

    /// Reports a fault at `place`, a part of the block's text.
    #[cold]
    pub fn malformed(&mut self, place: &str, problem: impl Into<Message>) -> Result<()> {
        if self.block.origin.skip_errors {
            // What stood on either side must not become adjacent.
            self.sink.end_sentence();
            self.skipped.errors += 1;
            return Ok(());
        }
        let offset = place.as_ptr().addr() - self.block.text().as_ptr().addr();
        let line = self.block.first_line + count_lines(&self.block.text()[..offset]);
        Err(Error::at_line(
            &self.block.origin.name,
            line,
            message!("{}; mend it, check {}, or use {}", problem.into(), Opt::Format, Opt::SkipErrors),
        ))
    }
}
