//! Gathers the pieces of text between markup into paragraphs.

use crate::{Error, Options, Result, Sink};

/// A longer value is no field, so more of it need not be kept.
const MAX_FIELD: usize = 1024;

/// What stands between the text so far and the next.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Gap {
    #[default]
    None,
    /// A line end of the source, which is no space in scripts that have none.
    Wrap,
    Space,
    /// A line end that the reader sees.
    Break,
}

/// Chinese and Japanese, with their punctuation.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Text in which each run of white space is one space.
#[derive(Default)]
pub(crate) struct Paragraph {
    text: String,
    gap: Gap,
}

impl Paragraph {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, mut text: &str) {
        while !text.is_empty() {
            let spaces = text.bytes().take_while(|&byte| byte <= b' ').count();
            if spaces > 0 {
                let gap = if text.as_bytes()[..spaces].contains(&b'\n') { Gap::Wrap } else { Gap::Space };
                self.gap = if self.gap == Gap::None { gap } else { self.gap };
            }
            // Single spaces, which are most, are copied with their words.
            let rest = &text.as_bytes()[spaces..];
            let is_end = |pair: &[u8]| (pair[0] <= b' ') & ((pair[0] < b' ') | (pair[1] <= b' '));
            let last = rest.len() - usize::from(rest.last().is_some_and(|&byte| byte <= b' '));
            let words;
            (words, text) = text[spaces..].split_at(rest.windows(2).position(is_end).unwrap_or(last));
            if !words.is_empty() {
                self.push_words(words);
            }
        }
    }

    fn push_words(&mut self, words: &str) {
        match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => {}
            Gap::None => {}
            Gap::Wrap if self.text.ends_with(is_unspaced) && words.starts_with(is_unspaced) => {}
            Gap::Wrap | Gap::Space => self.text.push(' '),
            Gap::Break => self.text.push('\n'),
        }
        self.text.push_str(words);
    }

    /// A line end that the author chose. The rules of raw text decide whether a sentence goes on over it.
    pub fn break_line(&mut self) {
        self.gap = Gap::Break;
    }

    /// A line end that the typesetter chose. After a hyphen it stays, so that the word can be mended.
    pub fn wrap_line(&mut self) {
        self.gap = if self.text.ends_with(['-', '‐', '\u{ad}']) { Gap::Break } else { Gap::Wrap };
    }

    /// Joins what comes next to the last word, whatever space stood between them.
    pub fn join(&mut self) {
        self.gap = Gap::None;
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.gap = Gap::None;
    }
}

/// The paragraph under way, and the document that it will start or join.
pub(crate) struct Prose<'a> {
    pub sink: &'a mut dyn Sink,
    pub paragraph: Paragraph,
    /// Paragraphs that a note has interrupted.
    waiting: Vec<Paragraph>,
    /// The name and the fields of a document that has had no text yet.
    head: Option<(String, Vec<(String, String)>)>,
    max_paragraph: usize,
    pub has_text: bool,
}

impl<'a> Prose<'a> {
    pub fn run(
        sink: &'a mut dyn Sink,
        options: &Options,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut prose = Self {
            sink,
            paragraph: Paragraph::default(),
            waiting: Vec::new(),
            head: Some(Default::default()),
            max_paragraph: options.max_piece(),
            has_text: false,
        };
        work(&mut prose)?;
        prose.end_paragraph()
    }

    pub fn start_document(&mut self, name: String) -> Result<()> {
        self.end_paragraph()?;
        self.head = Some((name, Vec::new()));
        Ok(())
    }

    /// The first value of a name wins, and one that comes after the document's first text is too late.
    pub fn field(&mut self, name: &str, value: &str) {
        let mut tidy = Paragraph::default();
        tidy.push(&value[..value.floor_char_boundary(MAX_FIELD)]);
        if let Some((_, fields)) = &mut self.head
            && !tidy.text.is_empty()
            && fields.len() < 256
            && fields.iter().all(|(known, _)| known != name)
        {
            fields.push((name.to_owned(), tidy.text));
        }
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        self.paragraph.push(text);
        let held =
            self.paragraph.text.len() + self.waiting.iter().map(|outer| outer.text.len()).sum::<usize>();
        if held > self.max_paragraph { Err(Error::Memory(8 * held)) } else { Ok(()) }
    }

    pub fn end_paragraph(&mut self) -> Result<()> {
        if !self.paragraph.text.trim_start().is_empty() {
            if let Some((name, fields)) = self.head.take() {
                let fields: Vec<_> = fields.iter().map(|(name, value)| (&**name, &**value)).collect();
                self.sink.document(&name, &fields)?;
            }
            self.has_text = true;
            self.sink.text(&self.paragraph.text)?;
        }
        self.paragraph.clear();
        Ok(())
    }

    /// A note is read apart, and the sentence around it stays whole.
    pub fn start_note(&mut self) {
        self.waiting.push(std::mem::take(&mut self.paragraph));
    }

    pub fn end_note(&mut self) -> Result<()> {
        self.end_paragraph()?;
        self.paragraph = self.waiting.pop().unwrap_or_default();
        Ok(())
    }

    /// Fails if the whole file gave nothing.
    pub fn require_text(&mut self, reason: &'static str) -> Result<()> {
        self.end_paragraph()?;
        if self.has_text { Ok(()) } else { Err(Error::NoText(reason)) }
    }
}
