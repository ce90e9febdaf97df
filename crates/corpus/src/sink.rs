//! What the pipeline delivers: documents, and sentences of tokens.

use std::borrow::Cow;
use std::ops::Range;

use crate::{MAX_TOKEN, is_punctuation};

/// A longer value is text rather than something to group documents by, and is no field.
const MAX_FIELD: usize = 256;

/// Where a token is written, in bytes of its source: the text of its block, or the text that
/// [`Sink::source`] last gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The span of `text`, which is written from `start` on.
    #[inline]
    pub(crate) fn of(text: &str, start: usize) -> Self {
        Self { start, end: start + text.len() }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// One token of a sentence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Token<'a> {
    /// The original spelling.
    pub form: &'a str,
    /// Empty where the token has none.
    pub lemma: &'a str,
    /// Empty where the token has none.
    pub tag: &'a str,
    /// The word of raw prose, the item with its tag, or the line of columns.
    pub span: Span,
    /// Whether a space stood before it in the original text, if the format knows.
    pub space_before: Option<bool>,
}

impl<'a> Token<'a> {
    /// What is counted and matched, once normalised: the form, or with `lemmas` the lemma if there is one. A lemma
    /// does not make a word of punctuation, or the reverse, so that forms and lemmas have the same boundaries.
    #[inline]
    pub fn word(&self, lemmas: bool) -> &'a str {
        let is_usable = lemmas
            && (1..=MAX_TOKEN).contains(&self.lemma.len())
            && is_punctuation(self.lemma) == is_punctuation(self.form);
        if is_usable { self.lemma } else { self.form }
    }
}

/// Something short that is known of a document, such as its year or its author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    pub name: &'a str,
    pub value: Cow<'a, str>,
}

impl<'a> Field<'a> {
    /// Nothing, if either half is empty or too long.
    pub(crate) fn new(name: &'a str, value: impl Into<Cow<'a, str>>) -> Option<Self> {
        let value = value.into();
        [name, &value]
            .iter()
            .all(|text| (1..=MAX_FIELD).contains(&text.len()))
            .then_some(Self { name, value })
    }
}

/// The start of a document.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    /// Its own name, or else that of its input.
    pub name: &'a str,
    /// The folder of its input.
    pub folder: &'a str,
    pub fields: &'a [Field<'a>],
}

/// The folder that the name of an input has, or `.` if it has none.
pub fn folder_of(name: &str) -> &str {
    match name.rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => ".",
    }
}

/// Receives a corpus. A document, or a sentence that is longer than a block, may go on in the next block.
pub trait Sink {
    /// A document starts. It may turn out to be empty.
    fn document(&mut self, document: Document);
    fn token(&mut self, token: Token);
    /// The sentence ends, if one is under way.
    fn end_sentence(&mut self);
    /// From here on, spans lie in `text`: prose that was taken out of the block, such as the text of a JSON record.
    fn source(&mut self, _text: &str) {}
}
