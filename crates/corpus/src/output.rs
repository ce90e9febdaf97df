//! What every parser writes to. It leads through the tagger and the checks that all formats share to the sink.

use std::ops::AddAssign;

use mwu_runtime::{Message, Opt, message};
use serde::{Deserialize, Serialize};

use crate::formats::Dialect;
use crate::language::is_foreign;
use crate::source::count_lines;
use crate::tagging::{Segmenter, Sentence};
use crate::{Block, Error, Field, Language, MAX_TAG, MAX_TOKEN, Result, Sink, Token, text};

/// A longer name of a document is cut short.
const MAX_NAME: usize = 1024;

/// What a parser passed over or made up for.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Skipped {
    /// Tokens of tagged input that have no tag.
    pub untagged_tokens: u64,
    /// Malformed lines and overlong tokens that were passed over.
    pub errors: u64,
    /// The paragraphs that were left out for their language. Of input that comes in tokens, they are sentences.
    pub foreign_paragraphs: u64,
    /// The bytes of their text, and of all that was looked at for its language.
    pub foreign_bytes: u64,
    pub judged_bytes: u64,
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.untagged_tokens += other.untagged_tokens;
        self.errors += other.errors;
        self.foreign_paragraphs += other.foreign_paragraphs;
        self.foreign_bytes += other.foreign_bytes;
        self.judged_bytes += other.judged_bytes;
    }
}

pub(crate) struct Output<'a, S> {
    /// The text in which spans lie.
    source: &'a str,
    segmenter: Option<&'a dyn Segmenter>,
    /// Nothing, where no step needs whole sentences and tokens go straight on.
    held: Option<Box<Held>>,
    checked: Checked<'a, S>,
}

/// The steps that take a sentence at a time.
struct Held {
    sentence: Sentence,
    tagger: Option<mwu_tagger::Tagger>,
    /// Whether a sentence in another language is left out. Raw prose is judged by the paragraph instead.
    is_judged: bool,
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
        let tagger = origin.tagging.as_ref().map(|tagging| tagging.taggers.take());
        let is_judged = origin.only_language.is_some() && !origin.is_raw();
        Self {
            source: block.text(),
            segmenter: origin.segmenter.as_deref(),
            held: (tagger.is_some() || is_judged)
                .then(|| Box::new(Held { sentence: Sentence::default(), tagger, is_judged })),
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
        self.segmenter.is_some()
    }

    /// Whether a paragraph of raw prose is to be left out for its language.
    #[inline]
    pub fn leaves_out(&mut self, paragraph: &str) -> bool {
        self.checked.leaves_out(paragraph)
    }

    /// Starts a document, under the name of the input if it has none of its own.
    pub fn document(&mut self, name: Option<&str>, fields: &[Field]) -> Result<()> {
        self.end_sentence()?;
        let name =
            name.map(str::trim).filter(|name| !name.is_empty()).unwrap_or(&self.checked.block.origin.name);
        let name = &name[..name.floor_char_boundary(MAX_NAME)].replace(char::is_control, " ");
        self.checked.block.origin.start_document(name, fields, self.checked.sink);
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
        let checked = Checked { sink: &mut *self.checked.sink, record: Some(at), ..self.checked };
        let mut inner = Output { source: text, segmenter: self.segmenter, held: self.held.take(), checked };
        let result = text::parse(false, &mut inner).and_then(|()| inner.end_sentence());
        (self.held, self.checked.skipped) = (inner.held, inner.checked.skipped);
        result
    }

    #[inline(always)]
    pub fn token(&mut self, token: Token) -> Result<()> {
        match self.segmenter {
            Some(segmenter) => self.run(segmenter, token),
            None => self.word(token),
        }
    }

    #[inline(never)]
    fn run(&mut self, segmenter: &dyn Segmenter, run: Token) -> Result<()> {
        let is_tagged = self.checked.is_tagged;
        segmenter.split(run, self.source, &mut |word| {
            self.word(if is_tagged { word } else { Token { tag: "", ..word } })
        })
    }

    #[inline(always)]
    fn word(&mut self, token: Token) -> Result<()> {
        let Some(held) = &mut self.held else { return self.checked.token(token) };
        if held.sentence.is_too_full_for(token.form) {
            held.pass_on(self.source, &mut self.checked)?;
        }
        held.sentence.push(token, self.source);
        Ok(())
    }

    /// Ends the sentence, if one is under way.
    #[inline]
    pub fn end_sentence(&mut self) -> Result<()> {
        self.pass_on_held()?;
        self.checked.sink.end_sentence();
        Ok(())
    }

    /// Reports a fault at byte `at` of the block's text.
    #[cold]
    pub fn malformed(&mut self, at: usize, problem: impl Into<Message>) -> Result<()> {
        self.pass_on_held()?;
        self.checked.malformed(at, problem.into())
    }

    /// Counts faults that were passed over before the text came here.
    pub fn count_errors(&mut self, errors: u64) {
        self.checked.skipped.errors += errors;
    }

    /// A fault of the whole input.
    pub fn error(&self, problem: &str) -> Error {
        Error::in_file(&self.checked.block.origin.name, problem)
    }

    /// Passes on a sentence that the block leaves open.
    pub fn finish(mut self) -> Result<Skipped> {
        self.pass_on_held()?;
        if let Some(tagger) = self.held.and_then(|held| held.tagger)
            && let Some(tagging) = &self.checked.block.origin.tagging
        {
            tagging.taggers.give_back(tagger);
        }
        Ok(self.checked.skipped)
    }

    #[inline]
    fn pass_on_held(&mut self) -> Result<()> {
        match &mut self.held {
            Some(held) if held.sentence.len() > 0 => held.pass_on(self.source, &mut self.checked),
            _ => Ok(()),
        }
    }
}

impl Held {
    #[inline(never)]
    fn pass_on(&mut self, source: &str, checked: &mut Checked<impl Sink>) -> Result<()> {
        let sentence = &mut self.sentence;
        let mut tokens = (0..sentence.len()).map(|index| sentence.token(index, source));
        let words =
            self.is_judged.then(|| tokens.clone().flat_map(|token| [token.form, " "]).collect::<String>());
        if words.is_some_and(|words| checked.leaves_out(&words)) {
            // What stood on either side must not become adjacent.
            checked.sink.end_sentence();
        } else if let Some(tagger) = &mut self.tagger {
            let tagging = checked.block.origin.tagging.as_ref().expect("the tagger came from it");
            sentence.tag(tagger, tagging, source, |token| checked.token(token))?;
        } else {
            tokens.try_for_each(|token| checked.token(token))?;
        }
        sentence.clear();
        Ok(())
    }
}

impl<S: Sink> Checked<'_, S> {
    #[inline]
    fn leaves_out(&mut self, text: &str) -> bool {
        let Some(language) = self.block.origin.only_language else { return false };
        let (is_foreign, bytes) = (is_foreign(text, language), text.len() as u64);
        self.skipped.judged_bytes += bytes;
        if is_foreign {
            self.skipped.foreign_paragraphs += 1;
            self.skipped.foreign_bytes += bytes;
        }
        is_foreign
    }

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
        let problem = message!("{}; mend it, check {}, or use {}", problem, Opt::Format, Opt::SkipErrors);
        // The text of a document no longer has the lines of its file.
        if let Dialect::Document(_) = origin.dialect {
            return Err(Error::in_file(&origin.name, problem));
        }
        let line = self.block.seams.first_line + count_lines(&self.block.text()[..at]);
        Err(Error::at_line(&origin.name, line, problem))
    }
}
