//! An occurrence of a query, and what surrounds it.
//!
//! Positions depend on how the corpus was cut into shards, so none leaves this crate but in a [`Bookmark`].

use std::rc::Rc;

use mwu_runtime::Result;

use super::positions::Flow;
use super::reader::Reader;
use super::{Query, Span};
use crate::{DocumentField, ShardValues, TagId, WordId};

#[derive(Clone, Debug)]
pub struct Token {
    /// Normalised, or the lemma in an index of lemmas.
    pub word: Rc<str>,
    /// As the corpus wrote it.
    pub spelling: Rc<str>,
    /// Whether a space stood before it, if the corpus said.
    pub space_before: Option<bool>,
    /// Whether it stands between the parts of a split match.
    pub is_filler: bool,
}

/// An occurrence and the tokens of its document around it, all in reading order.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    pub document: String,
    /// The fields that are to be read, each with the value that the document has, or an empty one.
    pub fields: Vec<(DocumentField, String)>,
    pub left: Vec<Token>,
    pub node: Vec<Token>,
    pub right: Vec<Token>,
}

impl Passage {
    /// An empty one, into which these fields of each document will be read too.
    pub fn with_fields(fields: &[DocumentField]) -> Self {
        Self {
            fields: fields.iter().map(|field| (field.clone(), String::new())).collect(),
            ..Self::default()
        }
    }
}

/// One match of a query.
pub struct Occurrence<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub(super) query: &'a Query,
    /// The position of its first token, or of the one from which a [`Finder`](super::Finder) found it.
    pub(super) anchor: usize,
    pub(super) span: Span,
    /// For a pattern, the offset at which the tokens of each slot end.
    pub(super) ends: &'a [u8],
}

/// What [`Index::revisit`](crate::Index::revisit) needs to find an occurrence again. It means nothing to any other index.
pub type Bookmark = [u8; 16];

/// Its shard, its anchor and its span.
pub(super) fn read_bookmark(bookmark: Bookmark) -> (usize, usize, Span) {
    let [[number, anchor], span] = bytemuck::cast::<_, [[u32; 2]; 2]>(bookmark);
    (number as usize, anchor as usize, bytemuck::cast(span))
}

impl Occurrence<'_> {
    pub fn bookmark(&self) -> Bookmark {
        bytemuck::cast([[self.reader.number as u32, self.anchor as u32], bytemuck::cast(self.span)])
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// The slot of the query that the token at `offset` fills. A split match has none, nor has one that is revisited.
    pub fn slot_at(&self, offset: usize) -> usize {
        if self.ends.is_empty() {
            offset
        } else {
            self.ends.partition_point(|&end| usize::from(end) <= offset)
        }
    }

    /// The number of its document's value, among the `values` of its shard.
    pub fn value_among(&self, values: &ShardValues) -> usize {
        values.at(self.anchor)
    }

    /// Fills `passage` with the match and up to `width` tokens on each side, punctuation included.
    pub fn read(&self, width: usize, passage: &mut Passage) -> Result<()> {
        self.read_within(width, false, passage)
    }

    /// As [`read`](Self::read), without any token of another sentence.
    pub fn read_sentence(&self, width: usize, passage: &mut Passage) -> Result<()> {
        self.read_within(width, true, passage)
    }

    fn read_within(&self, width: usize, is_one_sentence: bool, passage: &mut Passage) -> Result<()> {
        let Passage { document, fields, left, node, right } = passage;
        let started = self.reader.documents_up_to(self.anchor)?;
        let [lead, len] = [self.span.lead, self.span.len].map(usize::from);
        let add = |reader: &Reader, position, tokens: &mut Vec<Token>, wanted: usize| {
            if tokens.len() < wanted {
                let space_before = reader.spacing.before(position)?;
                match reader.texts(position)? {
                    Some([word, spelling]) => {
                        tokens.push(Token { word, spelling, space_before, is_filler: false })
                    }
                    None if is_one_sentence => return Ok(Flow::Break(())),
                    None => {}
                }
            }
            Ok(if tokens.len() < wanted { Flow::Continue(()) } else { Flow::Break(()) })
        };
        *document = self.reader.document_name(started)?;
        for (field, value) in fields {
            *value = self.reader.document_field(started, field)?;
        }
        [&mut *left, node, right].into_iter().for_each(Vec::clear);
        self.reader.walk_back(self.anchor, started, &mut |reader, at| add(reader, at, left, lead + width))?;
        left.reverse();
        node.extend(left.drain(left.len().saturating_sub(lead)..));
        self.reader
            .walk_forward(self.anchor, started, &mut |reader, at| add(reader, at, node, len + width))?;
        right.extend(node.drain(len.min(node.len())..));
        node.iter_mut().enumerate().for_each(|(offset, token)| token.is_filler = self.span.is_filler(offset));
        Ok(())
    }

    /// Calls `each` with the offset from the match's start, the word and the tag of each token of the match,
    /// and of up to `left` before and `right` after it. These stop at a boundary, as matches do.
    pub fn for_each_token(
        &self,
        [left, right]: [usize; 2],
        mut each: impl FnMut(isize, WordId, TagId) -> Result<()>,
    ) -> Result<()> {
        let [lead, len] = [self.span.lead, self.span.len].map(|count| count as isize);
        let mut step = |reader: &Reader, position, offset: Option<isize>| {
            let least = if self.query.keep_punctuation { 1 } else { reader.first_word };
            match offset {
                Some(offset) if reader.words.get(position)? >= least => {
                    let (word, tag) = reader.ids(position)?;
                    each(offset, word, tag).map(Flow::Continue)
                }
                // Only a damaged suffix array leads to a match that holds a boundary.
                Some(offset) if (0..len).contains(&offset) => Err(reader.words.out_of_range()),
                _ => Ok(Flow::Break(())),
            }
        };
        // A sentence end comes before every document's start, so the walks are told to look for none in this shard.
        let mut offsets = lead..len + right as isize;
        self.reader
            .walk_forward(self.anchor, usize::MAX, &mut |reader, at| step(reader, at, offsets.next()))?;
        let mut offsets = (-(left as isize)..lead).rev();
        self.reader.walk_back(self.anchor, 0, &mut |reader, at| step(reader, at, offsets.next()))
    }

    /// How many of `marks` are at or before the token from which it was found.
    pub fn marks_passed(&self, marks: &Marks) -> usize {
        marks.0.partition_point(|&mark| mark <= self.anchor)
    }
}

/// Some tokens of one shard, made by [`ShardView::mark`](super::ShardView::mark).
pub struct Marks(pub(super) Vec<usize>);
