//! Turns one block into sheets.

use std::borrow::Cow;

use mwu_corpus::{Block, Document, Format, Sink, Skipped, Span, Token};

use crate::sheet::{Heading, Mark, Place, Sheet};

/// A sheet with more text is cut at the next token.
const MAX_TEXT: usize = 512 << 10;

struct Recorder<'a, F> {
    /// The text of the block, or of the current JSON record.
    source: Cow<'a, str>,
    lemmas: bool,
    /// How much of the source is in sheets, and where its last token ended.
    copied: usize,
    cursor: usize,

    sheet: Sheet,
    starts_sentence: bool,
    size: usize,
    send: F,
}

/// Whether any tags that an input of this format reaches the sink with are those of a model.
pub(crate) fn has_no_tags(format: Format) -> bool {
    !matches!(format, Format::Tagged | Format::Conllu | Format::Vertical | Format::Pku)
}

/// Calls `send` with sheets of about `size` tokens, and whether each is known to hold only whole sentences.
pub(crate) fn record(
    block: &Block,
    size: usize,
    lemmas: bool,
    send: impl FnMut(Sheet, bool),
) -> mwu_corpus::Result<Skipped> {
    let format = block.format();
    let heading = block.starts().map(|name| Heading {
        name: name.to_owned(),
        format,
        columns: block.conllu_columns().to_owned(),
        names_document: format == Format::Conllu
            && block
                .text()
                .lines()
                .take_while(|line| !line.contains('\t'))
                .any(|line| line.starts_with("# newdoc")),
    });
    let mut recorder = Recorder {
        source: if format == Format::Jsonl { "" } else { block.text() }.into(),
        lemmas,
        copied: 0,
        cursor: 0,

        starts_sentence: heading.is_some(),
        sheet: Sheet { heading, ..Sheet::default() },
        size,
        send,
    };
    let skipped = block.parse(&mut recorder)?;
    recorder.cut(recorder.source.len());
    Ok(skipped)
}

impl<F: FnMut(Sheet, bool)> Recorder<'_, F> {
    /// Turns an offset in the source into one in the sheet.
    #[inline]
    fn offset(&self, at: usize) -> usize {
        self.sheet.text.len() + at - self.copied
    }

    fn cut(&mut self, at: usize) {
        self.sheet.text.push_str(&self.source[self.copied..at]);
        self.copied = at;
        let (ends_sentence, tokens) =
            (self.sheet.ends_sentence(), Vec::with_capacity(self.sheet.tokens.len()));
        let is_whole = std::mem::replace(&mut self.starts_sentence, ends_sentence) && ends_sentence;
        (self.send)(std::mem::replace(&mut self.sheet, Sheet { tokens, ..Sheet::default() }), is_whole);
    }

    fn mark(&mut self, document: Option<String>) {
        self.sheet.marks.push(Mark {
            token: self.sheet.tokens.len(),
            at: self.offset(self.cursor),
            document,
        });
    }
}

impl<F: FnMut(Sheet, bool)> Sink for Recorder<'_, F> {
    fn document(&mut self, document: Document) {
        self.mark(Some(document.name.to_owned()));
    }

    #[inline]
    fn end_sentence(&mut self) {
        if !self.sheet.ends_sentence() {
            self.mark(None);
        }
    }

    fn source(&mut self, text: &str) {
        self.sheet.text.push_str(&self.source[self.copied..]);
        (self.source, self.copied, self.cursor) = (text.to_owned().into(), 0, 0);
    }

    #[inline(always)]
    fn token(&mut self, token: Token) {
        let Span { start, end } = token.span;
        // The first sentence may have begun in the block before, so it goes by itself.
        let count = self.sheet.tokens.len();
        if ((!self.starts_sentence || count >= self.size) && self.sheet.ends_sentence())
            || count >= 2 * self.size
            || self.offset(start) > MAX_TEXT
        {
            self.cut(start);
        }
        let (first, typed) = (self.sheet.fields.len() as u32, &self.source.as_bytes()[start..end]);
        let is_as_typed = std::ptr::eq(typed, token.form.as_bytes()) || typed == token.form.as_bytes();
        if !(is_as_typed && token.tag.is_empty() && token.lemma.is_empty()) {
            self.sheet.fields.extend([
                token.word(self.lemmas),
                "\0",
                token.form,
                "\0",
                token.lemma,
                "\0",
                token.tag,
            ]);
        }
        let fields = (first, self.sheet.fields.len() as u32);
        self.sheet.tokens.push(Place {
            start: self.offset(start) as u32,
            end: self.offset(end) as u32,
            fields,
        });
        self.cursor = end;
    }
}
