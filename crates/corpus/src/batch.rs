//! A corpus that a program holds in memory, handed over a batch at a time.

use std::borrow::Cow;

use crate::{MAX_RECORD, Span};

/// The columns in which a batch lays out its tokens.
pub(crate) const COLUMNS: &str = "# global.columns = ID FORM UPOS LEMMA\n";
pub(crate) const ROW_START: &str = "1\t";
pub(crate) const DOCUMENT_START: &str = "# newdoc id = ";

/// The batches of one input, in order. The first error ends the reading, and is returned as it is.
pub type Batches = Box<dyn Iterator<Item = mwu_runtime::Result<Batch>> + Send>;

/// One call on a batch, with the lengths of what it added to the text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Document { name: u32, fields: u32 },
    Text { len: u32 },
    Token { form: u32, tag: u32, lemma: u32 },
    EndSentence,
}

impl Item {
    /// All the bytes that it added.
    #[inline]
    fn len(self) -> usize {
        match self {
            Self::Document { name, .. } => DOCUMENT_START.len() + name as usize + 1,
            Self::Text { len } => len as usize,
            Self::Token { form, tag, lemma } => ROW_START.len() + (form + tag + lemma) as usize + 3,
            Self::EndSentence => 1,
        }
    }
}

/// The name of each document as it was given, and then the names and values of its fields. They share one buffer,
/// because a table has a document in every row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heads {
    text: String,
    lens: Vec<usize>,
}

impl Heads {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.lens.push(text.len());
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.lens.iter().scan(0, |end, len| Some(&self.text[std::mem::replace(end, *end + len)..*end]))
    }
}

/// Some of a corpus that is in memory, for [`Input::Batches`](crate::Input::Batches).
///
/// One input holds either raw prose or tokens. A sentence or a document may go on in the next batch, so a batch can
/// be handed over after any call. About [`Batch::FULL`] bytes is the best size. A NUL is read as U+FFFD.
///
/// ```
/// let mut batch = mwu_corpus::Batch::default();
/// batch.document("letter", &[("year", "1961")]);
/// batch.token("green", "ADJ", "");
/// batch.token("teas", "NOUN", "tea");
/// batch.end_sentence();
/// let input = mwu_corpus::Input::Batches("letters".into(), Box::new([Ok(batch)].into_iter()));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Tokens lie here as rows of CoNLL-U, which is how `annotate` writes them back. The items say where
    /// everything is, so the rows are never parsed.
    pub(crate) text: String,
    pub(crate) items: Vec<Item>,
    pub(crate) heads: Heads,
}

impl Batch {
    /// The [`len`](Self::len) at which a batch is best handed over.
    pub const FULL: usize = 256 << 10;

    /// Starts a document. With an empty name, it has that of the input.
    pub fn document(&mut self, name: &str, fields: &[(&str, &str)]) {
        self.text.push_str(DOCUMENT_START);
        let len = self.push_words(name);
        self.text.push('\n');
        self.items.push(Item::Document { name: len, fields: fields.len() as u32 });
        self.heads.push(name);
        fields.iter().flat_map(|&(name, value)| [name, value]).for_each(|text| self.heads.push(text));
    }

    /// Adds raw prose, which will be split into sentences and tokens. No sentence runs out of it.
    pub fn text(&mut self, text: &str) {
        let text = without_nul(text);
        self.text.push_str(&text);
        self.items.push(Item::Text { len: text.len() as u32 });
    }

    /// Adds a token. A tag or a lemma that is empty or `_` is none. White space inside any of the three becomes one
    /// space, and a token whose form is blank is dropped.
    #[inline]
    pub fn token(&mut self, form: &str, tag: &str, lemma: &str) {
        let start = self.text.len();
        self.text.push_str(ROW_START);
        let form = self.push_words(form);
        if form == 0 {
            return self.text.truncate(start);
        }
        let (tag, lemma) = (self.push_field(tag), self.push_field(lemma));
        self.text.push('\n');
        self.items.push(Item::Token { form, tag, lemma });
    }

    /// Ends the sentence of the tokens before.
    #[inline]
    pub fn end_sentence(&mut self) {
        self.text.push('\n');
        self.items.push(Item::EndSentence);
    }

    /// The bytes that it holds.
    #[inline]
    pub fn len(&self) -> usize {
        let heads = self.heads.text.len() + size_of_val(&self.heads.lens[..]);
        self.text.len() + size_of_val(&self.items[..]) + heads
    }

    /// Whether nothing was added.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Appends a column after the first, and returns its length.
    #[inline(always)]
    fn push_field(&mut self, field: &str) -> u32 {
        self.text.push('\t');
        let len = if field.is_empty() { 0 } else { self.push_words(field) };
        if len == 0 {
            self.text.push('_');
        }
        len.max(1)
    }

    /// Each item, and all that it added to the text.
    pub(crate) fn spanned(&self) -> impl Iterator<Item = (Item, Span)> {
        self.items.iter().scan(0, |end, &item| {
            let start = std::mem::replace(end, *end + item.len());
            Some((item, Span { start, end: *end }))
        })
    }

    pub(crate) fn append(&mut self, next: Self) {
        if self.is_empty() {
            return *self = next;
        }
        self.text.push_str(&next.text);
        self.items.extend(next.items);
        self.heads.text.push_str(&next.heads.text);
        self.heads.lens.extend(next.heads.lens);
    }

    /// Removes the last tokens if no end of a sentence follows them, unless they fill a batch by themselves.
    pub(crate) fn split_off_open_sentence(&mut self) -> Self {
        let open = self.items.iter().rev().take_while(|item| matches!(item, Item::Token { .. }));
        let (count, len) = open.fold((0, 0), |(count, len), item| (count + 1, len + item.len()));
        if count == 0 || len > Self::FULL {
            return Self::default();
        }
        let (text, items) =
            (self.text.split_off(self.text.len() - len), self.items.split_off(self.items.len() - count));
        Self { text, items, ..Self::default() }
    }

    /// Appends the words of `text` with one space between them, and returns their length.
    #[inline(always)]
    fn push_words(&mut self, text: &str) -> u32 {
        let start = self.text.len();
        if text.len() <= MAX_RECORD && text.bytes().all(|byte| byte.is_ascii_graphic()) {
            self.text.push_str(text);
        } else {
            self.push_collapsed(text);
        }
        (self.text.len() - start) as u32
    }

    fn push_collapsed(&mut self, text: &str) {
        // Python takes the four separators of ASCII for white space too.
        let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
        for (number, word) in without_nul(text).split(is_space).filter(|word| !word.is_empty()).enumerate() {
            self.text.extend((number > 0).then_some(' '));
            self.text.push_str(word);
        }
    }
}

/// Text past the longest record is cut off, so that lengths fit 32 bits. What is left is still too long to be read.
fn without_nul(text: &str) -> Cow<'_, str> {
    let text = &text[..text.ceil_char_boundary(MAX_RECORD + 1)];
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}
